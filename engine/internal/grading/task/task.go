// Package task reads tasks, proves them against the seed of their environment,
// drafts them from a change, and grades a home folder. It knows no harness.
package task

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// Placeholder starts the prompt of a draft, which must be rewritten before it builds.
const Placeholder = "REPLACE:"

// maxFileSize is the size of the largest task file that is read.
const maxFileSize = 8 << 20

// Task is a prompt, its checks, and the states to prove them on.
type Task struct {
	Name, Prompt string
	Checks       []check.Check

	Label string // of its target, or else empty
	File  string // the task file that it was read from, or else empty

	// The end state is Solution and Deletes laid over the seed, or else a checkpoint.
	Solution        *tree.Plan
	Deletes         tree.Patterns
	EndCheckpoint   string
	StartCheckpoint string

	NearMisses      *tree.Plan // paths are <near miss>/<path below the home>
	NearCheckpoints []string

	Strict   bool
	Volatile []string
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
		Name   string           `json:"name"`
		Prompt string           `json:"prompt"`
		Checks []map[string]any `json:"checks"`
	}
	if err := text.ParseJSON(data, &file); err != nil {
		return fmt.Errorf("%w; a task file is an object with `name`, `prompt` and `checks`", err)
	}
	return t.define(file.Name, file.Prompt, file.Checks)
}

func (t *Task) define(name, prompt string, checks []map[string]any) error {
	t.Name, t.Prompt = name, strings.TrimSpace(text.Newlines(prompt))
	if err := portable.CheckName(name); err != nil {
		return fmt.Errorf("%w; rename the task (a desktop_task has `task_name` for that)", err)
	}
	switch {
	case t.Prompt == "":
		return errors.New("the prompt is empty; say what the agent should do")
	case strings.HasPrefix(t.Prompt, Placeholder):
		return errors.New("the prompt is still the draft's placeholder; say what the agent should do")
	case len(checks) == 0 || len(checks) > check.MaxPerTask:
		return fmt.Errorf("it has %d checks; give 1 to %d", len(checks), check.MaxPerTask)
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
		if first, taken := positions[c.ID]; taken {
			return fmt.Errorf("checks %d and %d both have the id %q; give one another `id`", first, i+1, c.ID)
		}
		positions[c.ID] = i + 1
		t.Checks = append(t.Checks, c)
	}
	return nil
}

func (t *Task) hasSolution() bool { return t.Solution != nil || len(t.Deletes) > 0 }

// offer shows a guard the way that this task's checks are written.
func (t *Task) offer(guard check.Check) string {
	written := guard.Starlark()
	if t.File != "" {
		written = guard.JSON()
	}
	return "Add this guard to `checks`:\n    " + written + ","
}
