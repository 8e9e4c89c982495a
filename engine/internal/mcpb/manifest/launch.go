package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
)

// Launch is how a server is started.
type Launch struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

var pythonCommand = regexp.MustCompile(`^(py|python[\d.]*)(\.exe)?$`)

// IsPython reports whether a command is the name of Python's interpreter.
func IsPython(command string) bool { return pythonCommand.MatchString(path.Base(command)) }

// StartsUV reports whether the command is uv, which must then be on the user's machine or come from the host.
func (m *Manifest) StartsUV() bool { return m.Server.Config.Command == "uv" }

// LaunchOn applies the platform's override, each part of which replaces the whole of the general one.
func (m *Manifest) LaunchOn(platform string) Launch {
	launch, override := m.Server.Config.Launch, m.Server.Config.Overrides[platform]
	launch.Command = cmp.Or(override.Command, launch.Command)
	if override.Args != nil {
		launch.Args = override.Args
	}
	if override.Env != nil {
		launch.Env = override.Env
	}
	return launch
}

// Expand fills in the variables, leaving literal what the reference host leaves
// literal. host has the values of ${__dirname} and its like, and settings what
// the user entered, in which those may be used too.
func (m *Manifest) Expand(launch Launch, host map[string]string, settings map[string][]string) (Launch, error) {
	values, err := m.optionValues(host, settings)
	if err != nil {
		return Launch{}, err
	}
	variables := map[string]string{}
	maps.Copy(variables, host)
	for name, value := range values {
		if !value.isList {
			variables[name] = value.items[0]
		}
	}
	expanded := Launch{Command: replaceVariables(launch.Command, variables), Args: []string{}, Env: map[string]string{}}
	for _, argument := range launch.Args {
		value, isOption := values[strings.TrimSuffix(strings.TrimPrefix(argument, "${"), "}")]
		switch {
		case !isOption || !strings.HasPrefix(argument, "${"):
			expanded.Args = append(expanded.Args, replaceVariables(argument, variables))
		case value.isList || value.items[0] != "":
			expanded.Args = append(expanded.Args, value.items...)
		default:
			expanded.Args = append(expanded.Args, argument)
		}
	}
	for name, value := range launch.Env {
		expanded.Env[name] = replaceVariables(value, variables)
	}
	return expanded, nil
}

type optionValue struct {
	items  []string
	isList bool
}

// optionValues maps "user_config.KEY" to its value, for the options that have one.
func (m *Manifest) optionValues(host map[string]string, settings map[string][]string) (map[string]optionValue, error) {
	var findings finding.List
	keys := slices.Sorted(maps.Keys(m.UserConfig))
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(keys, key) {
			findings.Faultf("the manifest has no user_config %q; it has %q", key, keys)
		}
	}
	values := map[string]optionValue{}
	for _, key := range keys {
		option := m.UserConfig[key]
		items := option.entered(settings[key])
		switch _, listDefault := option.Default.([]any); {
		case option.Required && (len(items) == 0 || slices.Contains(items, "")):
			findings.Faultf("user_config %q is required, and a host would not start the server without it; give it a value", key)
		case len(items) > 1 && !option.Multiple:
			findings.Faultf("user_config %q takes one value, not %d", key, len(items))
		case items != nil:
			for i, item := range items {
				items[i] = replaceVariables(item, host)
			}
			values["user_config."+key] = optionValue{items, option.Multiple}
		case option.Default != nil:
			values["user_config."+key] = optionValue{option.defaults(), listDefault}
		}
	}
	return values, findings.Faults()
}

// entered reads a user's values, where one JSON list may stand for several.
func (o Option) entered(values []string) []string {
	var list []string
	if o.Multiple && len(values) == 1 && json.Unmarshal([]byte(values[0]), &list) == nil {
		return list
	}
	return slices.Clone(values)
}

// defaults is the default as the text that a server receives.
func (o Option) defaults() []string {
	switch value := o.Default.(type) {
	case nil:
		return nil
	case float64:
		return []string{strconv.FormatFloat(value, 'f', -1, 64)}
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = fmt.Sprint(item)
		}
		return items
	}
	return []string{fmt.Sprint(o.Default)}
}
