package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/internal/heap"
)

// gradingFloorBytes holds the trees of a few workbooks of 100,000 cells.
const gradingFloorBytes = 128 << 20

// pacedCommand raises the floor for a command that grades. Documents are trees of
// small nodes that stay live, so collecting among them takes long and frees little.
func pacedCommand(makeCommand commandMaker) commandMaker {
	return func(term *terminal) *cobra.Command {
		cmd := makeCommand(term)
		cmd.PreRun = func(*cobra.Command, []string) { heap.RaiseFloor(gradingFloorBytes) }
		return cmd
	}
}

// pacedBuilder is pacedCommand for a builder that proves tasks.
func pacedBuilder(build action.Builder) action.Builder {
	return func(ctx context.Context, request *action.Request) (*action.Result, error) {
		heap.RaiseFloor(gradingFloorBytes)
		return build(ctx, request)
	}
}
