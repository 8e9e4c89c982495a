package skill

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// reservedFolder is where Claude Code keeps the skills of the user's account.
const reservedFolder = "synced"

var (
	// Claude Code looks for these in the raw text, so it finds them in code too.
	shellCommand = regexp.MustCompile("(?m)(?:^|\\s)(!`[^`\\n]+`)|^ *(```!)")
	// Claude Code leaves alone an escaped dollar, a longer word or number, and an awk program.
	argumentNumber = regexp.MustCompile(`\\\$|'\{[^'\n]*\}'|\$\d(?:\w|[.,]\d)|(\$\d)`)
)

// checkForClaudeCode reports what Claude Code would make of the skill that its author cannot have meant.
func (s *Skill) checkForClaudeCode() {
	s.checkEarlyFence()
	if s.Folder == reservedFolder {
		s.report(finding.SkillNotInvocable, "Claude Code loads no skill from a folder named %q; rename the skill", s.Folder)
	}
	if byUser := looseBool(lookup(s.main.keys, "user-invocable")); byUser != nil && !*byUser && s.main.wantsExplicit() {
		s.report(finding.SkillNotInvocable,
			"%s: the skill is explicit-only and has user-invocable: false, so nobody can invoke it in Claude Code; remove one of them", MainFile)
	}
	// Most skills have neither sign, and to search for one is far quicker than to match a pattern.
	source := s.markdownOf(MainFile)
	if bytes.Contains(source, []byte("!`")) || bytes.Contains(source, []byte("`!")) {
		s.checkShellCommands(source)
	}
	if bytes.Contains(source, []byte("$")) {
		s.checkArgumentNumbers(source)
	}
}

// checkEarlyFence reads the front matter as Claude Code does: up to the first three hyphens anywhere.
func (s *Skill) checkEarlyFence() {
	s.ImplicitOnClaudeCode = !s.main.wantsExplicit()
	kept, _, cut := strings.Cut(strings.TrimPrefix(s.main.front, fence), fence)
	if !cut {
		return
	}
	const problem = "%s: line %d holds ---, where Claude Code ends the front matter%s; use another sign there"
	line := strings.Count(kept, "\n") + 1
	keys, _ := parseMapping(kept)
	if s.main.wantsExplicit() && lookup(keys, claudeSwitch) == nil {
		s.ImplicitOnClaudeCode = true
		s.report(finding.SkillExplicitDefeated, problem, MainFile, line, ", so it loses "+claudeSwitch+" and offers the skill to the model")
	} else if keys == nil || !slices.Equal(scalarsOf(keys), scalarsOf(s.main.keys)) {
		s.report(finding.SkillFrontMatterCut, problem, MainFile, line, ", so it loses the rest")
	} else {
		s.report(finding.SkillHostRewrites, problem, MainFile, line, "")
	}
}

// scalarsOf lists the keys and values within a node, in order.
func scalarsOf(node *yaml.Node) []string {
	values := []string{node.Value}
	for _, child := range node.Content {
		values = append(values, scalarsOf(child)...)
	}
	return values
}

func (s *Skill) checkShellCommands(source []byte) {
	matches := shellCommand.FindAllSubmatchIndex(source, -1)
	if matches == nil {
		return
	}
	inExample := fencedLines(source)
	// An author who has allowed commands may well mean one to run, even in a fence.
	tools := lookup(s.main.keys, "allowed-tools")
	allowed := tools != nil && strings.Contains(tools.Value, "Bash")
	for i := 0; tools != nil && i < len(tools.Content); i++ {
		allowed = allowed || strings.Contains(tools.Content[i].Value, "Bash")
	}
	for _, match := range matches {
		start := max(match[2], match[4])
		line, command := text.LineAt(source, start), source[start:match[1]]
		if inExample[line] && !allowed {
			s.report(finding.SkillExampleRuns,
				"%s: line %d has %s in an example. Claude Code runs it all the same, and fails the skill if it needs permission; move the example to a linked file",
				MainFile, line, command)
		} else {
			s.report(finding.SkillHostRewrites,
				"%s: line %d has %s, which Claude Code runs and replaces with its output, and Codex leaves as text; allow this finding if that is meant",
				MainFile, line, command)
		}
	}
}

// fencedLines has the numbers of the lines that are in blocks of code.
func fencedLines(source []byte) map[int]bool {
	lines := map[int]bool{}
	_ = ast.Walk(parseMarkdown(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if kind := node.Kind(); entering && (kind == ast.KindFencedCodeBlock || kind == ast.KindCodeBlock) && node.Lines().Len() > 0 {
			first := text.LineAt(source, node.Lines().At(0).Start)
			for i := range node.Lines().Len() {
				lines[first+i] = true
			}
		}
		return ast.WalkContinue, nil
	})
	return lines
}

func (s *Skill) checkArgumentNumbers(source []byte) {
	if lookup(s.main.keys, "argument-hint") != nil || lookup(s.main.keys, "arguments") != nil {
		return
	}
	for _, match := range argumentNumber.FindAllSubmatchIndex(source, -1) {
		if match[2] >= 0 {
			s.report(finding.SkillHostRewrites,
				`%s: line %d has %s, where Claude Code puts a word that the user typed after the skill's name; write \%[3]s, or set argument-hint if that is meant`,
				MainFile, text.LineAt(source, match[2]), source[match[2]:match[3]])
			return
		}
	}
}
