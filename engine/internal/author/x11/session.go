// Package x11 runs one X11 application and watches it: the display, the
// session bus, its processes and windows, and a script that drives it.
// Recording and trying a task are both sessions of this package.
package x11

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// patience bounds each wait for something that is expected, on a busy machine too.
const patience = 90 * time.Second

// handOver is how long a window may take once the launched program has exited.
const handOver = 5 * time.Second

// Options chooses what a session shares with the user's own.
type Options struct {
	Headless bool // start an X server and a window manager
	RealHome bool // use the user's home, not a scratch one
}

// Session is a desktop for one application. Close it.
type Session struct {
	Home      string // with links resolved
	Display   string
	Authority string // the Xauthority file of a headless display

	dir    string
	env    []string
	ownBus bool
	family *family
	x      *display

	app      App
	launched *child
	watch
}

// App says how to start an application and how to know its windows.
type App struct {
	Argv    []string
	Program string // the file that Argv[0] stands for
	Dir     string
	Classes []string // window classes or instances, in any case
	// Sandboxed is set when the pids that windows report are from another namespace.
	Sandboxed bool
}

// Open prepares the home and the display. It starts no application.
func Open(ctx context.Context, options Options) (_ *Session, err error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("desktop applications run on Linux with X11, and this is %s; use a Linux machine or container", runtime.GOOS)
	}
	s := &Session{family: newFamily(), env: withoutEnv(os.Environ(), "AGENTENV_", "WAYLAND_DISPLAY=")}
	if s.ownBus = options.Headless || !options.RealHome; s.ownBus {
		err = need("dbus-daemon", "dbus", "a session of its own")
	}
	if options.Headless {
		err = errors.Join(err, need("Xvfb", "xvfb", "--headless"), need("openbox", "openbox", "--headless"))
	}
	if err != nil {
		return nil, err
	}
	if s.dir, err = scratchFolder(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	// Native Wayland windows cannot be seen, and glibc would write its last words to the terminal.
	s.env = append(s.env, "GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb", "LIBC_FATAL_STDERR_=1")
	if options.RealHome {
		s.Home, err = RealHome()
	} else {
		err = s.makeHome()
	}
	if err != nil {
		return nil, err
	}
	if s.ownBus {
		s.env = append(withoutEnv(s.env, "DBUS_", "SESSION_MANAGER="),
			"DBUS_SESSION_BUS_ADDRESS="+s.busAddress(),
			// These services are slow to start, and some mount file systems.
			"NO_AT_BRIDGE=1", "GTK_A11Y=none", "GIO_USE_VFS=local", "GTK_USE_PORTAL=0")
	}
	if options.Headless {
		return s, s.startDisplay(ctx)
	}
	return s, s.useOwnDisplay()
}

// RealHome is the user's home folder, with links resolved.
func RealHome() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(home)
}

func scratchFolder() (string, error) {
	parent, err := filepath.EvalSymlinks(os.TempDir())
	// Sockets go below this folder, and their paths end at 107 bytes.
	if err != nil || !filepath.IsAbs(parent) || len(parent) > 48 {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, "agentpack-")
}

// Env is the environment that the application gets.
func (s *Session) Env() []string { return slices.Clone(s.env) }

func (s *Session) setenv(name, value string) {
	s.env = append(withoutEnv(s.env, name+"="), name+"="+value)
}

func withoutEnv(env []string, prefixes ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

func lookupEnv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Launch starts the application and returns when it shows a window.
func (s *Session) Launch(ctx context.Context, app App) error {
	s.app = app
	if err := s.refuseRunningCopy(); err != nil {
		return err
	}
	if s.ownBus {
		if err := s.startBus(ctx); err != nil {
			return err
		}
	}
	cmd := &exec.Cmd{Path: app.Program, Args: app.Argv, Dir: app.Dir, Env: append(s.Env(), "PWD="+app.Dir)}
	launched, err := s.family.start(roleApp, cmd)
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", app.Argv[0], err)
	}
	s.launched = launched
	s.begin(cmd.Process.Pid)
	err = s.await(ctx, patience, func() bool {
		// A launcher that succeeded may have asked the bus to start the application.
		return s.showing() || s.gone() && (!cmd.ProcessState.Success() || time.Since(s.lastAlive) > handOver)
	})
	switch {
	case errors.Is(err, errTimeout):
		return fmt.Errorf("%s opened no window in %s%s", app.Argv[0], patience, launched.lastWords())
	case err == nil && !s.showing():
		return fmt.Errorf("%s ended (%s) before it opened a window%s", app.Argv[0], cmd.ProcessState, launched.lastWords())
	}
	return err
}

// refuseRunningCopy matters because many applications hand a second launch to
// the first, which has another home and unsaved state.
func (s *Session) refuseRunningCopy() error {
	if s.launched != nil {
		return nil
	}
	windows, err := s.x.windows()
	for _, w := range windows {
		if s.hasClass(w) {
			return fmt.Errorf("%q is already open on the display %s; close it first, or pass --headless", w.title, s.Display)
		}
	}
	return err
}

// Quit ends the application and its bus. The display stays.
func (s *Session) Quit() error {
	return errors.Join(s.family.stop(roleApp), s.family.stop(roleBus))
}

// Relaunch ends the application, calls between, and starts the application again.
func (s *Session) Relaunch(ctx context.Context, between func() error) error {
	if err := s.Quit(); err != nil {
		return err
	}
	if err := s.await(ctx, patience, s.gone); err != nil {
		return fmt.Errorf("the windows of %s stayed open: %w", s.app.Argv[0], err)
	}
	if err := between(); err != nil {
		return err
	}
	return s.Launch(ctx, s.app)
}

// Close ends every process that the session started and removes its scratch files.
func (s *Session) Close() error {
	err := errors.Join(s.family.stop(roleScript), s.Quit())
	if s.x != nil {
		s.x.conn.Close()
		s.x = nil
	}
	return errors.Join(err, s.family.stop(roleDisplay), RemoveAll(s.dir))
}

// RemoveAll is os.RemoveAll for trees in which an application left read-only folders.
func RemoveAll(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(root)
}
