package python

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

var (
	declarationPattern = regexp.MustCompile(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?([^;]*)(?:;(.*))?`)
	versionPadding     = regexp.MustCompile(`[\s()_-]|\b0+(\d)`)
)

// RequiredName is the normal name of the package in a requirement (PEP 508), or empty if it is none.
func RequiredName(requirement string) string {
	if match := declarationPattern.FindStringSubmatch(requirement); match != nil {
		return NormalName(match[1])
	}
	return ""
}

// Declaration spells a requirement's name, extras and versions in one way, since uv respells them in its lock.
func Declaration(requirement string) string {
	match := declarationPattern.FindStringSubmatch(requirement)
	if match == nil {
		return ""
	}
	sorted := func(list string) string {
		return strings.Join(slices.Sorted(slices.Values(strings.Fields(strings.ReplaceAll(list, ",", " ")))), ",")
	}
	extras := strings.Replace("["+sorted(NormalName(match[2]))+"]", "[]", "", 1)
	return NormalName(match[1]) + extras + sorted(versionPadding.ReplaceAllString(strings.ToLower(match[3]), "$1"))
}

// Requires names the packages that a wheel's METADATA asks for on a platform, without any extra.
func Requires(metadata []byte, python Version, platform lock.Platform) (names []string) {
	headers, _, _ := strings.Cut(text.Newlines(string(metadata)), "\n\n")
	for line := range strings.Lines(headers) {
		requirement, found := strings.CutPrefix(line, "Requires-Dist:")
		if match := declarationPattern.FindStringSubmatch(requirement); found && match != nil {
			// A marker that cannot be read shows no need.
			if holds, _ := newEnvironment(python, platform).holds(match[4]); holds {
				names = append(names, NormalName(match[1]))
			}
		}
	}
	return names
}
