package python

import (
	"fmt"
	"regexp"
	"slices"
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

var (
	specifierPattern = regexp.MustCompile(`([<>=!~^]*)\s*(\d[^,\s)]*)`)
	localOrPost      = regexp.MustCompile(`(\.post\d*)?(\+.*)?$`)
)

// publicVersion leaves out the parts of a package's version that hardly any range tells apart.
func publicVersion(version string) string { return localOrPost.ReplaceAllString(version, "") }

// allows holds a version to specifiers such as ">=3.10,<4", which may also have Poetry's ^, ~ and ||.
func allows(specifiers, version string) bool {
	return slices.ContainsFunc(strings.Split(strings.ReplaceAll(specifiers, "||", "|"), "|"), func(all string) bool {
		return !slices.ContainsFunc(specifierPattern.FindAllStringSubmatch(all, -1), func(match []string) bool {
			return !meets(publicVersion(version), match[1], publicVersion(match[2]))
		})
	})
}

func meets(version, operator, bound string) bool {
	numbers, _ := release(bound)
	// fixed is how many of the numbers a ^ or a ~ holds still.
	fixed := min(2, len(numbers))
	switch operator {
	case "^":
		if fixed = 1 + slices.IndexFunc(numbers, func(n int) bool { return n != 0 }); fixed == 0 {
			fixed = len(numbers)
		}
	case "~":
	case "", "=":
		// Poetry takes python = "3.9" for any release of 3.9.
		fixed = len(numbers)
	default:
		result, _ := compare(version, operator, bound)
		return result
	}
	ours, _ := release(version)
	isLater, _ := compare(version, ">=", bound)
	return isLater && slices.Equal(slices.Concat(ours, make([]int, fixed))[:fixed], numbers[:fixed])
}

func (v Version) satisfies(specifiers string) bool { return allows(specifiers, v.String()) }

// require holds the version to a lock's requires-python. A version without a third number
// passes if its first release or its last does.
func (v Version) require(specifiers string) error {
	if v.satisfies(specifiers) || !v.hasPatch && (Version{minor: v.minor, patch: lastPatch}).satisfies(specifiers) {
		return nil
	}
	return fmt.Errorf("it is for Python %s, not %s; choose a version that it allows", specifiers, v.Short())
}

var nameSeparators = regexp.MustCompile(`[-_.]+`)

// NormalName spells a package's name as indexes compare it.
func NormalName(name string) string {
	return strings.ToLower(nameSeparators.ReplaceAllString(name, "-"))
}
