package match

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// node takes its format as "bold=true, size=11pt". A number format is given last, as it holds commas itself.
func node(kind, name, value, format string, children ...*document.Node) *document.Node {
	looks, numberFormat, _ := strings.Cut(format, "number format=")
	properties := document.Unpack(strings.ReplaceAll(looks, ", ", "\n"))
	properties["number format"] = numberFormat
	n := &document.Node{Kind: kind, Name: name, Value: value, Format: properties.Pack(), Children: children}
	if _, _, isNumber := amountOf(value); isNumber {
		n.Type = document.Number
	}
	return n
}

func verdict(seed, solution, actual *document.Node) string {
	c := comparison{terms: terms{ordinary: ordinaryLooksOf(seed)}, limit: 1}
	c.node(mark(solution, seed, seed), actual, nil, false)
	return Summary(c.found)
}

func TestTheFormattingOfNewContent(t *testing.T) {
	const plain = "font=Calibri, size=11pt"
	sheet := func(added ...*document.Node) *document.Node {
		return node(document.Row, "", "", "", append([]*document.Node{node(document.Cell, "A", "Item", plain+", bold=true")}, added...)...)
	}
	for _, c := range []struct{ solution, actual, saw string }{
		{plain + ", bold=true", plain, "bold: expected true, saw none"},
		{plain + ", bold=true", plain + ", bold=true, italic=true", "no difference"},
		{"font=Calibri, size=20pt", plain, "size: expected 20pt, saw 11pt"},
		{plain, "font=Arial, size=14pt, colour=#ff0000, background=#ffff00", "no difference"},
		{plain, plain + ", colour=#ffffff", "saw #ffffff on #ffffff"},
		{plain, plain + ", background=#101010", "saw #000000 on #101010"},
		{plain, plain + ", background=#101010, colour=#ffffff", "no difference"},
		{plain, "font=Calibri, size=1pt", "size: expected text that can be read"},
		{plain, plain + ", strike=true", "strike: expected text that can be read"},
		{plain + ", strike=true", plain + ", strike=true, bold=true", "no difference"},
		{plain, plain + ", <unknown>=1", "<unknown>: expected none"},
		{plain, "number format=percent, 0 decimals", "no difference"},
		{plain, "number format=number, 0 decimals", "number format: expected none"},
		{plain, "number format=date y-m-d", "number format: expected none"},
		{plain, "number format=hidden", "number format: expected none"},
		{"number format=percent, 0 decimals", plain, "number format: expected percent"},
		{"number format=date y-m-d", "number format=date m/d/yy", "no difference"},
		{"number format=date d m by name y", "number format=date m/d/yy", "number format: expected date d"},
	} {
		cell := func(format string) *document.Node { return node(document.Cell, "B", "0.25", format) }
		assert.Contains(t, verdict(sheet(), sheet(cell(c.solution)), sheet(cell(c.actual))), c.saw, "%s for %s", c.actual, c.solution)
	}
}

func TestTheFormattingOfTypedCharacters(t *testing.T) {
	line := func(text, format string) *document.Node {
		return node("document", "", "", "", node(document.Paragraph, "", text, format))
	}
	seed, plain, bold := line("Plan", ""), line("Plan draft", ""), line("Plan draft", "bold=true at 6-10")
	assert.Equal(t, "no difference", verdict(seed, plain, bold))
	assert.Contains(t, verdict(seed, bold, plain), "bold")
	assert.Contains(t, verdict(seed, plain, line("Plan draft", "bold=true")), "bold")
	assert.Contains(t, verdict(seed, plain, line("Plan draft", "colour=#ffffff at 6-10")), "can be read")
}

func TestThePlaceAndSizeOfANewBox(t *testing.T) {
	slide := func(boxes ...*document.Node) *document.Node { return node("slide", "", "", "", boxes...) }
	box := func(format string) *document.Node {
		return slide(node("shape", "", "rect", format, node(document.Paragraph, "", "Hello", "")))
	}
	solution := box("x=10mm, y=100mm, width=80mm, height=12mm")
	for format, saw := range map[string]string{
		"x=22mm, y=91mm, width=45mm, height=10mm":                "no difference",
		"x=400mm, y=100mm, width=80mm, height=12mm":              "x: expected 10mm",
		"x=-12mm, y=100mm, width=80mm, height=12mm":              "x: expected 10mm",
		"x=10mm, y=100mm, width=1mm, height=12mm":                "width: expected 80mm",
		"x=10mm, y=100mm, width=80mm, height=12mm, fill=#000000": "can be read",
	} {
		assert.Contains(t, verdict(slide(), solution, box(format)), saw, format)
	}
}

func TestAWidthCountsIfTheTaskChangesItOrItIsShut(t *testing.T) {
	sheet := func(value, width string) *document.Node {
		return node(document.Sheet, "S", "", "", node(document.Cell, "A", value, ""), node(document.Extent, "width of A", "", "size="+width))
	}
	seed := sheet("a", "20mm")
	assert.Equal(t, "no difference", verdict(seed, sheet("b", "21mm"), sheet("b", "70mm")))
	assert.Contains(t, verdict(seed, sheet("b", "20mm"), sheet("b", "0.5mm")), "width of A, size")
	assert.Equal(t, "no difference", verdict(seed, sheet("b", "60mm"), sheet("b", "40mm")))
	assert.Contains(t, verdict(seed, sheet("b", "60mm"), sheet("b", "21mm")), "expected about 60.0mm")
}

func TestTiesWithFormulasMayChangePlaces(t *testing.T) {
	row := func(name, formula string) *document.Node {
		return node(document.Row, "", "", "", node(document.Cell, "A", name, ""), &document.Node{Kind: document.Cell, Name: "B", Value: "1", Formula: formula})
	}
	rows := func(rows ...*document.Node) *document.Node { return node(document.Sheet, "S", "", "", rows...) }
	root := unmarked(rows(row("x", "LEN(A1)*C1*D2"), row("y", "LEN(A2)*C2*D2")))
	root.mark().Unordered = [][2]int{{0, 1}}
	c := comparison{terms: terms{require: []string{"formulas"}}}
	assert.True(t, c.matches(root, rows(row("y", "LEN(A1)*C1*D2"), row("x", "LEN(A2)*C2*D2")), nil, false))
	assert.False(t, c.matches(root, rows(row("y", "LEN(A1)*C3*D2"), row("x", "LEN(A2)*C2*D2")), nil, false))
}

func TestAnAddressAsASpreadsheetWritesIt(t *testing.T) {
	root := unmarked(node("document", "", "", "", node(document.Sheet, "Ada's 1", "", "")))
	for address, namesASheet := range map[string]bool{"'Ada''s 1'!$F:$G": true, "Ada's 1!F2:G9": true, "'Adas 1'!F:G": false} {
		f := check.Freedom{Kind: check.FreeAt, Address: address}
		r, err := ruleOf(f)
		require.NoError(t, err)
		assert.Equal(t, namesASheet, r.covers("Ada's 1!G7"), address)
		assert.False(t, r.covers("Ada's 1!H7"), address)
		assert.Equal(t, namesASheet, isRangeOfSheetIn(root, f), address)
	}
}
