package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
)

// Proved is a task that has passed its proof. It is all that an output for any
// harness needs in order to ship the task.
type Proved struct {
	Name, Prompt string
	Rubric
	Solution Solution
	Report   Report

	task *Task
}

// Rubric is all that grading needs of a task.
type Rubric struct {
	Checks []check.Check `json:"checks"`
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
	Warnings    []string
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
	// NearMisses lists those of both kinds.
	NearMisses   []NearMiss `json:"near_misses"`
	CheatsTried  int        `json:"cheats_tried"`
	CheatsCaught int        `json:"cheats_caught"`
}

// NearMiss names an almost correct edit and the checks that reject it.
type NearMiss struct {
	Name    string   `json:"name"`
	Failing []string `json:"failing"`
}

// Prove proves every task against the environment's seed.
func Prove(ctx context.Context, env snapshot.Env, tasks []*Task) (*Proofs, error) {
	out := new(Proofs)
	timeline := newTimeline(env, tasks)
	for i, task := range tasks {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if first := slices.IndexFunc(tasks, func(other *Task) bool { return other.Name == task.Name }); first < i {
			return nil, task.blame(fmt.Errorf("%s is named %q too; rename one", tasks[first].origin(), task.Name))
		}
		proof, err := prove(env, timeline, task)
		if err != nil {
			return nil, task.blame(err)
		}
		out.Tasks = append(out.Tasks, &Proved{
			Name: task.Name, Prompt: task.Prompt, Rubric: Rubric{Checks: task.Checks}, Solution: proof.end.solution(), Report: proof.report, task: task,
		})
		for _, warning := range proof.warnings {
			out.Warnings = append(out.Warnings, task.blame(warning).Error())
		}
		out.Limitations = append(out.Limitations, proof.limitations...)
		if !namesApp(task.Prompt, env) {
			out.Limitations = append(out.Limitations, fmt.Sprintf(
				"The prompt of task %s does not name the application, so an agent may use another.", task.Name))
		}
	}
	return out, nil
}

func (t *Task) origin() string {
	if t.Label != "" {
		return t.Label
	}
	return t.File
}

func namesApp(prompt string, env snapshot.Env) bool {
	return slices.ContainsFunc([]string{env.Title, env.Name, env.Package}, func(name string) bool {
		return name != "" && strings.Contains(strings.ToLower(prompt), strings.ToLower(name))
	})
}
