package environment

import (
	"fmt"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/clock"
)

// setClock gives the application the environment's clock. An application that was recorded under a clock keeps it by default.
func (e *Environment) setClock(written string) error {
	launch := &e.App.Launch
	var err error
	if written != "" {
		launch.Clock, err = clock.Parse(written)
	}
	if err != nil || launch.Clock == "" {
		return err
	}
	for _, one := range launch.All() {
		if program, _ := app.ProgramIndex(one.Command); program >= 0 {
			if err := launch.Clock.CheckCommand(one.Command[program]); err != nil {
				return err
			}
		}
	}
	if err := e.checkOneDay(e.Timeouts); err != nil {
		return err
	}
	return e.App.Install.Add("`clock`", clock.Package)
}

// checkOneDay refuses a clock that would pass midnight while an agent works.
func (e *Environment) checkOneDay(timeouts app.Timeouts) error {
	start := e.App.Launch.Clock.Start()
	end := start.Add(time.Duration(timeouts.Ready+timeouts.Agent) * time.Second)
	if e.App.Launch.Clock != "" && end.Format(time.DateOnly) != start.Format(time.DateOnly) {
		return fmt.Errorf("from %s, midnight comes within `ready_timeout` and `agent_timeout`, so \"today\" would be two days; start the clock earlier", e.App.Launch.Clock)
	}
	return nil
}
