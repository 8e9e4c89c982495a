package cli

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/author/record"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/clock"
)

func captureRecordCommand(term *terminal) *cobra.Command {
	options := record.Options{Limits: record.DefaultLimits, Commands: term.stdin, ScriptOutput: term.stderr}
	var seconds int
	var start string
	cmd := &cobra.Command{
		Use:   "record (--desktop-entry ID | --executable PROGRAM) --output DIR",
		Short: "Run an application and record how it is installed, started and what it saves",
		Long: `Run an X11 application in a scratch home, and write a capture of it.

While it runs, type one command a line:
  checkpoint NAME   keep the files as they are now
  rewind [NAME]     restart the application from a checkpoint (default: seed, else baseline)
  stop              end the recording; so do Ctrl-D and closing the application

A --script has checkpoint, rewind, await-window, await-no-window, await-change
and await-idle on its PATH, and the recording ends with it. In a scratch home it
runs twice, to show what differs from run to run.`,
		Example: "  agentpack capture record --desktop-entry org.xfce.mousepad --home start --argument '~/Documents/todo.txt' --output recording",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("max-duration-seconds") {
				options.Duration = time.Duration(seconds) * time.Second
			}
			if err := checkRecordOptions(options); err != nil {
				return err
			}
			var err error
			if options.Clock, err = clock.Parse(start); err != nil {
				return usagef("--clock: %v", err)
			}
			options.Findings = term.findings
			options.Progress = func(event record.Event) { printRecordEvent(term, options, event) }
			ctx, stop := untilHangUp(cmd.Context())
			defer stop()
			summary, err := record.Record(ctx, options)
			if summary == nil {
				return err
			}
			return cmp.Or(err, term.result(summary, func() {
				term.linef("Recorded %s with the checkpoints %s.", summary.Output, strings.Join(summary.Checkpoints, ", "))
			}))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.DesktopEntry, "desktop-entry", "", "start the desktop entry with this `ID` or path")
	flags.StringVar(&options.Executable, "executable", "", "start this `PROGRAM`")
	flags.StringArrayVar(&options.Arguments, "argument", nil, "pass `WORD` to the application; ~/ means its home (repeatable)")
	flags.StringVar(&options.Output, "output", "", "write the capture to `DIR`, which must be new or empty")
	flags.StringVar(&options.Home, "home", "", "start the scratch home as a copy of `DIR`")
	flags.BoolVar(&options.RealHome, "real-home", false, "use and record your own home")
	flags.StringArrayVar(&options.StatePaths, "state-path", nil, "count `PATH` as the application's, and keep its starting content (repeatable)")
	flags.StringArrayVar(&options.Excludes, "exclude", nil, "leave `PATH` out of every checkpoint (repeatable)")
	flags.StringVar(&options.PackageFile, "package-file", "", "the .deb `FILE` that the application was installed from")
	addDesktopFlags(cmd, &options.Headless, &options.Script, &options.Duration)
	flags.StringVar(&start, "clock", "", "start the application's clock at `TIME`, such as \"2026-03-09 09:00\"")
	flags.BoolVar(&options.NoRepeat, "no-repeat", false, "run the script only once")
	flags.IntVar(&options.Entries, "max-entries", options.Entries, "walk at most `N` paths for a checkpoint")
	flags.Int64Var(&options.FileBytes, "max-file-bytes", options.FileBytes, "keep no file larger than `N` bytes")
	flags.Int64Var(&options.ContentBytes, "max-content-bytes", options.ContentBytes, "keep at most `N` bytes in all")
	flags.IntVar(&seconds, "max-duration-seconds", 0, "as --max-duration, for commands written for REA")
	_ = flags.MarkHidden("max-duration-seconds")
	_ = cmd.MarkFlagRequired("output")
	cmd.MarkFlagsOneRequired("desktop-entry", "executable")
	cmd.MarkFlagsMutuallyExclusive("desktop-entry", "executable")
	cmd.MarkFlagsMutuallyExclusive("home", "real-home")
	return cmd
}

func checkRecordOptions(options record.Options) error {
	if slices.Contains(slices.Concat(options.StatePaths, options.Excludes, []string{options.Output, options.DesktopEntry + options.Executable}), "") {
		return usagef("--desktop-entry, --executable, --output, --state-path and --exclude need a value that is not empty")
	}
	if options.Duration <= 0 || options.Entries <= 0 || options.FileBytes <= 0 || options.ContentBytes <= 0 {
		return usagef("each --max-… limit must be above zero")
	}
	return nil
}

func printRecordEvent(term *terminal, options record.Options, event record.Event) {
	if term.json {
		_ = json.NewEncoder(term.stderr).Encode(event)
		return
	}
	term.notef("%s", event.Message)
	if event.Kind == "window_open" && options.Script == "" {
		noteHeadless(term, event.Display, event.Authority)
		term.notef("Type `checkpoint NAME` after each edit that you have saved, and `stop` at the end.")
	}
}
