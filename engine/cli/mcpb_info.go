package cli

import (
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/signature"
)

type bundleInfo struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
	Bytes  int64  `json:"size"`
	mcpb.Summary
	Signature signature.Verdict `json:"signature"`
}

func mcpbInfoCommand(term *terminal) *cobra.Command {
	return &cobra.Command{
		Use:   "info BUNDLE",
		Short: "Show a bundle's manifest, size by package, digest and signature",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			info := bundleInfo{Path: args[0]}
			if info.Summary, err = summarizeBundle(info.Path); err != nil {
				return err
			}
			if info.Signature, err = signature.Verify(info.Path, nil); err != nil {
				return err
			}
			digest, err := tree.DigestOf(info.Path)
			if err != nil {
				return err
			}
			file, err := os.Stat(info.Path)
			if err != nil {
				return err
			}
			info.Digest, info.Bytes = digest.String(), file.Size()
			warnOfSignature(term, info.Signature)
			return term.result(info, func() {
				printBundleSummary(term, info.Summary)
				term.linef("platforms  %s", strings.Join(info.Platforms, ", "))
				if len(info.Tools) > 0 {
					term.linef("tools      %s", strings.Join(info.Tools, ", "))
				}
				term.linef("path       %s (%s)\ndigest     %s", info.Path, sizeText(info.Bytes), info.Digest)
				printSignature(term, info.Signature)
			})
		},
	}
}

// summarizeBundle needs no size budget, since it reads the manifest alone.
func summarizeBundle(path string) (mcpb.Summary, error) {
	reader, err := mcpb.Open(path, math.MaxInt64)
	if err != nil {
		return mcpb.Summary{}, err
	}
	defer reader.Close()
	return reader.Summary()
}
