package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

func captureExportCommand(term *terminal) *cobra.Command {
	var export agentenv.Export
	var tasks exportTaskFlags
	var packageURL string
	cmd := &cobra.Command{
		Use:   "export CAPTURE DIR",
		Short: "Turn a recorded capture into an agentenv bundle, in a new or empty folder",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if export.Tasks, err = tasks.read(); err != nil {
				return err
			}
			if cmd.Flags().Changed("package-url") {
				export.PackageURL = &apt.URLSpec{URL: packageURL}
			}
			export.Findings = term.findings
			result, digest, runErr := export.Run(cmd.Context(), args[0], args[1])
			if runErr != nil && !errors.Is(runErr, disk.ErrUnflushed) {
				return runErr
			}
			if result.NextStep != "" {
				term.notef("%s", result.NextStep)
			}
			report := result.Report().(*agentenv.Report)
			return cmp.Or(runErr, term.result(report, func() {
				summary := report.Result
				term.linef("%s  %s", digest, args[1])
				term.linef("environment %s: %d seed file%s, %d task%s", summary.Name,
					len(summary.SeedFiles), text.Plural(len(summary.SeedFiles)), len(summary.Tasks), text.Plural(len(summary.Tasks)))
				for _, owned := range summary.OwnedPaths {
					term.linef("owns ~/%s", owned)
				}
			}))
		},
	}
	addCaptureFlags(cmd, &export.CaptureSpec, &packageURL)
	flags := cmd.Flags()
	flags.StringVar(&export.Name, "name", "", "call the environment `NAME` (default: from the desktop entry or the program)")
	flags.StringVar(&export.SeedCheckpoint, "seed-checkpoint", "", "take the seed from the checkpoint `NAME` (default: the one named seed, else the first)")
	flags.BoolVar(&export.Shareable, "shareable", false, "the recording holds nothing private; a key or token in it is an error")
	flags.StringArrayVar(&tasks.files, "task", nil, "prove and add the task in `FILE` (repeatable)")
	flags.StringVar(&tasks.end, "end-checkpoint", "", "tasks are done at the checkpoint `NAME` (default: the last)")
	flags.StringArrayVar(&tasks.ends, "task-end", nil, "one task is done at its own checkpoint: `TASK=CHECKPOINT` (repeatable)")
	flags.StringArrayVar(&tasks.starts, "task-start", nil, "one task's work began at a later checkpoint: `TASK=CHECKPOINT` (repeatable)")
	flags.BoolVar(&tasks.strict, "strict", false, "refuse a task whose checks can be cheated")
	return cmd
}

// addCaptureFlags declares the options of desktop_capture that export and import share.
func addCaptureFlags(cmd *cobra.Command, spec *app.CaptureSpec, packageURL *string) {
	flags := cmd.Flags()
	flags.StringVar(packageURL, "package-url", "", "let the computer download the recorded .deb file from `URL`")
	flags.StringVar(&spec.Package, "package", "", "install the Ubuntu package `NAME` instead of what was recorded")
	flags.StringArrayVar(&spec.ExtraPackages, "extra-package", nil, "also install the package `NAME` (repeatable)")
	flags.StringArrayVar((*[]string)(&spec.Exclude), "exclude", nil, "leave out `PATH`, a path or glob relative to the home (repeatable)")
	addAllowSecrets(cmd, (*[]string)(&spec.AllowSecrets))
	flags.BoolVar(&spec.KeepHostName, "keep-host-name", false, "do not replace the recorded host name, for one that is a common word")
}

type exportTaskFlags struct {
	files, starts, ends []string
	end                 string
	strict              bool
}

func (f *exportTaskFlags) read() ([]*task.Task, error) {
	if len(f.files) == 0 && (f.end != "" || f.strict) {
		return nil, usagef("--end-checkpoint and --strict concern tasks; add --task")
	}
	var tasks []*task.Task
	for _, file := range f.files {
		read, err := task.ReadFile(file)
		if err != nil {
			return nil, err
		}
		read.EndCheckpoint, read.Strict = f.end, f.strict
		tasks = append(tasks, read)
	}
	assign := func(flag string, pairs []string, field func(*task.Task) *string) error {
		for _, pair := range pairs {
			name, checkpoint, _ := strings.Cut(pair, "=")
			at := slices.IndexFunc(tasks, func(t *task.Task) bool { return t.Name == name })
			if at < 0 || checkpoint == "" {
				return usagef("%s %q: write TASK=CHECKPOINT, with the name of a task that --task gave", flag, pair)
			}
			*field(tasks[at]) = checkpoint
		}
		return nil
	}
	return tasks, cmp.Or(
		assign("--task-start", f.starts, func(t *task.Task) *string { return &t.StartCheckpoint }),
		assign("--task-end", f.ends, func(t *task.Task) *string { return &t.EndCheckpoint }),
	)
}
