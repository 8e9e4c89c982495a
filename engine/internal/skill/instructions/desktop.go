package instructions

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

type desktopSpec struct {
	Library     LibrarySpec `json:"library"`
	Name        string      `json:"name"`
	SkillName   string      `json:"skill_name"`
	Version     string      `json:"version"`
	DisplayName string      `json:"display_name"`
	Description string      `json:"description"`
	Author      string      `json:"author"`
}

// BuildMCPB is the builder of instructions_mcpb.
func BuildMCPB(ctx context.Context, request *action.Request) (*action.Result, error) {
	var spec desktopSpec
	if err := request.Spec(&spec); err != nil {
		return nil, err
	}
	follows := cmp.Or(spec.SkillName, strings.ReplaceAll(spec.Name, "_", "-"))
	if err := skill.CheckName(follows); err != nil && spec.SkillName != "" {
		return nil, fmt.Errorf("skill_name: %w", err)
	} else if err != nil {
		follows = "" // No skill can have the bundle's name.
	}
	library, content, err := gather(ctx, request, spec.Library)
	if err != nil {
		return nil, err
	}
	files, err := serverFiles(serverSettings{Name: spec.Name, Version: spec.Version, Follows: follows}, content)
	if err != nil {
		return nil, err
	}
	manifestText, err := desktopManifest(spec)
	if err != nil {
		return nil, err
	}
	// gather has scanned each item, under the allow_secrets of its own target.
	result, err := mcpb.Build(ctx, manifestText, files, mcpb.Options{AllowSecrets: tree.Patterns{ServerLibrary}, Findings: request.Findings})
	if err != nil {
		return nil, err
	}
	bundleReport := result.Report
	result.Report = func() any {
		return struct {
			*mcpb.Report
			Library libraryReport `json:"library"`
		}{bundleReport().(*mcpb.Report), library.report()}
	}
	return result, nil
}

func desktopManifest(spec desktopSpec) ([]byte, error) {
	var listed []any
	for _, tool := range serverTools() {
		listed = append(listed, map[string]any{"name": tool.Name, "description": tool.Description})
	}
	return manifest.Compose(map[string]any{
		"manifest_version": "0.3",
		"name":             spec.Name,
		"display_name":     cmp.Or(spec.DisplayName, spec.Name),
		"version":          spec.Version,
		"description":      describe(spec.Description),
		"author":           map[string]any{"name": cmp.Or(spec.Author, spec.Name)},
		"server":           map[string]any{"entry_point": ServerEntry},
		"tools":            listed,
		"compatibility":    map[string]any{"runtimes": map[string]any{"node": ">=18.0.0"}},
	}, nil)
}
