package plugin

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
)

const (
	claudeManifest = ".claude-plugin/plugin.json"
	codexManifest  = ".codex-plugin/plugin.json"
	geminiManifest = "gemini-extension.json"
	// openManifest is that of the Agent Plugins format. We write none: with one, Codex cuts long skills.
	openManifest = "plugin.json"

	defaultVersion = "1.0.0"
	digestDigits   = 12
)

var (
	// identityKeys mean the same to Claude Code and Codex. Gemini CLI has the first three.
	identityKeys = []string{"name", "version", "description", "author", "homepage", "repository", "license", "keywords"}
	// Codex makes a folder's name of the version.
	usableVersion = regexp.MustCompile(`^[A-Za-z0-9][\w.+-]*$`)
)

// host is what one host is told of the plugin.
type host struct {
	name     agent.Host
	title    string
	file     string
	manifest object
	authored bool              // The manifest is the author's, who has thus chosen what this host gets.
	more     map[string]object // the other files that we write for it
	lacks    []string
}

func (h *host) lack(format string, args ...any) {
	h.lacks = append(h.lacks, fmt.Sprintf(format, args...))
}

// paths lists the paths that a field of the manifest gives, or else the host's default.
func (h *host) paths(key string, otherwise ...string) (paths []string) {
	if h.manifest[key] == nil {
		return otherwise
	}
	for _, item := range listOf(h.manifest[key]) {
		if name := textOf(item); name != "" {
			paths = append(paths, path.Clean(name))
		}
	}
	return paths
}

// extend adds an item to a field of the manifest that holds one or a list.
func (h *host) extend(key string, item any) {
	if h.manifest[key] != nil {
		item = append(slices.Clone(listOf(h.manifest[key])), item)
	}
	h.manifest[key] = item
}

func (p *plugin) readManifests(context.Context) (err error) {
	p.claude = &host{name: agent.ClaudeCode, title: "Claude Code", file: claudeManifest}
	p.codex = &host{name: agent.Codex, title: "Codex", file: codexManifest}
	p.gemini = &host{name: agent.GeminiCLI, title: "Gemini CLI", file: geminiManifest}
	for _, h := range p.hosts() {
		if h.manifest, err = p.readObject(h.file); err != nil {
			return err
		}
		h.authored, h.more = h.manifest != nil, map[string]object{}
	}
	if p.source = p.claude; p.codex.authored && !p.claude.authored {
		p.source = p.codex
	}
	open, err := p.readOpenManifest()
	if err != nil {
		return err
	}
	if err := p.checkTop(open != nil); err != nil {
		return err
	}
	identity := object{"name": p.DefaultName, "version": defaultVersion}
	for _, manifest := range []object{p.gemini.manifest, open, p.codex.manifest, p.claude.manifest} {
		merge(identity, pick(manifest, identityKeys))
	}
	p.name = cmp.Or(p.Name, textOf(identity["name"]))
	if err := p.checkIdentity(); err != nil {
		return err
	}
	if open != nil {
		merge(open, p.attributeFields())
		open["version"] = cmp.Or(open["version"], identity["version"])
		p.codex.more[openManifest] = open
	}
	p.completeManifests(identity)
	return p.overrule()
}

// readOpenManifest returns nil for a file of that name that belongs to another format.
func (p *plugin) readOpenManifest() (object, error) {
	entry, _ := p.files.Get(openManifest)
	if content, _ := skill.ReadText(entry.Source); !strings.Contains(content, "agent-plugins.org/schemas/") {
		return nil, nil
	}
	return p.readObject(openManifest)
}

// checkTop refuses files whose plugin starts further down, where no host would find any of it.
func (p *plugin) checkTop(hasOpenManifest bool) error {
	if p.source.authored || p.gemini.authored || hasOpenManifest {
		return nil
	}
	for _, file := range p.files.Paths() {
		if strings.HasSuffix(file, "/"+claudeManifest) || strings.HasSuffix(file, "/"+codexManifest) {
			return fmt.Errorf("the manifest must be at the top of the plugin, but is at %s; end strip_prefix with %q", file, path.Dir(path.Dir(file)))
		}
	}
	return nil
}

func (p *plugin) checkIdentity() error {
	checkName := skill.CheckName
	if p.Name == "" && p.name != p.DefaultName {
		// The hosts are looser than the format, and a name that users have installed must stay.
		checkName = skill.CheckFolderName
	}
	plain, _, _ := strings.Cut(p.Version, "+")
	switch {
	case checkName(p.name) != nil:
		return fmt.Errorf("%q cannot name a plugin; use 1 to 64 of a-z, 0-9 and single hyphens between them, and rename the target or set plugin_name", p.name)
	case p.Version != "" && semver.Canonical("v"+p.Version) != "v"+plain:
		return fmt.Errorf("version: %q is not a semantic version; write one such as 1.0.0", p.Version)
	}
	return nil
}

func pick(fields object, keys []string) object {
	picked := object{}
	for _, key := range keys {
		if fields[key] != nil {
			picked[key] = fields[key]
		}
	}
	return copyOf(picked)
}

