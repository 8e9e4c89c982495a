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
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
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

// applyPins checks the built targets against the lock file, or with --update pins them.
func (b *buildRun) applyPins(ctx context.Context, pins *lockfile.File, patterns []string, graph *starlark.Graph, targets []builtTarget) error {
	complete := b.failures == 0
	if !b.update {
		for _, target := range targets {
			if err := pins.Check(target.Label, target.outcome.Digest); err != nil {
				b.failTarget(action.Blame(target.Label, err))
			}
		}
	}
	if !complete {
		return nil
	}
	unbuilt, err := b.unbuiltPins(ctx, pins, patterns, graph, targets)
	if err != nil {
		return err
	}
	if b.update {
		return b.updatePins(ctx, graph, targets, unbuilt)
	}
	for _, pin := range unbuilt {
		// Each pin gets a list of its own, so that it is reported as its target's failure.
		refusal, _ := finding.NewList(b.policy)
		refusal.Add(finding.PinNotBuilt, "%s pins it, but %s", filepath.Base(b.check), pin.reason)
		if err := refusal.Err(); err != nil {
			b.failTarget(action.Blame(pin.label, err))
		}
	}
	return nil
}

// unbuiltPin is a pin that the patterns cover, and that the build made no artifact for.
type unbuiltPin struct {
	label, reason string
	gone          bool // No driver could build it any more.
}

func (b *buildRun) unbuiltPins(ctx context.Context, pins *lockfile.File, patterns []string, graph *starlark.Graph, targets []builtTarget) ([]unbuiltPin, error) {
	covered, err := b.workspace.Covers(ctx, patterns)
	if err != nil {
		return nil, err
	}
	left := maps.Clone(pins.Digests)
	for _, target := range targets {
		delete(left, target.Label)
	}
	needsBazel, matched := map[string]bool{}, map[string]bool{}
	for _, skipped := range graph.Skipped {
		needsBazel[skipped.Label] = true
	}
	for _, target := range graph.Targets {
		matched[target.Label] = true
	}
	var unbuilt []unbuiltPin
	for _, label := range slices.Sorted(maps.Keys(left)) {
		pin := unbuiltPin{label: label}
		leaveOut := "leave it out with `-- PATTERN -" + label + "`"
		switch {
		case !covered(label):
			continue
		case needsBazel[label] || needsBazel["//"+packageOf(label)+":all"]:
			pin.reason = "it needs Bazel and was not built; check it with a digest_test, and " + leaveOut
		case matched[label]:
			pin.reason, pin.gone = "it makes no artifact of its own; drop the pin with --update", true
		case b.workspace.Position(label) == "":
			pin.reason, pin.gone = "there is no such target; drop the pin with --update", true
		default:
			pin.reason = "a wildcard does not build it, as it is tagged manual; name it too, or " + leaveOut
		}
		unbuilt = append(unbuilt, pin)
	}
	return unbuilt, nil
}

// updatePins keeps the pins of targets that were not built, unless they are seen to be gone.
func (b *buildRun) updatePins(ctx context.Context, graph *starlark.Graph, targets []builtTarget, unbuilt []unbuiltPin) error {
	if err := b.findings.Err(); err != nil {
		return err
	}
	loaded, built := map[string]bool{}, map[string]string{}
	for _, target := range graph.Targets {
		loaded[packageOf(target.Label)] = true
	}
	for _, target := range targets {
		built[target.Label] = target.Digest
	}
	return lockfile.Update(ctx, b.check, func(digests map[string]string) {
		maps.DeleteFunc(digests, func(label, _ string) bool {
			return built[label] == "" && (loaded[packageOf(label)] && b.workspace.Position(label) == "" || !isPackage(packageOf(label)))
		})
		for _, pin := range unbuilt {
			if pin.gone {
				delete(digests, pin.label)
			} else {
				b.notef("%s keeps its old pin: %s", pin.label, pin.reason)
			}
		}
		maps.Copy(digests, built)
	})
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
