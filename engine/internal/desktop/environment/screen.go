package environment

import (
	"context"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
)

// screenTasks looks for leaks in the tasks once, for whichever harness they then ship to.
func (e *Environment) screenTasks(ctx context.Context, style hint.Style) error {
	for _, t := range e.Proofs.Tasks {
		shipped := app.Shipment{Files: t.Shipped.Files, Dconf: t.Shipped.Dconf, Texts: map[string]string{"tasks/" + t.Name + "/prompt": t.Prompt}}
		for _, c := range t.Checks {
			shipped.Texts["tasks/"+t.Name+"/"+c.ID] = c.JSON() + "\n" + t.Scripts[c.Script]
		}
		if err := e.App.ScreenTask(ctx, shipped, t.Findings, style); err != nil {
			return t.Blame(err)
		}
	}
	return nil
}
