package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

type commandMaker func(*terminal) *cobra.Command

// commands maps a group ("" is the top level) to its commands.
var commands = map[string][]commandMaker{}

// addCommand is called from the init function of each command's file.
func addCommand(group string, maker commandMaker) { commands[group] = append(commands[group], maker) }

var groupSummaries = map[string]string{
	"cache":   "Inspect, verify and trim the build cache",
	"capture": "Record, import, inspect and export desktop applications",
	"mcpb":    "Pack, check and sign MCP bundles",
	"session": "Deliver instructions to one conversation, on request",
	"skill":   "Register skills with Codex and Claude Code",
	"task":    "Draft, grade and try desktop tasks",
}

func execute(ctx context.Context, term *terminal, args []string) error {
	var directory string
	started := false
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
			started = true
			return enterDirectory(directory)
		},
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&directory, "directory", "C", "", "run as if started in `DIR`")
	flags.StringVar(&term.cacheDir, "cache-dir", "", "keep the build cache in `DIR` (default $AGENTPACK_CACHE_DIR, else the user's cache folder)")
	flags.BoolVar(&term.json, "json", false, "print the result as JSON")
	for group, makers := range commands {
		parent := root
		if group != "" {
			parent = groupCommand(group)
			root.AddCommand(parent)
		}
		for _, maker := range makers {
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
	return explainLabel(cmd, err)
}

func groupCommand(name string) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: groupSummaries[name],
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
