package match

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Inputs is what an expectation is made from.
type Inputs struct {
	Check  check.Check
	Prompt string
	Owned  []string

	Seed      *Home
	Idle      *Home   // This is the seed after a save with no edit, or nil.
	Solutions []*Home // The first is the task's own, and the others are alternatives.
	// Deletes has the patterns that remove files and folders in the solution.
	Deletes tree.Patterns
	// Recorded is set if the solution is a checkpoint, and so holds whatever the application wrote by itself.
	Recorded bool
	// Only, if it is not empty, is the sorted names of the files and folders that are graded. All else may change, go or appear.
	Only []string
}

// planner makes one expectation.
type planner struct {
	Inputs
	*Expectation
	Account

	idle   *Home // This is the seed if there is no idle state.
	rules  []rule
	isUsed []bool // Both are by the index of a freedom.
}

// Expect works out what a home must hold.
func Expect(in Inputs) (*Expectation, Account, error) {
	p := &planner{Inputs: in, idle: in.Idle, isUsed: make([]bool, len(in.Check.Free)), Expectation: &Expectation{
		Path: in.Check.File, Require: append([]string{}, in.Check.Require...), FreeFiles: []string{},
		Documents: map[string]string{}, trees: map[string]*place{},
	}}
	if p.idle == nil {
		p.idle = in.Seed
	}
	for _, f := range in.Check.Free {
		r, err := ruleOf(f)
		if err != nil {
			return nil, p.Account, fmt.Errorf("%s: %w", f.Starlark(), err)
		}
		if p.rules = append(p.rules, r); f.Kind == check.FreeFiles {
			p.FreeFiles = append(p.FreeFiles, globPattern(f.Glob))
		}
		p.ignore("The task declares %s.", f.Starlark())
	}
	for i, solution := range p.Inputs.Solutions {
		outcome, changed, err := p.outcome(solution)
		if err != nil {
			return nil, p.Account, err
		}
		if p.Expectation.Solutions = append(p.Expectation.Solutions, outcome); i == 0 {
			p.Changed = changed
		}
	}
	if len(in.Only) > 0 {
		// The empty pattern matches every name, and so frees all that the outcomes do not list.
		p.FreeFiles = append(p.FreeFiles, "")
	}
	if !p.requires("hidden_files") {
		p.ignore("Hidden files and dconf keys may hold anything, except where the solution changes them.")
	}
	if !p.requires("backups") {
		p.ignore("Locks and backups may appear beside the user's files.")
	}
	return p.Expectation, p.Account, p.checkFreedomsAreUsed()
}

func (p *planner) checkFreedomsAreUsed() error {
	for i, f := range p.Check.Free {
		switch {
		case p.isUsed[i] || f.Kind == check.FreeFiles || f.Kind == freeAt && p.rules[i].Bounds != nil || len(p.Changed) == 0:
		case f.Kind == freeAt:
			p.find(finding.FreedomUnused, "%s names no place of the solution, so it only lets one appear there.", f.Starlark())
		default:
			example := ""
			if found, _ := p.Compare(p.Seed, MaxShown); len(found) > 0 {
				example = "; compared with the solution, the seed shows " + Summary(found)
			}
			return fmt.Errorf("%s fits no place of the solution: correct the address or the condition, or give `file` if the task does not change that file%s", f.Starlark(), example)
		}
	}
	return nil
}

func (p *planner) owns(name string) bool {
	return slices.ContainsFunc(p.Owned, func(owned string) bool { return tree.Within(name, owned) })
}

func (p *planner) grades(name string) bool {
	_, isListed := slices.BinarySearch(p.Only, name)
	return p.inScope(name) && !p.isFreeFile(name) && (isListed || len(p.Only) == 0)
}

