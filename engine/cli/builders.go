package cli

import (
	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
)

// builders lists every kind of action, by the name that its rule sends.
var builders = action.Builders{
	"desktop_env":        agentenv.Build,
	"instructions_mcpb":  instructions.BuildMCPB,
	"instructions_skill": instructions.BuildSkill,
	"mcpb_bundle":        mcpb.BuildBundle,
	"skill_bundle":       skill.BuildBundle,
}
