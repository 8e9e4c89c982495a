package cheat

import (
	"math"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/cheat/pin"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
)

// wrong is a value of the same type that no sensible check takes for this one.
func wrong(value any) any {
	if number, ok := check.Number(value); ok {
		// Far enough to leave any tolerance, and to be a key that no row has.
		const offset = 100_003
		other := math.Trunc(math.Mod(math.Abs(number), 1e12))*2 + offset
		if _, spelled := value.(string); spelled {
			return strconv.FormatFloat(other, 'f', -1, 64)
		}
		return other
	}
	switch value {
	case true, false:
		return value == false
	case "true", "false":
		return strconv.FormatBool(value == "false")
	case "zzz":
		return "qqq"
	}
	return "zzz"
}

// name shows a node in a message.
type name struct{ *change.Node }

func (n name) String() string {
	switch n.Kind {
	case change.Line:
		return "the line " + check.Quote(n.Value)
	case change.Text:
		return "the text " + check.Quote(n.Value)
	case change.Table:
		return "the table " + check.Quote(n.Name)
	case change.Member:
		return "the entry " + check.Quote(n.Name)
	}
	if n.IsLeaf() {
		return strings.TrimPrefix(n.Name+" = "+check.Quote(n.Value), " = ")
	}
	noun := "the member"
	switch {
	case n.Kind == change.Element:
		noun = "the <" + n.Name + ">"
	case n.Kind == change.Row:
		noun = "the row of " + check.Quote(n.Parent.Name)
	case n.Name != "":
		return check.Quote(n.Name)
	case n.Parent == nil:
		return "the list"
	}
	if leaf := pin.Best(n.Node); leaf != nil {
		return noun + " with " + name{leaf}.String()
	}
	return noun
}
