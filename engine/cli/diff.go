package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/review/diff"
)

// Without --all, a file shows this many changes, and a kind of header difference this many members.
const (
	shownChanges = 10
	shownHeaders = 3
)

func diffCommand(term *terminal) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Explain why two folders, archives or files differ",
		Long: "Explain why two folders, archives or files differ, member by member and through their typed views.\n" +
			"The exit status is 0 when their digests are equal, 1 when not, and 2 when they cannot be compared.",
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := diff.Compare(cmd.Context(), args[0], args[1])
			if err != nil {
				// A script must be able to tell a missing file from a different one.
				return &exitError{status: exitUsage, err: err}
			}
			return term.verdict(report.Equal, report, func() { printDiff(term, report, all) })
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every change, not only the first few of each file")
	return cmd
}

func printDiff(term *terminal, report *diff.Report, all bool) {
	if report.Equal {
		term.linef("equal: %s", report.A.Digest)
		return
	}
	term.linef("--- %s  %s\n+++ %s  %s", report.A.Digest, report.A.Path, report.B.Digest, report.B.Path)
	headers := []diff.Kind{diff.Time, diff.Mode, diff.Compression}
	counts := map[diff.Kind]int{}
	for _, difference := range report.Differences {
		counts[difference.Kind]++
		if !all && counts[difference.Kind] > shownHeaders && slices.Contains(headers, difference.Kind) {
			continue
		}
		line := diff.Printable(cmp.Or(difference.Path, "(whole)")) + ": " + difference.Detail
		term.linef("%-11s  %s", difference.Kind, strings.TrimSuffix(line, ": "))
		printChanges(term, "    ", difference.Changes, all)
	}
	for _, kind := range headers {
		if more := counts[kind] - shownHeaders; !all && more > 0 {
			term.linef("%-11s  and %d more member%s (--all lists them)", kind, more, text.Plural(more))
		}
	}
}

func printChanges(term *terminal, indent string, changes []diff.Change, all bool) {
	for i, change := range changes {
		if i == shownChanges && !all {
			term.linef("%sand %d more (--all lists them)", indent, len(changes)-i)
			return
		}
		term.linef("%s%s", indent, change)
	}
}
