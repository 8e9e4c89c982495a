package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/probe"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

func mcpbCheckCommand(term *terminal) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check BUNDLE",
		Short: "Start a bundle's server as a host would, and compare its tools with the manifest",
		Long: "Unpack a bundle into a scratch folder, start its server as a host would, and compare its tools with the manifest.\n" +
			"This runs the bundle's code with your rights.",
		Args: cobra.ExactArgs(1),
	}
	budget := addSizeBudget(cmd)
	settings := cmd.Flags().StringArray("user-config", nil, "give a user_config option its value, as `KEY=VALUE` (repeatable)")
	timeout := cmd.Flags().Duration("timeout", time.Minute, "how long the server may take to list its tools")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options := probe.Options{UserConfig: map[string][]string{}, Timeout: *timeout, Findings: term.findings}
		if *timeout <= 0 {
			return usagef("--timeout must be above zero")
		}
		for _, setting := range *settings {
			key, value, ok := strings.Cut(setting, "=")
			if !ok {
				return usagef("--user-config takes KEY=VALUE, with an equals sign")
			}
			options.UserConfig[key] = append(options.UserConfig[key], value)
		}
		reader, err := budget.open(args[0])
		if err != nil {
			return err
		}
		defer reader.Close()
		outcome, err := probe.Run(cmd.Context(), reader, options)
		if err != nil {
			return err
		}
		return term.result(outcome, func() {
			term.linef("%s %s started and offers %d tool%s", outcome.Server, outcome.Version, len(outcome.Tools), text.Plural(len(outcome.Tools)))
			for _, tool := range outcome.Tools {
				term.linef("  %s", tool)
			}
		})
	}
	return cmd
}
