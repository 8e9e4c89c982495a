package starlark

import (
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/starlark/internal/analysis"
)

// schedule is actions in an order in which they can run.
type schedule struct {
	actions []*analysis.Action
	outcome map[*analysis.Action]error // of each action that was looked at
}

// newSchedule starts a schedule without these actions, and without those that need them.
func newSchedule(refused map[*analysis.Action]error) *schedule {
	if refused == nil {
		refused = map[*analysis.Action]error{}
	}
	return &schedule{outcome: refused}
}

// add schedules the actions that make these files.
func (s *schedule) add(lists ...[]*analysis.File) error {
	for _, files := range lists {
		for _, file := range files {
			if file.Action == nil {
				continue
			}
			err, seen := s.outcome[file.Action]
			if !seen {
				if err = s.add(file.Action.Inputs); err == nil {
					s.actions = append(s.actions, file.Action)
				}
				s.outcome[file.Action] = err
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// findClashes returns the actions with an output that is, holds or lies in another's.
func findClashes(actions []*analysis.Action) map[*analysis.Action]error {
	clashes := map[*analysis.Action]error{}
	refuse := func(a, b *analysis.Action, problem string) {
		err := fmt.Errorf("%s: %s: %s %s (%s); rename one of them", a.Owner.Position, a.Owner.Label, problem, b.Owner.Label, b.Owner.Position)
		clashes[a], clashes[b] = err, err
	}
	makers := make(map[string]*analysis.Action, 3*len(actions))
	for _, action := range actions {
		for _, output := range action.Outputs {
			if other := makers[output.Path]; other != nil {
				refuse(action, other, fmt.Sprintf("its output %s is also an output of", output.Path))
			}
			makers[output.Path] = action
		}
	}
	for _, action := range actions {
		for _, output := range action.Outputs {
			for above := output.Path; strings.Contains(above, "/"); {
				above = above[:strings.LastIndexByte(above, '/')]
				if other := makers[above]; other != nil && clashes[action] == nil {
					refuse(other, action, fmt.Sprintf("its output %s would have to hold the outputs of", above))
				}
			}
		}
	}
	return clashes
}
