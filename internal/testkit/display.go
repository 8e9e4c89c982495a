package testkit

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience is how long a test waits for something that a loaded machine does slowly.
const Patience = 2 * time.Minute

// WaitFor polls until done reports true. what completes "waiting for".
func WaitFor(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// Start runs cmd until the test ends, and then asks it to stop.
func Start(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	cmd.WaitDelay = time.Second // a grandchild may keep the output pipes open
	require.NoError(t, cmd.Start(), "%s", cmd)
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		force := time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() })
		defer force.Stop()
		_ = cmd.Wait()
	})
}

// Display is a virtual X display with a window manager.
type Display struct {
	Name string // the value of DISPLAY
	t    testing.TB
}

// StartDisplay runs Xvfb, on a number that is free, and openbox until the test ends.
func StartDisplay(t testing.TB) *Display {
	t.Helper()
	xvfb, openbox := Program(t, "Xvfb"), Program(t, "openbox")
	Program(t, "xprop")
	// A server that races another to make this folder can be left without a socket file.
	if os.Mkdir("/tmp/.X11-unix", 0o777) == nil {
		require.NoError(t, os.Chmod("/tmp/.X11-unix", 0o777|os.ModeSticky))
	}
	numbers, report, err := os.Pipe()
	require.NoError(t, err)
	defer numbers.Close()
	server := exec.Command(xvfb, "-displayfd", "3", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset")
	server.ExtraFiles = []*os.File{report}
	Start(t, server)
	require.NoError(t, report.Close())
	number, err := bufio.NewReader(numbers).ReadString('\n')
	require.NoError(t, err, "Xvfb did not start")
	display := &Display{Name: ":" + strings.TrimSpace(number), t: t}

	manager := exec.Command(openbox)
	manager.Env = display.Environ(t.TempDir())
	Start(t, manager)
	WaitFor(t, "openbox", func() bool {
		clients, _ := display.Command("xprop", "-root", "_NET_CLIENT_LIST").Output()
		return bytes.Contains(clients, []byte("(WINDOW)"))
	})
	return display
}

// Environ is the environment of a program on this display whose home is home.
// It leads to nothing of the user's own session.
func (d *Display) Environ(home string) []string {
	return append(ScratchEnviron(home), "DISPLAY="+d.Name)
}

// ScratchEnviron is an environment with this home, and no display or session bus.
func ScratchEnviron(home string) []string {
	return []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "NO_AT_BRIDGE=1",
		"DBUS_SESSION_BUS_ADDRESS=disabled:", // else GLib starts a bus that outlives the test
		"PYTHONDONTWRITEBYTECODE=1",
	}
}

// Command prepares a tool, such as xdotool, that works on this display.
func (d *Display) Command(name string, args ...string) *exec.Cmd {
	d.t.Helper()
	cmd := exec.Command(Program(d.t, name), args...)
	cmd.Env = append(os.Environ(), "DISPLAY="+d.Name, "LC_ALL=C.UTF-8")
	return cmd
}

// Focus waits for a visible window whose title matches the regular expression,
// gives it the keyboard and returns its id.
func (d *Display) Focus(title string) string {
	d.t.Helper()
	var id string
	WaitFor(d.t, "the focus on a window titled "+title, func() bool {
		found, _ := d.Command("xdotool", "search", "--onlyvisible", "--name", title).Output()
		if id, _, _ = strings.Cut(string(found), "\n"); id == "" {
			return false
		}
		_ = d.Command("xdotool", "windowactivate", id).Run()
		active, _ := d.Command("xdotool", "getactivewindow").Output()
		return strings.TrimSpace(string(active)) == id
	})
	return id
}
