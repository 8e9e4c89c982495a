package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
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
	flags.BoolVar(&options.NoStart, "no-start", false, "write the manifest without starting the server, and so with no list of tools")
	flags.BoolVar(&options.NoCompile, "no-compile", false, "start the JavaScript that is on disk, and compile no TypeScript")
	secrets := flags.StringArray("secret", nil, "declare the `VARIABLE` as a sensitive option, and give the server its value in your environment (repeatable)")
	variables := flags.StringArray("env", nil, "set a variable of the server in the manifest, as `NAME=VALUE` (repeatable)")
	startOptions, wantedPackages := addStartFlags(term, cmd), addLockFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, options.Args = args[:dash], args[dash:]
		}
		if len(args) > 1 {
			return usagef("init takes one folder; put the server's arguments after --")
		} else if options.Update && (options.EntryPoint+options.ServerType+options.Author != "" || len(options.Args)+len(*secrets)+len(*variables) > 0 || flags.Changed("platform") || options.NoStart) {
			return usagef("--update starts the server as the manifest says, with the values of --user-config; edit that to change its entry point, type, arguments, variables, platforms or author")
		}
		options.Progress = func(line string) { term.notef("%s", line) }
		if err := readVariables(&options, *secrets, *variables); err != nil {
			return err
		}
		if options.FromLock, err = wantedPackages(); err != nil {
			return err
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
			if options.NoStart {
				term.linef("wrote %s with no list of tools, which `agentpack mcpb init --update` adds", written.Path)
				return
			}
			term.linef("wrote %s for a server with %d tool%s and %d prompt%s", written.Path,
				len(outcome.Tools), text.Plural(len(outcome.Tools)), len(outcome.Prompts), text.Plural(len(outcome.Prompts)))
		})
	}
	return cmd
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func readVariables(options *probe.InitOptions, secrets, variables []string) error {
	// Most servers only look whether a key is set before they list their tools.
	const standIn = "no-key-was-given"
	options.Secrets, options.Env = map[string]string{}, map[string]string{}
	for _, secret := range secrets {
		name, value, _ := strings.Cut(secret, "=")
		if !variableName.MatchString(name) {
			return usagef("--secret takes the name of a variable, such as API_KEY")
		}
		options.Secrets[name] = cmp.Or(value, os.Getenv(name), standIn)
		if options.Secrets[name] == standIn && !options.NoStart {
			options.Progress(name + " is not set, so the server gets a made-up value")
		}
	}
	for _, variable := range variables {
		name, value, hasValue := strings.Cut(variable, "=")
		if !variableName.MatchString(name) || !hasValue || options.Secrets[name] != "" {
			return usagef("--env takes NAME=VALUE, for a variable that no --secret names")
		}
		options.Env[name] = value
	}
	return nil
}
