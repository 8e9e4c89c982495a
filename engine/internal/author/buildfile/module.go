package buildfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
)

const (
	// ModuleFile declares a workspace's dependencies.
	ModuleFile = "MODULE.bazel"
	// RulesModule is our name in it.
	RulesModule = "rules_agentpack"
	// UnknownCheckout is what Bazel's error shows when nobody filled the path in.
	UnknownCheckout = "FILL/IN/THE/PATH/OF/YOUR/rules_agentpack/CHECKOUT"
)

// WorkspaceMarkers lists the files that make a folder a workspace.
var WorkspaceMarkers = []string{ModuleFile, "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE"}

// FindWorkspace returns the top folder of the workspace that dir is in, and dir's path from there,
// which is empty at the top. If there is no workspace, dir is the top of a new one.
func FindWorkspace(dir string) (root, below string, isNew bool, err error) {
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", "", false, err
	}
	for root = dir; FirstFile(root, WorkspaceMarkers...) == ""; root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return dir, "", true, nil
		}
	}
	return root, strings.Trim(filepath.ToSlash(strings.TrimPrefix(dir, root)), "/"), false, nil
}

// FirstFile returns the first of the names that is a file in dir, or "".
func FirstFile(dir string, names ...string) string {
	at := slices.IndexFunc(names, func(name string) bool { return disk.IsFile(filepath.Join(dir, name)) })
	if at < 0 {
		return ""
	}
	return names[at]
}

// RulesOverride tells Bazel where the rules are, since no registry has them. The source is a checkout's path, or URL#COMMIT.
func RulesOverride(root, source string) (string, error) {
	override := func(kind string, pairs ...string) string {
		lines := fmt.Sprintf("%s(\n    module_name = %q,\n", kind, RulesModule)
		for pair := range slices.Chunk(pairs, 2) {
			lines += fmt.Sprintf("    %s = %s,\n", pair[0], Literal(pair[1]))
		}
		return lines + ")\n"
	}
	if source == "" {
		return "\n# `agentpack build` needs nothing here. For Bazel, fill in the path.\n" + override("local_path_override", "path", UnknownCheckout), nil
	}
	if strings.Contains(source, "://") || strings.HasPrefix(source, "git@") {
		remote, commit, _ := strings.Cut(source, "#")
		if len(commit) != 40 || strings.Trim(commit, "0123456789abcdef") != "" {
			return "", errors.New("--rules-from needs the commit after a Git URL; write URL#COMMIT, with all 40 digits")
		}
		return override("git_override", "commit", commit, "remote", remote), nil
	}
	checkout := source
	if !filepath.IsAbs(checkout) {
		checkout = filepath.Join(root, checkout)
	}
	if !disk.IsFile(filepath.Join(checkout, "rules/defs.bzl")) {
		return "", fmt.Errorf("--rules-from %s is no checkout of %s; name the folder that holds rules/defs.bzl, or give URL#COMMIT", source, RulesModule)
	}
	return override("local_path_override", "path", filepath.ToSlash(source)), nil
}
