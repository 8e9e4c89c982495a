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
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
)

// patience is the limit of each wait for something that should happen. It is long enough for a busy machine.
const patience = 90 * time.Second

// Options chooses what a Desktop shares with the user's own desktop.
type Options struct {
	Headless bool // start an X server and a window manager
	RealHome bool // use the user's home, not a scratch one
	// Locale, if set, replaces the user's language and character set.
	Locale string
}

// Desktop is where one application runs. The caller must close it.
type Desktop struct {
	Home      string // with links resolved
	Display   string
	Authority string // the Xauthority file of a headless display

	dir         string
	displayLock string // The lock file of a headless display.
	env         []string
	ownBus      bool
	family      *family
	x           *display

	app        App
	launched   *child
	clockOwner int // clockOwner is the process that was launched under a clock, or 0.
	sitePIDs   []int
	watch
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
	if options.Locale != "" {
		d.env = append(withoutEnv(d.env, "LANG=", "LANGUAGE=", "LC_"), "LANG="+options.Locale)
	}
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

// Close ends every process that the Desktop started and removes its scratch files.
func (d *Desktop) Close() error {
	err := errors.Join(d.family.stop(roleScript), d.Quit(), d.StopSites())
	if d.x != nil {
		d.x.conn.Close()
		d.x = nil
	}
	err = errors.Join(err, d.family.stop(roleDisplay))
	if d.displayLock != "" {
		err, d.displayLock = errors.Join(err, os.Remove(d.displayLock)), ""
	}
	return errors.Join(err, disk.RemoveAll(d.dir))
}
