// Package hint words the way out of an error for whoever asked: a rule has
// attributes, and a command has flags.
package hint

import "strings"

// Style is the kind of caller.
type Style int

// The styles.
const (
	Attributes Style = iota
	Flags
)

var irregularFlags = map[string]string{"env_name": "name", "extra_packages": "extra-package", "tasks": "task"}

// Option spells the attribute with this name, or the flag that stands for it.
func (s Style) Option(attribute string) string {
	if s == Attributes {
		return "`" + attribute + "`"
	}
	if flag, ok := irregularFlags[attribute]; ok {
		return "--" + flag
	}
	return "--" + strings.ReplaceAll(attribute, "_", "-")
}
