package environment

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// screenTasks checks each task's start and looks for leaks once, for whichever harness the tasks then ship to.
func (e *Environment) screenTasks(ctx context.Context, style hint.Style) error {
	firsts := map[string]*task.Proved{}
	for _, t := range slices.Backward(e.Proofs.Tasks) {
		firsts[t.Family] = t
	}
	return e.Proofs.Each(ctx, func(t *task.Proved, findings *finding.List) error {
		if err := e.settleStart(t); err != nil {
			return err
		}
		shipped := app.Shipment{Dconf: t.Shipped.Dconf, Texts: textsOf(t)}
		// The files of a family's other variants differ from the first's only by their values, which are among the texts.
		if t.Family == "" || t == firsts[t.Family] {
			shipped.Files = slices.Concat(t.Start.Files, t.Shipped.Files)
		}
		return e.App.ScreenTask(ctx, shipped, findings, style)
	})
}

// textsOf names each text of a task as `allow_secrets` takes it.
func textsOf(t *task.Proved) map[string]string {
	prefix := "tasks/" + t.Name + "/"
	texts := map[string]string{prefix + "prompt": t.Prompt}
	for _, c := range t.Checks {
		texts[prefix+c.ID] = c.JSON() + "\n" + t.Scripts[c.Script]
	}
	for i, word := range t.Start.Command {
		texts[fmt.Sprintf("%scommand/%d", prefix, i)] = word
	}
	for key, value := range t.Metadata {
		texts[prefix+"metadata/"+key] = value
	}
	for name, value := range t.Report.Values {
		texts[prefix+"values/"+name] = value
	}
	return texts
}
