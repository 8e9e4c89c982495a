package skill

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
)

// parseMapping reads YAML that is one map, or empty. A key may be in it twice.
func parseMapping(content string) (*yaml.Node, error) {
	var root yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(content))
	if err := decoder.Decode(&root); err != nil && !errors.Is(err, io.EOF) {
		if before, _, found := strings.Cut(content, ":\u00a0"); found {
			return nil, fmt.Errorf("invalid YAML: line %d has a no-break space after the colon; type a plain one", strings.Count(before, "\n")+1)
		}
		return nil, explainYAML(err)
	}
	if !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return nil, errors.New("it holds more than one YAML document; remove the line that parts them")
	}
	if len(root.Content) == 0 || isNull(root.Content[0]) {
		return &yaml.Node{Kind: yaml.MappingNode}, nil
	}
	if root.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New(`it must be lines of "key: value"`)
	}
	return root.Content[0], nil
}

func explainYAML(err error) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.Contains(problem, "mapping values are not allowed") {
		problem += `; put quotes around a value that holds ": "`
	}
	return fmt.Errorf("invalid YAML: %s", problem)
}

// unquotedValue matches a top-level line whose value starts with no quote.
var unquotedValue = regexp.MustCompile(`^([\w-]+): +([^"'\s].*?)\s*$`)

// quoteLooseValues puts quotes around each such value that is not valid by itself, and
// returns the numbers of those lines.
func quoteLooseValues(content string) (mended string, numbers []int) {
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		parts := unquotedValue.FindStringSubmatch(line)
		continued := i+1 < len(lines) && strings.HasPrefix(lines[i+1], " ")
		if _, err := parseMapping(line); err != nil && parts != nil && !continued {
			lines[i], numbers = parts[1]+": "+quote.String(parts[2]), append(numbers, i+1)
		}
	}
	return strings.Join(lines, "\n"), numbers
}

// pairs yields a map's keys and values, with aliases resolved. Anything but a map has none.
func pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], unalias(mapping.Content[i+1])) {
				return
			}
		}
	}
}

func unalias(value *yaml.Node) *yaml.Node {
	if value.Kind == yaml.AliasNode {
		return value.Alias
	}
	return value
}

func lookup(mapping *yaml.Node, name string) *yaml.Node {
	for key, value := range pairs(mapping) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

func isNull(value *yaml.Node) bool { return value.ShortTag() == "!!null" }

var errNotOneValue = errors.New("it must be one string, not a list or a map")

// textOf reads any single value as text, as the hosts do.
func textOf(value *yaml.Node) (string, error) {
	switch {
	case value.Kind != yaml.ScalarNode:
		return "", errNotOneValue
	case isNull(value):
		return "", nil
	}
	return strings.TrimSpace(value.Value), nil
}

// checkString holds a value to the letter of the format.
func checkString(value *yaml.Node) error {
	switch {
	case value.Kind != yaml.ScalarNode:
		return errNotOneValue
	case isNull(value):
		return errors.New("it has no value; give it one or remove it")
	case value.ShortTag() != "!!str":
		return fmt.Errorf("YAML does not read %s as a string; write %q", value.Value, value.Value)
	}
	return nil
}

// looseBool reads a switch as Claude Code does, and returns nil for anything else.
func looseBool(value *yaml.Node) *bool {
	if value == nil {
		return nil
	}
	switch strings.ToLower(value.Value) {
	case "true", "yes":
		return new(true)
	case "false", "no":
		return new(false)
	}
	return nil
}
