package python

import (
	"fmt"
	"regexp"
	"strings"
)

// Version is one of CPython 3.
type Version struct {
	minor, patch int
	hasPatch     bool
}

// ParseVersion reads a version such as 3.12, which markers take for 3.12.0.
func ParseVersion(written string) (Version, error) {
	numbers, suffix := release(written)
	if len(numbers) < 2 || len(numbers) > 3 || numbers[0] != 3 || suffix != "" {
		return Version{}, fmt.Errorf("%q is not a version of Python such as 3.12", written)
	}
	return Version{numbers[1], append(numbers, 0)[2], len(numbers) == 3}, nil
}

// Short is the version without its third number.
func (v Version) Short() string { return fmt.Sprintf("3.%d", v.minor) }

func (v Version) String() string { return fmt.Sprintf("3.%d.%d", v.minor, v.patch) }

var specifierPattern = regexp.MustCompile(`([<>=!~]+)\s*([^,\s]+)`)

// require holds the version to a lock's requires-python. One without a third number
// passes if its first release or its last does.
func (v Version) require(specifiers string) error {
	satisfies := func(v Version) bool {
		for _, match := range specifierPattern.FindAllStringSubmatch(specifiers, -1) {
			if result, _ := compare(v.String(), match[1], match[2]); !result {
				return false
			}
		}
		return true
	}
	if satisfies(v) || !v.hasPatch && satisfies(Version{minor: v.minor, patch: 99}) {
		return nil
	}
	return fmt.Errorf("it is for Python %s, not %s; choose a version that it allows", specifiers, v.Short())
}

var nameSeparators = regexp.MustCompile(`[-_.]+`)

// NormalName spells a package's name as indexes compare it.
func NormalName(name string) string {
	return strings.ToLower(nameSeparators.ReplaceAllString(name, "-"))
}