// attributeFields is what the attributes say of the plugin's identity.
func (p *plugin) attributeFields() object {
	fields := object{"name": p.name}
	for key, value := range map[string]string{
		"version": p.Version, "description": p.Description, "homepage": p.Homepage, "repository": p.Repository, "license": p.License,
	} {
		if value != "" {
			fields[key] = value
		}
	}
	if p.Author != "" {
		fields["author"] = object{"name": p.Author}
	}
	for _, keyword := range p.Keywords {
		fields["keywords"] = append(listOf(fields["keywords"]), keyword)
	}
	return fields
}

func (p *plugin) completeManifests(identity object) {
	for _, h := range p.hosts() {
		keys := identityKeys
		if h == p.gemini {
			keys = keys[:3]
		}
		if !h.authored {
			h.manifest = pick(identity, keys)
		} else if h.manifest["version"] == nil {
			h.manifest["version"] = identity["version"]
		}
		for key, value := range pick(p.attributeFields(), keys) {
			h.manifest[key] = value
		}
	}
	if title := objectOf(p.codex.manifest["interface"])["displayName"]; title != nil && !p.claude.authored {
		p.claude.manifest["displayName"] = title
	}
	if title := p.claude.manifest["displayName"]; title != nil && !p.codex.authored {
		setIn(p.codex.manifest, "interface", "displayName", title)
	}
}

// overrule applies the attributes that are pieces of a manifest.
func (p *plugin) overrule() error {
	options, err := p.UserConfig.decode("user_config")
	if err != nil {
		return err
	}
	for key, option := range options {
		setIn(p.claude.manifest, "userConfig", key, option)
	}
	manifests, err := p.Manifests.decode("manifests")
	if err != nil {
		return err
	}
	for name, value := range inOrder(manifests) {
		index := slices.IndexFunc(p.hosts(), func(h *host) bool { return string(h.name) == name })
		if index < 0 || objectOf(value) == nil {
			return fmt.Errorf("manifests: %q must be %s, %s or %s, with an object as its value", name, p.claude.name, p.codex.name, p.gemini.name)
		}
		merge(p.hosts()[index].manifest, objectOf(value))
	}
	for _, h := range p.hosts() {
		if h.manifest["name"] != p.name {
			return fmt.Errorf("manifests: %s must know the plugin as %q; set plugin_name to rename it", h.name, p.name)
		}
		if !usableVersion.MatchString(textOf(h.manifest["version"])) {
			return fmt.Errorf("%s: %q cannot be a version; write a string such as \"1.0.0\", or set version", h.file, fmt.Sprint(h.manifest["version"]))
		}
	}
	return nil
}

func (p *plugin) stampVersion(content tree.Sum) {
	for _, manifest := range []object{p.claude.manifest, p.codex.manifest, p.gemini.manifest, p.codex.more[openManifest]} {
		if manifest == nil {
			continue
		}
		version, separator := textOf(manifest["version"]), "+"
		if strings.Contains(version, "+") {
			separator = "."
		}
		manifest["version"] = version + separator + content.Hex()[:digestDigits]
	}
}

func (p *plugin) encodeManifests() (*tree.Plan, error) {
	documents := map[string]object{}
	for _, h := range p.hosts() {
		documents[h.file] = h.manifest
		for file, document := range h.more {
			documents[file] = document
		}
	}
	return jsonFiles(documents)
}

// refuse reports what keeps a host from loading the plugin, or a part of it.
func (p *plugin) refuse(where, format string, args ...any) {
	p.findings.Add(finding.PluginNotLoaded, "%s: %s", where, fmt.Sprintf(format, args...))
}

// checkManifests looks at the fields that we know. Any other passes through.
func (p *plugin) checkManifests(context.Context) error {
	p.checkDeclaredPaths(p.claude, "skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles")
	p.checkDeclaredPaths(p.codex, "skills", "commands", "hooks", "mcpServers", "apps")
	for _, h := range p.hosts() {
		if _, isText := h.manifest["description"].(string); !isText && h.manifest["description"] != nil {
			p.refuse(h.file, "description must be a string, or %s refuses the plugin", h.title)
		}
		keywords, isList := h.manifest["keywords"].([]any)
		if h.manifest["keywords"] != nil && (!isList || len(textsIn(keywords)) != len(keywords)) {
			p.refuse(h.file, "keywords must be a list of strings, or %s refuses the plugin", h.title)
		}
	}
	// Codex takes an author of any form.
	if name := textOf(p.claude.manifest["author"]); name != "" && !p.claude.authored {
		p.claude.manifest["author"] = object{"name": name}
	}
	if author := p.claude.manifest["author"]; author != nil && textOf(objectOf(author)["name"]) == "" {
		p.refuse(claudeManifest, `author must be an object such as {"name": "Acme"}, or Claude Code refuses the plugin`)
	}
	for _, file := range p.claude.paths("agents") {
		if path.Ext(file) != ".md" {
			p.refuse(claudeManifest, "agents has %q, for which Claude Code refuses the plugin; list each .md file, or remove the field to load all of agents/", file)
		}
	}
	p.checkOptions()
	return nil
}