func (p *planner) outcome(end *Home) (*Outcome, []string, error) {
	outcome := &Outcome{Files: map[string]*File{}, Folders: map[string]Presence{}}
	var documents, own, byProducts []string
	for _, name := range allNames(p.Seed, p.idle, end) {
		_, isUnknown := end.Unknown[name]
		switch {
		case !p.grades(name) || isUnknown:
		// Nobody deletes a backup by accident.
		case p.isByProduct(name, func(other string) bool { return p.Seed.has(other) || end.has(other) }) && (end.has(name) || !p.idle.has(name) || !isBackup(name)):
			if !sameFile(p.Seed, end, name) {
				byProducts = append(byProducts, name)
			}
		case p.isClosed(name):
			documents = append(documents, name)
		case !sameFile(p.Seed, end, name) && !sameFile(p.idle, end, name):
			own = append(own, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(end.Unknown)) {
		if p.FreeFiles = append(p.FreeFiles, globPattern(name)); p.isClosed(name) || !IsHidden(name) {
			p.find(finding.SolutionUnreadable, "The recording cannot vouch for %s (%s), so it would not be graded; record again, or give the file as `solution`.", name, end.Unknown[name])
		}
	}
	if byProducts != nil {
		p.ignore("The solution's %s count as locks or backups.", text.List(byProducts))
	}
	changed, err := p.addFiles(outcome, documents, end)
	if err != nil {
		return nil, nil, err
	}
	changed = append(changed, p.addFolders(outcome, end)...)
	if len(changed) > 0 && len(own) > 0 && p.Recorded {
		p.ignore("The recording also changed the application's own %s. To grade one, add a check.matches_solution(path = ...) for it.", text.List(own))
		return outcome, changed, nil
	}
	changedOwn, err := p.addFiles(outcome, own, end)
	if len(changed) > 0 && len(changedOwn) > 0 && p.Idle == nil {
		p.find(finding.SolutionChangesSettings, "Besides documents, the solution changes the application's own %s, and so the agent must too. "+
			"If that is no part of the task, leave it out of the solution, or add an `idle` case.", text.List(changedOwn))
	}
	return outcome, append(changed, changedOwn...), err
}

func (p *planner) addFiles(outcome *Outcome, names []string, end *Home) (changed []string, err error) {
	for _, name := range names {
		file, isChanged, err := p.file(name, end)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if file != nil {
			outcome.Files[name] = file
		}
		if isChanged {
			changed = append(changed, name)
		}
	}
	return changed, nil
}

func (p *planner) addFolders(outcome *Outcome, end *Home) (changed []string) {
	before, saved, after := p.Seed.folders(), p.idle.folders(), end.folders()
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(saved)), slices.Collect(maps.Keys(after)), p.Owned)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		isNamed := slices.Contains(end.Folders, name)
		switch {
		case !p.owns(name) || !p.grades(name) || outcome.Files[name] != nil || !p.isClosed(name) && (before[name] || !isNamed):
		case isNamed:
			if outcome.Folders[name] = Required; !before[name] {
				changed = append(changed, name+"/")
			}
		case before[name] && !after[name] && DeletesFolder(p.Deletes, name):
			outcome.Folders[name], changed = Absent, append(changed, name+"/")
		default:
			// A folder that holds a file is required through that file.
			if outcome.Folders[name] = Optional; before[name] && !after[name] {
				p.ignore("The emptied folder %s may stay or go. Name it in `deletes` or in `folders` to decide.", name)
			}
		}
	}
	// A folder of the application's own, such as .config, is no user's, although it holds nothing that is owned.
	for _, owned := range append(slices.Clone(p.Owned), snapshot.DconfDatabase) {
		if parent := path.Dir(owned); parent != "." && outcome.Folders[parent] == "" && p.isClosed(parent) {
			outcome.Folders[parent] = Optional
		}
	}
	return changed
}

// DeletesFolder reports whether the patterns remove a folder itself. "Inbox" does, and "Inbox/**" only empties it.
func DeletesFolder(deletes tree.Patterns, folder string) bool {
	written, isMatched := deletes.Match(folder)
	return isMatched && written != folder+"/**"
}
