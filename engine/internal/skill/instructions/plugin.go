package instructions

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

// pluginSkillName follows the plugin's own name on every host, as in /team:instructions.
const pluginSkillName = "instructions"

//go:embed skill/plugin.md
var pluginSkillBody string

// PluginPart is how a plugin delivers a library without the engine: the MCP server, and a
// skill by which the user asks for it.
type PluginPart struct {
	ServerName string
	Server     *tree.Plan
	Tools      []string
	Skill      *skill.Skill
	Report     any
}

// ForPlugin gathers the library of the plugin with this name and version.
func ForPlugin(ctx context.Context, request *action.Request, spec LibrarySpec, name, version string) (*PluginPart, error) {
	library, content, err := gather(ctx, request, spec)
	if err != nil {
		return nil, err
	}
	// Codex has one list of servers for all plugins, so the name includes the plugin's.
	part := &PluginPart{ServerName: name + "-" + pluginSkillName, Report: library.report()}
	if part.Server, err = serverFiles(serverSettings{Name: part.ServerName, Version: version}, content); err != nil {
		return nil, err
	}
	front := frontMatter{Name: pluginSkillName, Description: describe("")}
	for _, tool := range serverTools() {
		part.Tools = append(part.Tools, tool.Name)
		front.allow(fmt.Sprintf("mcp__plugin_%s_%s__%s", name, part.ServerName, tool.Name))
	}
	body := strings.ReplaceAll(pluginSkillBody, "{{server}}", part.ServerName)
	part.Skill, err = loadSkill(front, body, library, new(tree.Plan), request.Findings)
	return part, err
}
