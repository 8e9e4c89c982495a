package task

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// state is a whole home on which checks are decided.
type state struct {
	*match.Home
	name string // for messages

	// The rest is for a state that is the seed with a change laid over it.
	seed    *state
	changed []string // changed holds the paths of the files that differ, sorted.
	earlier *state   // If it is set, the change began here, after another task's.

	resetKeys []string // A recorded change removed these dconf keys, and the state still has the seed's values.

	views map[viewKey]*view.Entry
}

type viewKey struct {
	path       string
	structured bool
}

func stateOf(name string, home snapshot.Home) *state {
	if home.Files == nil {
		home.Files = new(tree.Plan)
	}
	return &state{name: name, Home: &match.Home{Home: home}}
}

// holdsContent reports whether there is a file or a folder at a path.
func (s *state) holdsContent(path string) bool {
	_, isFile := s.Files.Get(path)
	return isFile || s.Files.HasFolder(path) || slices.ContainsFunc(s.Folders, func(folder string) bool { return tree.Within(folder, path) })
}

// entry is the view that a listed check reads, or nil when there is no file. Each is made once.
func (s *state) entry(c check.Check) *view.Entry {
	if _, differs := slices.BinarySearch(s.changed, c.File); s.seed != nil && !differs {
		return s.seed.entry(c)
	}
	key := viewKey{c.File, c.HasPointer()}
	entry, known := s.views[key]
	if known {
		return entry
	}
	if reason, unknown := s.Unknown[c.File]; unknown {
		entry = &view.Entry{Error: reason}
	} else if _, present := s.Files.Get(c.File); present {
		entry = new(view.ReadWhole(s.Files, c.File, key.structured))
	}
	if s.earlier != nil {
		entry = withoutEarlierWork(s.seed.entry(c), s.earlier.entry(c), entry)
	}
	if s.views == nil {
		s.views = map[viewKey]*view.Entry{}
	}
	s.views[key] = entry
	return entry
}

// with lays a change over the seed. files holds each changed file that still exists.
func (s *state) with(name string, changed []string, files *tree.Plan, folders []string, keys map[string]string) (*state, error) {
	home := snapshot.Home{Files: new(tree.Plan), Folders: folders, Dconf: s.Dconf}
	if len(keys) > 0 {
		home.Dconf = map[string]string{}
		maps.Copy(home.Dconf, s.Dconf)
		maps.Copy(home.Dconf, keys)
	}
	for _, source := range []*tree.Plan{s.Files, files} {
		for _, file := range source.Entries() {
			if _, differs := slices.BinarySearch(changed, file.Path); differs == (source == files) {
				if err := home.Files.Add(file.Path, file.Source, file.Origin); err != nil {
					return nil, err
				}
			}
		}
	}
	laid := stateOf(name, home)
	laid.seed, laid.Seed, laid.changed = s, s.Home, changed
	laid.keepLinks(s)
	return laid, nil
}

// changedSince lists the files whose views may differ from those of an earlier home.
func (s *state) changedSince(earlier *state) ([]string, error) {
	var changed []string
	for _, path := range text.Unique(slices.Concat(s.Files.Paths(), earlier.Files.Paths())) {
		now, isThere := s.Files.Get(path)
		then, wasThere := earlier.Files.Get(path)
		same, err := tree.SameContent(now.Source, then.Source)
		if err != nil {
			return nil, err
		} else if !same || isThere != wasThere {
			changed = append(changed, path)
		}
	}
	for path := range s.Unknown {
		// What was never known was not seeded either, and stays absent.
		if _, alsoUnknown := earlier.Unknown[path]; !alsoUnknown {
			changed = append(changed, path)
		}
	}
	for _, path := range changed {
		if database, ok := databaseOf(path, s.Files); ok {
			changed = append(changed, database)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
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

// changedKeys gives the dconf keys that differ from an earlier state's.
func (s *state) changedKeys(earlier *state) map[string]string {
	keys := maps.Clone(s.Dconf)
	maps.DeleteFunc(keys, func(key, value string) bool { return earlier.Dconf[key] == value })
	return keys
}

// solution is the state as a change to the seed. deletes has the patterns that may remove folders too.
func (s *state) solution(deletes tree.Patterns) Solution {
	solution := Solution{Dconf: s.changedKeys(s.seed)}
	for _, path := range s.changed {
		if file, exists := s.Files.Get(path); exists {
			solution.Files = append(solution.Files, file)
		} else if _, seeded := s.seed.Files.Get(path); seeded {
			solution.Deleted = append(solution.Deleted, path)
		}
	}
	_, removed := s.changedModesAndLinks()
	solution.Deleted = append(solution.Deleted, removed...)
	folders := slices.Concat(s.seed.Files.Folders(), s.seed.Folders, s.seed.LinkFolders())
	slices.Sort(folders)
	for _, folder := range slices.Backward(slices.Compact(folders)) {
		if match.DeletesFolder(deletes, folder) && !s.Files.HasFolder(folder) && !slices.Contains(s.Folders, folder) && !slices.Contains(s.LinkFolders(), folder) {
			solution.Deleted = append(solution.Deleted, folder)
		}
	}
	solution.Folders = slices.DeleteFunc(slices.Clone(s.Folders), func(folder string) bool { return slices.Contains(s.seed.Folders, folder) })
	return solution
}
