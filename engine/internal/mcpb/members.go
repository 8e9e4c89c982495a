package mcpb

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

// Members is the bundle's files, which can be read until the Reader is closed.
func (r *Reader) Members() *tree.Plan { return r.plan }

// Executables lists the members that have an executable mode.
func (r *Reader) Executables() []tree.Entry {
	return slices.DeleteFunc(slices.Clone(r.plan.Entries()), func(member tree.Entry) bool { return !r.isExecutable(member.Path) })
}
