package x11

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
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

// Fill replaces all of the scratch home with files. Where they mention the
// computer's home, as a seed does, they come to mention this one.
func (d *Desktop) Fill(ctx context.Context, files *tree.Plan) error {
	return d.Replace(ctx, files, []string{"."})
}

// Replace is Fill for some paths of the home. Everything else stays as it is.
func (d *Desktop) Replace(ctx context.Context, files *tree.Plan, paths []string) error {
	moved, err := scrub.Move(files, scrub.ComputerHome, d.Home)
	if err != nil {
		return err
	}
	stage := filepath.Join(d.dir, "files")
	defer os.RemoveAll(stage)
	if _, err := disk.Write(ctx, tree.Artifact{Folder: moved}, stage, disk.Options{}); err != nil {
		return err
	}
	for _, path := range paths {
		from, to := filepath.Join(stage, path), filepath.Join(d.Home, path)
		if err := disk.RemoveAll(to); err != nil {
			return err
		}
		if _, err := os.Lstat(from); err != nil {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.Rename(from, to)); err != nil {
			return err
		}
	}
	return d.makeStandardFolders()
}
