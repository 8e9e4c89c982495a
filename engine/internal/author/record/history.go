package record

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// history takes checkpoints, and collects them in the form that a capture stores.
type history struct {
	stored  capture.State
	scope   scope
	content *content
	// scratch is the path of a scratch home, or empty for the real one. Every file
	// of a scratch home is kept, so that it can be rewound.
	scratch   string
	last      *walkResult
	snapshots map[string]*walkResult // by checkpoint, for a scratch home
	skipped   []string
}

func (h *history) has(name string) bool {
	return slices.ContainsFunc(h.stored.Checkpoints, func(c capture.Checkpoint) bool { return c.Name == name })
}

func (h *history) take(ctx context.Context, name, trigger string, atMS int64, opened func(string) bool) (capture.Checkpoint, error) {
	now := h.scope.walk()
	checkpoint := capture.Checkpoint{
		Name: name, Trigger: trigger, AtMS: atMS, Entries: len(now.nodes),
		Truncated: now.truncated, UnreadableDirectories: now.unreadable, UncheckedPaths: &now.unchecked,
	}
	var wanted []string
	if h.last == nil {
		wanted = h.noteBaseline(now)
	} else {
		checkpoint.Changes, checkpoint.UnconfirmedChanges = compare(h.last, now)
		for _, change := range checkpoint.Changes {
			wanted = append(wanted, change.Path)
		}
	}
	if err := h.retain(ctx, &checkpoint, now, wanted); err != nil {
		return checkpoint, err
	}
	h.skipped = append(h.skipped, now.skipped...)
	h.add(checkpoint, now, opened)
	return checkpoint, nil
}

// add stores a checkpoint whose content is kept, with the facts of its changes.
func (h *history) add(checkpoint capture.Checkpoint, now *walkResult, opened func(string) bool) {
	for i := range checkpoint.Changes {
		change := &checkpoint.Changes[i]
		change.Before, change.After = h.last.nodes[change.Path].facts(), now.nodes[change.Path].facts()
		change.InStateDirectory, change.OpenedByApplication = tree.WithinAny(change.Path, h.stored.StateDirectories), opened(change.Path)
	}
	h.last = now
	if h.scratch != "" {
		h.snapshots[checkpoint.Name] = now
	}
	h.stored.Checkpoints = append(h.stored.Checkpoints, checkpoint)
}

// takeBackEnding removes the checkpoints that ended a scratch recording, so that others can go before them.
func (h *history) takeBackEnding() []capture.Checkpoint {
	all := h.stored.Checkpoints
	first := slices.IndexFunc(all, func(c capture.Checkpoint) bool { return c.Trigger == stop || c.Trigger == exit })
	h.stored.Checkpoints, h.last = slices.Clone(all[:first]), h.snapshots[all[first-1].Name]
	return all[first:]
}

// putBack stores those checkpoints again, as changes from what is now the last one.
func (h *history) putBack(ending []capture.Checkpoint, atMS int64, opened func(string) bool) {
	for _, checkpoint := range ending {
		then := h.snapshots[checkpoint.Name]
		checkpoint.AtMS, checkpoint.Retained = atMS, nil
		checkpoint.Changes, checkpoint.UnconfirmedChanges = compare(h.last, then)
		for _, change := range checkpoint.Changes {
			if n := then.nodes[change.Path]; n != nil && n.sum != "" {
				checkpoint.Retained = append(checkpoint.Retained, capture.Retained{Path: change.Path, SHA256: n.sum, Size: n.size})
			}
		}
		h.add(checkpoint, then, opened)
	}
}

// noteBaseline returns the paths whose starting content is kept.
func (h *history) noteBaseline(now *walkResult) (wanted []string) {
	h.stored.BaselineNonFiles = []capture.NonFile{}
	for _, path := range now.paths() {
		if n := now.nodes[path]; !n.mode.IsRegular() {
			h.stored.BaselineNonFiles = append(h.stored.BaselineNonFiles, capture.NonFile{Path: path, Type: n.kind(), Target: n.storedTarget()})
		} else if h.knowsStartOf(path) {
			wanted = append(wanted, path)
		}
	}
	return wanted
}

