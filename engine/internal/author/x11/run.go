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
	Script    *Script   // the run ends with it; nil when a person drives
	Commands  io.Reader // a person's lines; may be nil
	Output    io.Writer // gets what the script prints
	Variables []string  // The variables are added to the script's environment, each as NAME=value.
	Limit     time.Duration
	// UntilWindowsClose ends a person's run even if a process stays, as in a tray.
	UntilWindowsClose bool

	Checkpoint func(name string) error
	Rewind     func(name string) error
	Refused    func(argument, reason string) // Tells a person why a request was turned down.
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
func (d *Desktop) Run(ctx context.Context, driver Driver) (End, error) {
	timed, cancel := context.WithTimeout(ctx, driver.Limit)
	defer cancel()
	end, err := d.run(timed, driver)
	err = errors.Join(err, d.family.stop(roleScript))
	switch {
	case ctx.Err() != nil:
		return Cancelled, nil
	case errors.Is(err, context.DeadlineExceeded):
		return TimeLimit, nil
	}
	return end, err
}

func (d *Desktop) run(ctx context.Context, driver Driver) (End, error) {
	requests := make(chan request)
	var script *child
	var scriptExited <-chan struct{}
	if driver.Script != nil {
		var err error
		if script, err = d.startScript(ctx, driver, requests); err != nil {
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
			if exit := script.cmd.ProcessState; !exit.Success() {
				_ = d.sample() // The message should list the windows as they are now.
				return "", fmt.Errorf("the script %s failed (%s); %s", driver.Script.name, exit, d.describeWindows())
			}
			return d.finish(ctx)
		case r := <-requests:
			if r.Verb == "stop" {
				return d.finish(ctx)
			}
			if err := d.serve(ctx, driver, r); err != nil {
				return "", err
			}
		case <-ticker.C:
			if err := d.sample(); err != nil {
				return "", err
			}
			// A script may close the application and still take a checkpoint or rewind.
			if script == nil && d.closed(driver) {
				return Exited, nil
			}
		}
	}
}

func (d *Desktop) closed(driver Driver) bool {
	return d.gone() && time.Since(d.lastAlive) > 3*sampleEvery || driver.UntilWindowsClose && time.Since(d.lastShown) > windowGap
}

func (d *Desktop) finish(ctx context.Context) (End, error) {
	err := d.AwaitIdle(ctx)
	if d.gone() {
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

func (d *Desktop) serve(ctx context.Context, driver Driver, r request) error {
	refusal := ""
	if err := d.perform(ctx, driver, r); errors.As(err, new(Refusal)) {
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

func (d *Desktop) perform(ctx context.Context, driver Driver, r request) error {
	switch r.Verb {
	case "checkpoint":
		if err := d.AwaitIdle(ctx); err != nil {
			return err
		}
		return driver.Checkpoint(r.Argument)
	case "rewind":
		return driver.Rewind(r.Argument)
	case "await-idle":
		return d.AwaitIdle(ctx)
	case "await-window", "await-no-window":
		title, err := regexp.Compile(r.Argument)
		if err != nil {
			return Refusal{err}
		}
		if r.Verb == "await-window" {
			return d.awaitWindow(ctx, title)
		}
		return d.awaitNoWindow(ctx, title)
	}
	return Refusef("there is no command %q", r.Verb)
}

// titled finds the newest window whose title matches.
func (d *Desktop) titled(title *regexp.Regexp) (window, bool) {
	for _, w := range slices.Backward(d.open) {
		if w.kind != "splash" && title.MatchString(w.title) {
			return w, true
		}
	}
	return window{}, false
}

func (d *Desktop) awaitWindow(ctx context.Context, title *regexp.Regexp) error {
	var found window
	err := d.await(ctx, patience, func() (ok bool) {
		found, ok = d.titled(title)
		return ok && d.x.focus(found.id) || d.gone()
	})
	if errors.Is(err, errTimeout) || err == nil && found.id == 0 {
		return Refusef("no window whose title matches %q took the keyboard; %s", title, d.describeWindows())
	} else if err != nil {
		return err
	}
	return d.AwaitIdle(ctx)
}

func (d *Desktop) awaitNoWindow(ctx context.Context, title *regexp.Regexp) error {
	err := d.await(ctx, patience, func() bool {
		_, open := d.titled(title)
		return !open
	})
	if errors.Is(err, errTimeout) {
		return Refusef("a window whose title matches %q stayed open; %s", title, d.describeWindows())
	} else if err != nil {
		return err
	}
	return d.AwaitIdle(ctx)
}

func (d *Desktop) describeWindows() string {
	if len(d.open) == 0 {
		return "the application has no window open"
	}
	titles := make([]string, len(d.open))
	for i, w := range d.open {
		if titles[i] = fmt.Sprintf("%q (class %q)", w.title, w.class); !w.inTaskbar {
			titles[i] = fmt.Sprintf("%q (class %q, not in the taskbar)", w.title, w.class)
		}
	}
	return "the application's windows are " + strings.Join(titles, ", ")
}
