package task

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// WriteCase lays a case's folder over a seed, as `cases` does, and writes the home that results to a new folder.
func WriteCase(ctx context.Context, r grader.Rubric, env snapshot.Env, folder, destination string) error {
	// Unlike a build, this sees the empty folders and the links.
	onDisk, err := match.ReadHome(folder, env.Owned)
	if err != nil {
		return err
	}
	files, err := tree.ReadFolderExcept(folder, func(path string, _ bool) bool { return onDisk.Links[path] != "" })
	if err != nil {
		return err
	}
	seed := stateOf("the seed", env.Seed)
	change := overlay{name: fmt.Sprintf("the case %q", filepath.Base(folder)), layout: "each folder directly below --cases stands for the home", files: files.Entries()}
	if role := RoleOf(filepath.Base(folder)); role != Wrong && role != Idle {
		// A right case shares what the solution deletes, and its folders.
		layout := layoutOf(r)
		change.deletes, change.folders = layout.Deleted, layout.Folders
		change.ModesAndLinks = ModesAndLinks{layout.Modes, layout.Links}
	}
	change.isCase = true
	if len(onDisk.Links) > 0 {
		change.Links = merged(change.Links, onDisk.Links)
	}
	change.folders = append(change.folders, onDisk.Folders...)
	if err := change.takeMarks(seed); err != nil {
		return err
	}
	// A copy of a real home has files that the application does not own. A case with no others has the wrong layout.
	isForeign := func(file tree.Entry) bool {
		return !tree.WithinAny(file.Path, env.Owned) && file.Path != snapshot.DconfDatabase
	}
	if owned := slices.DeleteFunc(slices.Clone(change.files), isForeign); len(owned) > 0 {
		change.files = owned
	}
	home, err := change.layOver(seed, env)
	if err != nil {
		return err
	}
	if database, has := files.Get(snapshot.DconfDatabase); has {
		if err := home.Files.Add(database.Path, database.Source, database.Origin); err != nil {
			return err
		}
	}
	if _, err := disk.Write(ctx, tree.Artifact{Folder: home.Files}, destination, disk.Options{Private: true}); err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	for _, made := range home.Folders {
		if err := os.MkdirAll(filepath.Join(destination, filepath.FromSlash(made)), 0o755); err != nil {
			return err
		}
	}
	return home.writeModesAndLinks(destination)
}

// NeedsDconf reports whether the solution sets dconf keys, which only a database among a home's files can show.
func NeedsDconf(r grader.Rubric) bool {
	return slices.Contains(layoutOf(r).Graded, snapshot.DconfDatabase)
}

// layoutOf joins the layouts of all checks. A damaged layout adds nothing, and grading then reports it.
func layoutOf(r grader.Rubric) (all match.Layout) {
	for _, expectation := range r.Expectations {
		layout, _ := expectation.Layout()
		all.Deleted = append(all.Deleted, layout.Deleted...)
		all.Folders = append(all.Folders, layout.Folders...)
		all.Graded = append(all.Graded, layout.Graded...)
		all.Modes, all.Links = merged(all.Modes, layout.Modes), merged(all.Links, layout.Links)
	}
	return all
}
