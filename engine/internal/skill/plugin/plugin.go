// Package plugin builds one folder of real files that Claude Code, Codex and Gemini CLI all
// install, and lists plugins in a marketplace.
//
// A plugin starts from a folder as its author wrote it for one host or several, which may be
// empty. Each host has a manifest. A manifest that the author wrote stays theirs, and one that is missing
// is made from the source host's. Then each kind of part is taken in turn: skills, commands and
// subagents, hooks, servers. The attributes' parts are added, all are checked as the hosts load
// them, and each host is either told of a part or notes that it lacks it.
//
// The version in the manifests ends in a digest of all the rest, because hosts keep their copy
// for as long as it stays the same. e2e/hosts holds what is said of the hosts to the real programs.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
)

const reportFormat = 1

// pluginSpec is what rules/private/agent_plugin.bzl describes. The files of entry i of Skills
// or Servers, which are labels, are the set "skill-i" or "server-i".
type pluginSpec struct {
	Name        string   `json:"name"`
	DefaultName string   `json:"default_name"`
	Version     string   `json:"version"`
	Description string   `json:"description"`
	Author      string   `json:"author"`
	Homepage    string   `json:"homepage"`
	Repository  string   `json:"repository"`
	License     string   `json:"license"`
	Keywords    []string `json:"keywords"`

	Skills       []string                 `json:"skills"`
	Servers      []string                 `json:"servers"`
	ServerConfig map[string]string        `json:"server_config"`
	Library      instructions.LibrarySpec `json:"library"`

	Hooks      encodedValues `json:"hooks"`
	MCPServers encodedValues `json:"mcp_servers"`
	LSPServers encodedValues `json:"lsp_servers"`
	UserConfig encodedValues `json:"user_config"`
	Manifests  encodedValues `json:"manifests"`

	AllowSecrets      tree.Patterns `json:"allow_secrets"`
	AllowMissingLinks tree.Patterns `json:"allow_missing_links"`
}

// plugin is one in the making.
type plugin struct {
	pluginSpec
	request  *action.Request
	findings *finding.List
	folder

	claude, codex, gemini *host
	source                *host // Claude Code or Codex: the one whose parts a host without a manifest gets
	name                  string

	skills  []placedSkill
	added   []*server // what the attributes add
	bundles []*mcpb.Reader
	// harmless has the variables that stand for an option, and whether that is no secret.
	harmless map[string]bool
	report   report
}

// report is the content of <name>.report.json.
type report struct {
	Format   int            `json:"format"`
	Name     string         `json:"name"`
	Version  string         `json:"version"`
	Skills   []skill.Report `json:"skills"`
	Commands []string       `json:"commands"`
	Agents   []string       `json:"agents"`
	Hooks    []string       `json:"hooks"`
	Servers  []serverReport `json:"servers"`
	Options  []string       `json:"options"`
	Library  any            `json:"library"`

	Lacks   map[agent.Host][]string `json:"lacks"`
	Changed []string                `json:"changed"` // what was mended in the author's files
	LeftOut []string                `json:"left_out"`
}

// Build is the builder of agent_plugin.
func Build(ctx context.Context, request *action.Request) (_ *action.Result, err error) {
	p := &plugin{request: request, findings: request.Findings, harmless: map[string]bool{}}
	if err := request.Spec(&p.pluginSpec); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil || p.findings.Failed() {
			p.closeBundles()
		}
	}()
	for _, step := range []func(context.Context) error{
		p.readFolder, p.readManifests, p.loadSkills, p.searchFolder, p.addBundles, p.addSkills, p.addInstructions,
		p.showSkills, p.addPrompts, p.addHooks, p.addServers, p.addOtherParts, p.checkManifests,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	files, err := p.finish(ctx)
	if err != nil {
		return nil, err
	}
	nextStep := "list it in an agent_marketplace, or try it with `claude --plugin-dir`"
	if slices.ContainsFunc(p.hosts(), func(h *host) bool { return len(h.lacks) > 0 }) {
		nextStep += "; its report says what each host lacks"
	}
	return &action.Result{Artifact: tree.Artifact{Folder: files}, NextStep: nextStep, Report: func() any {
		// The members of the bundles have been written by now.
		p.closeBundles()
		return p.completeReport()
	}}, nil
}

