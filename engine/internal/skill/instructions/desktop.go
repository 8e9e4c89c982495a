package instructions

import (
	"cmp"
	"context"
	"embed"
	"io/fs"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// DesktopInlineBytes is the most that Claude Desktop is reported always to show
// inline. It may move a longer result to a file.
const DesktopInlineBytes = 49152

const serverLibraryFile = "server/library.json"

//go:embed server/*.mjs
var serverSources embed.FS

type desktopSpec struct {
	Library     librarySpec `json:"library"`
	Name        string      `json:"name"`
	Version     string      `json:"version"`
	DisplayName string      `json:"display_name"`
	Description string      `json:"description"`
	Author      string      `json:"author"`
}

// serverLibrary is the Library of server/library.mjs.
type serverLibrary struct {
	Server         map[string]string `json:"server"`
	Tools          []tool            `json:"tools"`
	InlineBytes    int               `json:"inline_bytes"`
	Revision       string            `json:"revision"`
	Domains        []string          `json:"domains"`
	DefaultDomains []string          `json:"default_domains"`
	Items          []serverItem      `json:"items"`
}

// serverItem has either its text, or the reason why Desktop does not get it.
type serverItem struct {
	Path        string   `json:"path"`
	Domains     []string `json:"domains"`
	Core        bool     `json:"core"`
	Text        string   `json:"text,omitempty"`
	Unavailable string   `json:"unavailable,omitempty"`
}

// BuildMCPB is the builder of instructions_mcpb.
func BuildMCPB(ctx context.Context, request *action.Request) (*action.Result, error) {
	var spec desktopSpec
	if err := request.Spec(&spec); err != nil {
		return nil, err
	}
	library, _, err := gather(ctx, request, spec.Library)
	if err != nil {
		return nil, err
	}
	prepared := prepareForServer(spec, library)
	files, err := serverFiles(prepared)
	if err != nil {
		return nil, err
	}
	manifestText, err := desktopManifest(spec, prepared.Tools)
	if err != nil {
		return nil, err
	}
	// gather has scanned each item, under the allow_secrets of its own target.
	result, err := mcpb.Build(ctx, manifestText, files, mcpb.Options{AllowSecrets: tree.Patterns{serverLibraryFile}})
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

func prepareForServer(spec desktopSpec, library *Library) serverLibrary {
	prepared := serverLibrary{
		Server: map[string]string{"name": spec.Name, "version": spec.Version},
		Tools:  desktopTools(library), InlineBytes: DesktopInlineBytes,
		Revision: library.Revision.String(), Domains: library.Domains, DefaultDomains: library.DefaultDomains,
	}
	for _, item := range library.Items {
		entry := serverItem{Path: item.Path, Domains: item.Domains, Core: item.Core}
		if entry.Unavailable = item.withheld(agent.ClaudeDesktop, nil); entry.Unavailable == "" {
			entry.Text = item.Text
		}
		prepared.Items = append(prepared.Items, entry)
	}
	return prepared
}

func serverFiles(prepared serverLibrary) (*tree.Plan, error) {
	files := new(tree.Plan)
	names, _ := fs.Glob(serverSources, "server/*") // The pattern is valid.
	for _, name := range names {
		source, err := serverSources.ReadFile(name)
		if err == nil {
			err = files.Add(name, tree.Text(text.Newlines(string(source))), "the engine")
		}
		if err != nil {
			return nil, err
		}
	}
	data, err := text.JSON(prepared)
	if err != nil {
		return nil, err
	}
	return files, files.Add(serverLibraryFile, tree.Bytes(data), "the engine")
}

func desktopManifest(spec desktopSpec, tools []tool) ([]byte, error) {
	var listed []any
	for _, tool := range tools {
		listed = append(listed, map[string]any{"name": tool.Name, "description": tool.Description})
	}
	return manifest.Compose(map[string]any{
		"manifest_version": "0.3",
		"name":             spec.Name,
		"display_name":     cmp.Or(spec.DisplayName, spec.Name),
		"version":          spec.Version,
		"description":      describe(spec.Description),
		"author":           map[string]any{"name": cmp.Or(spec.Author, spec.Name)},
		"server":           map[string]any{"entry_point": "server/index.mjs"},
		"tools":            listed,
		"compatibility":    map[string]any{"runtimes": map[string]any{"node": ">=18.0.0"}},
	}, nil)
}
