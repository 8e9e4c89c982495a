package x11

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

func (s *Session) makeHome() error {
	s.Home = filepath.Join(s.dir, "home")
	runtimeDir := filepath.Join(s.dir, "run")
	s.env = withoutEnv(s.env, "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "XDG_STATE_HOME=", "XDG_CACHE_HOME=")
	s.setenv("HOME", s.Home)
	s.setenv("XDG_RUNTIME_DIR", runtimeDir)
	return errors.Join(os.Mkdir(runtimeDir, 0o700), s.makeStandardFolders())
}

// makeStandardFolders gives the home the folders that agentenv's computer has.
func (s *Session) makeStandardFolders() error {
	for _, folder := range []string{"Desktop", "Documents", "Downloads", "Music", "Pictures", "Videos"} {
		if err := os.MkdirAll(filepath.Join(s.Home, folder), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// Fill writes files into the scratch home. Where they mention the computer's
// home, as a seed does, they come to mention this one.
func (s *Session) Fill(ctx context.Context, files *tree.Plan) error {
	moved, err := scrub.Move(files, scrub.ComputerHome, s.Home)
	if err != nil {
		return err
	}
	// The standard folders are empty, and Write wants to make its own.
	if err := RemoveAll(s.Home); err != nil {
		return err
	}
	if _, err := tree.Write(ctx, tree.Artifact{Folder: moved}, s.Home, tree.Options{}); err != nil {
		return err
	}
	return s.makeStandardFolders()
}
