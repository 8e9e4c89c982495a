package deb

import (
	"cmp"
	"fmt"
	"strings"
)

// Stanza is one paragraph of a deb822 file, the format of control files, package
// indexes and .sources files. Its keys are the field names in lower case. The
// lines of a value are trimmed and joined by line feeds.
type Stanza map[string]string

// ParseStanzas reads a deb822 file. If a line is no field, or repeats one, the
// error names the first such line. The stanzas are complete even then, because
// apt accepts such lines where dpkg does not.
func ParseStanzas(content string) (stanzas []Stanza, err error) {
	var current Stanza
	var field string
	for line := range strings.Lines(content) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "":
			current = nil
		case line[0] == '#':
		case line[0] == ' ' || line[0] == '\t':
			if current != nil {
				current[field] += "\n" + trimmed
			}
		default:
			if current == nil {
				current = Stanza{}
				stanzas = append(stanzas, current)
			}
			name, value, isField := strings.Cut(trimmed, ":")
			field = strings.ToLower(strings.TrimSpace(name))
			if _, repeated := current[field]; repeated || !isField {
				err = cmp.Or(err, fmt.Errorf("the stray or repeated line %.60q", trimmed))
			}
			current[field] = strings.TrimSpace(value)
		}
	}
	return stanzas, err
}
