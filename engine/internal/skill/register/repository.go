package register

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
)

// remoteAddress matches both "https://user@host:443/path" and "user@host:path".
var remoteAddress = regexp.MustCompile(`^(?:\w[\w+]*://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/]*@)?([^/:]{2,}):/?)(.+?)(?:\.git)?/*$`)

// repositoryOf names the repository that a skill's folder belongs to, or is "" if there is none.
// All clones and worktrees have one name, if there is a remote called origin.
func repositoryOf(ctx context.Context, folder string) string {
	// Bazel's outputs lie outside the workspace, which `bazel run` names. Links are not
	// resolved, for the same reason: bazel-bin is one.
	start, err := filepath.Abs(cmp.Or(os.Getenv("BUILD_WORKSPACE_DIRECTORY"), folder))
	if err != nil {
		return ""
	}
	checkout := nearestWith(start, ".git")
	if checkout == "" {
		if workspace := nearestWith(start, "MODULE.bazel", "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE"); workspace != "" {
			return disk.FollowLinks(workspace)
		}
		return ""
	}
	// The scheme and the user, who may come with a token, are left out.
	if parts := remoteAddress.FindStringSubmatch(git(ctx, checkout, "config", "remote.origin.url")); parts != nil {
		return strings.ToLower(parts[1] + parts[2] + "/" + parts[3])
	}
	shared := git(ctx, checkout, "rev-parse", "--path-format=absolute", "--git-common-dir")
	return disk.FollowLinks(filepath.Clean(cmp.Or(strings.TrimSuffix(shared, "/.git"), checkout)))
}

func nearestWith(folder string, names ...string) string {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if slices.ContainsFunc(names, func(name string) bool { _, err := os.Lstat(filepath.Join(folder, name)); return err == nil }) {
			return folder
		}
	}
	return ""
}

// git returns "" if Git is absent or has no answer.
func git(ctx context.Context, checkout string, args ...string) string {
	output, _ := exec.CommandContext(ctx, "git", append([]string{"-C", checkout}, args...)...).Output()
	return strings.TrimSpace(string(output))
}
