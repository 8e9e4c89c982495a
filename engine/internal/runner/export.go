package runner

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Export publishes synced copies of the outcomes' outputs in dir, laid out as
// in root, with a SHA256SUMS file. dir is new, empty, or an earlier export.
func Export(ctx context.Context, outcomes []Outcome, root, dir string) error {
	if len(outcomes) == 0 {
		return fmt.Errorf("--out: the patterns gave no artifact to copy, so %s is left as it is; name a target that makes one", dir)
	}
	plan := new(tree.Plan)
	options := disk.Options{LinkCopies: true}
	for _, outcome := range outcomes {
		options.Private = options.Private || outcome.Private
		if err := addVerified(plan, outcome, root); err != nil {
			return err
		}
	}
	listing, err := tree.Artifact{Folder: plan}.List()
	if err != nil {
		return err
	}
	if err := plan.Add(action.SumsFile, tree.Bytes(listing.Lines()), "--out"); err != nil {
		return err
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	options.Sync, options.Replace = true, isExport(dir)
	if _, err := disk.Publish(ctx, tree.Artifact{Folder: plan}, dir, options); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return nil
}

// addVerified plans the copy of one target's outputs. The workspace is no longer
// locked, so each copy is held against the digest that the build reported.
func addVerified(plan *tree.Plan, outcome Outcome, root string) error {
	for _, output := range outcome.Outputs.List() {
		artifact, err := tree.Open(output)
		if err != nil {
			return err
		}
		listing, err := artifact.List()
		if err != nil {
			return err
		}
		if output == outcome.Outputs.Artifact && listing.Digest() != outcome.Digest {
			return changedMeanwhile(output)
		}
		base := filepath.ToSlash(output[len(root)+1:])
		for i, entry := range artifact.Entries() {
			content := entry.Source.Verified(listing[i].Sum, changedMeanwhile(output))
			if err := plan.Add(path.Join(base, entry.Path), content.WithSum(listing[i].Sum), output); err != nil {
				return err
			}
		}
	}
	return nil
}

func changedMeanwhile(output string) error {
	return fmt.Errorf("%s changed while it was copied; build again", output)
}

// isExport reports whether dir holds exactly what its SHA256SUMS lists, so that
// replacing it loses nothing of the user's.
func isExport(dir string) bool {
	sums, err := os.ReadFile(filepath.Join(dir, action.SumsFile))
	if err != nil {
		return false
	}
	listing, err := listFolder(dir)
	if err != nil {
		return false
	}
	listed := slices.DeleteFunc(listing, func(item tree.Item) bool { return item.Path == action.SumsFile })
	// A folder of somebody's releases has such a file too, but not our reports.
	ours := len(listed) == 0 || bytes.Contains(sums, []byte(action.ReportSuffix+"\n"))
	return ours && bytes.Equal(sums, listed.Lines())
}

// listFolder refuses a folder with a link or an empty folder in it, which no export has and no listing would show.
func listFolder(dir string) (tree.Listing, error) {
	plan, err := tree.ReadFolder(dir)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." && !entry.Type().IsRegular() && (!entry.IsDir() || !plan.HasFolder(name)) {
			return disk.ErrNotOurs
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return tree.Artifact{Folder: plan}.List()
}
