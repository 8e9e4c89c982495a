package document

import (
	"slices"
	"strings"
)

// chartParts collects a chart, of whichever format.
//
// What it plots is its value. Its title, axes, series and the like are named children, whose looks are their properties.
type chartParts struct {
	kinds, series          []string // Each series is the range of its values, or else the values.
	categories             string
	axisTitles, axisLimits []string // Each starts with its axis.
	look                   Properties
	pieces                 []*Node
}

// spendChart counts a chart by its size, since any number of frames may show one part, which is parsed for each.
func (a *archive) spendChart(part string) {
	const bytesPerPlace = 64
	a.spend(1 + int(a.members[part].UncompressedSize64/bytesPerPlace))
}

// add takes a piece that says something.
func (c *chartParts) add(name, value string, look Properties) {
	if format := look.Pack(); value+format != "" {
		c.pieces = append(c.pieces, &Node{Kind: "chart part", Name: name, Value: value, Format: format})
	}
}

// addAxis keeps what changes an axis's meaning in its value, so that none of it passes for a matter of taste.
func (c *chartParts) addAxis(name string, isHidden, isReversed, isLogarithmic bool, look Properties) {
	state := "shown"
	if isHidden {
		state = "hidden"
	}
	c.add(name+" axis", words(state, when(isReversed, "reversed"), when(isLogarithmic, "logarithmic")), look)
}

// addLimits leaves out an axis whose ends the application chooses.
func (c *chartParts) addLimits(axis, least, most string) {
	limits := words(when(least != "", "from "+plainValue(least)), when(most != "", "to "+plainValue(most)))
	c.axisLimits = append(c.axisLimits, when(limits != "", axis+": "+limits))
}

func (c *chartParts) node() *Node {
	slices.Sort(c.axisTitles)
	slices.Sort(c.axisLimits)
	facts := present(fact("categories", c.categories), fact("axis titles", words(c.axisTitles...)), fact("axis limits", words(c.axisLimits...)))
	slices.SortStableFunc(c.pieces, func(a, b *Node) int { return strings.Compare(a.Name, b.Name) })
	return &Node{
		Kind: "chart", Value: strings.Join(c.kinds, " and ") + " of " + strings.Join(c.series, ", "),
		Format: c.look.Pack(), Children: append(facts, c.pieces...),
	}
}

// prefixed gives the properties of a small piece, such as a marker, to the piece that holds it.
func prefixed(piece string, look Properties) Properties {
	all := Properties{}
	for name, value := range look {
		if IsResidue(name) {
			all["<"+piece+": "+name[1:]] = value
		} else {
			all[piece+" "+name] = value
		}
	}
	return all
}
