package match

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// structural names the properties that say what new content is, as opposed to how it looks.
var structural = []string{"style", "list", "link", "page break", "hidden", "tracked", "span", "place", "page width", "page height"}

// isLook reports whether a property of new content is one that an agent may add where the solution is plain.
func (c *comparison) isLook(n *document.Node, property string) bool {
	return !c.requires("formatting") && n.Kind != "part" && !slices.Contains(structural, property) && !document.IsResidue(property)
}

// propertyNames lists the properties that any of the formats has. A wrong style explains the rest, and so comes first.
func propertyNames(formats ...document.Properties) []string {
	var names []string
	for _, format := range formats {
		names = slices.AppendSeq(names, maps.Keys(format))
	}
	rank := func(name string) string {
		if document.IsResidue(name) {
			return "~" + name
		}
		return strings.TrimPrefix(name, "style")
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(strings.Compare(rank(a), rank(b)), strings.Compare(a, b)) })
	return slices.Compact(names)
}

func (c *comparison) format(expected *place, actual *document.Node, at *address, isNew bool) {
	wanted, got := document.Unpack(expected.Format), document.Unpack(actual.Format)
	for _, name := range propertyNames(wanted, got) {
		if c.keeps(expected, actual, name, wanted[name], got[name], isNew) {
			continue
		}
		if address := document.Below(at.String(), name); !c.isAllowed(address, wanted[name], got[name], false) {
			c.add(Difference{
				Address: address, Expected: cmp.Or(wanted[name], "none"), Saw: cmp.Or(got[name], "none"),
				Values: []string{wanted[name], got[name]}, Property: name,
			})
		}
	}
}

// keeps reports whether one property of a place has a right value.
func (c *comparison) keeps(expected *place, actual *document.Node, name, wanted, got string, isNew bool) bool {
	marks, text := expected.marked(), ""
	if expected.Kind == document.Paragraph {
		text = expected.Value
	}
	// Ranges of characters cannot be compared between different texts.
	isShifted := text != "" && text != actual.Value && strings.Contains(wanted+got, " at ")
	if isShifted || slices.Contains(marks.VaryingProperties, name) || c.keepsOnSheet(expected, actual, name, isNew) {
		return true
	}
	isLook := c.isLook(expected.Node, name)
	// same compares the values at one character, counted from 1, or at 0 for the place as a whole.
	same := func(wanted, got string, character int) bool {
		isFresh := isNew || marks.Fresh != nil && marks.Fresh[0] <= character && character <= marks.Fresh[1]
		return sameSetting(wanted, got) || isLook && isFresh && c.suitsNewContent(expected.Node, name, wanted, got)
	}
	isAlso := func(other string) bool { return sameAtEachCharacter(other, got, text, same) }
	return sameAtEachCharacter(wanted, got, text, same) || slices.ContainsFunc(marks.Also[name], isAlso)
}

// sameAtEachCharacter leaves out spaces.
func sameAtEachCharacter(expected, actual, text string, same func(expected, actual string, character int) bool) bool {
	if expected == actual || text == "" {
		return same(expected, actual, 0)
	}
	characters := []rune(text)
	a, b := byCharacter(expected, len(characters)), byCharacter(actual, len(characters))
	for i, character := range characters {
		if a[i] != b[i] && !strings.ContainsRune(document.Spaces, character) && !same(a[i], b[i], i+1) {
			return false
		}
	}
	return true
}

const (
	// placeTolerance is how far apart, in millimetres, two people put a thing that they both put in the right place.
	placeTolerance = 25
	// These are the factors between the sizes that they give it. A picture comes in at
	// its own size, and a text box is as wide as the drag or the click that made it.
	pictureSizeFactor, shapeSizeFactor, textBoxSizeFactor = 1.1, 1.5, 4
)

// typedDates are the number formats that typing a date gives, depending on how it is typed.
var typedDates = pattern(`^date (?:y-m-d|[md][/.][md][/.]yy?)$`)

