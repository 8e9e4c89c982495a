package skill

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// shape is the type that Codex reads a YAML value into. One value of another type makes it
// give up the whole file. Any value may be empty, and unknown keys are ignored.
type shape struct {
	fields map[string]shape // The value is a map.
	items  *shape           // The value is a list.
	tag    string           // The value is a scalar of this YAML type.
	oneOf  []string         // The value is one of these words.
}

var (
	anyText = shape{}
	number  = shape{tag: "!!int"}

	metadataShape = shape{fields: map[string]shape{"short-description": anyText}}

	settingsShape = shape{fields: map[string]shape{
		"interface": {fields: map[string]shape{
			"display_name": anyText, "short_description": anyText, "icon_small": anyText, "icon_large": anyText,
			"brand_color": anyText, "default_prompt": anyText,
		}},
		"dependencies": {fields: map[string]shape{"tools": {items: &shape{fields: map[string]shape{
			"type": anyText, "value": anyText, "description": anyText, "transport": anyText, "command": anyText, "url": anyText,
			"oauth": {fields: map[string]shape{"callbackPort": number, "callback_port": number}},
		}}}}},
		"policy": {fields: map[string]shape{
			codexSwitch: {tag: "!!bool"},
			"products":  {items: &shape{oneOf: []string{"codex", "chatgpt", "atlas", "CODEX", "CHATGPT", "ATLAS"}}},
		}},
	}}
)

func (s shape) check(value *yaml.Node) error {
	switch {
	case isNull(value) && s.oneOf == nil:
		return nil
	case s.fields != nil:
		return s.checkFields(value)
	case s.items != nil && value.Kind != yaml.SequenceNode:
		return errors.New("it must be a list")
	case s.items != nil:
		for _, item := range value.Content {
			if err := s.items.check(unalias(item)); err != nil {
				return err
			}
		}
	case value.Kind != yaml.ScalarNode:
		return errNotOneValue
	case s.tag == "!!bool" && value.ShortTag() != s.tag:
		return errors.New("it must be true or false, without quotes")
	case s.tag != "" && value.ShortTag() != s.tag:
		return errors.New("it must be a number")
	case s.oneOf != nil && !slices.Contains(s.oneOf, value.Value):
		return fmt.Errorf("%q is not one of %s", value.Value, strings.Join(s.oneOf, ", "))
	}
	return nil
}

func (s shape) checkFields(mapping *yaml.Node) error {
	if mapping.Kind != yaml.MappingNode {
		return errors.New("it must be a map")
	}
	seen := map[string]bool{}
	for key, value := range pairs(mapping) {
		field, known := s.fields[key.Value]
		if !known {
			continue
		}
		if seen[key.Value] {
			return fmt.Errorf("%s is given twice", key.Value)
		}
		seen[key.Value] = true
		if err := field.check(value); err != nil {
			return fmt.Errorf("%s: %w", key.Value, err)
		}
	}
	return nil
}
