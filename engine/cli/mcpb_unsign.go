package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/signature"
)

func mcpbUnsignCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:   "unsign BUNDLE",
		Short: "Remove a bundle's signature, which gives back the bytes that were built",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			changed, err := signature.Remove(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return term.result(map[string]any{"path": args[0], "changed": changed}, func() {
				if changed {
					term.linef("removed the signature of %s", args[0])
				} else {
					term.linef("%s has no signature", args[0])
				}
			})
		},
	}
}