// suitsNewContent reports whether new content may have another value of a look than it has in the solution.
func (c *comparison) suitsNewContent(n *document.Node, name, wanted, got string) bool {
	a, _, _ := amountOf(wanted)
	b, _, _ := amountOf(got)
	switch name {
	case document.PictureFile:
		return true
	case "x", "y":
		// What the solution keeps on the page may not slip off it.
		return math.Abs(a-b) <= placeTolerance && b >= min(a, 0)-unitTolerances["mm"]
	case "width", "height":
		// A text box that grows with its text has no size of its own.
		isSelfSized := len(n.Children) > 0 && (wanted == "" || got == "")
		return isSelfSized || max(a, b) <= sizeFactor(n)*min(a, b)+unitTolerances["mm"]
	case "number format":
		if typedDates().MatchString(wanted) {
			return typedDates().MatchString(got)
		}
		return wanted == "" && saysTheSame(n, got)
	}
	return wanted == "" || c.ordinary.has(n.Kind, name, wanted)
}

func sizeFactor(n *document.Node) float64 {
	if n.Kind == "picture" {
		return pictureSizeFactor
	} else if slices.ContainsFunc(n.Children, func(child *document.Node) bool { return child.Kind == document.Paragraph && child.Value != "" }) {
		return textBoxSizeFactor
	}
	return shapeSizeFactor
}

var numeric = pattern(`^(number|percent|currency .|scientific), ([0-9]+) decimals(?:, grouped)?(?:, [0-9]+ digits)?(?:, with [a-z]+)?$|^fraction$`)

// saysTheSame reports whether a cell that the solution leaves plain still shows its value under a number format.
func saysTheSame(cell *document.Node, numberFormat string) bool {
	parts := numeric().FindStringSubmatch(numberFormat)
	if cell.Type != document.Number {
		return parts != nil || numberFormat == "text" || strings.HasPrefix(numberFormat, "date") || numberFormat == "time"
	} else if parts == nil || parts[1] == "scientific" || parts[2] == "" {
		return parts != nil || numberFormat == "text"
	}
	value, _, _ := amountOf(cell.Value)
	if parts[1] == "percent" {
		value *= 100
	}
	isRoundedAway := value != 0 && math.Abs(value)*math.Pow10(bound(parts[2], 0)) < 0.5
	return !isRoundedAway
}

// ordinaryLooks has, by the kind of place, the value of each property that most of a document's content has.
// New content has those without anybody's choosing them.
type ordinaryLooks map[string]document.Properties

// deliberate names the properties that somebody chose, however many places have them.
var deliberate = []string{"bold", "italic", "underline", "strike", "highlight", "background", "border", "align"}

// startingLooks are what office programs and their libraries give the text of a new document.
var startingLooks = pattern(`^(?:font=(?:Aptos|Calibri|Cambria|Carlito|Liberation|Sans$).*|size=1[0-2]pt|(?:line spacing|space after)=.*|ticks=none)$`)

func (o ordinaryLooks) has(kind, name, value string) bool {
	if looks, isKnown := o[kind]; isKnown {
		return looks[name] == value && !slices.Contains(deliberate, name)
	}
	return startingLooks().MatchString(name + "=" + value)
}

func ordinaryLooksOf(root *document.Node) ordinaryLooks {
	type look struct{ kind, format string }
	places := map[look]int{}
	var count func(n *document.Node)
	count = func(n *document.Node) {
		if n.Value != "" && (n.Kind == document.Cell || n.Kind == document.Paragraph) {
			places[look{n.Kind, n.Format}]++
		}
		for _, child := range n.Children {
			count(child)
		}
	}
	if root != nil {
		count(root)
	}
	type setting struct{ kind, name, value string }
	settings, totals := map[setting]int{}, map[string]int{}
	for each, number := range places {
		totals[each.kind] += number
		for name, value := range document.Unpack(each.format) {
			settings[setting{each.kind, name, value}] += number
		}
	}
	looks := ordinaryLooks{}
	for kind := range totals {
		looks[kind] = document.Properties{}
	}
	for each, number := range settings {
		if 2*number > totals[each.kind] {
			looks[each.kind][each.name] = each.value
		}
	}
	return looks
}
