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

// watch is what the samples of a session have shown.
type watch struct {
	started     time.Time
	launchPID   int
	firstWindow *int64
	processes   []capture.Process
	windows     []capture.Window
	opened      map[string]int64

	processIndex map[processID]int
	windowIndex  map[xproto.Window]int // of those that are still open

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
func (s *Session) Elapsed() int64 {
	if s.started.IsZero() {
		return 0
	}
	return time.Since(s.started).Milliseconds()
}

// Opened reports whether the application was seen to hold the file open.
func (s *Session) Opened(path string) bool {
	_, ok := s.opened[path]
	return ok
}

func (s *Session) sample() error {
	now := s.Elapsed()
	// Windows come first: the process behind each is then in the table.
	windows, err := s.x.windows()
	if err != nil {
		return fmt.Errorf("the display %s went away: %w", s.Display, err)
	}
	s.family.refresh()
	s.running = s.family.members(roleApp)
	s.noteWindows(windows, now)
	for _, p := range s.running {
		s.noteProcess(p, now)
	}
	if len(s.running) > 0 || len(s.open) > 0 {
		s.lastAlive = time.Now()
	}
	if s.showing() {
		s.lastShown = time.Now()
	}
	return nil
}

// noteWindows keeps the application's windows only; the titles of others are none of our business.
func (s *Session) noteWindows(windows []window, now int64) {
	known := s.windowIndex
	s.open, s.windowIndex = nil, map[xproto.Window]int{}
	for _, w := range windows {
		owner, alive := s.family.table[w.pid]
		alive = alive && !s.app.Sandboxed
		byProcess := alive && s.family.roles[owner.processID] == roleApp
		if !byProcess && !s.hasClass(w) {
			continue
		}
		// The launch may have been handed to a process that the bus started.
		if alive && !slices.Contains(s.running, owner) {
			s.running = append(s.running, owner)
		}
		index, seen := known[w.id]
		if !seen {
			index = len(s.windows)
			s.windows = append(s.windows, capture.Window{ID: fmt.Sprintf("%#x", uint32(w.id)), Titles: []string{}, Application: true, FirstSeenMS: now})
		}
		record := &s.windows[index]
		record.Instance, record.Class, record.WindowType, record.PID = capture.OrNull(w.instance), capture.OrNull(w.class), capture.OrNull(w.kind), capture.OrNull(w.pid)
		record.LastSeenMS = now
		if n := len(record.Titles); w.title != "" && (n == 0 || record.Titles[n-1] != w.title) {
			record.Titles = append(record.Titles, w.title)
		}
		if s.firstWindow == nil {
			s.firstWindow = &now
		}
		s.open, s.windowIndex[w.id] = append(s.open, w), index
	}
}

func (s *Session) noteProcess(p process, now int64) {
	index, seen := s.processIndex[p.processID]
	if !seen {
		index, s.processIndex[p.processID] = len(s.processes), len(s.processes)
		ours := s.family.roles[p.processID] != roleNone
		s.processes = append(s.processes, capture.Process{PID: p.pid, ParentPID: p.parent, StartedByCapture: ours, FirstSeenMS: now})
	}
	s.processes[index].LastSeenMS = now
	if command := []rune(p.commandLine()); len(command) > 0 {
		s.processes[index].Command = string(command[:min(len(command), commandLimit)])
	}
	for _, path := range p.openFiles() {
		if !s.Opened(path) {
			s.opened[path] = now
		}
	}
}

func (s *Session) hasClass(w window) bool {
	return slices.ContainsFunc(s.app.Classes, func(class string) bool {
		return class != "" && (strings.EqualFold(class, w.class) || strings.EqualFold(class, w.instance))
	})
}

func (s *Session) showing() bool {
	return slices.ContainsFunc(s.open, func(w window) bool { return w.kind != "splash" })
}

func (s *Session) gone() bool {
	return s.launched.hasExited() && len(s.running) == 0 && len(s.open) == 0
}

// await samples until done holds.
func (s *Session) await(ctx context.Context, limit time.Duration, done func() bool) error {
	for deadline := time.Now().Add(limit); ; {
		if err := s.sample(); err != nil {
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

// idleLimit is when an application that always draws or computes counts as idle.
const idleLimit = 15 * time.Second

// AwaitIdle returns once the application, its services and the display have
// nothing to do. Unlike a pause, this lasts longer on a slower machine.
func (s *Session) AwaitIdle(ctx context.Context) error {
	quiet := 0
	err := s.await(ctx, idleLimit, func() bool {
		quiet++
		if slices.ContainsFunc(append(s.family.members(roleDisplay, roleBus), s.running...), process.busy) {
			quiet = 0
		}
		return quiet == 3
	})
	if errors.Is(err, errTimeout) {
		return nil
	}
	return err
}

// Observed is the session so far, as a capture records it. The caller adds why
// it ended and how the cleanup went. keep chooses among the opened files.
func (s *Session) Observed(keep func(path string) bool) capture.Session {
	observed := capture.Session{
		StartedAt:     s.started.UTC().Format("2006-01-02T15:04:05.000Z"),
		DurationMS:    s.Elapsed(),
		LaunchPID:     s.launchPID,
		FirstWindowMS: s.firstWindow,
		WindowMatch:   commonClass(s.windows),
		Processes:     append([]capture.Process{}, s.processes...),
		Windows:       append([]capture.Window{}, s.windows...),
		OpenedFiles:   []capture.OpenedFile{},
	}
	for _, path := range slices.Sorted(maps.Keys(s.opened)) {
		if keep(path) {
			observed.OpenedFiles = append(observed.OpenedFiles, capture.OpenedFile{Path: path, FirstSeenMS: s.opened[path]})
		}
	}
	select {
	case <-s.launched.exited:
		observed.Exit = &capture.Exit{Code: new(s.launched.cmd.ProcessState.ExitCode())}
		if status, ok := s.launched.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			observed.Exit = &capture.Exit{Signal: new(signalName(status.Signal()))}
		}
	case <-time.After(time.Second):
	}
	observed.Stderr, observed.StderrTruncated = s.launched.stderr.text()
	return observed
}

// commonClass is the class of the most windows; the first seen wins a tie.
func commonClass(windows []capture.Window) *capture.WindowMatch {
	counts := map[capture.WindowMatch]int{}
	var matches []capture.WindowMatch
	for _, w := range windows {
		if w.Class != nil && w.Instance != nil {
			match := capture.WindowMatch{Class: *w.Class, Instance: *w.Instance}
			matches = append(matches, match)
			counts[match]++
		}
	}
	if len(matches) == 0 {
		return nil
	}
	return new(slices.MaxFunc(matches, func(a, b capture.WindowMatch) int { return counts[a] - counts[b] }))
}
