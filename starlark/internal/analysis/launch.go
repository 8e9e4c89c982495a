package analysis

import (
	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// RunEnvironment is the target's RunEnvironmentInfo: the variables that it sets,
// and the names of those that it takes from the user.
func (n *Node) RunEnvironment() (set map[string]string, inherited []string) {
	set = map[string]string{}
	info, ok := n.provider(value.RunEnvironmentInfo).(dialect.Struct)
	if !ok {
		return set, nil
	}
	if variables, ok := field(info, "environment").(*starlark.Dict); ok {
		for name, text := range variables.Entries() {
			key, _ := starlark.AsString(name)
			set[key], _ = starlark.AsString(text)
		}
	}
	if names, ok := field(info, "inherited_environment").(starlark.Iterable); ok {
		for name := range starlark.Elements(names) {
			text, _ := starlark.AsString(name)
			inherited = append(inherited, text)
		}
	}
	return set, inherited
}

// Runfiles maps the short path of each file that a runnable target needs to its path from the root.
func (n *Node) Runfiles() map[string]string {
	paths := map[string]string{}
	for _, file := range n.Outputs() {
		paths[file.shortPath()] = file.Path
	}
	return paths
}
