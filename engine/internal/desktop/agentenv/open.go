package agentenv

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
	"github.com/agentpack/rules_agentpack/engine/internal/task/verifier"
)

// Task is a task as a bundle holds it.
type Task struct {
	Name, Prompt string
	task.Rubric
	Script string // This is the path of its verifier.
}

// Grade scores a home folder. Only a task with a Python check needs Python for that.
func (t *Task) Grade(ctx context.Context, folder string, owned []string) (grade task.Grade, err error) {
	home, err := match.ReadHome(folder, owned)
	switch {
	case err != nil:
	case len(t.Scripts) > 0:
		grade, err = verifier.Run(ctx, t.Script, folder)
	default:
		grade = t.Rubric.Grade(home)
	}
	grade.Task = t.Name
	return grade, err
}

// OpenTask reads a task of the bundle in a folder. An empty name stands for its only task.
func OpenTask(bundle, name string) (*Task, error) {
	names, err := namesIn(bundle)
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, fmt.Errorf("%s has no graded task; list one in the environment's `tasks`", bundle)
	case name == "" && len(names) > 1:
		return nil, fmt.Errorf("%s has the tasks %q; name one with --task", bundle, names)
	case name == "":
		name = names[0]
	case !slices.Contains(names, name):
		return nil, fmt.Errorf("%s has no graded task %q; use one of %q", bundle, name, names)
	}
	file := filepath.Join(bundle, verifierPath(name))
	script, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	embedded, err := verifier.Read(string(script))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	prompt, err := readPrompt(filepath.Join(bundle, stepsPath(name)))
	return &Task{Name: name, Prompt: prompt, Rubric: embedded.Rubric, Script: file}, err
}

func namesIn(bundle string) ([]string, error) {
	if info, err := os.Stat(filepath.Join(bundle, "tasks")); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a bundle, as it has no tasks folder; name the output of a desktop_env", bundle)
	}
	folders, err := os.ReadDir(filepath.Join(bundle, "artifacts"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, folder := range folders {
		if name, ok := strings.CutSuffix(folder.Name(), artifactSuffix); ok {
			names = append(names, name)
		}
	}
	return names, err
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
