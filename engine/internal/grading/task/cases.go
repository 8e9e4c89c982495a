package task

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
)

// WriteCase lays a case's folder over a seed, as `cases` does, and writes the home that results to a new folder.
func (r Rubric) WriteCase(ctx context.Context, env snapshot.Env, folder, destination string) error {
	files, err := tree.ReadFolder(folder)
	if err != nil {
		return err
	}
	seed := stateOf("the seed", env.Seed)
	change := overlay{name: folder, layout: "the folder stands for the home"}
	database, hasDatabase := files.Get(snapshot.DconfDatabase)
	change.files = slices.DeleteFunc(files.Entries(), func(file tree.Entry) bool { return !owns(env, file.Path) })
	if role := RoleOf(filepath.Base(folder)); role != Wrong && role != Idle {
		change.deletes, change.folders = r.layoutChanges(seed)
	}
	// Unlike a build, this sees the empty folders.
	onDisk, err := match.ReadHome(folder, env.Owned)
	if err != nil {
		return err
	}
	change.folders = append(change.folders, onDisk.Folders...)
	change.takeMarks()
	home, err := change.layOver(seed, env)
	if err == nil && hasDatabase {
		err = home.Files.Add(database.Path, database.Source, database.Origin)
	}
	if err == nil {
		_, err = tree.Write(ctx, tree.Artifact{Folder: home.Files}, destination, tree.Options{Private: true})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	for _, made := range home.Folders {
		if err := os.MkdirAll(filepath.Join(destination, filepath.FromSlash(made)), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// layoutChanges gives what the solution deletes and which folders it has, as a right case shares those.
func (r Rubric) layoutChanges(seed *state) (deletes tree.Patterns, folders []string) {
	for _, expectation := range r.Expectations {
		outcome := expectation.Solutions[0]
		for _, path := range seed.Files.Paths() {
			if file := outcome.Files[path]; file != nil && file.Presence == match.Absent {
				deletes = append(deletes, path)
			}
		}
		for folder, presence := range outcome.Folders {
			switch presence {
			case match.Required:
				folders = append(folders, folder)
			case match.Absent:
				deletes = append(deletes, folder)
			}
		}
	}
	return deletes, folders
}
