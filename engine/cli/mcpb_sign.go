package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/signature"
)

type signFlags struct {
	certificate, key, output string
	intermediates            []string
	selfSigned               bool
}

func mcpbSignCommand(term *terminal) *cobra.Command {
	var chosen signFlags
	cmd := &cobra.Command{
		Use:   "sign BUNDLE",
		Short: "Sign a bundle, replacing any earlier signature",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// As in the official tool, one --intermediate may be followed by several files.
			at := max(slices.IndexFunc(args, mcpb.IsBundleName), 0)
			path, rest := args[at], slices.Concat(args[:at], args[at+1:])
			if len(rest) > 0 && chosen.intermediates == nil {
				return usagef("sign takes one bundle, not %d", len(args))
			}
			if chosen.output != "" && !mcpb.IsBundleName(chosen.output) {
				return usagef("--out %s must end in .mcpb", chosen.output)
			}
			chosen.intermediates = append(chosen.intermediates, rest...)
			if chosen.selfSigned && (cmd.Flags().Changed("cert") || cmd.Flags().Changed("key") || chosen.intermediates != nil) {
				term.findings.Add(finding.CertificateIgnored, "--self-signed uses a certificate and key of its own, not those named")
			}
			if err := term.findings.Err(); err != nil {
				return err
			}
			return chosen.sign(cmd.Context(), term, path)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&chosen.certificate, "cert", "c", "cert.pem", "the certificate, as a PEM `FILE`")
	flags.StringVarP(&chosen.key, "key", "k", "key.pem", "its RSA or ECDSA key, as a PEM `FILE`")
	flags.StringArrayVarP(&chosen.intermediates, "intermediate", "i", nil, "intermediate certificates, as one PEM `FILE` or more")
	flags.BoolVar(&chosen.selfSigned, "self-signed", false, "use this bundle's own self-signed certificate, making it if need be")
	flags.StringVarP(&chosen.output, "out", "o", "", "write the signed bundle to `FILE`, and leave BUNDLE as it is")
	return cmd
}

func (f *signFlags) sign(ctx context.Context, term *terminal, path string) error {
	summary, err := summarizeBundle(path)
	if err != nil {
		return err
	}
	if err := mcpb.CheckOutput(cmp.Or(f.output, path)); err != nil {
		return err
	}
	identity, err := f.identity(ctx, term, summary.Name)
	if err != nil {
		return err
	}
	dest := cmp.Or(f.output, path)
	verdict, err := signature.Sign(ctx, path, dest, identity)
	if err != nil {
		return err
	}
	digest, err := tree.DigestOf(dest)
	if err != nil {
		return err
	}
	return term.result(map[string]any{"path": dest, "digest": digest.String(), "signature": verdict}, func() {
		term.linef("path       %s\ndigest     %s", dest, digest)
		printSignature(term, verdict)
	})
}

func (f *signFlags) identity(ctx context.Context, term *terminal, bundleName string) (*signature.Identity, error) {
	if f.selfSigned {
		identity, file, err := signature.OwnIdentity(ctx, bundleName)
		if err == nil {
			term.notef("The self-signed certificate and its key are in %s", file)
		}
		return identity, err
	}
	identity, err := signature.LoadIdentity(f.certificate, f.key, f.intermediates)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; name the files with --cert and --key, or use --self-signed", err)
	}
	return identity, err
}
