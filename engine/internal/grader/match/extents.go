package match

import (
	"math"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// A column's width and a row's height move whenever an application fits them to their content. So
// one counts only as far as the task resizes it, or the agent squeezes it shut. All are in millimetres.
const (
	defaultWidth, defaultHeight = 20, 5
	shutWidth, shutHeight       = 4, 2
	// A smaller change than both of these is an application's rounding.
	minResizing, minResizingShare = 3, 0.15
	// shareOfResizing is how much of the solution's resizing the agent must do.
	shareOfResizing = 0.25
)

func isWidth(name string) bool { return strings.HasPrefix(name, "width") }

// extentOf gives the size of a column or a row. A column or row that a sheet does not list is nil, and has the usual size.
func extentOf(name string, n *document.Node) float64 {
	if n != nil {
		size, _, _ := amountOf(document.Unpack(n.Format)["size"])
		return size
	} else if isWidth(name) {
		return defaultWidth
	}
	return defaultHeight
}

// markExtent notes the earlier size, if the task clearly resizes it.
func markExtent(end, idle, seed *document.Node) *place {
	p := unmarked(end)
	isResized := func(before *document.Node) bool {
		was := extentOf(end.Name, before)
		return math.Abs(extentOf(end.Name, end)-was) > max(minResizing, minResizingShare*was)
	}
	if isResized(idle) && isResized(seed) {
		p.mark().ResizedFrom = new(extentOf(end.Name, idle))
	}
	return p
}

// extent compares a column's width or a row's height. Either side may be nil.
func (c *comparison) extent(name string, expected *place, actual *document.Node, at *address) {
	if expected == nil {
		expected = new(place)
	}
	wanted, got := extentOf(name, expected.Node), extentOf(name, actual)
	shut := float64(shutHeight)
	if isWidth(name) {
		shut = shutWidth
	}
	isRight := got >= min(shut, wanted/2)
	if was := expected.marked().ResizedFrom; was != nil {
		isRight = isRight && (got-*was)/(wanted-*was) >= shareOfResizing
	}
	if address := document.Below(at.String(), "size"); !isRight && !c.isAllowed(address, millimetres(wanted), millimetres(got), false) {
		c.add(Difference{Address: address, Expected: "about " + millimetres(wanted), Saw: millimetres(got), Property: "size"})
	}
}
