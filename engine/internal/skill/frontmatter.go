package skill

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const (
	maxName          = 64
	maxDescription   = 1024
	maxCompatibility = 500

	claudeSwitch = "disable-model-invocation"
)

// claudeCodeKeys are not in the open format, and other hosts ignore them.
var claudeCodeKeys = []string{
	"agent", "argument-hint", "arguments", "context", "effort", "hooks", "model", "paths", "shell",
	"user-invocable", "when_to_use",
}

// document is a SKILL.md.
type document struct {
	front string // from the opening fence up to the closing one, so YAML's line numbers are the file's
	body  string // after the closing fence

	name, description string
	disabled          *bool // claudeSwitch, when it is set

	descriptionComment string // What YAML cut from an unquoted description.
	unknownKeys        []string
}

func (d *document) String() string { return d.front + "---\n" + d.body }

func (d *document) implicit() bool { return d.disabled == nil || !*d.disabled }

// CheckName refuses what the format does not allow as a skill's name.
func CheckName(name string) error {
	foreign := strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != ""
	if foreign || len(name) > maxName || slices.Contains(strings.Split(name, "-"), "") {
		return fmt.Errorf("%q cannot name a skill; use 1 to %d of a-z, 0-9 and single hyphens between them", name, maxName)
	}
	return nil
}

func parseDocument(content string) (*document, error) {
	doc, err := splitDocument(content)
	if err != nil {
		return nil, err
	}
	mapping, err := parseMapping(doc.front)
	if err != nil {
		return nil, fmt.Errorf("front matter: %w", err)
	}
	for key, value := range pairs(mapping) {
		if err := doc.readKey(key.Value, value); err != nil {
			return nil, fmt.Errorf("line %d: %s: %w", key.Line, key.Value, err)
		}
	}
	switch {
	case doc.name == "":
		return nil, errors.New("the front matter has no name; add one")
	case doc.description == "":
		return nil, errors.New("the front matter has no description; say what the skill does and when to use it")
	}
	return doc, nil
}

func splitDocument(content string) (*document, error) {
	offset := 0
	for line := range strings.Lines(content) {
		isFence := strings.TrimRight(line, " \t\r\n") == "---"
		if offset == 0 && !isFence {
			break
		}
		if offset > 0 && isFence {
			_, front, _ := strings.Cut(content[:offset], "\n")
			return &document{front: "---\n" + front, body: content[offset+len(line):]}, nil
		}
		offset += len(line)
	}
	if offset > 0 {
		return nil, errors.New("the front matter never ends; close it with a line of ---")
	}
	return nil, errors.New("it must start with front matter: a line of ---, then name and description, then --- again")
}

func (d *document) readKey(key string, value *yaml.Node) error {
	var err error
	switch key {
	case "name":
		if d.name, err = stringOf(value); err == nil {
			err = CheckName(d.name)
		}
	case "description":
		d.description, err = boundedString(value, maxDescription)
		if value.Style == 0 {
			d.descriptionComment = value.LineComment
		}
	case "compatibility":
		_, err = boundedString(value, maxCompatibility)
	case "license", "allowed-tools":
		_, err = stringOf(value)
	case "metadata":
		err = checkMetadata(value)
	case claudeSwitch:
		d.disabled, err = boolOf(value)
	default:
		if !slices.Contains(claudeCodeKeys, key) {
			d.unknownKeys = append(d.unknownKeys, key)
		}
	}
	return err
}

func boundedString(value *yaml.Node, limit int) (string, error) {
	s, err := stringOf(value)
	if err != nil {
		return "", err
	}
	s = strings.TrimSpace(s)
	if length := utf8.RuneCountInString(s); length == 0 || length > limit {
		return "", fmt.Errorf("it has %d characters; write 1 to %d", length, limit)
	}
	return s, nil
}

func checkMetadata(value *yaml.Node) error {
	if value.Kind != yaml.MappingNode {
		return errors.New("it must be a map of strings to strings")
	}
	for key, entry := range pairs(value) {
		if _, err := stringOf(entry); err != nil {
			return fmt.Errorf("%s: %w", key.Value, err)
		}
	}
	return nil
}

// explicitOnly appends Claude Code's switch, and leaves the author's lines alone.
func (d *document) explicitOnly() (*document, error) {
	switch {
	case !d.implicit():
		return d, nil
	case d.disabled != nil:
		return nil, fmt.Errorf("%s is false, against explicit_only = True; remove one of them", claudeSwitch)
	}
	changed, err := parseDocument(d.front + claudeSwitch + ": true\n---\n" + d.body)
	if err != nil || changed.implicit() {
		return nil, fmt.Errorf("a line cannot be appended to this front matter; set %s to true in it yourself", claudeSwitch)
	}
	return changed, nil
}
