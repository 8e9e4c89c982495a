package match

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// MaxShown is how many differences a verdict names.
const MaxShown = 3

// Compare lists up to limit differences from the solution that is closest. The
// error is ErrDamaged, or that of a file which this user cannot read.
func (x *Expectation) Compare(home *Home, limit int) ([]Difference, error) {
	plan, err := x.planned()
	if err != nil {
		return nil, err
	}
	listed := listingOf(plan.respelled(home))
	var closest []Difference
	for i, outcome := range plan.outcomes {
		found, err := plan.compareWith(outcome, listed, limit)
		if err != nil || len(found) == 0 {
			return nil, err
		} else if i == 0 || len(found) < len(closest) {
			closest = found
		}
	}
	return closest, nil
}

// Summary is the differences as a verdict gives them. It takes one more than it shows, to know that there are more.
func Summary(found []Difference) string {
	var parts []string
	for _, d := range found[:min(len(found), MaxShown)] {
		parts = append(parts, d.String())
	}
	if len(found) == 0 {
		return "no difference"
	} else if len(found) > MaxShown {
		parts = append(parts, "and more")
	}
	return "that it differs at " + strings.Join(parts, "; ")
}

// listing is what is at each path of a home.
type listing struct {
	*Home
	folders, others map[string]bool
}

func listingOf(home *Home) listing {
	l := listing{Home: home, folders: home.folders(), others: map[string]bool{}}
	for _, name := range home.Others {
		l.others[name] = true
	}
	return l
}

func (l listing) kind(name string) string {
	switch {
	case l.has(name):
		return "a file"
	case l.folders[name]:
		return "a folder"
	case l.others[name] || l.Links[name] != "":
		return "a link or the like"
	}
	return "nothing"
}

func (p *plan) compareWith(outcome *outcome, home listing, limit int) ([]Difference, error) {
	found := p.unknownPaths(outcome, home)
	for _, file := range outcome.files {
		if len(found) >= limit {
			break
		}
		inFile, err := p.fileDifferences(file, home, limit)
		if err != nil {
			return nil, err
		}
		found = append(found, inFile...)
	}
	for _, folder := range outcome.folders {
		found = append(found, folder.differences(home)...)
	}
	for _, d := range outcome.demands {
		found = append(found, d.differences(home)...)
	}
	found = append(found, p.strays(outcome, home, limit)...)
	return found[:min(len(found), limit)], nil
}

func (p *plan) fileDifferences(file *expectedFile, home listing, limit int) ([]Difference, error) {
	switch there := home.kind(file.name); {
	case there == "nothing" && file.presence != Required:
		return nil, nil
	case file.presence == Absent:
		return []Difference{{File: file.name, Expected: "nothing", Saw: there}}, nil
	case there != "a file" && (there != "nothing" || file.name != snapshot.DconfDatabase):
		return []Difference{{File: file.name, Expected: "a file", Saw: there}}, nil
	}
	return p.compareFile(file, home.Home, limit)
}

func (f expectedFolder) differences(home listing) []Difference {
	if there := home.kind(f.name); f.presence == Required && there != "a folder" {
		return []Difference{{File: f.name, Expected: "a folder", Saw: there}}
	} else if f.presence == Absent && there != "nothing" {
		return []Difference{{File: f.name, Expected: "nothing", Saw: there}}
	}
	return nil
}

// unknownPaths fails what could not be listed or read, if something that counts may be there.
func (p *plan) unknownPaths(outcome *outcome, home listing) (found []Difference) {
	for _, name := range slices.Sorted(maps.Keys(home.Unknown)) {
		holdsGraded := slices.ContainsFunc(outcome.files, func(file *expectedFile) bool { return tree.Within(file.name, name) })
		if holdsGraded || p.isClosed(name) || !IsHidden(name) && tree.Within(p.path, name) {
			found = append(found, Difference{File: name, Expected: "something that can be read", Saw: "that it cannot (" + home.Unknown[name] + ")"})
		}
	}
	return found
}

