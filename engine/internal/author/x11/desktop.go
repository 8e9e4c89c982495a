// Package x11 runs one X11 application and watches it. Recording, trying a task
// and testing an environment are all built on it.
//
// Open makes a Desktop: a home, a display and the address of a message bus. Fill
// puts files into the home. Launch starts the application and waits for its
// window. Run then lets a Driver use it, which is a person or a Script. Close ends
// every process that the Desktop started, directly or not, and no other.
//
// A Desktop starts no watcher of its own. Whenever it waits for something, it
// samples the process table and the display's windows, and Observed sums up the samples.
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

// patience is the limit of each wait for something that should happen. It is long enough for a busy machine.
const patience = 90 * time.Second

// handOver is how long a window may take once the launched program has exited.
const handOver = 5 * time.Second

// Options chooses what a Desktop shares with the user's own desktop.
type Options struct {
	Headless bool // start an X server and a window manager
	RealHome bool // use the user's home, not a scratch one
}

// Desktop is where one application runs. The caller must close it.
type Desktop struct {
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
func Open(ctx context.Context, options Options) (_ *Desktop, err error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("desktop applications run on Linux with X11, and this is %s; use a Linux machine or container", runtime.GOOS)
	}
	d := &Desktop{family: newFamily(), env: withoutEnv(os.Environ(), "AGENTENV_", "WAYLAND_DISPLAY=")}
	if d.ownBus = options.Headless || !options.RealHome; d.ownBus {
		err = need("dbus-daemon", "dbus", "a separate message bus")
	}
	if options.Headless {
		err = errors.Join(err, need("Xvfb", "xvfb", "--headless"), need("openbox", "openbox", "--headless"))
	}
	if err != nil {
		return nil, err
	}
	if d.dir, err = scratchFolder(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, d.Close())
		}
	}()
	// The toolkits must use X11, since we cannot see native Wayland windows. glibc
	// must report a crash on stderr, which we keep, and not on the terminal.
	d.env = append(d.env, "GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb", "LIBC_FATAL_STDERR_=1")
	if options.RealHome {
		d.Home, err = RealHome()
	} else {
		err = d.makeHome()
	}
	if err != nil {
		return nil, err
	}
	if d.ownBus {
		d.env = append(withoutEnv(d.env, "DBUS_", "SESSION_MANAGER="),
			"DBUS_SESSION_BUS_ADDRESS="+d.busAddress(),
			// These services are slow to start, and some mount file systems.
			"NO_AT_BRIDGE=1", "GTK_A11Y=none", "GIO_USE_VFS=local", "GTK_USE_PORTAL=0")
	}
	if options.Headless {
		return d, d.startDisplay(ctx)
	}
	return d, d.useOwnDisplay()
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
	// Sockets go below this folder, and a socket's path may have at most 107 bytes.
	if err != nil || !filepath.IsAbs(parent) || len(parent) > 48 {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, "agentpack-")
}

// Env is the environment that the application gets.
func (d *Desktop) Env() []string { return slices.Clone(d.env) }

func (d *Desktop) setenv(name, value string) {
	d.env = append(withoutEnv(d.env, name+"="), name+"="+value)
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
func (d *Desktop) Launch(ctx context.Context, app App) error {
	d.app = app
	if err := d.refuseRunningCopy(); err != nil {
		return err
	}
	if d.ownBus {
		if err := d.startBus(ctx); err != nil {
			return err
		}
	}
	cmd := &exec.Cmd{Path: app.Program, Args: app.Argv, Dir: app.Dir, Env: append(d.Env(), "PWD="+app.Dir)}
	launched, err := d.family.start(roleApp, cmd)
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", app.Argv[0], err)
	}
	d.launched = launched
	d.begin(cmd.Process.Pid)
	err = d.await(ctx, patience, func() bool {
		// A launcher that succeeded may have asked the bus to start the application.
		return d.showing() || d.gone() && (!cmd.ProcessState.Success() || time.Since(d.lastAlive) > handOver)
	})
	switch {
	case errors.Is(err, errTimeout):
		return fmt.Errorf("%s opened no window in %s%s", app.Argv[0], patience, launched.stderrNote())
	case err == nil && !d.showing():
		return fmt.Errorf("%s ended (%s) before it opened a window%s", app.Argv[0], cmd.ProcessState, launched.stderrNote())
	}
	return err
}

// refuseRunningCopy fails if the application is already on the display. Many
// applications hand a second launch to the running copy, which has another home
// and may have unsaved work.
func (d *Desktop) refuseRunningCopy() error {
	if d.launched != nil {
		return nil
	}
	windows, err := d.x.windows()
	for _, w := range windows {
		if d.hasClass(w) {
			return fmt.Errorf("%q is already open on the display %s; close it first, or pass --headless", w.title, d.Display)
		}
	}
	return err
}

// Quit ends the application and its bus. The display stays.
func (d *Desktop) Quit() error {
	return errors.Join(d.family.stop(roleApp), d.family.stop(roleBus))
}

// Relaunch ends the application, calls between, and starts the application again.
func (d *Desktop) Relaunch(ctx context.Context, between func() error) error {
	if err := d.Quit(); err != nil {
		return err
	}
	if err := d.await(ctx, patience, d.gone); err != nil {
		return fmt.Errorf("the windows of %s stayed open: %w", d.app.Argv[0], err)
	}
	if err := between(); err != nil {
		return err
	}
	return d.Launch(ctx, d.app)
}

// Close ends every process that the Desktop started and removes its scratch files.
func (d *Desktop) Close() error {
	err := errors.Join(d.family.stop(roleScript), d.Quit())
	if d.x != nil {
		d.x.conn.Close()
		d.x = nil
	}
	return errors.Join(err, d.family.stop(roleDisplay), RemoveAll(d.dir))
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
