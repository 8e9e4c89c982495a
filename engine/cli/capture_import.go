package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/author/importer"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

func captureImportCommand(term *terminal) *cobra.Command {
	options := importer.Options{Dir: ".", Prompts: map[string]string{}, Dconf: map[string]string{}}
	var prompts, settings []string
	cmd := &cobra.Command{
		Use:     "import CAPTURE LABEL",
		Short:   "Turn a capture into plain files and targets in a BUILD file",
		Example: `  agentpack capture import recording //envs:mousepad --prompt 'add-milk=In Mousepad, add milk to my list and save it.'`,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, pair := range prompts {
				name, prompt, _ := strings.Cut(pair, "=")
				if options.Prompts[name] = prompt; strings.TrimSpace(prompt) == "" {
					return usagef("--prompt %q: write TASK=TEXT, where TASK is the name of a checkpoint", pair)
				}
			}
			for _, pair := range settings {
				key, value, ok := strings.Cut(pair, "=")
				if options.Dconf[key] = value; !ok {
					return usagef("--dconf %q: write KEY=VALUE, with the value as `dconf read` prints it", pair)
				}
			}
			options.Capture, options.Label, options.Findings = args[0], args[1], term.findings
			result, err := importer.Import(cmd.Context(), options)
			if err != nil {
				return err
			}
			return term.result(result, func() { printImport(term, result) })
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&prompts, "prompt", nil, "give a task its prompt, and so add it to the environment: `TASK=TEXT` (repeatable)")
	flags.StringArrayVar(&settings, "dconf", nil, "start the application with this setting, whatever was recorded: `KEY=VALUE` (repeatable)")
	flags.StringVar(&options.SeedCheckpoint, "seed-checkpoint", "", "take the seed from the checkpoint `NAME` (default: seed, else the first)")
	flags.BoolVar(&options.Shareable, "shareable", false, "a recording of a real home holds nothing private, and may be committed")
	flags.BoolVar(&options.Overwrite, "overwrite", false, "replace the files and recorded attributes of targets that exist")
	flags.StringVar(&options.RulesFrom, "rules-from", "", "let a new MODULE.bazel take the rules from `SOURCE`: a checkout's path, or URL#COMMIT")
	addCaptureFlags(cmd, &options.CaptureSpec, &options.PackageURL)
	return cmd
}

func ignoringTasks(tasks []importer.Task, sentence string) string {
	var names []string
	for _, task := range tasks {
		if slices.Contains(task.Ignored, sentence) {
			names = append(names, task.Name)
		}
	}
	return strings.Join(names, ", ")
}

func printImport(term *terminal, result *importer.Result) {
	for _, path := range result.Written {
		term.linef("wrote %s", path)
	}
	if len(result.Written) == 0 {
		term.linef("nothing to change")
	}
	var ignored []string
	for _, task := range result.Tasks {
		ignored = append(ignored, task.Ignored...)
	}
	// Most of these hold for every task, and are worth reading once.
	for _, sentence := range text.Unique(ignored) {
		term.notef("ignored in %s: %s", ignoringTasks(result.Tasks, sentence), sentence)
	}
	for _, task := range result.Tasks {
		if task.Draft {
			term.notef("%s is a draft: write its prompt in %s and list it in `tasks`, or import again with --prompt '%s=…'", task.Label, result.BuildFile, task.Name)
		}
	}
	term.notef("Next: agentpack build %s", result.Label)
}
