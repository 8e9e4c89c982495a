// Package tryout lets an author do a task of a bundle on their own machine.
package tryout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/dconf"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/task"
)

// Options is what `task try` was asked.
type Options struct {
	Bundle, Task string
	Headless     bool
	Script       string
	Limit        time.Duration

	ScriptOutput io.Writer
	// Opened is called once the application's window is there.
	Opened   func(prompt string, desktop *x11.Desktop)
	Notef    func(format string, args ...any)
	Findings *finding.List
}

type trial struct {
	bundle  *app.Bundle
	task    *task.Built
	desktop *x11.Desktop
}

// Try runs the installed application on a copy of the seed, and grades what it saved.
func Try(ctx context.Context, options Options) (grade task.Grade, err error) {
	var t trial
	if t.task, err = agentenv.OpenTask(options.Bundle, options.Task); err != nil {
		return grade, err
	}
	if t.bundle, err = app.LoadBundle(options.Bundle); err != nil {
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
	if err := t.start(ctx); err != nil {
		return grade, err
	}
	options.Opened(t.task.Prompt, t.desktop)
	end, err := t.desktop.Run(ctx, driver)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return grade, err
	}
	if end == x11.TimeLimit {
		options.Findings.Add(finding.TimeLimitReached, "The limit of %s has passed; --max-duration raises it.", options.Limit)
	}
	// An application that still runs is not asked to quit first, as the verifier does not ask either.
	return t.grade()
}

// driver lets the script that recorded a task also try it: a checkpoint prints
// the score so far, and a rewind returns to the seed.
func (t *trial) driver(ctx context.Context, options Options) x11.Driver {
	return x11.Driver{
		Output: options.ScriptOutput, Limit: options.Limit, UntilWindowsClose: true,
		Checkpoint: func(name string) error {
			grade, err := t.grade()
			if err == nil {
				options.Notef("checkpoint %s: score %d", name, grade.Score)
			}
			return err
		},
		Rewind: func(string) error { return t.desktop.Relaunch(ctx, func() error { return t.seed(ctx) }) },
	}
}

func (t *trial) start(ctx context.Context) error {
	if err := t.seed(ctx); err != nil {
		return err
	}
	launch := t.bundle.Launch
	// Only the computer's container and root need Electron's sandbox off.
	launch.Electron = launch.Electron && os.Geteuid() == 0
	argv, dir := launch.Argv(t.desktop.Home), launch.Directory(t.desktop.Home)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = t.desktop.Home
	}
	command, err := t.desktop.Resolve(argv, dir)
	if err != nil {
		return fmt.Errorf("%w (on Ubuntu: apt install %s)", err, t.bundle.Package)
	}
	return t.desktop.Launch(ctx, x11.App{Argv: argv, Program: command.Launcher, Dir: dir, Classes: []string{launch.WindowClass}})
}

func (t *trial) seed(ctx context.Context) error {
	if err := t.desktop.Fill(ctx, t.bundle.Seed); err != nil {
		return err
	}
	if err := t.bundle.SetModes(t.desktop.Home); err != nil {
		return err
	}
	return t.writeDconf(ctx)
}

func (t *trial) writeDconf(ctx context.Context) error {
	if len(t.bundle.Dconf) == 0 {
		return nil
	}
	var keys strings.Builder
	for _, key := range slices.Sorted(maps.Keys(t.bundle.Dconf)) {
		group, name := dconf.Split(key)
		fmt.Fprintf(&keys, "[%s]\n%s=%s\n", group, name, strings.ReplaceAll(t.bundle.Dconf[key], scrub.ComputerHome+"/", t.desktop.Home+"/"))
	}
	database := filepath.Join(t.desktop.Home, ".config/dconf/user")
	folder := database + ".d"
	defer os.RemoveAll(folder)
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, "keys"), []byte(keys.String()), 0o600)); err != nil {
		return err
	}
	if said, err := exec.CommandContext(ctx, "dconf", "compile", database, folder).CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		return errors.New("the bundle has dconf keys, and dconf is not on PATH; install it (apt install dconf-cli)")
	} else if err != nil {
		return fmt.Errorf("dconf refuses the bundle's keys; correct `dconf` of the application: %s", strings.TrimSpace(string(said)))
	}
	return nil
}

func (t *trial) grade() (task.Grade, error) {
	files, err := t.task.Files(t.desktop.Home, t.bundle.Paths)
	if err == nil {
		files, err = scrub.Move(files, t.desktop.Home, scrub.ComputerHome)
	}
	if err != nil {
		return task.Grade{}, err
	}
	return t.task.Grade(files), nil
}
