package action

import (
	"context"

	"github.com/agentpack/rules_agentpack/engine/internal/tree"
)

// RunInPlace runs an action for Bazel, which removes the outputs of a failed
// action itself. It returns the action's warnings.
func RunInPlace(ctx context.Context, request *Request) ([]string, error) {
	result, err := Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	_, err = result.Write(ctx, request.Outputs)
	return result.Warnings, Blame(request.Label, err)
}

// Write puts the artifact, its digest and its report in place, and returns
// their listings in that order.
func (r *Result) Write(ctx context.Context, outputs Outputs) ([3]tree.Listing, error) {
	var listings [3]tree.Listing
	var err error
	options := tree.Options{Private: r.Private}
	if listings[0], err = tree.Write(ctx, r.Artifact, outputs.Artifact, options); err != nil {
		return listings, err
	}
	digest := tree.Text(listings[0].Digest().String() + "\n")
	if listings[1], err = tree.Write(ctx, tree.Artifact{File: digest}, outputs.Digest, options); err != nil {
		return listings, err
	}
	report, err := r.ReportJSON()
	if err != nil {
		return listings, err
	}
	listings[2], err = tree.Write(ctx, tree.Artifact{File: tree.Bytes(report)}, outputs.Report, options)
	return listings, err
}
