package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
)

// InitOptions is what the project's own files may not say.
type InitOptions struct {
	Options
	EntryPoint, ServerType, Author string
	Args                           []string // For the server.

	Update bool // Keep the manifest that is there, but for its tools and prompts.
	// Pack is how to pack the folder, if the server is to be started from that. Otherwise it starts where it is.
	Pack *mcpb.PackOptions
}

// Init writes a folder's manifest from its project and from what its server offers.
// It runs the project's code, with the caller's rights.
func Init(ctx context.Context, folder string, options InitOptions) (*Outcome, error) {
	file := filepath.Join(folder, manifest.FileName)
	draft, err := tree.File(file).Read(manifest.MaxSize)
	switch {
	case err == nil && !options.Update:
		return nil, fmt.Errorf("%s exists; renew its tools and prompts with --update, or remove it", file)
	case errors.Is(err, fs.ErrNotExist) && !options.Update:
		draft, err = draftManifest(folder, options)
	}
	if err != nil {
		return nil, err
	}
	m, err := manifest.Parse(draft)
	if err != nil {
		return nil, err
	}
	outcome, err := startProject(ctx, folder, m, options)
	if err != nil {
		return nil, err
	}
	written, err := manifest.Apply(m.Text, outcome.edits(m, options.Findings)...)
	if err == nil {
		m, err = manifest.Parse(written)
	}
	if err != nil {
		return nil, err
	}
	var findings manifest.Findings
	m.Check(&findings)
	if err := errors.Join(findings.Report(options.Findings), options.Findings.Err()); err != nil {
		return nil, err
	}
	outcome.Warnings = options.Findings.Warnings()
	_, err = disk.Publish(ctx, tree.Artifact{File: tree.Bytes(written)}, file, disk.Options{Sync: true, Replace: options.Update})
	return outcome, err
}

func startProject(ctx context.Context, folder string, m *manifest.Manifest, options InitOptions) (*Outcome, error) {
	if options.Pack != nil {
		scratch, err := os.MkdirTemp("", "agentpack-mcpb-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		// The trial runs here alone, so what other platforms lack is left for `pack` to say.
		options.Pack.FromLock.Platforms, options.Pack.Output, options.Pack.Store = []string{thisPlatform + "-" + thisCPU}, filepath.Join(scratch, "trial.mcpb"), true
		if options.Pack.Manifest, err = manifest.Apply(m.Text, manifest.Edit{Path: []string{"compatibility", "platforms"}, Value: []string{thisPlatform}}); err != nil {
			return nil, err
		}
		if options.Pack.Findings, err = options.Findings.For("", finding.Policy{Allow: []string{finding.CPUMissing.Name}}); err != nil {
			return nil, err
		}
		if _, err := mcpb.Pack(ctx, folder, *options.Pack); err != nil {
			return nil, err
		}
		bundle, err := mcpb.Open(options.Pack.Output, mcpb.DefaultMaxSize)
		if err != nil {
			return nil, err
		}
		defer bundle.Close()
		_, outcome, err := start(ctx, bundle, options.Options)
		return outcome, err
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	launch, err := m.Expand(m.LaunchOn(thisPlatform), hostVariables(folder), options.UserConfig)
	if err != nil {
		return nil, err
	}
	for _, own := range []string{".venv/bin/python", ".venv/Scripts/python.exe"} {
		if own = filepath.Join(folder, own); manifest.IsPython(launch.Command) && disk.IsFile(own) {
			launch.Command = own
		}
	}
	outcome, err := ask(ctx, launch, options.Timeout)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w\nIf its packages are not installed, add --from-lock; if it needs arguments, give them after --", err)
	}
	return outcome, err
}

// edits puts the server's tools and prompts into a manifest.
func (o *Outcome) edits(m *manifest.Manifest, findings *finding.List) []manifest.Edit {
	edits := []manifest.Edit{{Path: []string{"tools"}, Value: append([]tool{}, o.tools...)}}
	prompts := []prompt{}
	for _, offered := range o.prompts {
		if offered.failure == nil {
			prompts = append(prompts, offered)
		} else {
			findings.Add(finding.PromptNotRead, "the prompt %q is not listed, and prompts_generated stands for it: %v", offered.Name, offered.failure)
		}
	}
	if len(prompts)+len(m.Prompts) > 0 {
		edits = append(edits, manifest.Edit{Path: []string{"prompts"}, Value: prompts})
	}
	if len(prompts) < len(o.prompts) {
		edits = append(edits, manifest.Edit{Path: []string{"prompts_generated"}, Value: true})
	}
	return edits
}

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
	} else if p.Author == "" {
		return nil, errors.New("a manifest needs an author, and the project names none; give one with --author")
	}
	absolute, _ := filepath.Abs(folder)
	name := cmp.Or(strings.ReplaceAll(strings.TrimPrefix(p.Name, "@"), "/", "-"), filepath.Base(absolute))
	if p.Version == "" || p.Description == "" {
		options.Findings.Add(finding.ManifestPlaceholder, "the project lacks a version or a description, for which the manifest has 0.1.0 or its name; edit that")
	}
	document := map[string]any{"name": name, "version": cmp.Or(p.Version, "0.1.0"), "description": cmp.Or(p.Description, name)}
	for field, value := range map[string]string{
		"author.name": p.Author, "author.email": p.Email, "license": p.License, "homepage": p.Homepage, "compatibility.runtimes." + runtime: p.Runtime,
		"server.entry_point": starter.file, "server.type": options.ServerType,
	} {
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
	if options.Pack != nil && options.Pack.FromLock.Platforms != nil {
		platforms, err := lock.ParsePlatforms(options.Pack.FromLock.Platforms, lock.All)
		if err != nil {
			return nil, err
		}
		var systems []any
		for _, platform := range platforms {
			systems = append(systems, platform.System())
		}
		manifest.SetField(document, "compatibility.platforms", slices.Compact(systems))
	}
	composed, err := manifest.Compose(document, nil)
	if err != nil {
		return nil, err
	}
	return starter.apply(composed)
}
