package task

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// ModesAndLinks is what a change to a home does that files cannot show. Paths are below the home.
type ModesAndLinks struct {
	Modes map[string]fs.FileMode
	Links map[string]snapshot.Target
}

func (m ModesAndLinks) isEmpty() bool { return len(m.Modes)+len(m.Links) == 0 }

// ModesAndLinks is what an oracle must do after it has applied the Solution.
func (p *Proved) ModesAndLinks() ModesAndLinks { return p.task.made }

// parseModesAndLinks reads the attributes `modes` and `links`.
func parseModesAndLinks(modes, links map[string]string) (parsed ModesAndLinks, err error) {
	parsed = ModesAndLinks{Modes: map[string]fs.FileMode{}, Links: map[string]snapshot.Target{}}
	inHome := func(name string) string {
		return norm.NFC.String(strings.TrimSuffix(strings.TrimPrefix(name, "~/"), "/"))
	}
	for _, name := range slices.Sorted(maps.Keys(modes)) {
		if parsed.Modes[inHome(name)], err = snapshot.ParseMode(name, modes[name]); err != nil {
			return parsed, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(links)) {
		if parsed.Links[inHome(name)], err = snapshot.ParseTarget(norm.NFC.String(links[name])); err != nil {
			return parsed, fmt.Errorf("`links`, at %q: %w", name, err)
		}
	}
	return parsed, nil
}

// replacedFiles lists the seed's files in whose place the change has a link.
func (o overlay) replacedFiles(seed *state, laid *tree.Plan) (replaced []string) {
	for name := range o.Links {
		_, isSeeded := seed.Files.Get(name)
		if _, isLaid := laid.Get(name); isSeeded && !isLaid {
			replaced = append(replaced, name)
		}
	}
	return replaced
}

// layModesAndLinks completes a state that has its files and folders.
func (o overlay) layModesAndLinks(s *state, owned []string) error {
	maps.DeleteFunc(s.Links, func(name string, _ snapshot.Target) bool {
		_, isDeleted := o.deletes.Match(name)
		return isDeleted
	})
	for _, name := range slices.Sorted(maps.Keys(o.Links)) {
		switch {
		case tree.CheckPath(name) != nil || !tree.WithinAny(name, owned):
			return fmt.Errorf("`links` has %q, which is not within the app's paths %q; correct it, or add to the app's `paths`", name, owned)
		case !s.holdsContent(name):
			s.AddLink(name, o.Links[name])
		case !o.isCase:
			return fmt.Errorf("%s has %q as a link, and as a file or folder too; take that out of `solution` or `folders`, or list the seed's folder in `deletes`", o.name, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Links)) {
		for folder := tree.Parent(name); folder != ""; folder = tree.Parent(folder) {
			if _, isFile := s.Files.Get(folder); isFile || s.Links[folder] != "" {
				return fmt.Errorf("%s has the link %q below %q, which is no folder; correct `links`", o.name, name, folder)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Modes)) {
		_, isFile := s.Files.Get(name)
		switch isThere := s.holds(name) && s.Links[name] == "" && tree.WithinAny(name, owned); {
		case !isThere && !o.isCase:
			return fmt.Errorf("`modes` names %q, which is no file or folder of %s within the app's paths %q; write its path relative to the home", name, o.name, owned)
		case isThere && !isFile && o.Modes[name]&0o100 == 0 && !o.isCase:
			return fmt.Errorf("`modes` shuts the owner out of the folder %q, so that its files could not be graded; write a mode such as \"0700\"", name)
		case isThere:
			s.SetMode(name, o.Modes[name])
		}
	}
	return nil
}

// holds reports whether there is a file, a folder or a link at a path.
func (s *state) holds(path string) bool {
	return s.holdsContent(path) || s.Links[path] != "" || slices.Contains(s.LinkFolders(), path)
}

// keepLinks gives a state the links of the one that it was laid over, but for those that a file or folder has replaced.
func (s *state) keepLinks(under *state) {
	for name, target := range under.Links {
		if !s.holdsContent(name) {
			s.AddLink(name, target)
		}
	}
}

// addRecorded gives a state the links and modes that changed from one checkpoint to another.
func (s *state) addRecorded(from, to *state) {
	maps.DeleteFunc(s.Links, func(name string, _ snapshot.Target) bool { return from.Links[name] != "" && to.Links[name] == "" })
	for name, target := range to.Links {
		if from.Links[name] != target {
			s.AddLink(name, target)
		}
	}
	for name, mode := range to.Modes {
		if _, isFile := s.Files.Get(name); isFile && from.Modes[name] != mode {
			s.SetMode(name, mode)
		}
	}
}

// changedModesAndLinks says how a state differs from its seed, and lists the links that are gone or lead elsewhere.
func (s *state) changedModesAndLinks() (changed ModesAndLinks, removed []string) {
	changed = ModesAndLinks{Modes: s.Modes, Links: maps.Clone(s.Links)}
	maps.DeleteFunc(changed.Links, func(name string, target snapshot.Target) bool { return s.seed.Links[name] == target })
	for _, name := range slices.Sorted(maps.Keys(s.seed.Links)) {
		if s.Links[name] != s.seed.Links[name] {
			removed = append(removed, name)
		}
	}
	return changed, removed
}

// holdModesAndLinks adds the check of the solution's modes and links, for a task whose own checks would not see them.
func (p *proof) holdModesAndLinks() error {
	changed, removed := p.end.changedModesAndLinks()
	p.task.made = changed
	if changed.isEmpty() && removed == nil || p.task.comparesWholeHome() || p.task.isQuestion() {
		return nil
	}
	c := check.Check{ID: check.ModesAndLinksID, Kind: check.MatchesSolution}
	in := p.inputs(c)
	in.OnlyModesAndLinks = true
	expectation, _, err := match.Expect(in)
	if err != nil {
		return err
	}
	p.rubric.Checks = append(slices.Clip(p.rubric.Checks), c)
	p.rubric.Expectations[c.ID] = expectation
	return nil
}

// seedNewFiles gives the files that a task's own start adds the modes that seeding them does.
func (s *state) seedNewFiles() {
	alone := stateOf("", snapshot.Home{Files: s.Files})
	for _, name := range s.changed {
		if s.holdsContent(name) && !s.seed.holdsContent(name) {
			s.SetMode(name, alone.Mode(name))
		}
	}
}

// modesAndLinks gives those of a state of the model, with the variant's values.
func (f *filling) modesAndLinks(saved *state) (map[string]fs.FileMode, map[string]snapshot.Target, error) {
	filled := new(match.Home)
	for _, name := range slices.Sorted(maps.Keys(saved.Modes)) {
		path, err := f.path(name)
		if err != nil {
			return nil, nil, err
		}
		filled.SetMode(path, saved.Modes[name])
	}
	for _, name := range slices.Sorted(maps.Keys(saved.Links)) {
		path, err := f.path(name)
		if err != nil {
			return nil, nil, err
		}
		target := snapshot.Target(f.Text(string(saved.Links[name]), f.values))
		if isSeeded := f.proof.seed.Links[name] == saved.Links[name]; isSeeded && (path != name || target != saved.Links[name]) {
			return nil, nil, fmt.Errorf("the app's link %q holds a parameter's value, and a variant cannot start with links of its own; save the files with another value", name)
		}
		filled.AddLink(path, target)
	}
	return filled.Modes, filled.Links, nil
}

// writeModesAndLinks completes a folder that has the state's files and folders.
func (s *state) writeModesAndLinks(home string) (err error) {
	for name, target := range s.Links {
		link := filepath.Join(home, filepath.FromSlash(name))
		err = errors.Join(err, os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(target.In(snapshot.ComputerHome), link))
	}
	for _, name := range slices.Concat(s.Files.Paths(), s.Files.Folders(), s.Folders) {
		err = errors.Join(err, os.Chmod(filepath.Join(home, filepath.FromSlash(name)), s.Mode(name)))
	}
	return err
}

// merged is a new map with the members of both. The second map's members win.
func merged[Value any](first, second map[string]Value) map[string]Value {
	both := map[string]Value{}
	maps.Copy(both, first)
	maps.Copy(both, second)
	return both
}
