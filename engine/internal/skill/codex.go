package skill

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	codexFile   = "agents/openai.yaml"
	codexSwitch = "allow_implicit_invocation"
)

// codexSettings is a skill's codexFile, which may be absent.
type codexSettings struct {
	text    string
	root    *yaml.Node // nil when the text is not a YAML map
	allowed *bool      // codexSwitch, when it is set
	fault   error      // why Codex ignores the whole file
}

// wantsExplicit says what the author has set, which Codex may not see.
func (c *codexSettings) wantsExplicit() bool {
	if c.allowed == nil {
		return c.fault != nil && strings.Contains(c.text, codexSwitch)
	}
	return !*c.allowed
}

func (c *codexSettings) implicit() bool { return c.fault != nil || !c.wantsExplicit() }

func readCodexSettings(files *tree.Plan, folder string) (*codexSettings, error) {
	entry, _ := files.Get(path.Join(folder, codexFile))
	content, err := ReadText(entry.Source)
	return parseCodexSettings(content), err
}

func parseCodexSettings(content string) *codexSettings {
	settings := &codexSettings{text: content}
	if settings.root, settings.fault = parseMapping(content); settings.fault == nil {
		settings.fault = settingsShape.check(settings.root)
		settings.allowed = looseBool(lookup(lookup(settings.root, "policy"), codexSwitch))
	}
	return settings
}

// explicitOnly sets Codex's switch, and keeps the other settings.
func (c *codexSettings) explicitOnly() (*codexSettings, error) {
	policy := lookup(c.root, "policy")
	switch {
	case c.root == nil || policy != nil && !isNull(policy) && policy.Kind != yaml.MappingNode:
		return nil, c.fault
	case c.allowed != nil && *c.allowed:
		return nil, errors.New("policy." + codexSwitch + " is true, against explicit_only = True; remove one of them")
	case c.allowed != nil:
		return c, nil
	case lookup(policy, codexSwitch) != nil:
		return nil, errors.New("policy." + codexSwitch + " must be false, or left out")
	case policy == nil:
		policy = new(yaml.Node)
		c.root.Content = append(c.root.Content, scalar("policy"), policy)
	}
	if policy.Kind != yaml.MappingNode {
		*policy = yaml.Node{Kind: yaml.MappingNode, Anchor: policy.Anchor}
	}
	policy.Content = append(policy.Content, scalar(codexSwitch), scalar("false"))

	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(c.root), encoder.Close()); err != nil {
		return nil, err
	}
	return parseCodexSettings(out.String()), nil
}

func scalar(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

// checkForCodex reports what Codex would make of the skill that its author cannot have meant.
func (s *Skill) checkForCodex(settings *codexSettings) {
	s.ImplicitOnCodex = settings.implicit()
	if settings.fault != nil && settings.wantsExplicit() {
		s.report(finding.SkillExplicitDefeated, "%s: %v; Codex then ignores the file, and offers the skill to the model", codexFile, settings.fault)
	} else if settings.fault != nil {
		s.report(finding.SkillSettingsIgnored, "%s: %v; Codex then ignores the whole file, so mend that", codexFile, settings.fault)
	}
	for _, file := range nestedMainFiles(s.Files) {
		const wayOut = "rename the file, or move it out of the skill"
		switch offered, err := s.isOfferedByCodex(path.Dir(file)); {
		case err != nil:
			s.report(finding.SkillNested, "%s: Codex takes it for another skill, and logs that it cannot load it; %s", file, wayOut)
		case offered && settings.wantsExplicit():
			s.report(finding.SkillExplicitDefeated, "%s: Codex makes it a skill of its own, and offers that to the model; %s", file, wayOut)
		default:
			s.report(finding.SkillNested, "%s: Codex makes it a skill of its own, which Claude Code does not; %s", file, wayOut)
		}
	}
}

// nestedMainFiles lists those below a skill that Codex finds. It does not search hidden folders.
func nestedMainFiles(files *tree.Plan) (nested []string) {
	for _, file := range files.Paths() {
		if path.Base(file) == MainFile && file != MainFile && !strings.Contains("/"+file, "/.") {
			nested = append(nested, file)
		}
	}
	return nested
}

func (s *Skill) isOfferedByCodex(folder string) (bool, error) {
	entry, _ := s.Files.Get(path.Join(folder, MainFile))
	if _, err := readDocument(entry.Source); err != nil {
		return false, err
	}
	settings, err := readCodexSettings(s.Files, folder)
	if err != nil {
		return false, fmt.Errorf("%s: %w", codexFile, err)
	}
	return settings.implicit(), nil
}
