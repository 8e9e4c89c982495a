package environment

import (
	"cmp"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// AgentSeconds is how long the agent may work on a task.
func (e *Environment) AgentSeconds(t *task.Proved) int {
	return cmp.Or(t.Start.AgentTimeout, e.Timeouts.Agent)
}

// settleStart holds a task's own start to what the application's is held to, and respells its command likewise.
func (e *Environment) settleStart(t *task.Proved) error {
	timeouts := e.Timeouts
	timeouts.Agent = e.AgentSeconds(t)
	if err := cmp.Or(timeouts.Check(), e.checkOneDay(timeouts)); err != nil {
		return err
	}
	for _, file := range t.Start.Files {
		if size, _ := file.Source.KnownSize(); size > app.MaxSeedFileBytes {
			return fmt.Errorf("%s has %d bytes, and a file of a start may have 1 GiB; leave it out of `home`", file.Origin, size)
		}
	}
	launch, err := e.App.LaunchWith(t.Start.Command)
	if len(t.Start.Command) > 0 {
		t.Start.Command = launch.Command
	}
	return err
}
