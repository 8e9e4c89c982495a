package cli

import (
	"errors"
	"html"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/probe"
)

func mcpbCheckCommand(term *terminal) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check BUNDLE",
		Short: "Start a bundle's server as a host would, and compare its tools and prompts with the manifest",
		Long: "Unpack a bundle into a scratch folder, start its server as a host would, and compare its tools and prompts with the manifest.\n" +
			"This runs the bundle's code with your rights.",
		Args: cobra.ExactArgs(1),
	}
	budget := addSizeBudget(cmd)
	startOptions := addStartFlags(term, cmd)
	maySkip := cmd.Flags().Bool("skip-other-platforms", false, "skip a bundle that is not for this machine, rather than fail")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := startOptions()
		if err != nil {
			return err
		}
		reader, err := budget.open(args[0])
		if err != nil {
			return err
		}
		defer reader.Close()
		outcome, err := probe.Run(cmd.Context(), reader, options)
		if *maySkip && errors.Is(err, probe.ErrOtherPlatform) {
			return reportSkip(term, err.Error())
		} else if err != nil {
			return err
		}
		return term.result(outcome, func() {
			term.linef("%s %s started and offers %d tool%s", outcome.Server, outcome.Version, len(outcome.Tools), text.Plural(len(outcome.Tools)))
			for _, tool := range outcome.Tools {
				term.linef("  %s", tool)
			}
			for _, prompt := range outcome.Prompts {
				term.linef("  %s (prompt)", prompt)
			}
		})
	}
	return cmd
}

// addStartFlags adds the flags of a command that starts a server.
func addStartFlags(term *terminal, cmd *cobra.Command) func() (probe.Options, error) {
	settings := cmd.Flags().StringArray("user-config", nil, "give a user_config option its value, as `KEY=VALUE` (repeatable)")
	timeout := cmd.Flags().Duration("timeout", time.Minute, "how long the server may take to list its tools")
	return func() (probe.Options, error) {
		options := probe.Options{UserConfig: map[string][]string{}, Timeout: *timeout, Findings: term.findings}
		if *timeout <= 0 {
			return options, usagef("--timeout must be above zero")
		}
		for _, setting := range *settings {
			key, value, ok := strings.Cut(setting, "=")
			if !ok {
				return options, usagef("--user-config takes KEY=VALUE, with an equals sign")
			}
			options.UserConfig[key] = append(options.UserConfig[key], value)
		}
		return options, nil
	}
}

// reportSkip also writes the test's own report, since Bazel has no exit status for a skip.
func reportSkip(term *terminal, reason string) error {
	if file := os.Getenv("XML_OUTPUT_FILE"); file != "" {
		report := `<testsuites><testsuite name="mcpb" tests="1" skipped="1"><testcase name="check"><skipped message="` +
			html.EscapeString(reason) + `"/></testcase></testsuite></testsuites>` + "\n"
		if err := os.WriteFile(file, []byte(report), 0o644); err != nil {
			return err
		}
	}
	return term.result(map[string]string{"skipped": reason}, func() { term.linef("SKIPPED: %s", reason) })
}
