package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

func mcpbPackCommand(term *terminal) *cobra.Command {
	var options mcpb.Options
	var dryRun, keepDevelopment bool
	cmd := &cobra.Command{
		Use:   "pack [DIR [OUT]]",
		Short: "Check a folder and pack it into a bundle",
		Long: "Check a folder and pack it into a bundle, leaving out what the built-in patterns and its .mcpbignore name.\n" +
			"DIR defaults to the working directory, and OUT to the name of DIR with .mcpb.",
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			paths := []string{".", ""}
			copy(paths, args)
			options.PruneDevDependencies, options.Findings = !keepDevelopment, term.findings
			packed, err := mcpb.Pack(cmd.Context(), paths[0], paths[1], options, dryRun)
			if err != nil {
				return err
			}
			return term.result(packed, func() { printPacked(term, packed) })
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&dryRun, "dry-run", false, "run every check and report the digest, but write nothing")
	flags.BoolVar(&keepDevelopment, "keep-dev-dependencies", false, "also pack the Node packages that only devDependencies lead to")
	flags.BoolVar(&options.Store, "no-compress", false, "store the files uncompressed")
	flags.StringArrayVar((*[]string)(&options.Executables), "executable", nil, "mark `PATTERN` as executable (repeatable)")
	addAllowSecrets(cmd, (*[]string)(&options.AllowSecrets))
	return cmd
}

func printPacked(term *terminal, packed *mcpb.Packed) {
	printBundleSummary(term, packed.Summary)
	for _, left := range packed.LeftOut {
		term.linef("left out   %d path%s by %s", len(left.Paths), text.Plural(len(left.Paths)), left.Rule)
	}
	state := "unchanged"
	switch {
	case packed.Changed && packed.DryRun:
		state = "would change; nothing written"
	case packed.Changed:
		state = "changed"
	}
	term.linef("path       %s (%s, %s)\ndigest     %s", packed.Path, sizeText(packed.Size), state, packed.Digest)
	term.notef("%s", packed.NextStep)
}
