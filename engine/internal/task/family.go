package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/task/fill"
)

// family is what makes variants of a task. That task is the family's model: it is proved
// with the values that its files were saved with, and does not ship.
type family struct {
	*fill.Parameters
	table         tree.Entry
	rows          []row
	unusedColumns []string

	// These are the prompt and the checks as they were written.
	prompt string
	checks []map[string]any
	// These count the parameters in what the agent is told, in the checks of the reply, and in all checks.
	inPrompt, inAnswers, inChecks fill.Uses

	// reported names the kinds of finding that the model or a variant has had.
	reported map[string]bool
}

// makeFamily comes before define. A task has both `parameters` and a table, or neither.
func (t *Task) makeFamily(saved map[string]string, table *tree.Entry) error {
	if len(saved) == 0 && table == nil {
		return nil
	} else if len(saved) == 0 || table == nil {
		return errors.New("a family needs both `parameters`, the values with which its files were saved, and `variants`, a CSV file with a column for each")
	}
	parameters, err := fill.NewParameters(saved)
	if err != nil {
		return fmt.Errorf("`parameters`: %w", err)
	}
	t.family = &family{Parameters: parameters, table: *table, reported: map[string]bool{}}
	return nil
}

// adopt takes the model's prompt and checks, reads the rows, and gives both back with the saved values.
func (f *family) adopt(name, prompt string, checks []map[string]any) (string, []map[string]any, error) {
	data, err := f.table.Source.Read(maxRowsBytes)
	if err == nil {
		f.rows, f.unusedColumns, err = readRows(data, name, f.Parameters)
	}
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", f.table.Origin, err)
	}
	f.prompt, f.checks = prompt, checks
	f.inPrompt, f.inAnswers, f.inChecks = f.NoUses(), f.NoUses(), f.NoUses()
	prompt, unknown := f.Written(prompt, f.Saved, verbatim, f.inPrompt)
	if len(unknown) > 0 {
		return "", nil, fmt.Errorf("the prompt has %s, and the parameters are %s; correct it, or double the braces to keep it as text", unknown[0], text.List(f.Names))
	}
	checks, err = f.checksWith(f.Saved, f.inAnswers, f.inChecks)
	return prompt, checks, err
}

func verbatim(value string) string { return value }

var globEscapes = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]")

// escapes keep a value literal in the fields of a check that have a syntax.
var escapes = map[string]func(string) string{
	"matches": regexp.QuoteMeta, "glob": globEscapes.Replace, "pointer": strings.NewReplacer("~", "~0", "/", "~1").Replace,
}

func (f *family) checksWith(values fill.Values, inAnswers, inChecks fill.Uses) (checks []map[string]any, err error) {
	for i, fields := range f.checks {
		uses := f.NoUses()
		filled, err := f.fieldWith("", fields, values, uses)
		if err != nil {
			return nil, fmt.Errorf("check %d: %w", i+1, err)
		}
		if inChecks.Add(uses); fields["kind"] == string(check.Answer) {
			inAnswers.Add(uses)
		}
		object, _ := filled.(map[string]any)
		checks = append(checks, object)
	}
	return checks, nil
}

// fieldWith fills a field of a check. The key is empty within a value that the check looks for, whose members may have any name.
func (f *family) fieldWith(key string, field any, values fill.Values, uses fill.Uses) (filled any, err error) {
	if slices.Contains([]string{"kind", "id", "script", "require", "tolerance"}, key) {
		return field, nil
	}
	switch field := field.(type) {
	case string:
		return f.textWith(key, field, values, uses), nil
	case json.Number:
		number, err := f.WrittenNumber(string(field), values, uses)
		return json.Number(number), err
	case []any:
		members := make([]any, len(field))
		for i := 0; i < len(field) && err == nil; i++ {
			members[i], err = f.fieldWith(key, field[i], values, uses)
		}
		return members, err
	case map[string]any:
		members := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(field)) {
			inner := name
			if key != "" && key != "free" {
				inner = "value"
			}
			if members[name], err = f.fieldWith(inner, field[name], values, uses); err != nil {
				return nil, err
			}
		}
		return members, nil
	}
	return field, nil
}

func (f *family) textWith(key, written string, values fill.Values, uses fill.Uses) string {
	if slices.Contains([]string{"address", "pointer", "refs"}, key) && !strings.Contains(written, "{") {
		// The 3 of "line 3" is a position, whatever else is 3.
		values, uses = slices.Clone(values), f.NoUses()
		for i, saved := range f.Saved {
			if _, isNumber := fill.Number(saved); isNumber {
				values[i] = saved
			}
		}
	}
	escape := escapes[key]
	if escape == nil {
		escape = verbatim
	}
	// Braces around another name are text here: a check may look for anything.
	filled, _ := f.Written(written, values, escape, uses)
	return filled
}

// scriptVariable is the dict from which a Python check reads its variant's values.
const scriptVariable = "PARAMETERS"

// noteScripts refuses a Python check that would hold every variant to the saved value.
func (t *Task) noteScripts() error {
	f := t.family
	for _, label := range slices.Sorted(maps.Keys(t.Scripts)) {
		script, uses := t.Scripts[label], f.NoUses()
		f.Count(script, uses)
		for i, name := range f.Names {
			if strings.Contains(script, scriptVariable) && (strings.Contains(script, `"`+name+`"`) || strings.Contains(script, "'"+name+"'")) {
				f.inChecks[i]++
			} else if uses[i] > 0 {
				return fmt.Errorf("%s holds %q, the value of %s, and nothing in a script is replaced; read %s[%[3]q] in `check`", label, f.Saved[i], name, scriptVariable)
			}
		}
	}
	return nil
}

// variant is the model with a row's values in all but its files.
func (t *Task) variant(r row) (*Task, error) {
	f, v := t.family, *t
	v.family, v.Family, v.Checks = nil, t.Name, nil
	v.part = fmt.Sprintf("%s (%s, line %d)", r.name, f.table.Origin, r.line)
	written := func(text string) string {
		filled, _ := f.Written(text, r.values, verbatim, f.NoUses())
		return filled
	}
	v.Values = map[string]string{}
	var members []string
	for i, name := range f.Names {
		v.Values[name] = r.values[i]
		members = append(members, quote.String(name)+": "+quote.String(r.values[i]))
	}
	v.Scripts = mapValues(t.Scripts, func(script string) string {
		return script + "\n" + scriptVariable + " = {" + strings.Join(members, ", ") + "}\n"
	})
	v.Metadata = mapValues(t.Metadata, func(value string) string {
		if !strings.Contains(value, "{") {
			return value
		}
		return written(value)
	})
	v.Command = mapAll(t.Command, written)
	asPattern := func(glob string) string { return f.Escaped(glob, r.values, globEscapes.Replace) }
	v.Deletes = mapAll(t.Deletes, asPattern)
	v.Volatile = mapAll(t.Volatile, asPattern)
	checks, err := f.checksWith(r.values, f.NoUses(), f.NoUses())
	if err != nil {
		return &v, err
	}
	return &v, v.define(r.name, written(f.prompt), checks)
}

func mapAll(texts []string, change func(string) string) (changed []string) {
	for _, one := range texts {
		changed = append(changed, change(one))
	}
	return changed
}

func mapValues(texts map[string]string, change func(string) string) map[string]string {
	changed := maps.Clone(texts)
	for key, value := range texts {
		changed[key] = change(value)
	}
	return changed
}
