// Package workspace is `agentpack init`. It makes a folder a workspace for both drivers, and gives a
// target to each skill, plugin and MCP server that has none.
//
// Init surveys the folder, then plans every file in memory, and only then writes. It adds lines and
// targets, and never changes or removes one. A target goes into the nearest BUILD file above its
// sources, or into the top one, so that no BUILD file appears in a folder that users install.
package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Options says what Init does.
type Options struct {
	RulesFrom string // Where Bazel gets the rules: a checkout's path, or URL#COMMIT.
	Example   bool   // Also write a small example of each product.
	Check     bool   // Write nothing.
	Findings  *finding.List
	Progress  func(line string)
}

// Result is what Init did, or with Check what it would do.
type Result struct {
	Workspace string   `json:"workspace"`
	Written   []string `json:"written"` // These paths start at the workspace.
	Targets   []Target `json:"targets"`
}

// Target is one that is new.
type Target struct {
	Label string `json:"label"`
	Kind  string `json:"kind"`
}

// starting is one run of Init. Its paths start at the workspace's top folder, which is "".
type starting struct {
	Options
	root     string
	found    *survey
	packages map[string]*buildfile.File
	writes   map[string]tree.Artifact
	unread   []string // unread holds the folders to add to .bazelignore.
	result   Result
}

// Init looks at what is below dir. The workspace is the one that dir is in, or else dir itself.
func Init(ctx context.Context, dir string, options Options) (*Result, error) {
	root, below, _, err := buildfile.FindWorkspace(dir)
	if err != nil {
		return nil, err
	}
	s := &starting{
		Options: options, root: root, packages: map[string]*buildfile.File{}, writes: map[string]tree.Artifact{},
		result: Result{Workspace: root, Written: []string{}, Targets: []Target{}},
	}
	if s.found, err = surveyFolder(ctx, root, below); err != nil {
		return nil, err
	}
	for _, plan := range []func(context.Context) error{s.planModule, s.planExample, s.planPlugins, s.planSkills, s.planServers, s.planIgnoreFiles} {
		if err := plan(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.Findings.Err(); err != nil {
		return nil, err
	}
	for _, file := range s.packages {
		if file.IsEdited() {
			s.writeText(file.Path, file.Text())
		}
	}
	return &s.result, s.write(ctx)
}

func (s *starting) onDisk(parts ...string) string {
	return filepath.Join(s.root, filepath.FromSlash(path.Join(parts...)))
}

func (s *starting) writeText(name, content string) {
	s.writes[name] = tree.Artifact{File: tree.Text(content)}
}

// write puts each file in place whole. BUILD files come last, so that the next run completes one that was stopped.
func (s *starting) write(ctx context.Context) error {
	var others, buildFiles []string
	for _, name := range slices.Sorted(maps.Keys(s.writes)) {
		if slices.Contains(buildfile.Names, path.Base(name)) {
			buildFiles = append(buildFiles, name)
		} else {
			others = append(others, name)
		}
	}
	s.result.Written = append(append(s.result.Written, others...), buildFiles...)
	if s.Check {
		return nil
	}
	for _, name := range s.result.Written {
		// A file that is a link stays one.
		destination := disk.FollowLinks(s.onDisk(name))
		before, statErr := os.Stat(destination)
		_, err := disk.Publish(ctx, s.writes[name], destination, disk.Options{Sync: true, Replace: disk.IsFile(destination)})
		if err == nil && statErr == nil {
			err = os.Chmod(destination, before.Mode().Perm())
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", name, err)
		}
	}
	return nil
}
