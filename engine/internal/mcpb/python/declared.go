package python

import (
	"regexp"
	"slices"
	"strings"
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
