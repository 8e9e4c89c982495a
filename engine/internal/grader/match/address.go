package match

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// address is where a node is. Few are ever shown, so the text is put together on demand. Nil is the top.
type address struct {
	parent   *address
	node     *document.Node
	position int
}

func (a *address) of(child *document.Node, position int) *address {
	return &address{a, child, position}
}

// above is the address of what holds the place.
func (a *address) above() *address {
	if a == nil {
		return nil
	}
	return a.parent
}

func (a *address) String() string {
	if a == nil {
		return ""
	}
	return document.Address(a.parent.String(), a.node, a.position)
}

// positions numbers the nameless nodes of each kind from 1.
func positions(nodes []*document.Node) []int {
	numbers, counts := make([]int, len(nodes)), map[string]int{}
	for i, n := range nodes {
		if n.Name == "" {
			counts[n.Kind]++
			numbers[i] = counts[n.Kind]
		}
	}
	return numbers
}

func nodesOf(places []*place) []*document.Node {
	nodes := make([]*document.Node, len(places))
	for i, p := range places {
		nodes[i] = p.Node
	}
	return nodes
}

func positionsOf(places []*place) []int {
	numbers := positions(nodesOf(places))
	for i, p := range places {
		numbers[i] = cmp.Or(p.marked().Position, numbers[i])
	}
	return numbers
}

// shownLength is how much text stands for a node in a message.
const shownLength = 80

// show says what a node holds, for a message.
func show(n *document.Node) string {
	switch {
	case n == nil:
		return "nothing"
	case n.Formula != "":
		return "=" + n.Formula
	case n.Type == document.Picture || n.Type == document.Sound:
		return "the " + n.Type + " " + n.Value[:min(len(n.Value), 15)]
	case len(n.Children) > 0 || n.Value == "" && n.Type != "":
		return cmp.Or(n.Type, n.Kind) + " " + check.Quote(textOf(n, shownLength))
	case n.Type != "":
		return n.Value
	case n.Kind == "page" || n.Kind == "tracked change":
		return "a " + n.Kind
	case n.Value == "":
		return "an empty " + n.Kind
	}
	return check.Quote(n.Value)
}

// textOf joins the values at and below a node, until it has at least limit characters.
func textOf(n *document.Node, limit int) string {
	var values []string
	var visit func(*document.Node)
	visit = func(n *document.Node) {
		if n.Value != "" {
			values, limit = append(values, n.Value), limit-utf8.RuneCountInString(n.Value)
		}
		for i := 0; i < len(n.Children) && limit > 0; i++ {
			visit(n.Children[i])
		}
	}
	visit(n)
	return strings.Join(values, " ")
}

// showValues shows the values of two nodes. Of long texts it leaves out the start that they share.
func showValues(expected, actual *document.Node) (string, string) {
	a, b := expected.Value, actual.Value
	if start := commonStart(a, b) - shownLength/2; start > shownLength/2 && expected.Type+actual.Type == "" {
		return check.Quote("..." + withoutFirst(start, a)), check.Quote("..." + withoutFirst(start, b))
	}
	own := func(n *document.Node) string {
		value := show(&document.Node{Kind: n.Kind, Type: n.Type, Value: n.Value})
		if n.Formula != "" {
			return value + " from =" + n.Formula
		}
		return value
	}
	return own(expected), own(actual)
}

// commonStart counts the characters with which both texts start. It copies neither, since one may be a whole file.
func commonStart(a, b string) (count int) {
	for _, character := range a {
		other, size := utf8.DecodeRuneInString(b)
		if size == 0 || other != character {
			break
		}
		b = b[size:]
		count++
	}
	return count
}

func withoutFirst(characters int, text string) string {
	for at := range text {
		if characters == 0 {
			return text[at:]
		}
		characters--
	}
	return ""
}
