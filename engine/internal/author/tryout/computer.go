package tryout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
)

// computer does on this machine what a bundle does on a harness's computer.
type computer struct {
	bundle  *app.Bundle
	desktop *x11.Desktop
}

// start seeds the home and launches the application. If strict is set, it waits
// for the main window by the bundle's own rule and limit. Otherwise any window will do.
func (c *computer) start(ctx context.Context, strict bool) error {
	if err := c.seed(ctx); err != nil {
		return err
	}
	launch := c.bundle.Launch
	// Only the computer's container and root need Electron's sandbox off.
	launch.Electron = launch.Electron && os.Geteuid() == 0
	argv, dir := launch.Argv(c.desktop.Home), launch.Directory(c.desktop.Home)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = c.desktop.Home
	}
	command, err := c.desktop.Resolve(argv, dir)
	if err != nil {
		return fmt.Errorf("%w (on Ubuntu: apt install %s)", err, c.bundle.Package)
	}
	application := x11.App{Argv: argv, Program: command.Launcher, Dir: dir, Classes: []string{launch.WindowClass}}
	if application.Clock, err = launch.Clock.Prefix(); err != nil {
		return err
	}
	if strict {
		application.MainClass, application.ReadyLimit = launch.WindowClass, c.readyLimit()
	}
	if application, err = c.withOtherApps(application); err != nil {
		return err
	}
	return c.desktop.Launch(ctx, application)
}

// startAfresh leaves nothing of the earlier run, as on a computer that has just booted.
func (c *computer) startAfresh(ctx context.Context) error {
	return c.desktop.Relaunch(ctx, func() error { return c.seed(ctx) })
}

// reset restores only what the environment owns, as a harness does between two episodes.
func (c *computer) reset(ctx context.Context) error {
	return c.desktop.Restart(ctx, func() error {
		return c.whileServicesRest(ctx, func() error {
			if err := c.desktop.Replace(ctx, c.bundle.Seed, c.bundle.Paths); err != nil {
				return err
			}
			return errors.Join(c.finishSeed(), c.restoreDconf(ctx))
		})
	})
}

func (c *computer) seed(ctx context.Context) error {
	return c.whileServicesRest(ctx, func() error {
		if err := c.desktop.Fill(ctx, c.bundle.Seed); err != nil {
			return err
		}
		return errors.Join(c.finishSeed(), compileDconf(ctx, c.desktop.Home, c.seededKeys()))
	})
}

// finishSeed makes the empty folders and the links, and sets the modes, which a bundle does not carry as files.
func (c *computer) finishSeed() error {
	for _, folder := range c.bundle.Folders {
		if err := os.MkdirAll(filepath.Join(c.desktop.Home, folder), 0o755); err != nil {
			return err
		}
	}
	return errors.Join(c.bundle.MakeLinks(c.desktop.Home), c.bundle.SetModes(c.desktop.Home))
}
