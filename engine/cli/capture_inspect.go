package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/inspect"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/review/diff"
)

func captureInspectCommand(term *terminal) *cobra.Command {
	var options inspect.Options
	options.Spec.Style = hint.Flags
	cmd := &cobra.Command{
		Use:   "inspect CAPTURE",
		Short: "Show a capture's files, their roles, and what changed at each checkpoint",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := options.Files.Check("--file"); err != nil {
				return usagef("%w", err)
			}
			recorded, err := capture.Open(args[0])
			if err != nil {
				return err
			}
			report, err := inspect.Capture(cmd.Context(), recorded, options)
			if err != nil {
				return err
			}
			for _, limitation := range report.Limitations {
				term.findings.Add(finding.CaptureIncomplete, "%s", limitation)
			}
			return term.result(report, func() {
				printCaptureFacts(term, report)
				printCaptureFiles(term, report)
				printCheckpoints(term, report, options)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar((*[]string)(&options.Files), "file", nil, "show only the files that match the home-relative `PATTERN`, with their whole views (repeatable)")
	flags.BoolVar(&options.AllViews, "all", false, "also read files that are not the application's, and list every change")
	flags.StringVar(&options.Spec.SeedCheckpoint, "seed-checkpoint", "", "show what a bundle seeded from the checkpoint `NAME` would hold")
	return cmd
}

func printCaptureFacts(term *terminal, report *inspect.Report) {
	none := func(s string) string { return diff.Printable(cmp.Or(s, "(none)")) }
	term.linef("capture       %s", report.ID)
	term.linef("package       %s", none(capture.Text(report.Package)))
	term.linef("command       %q", report.Command)
	term.linef("window class  %s", none(capture.Text(report.WindowClass)))
	term.linef("owned paths   %s", none(strings.Join(report.OwnedPaths, ", ")))
}

func inspectedName(file inspect.File) string {
	return diff.Printable(cmp.Or(capture.Text(file.HomePath), file.Path))
}

func printCaptureFiles(term *terminal, report *inspect.Report) {
	table := tabwriter.NewWriter(term.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nFILE\tROLE\tFORMAT\tSEEDED\tREASONS")
	for _, file := range report.Files {
		format, seeded := "-", "no"
		for _, version := range file.Versions {
			if version.Format != nil {
				format = strings.TrimSuffix(*version.Format+"+"+version.Compression, "+")
			}
		}
		if file.Seeded {
			seeded = "yes"
		}
		reasons := make([]string, len(file.Reasons))
		for i, reason := range file.Reasons {
			reasons[i] = string(reason)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", inspectedName(file), file.Role, format, seeded, cmp.Or(strings.Join(reasons, ", "), "-"))
	}
	_ = table.Flush() // as with every line of a result
}

func printCheckpoints(term *terminal, report *inspect.Report, options inspect.Options) {
	chosen := len(options.Files) > 0
	for index, checkpoint := range report.Checkpoints {
		notes := ""
		if checkpoint.From != index-1 {
			notes = ", after a rewind to " + diff.Printable(report.Checkpoints[checkpoint.From].Name)
		}
		if checkpoint.Seed {
			notes += ", the seed"
		}
		term.linef("\ncheckpoint %s (%.1f s%s)", diff.Printable(checkpoint.Name), float64(checkpoint.AtMS)/1000, notes)
		for _, file := range report.Files {
			for _, version := range file.Versions {
				unreadable := version.ViewError != nil && (file.Role == capture.Document || file.Role == capture.ApplicationState)
				notable := version.Change != "" || version.Present && (chosen || unreadable)
				if version.Index != index || !notable {
					continue
				}
				term.linef("  %-8s  %s", cmp.Or(version.Change, "present"), inspectedName(file))
				if version.ViewError != nil && (unreadable || chosen) {
					term.linef("      no view: %s", *version.ViewError)
				}
				printChanges(term, "      ", version.Changes, options.AllViews || chosen)
				if whole, err := text.JSON(version.View); chosen && version.View != nil && err == nil {
					term.linef("      %s", strings.ReplaceAll(strings.TrimSpace(string(whole)), "\n", "\n      "))
				}
			}
		}
	}
}
