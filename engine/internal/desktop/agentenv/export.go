package agentenv

import (
	"cmp"
	"context"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/environment"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// Export is desktop_capture and desktop_env in one step, without a workspace.
type Export struct {
	app.CaptureSpec
	Name       string
	PackageURL *apt.URLSpec
	Tasks      []*task.Task
}

// Run publishes the bundle of the capture in one folder as another, which must
// be new or empty, and returns the bundle's digest. A failure leaves nothing.
func (e Export) Run(ctx context.Context, captureFolder, destination string) (*action.Result, tree.Sum, error) {
	result, err := e.plan(ctx, captureFolder)
	if err != nil {
		return nil, tree.Sum{}, err
	}
	listing, err := disk.Publish(ctx, result.Artifact, destination, disk.Options{Sync: true, Private: result.Private})
	return result, listing.Digest(), err
}

func (e Export) plan(ctx context.Context, captureFolder string) (*action.Result, error) {
	recording, err := capture.Open(captureFolder)
	if err != nil {
		return nil, err
	}
	e.Style, e.Findings = hint.Flags, cmp.Or(e.Findings, new(finding.List))
	application, err := app.FromCapture(ctx, recording, e.CaptureSpec)
	if err != nil {
		return nil, err
	}
	if err := application.Install.Locate(e.PackageURL, e.Style); err != nil {
		return nil, err
	}
	env, err := environment.New(ctx, application, environment.Options{Name: e.Name, Tasks: e.Tasks, Style: e.Style, Findings: e.Findings})
	if err != nil {
		return nil, err
	}
	result, err := Plan(env)
	return result, cmp.Or(err, e.Findings.Err())
}
