package match

import (
	"cmp"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Assessment is how a home stands against an expectation.
type Assessment struct {
	// Differences is empty if the home is right.
	Differences []Difference
	// Progress is the share of the solution's changes that were made. It is 1 only for a right home, and 0 with any damage.
	Progress float64
	// Damage lists the places that the task does not change, and that are no longer as they were.
	Damage []Difference
}

// Assess is Compare with partial credit, by the solution that gives the most. Each list has at most limit members.
func (x *Expectation) Assess(home *Home, limit int) (Assessment, error) {
	found, err := x.Compare(home, limit)
	if err != nil {
		return Assessment{}, err
	} else if len(found) == 0 {
		return Assessment{Progress: 1}, nil
	}
	var best Assessment
	listed := listingOf(x.plan.respelled(home))
	for i, outcome := range x.plan.outcomes {
		t := &tally{limit: max(limit, 1)}
		if err := x.plan.tallyHome(t, outcome, listed); err != nil {
			return Assessment{}, err
		}
		own := Assessment{Differences: found, Damage: t.damage}
		if t.damage == nil && t.changes > 0 {
			// The home is not right, so at least one change is not made.
			own.Progress = float64(max(min(t.made, t.changes-1), 0)) / float64(t.changes)
		}
		if i == 0 || cmp.Or(cmp.Compare(own.Progress, best.Progress), cmp.Compare(len(best.Damage), len(own.Damage))) > 0 {
			best = own
		}
	}
	return best, nil
}

func (p *plan) tallyHome(t *tally, outcome *outcome, home listing) error {
	t.harm(p.unknownPaths(outcome, home)...)
	t.harm(p.strays(outcome, home, t.limit)...)
	isRight := map[string]bool{}
	for _, file := range outcome.files {
		found, err := p.fileDifferences(file, home, t.limit)
		isRight[file.name] = found == nil
		switch {
		case err != nil:
			return err
		case !file.isChanged:
			t.harm(found...)
		case file.edited != nil:
			if err := p.tallyFile(t, file, home, found); err != nil {
				return err
			}
		case file.movedTo == nil:
			t.count(1, found == nil)
			if file.isSeeded && file.presence != Absent && !home.has(file.name) {
				t.harm(found...)
			}
		}
	}
	// Moving a file is one change, which its new place counts for. Only to copy it is none, and only to delete it is harm.
	for _, file := range outcome.files {
		hasArrived := slices.ContainsFunc(file.movedTo, func(name string) bool { return isRight[name] })
		if file.movedTo != nil && !hasArrived && isRight[file.name] {
			t.harm(Difference{File: file.name, Expected: "that it is moved to " + file.movedTo[0], Saw: "that it is gone"})
		} else if hasArrived && !isRight[file.name] {
			t.made--
		}
	}
	for _, folder := range outcome.folders {
		if found := folder.differences(home); folder.isChanged {
			t.count(1, found == nil)
		} else {
			t.harm(found...)
		}
	}
	for _, d := range outcome.demands {
		if found := d.differences(home); d.isChanged {
			t.count(1, found == nil)
		} else {
			t.harm(found...)
		}
	}
	return nil
}

// tallyFile measures a document that the task changes. found is how it differs from the solution's.
func (p *plan) tallyFile(t *tally, file *expectedFile, home listing, found []Difference) error {
	changes := max(file.edited.root.allChanges(false), 1)
	if found == nil {
		t.count(changes, true)
		return nil
	}
	var actual *document.Node
	if !p.isTooLarge(file.name, home.Home) {
		sum, err := home.sum(file.name)
		if err != nil {
			return err
		} else if slices.Contains(file.startSums, sum) {
			t.count(changes, false)
			return nil
		}
		if actual, err = p.actualRoot(file, file.edited, home.Home); isFault(err) {
			return err
		}
	}
	if actual == nil || !home.has(file.name) && file.name != snapshot.DconfDatabase {
		if t.count(changes, false); file.isSeeded {
			t.harm(found...)
		}
		return nil
	}
	before := len(t.damage)
	c := p.comparisonFor(file, file.edited, actual, 0)
	tallying{t, c.terms}.place(file.edited.root, c.roots.actual, nil, false)
	for i := before; i < len(t.damage); i++ {
		t.damage[i].File = file.name
	}
	return nil
}
