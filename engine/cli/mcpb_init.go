package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/probe"
)

func mcpbInitCommand(term *terminal) *cobra.Command {
	var options probe.InitOptions
	cmd := &cobra.Command{
		Use:   "init [DIR] [-- SERVER_ARGUMENT...]",
		Short: "Write a manifest from a project and its running server",
		Long: "Write DIR/manifest.json from its package.json or pyproject.toml, and from the tools and prompts that its server lists.\n" +
			"This runs the project's code with your rights.",
	}
	flags := cmd.Flags()
	flags.StringVar(&options.EntryPoint, "entry-point", "", "the `FILE` in DIR that starts the server (default what the project names)")
	flags.StringVar(&options.ServerType, "server-type", "", "node, python, uv or binary (default by the entry point)")
	flags.StringVar(&options.Author, "author", "", "the author's `NAME` (default the project's)")
	flags.BoolVar(&options.Update, "update", false, "renew the tools and prompts of the manifest that is there, and keep the rest")
	startOptions, wantedPackages := addStartFlags(term, cmd), addLockFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, options.Args = args[:dash], args[dash:]
		}
		if len(args) > 1 {
			return usagef("init takes one folder; put the server's arguments after --")
		} else if options.Update && (options.EntryPoint+options.ServerType+options.Author != "" || len(options.Args) > 0 || flags.Changed("platform")) {
			return usagef("--update starts the server as the manifest says; edit that to change its entry point, type, arguments, platforms or author")
		}
		wanted, err := wantedPackages()
		if err != nil {
			return err
		} else if wanted != nil {
			options.Pack = &mcpb.PackOptions{FromLock: wanted, Options: mcpb.Options{Findings: term.findings}}
		}
		if options.Options, err = startOptions(); err != nil {
			return err
		}
		folder := "."
		if len(args) == 1 {
			folder = args[0]
		}
		outcome, err := probe.Init(cmd.Context(), folder, options)
		if err != nil {
			return err
		}
		written := struct {
			Path string `json:"path"`
			*probe.Outcome
		}{filepath.Join(folder, manifest.FileName), outcome}
		return term.result(written, func() {
			term.linef("wrote %s for a server with %d tool%s and %d prompt%s", written.Path,
				len(outcome.Tools), text.Plural(len(outcome.Tools)), len(outcome.Prompts), text.Plural(len(outcome.Prompts)))
		})
	}
	return cmd
}
