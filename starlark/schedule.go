package starlark

import (
	"cmp"
	"fmt"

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

func (s *schedule) flatten() []Action {
	actions := make([]Action, len(s.actions))
	for i, a := range s.actions {
		actions[i] = Action{a.Owner.Label.String(), a.Mnemonic, a.Progress, a.Args, paths(a.Inputs), paths(a.Outputs)}
	}
	return actions
}

// clash is two actions, by their index, of which the first has an output that is or holds one of the second.
type clash struct {
	first, second int
	problem       string
}

func findClashes(actions []Action) (clashes []clash) {
	makers := make(map[string]int, 3*len(actions))
	for i, action := range actions {
		for _, output := range action.Outputs {
			if other, taken := makers[output]; taken {
				clashes = append(clashes, clash{i, other, fmt.Sprintf("its output %s is also an output of", output)})
			}
			makers[output] = i
		}
	}
	for i, action := range actions {
		for _, output := range action.Outputs {
			for above := parentFolder(output); above != ""; above = parentFolder(above) {
				if other, taken := makers[above]; taken {
					clashes = append(clashes, clash{other, i, fmt.Sprintf("its output %s would have to hold the outputs of", above)})
				}
			}
		}
	}
	return clashes
}

// explain gives an error to each scheduled action that is part of a clash.
func (s *schedule) explain(clashes []clash) map[*analysis.Action]error {
	refused := map[*analysis.Action]error{}
	for _, c := range clashes {
		a, b := s.actions[c.first], s.actions[c.second]
		err := fmt.Errorf("%s: %s: %s %s (%s); rename one of them", a.Owner.Position, a.Owner.Label, c.problem, b.Owner.Label, b.Owner.Position)
		refused[a], refused[b] = cmp.Or(refused[a], err), cmp.Or(refused[b], err)
	}
	return refused
}
