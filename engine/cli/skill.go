package cli

import _ "github.com/agentpack/rules_agentpack/engine/internal/skill" // the skill_bundle action
