package match

import (
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// fixedParts says, for each part that some member of a list has, whether it must hold the
// very same value in all members. A part is known by its name or else its kind, and the
// member itself by the empty name.
type fixedParts map[string]bool

func partName(n *document.Node) string {
	if n.Name != "" {
		return n.Name
	}
	return n.Kind
}

func (c *comparison) fixedParts(members []located) fixedParts {
	fixed := fixedParts{}
	note := func(name string, mayVary bool) {
		if _, isSeen := fixed[name]; !isSeen || mayVary {
			fixed[name] = !mayVary
		}
	}
	for _, each := range members {
		member, at := each.place, each.at
		note("", c.mayVary(member, at))
		for j, position := range positionsOf(member.children) {
			part := member.children[j]
			part.walk(at.of(part.Node, position), false, func(p *place, at *address, _ bool) {
				if isFixed, isSeen := fixed[partName(part.Node)]; isFixed || !isSeen {
					note(partName(part.Node), c.mayVary(p, at))
				}
			})
		}
	}
	return fixed
}

func (c *comparison) mayVary(p *place, at *address) bool {
	marks := p.marked()
	isLoose := p.Formula != "" || p.Signal != nil || p.Type == document.Stamp || p.Type == document.Measures || p.Kind == document.Blank
	return isLoose || marks.varies() || marks.Also != nil || marks.Presence != "" || marks.Unordered != nil ||
		c.isUndecided != nil && c.isUndecided(at) ||
		c.rules != nil && c.isAllowed(at.String(), p.Value, p.Value, true)
}

// key is the same for two members that match.
func (f fixedParts) key(member *document.Node) string {
	var key strings.Builder
	var add func(n *document.Node, withChildren bool)
	add = func(n *document.Node, withChildren bool) {
		value := n.Value
		if n.Type == document.Number {
			number, _ := strconv.ParseFloat(value, 64)
			value = strconv.FormatFloat(number, 'g', 12, 64)
		}
		key.WriteString(value + "\x01")
		for i := 0; withChildren && i < len(n.Children); i++ {
			add(n.Children[i], true)
		}
	}
	if f[""] {
		add(member, false)
	}
	for _, part := range member.Children {
		if f[partName(part)] {
			add(part, true)
		}
	}
	return key.String()
}
