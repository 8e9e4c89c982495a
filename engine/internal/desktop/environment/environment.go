// Package environment joins an application and its proved tasks into the value
// that each harness's output is written from.
package environment

import (
	"cmp"
	"context"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/task"
	"github.com/agentpack/rules_agentpack/engine/internal/text/hint"
)

// Environment is an application whose tasks have passed their proofs.
type Environment struct {
	App         *app.App
	Name, Title string
	Proofs      *task.Proofs
}

// Options is what desktop_env adds to an application.
type Options struct {
	Name     string // It is empty for the application's own name.
	Tasks    []*task.Task
	Style    hint.Style
	Findings *finding.List
}

// New names the environment and proves its tasks.
func New(ctx context.Context, a *app.App, options Options) (*Environment, error) {
	e := &Environment{App: a, Name: cmp.Or(options.Name, a.Name)}
	err := portable.CheckName(e.Name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; choose another", options.Style.Option("env_name"), err)
	}
	e.Title = cmp.Or(a.Title, e.Name)
	graded := a.TaskEnv()
	graded.Name, graded.Title, graded.Package = e.Name, e.Title, a.Install.Package
	e.Proofs, err = task.Prove(ctx, graded, options.Tasks)
	return e, err
}
