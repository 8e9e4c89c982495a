package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/tree"
)

func init() { addCommand("", digestCommand) }

func digestCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:   "digest PATH",
		Short: "Print the digest of a folder or archive",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			digest, err := tree.DigestOf(args[0])
			if err != nil {
				return err
			}
			return term.result(map[string]string{"path": args[0], "digest": digest.String()}, func() {
				term.linef("%s", digest)
			})
		},
	}
}
