// Package manifest reads, checks and composes a bundle's manifest.json, and
// works out from it how a host starts the server.
package manifest

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// FileName is the manifest's path in every bundle.
const FileName = "manifest.json"

// MaxSize is far above any real manifest.
const MaxSize = 8 << 20

// The values of `compatibility.platforms`.
const (
	Darwin  = "darwin"
	Linux   = "linux"
	Windows = "win32"
)

var allPlatforms = []string{Darwin, Linux, Windows}

// Manifest is the fields that checks and hosts act on.
type Manifest struct {
	// Text is the file as it ships: UTF-8 with no byte order mark, and LF line ends.
	Text []byte `json:"-"`
	// Format is the value of manifest_version or of its older name.
	Format string `json:"-"`

	Name         string
	Version      string
	DisplayName  string `json:"display_name"`
	Description  string
	Homepage     string
	Icon         string
	Icons        []struct{ Src string }
	Screenshots  []string
	Localization struct{ Resources string }
	Server       struct {
		Type       string
		EntryPoint string `json:"entry_point"`
		Config     struct {
			Launch
			Overrides map[string]Launch `json:"platform_overrides"`
		} `json:"mcp_config"`
	}
	Tools          []struct{ Name string }
	ToolsGenerated bool `json:"tools_generated"`
	Prompts        []struct {
		Name, Text string
		Arguments  []string
	}
	PromptsGenerated bool `json:"prompts_generated"`
	Compatibility    struct {
		Platforms     []string
		Runtimes      map[string]string
		ClaudeDesktop string `json:"claude_desktop"`
	}
	UserConfig map[string]Option `json:"user_config"`
	Meta       struct {
		Choices Choices `json:"io.github.agentpack"`
	} `json:"_meta"`
}

// Option is a setting that the host asks its user for.
type Option struct {
	Type, Title, Description      string
	Required, Multiple, Sensitive bool
	Default                       any
	Min, Max                      *float64
}

// Parse reads a manifest that has the shape of its declared version. Check looks
// at what the values mean.
func Parse(data []byte) (*Manifest, error) {
	data, err := text.Decode(data)
	var document any
	if err == nil {
		err = text.ParseJSON(data, &document)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", FileName, err)
	}
	format, err := checkShape(document)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", FileName, err)
	}
	manifest := &Manifest{Text: []byte(text.Newlines(string(data))), Format: format}
	if err := json.Unmarshal(data, manifest); err != nil {
		return nil, fmt.Errorf("%s: %w", FileName, err)
	}
	return manifest, nil
}

// Platforms is where the bundle says that it runs: everywhere, unless it lists some.
func (m *Manifest) Platforms() []string {
	if len(m.Compatibility.Platforms) == 0 {
		return allPlatforms
	}
	return m.Compatibility.Platforms
}

// RunsOn reports whether platform is among Platforms.
func (m *Manifest) RunsOn(platform string) bool { return slices.Contains(m.Platforms(), platform) }

// ToolNames lists the declared tools.
func (m *Manifest) ToolNames() []string {
	names := make([]string, len(m.Tools))
	for i, tool := range m.Tools {
		names[i] = tool.Name
	}
	return names
}
