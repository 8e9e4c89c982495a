package mcpb

import (
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
)

// checkUVProject finds what would stop uv from installing the bundle's own project.
func (b *bundle) checkUVProject(described *project.Project) {
	if b.manifest.Server.Type != "uv" && !b.manifest.StartsUV() {
		return
	}
	for _, written := range described.BuildFiles {
		if member, _ := manifest.MemberPath(written); !b.hasFile(member) && !strings.ContainsAny(member, "*?[") {
			b.Findings.Notef(finding.ProjectFileMissing, "uv cannot build the project, since pyproject.toml names %s, which %s", member, b.absence(member))
		}
	}
}
