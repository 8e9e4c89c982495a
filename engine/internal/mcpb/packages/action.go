package packages

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// listName is the lock.Set in the action's output, which has the archives beside it.
const listName = "packages.json"

// Build is the builder of npm_packages and python_packages. Unlike any other, it
// uses the network and the user's settings. The lock's hashes fix its result.
func Build(ctx context.Context, request *action.Request) (*action.Result, error) {
	var wanted Wanted
	if err := request.Spec(&wanted); err != nil {
		return nil, err
	}
	lockFile := request.Set("lock").Inputs[0]
	wanted.Lock, wanted.lockName = lockFile.Path, lockFile.Name
	for _, npmrc := range request.Set("npmrc").Inputs {
		wanted.Npmrc = npmrc.Path
	}
	var err error
	if wanted.files, err = projectInputs(request, path.Dir(lockFile.Name)); err != nil {
		return nil, err
	}
	given, err := request.Set("archives").Place()
	if err != nil {
		return nil, err
	}
	wanted.Archives = diskPaths(given)
	fetched, err := Fetch(ctx, wanted, request.Findings)
	if err != nil {
		return nil, err
	}
	list, err := text.JSON(fetched.Set)
	output := new(tree.Plan)
	err = errors.Join(err, output.Add(listName, tree.Bytes(list), "the list of packages"))
	for name, file := range fetched.archives {
		err = errors.Join(err, output.Add(name, tree.File(file), name))
	}
	if err != nil || request.Findings.Failed() {
		fetched.Close()
		return nil, err
	}
	return &action.Result{Artifact: tree.Artifact{Folder: output}, Report: func() any {
		// The archives have been copied by now.
		fetched.Close()
		return fetched.Set
	}}, nil
}

// projectInputs names the files that are read with the lock by their paths relative to its folder.
func projectInputs(request *action.Request, lockFolder string) (lock.Inputs, error) {
	files, err := request.Set("project").Place()
	if err != nil {
		return nil, err
	}
	inputs := lock.Inputs{}
	for _, entry := range files.Entries() {
		name, err := filepath.Rel(lockFolder, entry.Path)
		if err != nil {
			return nil, err
		}
		inputs[filepath.ToSlash(name)], _ = entry.Source.DiskPath()
	}
	return inputs, nil
}

func diskPaths(files *tree.Plan) (paths []string) {
	for _, entry := range files.Entries() {
		if path, onDisk := entry.Source.DiskPath(); onDisk {
			paths = append(paths, path)
		}
	}
	return paths
}

// Open reads the output of Build. workspace has the files of the workspace's members
// by their path in the repository, and lockFolder is the lock's folder there.
func Open(folder string, workspace *tree.Plan, lockFolder string) (*Fetched, error) {
	fetched := &Fetched{Set: new(lock.Set), archives: map[string]string{}, Close: func() {}}
	list, err := tree.File(filepath.Join(folder, listName)).Read(lock.MaxFileSize)
	if err == nil {
		err = text.ParseJSON(list, fetched.Set)
	}
	for _, p := range fetched.Packages {
		fetched.archives[p.Archive] = filepath.Join(folder, p.Archive)
		for _, patch := range p.Patches {
			fetched.archives[patch.Archive] = filepath.Join(folder, patch.Archive)
		}
	}
	fetched.local = func(member string) (*tree.Plan, error) {
		member = path.Join(lockFolder, member)
		files := new(tree.Plan)
		for _, entry := range workspace.Entries() {
			below, inside := strings.CutPrefix(entry.Path, strings.TrimPrefix(member+"/", "./"))
			if inside && !slices.Contains(strings.Split(below, "/"), modules) {
				if err := files.Add(below, entry.Source, entry.Origin); err != nil {
					return nil, err
				}
			}
		}
		if _, present := files.Get("package.json"); !present {
			return nil, fmt.Errorf("%s/package.json is not among the `workspace_srcs` of npm_packages; add that folder's files to them", member)
		}
		return files, nil
	}
	return fetched, err
}
