package starlark

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
)

// Earlier is a result of Analyze for the same patterns, from the same folder and by the
// same program, with what has happened since to all that it read through a Disk. Paths
// have slashes and start at the root, which is the empty path.
type Earlier struct {
	Graph   *Graph            // Graph has no errors.
	Changed []string          // The files and folders that now read differently.
	Listed  func(string) bool // Whether a folder was listed.
}

// reuse decides which packages of an earlier graph are still right.
//
// A package reads only its own folders, the .bzl files that it loads, and the packages
// that its targets name. So a changed path makes the nearest package around it stale,
// or the .bzl file that it is, and with those all units that use them.
type reuse struct {
	*Earlier
	loader *loading.Loader
	uses   map[loading.Unit][]loading.Unit // uses comes from the earlier graph.
	stale  map[loading.Unit]bool
	enter  map[string]bool // The folders with a change or a stale package in or below them.

	abandoned bool // A walk found that only a whole evaluation can tell.
}

// planReuse returns nil if everything must be evaluated again.
func (w *Workspace) planReuse(earlier *Earlier, patterns []pattern) *reuse {
	if earlier == nil || earlier.Graph.printed || !slices.Equal(earlier.Graph.patterns, describePatterns(patterns)) ||
		slices.ContainsFunc(earlier.Changed, w.loader.IsSetting) {
		return nil
	}
	r := &reuse{Earlier: earlier, loader: w.loader, uses: earlier.Graph.uses(), stale: map[loading.Unit]bool{}, enter: map[string]bool{}}
	changed := map[string]bool{}
	for _, path := range earlier.Changed {
		changed[path] = true
		r.enterDownTo(path)
		r.markPackageAround(path)
	}
	for unit := range r.uses {
		file, isFile := unit.File()
		switch {
		case isFile && (changed[file.Path()] || r.nearChange(file.Path()) && !r.loader.Finds(file)):
			r.stale[unit] = true
		case !isFile && !r.stale[unit] && !r.isReachable(file.Package, changed):
			return nil
		}
	}
	r.markUsers()
	return r
}

func parentFolder(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

func (r *reuse) enterDownTo(path string) {
	for ; !r.enter[path]; path = parentFolder(path) {
		r.enter[path] = true
	}
}

// markPackageAround also marks the next package further out if the nearest is no
// longer one, since that takes over its files.
func (r *reuse) markPackageAround(path string) {
	for {
		if _, wasPackage := r.uses[loading.Unit(path)]; wasPackage {
			r.stale[loading.Unit(path)] = true
			if _, err := r.loader.PackageFolder(path); err == nil {
				return
			}
		}
		if path == "" {
			return
		}
		path = parentFolder(path)
	}
}

// nearChange reports whether a folder on the way to this file, or something directly in one, changed.
func (r *reuse) nearChange(file string) bool {
	return len(r.Changed) > 100 || slices.ContainsFunc(r.Changed, func(path string) bool {
		return label.Within(file, path) || label.Within(file, parentFolder(path))
	})
}

// isReachable reports whether the changed folders above a package still lead to it. Where
// the disk ignores case, a package can read the same although its folder was renamed.
func (r *reuse) isReachable(pkg string, changed map[string]bool) bool {
	for path := pkg; path != ""; path = parentFolder(path) {
		if changed[parentFolder(path)] {
			if found := r.loader.Top.Find(path); found.Folder == nil || found.Folder.IsBazelLink() {
				return false
			}
		}
	}
	return true
}

func (r *reuse) markUsers() {
	users := map[loading.Unit][]loading.Unit{}
	for user, used := range r.uses {
		for _, unit := range used {
			users[unit] = append(users[unit], user)
		}
	}
	for queue := slices.Collect(maps.Keys(r.stale)); len(queue) > 0; queue = queue[1:] {
		file, _ := queue[0].File()
		r.enterDownTo(file.Package)
		for _, user := range users[queue[0]] {
			if !r.stale[user] {
				r.stale[user], queue = true, append(queue, user)
			}
		}
	}
}

// keeps reports whether the earlier results for a package are still right. r may be nil.
func (r *reuse) keeps(pkg string) bool {
	if r == nil {
		return false
	}
	_, evaluated := r.uses[loading.Unit(pkg)]
	return evaluated && !r.stale[loading.Unit(pkg)]
}

// keepsAllIn reports whether that holds of all packages in and below a folder, and none is new.
func (r *reuse) keepsAllIn(folder string) bool {
	return r != nil && !r.enter[folder] && r.Listed(folder)
}

// keepsAnyIn reports whether some package in or below a folder is kept.
func (r *reuse) keepsAnyIn(folder string) bool {
	for unit := range r.uses {
		if _, isFile := unit.File(); !isFile && !r.stale[unit] && label.Within(string(unit), folder) {
			return true
		}
	}
	return false
}

// complete adds the kept packages to a graph of the others. It fails if outputs
// then clash, which a whole evaluation has to explain.
func (r *reuse) complete(g *Graph) bool {
	g.Targets = withKept(r, g.Targets, r.Graph.Targets, func(t Analyzed) string { return t.Label })
	g.Skipped = withKept(r, g.Skipped, r.Graph.Skipped, func(p Problem) string { return p.Label })

	makers := make(map[string]*Action, 3*len(r.Graph.Actions))
	offer := func(action *Action) bool {
		for _, output := range action.Outputs {
			if other := makers[output]; other != nil && other.Label != action.Label {
				return false
			}
			makers[output] = action
		}
		return true
	}
	for i := range r.Graph.Actions {
		if action := &r.Graph.Actions[i]; r.keeps(packageOf(action.Label)) {
			offer(action)
		}
	}
	for i := range g.Actions {
		if !offer(&g.Actions[i]) {
			return false
		}
	}
	g.Actions = inOrder(g.Targets, makers)

	uses := maps.Clone(r.uses)
	maps.DeleteFunc(uses, func(unit loading.Unit, _ []loading.Unit) bool { return r.stale[unit] })
	for unit, used := range r.loader.Uses() {
		uses[unit] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(uses[unit], used))))
	}
	g.uses, g.Reused = func() map[loading.Unit][]loading.Unit { return uses }, true
	return !r.abandoned && len(findClashes(g.Actions)) == 0
}

func packageOf(label string) string {
	pkg, _, _ := strings.Cut(strings.TrimPrefix(label, "//"), ":")
	return pkg
}

// withKept merges two lists that are sorted by label, of which the earlier gives only the kept packages.
func withKept[T any](r *reuse, fresh, earlier []T, labelOf func(T) string) (all []T) {
	for _, item := range earlier {
		if pkg := packageOf(labelOf(item)); r.keeps(pkg) {
			for len(fresh) > 0 && packageOf(labelOf(fresh[0])) < pkg {
				all, fresh = append(all, fresh[0]), fresh[1:]
			}
			all = append(all, item)
		}
	}
	return append(all, fresh...)
}

// inOrder lists the actions that the targets need, in the order that a schedule gives.
func inOrder(targets []Analyzed, makers map[string]*Action) []Action {
	actions := make([]Action, 0, len(makers)/3)
	listed := make(map[*Action]bool, cap(actions))
	var add func(paths []string)
	add = func(paths []string) {
		for _, path := range paths {
			if action := makers[path]; action != nil && !listed[action] {
				listed[action] = true
				add(action.Inputs)
				actions = append(actions, *action)
			}
		}
	}
	for _, target := range targets {
		add(target.Files)
		add(target.validations)
	}
	return actions
}
