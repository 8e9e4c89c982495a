package tryout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
)

// TestOptions is what `task test` was asked.
type TestOptions struct {
	Bundle  string
	Scripts []TaskScript
	// Screenshots is the folder for screenshots. If it is empty, a temporary one is made when needed.
	Screenshots string

	ScriptOutput io.Writer
	// Passed is called with a description of each step that has passed.
	Passed   func(step string)
	Findings *finding.List
}

// TaskScript names a script that solves a task.
type TaskScript struct{ Task, File string }

const (
	// testLocale makes the menus that a script uses the same for every user, and lets it type any text.
	testLocale = "C.UTF-8"
	// regradeEvery is the pause between two gradings while a save may still come.
	regradeEvery = 500 * time.Millisecond
)

// envTest is the part of a test that runs on one start: the application's seed, or a task's own.
type envTest struct {
	TestOptions
	computer
	*gallery
	roster    roster
	verifiers map[string]*grader.Task // by name
	loaded    []*x11.Script           // by index in Scripts
}

// Test runs a bundle's application on a virtual display. The application must become
// ready on the seed, and every task must score 0 while it is left idle. Each script
// must then score 1, and do so again after a reset that brought the scores back to 0.
// A few tasks stand for a family or a set, and one with a start of its own is run on that.
func Test(ctx context.Context, options TestOptions) error {
	parts, err := loadTests(options)
	if err != nil {
		return err
	}
	for _, start := range slices.Sorted(maps.Keys(parts)) {
		t := parts[start]
		if start != "" {
			t.Passed = func(step string) { options.Passed(start + ": " + step) }
		}
		if err := t.runOnNewDesktop(ctx); err != nil && start != "" {
			return fmt.Errorf("with the start of %s: %w", start, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (t *envTest) runOnNewDesktop(ctx context.Context) (err error) {
	if t.desktop, err = x11.Open(ctx, x11.Options{Headless: true, Locale: testLocale}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.desktop.Close()) }()
	if err := t.run(ctx); err != nil {
		// A test that runs out of time is ended by a signal, and its screen is worth keeping too.
		return fmt.Errorf("%w\n%s", err, t.shoot(t.desktop, "failure"))
	}
	return nil
}

func (t *envTest) tasks() []string { return slices.Sorted(maps.Keys(t.verifiers)) }

func (t *envTest) run(ctx context.Context) error {
	if err := t.testSeed(ctx); err != nil {
		return err
	}
	if len(t.Scripts) == 0 {
		return t.testReset(ctx)
	}
	for i, script := range t.Scripts {
		if i > 0 {
			if err := t.startAfresh(ctx); err != nil {
				return fmt.Errorf("on a new copy of the seed, %w", err)
			}
		}
		if err := t.testScript(ctx, script, t.loaded[i], "on the seed"); err != nil {
			return err
		}
		if err := t.testReset(ctx); err != nil {
			return err
		}
		if err := t.testScript(ctx, script, t.loaded[i], "after the reset"); err != nil {
			return fmt.Errorf("%w\nThe same script passed before the reset. %s", err, leftoverAdvice)
		}
	}
	return nil
}

const leftoverAdvice = "A reset restores only the owned paths and dconf keys, so the application may remember something elsewhere; " +
	"add that place to `paths`, or turn the feature off in the seed. " +
	"A service that outlives the application, such as Xfce's xfconfd, may also keep an owned file's old content in memory."

func (t *envTest) testSeed(ctx context.Context) error {
	if err := t.start(ctx, true); errors.Is(err, x11.ErrNotReady) {
		return fmt.Errorf("on the seed, %w\nCorrect `window_class`, change the seed so that no dialog comes first, or raise `ready_timeout`", err)
	} else if err != nil {
		return err
	}
	t.Passed("ready on the seed")
	// A harness waits this long for a late save, so an automatic one would count.
	if err := t.desktop.Wait(ctx, t.settleTime()); err != nil {
		return err
	}
	if err := t.expectUntouched(ctx, "on the seed"); err != nil {
		return err
	}
	t.Passed("left idle, every task scores 0")
	return nil
}

func (t *envTest) testReset(ctx context.Context) error {
	err := t.reset(ctx)
	if err != nil {
		err = fmt.Errorf("after a reset, %w", err)
	} else {
		err = t.expectUntouched(ctx, "after a reset")
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, leftoverAdvice)
	}
	t.Passed("after a reset it is ready again, and every task scores 0")
	return nil
}

// expectUntouched checks what an agent finds: the main window, and no task done.
func (t *envTest) expectUntouched(ctx context.Context, when string) error {
	if err := t.desktop.AwaitIdle(ctx); err != nil {
		return err
	}
	if !t.desktop.Ready() {
		return fmt.Errorf("%s, the window of the class %q closed by itself; if it is a start screen, set `window_class` to the main window's", when, t.bundle.WindowClass)
	}
	if dialogs := t.desktop.Dialogs(); len(dialogs) > 0 && !t.Findings.Allows(finding.DialogAtStart) && t.taken["dialog"] == "" {
		t.Findings.Add(finding.DialogAtStart, "The application opens the dialog %s %s; turn it off in the seed. %s", text.List(dialogs), when, t.shoot(t.desktop, "dialog"))
	}
	return t.withCopyOfHome(ctx, func(home string) error {
		for _, name := range t.tasks() {
			if grade, err := t.verifiers[name].GradeFolder(ctx, home, ""); err != nil {
				return err
			} else if grade.Score != 0 {
				return fmt.Errorf("%s, the task %q scores 1 although nobody has done it: the application makes the checked change by itself", when, name)
			}
		}
		return nil
	})
}

func (t *envTest) testScript(ctx context.Context, script TaskScript, loaded *x11.Script, when string) error {
	entry := t.roster.entries[script.Task]
	limit := time.Duration(cmp.Or(entry.AgentTimeout, t.bundle.Timeouts.Agent)) * time.Second
	var said text.Tail // A script answers a question by printing the line that an agent would.
	end, err := t.desktop.Run(ctx, x11.Driver{
		Script: loaded, Output: io.MultiWriter(t.ScriptOutput, &said), Limit: limit, Variables: variablesOf(entry),
		// A script that was written for a recording works too. Only its end is graded.
		Checkpoint: func(string) error { return nil },
		Rewind:     func(string) error { return t.startAfresh(ctx) },
	})
	name := filepath.Base(script.File)
	switch {
	case err != nil:
		return fmt.Errorf("%s, %w", when, err)
	case end == x11.Cancelled:
		return fmt.Errorf("%s, the test was stopped while %s was running", when, name)
	case end == x11.TimeLimit:
		return fmt.Errorf("%s, %s ran for longer than the `agent_timeout` of %s", when, name, limit)
	}
	reply, _ := said.Text()
	grade, err := t.settle(ctx, script.Task, reply)
	if err != nil {
		return err
	} else if grade.Score != 1 {
		return fmt.Errorf("%s, %s scores 0 for the task %q, still after the `settle_timeout` of %s:%s", when, name, script.Task, t.settleTime(), failures(grade))
	}
	t.Passed(fmt.Sprintf("%s, %s scores 1 for %s", when, name, script.Task))
	return nil
}

func (t *envTest) settleTime() time.Duration {
	return time.Duration(t.bundle.Timeouts.Settle) * time.Second
}

// settle grades until the score is 1, or the application has had its time to save.
func (t *envTest) settle(ctx context.Context, name, reply string) (grade grader.Grade, err error) {
	for deadline := time.Now().Add(t.settleTime()); ; {
		last := time.Now().After(deadline)
		err = t.withCopyOfHome(ctx, func(home string) (err error) {
			grade, err = t.verifiers[name].GradeFolder(ctx, home, reply)
			return err
		})
		if err != nil || grade.Score == 1 || last {
			return grade, err
		}
		if err := t.desktop.Wait(ctx, regradeEvery); err != nil {
			return grade, err
		}
	}
}
