package match

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Inputs is what an expectation is made from.
type Inputs struct {
	Check check.Check
	Owned []string

	Seed      *Home
	Idle      *Home   // Idle is the seed after a save with no edit, or nil.
	Solutions []*Home // The first is the task's own, and the others are alternatives.
	Repeats   []*Home // Each repeat is the task's own solution, done again in the same way.
	// Deletes has the patterns that remove files and folders in the solution.
	Deletes tree.Patterns
	// Recorded is set if the solution is a checkpoint, and so holds whatever the application wrote by itself.
	Recorded bool
	// Only, if it is not empty, is the sorted names of the files and folders that are graded. All else may change, go or appear.
	Only []string
	// OnlyModesAndLinks grades nothing but the modes that a solution names and the links that it changes.
	OnlyModesAndLinks bool
	// IsOneOfMany is set for a task that may be one of thousands. Its expectation has no cache, and packs the task's files only when it is written.
	IsOneOfMany bool
}

// planner makes one plan.
type planner struct {
	Inputs
	*plan
	Account

	idle   *Home // idle is the seed if there is no idle state.
	rules  []rule
	isUsed []bool // rules and isUsed are indexed by freedom.

	// isGrading is set when a stored expectation is planned again. Nobody reads the account
	// then, so a file that the task leaves alone is read only if the agent's differs.
	isGrading bool
	lateReads sync.Mutex

	added  map[*Home]map[string][]string
	kept   []homeFile
	cached map[string]*editedFile
	trees  map[string]string // trees holds the packed trees of the cached files.
}

func newPlanner(in Inputs) *planner {
	return &planner{
		Inputs: in, idle: cmp.Or(in.Idle, in.Seed), isUsed: make([]bool, len(in.Check.Free)),
		plan: &plan{path: in.Check.File, require: in.Check.Require}, added: map[*Home]map[string][]string{}, cached: map[string]*editedFile{}, trees: map[string]string{},
	}
}

// Expect works out what a home must hold.
func Expect(in Inputs) (*Expectation, Account, error) {
	p := newPlanner(in)
	if err := p.run(); err != nil {
		return nil, p.Account, err
	}
	if !p.requires("hidden_files") {
		p.ignore("Hidden files and dconf keys may hold anything, except where the solution changes them. If it changes bookmarks, or the settings of a browser, VLC or GIMP, the rest of that file must stay.")
	}
	if !p.requires("backups") {
		p.ignore("Locks and backups may appear beside the user's files.")
	}
	for i, f := range in.Check.Free {
		// A range may well name cells that only an agent fills.
		isRange := f.Kind == freeAt && p.rules[i].Bounds != nil && !strings.Contains(f.Address, "!")
		if !p.isUsed[i] && f.Kind != check.FreeFiles && !isRange && len(p.Changed) > 0 {
			p.Unused = append(p.Unused, f)
		}
	}
	x, err := p.expectation()
	return x, p.Account, err
}

func (p *planner) run() error {
	for _, f := range p.Check.Free {
		r, err := ruleOf(f)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Starlark(), err)
		}
		if p.rules = append(p.rules, r); f.Kind == check.FreeFiles {
			p.freeFiles = append(p.freeFiles, globPattern(f.Glob))
		}
		p.ignore("The task declares %s.", f.Starlark())
	}
	for i, solution := range p.Solutions {
		outcome, changed, err := p.outcome(solution)
		if err != nil {
			return err
		}
		if p.outcomes = append(p.outcomes, outcome); i == 0 {
			p.Changed = changed
		}
	}
	if len(p.Only) > 0 || p.OnlyModesAndLinks {
		// The empty pattern matches every name, and so frees all that the outcomes do not list.
		p.freeFiles = append(p.freeFiles, "")
	}
	return nil
}

func (p *planner) repeatsOf(end *Home) []*Home {
	if end != p.Solutions[0] {
		return nil
	}
	return p.Repeats
}

// isChance reports whether a file of the application's own comes or goes in only some runs of the solution.
func (p *planner) isChance(name string, end *Home) bool {
	return slices.ContainsFunc(p.repeatsOf(end), func(repeat *Home) bool { return repeat.has(name) != end.has(name) })
}

func (p *planner) owns(name string) bool {
	return slices.ContainsFunc(p.Owned, func(owned string) bool { return tree.Within(name, owned) })
}

func (p *planner) grades(name string) bool {
	_, isListed := slices.BinarySearch(p.Only, name)
	return p.inScope(name) && !p.isFreeFile(name) && (isListed || len(p.Only) == 0)
}

