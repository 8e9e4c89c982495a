package capture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Presence says whether a regular file was at a path.
type Presence int

// The presence is unknown where the recording's walks did not cover the path.
const (
	Unknown Presence = iota
	Absent
	Present
)

// UnknownMode is the mode of a file that never changed. A capture stores modes only with changes.
const UnknownMode = -1

// Version is what a path held at a checkpoint.
type Version struct {
	Checkpoint int // index
	Presence   Presence
	SHA256     string // empty when the bytes were not retained
	Size       int64
	Mode       int
}

// history is all that a recording says about one path.
type history struct {
	baseline *Retained
	changes  []changeAt
	omission string // the reason, if its content was ever omitted
}

type changeAt struct {
	*Change
	checkpoint int
}

func indexHistories(state *State) map[string]*history {
	histories := map[string]*history{}
	of := func(path string) *history {
		if histories[path] == nil {
			histories[path] = new(history)
		}
		return histories[path]
	}
	for i := range state.Checkpoints[0].Retained {
		retained := &state.Checkpoints[0].Retained[i]
		of(retained.Path).baseline = retained
	}
	for index, checkpoint := range state.Checkpoints {
		for i := range checkpoint.Changes {
			h := of(checkpoint.Changes[i].Path)
			h.changes = append(h.changes, changeAt{&checkpoint.Changes[i], index})
		}
	}
	for _, omission := range state.OmittedContent {
		of(omission.Path).omission = omission.Reason
	}
	return histories
}

// isFile reports whether the path belongs to the capture's file set.
func (h *history) isFile() bool {
	return h.baseline != nil || slices.ContainsFunc(h.changes, func(c changeAt) bool { return c.Before.IsFile() || c.After.IsFile() })
}

func (c *Capture) historyOf(path string) *history {
	return cmp.Or(c.histories[path], new(history))
}

// Changed reports whether anything happened to an absolute path after the baseline.
func (c *Capture) Changed(path string) bool {
	return len(c.historyOf(path).changes) > 0
}

// At says what any absolute path held at the checkpoint with this index.
func (c *Capture) At(path string, checkpoint int) Version {
	h := c.historyOf(path)
	for _, change := range slices.Backward(h.changes) {
		if change.checkpoint <= checkpoint {
			return versionOf(change.After, change.checkpoint)
		}
	}
	version := Version{Mode: UnknownMode}
	if len(h.changes) > 0 {
		version = versionOf(h.changes[0].Before, 0)
		version.SHA256 = ""
	}
	switch {
	case h.baseline != nil:
		version.Presence, version.SHA256, version.Size = Present, h.baseline.SHA256, h.baseline.Size
	case len(h.changes) > 0:
	case h.omission != "":
		version.Presence = Present
	case c.baselineCovers(path):
		version.Presence = Absent
	}
	return version
}

func versionOf(facts *Facts, checkpoint int) Version {
	if !facts.IsFile() {
		return Version{Checkpoint: checkpoint, Presence: Absent, Mode: UnknownMode}
	}
	return Version{Checkpoint: checkpoint, Presence: Present, SHA256: Text(facts.SHA256), Size: facts.Size, Mode: facts.Mode}
}

// baselineCovers reports whether the baseline would have retained a file at path.
func (c *Capture) baselineCovers(path string) bool {
	state := &c.State
	// Every file of a scratch home is retained, also outside the content roots.
	isKept := tree.WithinAny(path, state.ContentRoots) || c.ScratchHome() && tree.Within(path, c.Host.Home)
	if !state.Checkpoints[0].complete() || state.Excluded == nil || !isKept || tree.WithinAny(path, state.Excluded) {
		return false
	}
	return !slices.ContainsFunc(state.BaselineNonFiles, func(other NonFile) bool {
		return other.Path == path || other.Type != "directory" && tree.Within(path, other.Path)
	})
}

func (c *Checkpoint) complete() bool {
	return !c.Truncated && c.UnreadableDirectories == 0 && c.UncheckedPaths != nil && *c.UncheckedPaths == 0
}

// Versions lists a file at the baseline and at each checkpoint that changed it
// or one of its sidecars, except where it stays absent.
func (c *Capture) Versions(path string) []Version {
	checkpoints := []int{0}
	for _, suffix := range append([]string{""}, snapshot.SidecarSuffixes...) {
		for _, change := range c.historyOf(path + suffix).changes {
			checkpoints = append(checkpoints, change.checkpoint)
		}
	}
	slices.Sort(checkpoints)
	var versions []Version
	for _, checkpoint := range slices.Compact(checkpoints) {
		version := c.At(path, checkpoint)
		version.Checkpoint = checkpoint
		if len(versions) == 0 || version.Presence != Absent || versions[len(versions)-1].Presence != Absent {
			versions = append(versions, version)
		}
	}
	return versions
}

// OnlyOmitted lists the files that are not in the file set, because their
// content was omitted and they never changed.
func (c *Capture) OnlyOmitted() []string {
	var paths []string
	for path, h := range c.histories {
		if h.omission != "" && !h.isFile() {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// WhyUnretained gives the reason that a present file has no bytes.
func (c *Capture) WhyUnretained(path string) string {
	if reason := c.historyOf(path).omission; reason != "" {
		return strings.ReplaceAll(reason, "_", " ")
	}
	return "outside the folders whose content was kept"
}

// Sidecars returns, by suffix, the sidecars that a SQLite database had at a
// checkpoint. It fails if the recording may have missed a change to the database.
func (c *Capture) Sidecars(database string, checkpoint int) (map[string]tree.Source, error) {
	sidecars := map[string]tree.Source{}
	for _, suffix := range append([]string{""}, snapshot.SidecarSuffixes...) {
		version := c.At(database+suffix, checkpoint)
		missed := slices.ContainsFunc(c.State.Checkpoints[version.Checkpoint+1:checkpoint+1], func(later Checkpoint) bool {
			return !later.complete()
		})
		switch {
		case missed:
			return nil, fmt.Errorf("a walk was incomplete, so the database may have changed unseen by checkpoint %q", c.State.Checkpoints[checkpoint].Name)
		case suffix == "" || version.Presence == Absent:
		case version.Presence == Unknown:
			return nil, fmt.Errorf("the recording does not show whether the database had a %s file", suffix)
		case version.SHA256 == "":
			return nil, fmt.Errorf("the database's %s file was not retained", suffix)
		default:
			sidecars[suffix] = c.Content(version.SHA256)
		}
	}
	return sidecars, nil
}
