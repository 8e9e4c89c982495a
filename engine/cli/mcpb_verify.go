package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/signature"
)

func mcpbVerifyCommand(term *terminal) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify BUNDLE",
		Short: "Verify a bundle's signature",
		Long:  "Verify a bundle's signature. The answer is signed or self-signed (exit 0), or unsigned, tampered or untrusted (exit 1).",
		Args:  cobra.ExactArgs(1),
	}
	authorities := cmd.Flags().StringArray("ca", nil, "trust only the certificates in this PEM `FILE`, not the system's (repeatable)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		roots, err := signature.LoadCertificates(*authorities)
		if err != nil {
			return err
		}
		verdict, err := signature.Verify(args[0], roots)
		if err != nil {
			return err
		}
		warnOfSignature(term, verdict)
		isSigned := verdict.Status == signature.Signed || verdict.Status == signature.SelfSigned
		return term.verdict(isSigned, map[string]any{"path": args[0], "signature": verdict}, func() { printSignature(term, verdict) })
	}
	return cmd
}
