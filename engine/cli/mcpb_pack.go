package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
)

func mcpbPackCommand(term *terminal) *cobra.Command {
	var options mcpb.PackOptions
	var keepDevelopment bool
	var versionFrom string
	cmd := &cobra.Command{
		Use:   "pack [DIR [OUT]]",
		Short: "Check a folder and pack it into a bundle",
		Long: "Check a folder and pack it into a bundle, leaving out what the built-in patterns and its .mcpbignore name.\n" +
			"DIR defaults to the working directory, and OUT to the name of DIR with .mcpb.",
		Args: cobra.MaximumNArgs(2),
	}
	wantedPackages := addLockFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		paths := []string{".", ""}
		copy(paths, args)
		options.Output, options.PruneDevDependencies, options.Findings = paths[1], !keepDevelopment, term.findings
		options.Progress = func(line string) { term.notef("%s", line) }
		if options.FromLock, err = wantedPackages(); err != nil {
			return err
		} else if options.FromLock == nil && (options.SingleFile || options.NoCompile) {
			return usagef("--single-file and --no-compile are about packing from a lock file; add --from-lock")
		} else if options.External != nil && !options.SingleFile {
			return usagef("--external is about --single-file, and without that every package is external")
		}
		if cmd.Flags().Changed("version") && options.Version == "" {
			return usagef("--version is empty; give one such as 1.0.0")
		} else if versionFrom != "" {
			if options.Version, err = readVersion(versionFrom); err != nil {
				return err
			}
		}
		packed, err := mcpb.Pack(cmd.Context(), paths[0], options)
		if err != nil {
			return err
		}
		return term.result(packed, func() { printPacked(term, packed) })
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.DryRun, "dry-run", false, "run every check and report the digest, but write nothing")
	flags.BoolVar(&keepDevelopment, "keep-dev-dependencies", false, "also pack the Node packages that only devDependencies lead to")
	flags.BoolVar(&options.NoCompile, "no-compile", false, "with --from-lock, pack the JavaScript that is on disk, and compile no TypeScript")
	flags.BoolVar(&options.SingleFile, "single-file", false, "with --from-lock, make one file of a Node server and its packages")
	flags.StringArrayVar(&options.External, "external", nil, "leave the package `NAME` outside the single file (repeatable)")
	flags.BoolVar(&options.Store, "no-compress", false, "store the files uncompressed")
	flags.StringArrayVar((*[]string)(&options.Executables), "executable", nil, "mark `PATTERN` as executable (repeatable)")
	flags.StringVar(&options.Version, "version", "", "give the bundle this `VERSION`, whatever its manifest says")
	flags.StringVar(&versionFrom, "version-from", "", "give it the version of `FILE`, a package.json or a pyproject.toml")
	cmd.MarkFlagsMutuallyExclusive("version", "version-from")
	cmd.MarkFlagsMutuallyExclusive("from-lock", "keep-dev-dependencies")
	cmd.MarkFlagsMutuallyExclusive("lock", "keep-dev-dependencies")
	addAllowSecrets(cmd, (*[]string)(&options.AllowSecrets))
	return cmd
}

func readVersion(file string) (string, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	return project.VersionOf(file, content)
}

func printPacked(term *terminal, packed *mcpb.Packed) {
	printBundleSummary(term, packed.Summary)
	if packed.Compiled > 0 {
		term.linef("compiled   %d source%s of TypeScript, with no check of types", packed.Compiled, text.Plural(packed.Compiled))
	}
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