func (p *planner) outcome(end *Home) (*outcome, []string, error) {
	outcome := new(outcome)
	if p.OnlyModesAndLinks {
		return outcome, p.addDemands(outcome, end), nil
	}
	var documents, own, byProducts []string
	for _, name := range allNames(p.Seed, p.idle, end) {
		_, isUnknown := end.Unknown[name]
		switch {
		case !p.grades(name) || isUnknown:
		// Nobody deletes a backup by accident.
		case p.isByProduct(name, func(other string) bool { return p.Seed.has(other) || end.has(other) }) && (end.has(name) || !p.idle.has(name) || !isBackup(name)):
			// A database is read together with its log.
			if !sameFile(p.Seed, end, name) && !strings.HasSuffix(name, walSuffix) {
				byProducts = append(byProducts, name)
			}
		case p.isClosed(name):
			documents = append(documents, name)
		case sameFile(p.Seed, end, name) || sameFile(p.idle, end, name):
		case p.isChance(name, end):
			p.ignore("%s may be there or not: the solution and its repeat differ in that.", name)
		default:
			own = append(own, name)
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
	changed = append(changed, text.Without(p.addDemands(outcome, end), changed)...)
	for _, name := range slices.Sorted(maps.Keys(end.Unknown)) {
		p.noteUnknown(name, end.Unknown[name], len(changed) > 0)
	}
	changedOwn, err := p.addOwnFiles(outcome, p.withoutCaches(own), end, len(changed) > 0)
	if len(changed) > 0 {
		p.ChangedOwn = append(p.ChangedOwn, changedOwn...)
	}
	outcome.yieldToLinks()
	return outcome, append(changed, changedOwn...), err
}

func (p *planner) addFiles(outcome *outcome, names []string, end *Home) (changed []string, err error) {
	for _, name := range names {
		file, isChanged, err := p.file(name, end)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if file != nil {
			file.name, file.isChanged = name, isChanged
			p.noteStart(file, end)
			outcome.files = append(outcome.files, file)
		}
		if isChanged {
			changed = append(changed, name)
		}
	}
	slices.SortFunc(outcome.files, func(a, b *expectedFile) int { return strings.Compare(a.name, b.name) })
	return changed, nil
}

// noteStart notes how a file that the task changes was before. All of these sums are known by now.
func (p *planner) noteStart(file *expectedFile, end *Home) {
	if !file.isChanged {
		return
	}
	seeded, _ := p.Seed.sum(file.name)
	saved, _ := p.idle.sum(file.name)
	file.isSeeded = p.Seed.has(file.name)
	file.startSums = []string{seeded, saved}
	if file.presence != Absent {
		return
	}
	for _, name := range p.addedBySum(end)[seeded] {
		if p.grades(name) {
			file.movedTo = append(file.movedTo, name)
		}
	}
}

// addedBySum lists the files that a solution adds, by their sums.
func (p *planner) addedBySum(end *Home) map[string][]string {
	if p.added[end] == nil {
		p.added[end] = map[string][]string{}
		for _, name := range end.Files.Paths() {
			if sum, err := end.sum(name); err == nil && !p.Seed.has(name) && p.isClosed(name) {
				p.added[end][sum] = append(p.added[end][sum], name)
			}
		}
	}
	return p.added[end]
}

func (p *planner) addFolders(outcome *outcome, end *Home) (changed []string) {
	before, saved, after := p.Seed.folders(), p.idle.folders(), end.folders()
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(saved)), slices.Collect(maps.Keys(after)), p.Owned)
	slices.Sort(names)
	folders := map[string]Presence{}
	for _, name := range slices.Compact(names) {
		isNamed := slices.Contains(end.Folders, name)
		switch {
		case !p.owns(name) || !p.grades(name) || outcome.hasFile(name) || !p.isClosed(name) && (before[name] || !isNamed):
		case isNamed:
			if folders[name] = Required; !before[name] {
				changed = append(changed, name+"/")
			}
		case before[name] && !after[name] && DeletesFolder(p.Deletes, name):
			folders[name], changed = Absent, append(changed, name+"/")
		default:
			// A folder that holds a file is required through that file.
			if folders[name] = Optional; before[name] && !after[name] {
				p.ignore("The emptied folder %s may stay or go. Name it in `deletes` or in `folders` to decide.", name)
			}
		}
	}
	// A folder of the application's own, such as .config, is no user's, although it holds nothing that is owned.
	for _, owned := range append(slices.Clone(p.Owned), snapshot.DconfDatabase) {
		if parent := path.Dir(owned); parent != "." && folders[parent] == "" && p.isClosed(parent) {
			folders[parent] = Optional
		}
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		outcome.folders = append(outcome.folders, expectedFolder{name, folders[name], slices.Contains(changed, name+"/")})
	}
	return changed
}

// DeletesFolder reports whether the patterns remove a folder itself. "Inbox" does, and "Inbox/**" only empties it.
func DeletesFolder(deletes tree.Patterns, folder string) bool {
	written, isMatched := deletes.Match(folder)
	return isMatched && written != folder+"/**"
}
