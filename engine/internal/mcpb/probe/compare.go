package probe

import (
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

func (o *Outcome) compareTools(m *manifest.Manifest, findings *finding.List) {
	if missing := text.Without(m.ToolNames(), o.Tools); len(missing) > 0 {
		findings.Add(finding.ToolsDiffer, "the manifest lists tools that the server lacks: %s; remove them from the manifest", strings.Join(missing, ", "))
	}
	switch extra := text.Without(o.Tools, m.ToolNames()); {
	case len(extra) == 0 || m.ToolsGenerated:
	case m.Tools == nil:
		findings.Add(finding.ToolsNotListed, "the manifest lists no tools, so there was nothing to compare, and users see none before installing")
	default:
		findings.Add(finding.ToolsDiffer, "the server has tools that the manifest lacks: %s; list them, or set tools_generated", strings.Join(extra, ", "))
	}
}

// comparePrompts is stricter than compareTools, since Claude Desktop is reported to
// block a prompt that the manifest lacks, and one whose text is not the manifest's.
func (o *Outcome) comparePrompts(m *manifest.Manifest, findings *finding.List) {
	const update = "`agentpack mcpb init --update` copies them from the server"
	var declared []string
	for _, listed := range m.Prompts {
		declared = append(declared, listed.Name)
		at := slices.IndexFunc(o.prompts, func(served prompt) bool { return served.Name == listed.Name })
		switch {
		case at < 0:
		case o.prompts[at].failure != nil:
			findings.Add(finding.PromptNotRead, "the text of the prompt %q was not compared with the manifest's: %v", listed.Name, o.prompts[at].failure)
		case o.prompts[at].Text != listed.Text:
			findings.Add(finding.PromptTextDiffers, "the server gives the prompt %q as %.200q, but the manifest has %.200q; a host refuses it unless they are equal, and %s",
				listed.Name, o.prompts[at].Text, listed.Text, update)
		}
	}
	if missing := text.Without(declared, o.Prompts); len(missing) > 0 {
		findings.Add(finding.PromptsDiffer, "the manifest lists prompts that the server lacks: %s; remove them from the manifest", strings.Join(missing, ", "))
	}
	if extra := text.Without(o.Prompts, declared); len(extra) > 0 && !m.PromptsGenerated {
		findings.Add(finding.PromptsDiffer, "the server has prompts that the manifest lacks: %s; list them (%s), or set prompts_generated", strings.Join(extra, ", "), update)
	}
}
