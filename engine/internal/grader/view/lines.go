package view

import (
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/ini"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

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
		lines = append(lines, text.WithoutBreak(line))
	}
	entry := Entry{Format: Text, Truncated: count > l.Lines}
	entry.View = map[string]any{"lines": lines, "line_count": float64(count), "truncated": entry.Truncated}
	entry.measure("", "lines", count, l.Lines)
	return entry
}

func (l Limits) keyFileView(content string, size int) Entry {
	if size > l.ParsedBytes {
		return failed(KeyFile, largerThan("the key file", l.ParsedBytes))
	}
	groups := map[string]any{}
	for line := range ini.Lines(content) {
		keys, ok := groups[line.Group].(map[string]any)
		if !ok {
			keys = map[string]any{}
			groups[line.Group] = keys
		}
		if line.Kind == ini.Assignment {
			keys[line.Key] = line.Value
		}
	}
	entry := Entry{Format: KeyFile, View: map[string]any{"groups": groups}}
	entry.measure("", "bytes", size, l.ParsedBytes)
	return entry
}
