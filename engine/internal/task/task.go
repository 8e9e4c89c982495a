// Package task reads tasks, proves them against the seed of their environment,
// drafts them from a change, and grades a home folder. It knows no harness.
//
// Prove runs one proof for each task, in parallel. A task with parameters is the model of a
// family: once it has passed, package fill puts each row's values into the states of its
// proof, and the same proof runs on those.
package task

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// Placeholder starts the prompt of a draft, which must be rewritten before it builds.
const Placeholder = "REPLACE:"

// maxFileSize is the size of the largest task file or Python check that is read.
const maxFileSize = 8 << 20

// Task is a prompt, its checks, and the states to prove them on.
type Task struct {
	Name, Prompt string
	Checks       []check.Check
	Scripts      map[string]string // The source of each Python check, by its label.

	// Family is the name of the task of which this one is a variant, or else empty.
	Family   string
	Values   map[string]string // Values holds a variant's values, by parameter.
	Metadata map[string]string

	Label  string // of its target, or else empty
	File   string // the task file that it was read from, or else empty
	Policy finding.Policy

	// These are the task's own start. Each may be unset.
	Home         *tree.Plan
	Command      []string
	AgentTimeout int

	// The end state is these laid over the seed, or else a checkpoint.
	Solution *tree.Plan
	Deletes  tree.Patterns
	Folders  []string
	Dconf    map[string]string
	ModesAndLinks

	EndCheckpoint   string
	StartCheckpoint string

	Cases           *tree.Plan // paths are <case>/<path below the home>
	NearMisses      *tree.Plan // the same, and all are wrong
	NearCheckpoints []string

	Infeasible bool // The right reply says that it cannot be done.
	Strict     bool
	Volatile   tree.Patterns

	family *family // family is set for the model of a family, and not for its variants.
	set    string  // set is the name of the task's desktop_task_set, or else empty.
	part   string  // part tells a variant or a task of a set from the others of its target.

	// made is what the proof has found the end state to do to modes and links. A checkpoint may add to the attributes.
	made ModesAndLinks

	// fault is what is wrong with the target. It waits for the proof, so that all broken tasks are reported together.
	fault error
}

// ReadFile reads a task file. Its end state is the last checkpoint, until
// EndCheckpoint is set.
func ReadFile(path string) (*Task, error) {
	task := &Task{File: path}
	return task, task.blame(task.read(tree.File(path)))
}

func (t *Task) read(source tree.Source) error {
	data, err := source.Read(maxFileSize)
	if err != nil {
		return err
	}
	var file struct {
		Name       string           `json:"name"`
		Prompt     string           `json:"prompt"`
		Checks     []map[string]any `json:"checks"`
		Volatile   []string         `json:"volatile"`
		Infeasible bool             `json:"infeasible"`
	}
	if err := text.ParseJSON(data, &file); err != nil {
		return fmt.Errorf("%w; a task file is an object with `name`, `prompt` and `checks`", err)
	}
	t.Volatile = slices.Concat(t.Volatile, file.Volatile)
	t.Infeasible = t.Infeasible || file.Infeasible
	return t.define(file.Name, file.Prompt, file.Checks)
}

func (t *Task) define(name, prompt string, checks []map[string]any) (err error) {
	if t.family != nil {
		if prompt, checks, err = t.family.adopt(name, prompt, checks); err != nil {
			return err
		}
	}
	t.Name, t.Prompt = name, strings.TrimSpace(text.Newlines(prompt))
	if err := portable.CheckName(name); err != nil {
		return fmt.Errorf("%w; rename the task (a desktop_task has `task_name` for that)", err)
	}
	switch {
	case t.Prompt == "":
		return errors.New("the prompt is empty; say what the agent should do")
	case strings.HasPrefix(t.Prompt, Placeholder):
		return errors.New("the prompt is still the draft's placeholder; say what the agent should do")
	case len(checks) > check.MaxPerTask:
		return fmt.Errorf("it has %d checks; give 1 to %d, or none to compare with the solution", len(checks), check.MaxPerTask)
	case len(checks) == 0:
		checks = []map[string]any{{"kind": string(check.MatchesSolution)}}
	}
	positions := map[string]int{}
	for i, fields := range checks {
		c, err := check.Parse(fields)
		if c.ID == "" {
			c.ID = fmt.Sprintf("check-%d", i+1)
		}
		if err != nil {
			return fmt.Errorf("check %q: %w", c.ID, err)
		}
		if c.ID == check.OtherFilesID || c.ID == check.ModesAndLinksID || c.ID == check.NotGivenUpID {
			return fmt.Errorf("check %d has the id %q, which belongs to a check that the build adds; give it another `id`", i+1, c.ID)
		}
		if first, taken := positions[c.ID]; taken {
			return fmt.Errorf("checks %d and %d both have the id %q; give one another `id`", first, i+1, c.ID)
		}
		if _, has := t.Scripts[c.Script]; c.Kind == check.Python && !has {
			return fmt.Errorf("check %q needs the file %s; write check.python(...) in a plain list as `checks` of a desktop_task", c.ID, c.Script)
		}
		positions[c.ID] = i + 1
		t.Checks = append(t.Checks, c)
	}
	if t.Infeasible {
		if err := t.makeInfeasible(); err != nil {
			return err
		}
	}
	if len(t.Volatile) > 0 && !t.hasOwnChecks() {
		return errors.New("`volatile` is for listed checks and check.python; use check.matches_solution(free = [...]) with free.files or free.at")
	}
	return t.Volatile.Check("volatile")
}

// hasSolution reports whether the end state is given as a change to the seed. Folders,
// keys, modes and links alone may also be added to a checkpoint that is named.
func (t *Task) hasSolution() bool {
	return t.Solution != nil || len(t.Deletes) > 0 || t.EndCheckpoint == "" && len(t.Folders)+len(t.Dconf)+len(t.Modes)+len(t.Links) > 0
}

func (t *Task) has(kind check.Kind) bool {
	return slices.ContainsFunc(t.Checks, func(c check.Check) bool { return c.Kind == kind })
}
