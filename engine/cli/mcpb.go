package cli

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/signature"
)

// sizeBudget is the --max-size flag of the commands that read a bundle's members.
type sizeBudget int64

func addSizeBudget(cmd *cobra.Command) *sizeBudget {
	budget := sizeBudget(mcpb.DefaultMaxSize)
	cmd.Flags().Var(&budget, "max-size", "refuse a bundle that unpacks to more than this")
	return &budget
}

func (b *sizeBudget) String() string { return sizeText(int64(*b)) }
func (b *sizeBudget) Type() string   { return "SIZE" }

func (b *sizeBudget) Set(value string) error {
	size, err := humanize.ParseBytes(value)
	if err != nil || size > math.MaxInt64 {
		return errors.New("write a size like 500MB or 2GiB")
	}
	*b = sizeBudget(size)
	return nil
}

func (b *sizeBudget) open(path string) (*mcpb.Reader, error) {
	reader, err := mcpb.Open(path, int64(*b))
	return reader, explainBudget(err)
}

func explainBudget(err error) error {
	if errors.Is(err, mcpb.ErrOverBudget) {
		return fmt.Errorf("%w; raise --max-size if you trust it", err)
	}
	return err
}

func printBundleSummary(term *terminal, summary mcpb.Summary) {
	const shown = 5
	term.linef("bundle     %s %s (%s server, manifest %s)", summary.Name, summary.Version, summary.ServerType, summary.ManifestVersion)
	term.linef("content    %d file%s, %s unpacked", summary.Files, text.Plural(summary.Files), sizeText(summary.Size))
	for _, installed := range summary.Packages[:min(len(summary.Packages), shown)] {
		term.linef("package    %s, %s packed", installed.Path, sizeText(installed.PackedSize))
	}
	if more := len(summary.Packages) - shown; more > 0 {
		term.linef("package    %d more, which --json lists", more)
	}
}

func printSignature(term *terminal, verdict signature.Verdict) {
	if verdict.Reason != "" {
		term.linef("signature  %s: %s", verdict.Status, verdict.Reason)
	} else {
		term.linef("signature  %s", verdict.Status)
	}
	if signer := verdict.Signer; signer != nil {
		// A certificate's names are whatever its maker chose, line breaks included.
		term.linef("signer     %q\nissuer     %q", signer.Subject, signer.Issuer)
		term.linef("valid      %s to %s", signer.ValidFrom.Format(time.DateOnly), signer.ValidTo.Format(time.DateOnly))
		term.linef("cert       %s", signer.Fingerprint)
	}
}

func warnOfSignature(term *terminal, verdict signature.Verdict) {
	if verdict.Status == signature.SelfSigned {
		term.findings.Add(finding.SelfSigned, "anyone can make a self-signed certificate; to require this one, verify with --ca")
	}
	if verdict.Loose {
		term.findings.Add(finding.SignatureNotDeclared, "the signature is not declared as the zip's comment, so strict installers refuse the bundle; sign it again with agentpack")
	}
}
