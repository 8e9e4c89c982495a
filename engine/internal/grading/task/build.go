package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

// Env is what tasks need to know of their environment.
type Env struct {
	Name, Title, Package string
	Owned                []string // paths below the home that data/get returns
	Seed                 *tree.Plan
	// Checkpoints is the recording from the seed's checkpoint on; empty for a declared app.
	Checkpoints []Checkpoint
	// Identity lists texts of the recording machine, which the computer will not have.
	Identity []string
	// Scrub, if set, treats a solution's file as the seed's files were treated.
	Scrub func(path string, source tree.Source) (tree.Source, error)
}

// Checkpoint is a moment of a recording.
type Checkpoint struct {
	Name string
	// Rewind is how many of the checkpoints just before this one were undone
	// before its work began: its parent is at index-1-Rewind.
	Rewind int
	// Home gives the owned files, treated as the seed's were. It is called at most once.
	Home func() (Home, error)
}

// Output is what proved tasks add to a bundle and its report.
type Output struct {
	Files       []tree.Entry // by path in the bundle
	README      string       // Markdown, in sections of level 2
	Reports     []Report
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

// Build proves every task and plans their files. Without tasks, its output is empty.
func Build(ctx context.Context, env Env, tasks []*Task) (*Output, error) {
	out := &Output{Reports: []Report{}}
	timeline := newTimeline(env, tasks)
	for i, task := range tasks {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if first := slices.IndexFunc(tasks, func(other *Task) bool { return other.Name == task.Name }); first < i {
			return nil, task.blame(fmt.Errorf("%s is named %q too; rename one", tasks[first].origin(), task.Name))
		}
		proof, err := prove(env, timeline, task)
		if err == nil {
			err = out.addTask(env, task, proof.report)
		}
		if err != nil {
			return nil, task.blame(err)
		}
		for _, warning := range proof.warnings {
			out.Warnings = append(out.Warnings, task.blame(warning).Error())
		}
		out.Limitations = append(out.Limitations, proof.limitations...)
		if !namesApp(task.Prompt, env) {
			out.Limitations = append(out.Limitations, fmt.Sprintf(
				"The prompt of task %s does not name the application, so an agent may use another.", task.Name))
		}
	}
	out.addEval(env, tasks)
	return out, nil
}

func (t *Task) origin() string {
	if t.Label != "" {
		return t.Label
	}
	return t.File
}

func namesApp(prompt string, env Env) bool {
	return slices.ContainsFunc([]string{env.Title, env.Name, env.Package}, func(name string) bool {
		return name != "" && strings.Contains(strings.ToLower(prompt), strings.ToLower(name))
	})
}
