package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Proved is a task that has passed its proof. It is all that an output for any
// harness needs in order to ship the task.
type Proved struct {
	Name, Prompt string
	// Family is the name of the task of which this one is a variant, or else empty.
	Family   string
	Metadata map[string]string
	grader.Rubric
	Solution Solution
	Report   Report
	// Shipped has the files and keys of every state that an output holds: the solution, its alternatives and the idle state.
	Shipped Solution
	// Findings takes what is found about the task later, under the task's own policy.
	Findings *finding.List

	task *Task
}

// Blame attributes an error to the task's target and file.
func (p *Proved) Blame(err error) error { return p.task.blame(err) }

// Solution is a correct end state, as a change to the seed.
type Solution struct {
	Files   []tree.Entry      // by path below the home
	Deleted []string          // files, and then folders
	Folders []string          // to make, even if they stay empty
	Dconf   map[string]string // full key to GVariant text
}

// Proofs is the outcome of proving the tasks of one environment.
type Proofs struct {
	Tasks       []*Proved
	Limitations []string
}

// Report is the evidence for one task.
type Report struct {
	Name           string   `json:"name"`
	Checks         int      `json:"checks"`
	Strict         bool     `json:"strict"`
	EndCheckpoint  *string  `json:"end_checkpoint"` // null for a solution given as files
	FailingOnSeed  []string `json:"failing_on_seed"`
	NearCheckpoint *string  `json:"near_checkpoint"` // the first one
	FailingOnNear  []string `json:"failing_on_near"` // on any near miss
	// NearMisses lists the wrong cases of every kind, and the idle state.
	NearMisses []NearMiss `json:"near_misses"`
	RightCases []string   `json:"right_cases"`
	// These count the wrong end states that the build saw fail, the seed included.
	CheatsTried  int `json:"cheats_tried"`
	CheatsCaught int `json:"cheats_caught"`
	// Changed and Ignored say what matches_solution asks for, and what it leaves free.
	Changed []string `json:"changed"`
	Ignored []string `json:"ignored"`

	// Family and Values are set for a variant.
	Family   string            `json:"family,omitempty"`
	Values   map[string]string `json:"values,omitempty"`
	Metadata map[string]string `json:"metadata,omitempty"`
}

// NearMiss names an almost correct edit and the checks that reject it.
type NearMiss struct {
	Name    string   `json:"name"`
	Failing []string `json:"failing"`
}

// Prove proves every task against the environment's seed. Its error names each task that fails.
func Prove(ctx context.Context, env snapshot.Env, tasks []*Task, findings *finding.List) (*Proofs, error) {
	out := new(Proofs)
	timeline := newTimeline(env, tasks)
	offersRefusal := slices.ContainsFunc(tasks, func(t *Task) bool { return t.Infeasible })
	var faults []error
	for i, task := range tasks {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		own, err := findings.For(task.origin(), task.Policy)
		p := newProof(env, timeline, task, own)
		p.offersRefusal = offersRefusal
		switch first := slices.Index(timeline.taskNames, task.Name); {
		case task.fault != nil:
			err = task.fault
		case first < i:
			err = fmt.Errorf("%s is named %q too; rename one", tasks[first].origin(), task.Name)
		case err == nil:
			err = p.run()
		}
		if err != nil {
			faults = append(faults, task.blame(err))
			continue
		}
		out.Tasks = append(out.Tasks, &Proved{
			Name: task.Name, Prompt: task.fullPrompt(offersRefusal), Rubric: p.rubric, Solution: p.end.solution(task.Deletes), Report: p.report, task: task,
			Shipped: p.shipped(), Findings: own, Family: task.Family, Metadata: task.Metadata,
		})
		out.Limitations = append(out.Limitations, p.limitations...)
		if !namesApp(task.Prompt, env) {
			out.Limitations = append(out.Limitations, fmt.Sprintf(
				"The prompt of task %s does not name the application, so an agent may use another.", task.Name))
		}
	}
	return out, errors.Join(faults...)
}

func (p *proof) shipped() Solution {
	all := Solution{Dconf: map[string]string{}}
	for _, s := range p.statesOf(Alternative, Idle) {
		own := s.solution(nil)
		all.Files = append(all.Files, own.Files...)
		for key, value := range own.Dconf {
			// Each state's value of a key has a line of its own.
			all.Dconf[key] += value + "\n"
		}
	}
	return all
}

func (t *Task) origin() string { return cmp.Or(t.Label, t.File) }

func namesApp(prompt string, env snapshot.Env) bool {
	return slices.ContainsFunc([]string{env.Title, env.Name, env.Package}, func(name string) bool {
		return name != "" && strings.Contains(strings.ToLower(prompt), strings.ToLower(name))
	})
}
