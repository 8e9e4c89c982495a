package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/starlark"
)

func queryCommand(term *terminal) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "query PATTERN...",
		Short: "List the targets that match",
		Long: `List the targets that match, with those tagged "manual" and those of other rules.

Patterns are Bazel's: //envs:mousepad, //envs:all, //envs/..., or the same
relative to the current folder. After "--", a pattern with a leading "-" takes
targets away.`,
		Example: "  agentpack query //...\n  agentpack query --output label_kind -- //... -//envs/...",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, patterns []string) error {
			line, ok := queryFormats[output]
			if !ok {
				return usagef("there is no --output %q; choose label, label_kind or location", output)
			}
			workspace, err := starlark.Open(".")
			if err != nil {
				return err
			}
			targets, err := workspace.Query(cmd.Context(), patterns)
			if errors.Is(err, starlark.ErrPattern) {
				return usagef("%w", err)
			} else if err != nil {
				return err
			}
			listed := make([]queriedTarget, len(targets))
			for i, target := range targets {
				listed[i] = queriedTarget(target)
			}
			return term.result(map[string]any{"targets": listed}, func() {
				for _, target := range listed {
					term.linef("%s", line(target))
				}
			})
		},
	}
	cmd.Flags().StringVar(&output, "output", "label", "print each target in this `FORMAT`: label, label_kind or location")
	return cmd
}

type queriedTarget struct {
	Label    string `json:"label"`
	Kind     string `json:"kind"`
	Position string `json:"position"`
}

var queryFormats = map[string]func(queriedTarget) string{
	"label":      func(t queriedTarget) string { return t.Label },
	"label_kind": func(t queriedTarget) string { return t.Kind + " " + t.Label },
	"location":   func(t queriedTarget) string { return t.Position + ": " + t.Kind + " " + t.Label },
}
