package view

import (
	"strings"
)

// withoutBreak drops a final LF or CRLF. A lone CR is no line break.
func withoutBreak(line string) string {
	if line, ok := strings.CutSuffix(line, "\n"); ok {
		return strings.TrimSuffix(line, "\r")
	}
	return line
}

func (l Limits) textView(content string) Entry {
	count := strings.Count(content, "\n")
	if content != "" && !strings.HasSuffix(content, "\n") {
		count++
	}
	lines := make([]any, 0, min(count, l.Lines))
	for line := range strings.Lines(content) {
		if len(lines) == l.Lines {
			break
		}
		lines = append(lines, withoutBreak(line))
	}
	entry := Entry{Format: Text, Truncated: count > l.Lines}
	entry.View = map[string]any{"lines": lines, "line_count": float64(count), "truncated": entry.Truncated}
	entry.measure("", "lines", count, l.Lines)
	return entry
}

// scanKeyFile reports whether content is a key file. A group's heading is visited with an empty key.
func scanKeyFile(content string, visit func(group, key, value string)) bool {
	group := ""
	for line := range strings.Lines(content) {
		trimmed := strings.TrimFunc(line, isSpace)
		switch {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case len(trimmed) > 2 && trimmed[0] == '[' && strings.IndexByte(trimmed, ']') == len(trimmed)-1:
			group = trimmed[1 : len(trimmed)-1]
			visit(group, "", "")
		default:
			key, value, ok := strings.Cut(withoutBreak(line), "=")
			if key = strings.TrimFunc(key, isSpace); !ok || key == "" {
				return false
			}
			visit(group, key, strings.TrimLeft(value, " \t"))
		}
	}
	return group != ""
}

func isKeyFile(content string) bool { return scanKeyFile(content, func(_, _, _ string) {}) }

func (l Limits) keyFileView(content string, size int) Entry {
	if size > l.ParsedBytes {
		return failed(KeyFile, largerThan("the key file", l.ParsedBytes))
	}
	groups := map[string]any{}
	scanKeyFile(content, func(group, key, value string) {
		keys, ok := groups[group].(map[string]any)
		if !ok {
			keys = map[string]any{}
			groups[group] = keys
		}
		if key != "" {
			keys[key] = value
		}
	})
	entry := Entry{Format: KeyFile, View: map[string]any{"groups": groups}}
	entry.measure("", "bytes", size, l.ParsedBytes)
	return entry
}
