package action

import (
	"context"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Write puts the artifact, its digest and its report in place. It returns the
// artifact's listing and the report.
func (r *Result) Write(ctx context.Context, outputs Outputs) (tree.Listing, []byte, error) {
	options := disk.Options{Private: r.Private, LinkCopies: true}
	listing, err := disk.Write(ctx, r.Artifact, outputs.Artifact, options)
	if err != nil {
		return nil, nil, err
	}
	report, err := r.encodeReport()
	if err != nil {
		return nil, nil, err
	}
	digest := tree.Text(listing.Digest().String() + "\n")
	if _, err := disk.Write(ctx, tree.Artifact{File: digest}, outputs.Digest, options); err != nil {
		return nil, nil, err
	}
	_, err = disk.Write(ctx, tree.Artifact{File: tree.Bytes(report)}, outputs.Report, options)
	return listing, report, err
}
