package x11

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/clock"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Site is a local server that the application uses.
type Site struct {
	Name  string
	Port  int
	Files *tree.Plan
	// Script gives a script for sh that starts the server, whose files are in one folder and whose own home is another.
	Script     func(files, ownHome string) string
	ReadyLimit time.Duration
}

func (d *Desktop) sitesFolder() string { return filepath.Join(d.dir, "sites") }

// StartSite returns once the server has opened its port. The server gets no variable of this process but PATH.
func (d *Desktop) StartSite(ctx context.Context, site Site) error {
	address := fmt.Sprintf("127.0.0.1:%d", site.Port)
	// Another program's answer would pass for the server's, and the application would then talk to that program.
	trial, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("the service %s cannot have its port (%w); end the program or the test that has it, or change `port`", site.Name, err)
	}
	files, ownHome := filepath.Join(d.sitesFolder(), site.Name, "srcs"), filepath.Join(d.sitesFolder(), site.Name, "home")
	if err := errors.Join(trial.Close(), os.MkdirAll(ownHome, 0o700)); err != nil {
		return err
	}
	if _, err := disk.Write(ctx, tree.Artifact{Folder: site.Files}, files, disk.Options{}); err != nil {
		return err
	}
	// Any of them may be the program, as in an image.
	for _, name := range site.Files.Paths() {
		if err := os.Chmod(filepath.Join(files, name), 0o750); err != nil {
			return err
		}
	}
	cmd := exec.Command("sh", "-c", site.Script(files, ownHome))
	cmd.Env = []string{"HOME=" + d.Home, "PATH=" + lookupEnv(d.env, "PATH"), "LANG=C.UTF-8"}
	server, err := d.family.start(roleSite, cmd)
	if err != nil {
		return err
	}
	d.sitePIDs = append(d.sitePIDs, cmd.Process.Pid)
	for deadline := time.Now().Add(site.ReadyLimit); ctx.Err() == nil; time.Sleep(sampleEvery) {
		if conn, err := net.DialTimeout("tcp", address, time.Second); err == nil {
			return conn.Close()
		}
		// A server that ends well may have left a daemon behind.
		if server.hasExited() && !cmd.ProcessState.Success() {
			return fmt.Errorf("the service %s ended (%s) before it opened %s%s", site.Name, cmd.ProcessState, address, server.stderrNote())
		} else if time.Now().After(deadline) {
			return fmt.Errorf("the service %s did not open %s in %s; check `port`, or raise `ready_timeout`%s", site.Name, address, site.ReadyLimit, server.stderrNote())
		}
	}
	return ctx.Err()
}

// StopSites ends every server and removes its files, but for those in the desktop's home.
func (d *Desktop) StopSites() error {
	err := d.family.stop(roleSite)
	for _, pid := range d.sitePIDs {
		clock.Release(pid)
	}
	d.sitePIDs = nil
	return errors.Join(err, disk.RemoveAll(d.sitesFolder()))
}
