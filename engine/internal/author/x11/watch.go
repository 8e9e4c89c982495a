package x11

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
)

const (
	sampleEvery  = 100 * time.Millisecond
	commandLimit = 512 // characters of a process's command line
)

var errTimeout = errors.New("timed out")

// watch is what the samples of a Desktop have shown.
type watch struct {
	started     time.Time
	launchPID   int
	firstWindow *int64
	processes   []capture.Process
	windows     []capture.Window
	opened      map[string]int64

	processIndex map[processID]int
	windowIndex  map[xproto.Window]int    // of those that are still open
	ordinary     map[xproto.Window]window // of any application on this desktop, as last seen

	// The latest sample.
	running              []process
	open                 []window
	lastAlive, lastShown time.Time
}

func (w *watch) begin(pid int) {
	if w.lastAlive = time.Now(); w.started.IsZero() {
		w.started, w.launchPID = w.lastAlive, pid
		w.opened, w.processIndex = map[string]int64{}, map[processID]int{}
	}
}

// Elapsed is the milliseconds since the first launch, or 0 before it.
func (d *Desktop) Elapsed() int64 {
	if d.started.IsZero() {
		return 0
	}
	return time.Since(d.started).Milliseconds()
}

// Opened reports whether the application was seen to hold the file open.
func (d *Desktop) Opened(path string) bool {
	_, ok := d.opened[path]
	return ok
}

func (d *Desktop) sample() error {
	now := d.Elapsed()
	// Windows come first: the process behind each is then in the table.
	windows, err := d.x.windows()
	if err != nil {
		return fmt.Errorf("the display %s went away: %w", d.Display, err)
	}
	d.family.refresh()
	d.running = d.family.members(roleApp)
	d.noteWindows(windows, now)
	d.noteOrdinary(windows)
	for _, p := range d.running {
		d.noteProcess(p, now)
	}
	if len(d.running) > 0 || len(d.open) > 0 {
		d.lastAlive = time.Now()
	}
	if slices.ContainsFunc(d.open, func(w window) bool { return w.kind != "splash" }) {
		d.lastShown = time.Now()
	}
	return nil
}

// noteWindows keeps the application's windows only; the titles of other programs' windows may be private.
func (d *Desktop) noteWindows(windows []window, now int64) {
	known := d.windowIndex
	d.open, d.windowIndex = nil, map[xproto.Window]int{}
	for _, w := range windows {
		owner, alive := d.family.table[w.pid]
		alive = alive && !d.app.Sandboxed
		byProcess := alive && d.family.roles[owner.processID] == roleApp
		if !byProcess && !d.hasClass(w) {
			continue
		}
		// The launch may have been handed to a process that the bus started.
		if alive && !slices.Contains(d.running, owner) {
			d.running = append(d.running, owner)
		}
		index, seen := known[w.id]
		if !seen {
			index = len(d.windows)
			d.windows = append(d.windows, capture.Window{ID: fmt.Sprintf("%#x", uint32(w.id)), Titles: []string{}, Application: true, FirstSeenMS: now})
		}
		noted := &d.windows[index]
		noted.Instance, noted.Class, noted.WindowType, noted.PID = capture.OrNull(w.instance), capture.OrNull(w.class), capture.OrNull(w.kind), capture.OrNull(w.pid)
		noted.LastSeenMS = now
		if n := len(noted.Titles); w.title != "" && (n == 0 || noted.Titles[n-1] != w.title) {
			noted.Titles = append(noted.Titles, w.title)
		}
		if d.firstWindow == nil {
			d.firstWindow = &now
		}
		d.open, d.windowIndex[w.id] = append(d.open, w), index
	}
}

func (d *Desktop) noteProcess(p process, now int64) {
	index, seen := d.processIndex[p.processID]
	if !seen {
		index, d.processIndex[p.processID] = len(d.processes), len(d.processes)
		ours := d.family.roles[p.processID] != roleNone
		d.processes = append(d.processes, capture.Process{PID: p.pid, ParentPID: p.parent, StartedByCapture: ours, FirstSeenMS: now})
	}
	d.processes[index].LastSeenMS = now
	if command := []rune(p.commandLine()); len(command) > 0 {
		d.processes[index].Command = string(command[:min(len(command), commandLimit)])
	}
	for _, path := range p.openFiles() {
		if !d.Opened(path) {
			d.opened[path] = now
		}
	}
}

func (d *Desktop) hasClass(w window) bool {
	return slices.ContainsFunc(d.app.Classes, func(class string) bool {
		return class != "" && (strings.EqualFold(class, w.class) || strings.EqualFold(class, w.instance))
	})
}

func (d *Desktop) gone() bool {
	return d.launched.hasExited() && len(d.running) == 0 && len(d.open) == 0
}

// await samples until done holds.
func (d *Desktop) await(ctx context.Context, limit time.Duration, done func() bool) error {
	for deadline := time.Now().Add(limit); ; {
		if err := d.sample(); err != nil {
			return err
		}
		if done() {
			return nil
		}
		if time.Now().After(deadline) {
			return errTimeout
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(sampleEvery):
		}
	}
}

// Wait lets the application run for a while, and keeps watching it.
func (d *Desktop) Wait(ctx context.Context, duration time.Duration) error {
	if err := d.await(ctx, duration, func() bool { return false }); !errors.Is(err, errTimeout) {
		return err
	}
	return nil
}

// idleLimit is how long AwaitIdle waits for an application that never stops drawing or computing.
const idleLimit = 15 * time.Second

// AwaitIdle returns once the application, its services and the display have
// nothing to do. Unlike a pause, this lasts longer on a slower machine.
func (d *Desktop) AwaitIdle(ctx context.Context) error {
	quiet := 0
	err := d.await(ctx, idleLimit, func() bool {
		quiet++
		if slices.ContainsFunc(append(d.family.members(roleDisplay, roleBus, roleSite), d.running...), process.busy) {
			quiet = 0
		}
		// GTK shows a button as pressed for 250 ms before it acts on a key, and does no work meanwhile.
		return quiet == 4
	})
	if errors.Is(err, errTimeout) {
		return nil
	}
	return err
}

// Observed is the run so far, in the form that a capture stores. The caller adds why
// it ended and how the cleanup went. keep chooses among the opened files.
func (d *Desktop) Observed(keep func(path string) bool) capture.Session {
	observed := capture.Session{
		StartedAt:     d.started.UTC().Format("2006-01-02T15:04:05.000Z"),
		DurationMS:    d.Elapsed(),
		LaunchPID:     d.launchPID,
		FirstWindowMS: d.firstWindow,
		WindowMatch:   capture.MatchMainWindow(d.windows),
		Processes:     append([]capture.Process{}, d.processes...),
		Windows:       append([]capture.Window{}, d.windows...),
		OpenedFiles:   []capture.OpenedFile{},
	}
	for _, path := range slices.Sorted(maps.Keys(d.opened)) {
		if keep(path) {
			observed.OpenedFiles = append(observed.OpenedFiles, capture.OpenedFile{Path: path, FirstSeenMS: d.opened[path]})
		}
	}
	select {
	case <-d.launched.exited:
		observed.Exit = &capture.Exit{Code: new(d.launched.cmd.ProcessState.ExitCode())}
		if status, ok := d.launched.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			observed.Exit = &capture.Exit{Signal: new(signalName(status.Signal()))}
		}
	case <-time.After(time.Second):
	}
	observed.Stderr, observed.StderrTruncated = d.launched.stderr()
	return observed
}
