package task

import (
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// withoutEarlierWork gives a file's view as it would be had only the change from start to end
// been made to seed. It is for listed checks on a recording of several tasks in a row. Nil is no file.
func withoutEarlierWork(seed, start, end *view.Entry) *view.Entry {
	for _, entry := range []*view.Entry{end, start, seed} {
		if entry == nil || entry.Error != "" || entry.Format != end.Format {
			return end
		}
	}
	values := viewValues{}
	merged := *end
	merged.View = values.valueOf(match.Rebase(values.nodeOf("", seed.View), values.nodeOf("", start.View), values.nodeOf("", end.View)))
	recount(merged.Format, merged.View)
	return &merged
}

// viewValues turns a view into the nodes that match merges, and back. It maps the text of each scalar to the scalar.
type viewValues map[string]any

func (v viewValues) nodeOf(name string, value any) *document.Node {
	node := &document.Node{Name: name}
	switch value := value.(type) {
	case map[string]any:
		node.Kind = document.Object
		for _, key := range slices.Sorted(maps.Keys(value)) {
			// The slash gives even the empty key a name.
			node.Children = append(node.Children, v.nodeOf("/"+key, value[key]))
		}
	case []any:
		node.Kind = document.Array
		for _, member := range value {
			node.Children = append(node.Children, v.nodeOf("", member))
		}
	default:
		node.Value = view.Compact(value)
		v[node.Value] = value
	}
	return node
}

func (v viewValues) valueOf(node *document.Node) any {
	switch node.Kind {
	case document.Object:
		object := map[string]any{}
		for _, child := range node.Children {
			if child.Name != "" {
				object[child.Name[1:]] = v.valueOf(child)
			}
		}
		return object
	case document.Array:
		members := []any{}
		for _, child := range node.Children {
			members = append(members, v.valueOf(child))
		}
		return members
	}
	return v[node.Value]
}

// recount corrects the count that a whole view of text or of a zip file keeps beside its members.
func recount(format string, content any) {
	fields, _ := content.(map[string]any)
	if fields == nil || fields["truncated"] == true {
		return
	}
	if lines, ok := fields["lines"].([]any); ok && format == view.Text {
		fields["line_count"] = float64(len(lines))
	} else if entries, ok := fields["entries"].([]any); ok && format == view.Zip {
		fields["entry_count"] = float64(len(entries))
	}
}
