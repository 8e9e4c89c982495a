package skill

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb"
)

var (
	// personalFile matches what a tool keeps for one person, and nobody hands on as a template.
	personalFile = regexp.MustCompile(`(^|/)(\.claude/[^/]+\.local\.[^/]+|CLAUDE\.local\.md|AGENTS\.override\.md|\.claude\.json|\.dev\.vars|` +
		`\.?mise\.local\.toml|\.aider\.[^/]*history[^/]*|\.idea/(workspace|dataSources\.local)\.xml)$`)

	// namedCredential matches a setting of JSON or TOML, a flag or an assignment that is named as a credential.
	namedCredential = regexp.MustCompile(`(?i)([\w-]*(?:token|secret|passw(?:or)?d|api[_-]?key|access[_-]?key|authorization))` +
		`(?:"?\s*[:=]\s*"([^"\n]+)"|=([^"\s&]+))`)
	addressPassword = regexp.MustCompile(`://[^\s/:@"]+:([^\s/@"]+)@`)
	// standIn matches a variable, its name, a switch, a path, or what a template has in a value's place.
	standIn = regexp.MustCompile(`\$\{|^(Bearer )?[$<{]|^(Bearer )?[A-Z]+(_[A-Z0-9]+)+$|^[./~]|(?i:^(true|false|none|[01])$|your|xxx|\.\.\.|\*\*\*)`)
)

// isPrivate reports whether a file of a skill or a plugin is its developer's own. Tools write their
// settings at the top of the folder in which they run. Further down, such a file may be a template.
func isPrivate(file string) bool {
	if personalFile.MatchString(file) {
		return true
	}
	// A package manager's settings are needed by the scripts beside them, and are searched for tokens.
	if slices.Contains([]string{".npmrc", ".yarnrc.yml"}, file) {
		return false
	}
	atTop := !strings.Contains(file, "/") || strings.HasPrefix(file, ".")
	return atTop && mcpb.IsDeveloperSettings(file)
}

// IsStandIn reports whether what stands in a credential's place is empty, or plainly none.
func IsStandIn(value string) bool { return value == "" || standIn.MatchString(value) }

// WrittenCredential names the first setting whose value is a credential in plain text, or returns "".
// It goes by the setting's name, since a password has no form by which a search could know it.
func WrittenCredential(settings string) string {
	for _, match := range namedCredential.FindAllStringSubmatch(settings, -1) {
		if !IsStandIn(match[2] + match[3]) {
			return match[1]
		}
	}
	for _, match := range addressPassword.FindAllStringSubmatch(settings, -1) {
		if !IsStandIn(match[1]) {
			return "the password of an address"
		}
	}
	return ""
}

// CheckSettingsTemplates refuses a tool's settings, deeper than those that are left out, if they hold a credential.
func CheckSettingsTemplates(files *tree.Plan, findings *finding.List) {
	for _, entry := range files.Entries() {
		if path.Dir(entry.Path) == "." || !mcpb.IsDeveloperSettings(entry.Path) {
			continue
		}
		content, _ := ReadText(entry.Source) // No tool takes its settings from a file that is not text.
		if name := WrittenCredential(content); name != "" {
			findings.Add(finding.DeveloperSettings, "%s has a developer's own settings, with a value for %s; leave the file out, or write a variable there", entry.Path, name)
		}
	}
}
