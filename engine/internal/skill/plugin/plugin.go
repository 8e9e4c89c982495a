// Package plugin packs skills, MCP servers and instructions into one folder of real files that
// Claude Code, Codex and Gemini CLI all install, and plugins into a marketplace.
//
// Each host has a manifest of its own, since each names the plugin's folder differently in a
// server's command. The files that those point to are there once. The version in the manifests
// ends in a digest of all the rest, because hosts keep their copy for as long as it stays the same.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
)

const (
	skillsFolder  = "skills"
	serversFolder = "servers"

	reportFormat = 1
	digestDigits = 12
)

// pluginSpec is what rules/private/agent_plugin.bzl describes. The files of entry i of Skills
// or Servers, which are labels, are the set "skill-i" or "server-i".
type pluginSpec struct {
	Name         string                   `json:"name"`
	Version      string                   `json:"version"`
	Description  string                   `json:"description"`
	Author       string                   `json:"author"`
	Skills       []string                 `json:"skills"`
	Servers      []string                 `json:"servers"`
	ServerConfig map[string]string        `json:"server_config"`
	Library      instructions.LibrarySpec `json:"library"`
	AllowSecrets tree.Patterns            `json:"allow_secrets"`
}

// plugin is one in the making.
type plugin struct {
	pluginSpec
	request *action.Request

	files   tree.Plan
	skills  skill.Set
	servers []*server
	library any // its report, if there is one
}

// Build is the builder of agent_plugin.
func Build(ctx context.Context, request *action.Request) (_ *action.Result, err error) {
	p := &plugin{request: request}
	if err := request.Spec(&p.pluginSpec); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.closeBundles()
		}
	}()
	if err := p.checkSpec(); err != nil {
		return nil, err
	}
	if err := errors.Join(p.addSkills(), p.addBundles(), p.addInstructions(ctx)); err != nil {
		return nil, err
	}
	p.skills.CheckListing(request.Findings)
	if err := errors.Join(skill.CopyInto(&p.files, skillsFolder, &p.skills.Files), errors.Join(portable.Twins(p.files.Entries())...)); err != nil {
		return nil, err
	}
	version, err := p.addManifests(ctx)
	if err != nil {
		return nil, err
	}
	return &action.Result{
		Artifact: tree.Artifact{Folder: &p.files},
		NextStep: "list it in an agent_marketplace, or try it with `claude --plugin-dir`",
		Report: func() any {
			// The members of the bundles have been written by now.
			p.closeBundles()
			return map[string]any{
				"format": reportFormat, "name": p.Name, "version": version,
				"skills": p.skills.Reports(), "servers": append([]*server{}, p.servers...), "library": p.library,
			}
		},
	}, nil
}

func (p *plugin) checkSpec() error {
	plain, _, _ := strings.Cut(p.Version, "+")
	switch {
	case skill.CheckName(p.Name) != nil:
		return fmt.Errorf("%q cannot name a plugin; use 1 to 64 of a-z, 0-9 and single hyphens between them, and rename the target or set plugin_name", p.Name)
	case semver.Canonical("v"+p.Version) != "v"+plain:
		return fmt.Errorf("version: %q is not a semantic version; write one such as 1.0.0", p.Version)
	case len(p.Skills)+len(p.Servers)+len(p.Library.Targets) == 0:
		return errors.New("the plugin is empty; list something in skills, servers or instructions")
	case len(p.Library.Targets) == 0 && len(p.Library.DefaultDomains) > 0:
		return errors.New("default_domains selects from instructions, and there are none; list some, or remove it")
	}
	return nil
}

func (p *plugin) addSkills() error {
	for i, label := range p.Skills {
		members, err := skill.LoadBuilt(p.request.Set("skill-" + strconv.Itoa(i)))
		if err != nil {
			return fmt.Errorf("skills: %s: %w", label, err)
		}
		for _, member := range members {
			if _, callsEngine := member.Files.Get(instructions.LibraryFile); callsEngine {
				return fmt.Errorf("skills: %s needs agentpack on the user's machine; list its instructions targets in the plugin's `instructions` instead", label)
			}
			if err := p.skills.Add(member, label); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *plugin) addInstructions(ctx context.Context) error {
	if len(p.Library.Targets) == 0 {
		return nil
	}
	part, err := instructions.ForPlugin(ctx, p.request, p.Library, p.Name, p.Version)
	if err != nil {
		return err
	}
	const origin = "the plugin's instructions"
	p.library = part.Report
	node := &server{Name: part.ServerName, origin: origin, command: "node", args: []string{dirname + "/" + instructions.ServerEntry}}
	return errors.Join(p.addServer(node, part.Server), p.skills.Add(part.Skill, origin))
}

// addManifests returns the version that they give.
func (p *plugin) addManifests(ctx context.Context) (string, error) {
	content := new(tree.Plan)
	draft, err := p.manifests(p.Version)
	if err != nil {
		return "", err
	}
	// Everything else was searched by the target that it comes from. Manifests hold no archive that could go unsearched.
	secrets, _, err := secret.Search(ctx, draft, p.AllowSecrets)
	if err := errors.Join(err, secret.Refusal(secrets, "allow_secrets"), skill.CopyInto(content, "", draft), skill.CopyInto(content, "", &p.files)); err != nil {
		return "", err
	}
	listing, err := tree.Artifact{Folder: content}.List()
	if err != nil {
		return "", err
	}
	separator := "+"
	if strings.Contains(p.Version, "+") {
		separator = "."
	}
	version := p.Version + separator + listing.Digest().Hex()[:digestDigits]
	final, err := p.manifests(version)
	if err != nil {
		return "", err
	}
	return version, skill.CopyInto(&p.files, "", final)
}
