package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
)

func execute(ctx context.Context, term *terminal, args []string) error {
	var directory string
	started, offline := false, false
	root := &cobra.Command{
		Use:           "agentpack",
		Short:         "Build environments, skills and MCP bundles for AI agents",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Cobra would check these after this hook, when an error no longer counts as usage.
			if err := cmd.ValidateRequiredFlags(); err != nil {
				return err
			}
			if err := cmd.ValidateFlagGroups(); err != nil {
				return err
			}
			var err error
			if term.findings, err = finding.NewList(term.policy); err != nil {
				return err
			}
			started = true
			err = enterDirectory(directory)
			term.settleDownloads(cmd, offline)
			return err
		},
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&directory, "directory", "C", "", "run as if started in `DIR`")
	flags.StringVar(&term.cacheDir, "cache-dir", "", "keep the build cache in `DIR` (default $AGENTPACK_CACHE_DIR, else the user's cache folder)")
	flags.BoolVar(&offline, "offline", false, "download nothing: take packages from the cache and from archives alone")
	flags.BoolVar(&term.json, "json", false, "print the result as JSON")
	flags.StringArrayVar(&term.policy.Allow, "allow", nil, "silence the finding called `NAME`, or go on despite it (repeatable)")
	flags.BoolVar(&term.policy.FailOnWarning, "fail-on-warning", false, "make every warning that is not allowed an error")
	for _, group := range commandGroups {
		parent := root
		if group.name != "" {
			parent = groupCommand(group)
			root.AddCommand(parent)
		}
		for _, maker := range group.commands {
			cmd := maker(term)
			explainArguments(cmd)
			parent.AddCommand(cmd)
		}
	}
	root.SetArgs(args)
	root.SetIn(term.stdin)
	root.SetOut(term.stdout)
	root.SetErr(term.stderr)

	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		return usagef("%w\nRun '%s --help' for usage.", err, cmd.CommandPath())
	}
	if started {
		term.warn(term.findings.Warnings()...)
		if refusal := term.findings.Err(); refusal != nil && err == nil {
			err = refusal
		} else if refusal != nil && !strings.Contains(err.Error(), refusal.Error()) && !errors.Is(err, errReportedWithFindings) {
			term.fail(refusal)
		}
	}
	return explainLabel(cmd, err)
}

func addAllowSecrets(cmd *cobra.Command, patterns *[]string) {
	cmd.Flags().StringArrayVar(patterns, "allow-secrets", nil, "let `PATTERN` ship although it looks like a key or token (repeatable)")
}

func groupCommand(group commandGroup) *cobra.Command {
	return &cobra.Command{
		Use:   group.name,
		Short: group.summary,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("there is no command %q\n%s", args[0], strings.TrimSpace(cmd.UsageString()))
			}
			return usagef("name a command\n%s", strings.TrimSpace(cmd.UsageString()))
		},
	}
}

// callerVariable is where `bazel run` was typed; it starts programs elsewhere.
const callerVariable = "BUILD_WORKING_DIRECTORY"

func enterDirectory(directory string) error {
	for _, dir := range []string{os.Getenv(callerVariable), directory} {
		if dir == "" {
			continue
		}
		if err := os.Chdir(dir); err != nil {
			return fmt.Errorf("cannot run in %s: %w", dir, err)
		}
	}
	// A program that we start may call us again, from a folder of its own choice.
	return os.Unsetenv(callerVariable)
}
