package skill

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

const (
	codexFile   = "agents/openai.yaml"
	codexSwitch = "allow_implicit_invocation"
)

// codexSettings is a skill's codexFile, which may be absent.
type codexSettings struct {
	text    string
	root    *yaml.Node
	allowed *bool // codexSwitch, when it is set
}

func (c *codexSettings) implicit() bool { return c.allowed == nil || *c.allowed }

func readCodexSettings(files *tree.Plan) (*codexSettings, error) {
	entry, _ := files.Get(codexFile)
	content, err := ReadText(entry.Source)
	if err != nil {
		return nil, err
	}
	return parseCodexSettings(content)
}

func parseCodexSettings(content string) (*codexSettings, error) {
	root, err := parseMapping(content)
	if err != nil {
		return nil, err
	}
	settings := &codexSettings{text: content, root: root}
	policy := lookup(root, "policy")
	if policy == nil || policy.ShortTag() == "!!null" {
		return settings, nil
	}
	if policy.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: policy must be a map", policy.Line)
	}
	if value := lookup(policy, codexSwitch); value != nil {
		if settings.allowed, err = boolOf(value); err != nil {
			return nil, fmt.Errorf("line %d: %s: %w", value.Line, codexSwitch, err)
		}
	}
	return settings, nil
}

// explicitOnly sets Codex's switch, and keeps the other settings.
func (c *codexSettings) explicitOnly() (*codexSettings, error) {
	switch {
	case !c.implicit():
		return c, nil
	case c.allowed != nil:
		return nil, errors.New("policy." + codexSwitch + " is true, against explicit_only = True; remove one of them")
	}
	policy := lookup(c.root, "policy")
	if policy == nil {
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
	return parseCodexSettings(out.String())
}

func scalar(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }
