package check

import (
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// argument is one or more fields of a check: how they are read and refused, and how they are written.
type argument struct {
	read  func(*reader, *Check)
	write func(Check) []field
}

func fieldIf(wanted bool, name string, value any) []field {
	if !wanted {
		return nil
	}
	return []field{{name, value}}
}

func (r *reader) path(name string) string {
	path := r.string(name)
	if rest, found := strings.CutPrefix(path, "~/"); found {
		r.failf("`%s` is relative to the home already; write %q", name, rest)
	} else if err := tree.CheckPath(path); err != nil {
		r.failf("`%s` is a path below the home: %w", name, err)
	}
	return path
}

func (r *reader) line(line string) string {
	if strings.Contains(line, "\n") {
		r.failf("%s holds a line break, which no line does; give each line by itself", Quote(line))
	}
	return line
}

var fileArgument = &argument{
	read:  func(r *reader, c *Check) { c.File = r.path("file") },
	write: func(c Check) []field { return []field{{"file", c.File}} },
}

var pathArgument = &argument{
	read: func(r *reader, c *Check) {
		if r.has("path") {
			if written, isText := r.fields["path"].(string); isText {
				r.fields["path"] = strings.TrimSuffix(written, "/")
			}
			c.File = r.path("path")
		}
	},
	write: func(c Check) []field { return fieldIf(c.File != "", "path", c.File) },
}

// Requirements names the freedoms that matches_solution grants unless `require` lists them.
var Requirements = []string{
	"formatting", "formulas", "absolute_references", "results", "widths", "view", "metadata",
	"line_ends", "encoding", "quoting", "comments", "blank_lines", "pixels", "backups", "hidden_files", "ids", "history",
}

var requireArgument = &argument{
	read: func(r *reader, c *Check) {
		if r.has("require") {
			c.Require = r.strings("require")
		}
		for _, name := range c.Require {
			if !slices.Contains(Requirements, name) {
				r.failf("`require` has %q; use any of %q", name, Requirements)
			}
		}
	},
	write: func(c Check) []field { return fieldIf(len(c.Require) > 0, "require", c.Require) },
}

var freeArgument = &argument{
	read: func(r *reader, c *Check) {
		if r.has("free") {
			for _, member := range typed[[]any](r, "free", "a list of `free.*`") {
				c.Free = append(c.Free, r.freedom(member))
			}
		}
	},
	write: func(c Check) []field { return fieldIf(len(c.Free) > 0, "free", c.Free) },
}

var scriptArgument = &argument{
	read:  func(r *reader, c *Check) { c.Script = r.nonEmpty("script") },
	write: func(c Check) []field { return []field{{"script", c.Script}} },
}

var linesArgument = &argument{
	read: func(r *reader, c *Check) {
		if c.Lines = r.strings("lines"); len(c.Lines) == 0 || len(c.Lines) > MaxLines {
			r.failf("`lines` has %d lines; give 1 to %d", len(c.Lines), MaxLines)
			return
		}
		for i, line := range c.Lines {
			if slices.Contains(c.Lines[:i], r.line(line)) {
				r.failf("`lines` has %s twice; to ask for repeats, use line_count", Quote(line))
			}
		}
	},
	write: func(c Check) []field { return []field{{"lines", view.AsList(c.Lines)}} },
}

var lineArgument = &argument{
	read: func(r *reader, c *Check) {
		name := r.oneOf("exact", "contains")
		c.Line, c.Substring = r.line(r.string(name)), name == "contains"
	},
	write: func(c Check) []field {
		return append(fieldIf(!c.Substring, "exact", c.Line), fieldIf(c.Substring, "contains", c.Line)...)
	},
}

var pointerArgument = &argument{
	read: func(r *reader, c *Check) {
		// Only a count has a use for the whole view.
		if c.Pointer = r.string("pointer"); !strings.HasPrefix(c.Pointer, "/") && (c.Pointer != "" || c.Kind != MemberCount) {
			r.failf("the pointer %q does not start with /; write it like \"/items/0\"", c.Pointer)
		}
	},
	write: func(c Check) []field { return []field{{"pointer", c.Pointer}} },
}

var valueArgument = &argument{
	read: func(r *reader, c *Check) {
		if c.Value = r.value("value"); r.has("tolerance") {
			c.Tolerance = new(r.number("tolerance"))
			if _, isNumber := c.Value.(float64); !isNumber || *c.Tolerance < 0 {
				r.failf("`tolerance` must be 0 or more, and `value` a number; change them or remove `tolerance`")
			}
		}
	},
	write: func(c Check) []field {
		return append([]field{{"value", c.Value}}, fieldIf(c.Tolerance != nil, "tolerance", c.Tolerance)...)
	},
}

var textArgument = &argument{
	read: func(r *reader, c *Check) {
		value := r.string("value")
		if c.Value = value; r.has("normalize_whitespace") {
			c.NormalizeWhitespace = typed[bool](r, "normalize_whitespace", "true or false")
		}
		if r.has("text_attribute") {
			c.TextAttribute = r.nonEmpty("text_attribute")
		}
		if c.Kind == TextContains && (value == "" || c.NormalizeWhitespace && Collapse(value) == "") {
			r.failf("`value` is blank, so every text contains it; give the text to look for")
		}
	},
	write: func(c Check) []field {
		return slices.Concat([]field{{"value", c.Value}},
			fieldIf(c.NormalizeWhitespace, "normalize_whitespace", true), fieldIf(c.TextAttribute != "", "text_attribute", c.TextAttribute))
	},
}

var matchingArgument = &argument{
	read: func(r *reader, c *Check) {
		if r.has("matching") {
			c.Matching = r.nonEmpty("matching")
			if _, ok := parseSelector(c.Matching); !ok {
				r.failf("`matching` is %q, which is no selector; write it like \"[name=row][@id=7]\"", c.Matching)
			}
		}
	},
	write: func(c Check) []field { return fieldIf(c.Matching != "", "matching", c.Matching) },
}

var rowsArgument = &argument{
	read: func(r *reader, c *Check) {
		if c.Table = r.nonEmpty("table"); c.Kind != RowCount || r.has("where") {
			if c.Where = typed[map[string]any](r, "where", "a map of columns to values"); len(c.Where) == 0 {
				r.failf("`where` is empty; name a column")
			}
		}
	},
	write: func(c Check) []field {
		return append([]field{{"table", c.Table}}, fieldIf(len(c.Where) > 0, "where", c.Where)...)
	},
}

var boundArgument = &argument{
	read: func(r *reader, c *Check) {
		name := r.oneOf(string(Equals), string(AtLeast), string(AtMost))
		c.Bound = Bound{Comparison(name), r.count(name)}
	},
	write: func(c Check) []field { return []field{{string(c.Bound.Comparison), float64(c.Bound.N)}} },
}
