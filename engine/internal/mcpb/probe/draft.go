package probe

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
)

func readProject(folder, entryPoint string) (described *project.Project, runtime string, err error) {
	for _, name := range project.FileNames {
		runtime = map[string]string{".json": "node", ".toml": "python"}[path.Ext(name)]
		content, err := os.ReadFile(filepath.Join(folder, name))
		if errors.Is(err, fs.ErrNotExist) || runtime == "node" && path.Ext(entryPoint) == ".py" {
			continue
		} else if err == nil {
			described, err = project.Parse(name, content)
		}
		return described, runtime, err
	}
	return new(project.Project), "", nil
}

// draftManifest writes what the project's files and the flags say.
func draftManifest(folder string, options InitOptions) ([]byte, error) {
	p, runtime, err := readProject(folder, options.EntryPoint)
	if err != nil {
		return nil, err
	}
	starter, err := findStarter(folder, options.EntryPoint, p)
	if err != nil {
		return nil, err
	}
	if options.Author != "" {
		p.Author, p.Email = options.Author, ""
	}
	document := describe(folder, p, options.Findings)
	for field, value := range map[string]string{"compatibility.runtimes." + runtime: p.Runtime, "server.entry_point": starter.file, "server.type": options.ServerType} {
		if value != "" {
			manifest.SetField(document, field, value)
		}
	}
	if runtime == "node" && options.EntryPoint == "" {
		manifest.SetField(document, "server.type", runtime) // A package's command need have no extension.
	}
	var arguments []any
	for _, argument := range options.Args {
		arguments = append(arguments, argument)
	}
	if arguments != nil {
		manifest.SetField(document, "server.mcp_config.args", arguments)
	}
	for name, value := range options.Env {
		manifest.SetField(document, "server.mcp_config.env."+name, value)
	}
	for _, name := range slices.Sorted(maps.Keys(options.Secrets)) {
		manifest.SetField(document, "server.mcp_config.env."+name, "${user_config."+optionKey(name)+"}")
		manifest.SetField(document, "user_config."+optionKey(name), map[string]any{
			"type": "string", "title": name, "description": "The server gets this as " + name + ".", "required": true, "sensitive": true,
		})
	}
	composed, err := manifest.Compose(document, nil)
	if err != nil {
		return nil, err
	}
	return starter.apply(composed)
}

// optionKey is the key in user_config for a variable.
func optionKey(variable string) string { return strings.ToLower(variable) }

var repositoryOwner = regexp.MustCompile(`\b(?:github|gitlab)\.com[/:]([\w.-]+)/`)

// describe gives the fields that say what the project is, and makes up those that a manifest needs.
func describe(folder string, p *project.Project, findings *finding.List) map[string]any {
	absolute, _ := filepath.Abs(folder)
	name := cmp.Or(strings.ReplaceAll(strings.TrimPrefix(p.Name, "@"), "/", "-"), filepath.Base(absolute))
	owner := "Unknown"
	if match := repositoryOwner.FindStringSubmatch(p.Repository + " " + p.Homepage); match != nil {
		owner = match[1]
	}
	document := map[string]any{"name": name}
	for _, field := range []struct{ name, given, madeUp string }{{"version", p.Version, "0.1.0"}, {"description", p.Description, name}, {"author.name", p.Author, owner}} {
		manifest.SetField(document, field.name, cmp.Or(field.given, field.madeUp))
		if field.given == "" {
			findings.Add(finding.ManifestPlaceholder, "the project does not give the manifest's %s, which is now %q; edit that", field.name, field.madeUp)
		}
	}
	for field, value := range map[string]string{"author.email": p.Email, "license": p.License, "homepage": p.Homepage} {
		if value != "" {
			manifest.SetField(document, field, value)
		}
	}
	if strings.HasPrefix(p.Repository, "https://") {
		document["repository"] = map[string]any{"type": "git", "url": p.Repository}
	}
	if p.Keywords != nil {
		document["keywords"] = p.Keywords
	}
	return document
}
