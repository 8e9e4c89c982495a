package action

import (
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

// RunInPlace runs an action for Bazel, which removes the outputs of a failed
// action itself. It returns the action's warnings.
func RunInPlace(ctx context.Context, request *Request) ([]string, error) {
	result, err := Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	listing, _, err := result.Write(ctx, request.Outputs)
	if i := slices.IndexFunc(listing, isNotASCII); i >= 0 && request.expectASCIINames {
		result.Warnings = append(result.Warnings, fmt.Sprintf(
			`%s: a disk or remote cache of this Bazel would garble the name %q; add tags = ["no-cache"], or use Bazel 9.1 or later`,
			request.Label, listing[i].Path))
	}
	return result.Warnings, Blame(request.Label, err)
}

func isNotASCII(item tree.Item) bool { return utf8.RuneCountInString(item.Path) != len(item.Path) }

// Write puts the artifact, its digest and its report in place. It returns the
// artifact's listing and the report.
func (r *Result) Write(ctx context.Context, outputs Outputs) (tree.Listing, []byte, error) {
	options := tree.Options{Private: r.Private}
	listing, err := tree.Write(ctx, r.Artifact, outputs.Artifact, options)
	if err != nil {
		return nil, nil, err
	}
	report, err := r.ReportJSON()
	if err != nil {
		return nil, nil, err
	}
	digest := tree.Text(listing.Digest().String() + "\n")
	if _, err := tree.Write(ctx, tree.Artifact{File: digest}, outputs.Digest, options); err != nil {
		return nil, nil, err
	}
	_, err = tree.Write(ctx, tree.Artifact{File: tree.Bytes(report)}, outputs.Report, options)
	return listing, report, err
}
