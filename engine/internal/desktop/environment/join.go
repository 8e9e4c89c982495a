package environment

import (
	"context"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
)

// OtherAppSpec is one of `other_apps`.
type OtherAppSpec struct {
	Declared app.Spec       `json:"declared"`
	Policy   finding.Policy `json:"policy"`
}

// joinOthers adds `other_apps` and `services` to the main application.
func (s *Spec) joinOthers(ctx context.Context, main *app.App, request *action.Request) error {
	for i := range s.OtherApps {
		prefix := fmt.Sprintf("other %d ", i)
		own := Spec{Declared: &s.OtherApps[i].Declared, AppPolicy: s.OtherApps[i].Policy}
		other, err := own.application(ctx, request, prefix)
		if err != nil {
			return err
		}
		if err := main.Join(other); err != nil {
			return fmt.Errorf("`other_apps` cannot take %s: %w", request.Set(prefix+"app").Owner, err)
		}
	}
	for i, service := range s.Services {
		srcs, state := request.Set(fmt.Sprintf("service %d srcs", i)), request.Set(fmt.Sprintf("service %d state", i))
		findings, err := request.Findings.For(srcs.Owner, service.Policy)
		if err == nil {
			err = addService(ctx, main, service, srcs, state, findings)
		}
		if err != nil {
			return action.Blame(srcs.Owner, err)
		}
	}
	return nil
}

func addService(ctx context.Context, main *app.App, service app.ServiceSpec, srcs, state *action.FileSet, findings *finding.List) (err error) {
	if service.Srcs, err = srcs.Plan(); err != nil {
		return err
	}
	files, err := state.PlanHome()
	if err != nil {
		return err
	}
	return main.AddService(ctx, service, files, findings)
}
