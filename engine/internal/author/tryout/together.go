package tryout

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
)

// withOtherApps turns the launch of the main application into the script with which a harness starts them all.
func (c *computer) withOtherApps(main x11.App) (x11.App, error) {
	launch := c.bundle.Launch
	if len(launch.Others) == 0 {
		return main, nil
	}
	if _, err := c.desktop.Resolve([]string{"xprop"}, main.Dir); err != nil {
		return main, fmt.Errorf("`other_apps`: %w (on Ubuntu: apt install x11-utils)", err)
	}
	all := launch.All()
	for i, one := range all {
		all[i].Electron = one.Electron && os.Geteuid() == 0
		main.Classes = append(main.Classes, one.WindowClass)
		dir := one.Directory(c.desktop.Home)
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			dir = c.desktop.Home
		}
		if _, err := c.desktop.Resolve(one.Argv(c.desktop.Home), dir); err != nil {
			return main, fmt.Errorf("`other_apps`: %w", err)
		}
	}
	launch = all[len(all)-1]
	launch.Others = all[:len(all)-1]
	launch.Clock = "" // The whole script runs under main.Clock.
	main.Argv, main.Program = []string{"sh", "-c", launch.Script()}, "/bin/sh"
	// The main window is the last to open, so no other will do.
	main.MainClass, main.ReadyLimit = launch.WindowClass, c.readyLimit()
	return main, nil
}

func (c *computer) readyLimit() time.Duration {
	return time.Duration(c.bundle.Timeouts.Ready) * time.Second
}

// whileServicesRest calls seed while no service runs, since one may hold its state in memory or write it as it ends.
// It starts them afterwards, as the user who runs this program.
func (c *computer) whileServicesRest(ctx context.Context, seed func() error) error {
	if len(c.bundle.Services) == 0 {
		return seed()
	}
	if err := c.desktop.StopSites(); err != nil {
		return err
	}
	if err := seed(); err != nil {
		return err
	}
	for _, service := range c.bundle.Services {
		srcs, err := agentenv.ServiceSrcs(c.bundle.Folder, service.Name)
		if err != nil {
			return err
		}
		script := func(files, ownHome string) string { return service.Launch(files, ownHome, c.bundle.Clock).Script() }
		if err := c.desktop.StartSite(ctx, x11.Site{Name: service.Name, Port: service.Port, Files: srcs, Script: script, ReadyLimit: c.readyLimit()}); err != nil {
			return err
		}
	}
	return nil
}
