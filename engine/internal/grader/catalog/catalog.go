// Package catalog finds the tasks of a bundle or a dataset, and the home that a user names.
package catalog

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
)

// Catalog lists the tasks of one artifact.
type Catalog struct {
	IsDataset bool // IsDataset is false for a bundle.

	artifact string
	scripts  map[string]string   // scripts has the path of each verify.py, by ENV/TASK.
	byTask   map[string][]string // byTask has the full names, by TASK alone.
}

// Open takes the folder of a bundle, of a dataset, or of one task of a dataset.
func Open(artifact string) (*Catalog, error) {
	folder, err := filepath.Abs(artifact)
	if err != nil {
		return nil, err
	}
	c := &Catalog{artifact: artifact, scripts: map[string]string{}, byTask: map[string][]string{}}
	files := os.DirFS(folder)
	glob := func(pattern string) []string {
		matches, _ := fs.Glob(files, pattern) // The only error is that of a bad pattern.
		return matches
	}
	envs := glob("envs/*/app.json")
	if len(envs) > 0 {
		for _, script := range glob("artifacts/*-check/verify.py") {
			c.add(parentName(envs[0]), strings.TrimSuffix(parentName(script), "-check"), filepath.Join(folder, script))
		}
		return c, nil
	}
	c.IsDataset = true
	// The folder is one task, or has a folder for each, or has splits that do.
	patterns := []string{"tests/verify.py", "*/tests/verify.py"}
	// A folder of several datasets is laid out like splits, but there each has a README of its own.
	if len(glob("*/README.md")) == 0 {
		patterns = append(patterns, "*/*/tests/verify.py")
	}
	for _, pattern := range patterns {
		for _, script := range glob(pattern) {
			onDisk := filepath.Join(folder, script)
			if env, task, isOurs := strings.Cut(filepath.Base(filepath.Dir(filepath.Dir(onDisk))), "--"); isOurs {
				c.add(env, task, onDisk)
			}
		}
		if len(c.scripts) > 0 {
			return c, nil
		}
	}
	return nil, fmt.Errorf("%s is not a bundle or a dataset; name the output of a desktop_env or a harbor_dataset", artifact)
}

func parentName(name string) string { return path.Base(path.Dir(name)) }

func (c *Catalog) add(env, task, script string) {
	c.scripts[env+"/"+task] = script
	c.byTask[task] = append(c.byTask[task], env+"/"+task)
}

// Names lists the tasks, each as ENV/TASK.
func (c *Catalog) Names() []string { return slices.Sorted(maps.Keys(c.scripts)) }

// Resolve gives a task's full name. It takes ENV/TASK, a dataset's folder name ENV--TASK,
// TASK if only one environment has it, or nothing if there is only one task.
func (c *Catalog) Resolve(name string) (string, error) {
	if full := strings.Replace(name, "--", "/", 1); c.scripts[full] != "" {
		return full, nil
	}
	candidates := c.byTask[name]
	if name == "" {
		candidates = c.Names()
	}
	switch {
	case len(c.scripts) == 0:
		return "", fmt.Errorf("%s has no graded task; list one in the environment's `tasks`", c.artifact)
	case len(candidates) == 0:
		return "", fmt.Errorf("%s has no graded task %q; use one of %s", c.artifact, name, text.List(c.Names()))
	case len(candidates) > 1:
		return "", fmt.Errorf("%s has the tasks %s; name one", c.artifact, text.List(candidates))
	}
	return candidates[0], nil
}

// Task reads the task of a name that Resolve takes.
func (c *Catalog) Task(name string) (*grader.Task, error) {
	full, err := c.Resolve(name)
	if err != nil {
		return nil, err
	}
	t, err := grader.ReadTask(c.scripts[full])
	if err != nil {
		return nil, err
	}
	// The formats before 3 do not hold the name.
	t.Name = path.Base(full)
	return t, nil
}
