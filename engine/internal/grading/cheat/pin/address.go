package pin

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
)

const (
	maxConditionValue = 200
	maxConditionDepth = 3
	maxConditions     = 24 // considered for one selector
)

// Pointer leads to a node of the later view. It names members by what they
// hold, and by position only when nothing tells them from their siblings.
func Pointer(n *change.Node) string {
	if n.Parent == nil {
		return ""
	}
	above := Pointer(n.Parent)
	switch n.Parent.Kind {
	case change.Member:
		return above + "/view"
	case change.Document:
		return above + "/root"
	case change.Database:
		return above + "/tables/" + check.Escape(n.Name)
	case change.Archive:
		return above + "/entries/" + check.Escape("[name="+n.Name+"]")
	case change.Object:
		return above + "/" + check.Escape(n.Name)
	}
	switch n.Kind {
	case change.Attribute:
		return above + "/attributes/" + check.Escape(n.Name)
	case change.Text:
		return above
	}
	segment := strconv.Itoa(n.Position)
	if selector, count := narrow(n, nil); count == 1 && selector != "" {
		segment = check.Escape(selector)
	}
	return above + listOf(n.Parent) + "/" + segment
}

// listOf is the step from a node to the array of its members.
func listOf(n *change.Node) string {
	return map[change.Kind]string{change.Element: "/children", change.Lines: "/lines", change.Archive: "/entries", change.Table: "/rows"}[n.Kind]
}

func membersOf(n *change.Node) []any {
	if list := listOf(n); list != "" {
		return check.Member[[]any](n.Value, list[1:])
	}
	members, _ := n.Value.([]any)
	return members
}

func matches(selector string, parent *change.Node) int {
	if selector == "" {
		return len(membersOf(parent))
	}
	return len(check.Select(selector, membersOf(parent), parent.Kind == change.Element))
}

// narrow adds conditions to those of the wanted leaves until no sibling of n
// meets them. It returns the selector and how many members it picks.
func narrow(n *change.Node, wanted []*change.Node) (string, int) {
	among := n.Parent
	if n.Status == change.Removed {
		among = among.Was
	}
	selector := ""
	if n.Kind == change.Element {
		selector = "[name=" + n.Name + "]"
	}
	for _, leaf := range wanted {
		selector += condition(n, leaf)
	}
	count := matches(selector, among)
	if count == 1 && selector != "" {
		return selector, count
	}
	for _, leaf := range landmarks(n) {
		added := condition(n, leaf)
		if fewer := matches(selector+added, among); fewer > 0 && (fewer < count || selector == "") {
			selector, count = selector+added, fewer
		}
		if count == 1 && selector != "" {
			break
		}
	}
	return selector, count
}

// landmarks lists the leaves that a selector may name n by, the most lasting first.
func landmarks(n *change.Node) []*change.Node {
	var leaves []*change.Node
	for _, child := range n.Children {
		if child.Identifier && child.Ignored && lasts(child) {
			leaves = append(leaves, child)
		}
	}
	if !n.IsLeaf() {
		leaves = slices.AppendSeq(leaves, n.Leaves())
	}
	leaves = slices.DeleteFunc(leaves, func(leaf *change.Node) bool { return condition(n, leaf) == "" })
	rank := func(leaf *change.Node) int {
		switch {
		case n.Status == change.Changed && leaf.Status != change.Same:
			return 5
		case leaf.Parent == n && leaf.IsLabel() && !leaf.Identifier:
			return 0
		case leaf.Identifier && n.Kind != change.Element:
			return 1
		case IsWordy(leaf) && !leaf.Identifier:
			return 2
		case leaf.Identifier:
			return 3
		}
		return 4
	}
	slices.SortStableFunc(leaves, func(a, b *change.Node) int { return cmp.Compare(rank(a), rank(b)) })
	return leaves[:min(len(leaves), maxConditions)]
}

// lasts reports whether an identifier came through the save, or went with its record.
func lasts(id *change.Node) bool {
	return id.Status == change.Removed || id.Was != nil && check.Equal(id.Was.Value, id.Value)
}

// condition says that n holds leaf, or is empty if no selector can say that.
func condition(n, leaf *change.Node) string {
	value, isString := leaf.Value.(string)
	if !isString || leaf == n || len(value) > maxConditionValue || strings.Contains(value, "][") || leaf.Kind == change.Text && !leaf.IsWholeText {
		return ""
	}
	var steps []string
	for at := leaf.Parent; at != n; at = at.Parent {
		if at.Kind == change.Array || len(steps) == maxConditionDepth {
			return ""
		}
		steps = slices.Insert(steps, 0, at.Name)
	}
	key := ">" + strings.Join(steps, "/")
	switch {
	case n.Kind == change.Array || strings.ContainsAny(strings.Join(steps, "")+leaf.Name, "=/]"):
		return ""
	case leaf.Kind == change.Text && steps == nil:
		key = ">text()"
	case leaf.Kind == change.Attribute && steps == nil:
		key = "@" + leaf.Name
	case leaf.Kind == change.Attribute:
		key += "@" + leaf.Name
	case leaf.Kind == change.Text:
	case leaf.Name == "" || len(steps) == maxConditionDepth || slices.Contains(steps, ""):
		return ""
	case steps != nil:
		key += "/" + leaf.Name
	case leaf.Name[0] == '@' || leaf.Name[0] == '>':
		key += leaf.Name
	default:
		key = leaf.Name
	}
	return "[" + key + "=" + value + "]"
}

func byPosition(n *change.Node) string {
	return Pointer(n.Parent) + listOf(n.Parent) + "/" + strconv.Itoa(n.Position)
}
