package x11

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/clock"
)

// handOver is how long a window may take once the launched program has exited.
const handOver = 5 * time.Second

// App says how to start an application and how to know its windows.
type App struct {
	Argv    []string
	Program string // the file that Argv[0] stands for
	Dir     string
	Classes []string // window classes or instances, in any case
	// Clock goes before the command, if that is to see another time.
	Clock []string
	// Sandboxed is set when the pids that windows report are from another namespace.
	Sandboxed bool

	// MainClass, if set, makes a launch wait as a harness does: for a window that has
	// exactly this class and is in the taskbar. Otherwise any but a splash screen will do.
	MainClass string
	// ReadyLimit is how long that window may take. Zero stands for a generous default.
	ReadyLimit time.Duration
}

// ErrNotReady marks a launch whose application kept running, but did not open the window that was expected.
var ErrNotReady = errors.New("the application did not become ready")

// Launch starts the application and returns when it is ready.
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
	return d.startApp(ctx)
}

func (d *Desktop) startApp(ctx context.Context) error {
	app := d.app
	cmd := &exec.Cmd{Path: app.Program, Args: app.Argv, Dir: app.Dir, Env: append(d.Env(), "PWD="+app.Dir)}
	if app.Clock != nil {
		d.releaseClock()
		cmd.Path, cmd.Args = "/usr/bin/env", slices.Concat(app.Clock, []string{app.Program}, app.Argv[1:])
	}
	launched, err := d.family.start(roleApp, cmd)
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", app.Argv[0], err)
	}
	d.launched = launched
	if app.Clock != nil {
		d.clockOwner = cmd.Process.Pid
	}
	d.begin(cmd.Process.Pid)
	limit := cmp.Or(app.ReadyLimit, patience)
	err = d.await(ctx, limit, func() bool {
		// A launcher that succeeded may have asked the bus to start the application.
		return d.Ready() || d.gone() && (!cmd.ProcessState.Success() || time.Since(d.lastAlive) > handOver)
	})
	switch {
	case errors.Is(err, errTimeout) && app.MainClass != "":
		return fmt.Errorf("%w: after %s the taskbar has no window of the class %q; %s%s", ErrNotReady, limit, app.MainClass, d.describeWindows(), launched.stderrNote())
	case errors.Is(err, errTimeout):
		return fmt.Errorf("%s opened no window in %s%s", app.Argv[0], limit, launched.stderrNote())
	case err == nil && !d.Ready():
		return fmt.Errorf("%s ended (%s) before it opened a window%s", app.Argv[0], cmd.ProcessState, launched.stderrNote())
	}
	return err
}

// Ready reports whether the latest sample has the window that a launch waits for.
// With a MainClass, this is the rule of main_window_is_open in agentpack_runtime.py.
func (d *Desktop) Ready() bool {
	return slices.ContainsFunc(d.open, func(w window) bool {
		return w.kind != "splash" && (d.app.MainClass == "" || w.class == d.app.MainClass && w.inTaskbar)
	})
}

// Dialogs lists the titles of the application's open dialogs.
func (d *Desktop) Dialogs() []string {
	var titles []string
	for _, w := range d.open {
		if w.kind == "dialog" {
			titles = append(titles, w.title)
		}
	}
	return titles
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
	defer d.releaseClock()
	return errors.Join(d.family.stop(roleApp), d.family.stop(roleBus))
}

func (d *Desktop) releaseClock() {
	if d.clockOwner != 0 {
		clock.Release(d.clockOwner)
		d.clockOwner = 0
	}
}

// Relaunch ends the application and its bus, calls between, and starts both again.
// Nothing that runs has then seen the home as it was before.
func (d *Desktop) Relaunch(ctx context.Context, between func() error) error {
	if err := d.Quit(); err != nil {
		return err
	}
	if err := d.onceGone(ctx, between); err != nil {
		return err
	}
	return d.Launch(ctx, d.app)
}

// Restart is Relaunch for the application alone. The bus and its services keep
// running, as they do when a harness resets an environment.
func (d *Desktop) Restart(ctx context.Context, between func() error) error {
	if err := d.family.stop(roleApp); err != nil {
		return err
	}
	if err := d.onceGone(ctx, between); err != nil {
		return err
	}
	return d.startApp(ctx)
}

func (d *Desktop) onceGone(ctx context.Context, then func() error) error {
	if err := d.await(ctx, patience, d.gone); err != nil {
		return fmt.Errorf("the windows of %s stayed open: %w", d.app.Argv[0], err)
	}
	return then()
}
