package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
)

// Dirname stands for the folder that a bundle is installed in.
const Dirname = "${__dirname}"

var hostVariables = []string{"__dirname", "HOME", "DESKTOP", "DOCUMENTS", "DOWNLOADS", "pathSeparator", "/"}

// Variable matches ${name}, and captures the name.
var Variable = regexp.MustCompile(`\$\{([^}]*)\}`)

// replaceVariables fills in each ${name}. A variable that has no value stays as written.
func replaceVariables(text string, values map[string]string) string {
	return Variable.ReplaceAllStringFunc(text, func(written string) string {
		if value, known := values[strings.TrimSuffix(strings.TrimPrefix(written, "${"), "}")]; known {
			return value
		}
		return written
	})
}

func variablesIn(text string) []string {
	var names []string
	for _, match := range Variable.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

func (m *Manifest) checkLaunch(findings *finding.List, where string, launch Launch) {
	m.checkVariables(findings, where+".command", launch.Command, false)
	for _, argument := range launch.Args {
		m.checkVariables(findings, where+".args", argument, true)
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		m.checkVariables(findings, where+".env."+name, launch.Env[name], false)
	}
}

// checkVariables finds each way in which a host would pass on a literal ${...} or a damaged value.
func (m *Manifest) checkVariables(findings *finding.List, where, text string, isArgument bool) {
	if strings.LastIndex(text, "${") > strings.LastIndex(text, "}") {
		findings.Notef(finding.VariableUndefined, "%s has a ${ that is never closed, in %q", where, text)
	}
	for _, name := range variablesIn(text) {
		key, isOption := strings.CutPrefix(name, "user_config.")
		option, declared := m.UserConfig[key]
		switch {
		case slices.Contains(hostVariables, name):
		case !isOption:
			findings.Notef(finding.VariableUndefined, "%s uses ${%s}, which no host defines; the variables are ${%s} and ${user_config.KEY}",
				where, name, strings.Join(hostVariables, "}, ${"))
		case !declared:
			findings.Faultf("%s uses ${%s}, but user_config has no %q; declare it or mend the name", where, name, key)
		default:
			option.checkUse(findings, where, name, isArgument && text == "${"+name+"}")
		}
	}
}

func (o Option) checkUse(findings *finding.List, where, name string, wholeArgument bool) {
	warn := func(kind *finding.Kind, trap string) { findings.Notef(kind, "%s uses ${%s}, %s", where, name, trap) }
	switch {
	case o.Multiple && !wholeArgument:
		warn(finding.ListStaysLiteral, "a list, which hosts expand only as a whole argument; give it an argument of its own")
	case o.Default == nil && !o.Required:
		warn(finding.SettingStaysLiteral, "which reaches the server as that literal text when left unset; give it a default or make it required")
	case o.Default == "" && !o.Required && wholeArgument:
		warn(finding.SettingStaysLiteral, "which stays literal as a whole argument while it is empty; join it to its flag, as in --flag=${"+name+"}")
	}
	// Keys and tokens have no $ in them, so only what people choose is worth a warning.
	defaults := strings.Join(o.defaults(), " ")
	isPassword := strings.Contains(strings.ToLower(name+o.Title), "passw")
	const garbles = "where hosts garble a value with $$ or $& in it; only a whole argument is safe from that"
	switch {
	case wholeArgument:
	case strings.Contains(defaults, "$$") || strings.Contains(defaults, "$&"):
		warn(finding.DefaultGarbled, garbles)
	case isPassword:
		warn(finding.SettingGarbled, garbles)
	}
}
