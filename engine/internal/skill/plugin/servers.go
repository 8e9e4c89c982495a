package plugin

import (
	"context"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

const (
	defaultServers = ".mcp.json"
	codexServers   = "codex.mcp.json"
	openServers    = "mcp.json"
	serversFolder  = "servers"
	serversKey     = "mcpServers"

	// maxToolName is the limit that users report of the models' APIs.
	maxToolName = 64
)

// Hosts make tool names from a server's name, and models take only these characters in those.
var foreignInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// server is an MCP server that an attribute adds.
type server struct {
	name, origin string
	entry        object   // as Claude Code reads it
	tools        []string // those that are known without starting it
}

func (s *server) folder() string { return root + "/" + serversFolder + "/" + s.name }

type serverReport struct {
	Name     string   `json:"name"`
	Inherits []string `json:"user_environment,omitempty"` // the variables that its user can set
}

// addServer takes the files that the server runs from, if it has any.
func (p *plugin) addServer(s *server, files *tree.Plan) error {
	for _, other := range p.added {
		if strings.EqualFold(other.name, s.name) {
			return fmt.Errorf("a server named %q comes from both %s and %s; rename one, or leave it out", s.name, other.origin, s.origin)
		}
	}
	p.added = append(p.added, s)
	return skill.CopyInto(p.files, serversFolder+"/"+s.name, files)
}

// isBundle knows the path or address of a bundle, which Claude Code alone takes among a manifest's servers.
func isBundle(place string) bool { return path.Ext(place) == ".mcpb" || path.Ext(place) == ".dxt" }

// serversOf is what a host would load before anything is added.
func (p *plugin) serversOf(h *host) (object, error) {
	places := listOf(h.manifest[serversKey])
	if h == p.claude || h == p.codex && places == nil {
		places = append([]any{defaultServers}, places...)
	}
	for _, place := range places {
		if isBundle(textOf(place)) {
			p.codex.lack("the server in %s; list that file in servers", place)
			p.gemini.lack("the server in %s; list that file in servers", place)
		}
	}
	return p.namedEntries(serversKey, places)
}

func (p *plugin) addServers(context.Context) error {
	declared, err := p.MCPServers.decode("mcp_servers")
	if err != nil {
		return err
	}
	for name, entry := range inOrder(declared) {
		if err := p.addServer(&server{name: name, origin: "mcp_servers", entry: objectOf(entry)}, new(tree.Plan)); err != nil {
			return err
		}
	}
	loaded := map[*host]object{}
	for _, h := range p.hosts() {
		if loaded[h], err = p.serversOf(h); err != nil {
			return err
		}
	}
	shared, err := p.sharedServers(loaded[p.source])
	if err != nil {
		return err
	}
	all, given := object{}, map[*host]object{}
	for _, h := range p.hosts() {
		wanted := maps.Clone(loaded[h])
		if !h.authored {
			maps.Copy(wanted, shared)
		}
		for _, s := range p.added {
			// An entry of mcp_servers overrules the folder's, as any attribute does.
			if wanted[s.name] != nil && declared[s.name] == nil {
				return fmt.Errorf("a server named %q comes from both srcs and %s; rename one, or leave it out", s.name, s.origin)
			}
			wanted[s.name] = s.entry
		}
		given[h] = p.translateServers(h, wanted, loaded[h])
		maps.Copy(all, wanted)
	}
	p.describeServers(all, given)
	return p.showServers(loaded, given)
}

// sharedServers is what a host without a manifest gets.
func (p *plugin) sharedServers(ofSource object) (object, error) {
	if p.codex.more[openManifest] == nil {
		return ofSource, nil
	}
	open, err := p.namedEntries(serversKey, []any{openServers})
	if err != nil {
		return nil, err
	}
	maps.Copy(open, ofSource)
	return open, nil
}

// translateServers checks each entry, and returns those that the host can start, in its own words.
func (p *plugin) translateServers(h *host, wanted, loaded object) object {
	given := object{}
	for name, value := range inOrder(wanted) {
		entry, where := objectOf(value), "the server "+name
		p.checkServer(where, entry)
		isAuthors := h.authored && reflect.DeepEqual(loaded[name], value)
		if isAuthors && (h == p.gemini || h == p.codex && !isForClaudeCode(entry)) {
			given[name] = entry
			continue
		}
		translated, err := p.translate(h, name, entry)
		if err != nil {
			h.lack("the server %s: %v", name, err)
			p.findings.Add(finding.PluginServerLeftOut, "%s will not have the server %s: %v", h.title, name, err)
		} else if h == p.claude {
			given[name] = translated
		} else {
			given[foreignInName.ReplaceAllString(name, "-")] = translated
		}
	}
	return given
}

func (p *plugin) checkServer(where string, entry object) {
	_, isRemote := entry["url"].(string)
	if !isRemote && textOf(entry["command"]) == "" && entry["httpUrl"] == nil {
		p.refuse(where, "it needs a command or a url; give it one")
	}
	if arguments, isList := entry["args"].([]any); entry["args"] != nil && (!isList || len(textsIn(arguments)) != len(arguments)) {
		p.refuse(where, "args must be a list of strings")
	}
	p.checkLaunch(where, p.forClaudeCode(entry))
}

// checkLaunch looks at how an MCP or LSP server is started.
func (p *plugin) checkLaunch(where string, entry object) {
	p.checkVariables(where, entry)
	if program, inPlugin := strings.CutPrefix(textOf(entry["command"]), root+"/"); inPlugin {
		p.checkProgram(where, path.Clean(program))
	}
	encoded, _ := text.JSON(entry) // The entry was decoded from JSON.
	if name := skill.WrittenCredential(string(encoded)); name != "" {
		p.findings.Add(finding.PluginSecretWritten, "%s has a value for %s, which every user could read; write ${user_config.KEY} with a sensitive option, or a variable such as ${NAME}", where, name)
	}
}

func (p *plugin) checkProgram(where, file string) {
	if p.hasFile(file) && !p.isExecutable(file) {
		p.findings.Add(finding.PluginCannotStart, "%s runs %s, which is neither a native program nor a #! script, and so is not executable; start it with a #! line, or name its interpreter", where, file)
	}
}

// describeServers fills the report, and warns of long names.
func (p *plugin) describeServers(all object, given map[*host]object) {
	p.report.Servers = []serverReport{}
	for name, entry := range inOrder(all) {
		plain := foreignInName.ReplaceAllString(name, "-")
		for _, h := range p.hosts() {
			explained := func(lack string) bool { return strings.HasPrefix(lack, "the server "+name+": ") }
			if given[h][name] == nil && given[h][plain] == nil && !slices.ContainsFunc(h.lacks, explained) {
				h.lack("the server %s: its manifest does not list it", name)
			}
		}
		described := serverReport{Name: name}
		for _, used := range variablesIn(p.withoutOptions(p.forClaudeCode(objectOf(entry)))) {
			described.Inherits = append(described.Inherits, used.name)
		}
		described.Inherits = sortedSet(described.Inherits)
		p.report.Servers = append(p.report.Servers, described)
		p.checkToolNames(name)
	}
}

func (p *plugin) checkToolNames(name string) {
	// The tools of a server that is only a command are not known, so the shortest name stands for them.
	tools := []string{"x"}
	if index := slices.IndexFunc(p.added, func(s *server) bool { return s.name == name }); index >= 0 && len(p.added[index].tools) > 0 {
		tools = p.added[index].tools
	}
	for _, tool := range tools {
		if full := fmt.Sprintf("mcp__plugin_%s_%s__%s", p.name, name, tool); len(full) > maxToolName {
			p.findings.Add(finding.PluginToolNameLong, "Claude Code names a tool %s, with %d characters, and models' APIs are reported to take %d; shorten the name of the plugin, the server or the tool",
				full, len(full), maxToolName)
		}
	}
}

// showServers writes what differs from what each host would load, and leaves the author's files alone.
func (p *plugin) showServers(loaded, given map[*host]object) error {
	differing := maps.Clone(given[p.claude])
	maps.DeleteFunc(differing, func(name string, entry any) bool { return reflect.DeepEqual(entry, loaded[p.claude][name]) })
	switch {
	case len(differing) == 0:
	case p.hasFile(defaultServers) || p.claude.manifest[serversKey] != nil:
		p.claude.extend(serversKey, differing)
	default:
		p.claude.more[defaultServers] = object{serversKey: differing}
	}
	// Without a file of its own, Codex would read the one that was just written for Claude Code.
	if !reflect.DeepEqual(given[p.codex], loaded[p.codex]) || p.claude.more[defaultServers] != nil && p.codex.manifest[serversKey] == nil {
		if p.hasFile(codexServers) && !slices.Contains(p.codex.paths(serversKey), codexServers) {
			return fmt.Errorf("the build writes Codex's servers to %s, and srcs has a file of that name that no manifest names; rename it", codexServers)
		}
		p.codex.manifest[serversKey] = "./" + codexServers
		p.codex.more[codexServers] = object{serversKey: given[p.codex]}
	}
	if len(given[p.gemini]) > 0 {
		p.gemini.manifest[serversKey] = given[p.gemini]
		p.declareGeminiSettings(given[p.gemini], loaded[p.gemini])
	}
	return nil
}
