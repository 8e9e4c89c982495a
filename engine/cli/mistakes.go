package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// explainArguments has a command show its form, where cobra would give a count
// or take a stray word for a subcommand.
func explainArguments(cmd *cobra.Command) {
	check := cmd.Args
	if check == nil {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) == nil {
			return nil
		}
		problem := "an argument is missing"
		for count := range args {
			if check(cmd, args[:count]) == nil {
				problem = fmt.Sprintf("the argument %q is one too many", args[count])
			}
		}
		return fmt.Errorf("%s; write %s", problem, cmd.UseLine())
	}
}

// explainLabel adds the way out when a command that takes paths was given a target.
func explainLabel(cmd *cobra.Command, err error) error {
	if err == nil || strings.Contains(cmd.Use, "PATTERN") || strings.Contains(cmd.Use, "LABEL") {
		return err
	}
	for _, arg := range cmd.Flags().Args() {
		if _, missing := os.Stat(arg); missing != nil && (strings.HasPrefix(arg, "//") || strings.HasPrefix(arg, ":")) {
			return fmt.Errorf("%w\n%s is a label, and this command takes the path that `agentpack build %[2]s` prints", err, arg)
		}
	}
	return err
}
