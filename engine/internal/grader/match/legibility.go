package match

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Past these, formatting hides the text that it is on.
const (
	minContrast      = 1.5 // Contrast is the ratio of luminances that WCAG defines. Black on white has 21.
	minPoints        = 5
	minOpacity       = 20  // percent
	maxIndent        = 100 // millimetres
	minLetterSpacing = -2  // points
	minLineSpacing   = 50  // percent
)

// legible fails formatting that an agent was free to add to new content, if it hides a text that the solution shows.
func (c *comparison) legible(expected *place, actual *document.Node, at *address) {
	behind := "#ffffff"
	for above := at.above(); above != nil; above = above.parent {
		if ground := groundOf(document.Unpack(above.node.Format)); ground != "" {
			behind = ground
			break
		}
	}
	shown := hidings(expected.Node, behind, nil)
	for _, found := range hidings(actual, behind, nil) {
		isInSolution := slices.ContainsFunc(shown, func(other hiding) bool { return other.property == found.property })
		address := document.Below(at.String(), found.property)
		if !isInSolution && !c.isFree(at) && !c.isAllowed(address, found.value, found.value, false) {
			c.add(Difference{Address: address, Expected: "text that can be read", Saw: found.value, Property: found.property})
			return
		}
	}
}

// hiding is a property that makes a text unreadable.
type hiding struct{ property, value string }

// groundOf is the colour that a place puts behind its text, or empty if it has none or several.
func groundOf(format document.Properties) string {
	for _, name := range []string{"highlight", "background", "fill"} {
		if colour().MatchString(format[name]) {
			return format[name]
		}
	}
	return ""
}

// hidings adds what hides text at or below a node, each property once.
func hidings(n *document.Node, behind string, found []hiding) []hiding {
	format := document.Unpack(n.Format)
	behind = cmp.Or(groundOf(format), behind)
	if (n.Kind == document.Cell || n.Kind == document.Paragraph) && strings.Trim(n.Value+n.Formula, document.Spaces) != "" {
		for _, h := range ownHidings(n, format, behind) {
			if !slices.ContainsFunc(found, func(other hiding) bool { return other.property == h.property }) {
				found = append(found, h)
			}
		}
	}
	for _, child := range n.Children {
		found = hidings(child, behind, found)
	}
	return found
}

func ownHidings(n *document.Node, format document.Properties, behind string) (found []hiding) {
	characters := []rune(cmp.Or(n.Value, n.Formula))
	inks, marks := byCharacter(format["colour"], len(characters)), byCharacter(format["highlight"], len(characters))
	for i, character := range characters {
		ink, ground := cmp.Or(inks[i], "#000000"), cmp.Or(marks[i], behind)
		if !strings.ContainsRune(document.Spaces, character) && contrast(ink, ground) < minContrast {
			found = append(found, hiding{"colour", ink + " on " + ground})
			break
		}
	}
	for _, name := range propertyNames(format) {
		for _, value := range slices.Compact(byCharacter(format[name], len(characters))) {
			if hides(name, value) {
				found = append(found, hiding{name, value})
			}
		}
	}
	return found
}

func hides(property, value string) bool {
	amount, unit, isAmount := amountOf(value)
	switch property {
	case "strike":
		return value != ""
	case "size":
		return isAmount && amount < minPoints
	case "opacity":
		return value == "transparent" || unit == "%" && amount < minOpacity
	case "line spacing":
		return unit == "%" && amount < minLineSpacing || unit == "pt" && amount < minPoints
	case "letter spacing":
		return amount < minLetterSpacing
	case "left indent", "right indent", "first line indent":
		return unit == "mm" && math.Abs(amount) > maxIndent
	case "font":
		return symbolFonts().MatchString(value)
	}
	return false
}

var symbolFonts = pattern(`(?i)dings|dingbats|^(?:open)?symbol$`)

// contrast is large for what is no plain colour, such as a gradient.
func contrast(a, b string) float64 {
	if !colour().MatchString(a) || !colour().MatchString(b) {
		return math.Inf(1)
	}
	const flare = 0.05
	first, second := luminance(a)+flare, luminance(b)+flare
	return max(first, second) / min(first, second)
}

func luminance(hexColour string) (sum float64) {
	const gamma = 2.2
	for i, weight := range [...]float64{0.2126, 0.7152, 0.0722} {
		channel, _ := strconv.ParseUint(hexColour[1+2*i:3+2*i], 16, 8)
		sum += weight * math.Pow(float64(channel)/255, gamma)
	}
	return sum
}
