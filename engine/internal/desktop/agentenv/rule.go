package agentenv

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/task"
	"github.com/agentpack/rules_agentpack/engine/internal/text/hint"
)

// ruleSpec is what rules/private/desktop_env.bzl sends. One of Declared and
// Recorded is set.
type ruleSpec struct {
	EnvName    string           `json:"env_name"`
	Declared   *app.Spec        `json:"declared"`
	Recorded   *app.CaptureSpec `json:"recorded"`
	PackageURL *apt.URLSpec     `json:"package_url"`
	Tasks      []task.Spec      `json:"tasks"`
}

// Build is the builder of desktop_env.
func Build(ctx context.Context, request *action.Request) (*action.Result, error) {
	var spec ruleSpec
	if err := request.Spec(&spec); err != nil {
		return nil, err
	}
	application, err := spec.application(ctx, request)
	if err != nil {
		return nil, err
	}
	tasks, err := task.FromRules(spec.Tasks, request)
	if err != nil {
		return nil, err
	}
	return Plan(ctx, application, Options{Name: spec.EnvName, Tasks: tasks})
}

func (s *ruleSpec) application(ctx context.Context, request *action.Request) (*app.App, error) {
	set := request.Set("app")
	files, err := set.Plan()
	if err != nil {
		return nil, err
	}
	if deb := request.Set("deb").Inputs; len(deb) > 0 && s.PackageURL != nil {
		source := deb[0].Source()
		s.PackageURL.Deb = &source
	}
	switch {
	case s.Recorded != nil:
		return s.recorded(ctx, files, set.Owner)
	case s.Declared == nil:
		return nil, errors.New("the action names no application; use the engine of the same release as the rules")
	}
	for i := range s.Declared.Sources {
		for _, key := range request.Set(fmt.Sprintf("key %d", i)).Inputs {
			s.Declared.Sources[i].Key = key.Source()
		}
	}
	application, err := app.Declare(ctx, *s.Declared, files, s.PackageURL)
	return application, action.Blame(set.Owner, err)
}

func (s *ruleSpec) recorded(ctx context.Context, files *tree.Plan, label string) (*app.App, error) {
	recording, err := capture.Read(files)
	if err != nil {
		return nil, action.Blame(label, err)
	}
	application, err := app.FromCapture(ctx, recording, *s.Recorded)
	if err != nil {
		return nil, action.Blame(label, err)
	}
	if s.PackageURL != nil {
		if err := application.Install.Describe(s.PackageURL, false); err != nil {
			return nil, action.Blame(s.PackageURL.Label, err)
		}
	}
	return application, application.Install.Locate(s.PackageURL, hint.Attributes)
}