// strays lists what the agent added where nothing may appear.
func (p *plan) strays(outcome *outcome, home listing, limit int) (found []Difference) {
	names := slices.Concat(home.Files.Paths(), home.Others, slices.Collect(maps.Keys(home.folders)), slices.Collect(maps.Keys(home.Links)))
	slices.Sort(names)
	names = slices.Compact(names)
	// A folder that holds something is judged by what it holds.
	parents := map[string]bool{}
	for _, name := range names {
		parents[tree.Parent(name)] = true
	}
	for _, name := range names {
		presence := outcome.folder(name)
		isExpected := outcome.hasFile(name) || outcome.links[name] || presence != "" && (home.folders[name] || presence != Optional)
		if len(found) < limit && !isExpected && !parents[name] && p.isClosed(name) && !p.isByProduct(name, outcome.hasFile) && !p.isFromRunning(name, outcome.hasFile) {
			found = append(found, Difference{File: name, Expected: "nothing", Saw: home.kind(name)})
		}
	}
	return found
}

func (p *plan) compareFile(file *expectedFile, home *Home, limit int) ([]Difference, error) {
	name := file.name
	if p.isTooLarge(name, home) {
		return []Difference{{File: name, Expected: "a file that can be read", Saw: "that " + errTooLarge.Error()}}, nil
	}
	sum, err := home.sum(name)
	if err != nil || slices.Contains(file.sums, sum) && !home.holdsEarlierWork(name) {
		return nil, err
	}
	var first []Difference
	for _, get := range file.versions {
		expected, err := get()
		if err != nil {
			return nil, err
		} else if expected == nil {
			continue
		}
		found, err := p.compareDocument(file, expected, home, limit)
		if err != nil || found == nil {
			return nil, err
		} else if first == nil {
			first = found
		}
	}
	if first == nil {
		first = []Difference{{Expected: "the same bytes as in the solution", Saw: "other bytes"}}
	}
	for i := range first {
		first[i].File = name
	}
	return first, nil
}

// isTooLarge spares the hashing of a sparse file of a terabyte, which would outlast any trial.
func (p *plan) isTooLarge(name string, home *Home) bool {
	return max(home.size(name), home.size(name+walSuffix)) > max(p.largestBytes, document.MaxFileBytes)
}

func (p *plan) compareDocument(file *expectedFile, expected *version, home *Home, limit int) ([]Difference, error) {
	// The solution's pictures take as long to decode as the agent's, so both are done at once.
	if expected.decode != nil {
		go expected.decode()
	}
	actual, err := p.actualRoot(file, expected, home)
	if isFault(err) {
		return nil, err
	} else if err != nil {
		return []Difference{{Expected: "a file in " + expected.Format + " format", Saw: "that " + err.Error()}}, nil
	}
	c := p.comparisonFor(file, expected, actual, limit)
	c.node(expected.root, c.roots.actual, nil, false)
	return c.found, nil
}

// actualRoot reads the agent's file as the expected one was read. A missing file is an empty document.
func (p *plan) actualRoot(file *expectedFile, expected *version, home *Home) (*document.Node, error) {
	if !home.has(file.name) {
		return &document.Node{Kind: "document"}, nil
	}
	read, err := home.read(file.name, expected.Format, document.Options{Require: p.require, MaxPlaces: expected.MaxPlaces, Like: expected.root.Node})
	if err != nil {
		return nil, err
	}
	return read.Without(expected.Defaults).Root, nil
}

// comparisonFor prepares a comparison, whose roots have the agent's document with the solution's keys.
func (p *plan) comparisonFor(file *expectedFile, expected *version, actual *document.Node, limit int) *comparison {
	c := &comparison{terms: terms{require: p.require, rules: file.rules, ordinary: expected.Ordinary}, limit: limit}
	c.roots = &roots{expected: expected.root.Node, actual: c.renumbered(expected.root, actual, expected.IDs)}
	return c
}
