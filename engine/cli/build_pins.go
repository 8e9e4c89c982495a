package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/lockfile"
	"github.com/agentpack/rules_agentpack/starlark"
)

// readPins loads the lock file of --check, if any, and settles what to build.
func (b *buildRun) readPins(patterns []string) (*lockfile.File, []string, error) {
	if b.check == "" {
		return nil, patterns, nil
	}
	pins, err := lockfile.Read(b.check)
	switch {
	case errors.Is(err, fs.ErrNotExist) && b.update:
		pins = lockfile.New(b.check)
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, fmt.Errorf("the lock file %s does not exist; add --update to create it", b.check)
	case err != nil:
		return nil, nil, err
	}
	if len(patterns) == 0 {
		patterns = slices.Sorted(maps.Keys(pins.Digests))
	}
	if len(patterns) == 0 {
		patterns = []string{"//..."}
	}
	return pins, patterns, nil
}

func (b *buildRun) applyPins(ctx context.Context, pins *lockfile.File, graph *starlark.Graph, targets []builtTarget) error {
	if pins == nil || b.update && b.failures > 0 {
		return nil
	}
	if !b.update {
		for _, target := range targets {
			if err := pins.Check(target.Label, target.outcome.Digest); err != nil {
				b.failTarget(action.Blame(target.Label, err))
			}
		}
		return nil
	}
	loaded := map[string]bool{}
	for _, target := range graph.Targets {
		loaded[packageOf(target.Label)] = true
	}
	// Pins of targets that were not asked for stay, unless they are seen to be gone.
	maps.DeleteFunc(pins.Digests, func(label, _ string) bool {
		return loaded[packageOf(label)] && b.workspace.Position(label) == "" || !isPackage(packageOf(label))
	})
	for _, target := range targets {
		pins.Digests[target.Label] = target.Digest
	}
	return pins.Save(ctx)
}

func packageOf(label string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(label, "//"), ":")
	return name
}

func isPackage(dir string) bool {
	return slices.ContainsFunc([]string{"BUILD.bazel", "BUILD"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}
