package cli

import (
	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/pinned"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/harbor"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/typescript"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/plugin"
)

// builders lists every kind of action, by the name that its rule sends.
var builders = action.Builders{
	"agent_marketplace":  plugin.BuildMarketplace,
	"agent_plugin":       plugin.Build,
	"desktop_env":        pacedBuilder(agentenv.Build),
	"harbor_dataset":     pacedBuilder(harbor.Build),
	"instructions_mcpb":  instructions.BuildMCPB,
	"instructions_skill": instructions.BuildSkill,
	"locked_packages":    packages.Build,
	"mcpb_bundle":        mcpb.BuildBundle,
	"pinned_archive":     pinned.Build,
	"skill_bundle":       skill.BuildBundle,
	"skill_set":          skill.BuildSet,
	"typescript_build":   typescript.Build,
	"skill_zip":          skill.BuildZip,
}
