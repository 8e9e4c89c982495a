package task

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
)

// viewedHome views each file once, on demand.
type viewedHome struct {
	snapshot.Home
	views map[string]*view.Entry
}

func viewed(home snapshot.Home) *viewedHome {
	if home.Files == nil {
		home.Files = new(tree.Plan)
	}
	return &viewedHome{Home: home, views: map[string]*view.Entry{}}
}

// entry is nil when there is no file.
func (h *viewedHome) entry(path string) *view.Entry {
	entry, known := h.views[path]
	if known {
		return entry
	}
	if reason, unknown := h.Unknown[path]; unknown {
		entry = &view.Entry{Error: reason}
	} else if _, present := h.Files.Get(path); present {
		entry = new(view.ReadWhole(h.Files, path, false))
	}
	h.views[path] = entry
	return entry
}

// changedSince lists the files whose views may differ from those of an earlier home.
func (h *viewedHome) changedSince(earlier *viewedHome) ([]string, error) {
	changed := map[string]bool{}
	for _, path := range slices.Concat(h.Files.Paths(), earlier.Files.Paths()) {
		if _, done := changed[path]; done {
			continue
		}
		same, err := sameContent(h.Files, earlier.Files, path)
		if err != nil {
			return nil, err
		}
		changed[path] = !same
	}
	maps.DeleteFunc(changed, func(_ string, differs bool) bool { return !differs })
	for path := range h.Unknown {
		// What was never known was not seeded either, and stays absent.
		if _, alsoUnknown := earlier.Unknown[path]; !alsoUnknown {
			changed[path] = true
		}
	}
	for _, path := range slices.Collect(maps.Keys(changed)) {
		if database, ok := databaseOf(path, h.Files); ok {
			changed[database] = true
		}
	}
	return slices.Sorted(maps.Keys(changed)), nil
}

// databaseOf finds the file that path is a sidecar of.
func databaseOf(path string, files *tree.Plan) (string, bool) {
	for _, suffix := range snapshot.SidecarSuffixes {
		if database, cut := strings.CutSuffix(path, suffix); cut {
			_, present := files.Get(database)
			return database, present
		}
	}
	return "", false
}

func sameContent(a, b *tree.Plan, path string) (bool, error) {
	first, inFirst := a.Get(path)
	second, inSecond := b.Get(path)
	if !inFirst || !inSecond {
		return inFirst == inSecond, nil
	}
	firstSum, err := first.Source.Sum()
	if err != nil {
		return false, err
	}
	secondSum, err := second.Source.Sum()
	return firstSum == secondSum, err
}

// state is the seed with one change laid over it.
type state struct {
	name    string // for messages
	seed    *viewedHome
	changed []string   // sorted
	files   *tree.Plan // holds each changed file that still exists
	after   func(path string) *view.Entry
}

func (s state) solution() Solution {
	var solution Solution
	for _, path := range s.changed {
		if file, exists := s.files.Get(path); exists {
			solution.Files = append(solution.Files, file)
		} else if _, seeded := s.seed.Files.Get(path); seeded {
			solution.Deleted = append(solution.Deleted, path)
		}
	}
	return solution
}

func (s state) entry(path string) *view.Entry {
	if _, changed := slices.BinarySearch(s.changed, path); changed {
		return s.after(path)
	}
	return s.seed.entry(path)
}

// failing lists the ids of the checks with a decided failure.
func (s state) failing(checks []check.Check) []string {
	var ids []string
	for _, c := range checks {
		if c.Decide(s.entry(c.File)).Verdict == check.Fail {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
