package agentenv

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// Task is a task as a bundle holds it.
type Task struct {
	*grader.Task
	Prompt string
	Entry  Entry
}

// OpenTask reads a task of the bundle in a folder. An empty name stands for its only task, and a family's for its first variant.
func OpenTask(bundle, name string) (*Task, error) {
	tasks, err := catalog.Open(bundle)
	if err != nil {
		return nil, err
	}
	entry, err := EntryOf(bundle, name)
	if err != nil {
		return nil, err
	}
	read, err := tasks.Task(entry.Name)
	if err != nil {
		return nil, err
	}
	if entry, err = EntryOf(bundle, read.Name); err != nil {
		return nil, err
	} else if entry.Prompt != "" {
		return &Task{read, entry.Prompt, entry}, nil
	}
	prompt, err := readPrompt(filepath.Join(bundle, stepsPath(read.Name)))
	return &Task{read, prompt, entry}, err
}

func readPrompt(file string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	var steps []map[string]any
	if err := text.ParseJSON(data, &steps); err != nil {
		return "", fmt.Errorf("%s: %w; build the bundle again", file, err)
	}
	for _, step := range steps {
		if step["type"] == promptStep {
			return check.Member[string](step, "prompt"), nil
		}
	}
	return "", fmt.Errorf("%s has no %s step; build the bundle again", file, promptStep)
}
