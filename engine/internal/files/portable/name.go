// Package portable defines the names and paths that work on every system.
package portable

import (
	"fmt"
	"slices"
	"strings"
)

// MaxLength is that of one label of a host name.
const MaxLength = 63

const digits = "0123456789"

// CheckName refuses a name that could not serve as a folder on every system and
// as a host name.
func CheckName(name string) error {
	only := func(s, characters string) bool { return strings.Trim(s, characters) == "" }
	var fault string
	switch {
	case !only(name, "abcdefghijklmnopqrstuvwxyz-"+digits) || slices.Contains(strings.Split(name, "-"), ""):
		fault = "must be lower-case letters and digits, with single hyphens between them"
	case len(name) > MaxLength:
		fault = fmt.Sprintf("is longer than %d characters", MaxLength)
	case only(name, digits) || strings.HasPrefix(name, "0x") && only(name[2:], digits+"abcdef"):
		fault = "reads as a number in a URL"
	case WindowsFault(name) != "":
		fault = "is reserved on Windows"
	default:
		return nil
	}
	return fmt.Errorf("the name %q %s", name, fault)
}
