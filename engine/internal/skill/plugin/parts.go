package plugin

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

// These kinds of part are Markdown files. Each name is that of the attribute, of the field of a
// manifest, and the folder that counts where there is no such field.
const (
	commandKind = "commands"
	agentKind   = "agents"
)

var (
	promptKinds = []string{commandKind, agentKind}

	// Codex makes a skill of a command that is short, has a description, and needs nothing filled in.
	commandDescription = regexp.MustCompile(`\A---\n(?:.*\n)*?description: *\S(?s:.*?)\n---`)
	commandTemplate    = regexp.MustCompile(`\$ARGUMENTS|\$\d|\{\{|!\x60|(?m:^|\s)@\S`)
)

// maxCodexCommand leaves room for the lines that Codex puts around a command, within its 4,000 bytes.
const maxCodexCommand = 3700

// claudeCodeOnly is the other parts that Claude Code loads, by their field and by their default place.
var claudeCodeOnly = []struct{ key, place, title string }{
	{"outputStyles", "output-styles", "the output styles"},
	{"workflows", "workflows", "the workflows"},
	{"monitors", "monitors", "the monitors"},
	{"themes", "themes", "the themes"},
	{"settings", "settings.json", "the settings"},
	{"channels", "", "the channels"},
	{"dependencies", "", "the plugins that it depends on"},
	{"", "bin", "bin/ on the PATH of commands"},
}

// checkPrompt looks at a file whose text reaches the model with the plugin's folder filled in, and returns that text.
func (p *plugin) checkPrompt(file string) string {
	entry, _ := p.files.Get(file)
	content, err := skill.ReadText(entry.Source)
	if err != nil {
		p.refuse(file, "%v", err)
	}
	p.checkRootPaths(file, content)
	return content
}

func (p *plugin) promptFiles(h *host, kind string) (files []string) {
	places := h.paths(kind, kind)
	// Claude Code also takes commands by their names, each with its file or its text.
	for _, command := range inOrder(objectOf(h.manifest[kind])) {
		if file := textOf(objectOf(command)["source"]); file != "" {
			places = append(places, path.Clean(file))
			if !p.has(file) {
				p.reportMissing(h.file+": "+kind, "./", path.Clean(file))
			}
		}
	}
	for _, place := range places {
		files = append(files, p.below(place)...)
	}
	return slices.DeleteFunc(files, func(file string) bool { return path.Ext(file) != ".md" })
}

func (p *plugin) addPrompts(context.Context) error {
	if commands := p.source.manifest[commandKind]; commands != nil && objectOf(commands) == nil {
		for _, h := range []*host{p.claude, p.codex} {
			if !h.authored && h.manifest[commandKind] == nil {
				h.manifest[commandKind] = commands
			}
		}
	}
	for _, kind := range promptKinds {
		for _, input := range p.request.Set(kind).Inputs {
			p.showPrompt(p.claude, kind, kind+"/"+path.Base(input.Name))
			if kind == commandKind {
				p.showPrompt(p.codex, kind, kind+"/"+path.Base(input.Name))
			}
		}
	}
	p.report.Commands, p.report.Agents = p.promptFiles(p.claude, commandKind), p.promptFiles(p.claude, agentKind)
	codexCommands := p.promptFiles(p.codex, commandKind)
	for _, file := range p.report.Commands {
		content := p.checkPrompt(file)
		fits := len(content) <= maxCodexCommand && commandDescription.MatchString(content) && !commandTemplate.MatchString(content)
		if !fits || !slices.Contains(codexCommands, file) {
			p.codex.lack("the command %s", file)
		}
		if !p.hasFile(strings.TrimSuffix(file, ".md") + ".toml") {
			p.gemini.lack("the command %s", file)
		}
	}
	for _, file := range p.report.Agents {
		p.checkPrompt(file)
		p.codex.lack("the subagent %s", file)
		p.gemini.lack("the subagent %s, unless it is in agents/ and its front matter is in Gemini CLI's form", file)
	}
	return nil
}

// showPrompt names a file that an attribute has added, since a field of the manifest replaces the default folder.
func (p *plugin) showPrompt(h *host, kind string, file string) {
	switch {
	case slices.Contains(p.promptFiles(h, kind), file) || h.manifest[kind] == nil:
	case objectOf(h.manifest[kind]) != nil:
		setIn(h.manifest, kind, strings.TrimSuffix(path.Base(file), ".md"), object{"source": "./" + file})
	default:
		h.extend(kind, "./"+file)
	}
}

// addOtherParts sees to those that only one host has.
func (p *plugin) addOtherParts(context.Context) error {
	var titles []string
	for _, part := range claudeCodeOnly {
		if p.claude.manifest[part.key] != nil || part.place != "" && p.has(part.place) {
			titles = append(titles, part.title)
		}
	}
	languages, err := p.languageServers()
	if err != nil {
		return err
	}
	for name, entry := range inOrder(languages) {
		where := "the LSP server " + name
		titles = append(titles, where)
		if textOf(objectOf(entry)["command"]) == "" || len(objectOf(objectOf(entry)["extensionToLanguage"])) == 0 {
			p.refuse(where, "Claude Code needs its command and extensionToLanguage; set both")
		}
		p.checkLaunch(where, objectOf(entry))
	}
	p.codex.lacks = append(p.codex.lacks, titles...)
	p.gemini.lacks = append(p.gemini.lacks, titles...)
	if p.codex.manifest["apps"] != nil || p.hasFile(".app.json") {
		p.claude.lack("the apps of ChatGPT")
		p.gemini.lack("the apps of ChatGPT")
	}
	for _, file := range p.below("bin") {
		if path.Dir(file) == "bin" && path.Ext(file) == "" && !p.isExecutable(file) {
			p.findings.Add(finding.PluginModeLost, "%s will not be executable in the plugin; start it with a #! line", file)
		}
	}
	return nil
}

func (p *plugin) languageServers() (object, error) {
	added, err := p.LSPServers.decode("lsp_servers")
	if err != nil {
		return nil, err
	}
	if len(added) > 0 {
		p.claude.extend("lspServers", added)
	}
	return p.namedEntries("lspServers", append([]any{".lsp.json"}, listOf(p.claude.manifest["lspServers"])...))
}

// namedEntries gathers the servers of files and of objects within a manifest. A later one replaces
// an earlier of its name. A file may have them at its top, or under key.
func (f *folder) namedEntries(key string, places []any) (object, error) {
	entries := object{}
	for _, place := range places {
		found := objectOf(place)
		if file := textOf(place); file != "" && !isBundle(file) {
			document, err := f.readObject(path.Clean(file))
			if err != nil {
				return nil, err
			}
			if found = document; document[key] != nil {
				found = objectOf(document[key])
			}
			delete(found, "$schema")
		}
		maps.Copy(entries, found)
	}
	return entries, nil
}
