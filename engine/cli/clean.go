package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/runner"
	"github.com/agentpack/rules_agentpack/starlark"
)

func cleanCommand(term *terminal) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Remove the workspace's outputs; the next build restores them from the cache",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workspace, err := starlark.Open(".")
			if err != nil {
				return err
			}
			root, err := term.locateOutputs(workspace)
			if err != nil {
				return err
			}
			if err := os.Chdir(workspace.Root()); err != nil {
				return err
			}
			found, kept, err := runner.Clean(cmd.Context(), root, term.noteWaiting)
			if err != nil {
				return err
			}
			path, _ := filepath.Abs(root)
			return term.result(map[string]any{"path": path, "removed": found, "kept": append([]string{}, kept...)}, func() {
				switch {
				case !found:
					term.linef("nothing to remove: nothing was built in %s", path)
				case len(kept) > 0:
					term.linef("removed the outputs in %s, and kept what agentpack did not write: %s", path, text.List(kept))
				default:
					term.linef("removed %s", path)
				}
			})
		},
	}
	addOutputRoot(cmd, term)
	return cmd
}

func addOutputRoot(cmd *cobra.Command, term *terminal) {
	cmd.Flags().StringVar(&term.outputRoot, "output-root", "", "the outputs are in `DIR`, and not in the workspace's agentpack-bin")
}

// locateOutputs gives the folder of the outputs, as runner.Options.Root takes it. The
// working directory must still be the caller's.
func (t *terminal) locateOutputs(workspace *starlark.Workspace) (string, error) {
	if t.outputRoot == "" {
		return runner.OutputRoot, nil
	}
	root, err := filepath.Abs(t.outputRoot)
	if err != nil {
		return "", err
	}
	inside, err := filepath.Rel(workspace.Root(), disk.FollowLinks(root))
	switch {
	case inside == runner.OutputRoot:
		return inside, nil
	case err == nil && filepath.IsLocal(inside) && !workspace.Ignores(filepath.ToSlash(inside)):
		return "", fmt.Errorf("--output-root %s is in the workspace, where globs would find the outputs; list it in .bazelignore, or name a folder outside", t.outputRoot)
	}
	return root, nil
}

func (t *terminal) noteWaiting() { t.notef("Waiting for another build in this workspace") }