func (p *plugin) hosts() []*host { return []*host{p.claude, p.codex, p.gemini} }

// readFolder takes in the files that no other target has checked.
func (p *plugin) readFolder(context.Context) error {
	given, err := p.request.Set("srcs").Plan()
	if err := errors.Join(err, p.AllowMissingLinks.Check("allow_missing_links")); err != nil {
		return err
	}
	// Elsewhere a file of this name is a developer's own, and here it is a part of the plugin.
	settled := map[string]tree.Source{}
	if entry, found := given.Get(defaultServers); found {
		settled[defaultServers] = entry.Source
	}
	if p.files, p.report.LeftOut, err = skill.Clean(given, settled); err != nil {
		return err
	}
	p.replaced = map[string]tree.Source{}
	for _, kind := range promptKinds {
		prompts, err := p.request.Set(kind).Plan()
		if err == nil {
			prompts, _, err = skill.Clean(prompts, nil)
		}
		if err == nil {
			err = skill.CopyInto(p.files, "", prompts)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", kind, err)
		}
	}
	parts := p.files.Len() + len(p.Skills) + len(p.Servers) + len(p.Library.Targets) + len(p.Hooks) + len(p.MCPServers) + len(p.LSPServers) + len(p.Manifests)
	if parts == 0 {
		return errors.New("the plugin is empty; list its folder's files in srcs, or something in skills, servers or instructions")
	}
	return nil
}

// searchFolder comes before the other targets' outputs are added, each of which has its own allow_secrets.
func (p *plugin) searchFolder(ctx context.Context) error {
	skill.CheckSettingsTemplates(p.files, p.findings)
	return skill.RefuseSecrets(ctx, p.files, p.AllowSecrets, p.findings)
}

func (p *plugin) addInstructions(ctx context.Context) error {
	if len(p.Library.Targets) == 0 {
		if len(p.Library.DefaultDomains) > 0 {
			return errors.New("default_domains selects from instructions, and there are none; list some, or remove it")
		}
		return nil
	}
	part, err := instructions.ForPlugin(ctx, p.request, p.Library, p.name, textOf(p.claude.manifest["version"]))
	if err != nil {
		return err
	}
	const origin = "the plugin's instructions"
	p.report.Library = part.Report
	node := &server{name: part.ServerName, origin: origin, tools: part.Tools}
	node.entry = object{"command": "node", "args": []any{node.folder() + "/" + instructions.ServerEntry}, "env": object{}}
	return errors.Join(p.addServer(node, part.Server), p.addBuiltSkill(part.Skill, origin))
}

// finish returns all of the plugin's files, with the manifests in their last form.
func (p *plugin) finish(ctx context.Context) (*tree.Plan, error) {
	manifests, err := p.encodeManifests()
	if err != nil {
		return nil, err
	}
	// The attributes reach these files, which have not been searched yet.
	if err := skill.RefuseSecrets(ctx, manifests, p.AllowSecrets, p.findings); err != nil {
		return nil, err
	}
	draft, err := p.overlaid(manifests)
	if err != nil {
		return nil, err
	}
	listing, err := tree.Artifact{Folder: draft}.List()
	if err := errors.Join(err, errors.Join(portable.Twins(draft.Entries())...)); err != nil {
		return nil, err
	}
	p.stampVersion(listing.Digest())
	if manifests, err = p.encodeManifests(); err != nil {
		return nil, err
	}
	return p.overlaid(manifests)
}

func (p *plugin) completeReport() report {
	r := p.report
	r.Format, r.Name, r.Version = reportFormat, p.name, textOf(p.claude.manifest["version"])
	r.Options = slices.Collect(maps.Keys(p.options()))
	r.Lacks = map[agent.Host][]string{}
	for _, h := range p.hosts() {
		r.Lacks[h.name] = sortedSet(h.lacks)
	}
	for _, list := range []*[]string{&r.Commands, &r.Agents, &r.Hooks, &r.Options, &r.Changed, &r.LeftOut} {
		*list = sortedSet(*list)
	}
	r.Skills = []skill.Report{}
	for _, placed := range p.skills {
		r.Skills = append(r.Skills, placed.Report())
	}
	return r
}
