// Package tryout runs a built bundle's application on this machine.
//
// Try lets a person or a script do one task, and grades it. Test is `desktop_test`:
// it checks the application's start, its idle score, its scripts and its reset. Both
// use a computer, which seeds, starts and resets the installed application in a
// scratch home as the bundle's Python does under a harness.
package tryout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// Options is what `task try` was asked.
type Options struct {
	Bundle, Task string
	Headless     bool
	Script       string
	Answer       string
	Limit        time.Duration

	ScriptOutput io.Writer
	// Opened is called once the application's window is there.
	Opened   func(prompt string, desktop *x11.Desktop)
	Notef    func(format string, args ...any)
	Findings *finding.List
}

type trial struct {
	computer
	task *agentenv.Task
	// said is what stands for an agent's reply: the script's output, and then the answer that was given.
	said text.Tail
}

// Try runs the installed application on a copy of the seed, and grades what it saved.
func Try(ctx context.Context, options Options) (grade grader.Grade, err error) {
	var t trial
	if t.task, err = agentenv.OpenTask(options.Bundle, options.Task); err != nil {
		return grade, err
	}
	if t.bundle, err = t.task.Entry.Application(options.Bundle); err != nil {
		return grade, err
	}
	driver := t.driver(ctx, options)
	if options.Script != "" {
		if driver.Script, err = x11.LoadScript(options.Script); err != nil {
			return grade, err
		}
	}
	if t.desktop, err = x11.Open(ctx, x11.Options{Headless: options.Headless}); err != nil {
		return grade, err
	}
	defer func() { err = errors.Join(err, t.desktop.Close()) }()
	if err := t.start(ctx, false); err != nil {
		return grade, err
	}
	options.Opened(t.task.Prompt, t.desktop)
	end, err := t.desktop.Run(ctx, driver)
	if err != nil {
		return grade, fmt.Errorf("%w\n%s", err, new(gallery).shoot(t.desktop, "failure"))
	} else if ctx.Err() != nil {
		return grade, ctx.Err()
	}
	if end == x11.TimeLimit {
		options.Findings.Add(finding.TimeLimitReached, "The limit of %s has passed; --max-duration raises it.", options.Limit)
	}
	_, _ = io.WriteString(&t.said, "\n"+check.AsReply(options.Answer))
	// An application that still runs is not asked to quit first, as the verifier does not ask either.
	return t.grade(ctx)
}

// driver lets the script that recorded a task also try it: a checkpoint prints
// the score so far, and a rewind returns to the seed.
func (t *trial) driver(ctx context.Context, options Options) x11.Driver {
	return x11.Driver{
		Output: io.MultiWriter(options.ScriptOutput, &t.said), Limit: options.Limit, UntilWindowsClose: true, Variables: variablesOf(t.task.Entry),
		Checkpoint: func(name string) error {
			grade, err := t.grade(ctx)
			if err == nil {
				options.Notef("checkpoint %s: score %d", name, grade.Score)
			}
			return err
		},
		Rewind: func(string) error { return t.startAfresh(ctx) },
	}
}

func (t *trial) grade(ctx context.Context) (grade grader.Grade, err error) {
	err = t.withCopyOfHome(ctx, func(home string) error {
		reply, _ := t.said.Text()
		grade, err = t.task.GradeFolder(ctx, home, reply)
		return err
	})
	return grade, err
}
