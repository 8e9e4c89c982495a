package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/author/workspace"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

func initCommand(term *terminal) *cobra.Command {
	var options workspace.Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Make this folder a workspace, with targets for its skills, plugins and servers",
		Long: "Write MODULE.bazel, the ignore files, and a target for each skill, plugin and MCP server below this folder that has none.\n" +
			"It only adds, so it can be run again. It runs none of the repository's code, but may download a server's locked packages.",
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&options.RulesFrom, "rules-from", "", "let Bazel take the rules from `SOURCE`: a checkout's path, or URL#COMMIT")
	flags.BoolVar(&options.Example, "example", false, "also write a small example of each product, in example/ (default in an empty folder)")
	flags.BoolVar(&options.Check, "check", false, "write nothing, and fail if anything would be written")
	cmd.MarkFlagsMutuallyExclusive("check", "example")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !flags.Changed("example") && !options.Check {
			entries, _ := os.ReadDir(".") // Init reports a folder that cannot be read.
			options.Example = !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() != ".git" })
		}
		options.Findings = term.findings
		options.Progress = func(line string) { term.notef("%s", line) }
		result, err := workspace.Init(cmd.Context(), ".", options)
		if err != nil {
			return err
		}
		err = term.result(result, func() {
			for _, target := range result.Targets {
				term.linef("%s %s", target.Kind, target.Label)
			}
			switch {
			case len(result.Written) == 0:
				term.linef("%s is up to date", result.Workspace)
			case !options.Check:
				term.linef("wrote %s in %s", text.List(result.Written), result.Workspace)
			}
			if !options.Check && (options.Example || len(result.Targets) > 0) {
				term.linef("Next: agentpack build //...")
			}
		})
		if err == nil && options.Check && len(result.Written) > 0 {
			return fmt.Errorf("%s would change; run `agentpack init`", text.List(result.Written))
		}
		return err
	}
	return cmd
}
