package plugin

import (
	"maps"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	claudeManifest = ".claude-plugin/plugin.json"
	claudeServers  = ".mcp.json"
	codexServers   = "codex.mcp.json"
)

type object = map[string]any

// identity is what every host's manifest says of a plugin.
type identity struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description,omitempty"`
}

// manifests are the files that tell each host of the plugin. There is no plugin.json at the top:
// with that one, Codex cuts each SKILL.md at about 8,000 bytes.
func (p *plugin) manifests(version string) (*tree.Plan, error) {
	common := object{"name": p.Name, "version": version}
	if p.Description != "" {
		common["description"] = p.Description
	}
	gemini := maps.Clone(common)
	if p.Author != "" {
		common["author"] = object{"name": p.Author}
	}
	claude, codex := maps.Clone(common), maps.Clone(common)
	documents := map[string]any{claudeManifest: claude, ".codex-plugin/plugin.json": codex, "gemini-extension.json": gemini}
	if len(p.servers) > 0 {
		documents[claudeServers] = object{"mcpServers": p.eachServer((*server).forClaudeCode)}
		documents[codexServers] = object{"mcpServers": p.eachServer((*server).forCodex)}
		codex["mcpServers"], gemini["mcpServers"] = "./"+codexServers, p.eachServer((*server).forGemini)
	}
	if settings := p.geminiSettings(); settings != nil {
		gemini["settings"] = settings
	}
	return jsonFiles(documents)
}

func jsonFiles(documents map[string]any) (*tree.Plan, error) {
	files := new(tree.Plan)
	for file, document := range documents {
		encoded, err := text.JSON(document)
		if err == nil {
			err = files.Add(file, tree.Bytes(encoded), "the engine")
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (p *plugin) eachServer(entry func(*server) object) object {
	entries := object{}
	for _, s := range p.servers {
		entries[s.Name] = entry(s)
	}
	return entries
}

func (s *server) forClaudeCode() object {
	entry, env := s.launchFrom("${CLAUDE_PLUGIN_ROOT}")
	for _, name := range s.Inherits {
		env[name] = "${" + name + ":-}"
	}
	return entry
}

// Codex expands no variable, but takes a relative cwd from the plugin's folder.
func (s *server) forCodex() object {
	entry, _ := s.launchFrom(".")
	entry["cwd"] = "."
	if len(s.Inherits) > 0 {
		entry["env_vars"] = s.Inherits
	}
	return entry
}

func (s *server) forGemini() object {
	entry, env := s.launchFrom("${extensionPath}")
	for _, name := range s.Inherits {
		env[name] = "${" + name + "}"
	}
	return entry
}

// geminiSettings declares the variables that come from the user, for which Gemini CLI then asks.
func (p *plugin) geminiSettings() (settings []object) {
	declared := map[string]bool{}
	for _, s := range p.servers {
		for _, name := range s.Inherits {
			if !declared[name] {
				settings = append(settings, object{"name": name, "description": "For the server " + s.Name + ".", "envVar": name, "sensitive": s.sensitive[name]})
			}
			declared[name] = true
		}
	}
	return settings
}