func (h *history) knowsStartOf(path string) bool {
	return h.scratch != "" && tree.Within(path, h.scratch) || tree.WithinAny(path, h.stored.ContentRoots)
}

func (h *history) retain(ctx context.Context, checkpoint *capture.Checkpoint, now *walkResult, paths []string) error {
	// What the user named comes first, so that a browser's cache cannot use up the budget.
	for _, named := range []bool{true, false} {
		for _, path := range paths {
			n := now.nodes[path]
			if n == nil || !n.mode.IsRegular() || tree.WithinAny(path, h.stored.ContentRoots) != named {
				continue
			}
			err := h.content.keepFile(path, n)
			if reason, ok := errors.AsType[omitted](err); ok {
				h.stored.OmittedContent = append(h.stored.OmittedContent, capture.Omission{Path: path, Reason: string(reason)})
				continue
			}
			if err = errors.Join(err, ctx.Err()); err != nil {
				return fmt.Errorf("cannot keep %s: %w", path, err)
			}
			checkpoint.Retained = append(checkpoint.Retained, capture.Retained{Path: path, SHA256: n.sum, Size: n.size})
		}
	}
	return nil
}

// checkRewind refuses a checkpoint that rewind could not restore in full.
func (h *history) checkRewind(name string) error {
	then := h.snapshots[name]
	switch {
	case h.scratch == "":
		return x11.Refusef("rewind never changes your real home; record without --real-home")
	case then == nil:
		return x11.Refusef("there is no checkpoint %q to rewind to", name)
	case then.truncated:
		return x11.Refusef("the checkpoint %q holds only part of the home; raise --max-entries", name)
	}
	for _, path := range then.paths() {
		if n := then.nodes[path]; n.mode.IsRegular() && n.sum == "" && tree.Within(path, h.scratch) {
			return x11.Refusef("the checkpoint %q lacks the content of %s; --exclude it, or raise --max-file-bytes and --max-content-bytes", name, path)
		}
	}
	return nil
}

// rewind puts the scratch home back as it was at a checkpoint. Nothing may be running in it.
func (h *history) rewind(name string) error {
	then := h.snapshots[name]
	now := scope{roots: []string{h.scratch}, excluded: h.scope.excluded, limit: h.scope.limit}.walk()
	same := func(path string) bool {
		old, n := then.nodes[path], now.nodes[path]
		return old != nil && n != nil && (old.version == n.version || old.mode.IsDir() && n.mode.IsDir())
	}
	for _, path := range now.paths() {
		// A path whose folder has just been removed is gone too, which RemoveAll accepts.
		if !same(path) {
			if err := disk.RemoveAll(path); err != nil {
				return err
			}
		}
	}
	for _, path := range then.paths() {
		if tree.Within(path, h.scratch) && !same(path) {
			if err := h.restore(path, then.nodes[path]); err != nil {
				return err
			}
		}
	}
	return h.forgetRun(then)
}

// forgetRun takes from a restored home what says that the application was running, as is done for a seed.
// The application would otherwise offer to recover from a crash, or say that a document is in use.
func (h *history) forgetRun(restored *walkResult) error {
	for _, path := range restored.paths() {
		n := restored.nodes[path]
		if !tree.Within(path, h.scratch) || !n.mode.IsRegular() {
			continue
		}
		if snapshot.HasLockName(path) && match.IsHidden(strings.TrimPrefix(path, h.scratch)) {
			if err := os.Remove(path); err != nil {
				return err
			}
			continue
		}
		content, note, err := app.WithoutRecovery(path, tree.File(path))
		if err == nil && note != "" {
			err = os.WriteFile(path, content, n.mode.Perm())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *history) restore(path string, n *node) error {
	switch {
	case n.mode.IsDir():
		return os.Mkdir(path, n.mode.Perm()|0o700)
	case n.mode&fs.ModeSymlink != 0:
		return os.Symlink(n.target, path)
	case !n.mode.IsRegular():
		return nil
	}
	file, err := disk.CreateFile(path, n.mode.Perm())
	if err != nil {
		return err
	}
	return errors.Join(tree.File(h.content.path(n.sum)).Copy(file), file.Close())
}
