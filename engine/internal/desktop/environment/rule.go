package environment

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// Spec is DesktopEnvInfo.spec of rules/private/desktop_env.bzl. One of Declared
// and Recorded is set.
type Spec struct {
	Label      string           `json:"label"`
	EnvName    string           `json:"env_name"`
	Declared   *app.Spec        `json:"declared"`
	Recorded   *app.CaptureSpec `json:"recorded"`
	AppPolicy  finding.Policy   `json:"app_policy"`
	PackageURL *apt.URLSpec     `json:"package_url"`
	Timeouts   app.Timeouts     `json:"timeouts"`
	Clock      string           `json:"clock"`
	Tasks      []task.Spec      `json:"tasks"`

	OtherApps []OtherAppSpec    `json:"other_apps"`
	Services  []app.ServiceSpec `json:"services"`
}

// FromRule makes the environment of a desktop_env. request has its file sets, by
// the ids that DesktopEnvInfo gives them.
func FromRule(ctx context.Context, spec Spec, request *action.Request) (*Environment, error) {
	if err := spec.Timeouts.Check(); err != nil {
		return nil, action.Blame(spec.Label, err)
	}
	application, err := spec.application(ctx, request, "")
	if err != nil {
		return nil, err
	}
	if err := spec.joinOthers(ctx, application, request); err != nil {
		return nil, err
	}
	tasks := task.FromRules(spec.Tasks, request)
	return New(ctx, application, Options{Name: spec.EnvName, Tasks: tasks, Timeouts: spec.Timeouts, Clock: spec.Clock, Findings: request.Findings})
}

// application reads the file sets whose ids start with prefix.
func (s *Spec) application(ctx context.Context, request *action.Request, prefix string) (*app.App, error) {
	set := request.Set(prefix + "app")
	plan := set.PlanHome
	if s.Recorded != nil {
		plan = set.Plan // A capture's own folder does not ship.
	}
	files, err := plan()
	if err != nil {
		return nil, err
	}
	findings, err := request.Findings.For(set.Owner, s.AppPolicy)
	if err != nil {
		return nil, action.Blame(set.Owner, err)
	}
	if deb := request.Set("deb").Inputs; len(deb) > 0 && s.PackageURL != nil {
		source := deb[0].Source()
		s.PackageURL.Deb = &source
	}
	switch {
	case s.Recorded != nil:
		s.Recorded.Findings = findings
		return s.recorded(ctx, files, set.Owner)
	case s.Declared == nil:
		return nil, errors.New("the action names no application; use the engine of the same release as the rules")
	}
	for i := range s.Declared.Sources {
		for _, key := range request.Set(fmt.Sprintf("%skey %d", prefix, i)).Inputs {
			s.Declared.Sources[i].Key = key.Source()
		}
	}
	s.Declared.Findings = findings
	application, err := app.Declare(ctx, *s.Declared, files, s.PackageURL)
	return application, action.Blame(set.Owner, err)
}

func (s *Spec) recorded(ctx context.Context, files *tree.Plan, label string) (*app.App, error) {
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
