package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/author/dpkg"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/harbor"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/starlark"
)

func packagesLockCommand(term *terminal) *cobra.Command {
	var archive dpkg.Archive
	var out string
	cmd := &cobra.Command{
		Use:   "lock LABEL",
		Short: "Have apt resolve the packages of a dataset into a lock",
		Long: `Have apt resolve the packages of a harbor_dataset, or of one desktop_env, into a
lock for the dataset's package_lock: each file's version, path and SHA-256.

Name the sources of the base image's release. Archives drop superseded files, so
a snapshot or a mirror of your own keeps the lock usable. An application's
apt_source targets are added. Nothing is installed on this machine.`,
		Example: "  agentpack packages lock //envs:dataset --sources envs/snapshot.sources --out envs/packages.lock.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(archive.Files)+len(archive.Lines) == 0 {
				return usagef("name the distribution's repositories with --sources FILE or --source LINE")
			} else if !slices.Contains(apt.Architectures, archive.Architecture) {
				return usagef("there is no --architecture %q; choose amd64 or arm64", archive.Architecture)
			}
			request, err := packagesRequest(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if declared := request.Set(harbor.LockSet).Inputs; out == "" && len(declared) > 0 {
				out = declared[0].Path
			} else if out == "" {
				return usagef("%s has no package_lock; say with --out FILE where to write the lock, and then set that attribute", request.Label)
			}
			if err := disk.CheckReplaceable(out, "a package lock", isPackageLock); err != nil {
				return err
			}
			images, err := harbor.PackageRequests(cmd.Context(), request, archive.Architecture)
			if err != nil {
				return action.Blame(request.Label, err)
			}
			locked, err := dpkg.Resolve(cmd.Context(), archive, images, func(image string) { term.notef("Resolving %s", image) })
			if err != nil {
				return action.Blame(request.Label, err)
			}
			encoded, err := text.JSON(locked)
			if err != nil {
				return err
			}
			if _, err := disk.Publish(cmd.Context(), tree.Artifact{File: tree.Bytes(encoded)}, disk.FollowLinks(out), disk.Options{Sync: true, Replace: true}); err != nil {
				return err
			}
			return term.result(map[string]any{"path": out, "packages": len(locked.Packages)}, func() {
				term.linef("Locked %d package%s in %s", len(locked.Packages), text.Plural(len(locked.Packages)), out)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&archive.Files, "sources", nil, "take repositories from this .sources or .list `FILE`; may be repeated")
	flags.StringArrayVar(&archive.Lines, "source", nil, "take the repository of this `LINE` of a sources.list; may be repeated")
	flags.StringVar(&archive.Architecture, "architecture", "amd64", "lock for `NAME`: amd64 or arm64")
	flags.StringVar(&out, "out", "", "write the lock to `FILE` (default: the dataset's package_lock)")
	return cmd
}

var packageLockStart = regexp.MustCompile(`^\s*(\{\s*"format_version": *\d+,\s*"architecture":|$)`)

// isPackageLock also takes one that a merge has left with conflicts, and a blank file, since locking again is the way to mend those.
func isPackageLock(path string) bool {
	if _, err := lock.Read(tree.File(path)); err == nil {
		return true
	}
	start, err := unpack.Head(tree.File(path), 1<<10)
	return err == nil && packageLockStart.Match(start)
}

// packagesRequest finds the action of the one target that a pattern names.
func packagesRequest(ctx context.Context, pattern string) (*action.Request, error) {
	workspace, err := starlark.Open(".")
	if err != nil {
		return nil, err
	}
	graph, err := workspace.Analyze(ctx, []string{pattern}, starlark.Options{})
	if errors.Is(err, starlark.ErrPattern) {
		return nil, usagef("%w", err)
	} else if err != nil && strings.Contains(err.Error(), "package_lock: there is no") {
		return nil, fmt.Errorf("%w\nFor a first lock, create that file empty, or leave `package_lock` out and pass --out FILE", err)
	} else if err != nil {
		return nil, err
	}
	if len(graph.Targets) != 1 {
		return nil, usagef("%s matches %d targets; name one harbor_dataset or desktop_env", pattern, len(graph.Targets))
	}
	for _, a := range graph.Actions {
		if a.Label == graph.Targets[0].Label {
			return action.Parse(a.Args, workspace.Root())
		}
	}
	return nil, fmt.Errorf("%s is no harbor_dataset or desktop_env; name one of those", graph.Targets[0].Label)
}
