package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
)

// The grammar of a range in npm's semver package, by which hosts are reported to read them.
const (
	rangeNumber  = `(0|[1-9]\d*|[xX*])`
	rangeVersion = `[v=]*` + rangeNumber + `(\.` + rangeNumber + `(\.` + rangeNumber + `(-[\w.-]+)?(\+[\w.-]+)?)?)?`
	comparator   = `([<>]=?|=|~>?|\^)?\s*` + rangeVersion
)

var rangePattern = regexp.MustCompile(`^\s*(` + rangeVersion + `\s+-\s+` + rangeVersion + `|` + comparator + `(\s+` + comparator + `)*|)\s*$`)

func isRange(written string) bool {
	return !slices.ContainsFunc(strings.Split(written, "||"), func(part string) bool { return !rangePattern.MatchString(part) })
}

func (m *Manifest) checkRanges(findings *finding.List) {
	ranges := map[string]string{"claude_desktop": m.Compatibility.ClaudeDesktop}
	for name, written := range m.Compatibility.Runtimes {
		ranges["runtimes."+name] = written
	}
	for _, name := range slices.Sorted(maps.Keys(ranges)) {
		if isRange(ranges[name]) {
			continue
		}
		wayOut := `one such as ">=3.10 <4"`
		if respelt := project.HostRange(ranges[name]); respelt != "" && isRange(respelt) {
			wayOut = `"` + respelt + `"`
		}
		findings.Notef(finding.RangeNotSemver, "compatibility.%s is %q, which is not a range as npm writes them, so a host finds that no version fits; write %s",
			name, ranges[name], wayOut)
	}
}
