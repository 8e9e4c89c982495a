package python

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// Metadata is what a wheel's METADATA asks for.
type Metadata struct {
	requiresPython string
	requires       []struct{ name, marker string }
}

// ParseMetadata passes over what it cannot read, which then shows no need.
func ParseMetadata(content []byte) (m Metadata) {
	headers, _, _ := strings.Cut(text.Newlines(string(content)), "\n\n")
	for line := range strings.Lines(headers) {
		switch name, value, _ := strings.Cut(line, ":"); name {
		case "Requires-Python":
			m.requiresPython = value
		case "Requires-Dist":
			if match := declarationPattern.FindStringSubmatch(value); match != nil {
				m.requires = append(m.requires, struct{ name, marker string }{NormalName(match[1]), match[4]})
			}
		}
	}
	return m
}

// Requires names the packages that the wheel needs on a platform, without any extra.
func (m Metadata) Requires(python Version, platform lock.Platform) []string {
	return m.requiresWhere(newEnvironment(python, platform), "")
}

// requiresWhere looks only at the requirements whose marker has some word.
func (m Metadata) requiresWhere(e environment, word string) (names []string) {
	for _, r := range m.requires {
		if !strings.Contains(r.marker, word) {
			continue
		}
		if holds, _ := e.holds(r.marker); holds {
			names = append(names, r.name)
		}
	}
	return names
}

// Wheel is a package of a bundle with its METADATA.
type Wheel struct {
	lock.Package
	Metadata
}

// Ships reports whether a package is among the wheels for a platform.
func Ships(wheels []Wheel, name string, platform lock.Platform) bool {
	return slices.ContainsFunc(wheels, func(w Wheel) bool { return w.Name == name && slices.Contains(w.Platforms, platform) })
}

// Served narrows what a lock serves by what its wheels say themselves. A lock that was
// made for one version of Python does not know what they need in another.
func Served(byLock lock.PythonRange, resolved Version, wheels []Wheel) (lock.PythonRange, error) {
	var conditions strings.Builder
	for _, w := range wheels {
		conditions.WriteString("\npython " + w.requiresPython)
		for _, r := range w.requires {
			conditions.WriteString("\n" + r.marker)
		}
	}
	var unfit Wheel
	served, isServed := narrow(byLock, resolved, conditions.String(), func(v Version) bool {
		at := slices.IndexFunc(wheels, func(w Wheel) bool { return !w.runsOn(v, resolved, wheels) })
		if at >= 0 {
			unfit = wheels[at]
		}
		return at < 0
	})
	if !isServed {
		return served, fmt.Errorf("%s is for Python %s, and cannot run on %s with these packages; choose the version that the lock was made for, "+
			"with its third number if that matters", unfit.Archive, strings.TrimSpace(unfit.requiresPython), resolved)
	}
	return served, nil
}

// upperLimit is overlooked by uv, so a lock may hold a wheel that has one below the version that it was resolved for.
var upperLimit = regexp.MustCompile(`<=?\s*[\d.]+`)

func (w Wheel) runsOn(v, resolved Version, wheels []Wheel) bool {
	specifiers := w.requiresPython
	if v.minor == resolved.minor {
		specifiers = upperLimit.ReplaceAllString(specifiers, "")
	}
	if !v.satisfies(specifiers) {
		return false
	}
	for _, platform := range w.Platforms {
		if _, loads := bestWheel([]wheel{{name: w.Archive}}, v, platform); !loads {
			return false
		}
		for _, name := range w.requiresWhere(newEnvironment(v, platform), "version") {
			// What the resolved version lacks too is reported as that.
			if !Ships(wheels, name, platform) && !slices.Contains(w.Requires(resolved, platform), name) {
				return false
			}
		}
	}
	return true
}
