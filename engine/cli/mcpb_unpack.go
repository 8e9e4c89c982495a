package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

func mcpbUnpackCommand(term *terminal) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unpack BUNDLE [DIR]",
		Short: "Unpack a bundle, by default into the working directory",
		Args:  cobra.RangeArgs(1, 2),
	}
	budget := addSizeBudget(cmd)
	force := cmd.Flags().Bool("force", false, "replace files in DIR that differ from the bundle's")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dest := append(args, ".")[1]
		reader, err := budget.open(args[0])
		if err != nil {
			return err
		}
		defer reader.Close()
		count, err := reader.Unpack(cmd.Context(), dest, *force)
		if err != nil {
			return err
		}
		return term.result(map[string]any{"path": dest, "files": count}, func() {
			term.linef("unpacked %d file%s into %s", count, text.Plural(count), dest)
		})
	}
	return cmd
}
