package match

import (
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// keepsOnSheet reports whether a property is right because of another that says the same in other terms.
func (c *comparison) keepsOnSheet(expected *place, actual *document.Node, name string, isNew bool) bool {
	both := func(property string) (wanted, got string) {
		return document.Unpack(expected.Format)[property], document.Unpack(actual.Format)[property]
	}
	switch name {
	case "x", "y", "width", "height":
		// A thing that has kept its cells has kept its place, however those were resized.
		wanted, got := both(name + document.InCells)
		return wanted != "" && got != "" && sameSetting(wanted, got)
	case document.NumberCode:
		// A number format that the task sets is judged by its class, and one that it leaves alone must stay as it is.
		wanted, got := both("number format")
		isSetByTask := isNew || slices.Contains(expected.marked().Set, "number format")
		return wanted != got || isSetByTask && !c.requires("formatting")
	case "defaults":
		// A new sheet has the page set-up of whichever program made it.
		return isNew && !c.requires("formatting")
	}
	return strings.HasSuffix(name, document.InCells)
}
