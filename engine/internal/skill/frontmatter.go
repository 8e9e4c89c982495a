package skill

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
)

const (
	maxDescription   = 1024
	maxCompatibility = 500

	claudeSwitch = "disable-model-invocation"
	fence        = "---"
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
	keys  *yaml.Node

	name, description string
	disabled          *bool // claudeSwitch, when it is set

	remarks []remark
}

// remark is a finding that reading has come across.
type remark struct {
	kind *finding.Kind
	text string
}

func (d *document) String() string { return d.front + fence + "\n" + d.body }

// wantsExplicit says what the author has set, which Claude Code may not see.
func (d *document) wantsExplicit() bool { return d.disabled != nil && *d.disabled }

func (d *document) remark(kind *finding.Kind, format string, args ...any) {
	d.remarks = append(d.remarks, remark{kind, fmt.Sprintf(format, args...)})
}

// parseDocument fails on what keeps a host from loading the skill.
func parseDocument(content string) (*document, error) {
	doc, err := splitDocument(content)
	if err != nil {
		return nil, err
	}
	if err := doc.parseFront(); err != nil {
		return nil, fmt.Errorf("front matter: %w", err)
	}
	seen := map[string]bool{}
	for key, value := range pairs(doc.keys) {
		if err := doc.readKey(key, value, seen[key.Value]); err != nil {
			return nil, fmt.Errorf("line %d: %s: %w", key.Line, key.Value, err)
		}
		seen[key.Value] = true
	}
	if doc.description == "" {
		return nil, errors.New("the front matter has no description; say what the skill does and when to use it")
	}
	return doc, nil
}

func splitDocument(content string) (*document, error) {
	offset := 0
	for line := range strings.Lines(content) {
		isFence := strings.TrimRight(line, " \t\r\n") == fence
		if offset == 0 && !isFence {
			break
		}
		if offset > 0 && isFence {
			_, front, _ := strings.Cut(content[:offset], "\n")
			return &document{front: fence + "\n" + front, body: content[offset+len(line):]}, nil
		}
		offset += len(line)
	}
	if offset > 0 {
		return nil, errors.New("the front matter never ends; close it with a line of ---")
	}
	return nil, errors.New("it must start with front matter: a line of ---, then name and description, then --- again")
}

// parseFront mends missing quotes, as both hosts do. The mended lines are kept, so that
// the skill does not depend on how each host guesses.
func (d *document) parseFront() (err error) {
	if d.keys, err = parseMapping(d.front); err == nil {
		return nil
	}
	mended, lines := quoteLooseValues(d.front)
	keys, stillInvalid := parseMapping(mended)
	if stillInvalid != nil {
		return err
	}
	d.front, d.keys = mended, keys
	for _, line := range lines {
		d.remark(finding.SkillOffFormat, "line %d is valid YAML only with quotes around its value, so they were added; add them in the source too", line)
	}
	return nil
}

func (d *document) readKey(key, value *yaml.Node, repeated bool) (err error) {
	object := func(objection error) {
		if objection != nil {
			d.remark(finding.SkillOffFormat, "line %d: %s: both hosts load this, but the format objects: %v", key.Line, key.Value, objection)
		}
	}
	if repeated && slices.Contains([]string{"name", "description", "metadata", claudeSwitch}, key.Value) {
		return errors.New("it is given twice; remove one")
	} else if repeated {
		object(errors.New("it is given twice; remove one"))
	}
	switch key.Value {
	case "name":
		if d.name, err = textOf(value); utf8.RuneCountInString(d.name) > maxName {
			return fmt.Errorf("Codex loads no skill whose name has over %d characters; shorten it", maxName) //nolint:staticcheck // Codex is a name.
		}
		object(errors.Join(checkString(value), CheckName(d.name)))
	case "description":
		d.description, err = textOf(value)
		object(checkLength(value, maxDescription))
		if value.Style == 0 && value.LineComment != "" {
			// Whoever means a comment puts a space after the sign. Without one it is a word, such as #news.
			kind := finding.SkillDescriptionCut
			if strings.HasPrefix(value.LineComment, "# ") {
				kind = finding.SkillDescriptionComment
			}
			d.remark(kind,
				"YAML takes %q for a comment, so hosts get the description without it; put quotes around the description", value.LineComment)
		}
	case "compatibility":
		object(checkLength(value, maxCompatibility))
	case "license", "allowed-tools":
		object(checkString(value))
	case "metadata":
		err = metadataShape.check(value)
		object(checkStringValues(value))
	case claudeSwitch:
		if d.disabled = looseBool(value); d.disabled == nil {
			err = errors.New("it must be true or false")
		}
	default:
		if letters := strings.NewReplacer("-", "", "_", "").Replace; strings.EqualFold(letters(key.Value), letters(claudeSwitch)) {
			d.remark(finding.SkillExplicitDefeated, "line %d: Claude Code does not know %q, and offers the skill to the model; write %s", key.Line, key.Value, claudeSwitch)
		} else if !slices.Contains(claudeCodeKeys, key.Value) {
			d.remark(finding.SkillUnknownKey, "the front matter key %q is not one that hosts are known to read; mend it or move it below metadata", key.Value)
		}
	}
	return err
}

func checkLength(value *yaml.Node, limit int) error {
	if err := checkString(value); err != nil {
		return err
	}
	if length := utf8.RuneCountInString(strings.TrimSpace(value.Value)); length == 0 || length > limit {
		return fmt.Errorf("it has %d characters; write 1 to %d", length, limit)
	}
	return nil
}

func checkStringValues(metadata *yaml.Node) error {
	for key, value := range pairs(metadata) {
		if checkString(value) != nil {
			// Other tools give such values a meaning that they would lose in quotes.
			return fmt.Errorf("%s is not a string; if a tool needs it so, allow this finding", key.Value)
		}
	}
	return nil
}

// explicitOnly appends Claude Code's switch, and leaves the author's lines alone.
func (d *document) explicitOnly() (*document, error) {
	switch {
	case d.wantsExplicit():
		return d, nil
	case d.disabled != nil:
		return nil, fmt.Errorf("%s is false, against explicit_only = True; remove one of them", claudeSwitch)
	}
	changed, err := parseDocument(d.front + claudeSwitch + ": true\n" + fence + "\n" + d.body)
	if err != nil || !changed.wantsExplicit() {
		return nil, fmt.Errorf("a line cannot be appended to this front matter; set %s to true in it yourself", claudeSwitch)
	}
	changed.remarks = d.remarks
	return changed, nil
}
