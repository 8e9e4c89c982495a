package x11

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

func (d *Desktop) makeHome() error {
	d.Home = filepath.Join(d.dir, "home")
	runtimeDir := filepath.Join(d.dir, "run")
	d.env = withoutEnv(d.env, "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "XDG_STATE_HOME=", "XDG_CACHE_HOME=")
	d.setenv("HOME", d.Home)
	d.setenv("XDG_RUNTIME_DIR", runtimeDir)
	return errors.Join(os.Mkdir(runtimeDir, 0o700), d.makeStandardFolders())
}

// makeStandardFolders gives the home the folders that agentenv's computer has.
func (d *Desktop) makeStandardFolders() error {
	for _, folder := range []string{"Desktop", "Documents", "Downloads", "Music", "Pictures", "Videos"} {
		if err := os.MkdirAll(filepath.Join(d.Home, folder), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// Fill writes files into the scratch home. Where they mention the computer's
// home, as a seed does, they come to mention this one.
func (d *Desktop) Fill(ctx context.Context, files *tree.Plan) error {
	moved, err := scrub.Move(files, scrub.ComputerHome, d.Home)
	if err != nil {
		return err
	}
	// The standard folders are empty, and Write wants to make its own.
	if err := RemoveAll(d.Home); err != nil {
		return err
	}
	if _, err := tree.Write(ctx, tree.Artifact{Folder: moved}, d.Home, tree.Options{}); err != nil {
		return err
	}
	return d.makeStandardFolders()
}
