package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A server's entry goes from host to host by way of Claude Code's form, which can say the most.
// Fields that are not named here pass through.

// translate gives an entry in a host's own words, or says why the host cannot start it.
func (p *plugin) translate(h *host, name string, entry object) (object, error) {
	common := p.forClaudeCode(entry)
	if h == p.claude {
		if folder := textOf(entry["cwd"]); folder != "" && !strings.Contains(strings.Join(textsIn(pick(common, []string{"command", "args"})), " "), root) {
			h.lack("the working directory of the server %s, which starts in the user's", name)
		}
		return common, nil
	}
	if common["url"] == "" {
		return nil, errors.New("its url is empty")
	}
	if common["headersHelper"] != nil {
		return nil, errors.New("only Claude Code runs a headersHelper")
	}
	for _, key := range p.optionsIn(common) {
		if option := objectOf(p.options()[key]); option["default"] != nil && !isVariable(option["default"]) {
			h.lack("the option %s, for which it has the default", key)
		}
	}
	common = p.withoutOptions(common)
	if strings.Contains(strings.Join(textsIn(common), " "), dataFolder) {
		return nil, errors.New("it needs " + dataFolder + ", which only Claude Code gives a server")
	}
	if h == p.codex {
		return forCodex(h, name, common)
	}
	return forGemini(common)
}

// isForClaudeCode knows an entry that Codex would load and then start wrongly.
func isForClaudeCode(entry object) bool {
	all := strings.Join(textsIn(entry), " ")
	hasVariable := slices.ContainsFunc(textsIn(pick(entry, []string{"env", "url"})), variable.MatchString)
	return entry["headers"] != nil || hasVariable || strings.Contains(all, "PLUGIN_ROOT}") || strings.Contains(all, optionPrefix)
}

// forClaudeCode copies an entry, with what it says in the words of Codex said in Claude Code's.
func (p *plugin) forClaudeCode(written object) object {
	words := strings.NewReplacer("${PLUGIN_ROOT}", root, "${PLUGIN_DATA}", dataFolder, "${extensionPath}", root, "${/}", "/")
	entry := objectOf(mapText(written, words.Replace))
	for _, name := range listOf(entry["env_vars"]) {
		name := cmp.Or(textOf(name), textOf(objectOf(name)["name"]))
		setIn(entry, "env", name, "${"+name+":-}")
	}
	for name, value := range objectOf(entry["http_headers"]) {
		setIn(entry, "headers", name, value)
	}
	for name, source := range objectOf(entry["env_http_headers"]) {
		setIn(entry, "headers", name, "${"+textOf(source)+":-}")
	}
	if source := textOf(entry["bearer_token_env_var"]); source != "" {
		setIn(entry, "headers", "Authorization", "Bearer ${"+source+"}")
	}
	for _, key := range []string{"env_vars", "http_headers", "env_http_headers", "bearer_token_env_var"} {
		delete(entry, key)
	}
	if entry["url"] != nil && (entry["type"] == nil || entry["type"] == "streamable_http" || entry["type"] == "streamable-http") {
		entry["type"] = "http"
	}
	if folder := textOf(entry["cwd"]); folder != "" && !path.IsAbs(folder) && !strings.Contains(folder, "$") {
		p.anchor(entry, folder)
	}
	return entry
}

// anchor serves an entry that starts in a folder of the plugin. Claude Code ignores cwd, so each
// word that names a file there gets its whole path.
func (p *plugin) anchor(entry object, folder string) {
	whole := func(word string) string {
		file := path.Join(folder, word)
		if !path.IsAbs(word) && (p.hasFile(file) || word == "." || strings.HasPrefix(word, "./")) {
			return path.Join(root, file)
		}
		return word
	}
	if strings.Contains(textOf(entry["command"]), "/") {
		entry["command"] = whole(textOf(entry["command"]))
	}
	for _, key := range []string{"args", "env"} {
		if entry[key] != nil {
			entry[key] = mapText(entry[key], whole)
		}
	}
	entry["cwd"] = path.Join(root, folder)
}

// forCodex has to do without variables: Codex expands none, and only passes one on under its own name.
func forCodex(h *host, server string, entry object) (object, error) {
	if kind := textOf(entry["type"]); kind != "" && kind != "http" && kind != "stdio" {
		return nil, fmt.Errorf("it has no transport of the type %s", kind)
	}
	for name, value := range inOrder(objectOf(entry["env"])) {
		if used, whole := wholeVariable(textOf(value)); whole && used.name == name && used.otherwise == "" {
			entry["env_vars"] = append(listOf(entry["env_vars"]), name)
			delete(objectOf(entry["env"]), name)
		}
	}
	for name, value := range objectOf(entry["headers"]) {
		token, isBearer := strings.CutPrefix(textOf(value), "Bearer ")
		switch used, whole := wholeVariable(token); {
		case !whole || used.otherwise != "" || isBearer && !strings.EqualFold(name, "Authorization"):
			setIn(entry, "http_headers", name, value)
		case isBearer:
			entry["bearer_token_env_var"] = used.name
		default:
			setIn(entry, "env_http_headers", name, used.name)
		}
	}
	delete(entry, "headers")
	// Codex takes a relative cwd from the plugin's folder, and so paths can be relative too.
	if strings.Contains(strings.Join(textsIn(entry), " "), root) {
		below, _ := strings.CutPrefix(cmp.Or(textOf(entry["cwd"]), root), root)
		folder := path.Join(".", below)
		back := "."
		if folder != "." {
			back = path.Join(slices.Repeat([]string{".."}, strings.Count(folder, "/")+1)...)
		}
		entry = objectOf(mapText(entry, strings.NewReplacer(root, back).Replace))
		entry["cwd"] = folder
	}
	for _, used := range variablesIn(entry) {
		if !used.isOptional {
			return nil, fmt.Errorf("it needs ${%s}, and Codex passes a variable only as the whole value of one of that name in env, or of a header; "+
				"have the server read it there, or set an option that is no secret in server_config", used.name)
		}
		h.lack("the user's variable %s, in place of which the server %s gets %q", used.name, server, used.otherwise)
	}
	return objectOf(mapText(entry, func(word string) string { return variable.ReplaceAllString(word, "$3") })), nil
}

func forGemini(entry object) (object, error) {
	if kind := textOf(entry["type"]); !slices.Contains([]string{"", "stdio", "http", "sse"}, kind) {
		return nil, fmt.Errorf("it has no transport of the type %s", kind)
	}
	return objectOf(mapText(entry, strings.NewReplacer(root, "${extensionPath}", projectFolder, "${workspacePath}").Replace)), nil
}

// declareGeminiSettings names the variables that come from the user. Gemini CLI asks for those, and passes on no others.
func (p *plugin) declareGeminiSettings(given, authors object) {
	declared := []string{"extensionPath", "workspacePath", "HOME", "PATH", "TMPDIR"}
	for _, setting := range listOf(p.gemini.manifest["settings"]) {
		declared = append(declared, textOf(objectOf(setting)["envVar"]))
	}
	for name, entry := range inOrder(given) {
		for _, used := range variablesIn(entry) {
			if authors[name] != nil || slices.Contains(declared, used.name) {
				continue
			}
			declared = append(declared, used.name)
			// Nothing says that a variable of the user's is harmless, unless an option stands behind it.
			setting := object{"name": used.name, "description": "For the server " + name + ".", "envVar": used.name, "sensitive": !p.harmless[used.name]}
			p.gemini.manifest["settings"] = append(listOf(p.gemini.manifest["settings"]), setting)
		}
	}
}
