package x11

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
)

// End is why a run ended, in the words of the capture format.
type End string

// The ends of a run.
const (
	Exited    End = "application_exited"
	Stopped   End = "stop_requested"
	TimeLimit End = "time_limit"
	Cancelled End = "cancelled"
)

// Driver says who uses the application, and what their requests do.
type Driver struct {
	Script   *Script   // the run ends with it; nil when a person drives
	Commands io.Reader // a person's lines; may be nil
	Output   io.Writer // gets what the script prints
	Limit    time.Duration
	// UntilWindowsClose ends a person's run even if a process stays, as in a tray.
	UntilWindowsClose bool

	Checkpoint func(name string) error
	Rewind     func(name string) error
	Refused    func(argument, reason string) // tells a person
}

// Refusal is a request that was turned down. A person may go on; a script fails.
type Refusal struct{ error }

// Refusef makes a Refusal.
func Refusef(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// request is a line from a person or a command of the script.
type request struct {
	Verb, Argument string
	refusal        chan string // gets "" on success; nil for a person
}

// windowGap is how long no window may be open before the application counts as
// closed. Some close a start screen before they open the document.
const windowGap = 3 * time.Second

// Run watches the launched application until its use ends. It leaves the application running.
func (s *Session) Run(ctx context.Context, driver Driver) (End, error) {
	timed, cancel := context.WithTimeout(ctx, driver.Limit)
	defer cancel()
	end, err := s.run(timed, driver)
	err = errors.Join(err, s.family.stop(roleScript))
	switch {
	case ctx.Err() != nil:
		return Cancelled, nil
	case errors.Is(err, context.DeadlineExceeded):
		return TimeLimit, nil
	}
	return end, err
}

func (s *Session) run(ctx context.Context, driver Driver) (End, error) {
	requests := make(chan request)
	var script *child
	var scriptExited <-chan struct{}
	if driver.Script != nil {
		var err error
		if script, err = s.startScript(ctx, driver, requests); err != nil {
			return "", err
		}
		scriptExited = script.exited
	} else if driver.Commands != nil {
		go readCommands(ctx, driver.Commands, requests)
	}
	ticker := time.NewTicker(2 * sampleEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-scriptExited:
			if state := script.cmd.ProcessState; !state.Success() {
				return "", fmt.Errorf("the script %s failed (%s); %s", driver.Script.name, state, s.describeWindows())
			}
			return s.finish(ctx)
		case r := <-requests:
			if r.Verb == "stop" {
				return s.finish(ctx)
			}
			if err := s.serve(ctx, driver, r); err != nil {
				return "", err
			}
		case <-ticker.C:
			if err := s.sample(); err != nil {
				return "", err
			}
			// A script may close the application and still take a checkpoint or rewind.
			if script == nil && s.closed(driver) {
				return Exited, nil
			}
		}
	}
}

func (s *Session) closed(driver Driver) bool {
	return s.gone() && time.Since(s.lastAlive) > 3*sampleEvery || driver.UntilWindowsClose && time.Since(s.lastShown) > windowGap
}

func (s *Session) finish(ctx context.Context) (End, error) {
	err := s.AwaitIdle(ctx)
	if s.gone() {
		return Exited, err
	}
	return Stopped, err
}

func readCommands(ctx context.Context, from io.Reader, to chan<- request) {
	for lines := bufio.NewScanner(from); ; {
		r := request{Verb: "stop"}
		if lines.Scan() {
			r = parseCommand(lines.Text())
		}
		select {
		case to <- r:
		case <-ctx.Done():
			return
		}
		if r.Verb == "stop" {
			return
		}
	}
}

// parseCommand takes a line that is no command as the name of a checkpoint.
func parseCommand(line string) request {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))
	verb, rest, _ := strings.Cut(strings.Replace(line, "\t", " ", 1), " ")
	if line == "stop" || verb == "checkpoint" || verb == "rewind" {
		return request{Verb: verb, Argument: strings.TrimSpace(rest)}
	}
	return request{Verb: "checkpoint", Argument: line}
}

func (s *Session) serve(ctx context.Context, driver Driver, r request) error {
	refusal := ""
	if err := s.perform(ctx, driver, r); errors.As(err, new(Refusal)) {
		refusal = err.Error()
	} else if err != nil {
		return err
	}
	if r.refusal != nil {
		r.refusal <- refusal
	} else if refusal != "" {
		driver.Refused(r.Argument, refusal)
	}
	return nil
}

func (s *Session) perform(ctx context.Context, driver Driver, r request) error {
	switch r.Verb {
	case "checkpoint":
		if err := s.AwaitIdle(ctx); err != nil {
			return err
		}
		return driver.Checkpoint(r.Argument)
	case "rewind":
		return driver.Rewind(r.Argument)
	case "await-idle":
		return s.AwaitIdle(ctx)
	case "await-window", "await-no-window":
		title, err := regexp.Compile(r.Argument)
		if err != nil {
			return Refusal{err}
		}
		if r.Verb == "await-window" {
			return s.awaitWindow(ctx, title)
		}
		return s.awaitNoWindow(ctx, title)
	}
	return Refusef("there is no command %q", r.Verb)
}

// titled finds the newest window whose title matches.
func (s *Session) titled(title *regexp.Regexp) (window, bool) {
	for _, w := range slices.Backward(s.open) {
		if w.kind != "splash" && title.MatchString(w.title) {
			return w, true
		}
	}
	return window{}, false
}

func (s *Session) awaitWindow(ctx context.Context, title *regexp.Regexp) error {
	var found window
	err := s.await(ctx, patience, func() (ok bool) {
		found, ok = s.titled(title)
		return ok && s.x.focus(found.id) || s.gone()
	})
	if errors.Is(err, errTimeout) || err == nil && found.id == 0 {
		return Refusef("no window whose title matches %q took the keyboard; %s", title, s.describeWindows())
	} else if err != nil {
		return err
	}
	return s.AwaitIdle(ctx)
}

func (s *Session) awaitNoWindow(ctx context.Context, title *regexp.Regexp) error {
	err := s.await(ctx, patience, func() bool {
		_, open := s.titled(title)
		return !open
	})
	if errors.Is(err, errTimeout) {
		return Refusef("a window whose title matches %q stayed open; %s", title, s.describeWindows())
	} else if err != nil {
		return err
	}
	return s.AwaitIdle(ctx)
}

func (s *Session) describeWindows() string {
	if len(s.open) == 0 {
		return "the application has no window open"
	}
	titles := make([]string, len(s.open))
	for i, w := range s.open {
		titles[i] = fmt.Sprintf("%q", w.title)
	}
	return "the application's windows are " + strings.Join(titles, ", ")
}
