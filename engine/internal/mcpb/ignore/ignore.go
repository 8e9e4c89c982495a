// Package ignore decides which files of a folder stay out of its bundle, by the
// official packer's built-in patterns and a .mcpbignore file.
package ignore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// FileName is read from the top of the folder only.
const FileName = ".mcpbignore"

const builtIn = `.git .gitignore .mcpbignore .DS_Store Thumbs.db
	.env* *.log npm-debug.log* yarn-debug.log* yarn-error.log*
	.npm .npmrc .yarn .yarnrc .pnp.* package-lock.json yarn.lock node_modules/.bin node_modules/.cache
	.babelrc .editorconfig .eslintignore .eslintrc .nycrc .prettierignore .prettierrc tsconfig.json
	*.map *.d.ts *.tsbuildinfo *.mcpb`

// Rule is one pattern, in gitignore syntax.
type Rule struct {
	Pattern string // as written
	Line    int    // in the file; 0 for a built-in

	negated, anchored, foldersOnly, filesOnly bool
	matches                                   func(string) bool
	// What matches starts and ends with these bytes, unless they are zero. That
	// settles most rules for most names without a call.
	first, last byte
}

func (r *Rule) String() string {
	if r.Line == 0 {
		return "the built-in pattern " + r.Pattern
	}
	return fmt.Sprintf("%s line %d (%s)", FileName, r.Line, r.Pattern)
}

// Rules is the patterns in force; the last that matches decides.
type Rules []Rule

// Parse returns the built-in rules followed by those of the file, which may be empty.
func Parse(file []byte) (Rules, error) {
	file, err := text.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", FileName, err)
	}
	var rules Rules
	for _, pattern := range strings.Fields(builtIn) {
		rule := compile(pattern, 0)
		// A suffix means a kind of file. Packages such as array.prototype.map are code.
		rule.filesOnly = pattern[0] == '*'
		rules = append(rules, rule)
	}
	for i, line := range strings.Split(strings.ReplaceAll(text.Newlines(string(file)), "\r", "\n"), "\n") {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			rules = append(rules, compile(line, i+1))
		}
	}
	return rules, nil
}

// fold lets a typed accent match the decomposed one in a name that macOS made.
func fold(s string) string { return strings.ToLower(norm.NFC.String(s)) }

var literalBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

func compile(written string, line int) Rule {
	rule := Rule{Pattern: written, Line: line}
	pattern := fold(written)
	pattern, rule.negated = strings.CutPrefix(pattern, "!")
	pattern, rule.foldersOnly = strings.CutSuffix(pattern, "/")
	rule.anchored = strings.Contains(pattern, "/")
	pattern = strings.TrimPrefix(pattern, "/")

	plain := func(s string) bool { return !strings.ContainsAny(s, `*?[\`) }
	suffix, prefix := strings.TrimPrefix(pattern, "*"), strings.TrimSuffix(pattern, "*")
	if pattern != "" && plain(pattern[:1]) {
		rule.first = pattern[0]
	}
	if suffix != "" && plain(suffix) {
		rule.last = pattern[len(pattern)-1]
	}
	switch {
	case plain(pattern):
		rule.matches = func(name string) bool { return name == pattern }
	case plain(suffix) && !rule.anchored:
		rule.matches = func(name string) bool { return strings.HasSuffix(name, suffix) }
	case plain(prefix) && !rule.anchored:
		rule.matches = func(name string) bool { return strings.HasPrefix(name, prefix) }
	default:
		glob := literalBraces.Replace(pattern)
		if strings.HasSuffix(glob, "/**") {
			glob += "/*" // what is inside, not the folder itself
		}
		rule.matches = func(name string) bool {
			matched, _ := doublestar.Match(glob, name) // as in git, a malformed pattern matches nothing
			return matched
		}
	}
	return rule
}

// Match returns the rule that leaves out this file or folder, or nil. The
// caller has found that the folders above it stay.
func (rules Rules) Match(path string, isFolder bool) *Rule {
	if rule := rules.last(path, isFolder); rule != nil && !rule.negated {
		return rule
	}
	return nil
}

// Keeps reports whether a line with ! asks for this file or folder.
func (rules Rules) Keeps(path string, isFolder bool) bool {
	rule := rules.last(path, isFolder)
	return rule != nil && rule.negated
}

func (rules Rules) last(path string, isFolder bool) *Rule {
	path = fold(path)
	name := path[strings.LastIndexByte(path, '/')+1:]
	for i := range slices.Backward(rules) {
		rule, subject := &rules[i], name
		if rule.anchored {
			subject = path
		}
		if subject == "" || rule.first != 0 && rule.first != subject[0] || rule.last != 0 && rule.last != subject[len(subject)-1] {
			continue
		}
		if isFolder && rule.filesOnly || !isFolder && rule.foldersOnly || !rule.matches(subject) {
			continue
		}
		return rule
	}
	return nil
}
