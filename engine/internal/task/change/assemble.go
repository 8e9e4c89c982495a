package change

import (
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// part is a value in the role of a node.
type part struct {
	node  *Node
	value any
}

// assemble is the value of n with these children, as a reader of the file would give it.
func (n *Node) assemble(parts []part) any {
	list := func() []any {
		values := make([]any, len(parts))
		for i, part := range parts {
			values[i] = part.value
		}
		return values
	}
	switch n.Kind {
	case Array, Row:
		return list()
	case Object:
		return byName(parts)
	}
	value := maps.Clone(n.Value.(map[string]any))
	recount := func(members, count string) {
		omitted := value[count].(float64) - float64(len(value[members].([]any)))
		value[members], value[count] = list(), omitted+float64(len(parts))
	}
	switch n.Kind {
	case Lines:
		recount("lines", "line_count")
	case Archive:
		recount("entries", "entry_count")
	case Document:
		value["root"] = parts[0].value
	case Element:
		value["attributes"], value["children"] = elementParts(parts)
	case Database:
		value["tables"] = byName(parts)
	case Table:
		value["rows"] = list()
	case Member:
		// Other content has another digest; which one does not matter.
		value["view"], value["sha256"] = parts[0].value, tree.SumOf([]byte(check.Member[string](value, "sha256"))).Hex()
	}
	return value
}

func byName(parts []part) map[string]any {
	object := make(map[string]any, len(parts))
	for _, part := range parts {
		object[part.node.Name] = part.value
	}
	return object
}

func elementParts(parts []part) (map[string]any, []any) {
	attributes, children := map[string]any{}, []any{}
	for _, part := range parts {
		switch node := part.node; {
		case node.Kind == Attribute:
			attributes[node.Name] = part.value
		case node.IsWholeText && part.value == node.Value:
			children = append(children, check.Member[[]any](node.Parent.Value, "children")...)
		default:
			children = append(children, part.value)
		}
	}
	return attributes, children
}

// entryLike is a file of the same format with another view.
func entryLike(entry *view.Entry, content any) *view.Entry {
	like := &view.Entry{Format: entry.Format, Compression: entry.Compression, Truncated: entry.Truncated, View: content}
	groups := check.Member[map[string]any](content, "groups")
	if entry.Format == view.KeyFile && !slices.ContainsFunc(slices.Collect(maps.Keys(groups)), func(name string) bool { return name != "" }) {
		// Without a group it is no key file.
		lines := []any{}
		ungrouped := check.Member[map[string]any](groups, "")
		for _, key := range slices.Sorted(maps.Keys(ungrouped)) {
			lines = append(lines, key+"="+check.Member[string](ungrouped, key))
		}
		like.Format, like.View = view.Text, map[string]any{"lines": lines, "line_count": float64(len(lines)), "truncated": false}
	}
	return like
}
