package plugin

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

const (
	optionPrefix  = "${user_config."
	dataFolder    = "${CLAUDE_PLUGIN_DATA}"
	projectFolder = "${CLAUDE_PROJECT_DIR}"
)

var (
	optionUse = regexp.MustCompile(`\$\{user_config\.([^{}]+)\}`)
	// variable matches ${NAME} and ${NAME:-otherwise}.
	variable     = regexp.MustCompile(`\$\{(\w+)(:-([^{}]*))?\}`)
	optionKey    = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	foreignInKey = regexp.MustCompile(`\W+`)

	optionTypes = []string{"string", "number", "boolean", "directory", "file"}
)

// variableUse is a variable of the user's environment within a server's entry.
type variableUse struct {
	name, otherwise string
	isOptional      bool
}

func variablesIn(value any) (uses []variableUse) {
	for _, text := range textsIn(value) {
		for _, match := range variable.FindAllStringSubmatch(text, -1) {
			if match[0] != root && match[0] != dataFolder {
				uses = append(uses, variableUse{name: match[1], otherwise: match[3], isOptional: match[2] != ""})
			}
		}
	}
	return uses
}

// wholeVariable reports whether the text is one variable and nothing else.
func wholeVariable(text string) (variableUse, bool) {
	if uses := variablesIn(text); len(uses) == 1 && variable.FindString(text) == text {
		return uses[0], true
	}
	return variableUse{}, false
}

func isVariable(value any) bool {
	_, whole := wholeVariable(textOf(value))
	return whole
}

// options is what Claude Code asks its user for, by key.
func (p *plugin) options() object { return objectOf(p.claude.manifest["userConfig"]) }

func (p *plugin) optionsIn(value any) (keys []string) {
	for _, text := range textsIn(value) {
		for _, match := range optionUse.FindAllStringSubmatch(text, -1) {
			keys = append(keys, match[1])
		}
	}
	return keys
}

// checkVariables looks at the paths and options that a hook or a server names.
func (p *plugin) checkVariables(where string, entry object) {
	for _, text := range textsIn(entry) {
		p.checkRootPaths(where, text)
	}
	for _, key := range p.optionsIn(entry) {
		if !p.declaresOption(key) {
			p.refuse(where, "it needs %s%s}, and the plugin has no such option; declare it in user_config", optionPrefix, key)
		}
	}
}

func (p *plugin) declaresOption(key string) bool {
	inChannel := func(channel any) bool { return objectOf(objectOf(channel)["userConfig"])[key] != nil }
	return p.options()[key] != nil || slices.ContainsFunc(listOf(p.claude.manifest["channels"]), inChannel)
}

func (p *plugin) checkOptions() {
	for key, value := range inOrder(p.options()) {
		option := objectOf(value)
		_, hasTitle := option["title"].(string)
		_, hasDescription := option["description"].(string)
		if !optionKey.MatchString(key) || !hasTitle || !hasDescription || !slices.Contains(optionTypes, textOf(option["type"])) {
			p.refuse("the option "+key, "Claude Code refuses the plugin unless the key is of letters, digits and _, and it has a title, a description and one of the types %s",
				strings.Join(optionTypes, ", "))
		}
		if option["sensitive"] == true && !skill.IsStandIn(textOf(option["default"])) {
			p.findings.Add(finding.PluginSecretWritten, "the option %s is sensitive, and every user could read its default in the plugin; remove the default", key)
		}
	}
}

// withoutOptions copies an entry for a host that asks its user for none. An option becomes its
// default, or else a variable: the one whose whole value it is, or one named for the plugin and the key.
func (p *plugin) withoutOptions(entry object) object {
	entry = copyOf(entry)
	for name, value := range objectOf(entry["env"]) {
		if keys := p.optionsIn(value); len(keys) == 1 && value == optionPrefix+keys[0]+"}" {
			setIn(entry, "env", name, p.optionValue(keys[0], name))
		}
	}
	return objectOf(mapText(entry, func(text string) string {
		return optionUse.ReplaceAllStringFunc(text, func(use string) string {
			key := p.optionsIn(use)[0]
			return p.optionValue(key, strings.ToUpper(foreignInKey.ReplaceAllString(p.name+"_"+key, "_")))
		})
	}))
}

func (p *plugin) optionValue(key, variableName string) string {
	option := objectOf(p.options()[key])
	var items []string
	for _, item := range listOf(option["default"]) {
		items = append(items, fmt.Sprint(item))
	}
	// Claude Code joins a list in this way.
	value := strings.Join(items, ",")
	if value != "" && value != "${"+variableName+":-}" {
		return value
	}
	p.harmless[variableName] = option["sensitive"] != true
	if option["required"] == true {
		return "${" + variableName + "}"
	}
	return "${" + variableName + ":-}"
}
