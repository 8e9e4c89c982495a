package testkit

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Workspace is a scratch Bazel module that depends on this checkout.
type Workspace struct {
	Dir      string
	CacheDir string
	t        testing.TB
}

// NewWorkspace writes files into a new module. They may replace its MODULE.bazel and WORKSPACE.
func NewWorkspace(t testing.TB, files map[string]string) *Workspace {
	t.Helper()
	w := &Workspace{Dir: t.TempDir(), CacheDir: t.TempDir(), t: t}
	relocate := strings.NewReplacer(`".."`, fmt.Sprintf("%q", root()))
	for _, name := range []string{"MODULE.bazel", "WORKSPACE", ".bazelignore"} {
		w.Write(map[string]string{name: relocate.Replace(ReadFile(t, Path("examples", name)))})
	}
	w.Write(files)
	return w
}

// Write adds or replaces files.
func (w *Workspace) Write(files map[string]string) {
	w.t.Helper()
	WriteFiles(w.t, w.Dir, files)
}

// CopyExamples copies these folders of examples/ into the workspace, or all if none is named.
func (w *Workspace) CopyExamples(folders ...string) *Workspace {
	w.t.Helper()
	if len(folders) == 0 {
		children, err := os.ReadDir(Path("examples"))
		require.NoError(w.t, err)
		for _, child := range children {
			if child.IsDir() && child.Name() != "agentpack-bin" {
				folders = append(folders, child.Name())
			}
		}
	}
	for _, folder := range folders {
		require.NoError(w.t, os.CopyFS(w.Path(folder), os.DirFS(Path("examples", folder))))
	}
	return w
}

// Path is a path in the workspace.
func (w *Workspace) Path(parts ...string) string {
	return filepath.Join(append([]string{w.Dir}, parts...)...)
}

// Agentpack prepares a run of the engine in the workspace, with its own cache.
func (w *Workspace) Agentpack(args ...string) *exec.Cmd {
	w.t.Helper()
	cmd := Agentpack(w.t, args...)
	cmd.Dir, cmd.Env = w.Dir, append(os.Environ(), "AGENTPACK_CACHE_DIR="+w.CacheDir)
	return cmd
}

// Bazel is a Bazel server for one workspace. Starting one takes many seconds,
// so let subtests share it.
type Bazel struct {
	launcher, dir, outputBase string
}

// StartBazel gives the workspace a server, which is shut down when the test
// ends. flavor is "9", "7" or "7-workspace".
func (w *Workspace) StartBazel(flavor string) *Bazel {
	w.t.Helper()
	b := &Bazel{launcher: bazelLauncher(w.t, flavor), dir: w.Dir, outputBase: w.t.TempDir()}
	w.t.Cleanup(func() {
		Run(w.t, b.Command("shutdown"))
		// Bazel's output folders are read-only, which only root could remove.
		_ = filepath.WalkDir(b.outputBase, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				return os.Chmod(path, 0o700)
			}
			return nil
		})
	})
	return b
}

// Command prepares a Bazel command.
func (b *Bazel) Command(args ...string) *exec.Cmd {
	// A short-lived server spends most of its time in the optimising compiler otherwise.
	startup := []string{"--output_base=" + b.outputBase, "--max_idle_secs=300", "--host_jvm_args=-XX:TieredStopAtLevel=1"}
	cmd := exec.Command(b.launcher, append(startup, args...)...)
	cmd.Dir = b.dir
	return cmd
}

// bazelLauncher takes $BAZEL, else bazel on PATH, when it has the wanted major
// version, and otherwise what tools/offline-bazel installs.
func bazelLauncher(t testing.TB, flavor string) string {
	t.Helper()
	for _, candidate := range []string{os.Getenv("BAZEL"), "bazel"} {
		version, err := exec.Command(candidate, "--version").Output()
		if err == nil && strings.HasPrefix(string(version), "bazel "+flavor+".") {
			return candidate
		}
	}
	launcher, err := exec.Command(Path("tools", "offline-bazel"), flavor).Output()
	if err != nil {
		Missing(t, "Bazel "+flavor)
	}
	return strings.TrimSpace(string(launcher))
}
