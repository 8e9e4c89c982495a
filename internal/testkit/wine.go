package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// These are where Debian's wine64 package puts its programs.
const (
	wineLoader = "/usr/lib/wine/wine64"
	wineServer = "/usr/lib/wine/wineserver64"
)

// Go's runtime needs ProcessPrng, which Wine 8 lacks. A library that only forwards
// the name to an older function with the same arguments needs no compiler.
const randomLibrary = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

// Wine is a scratch Windows installation. Making one takes seconds, so let subtests share it.
type Wine struct {
	Prefix string // C:\ is its folder drive_c.
	Engine string // The engine for Windows, built from this checkout.
	t      testing.TB
}

// StartWine makes an installation, whose processes are stopped when the test ends.
func StartWine(t testing.TB) *Wine {
	t.Helper()
	Program(t, wineLoader)
	w := &Wine{Prefix: t.TempDir(), Engine: EngineFor(t, "windows", "amd64"), t: t}

	// The server and the services that wineboot starts outlive their commands. They get
	// no pipes, because a test would wait for those to close.
	require.NoError(t, w.unixCommand(wineServer, "--persistent=300").Run())
	t.Cleanup(func() {
		_ = w.unixCommand(wineServer, "--kill").Run()
		_ = w.unixCommand(wineServer, "--wait").Run()
	})
	require.NoError(t, w.Command("wineboot", "--init").Run())

	definition := filepath.Join(w.Prefix, "random.def")
	require.NoError(t, os.WriteFile(definition, []byte(randomLibrary), 0o644))
	library := filepath.Join(w.Prefix, "drive_c/windows/system32/bcryptprimitives.dll")
	Run(t, exec.Command(Program(t, "ld"), "-m", "i386pep", "--shared", "--entry=0", "-o", library, definition))
	return w
}

func (w *Wine) unixCommand(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = w.Prefix
	cmd.Env = []string{
		"PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8", "HOME=" + w.Prefix, "WINEPREFIX=" + w.Prefix, "WINESERVER=" + wineServer,
		"WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
	}
	return cmd
}

// Command prepares a run of a Windows program. The caller may set its Dir and add to its Env.
func (w *Wine) Command(program string, args ...string) *exec.Cmd {
	return w.unixCommand(wineLoader, append([]string{program}, args...)...)
}

// Agentpack prepares a run of the engine for Windows. Its home and cache are in the prefix.
func (w *Wine) Agentpack(args ...string) *exec.Cmd { return w.Command(w.Engine, args...) }

// WindowsPath is the name under Wine of an absolute path of this machine.
func WindowsPath(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }
