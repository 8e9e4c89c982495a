package tree

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns is the value of an `exclude` or `allow_secrets` attribute: paths or
// globs (`*`, `**`), each standing for what it names and everything below that.
type Patterns []string

// Check refuses a pattern that can match nothing. attribute names the list.
func (patterns Patterns) Check(attribute string) error {
	for _, pattern := range patterns {
		if err := CheckPath(strings.TrimSuffix(pattern, "/")); err != nil {
			return fmt.Errorf("%s: %w", attribute, err)
		}
	}
	return nil
}

// Match returns the first pattern that covers path.
func (patterns Patterns) Match(path string) (string, bool) {
	for _, written := range patterns {
		pattern := strings.TrimSuffix(written, "/")
		// A name such as "notes [old].txt" must match itself, although it reads as a glob.
		if Within(path, pattern) {
			return written, true
		}
		for part := path; part != ""; part = Parent(part) {
			if matched, _ := doublestar.Match(pattern, part); matched {
				return written, true
			}
		}
	}
	return "", false
}
