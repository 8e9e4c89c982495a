package pages

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/harbor"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// taskPage is the body of a task's page.
type taskPage struct {
	described
	Checks   []checkRow
	Home     *comparison // Home is nil if the artifact holds no solution.
	Rollouts []*rolloutRow
	Places   []sharedPlace
}

type checkRow struct{ ID, Expected, JSON string }

func (s *site) writeTask(name string) (*taskRow, error) {
	graded, err := s.tasks.Task(name)
	if err != nil {
		return nil, err
	}
	page := taskPage{Rollouts: s.rollouts[name]}
	if page.described, err = s.describe(name, graded); err != nil {
		return nil, err
	}
	for _, c := range graded.Checks {
		page.Checks = append(page.Checks, checkRow{c.ID, c.Expected(), c.JSON()})
	}
	err = s.withSolution(graded, func(seed, solution *match.Home) (err error) {
		page.Home, err = s.compare(seed, solution, match.Differing(seed, solution), [2]string{"Seed", "Solution"})
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(page.Rollouts, func(a, b *rolloutRow) int { return strings.Compare(a.Name, b.Name) })
	page.Places = sharedPlaces(name, page.Rollouts)
	defer s.Done(name)
	return rowOf(page), s.writePage(pageName(name), "task", frame{Title: name, Body: page})
}

// withSolution calls use with a task's seed and solution, unless the artifact holds none.
func (s *site) withSolution(graded *grader.Task, use func(seed, solution *match.Home) error) error {
	whole := slices.IndexFunc(graded.Checks, func(c check.Check) bool { return c.Kind == check.MatchesSolution && c.ID != check.OtherFilesID })
	if whole >= 0 && graded.Version == grader.Format {
		seed, solution, err := graded.Expectations[graded.Checks[whole].ID].Homes()
		if err != nil {
			return err
		}
		return use(seed, solution)
	} else if s.tasks.IsDataset {
		return harbor.WithSolution(graded, use)
	}
	return nil
}

// sharedPlace is one at which several rollouts of a task fail.
type sharedPlace struct {
	Task, Page       string
	Place, Expected  string
	Saw              string // Saw is empty unless all saw the same.
	Failing, Failure int    // Failing counts the rollouts that fail there, and Failure all of the task's that fail.
}

// maxSharedPlaces is how many are shown for a task. One wrong row or column makes many.
const maxSharedPlaces = 3

// sharedPlaces finds where at least two rollouts fail although they did some of the work or harmed
// something. Rollouts that did nothing fail wherever the task is, which says nothing of the task.
func sharedPlaces(task string, rollouts []*rolloutRow) []sharedPlace {
	var places []sharedPlace
	index, failures := map[string]int{}, 0
	for _, rollout := range rollouts {
		if rollout.Grade == nil || rollout.Grade.Score == 1 {
			continue
		}
		failures++
		seen := map[string]bool{}
		for _, found := range rollout.tried {
			place := strings.Trim(found.File+", "+found.Address, ", ")
			if _, isKnown := index[place]; !isKnown {
				index[place] = len(places)
				places = append(places, sharedPlace{Task: task, Page: pageName(task), Place: place, Expected: found.Expected, Saw: found.Saw})
			}
			shared := &places[index[place]]
			if !seen[place] {
				shared.Failing++
			}
			if seen[place] = true; shared.Saw != found.Saw {
				shared.Saw = ""
			}
		}
	}
	places = slices.DeleteFunc(places, func(place sharedPlace) bool { return place.Failing < 2 })
	for i := range places {
		places[i].Failure = failures
	}
	slices.SortStableFunc(places, func(a, b sharedPlace) int { return cmp.Compare(b.Failing, a.Failing) })
	return places[:min(len(places), maxSharedPlaces)]
}
