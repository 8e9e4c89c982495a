package skill

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseMapping reads a YAML document that is one map, or empty.
func parseMapping(content string) (*yaml.Node, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(content), &root); err != nil {
		if before, _, found := strings.Cut(content, ":\u00a0"); found {
			return nil, fmt.Errorf("invalid YAML: line %d has a no-break space after the colon; type a plain one", strings.Count(before, "\n")+1)
		}
		return nil, explainYAML(err)
	}
	if len(root.Content) == 0 || root.Content[0].ShortTag() == "!!null" {
		return &yaml.Node{Kind: yaml.MappingNode}, nil
	}
	mapping := root.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return nil, errors.New(`it must be lines of "key: value"`)
	}
	// Only decoding finds a key that is given twice.
	if err := mapping.Decode(new(map[string]any)); err != nil {
		return nil, explainYAML(err)
	}
	return mapping, nil
}

func explainYAML(err error) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	var several *yaml.TypeError
	if errors.As(err, &several) {
		problem = several.Errors[0]
	}
	if strings.Contains(problem, "mapping values are not allowed") {
		problem += `; put quotes around a value that holds ": "`
	}
	return fmt.Errorf("invalid YAML: %s", problem)
}

// pairs yields a map's keys and values, with aliases resolved.
func pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			value := mapping.Content[i+1]
			if value.Kind == yaml.AliasNode {
				value = value.Alias
			}
			if !yield(mapping.Content[i], value) {
				return
			}
		}
	}
}

func lookup(mapping *yaml.Node, name string) *yaml.Node {
	for key, value := range pairs(mapping) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

func stringOf(value *yaml.Node) (string, error) {
	switch {
	case value.Kind != yaml.ScalarNode:
		return "", errors.New("it must be one string, not a list or a map")
	case value.ShortTag() == "!!null":
		return "", errors.New("it has no value; give it one or remove it")
	case value.ShortTag() != "!!str":
		return "", fmt.Errorf("YAML does not read %s as a string; write %q", value.Value, value.Value)
	}
	return value.Value, nil
}

func boolOf(value *yaml.Node) (*bool, error) {
	if value.ShortTag() != "!!bool" {
		return nil, errors.New("it must be true or false, without quotes")
	}
	result := new(bool)
	return result, value.Decode(result)
}
