package runner

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// maxDigestBytes is more than a digest file holds.
const maxDigestBytes = 100

// unlistedOutputs finds the outputs in a root that has no inventory, as an earlier release left it.
// A target's outputs vouch for each other: its digest stands beside its report, and is that of its artifact.
func unlistedOutputs(folder string) (ours []string) {
	if disk.IsFile(filepath.Join(folder, action.SumsFile)) {
		return nil // --out wrote these copies for the user to keep.
	}
	children, _ := os.ReadDir(folder)
	var paths []string
	for _, child := range children {
		paths = append(paths, folder+string(filepath.Separator)+child.Name())
	}
	for _, path := range paths {
		if target, isDigest := strings.CutSuffix(path, ".digest"); isDigest {
			ours = append(ours, outputsOf(target, paths)...)
		}
	}
	for i, child := range children {
		_, err := os.Lstat(filepath.Join(paths[i], ownFolder))
		if isAnotherRoot := err == nil; child.IsDir() && !isAnotherRoot && !slices.Contains(ours, paths[i]) {
			ours = append(ours, unlistedOutputs(paths[i])...)
		}
	}
	return ours
}

func outputsOf(target string, siblings []string) []string {
	written, _ := tree.File(target + ".digest").Read(maxDigestBytes)
	digest, err := tree.ParseSum(strings.TrimSpace(string(written)))
	if err != nil || !disk.IsFile(target+action.ReportSuffix) {
		return nil
	}
	outputs := []string{target + ".digest", target + action.ReportSuffix}
	// A skill's folder has the skill's name, and any other artifact its target's.
	candidates := []string{target, target + ".mcpb"}
	report, _ := os.ReadFile(target + action.ReportSuffix)
	for _, sibling := range siblings {
		if disk.IsFile(filepath.Join(sibling, "SKILL.md")) && bytes.Contains(report, []byte(`"name": "`+filepath.Base(sibling)+`"`)) {
			candidates = append(candidates, sibling)
		}
	}
	for _, artifact := range candidates {
		if files := filesIfDigestIs(digest, artifact); files != nil {
			return slices.Concat(outputs, []string{artifact}, files)
		}
	}
	// The artifact was edited, so nothing tells a folder's files from the user's. A build sets them all aside.
	return append(outputs, candidates...)
}

func filesIfDigestIs(digest tree.Sum, path string) []string {
	artifact, err := tree.Open(path)
	if err != nil {
		return nil
	}
	listing, _ := artifact.List()
	listing = slices.DeleteFunc(listing, func(item tree.Item) bool { return disk.IsLitter(item.Path) })
	if listing.Digest() != digest {
		return nil
	}
	var files []string
	for _, item := range listing {
		files = append(files, strings.TrimSuffix(path+"/"+item.Path, "/"))
	}
	return files
}
