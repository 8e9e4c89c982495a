// Package testkit runs the real engine and its real peers for tests.
package testkit

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
})

// Path is a path in the checkout.
func Path(parts ...string) string { return filepath.Join(append([]string{root()}, parts...)...) }

// Result is what a finished program left.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Try runs cmd and returns its result, whatever its exit status.
func Try(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); !errors.As(err, &exit) {
		require.NoError(t, err, "%s", cmd)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

// Run runs cmd, which must succeed.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	result := Try(t, cmd)
	require.Zero(t, result.Status, "%s\n%s%s", cmd, result.Stdout, result.Stderr)
	return result
}

// WriteFiles writes each content at its slash-separated path below dir.
func WriteFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// ReadFile returns the content of the file at the joined path.
func ReadFile(t testing.TB, parts ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(parts...))
	require.NoError(t, err)
	return string(content)
}

// engines maps a binary's path to the function that builds it once.
var engines sync.Map

// Engine is the agentpack binary, built from this checkout.
func Engine(t testing.TB) string {
	t.Helper()
	return EngineFor(t, runtime.GOOS, runtime.GOARCH)
}

// EngineFor is Engine for any platform, by Go's names.
func EngineFor(t testing.TB, system, processor string) string {
	t.Helper()
	binary := Path(".build", "agentpack")
	if system != runtime.GOOS || processor != runtime.GOARCH {
		binary = Path(".build", system+"_"+processor, "agentpack")
	}
	if system == "windows" {
		binary += ".exe"
	}
	build, _ := engines.LoadOrStore(binary, sync.OnceValues(func() ([]byte, error) {
		// Go leaves an up-to-date binary alone, so every test package can ask.
		cmd := exec.Command("go", "build", "-trimpath", "-o", binary, "./cmd/agentpack")
		cmd.Dir, cmd.Env = root(), append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
		return cmd.CombinedOutput()
	}))
	output, err := build.(func() ([]byte, error))()
	require.NoError(t, err, "%s", output)
	return binary
}

// IsLongRun says whether to add the tests that do not fit in CI's time.
func IsLongRun() bool { return os.Getenv("AGENTPACK_LONG_TESTS") != "" }

// Agentpack prepares a run of the engine.
func Agentpack(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	return exec.Command(Engine(t), args...)
}
