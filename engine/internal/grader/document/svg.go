package document

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// svgBookkeeping are the attributes in which an editor notes its own state.
var svgBookkeeping = strings.Fields(`style version docname nodetypes export-filename export-xdpi export-ydpi collect space
	connector-curvature -inkscape-font-specification`)

// svgInherited has the properties that pass from a group to its members, as they start out.
// An editor spells them out on what it touches, whether they change or not.
const svgInherited = `fill:#000000; fill-opacity:1; fill-rule:nonzero; stroke:none; stroke-width:1; stroke-opacity:1; stroke-linecap:butt;
	stroke-linejoin:miter; stroke-miterlimit:4; stroke-dasharray:none; stroke-dashoffset:0; font-style:normal; font-weight:normal;
	font-variant:normal; font-stretch:normal; font-family:; font-size:; text-anchor:start; paint-order:normal`

// svgOffsets are 0 unless they are given, except within a text.
var svgOffsets = strings.Fields("x y cx cy")

const svgColours = "black:#000000; white:#ffffff; red:#ff0000; lime:#00ff00; blue:#0000ff; yellow:#ffff00; green:#008000; gray:#808080; orange:#ffa500; purple:#800080"

var svgPatterns = sync.OnceValue(func() (p struct{ reference, shortColour, measures, separator, pixels *regexp.Regexp }) {
	p.reference, p.shortColour = regexp.MustCompile(`#[\w-]+`), regexp.MustCompile(`^#([0-9a-fA-F])([0-9a-fA-F])([0-9a-fA-F])$`)
	p.measures, p.separator = regexp.MustCompile(`^(?:-?[0-9.]|M |(?:matrix|translate|scale|rotate)\()`), regexp.MustCompile(`[ ,]+`)
	p.pixels = regexp.MustCompile(`^(-?[0-9.]+)px$`)
	return p
})

type svgReader struct {
	generated  Properties // Inkscape gives every element an id of its tag and some number. This maps "#rect815" to such as "#rect[3]".
	colours    Properties
	attributes map[*markup.Element]Properties
}

func (r *reading) svg(data []byte) []*Node {
	root := r.looseXML(data)
	s := svgReader{generated: Properties{}, colours: declarations(svgColours), attributes: map[*markup.Element]Properties{}}
	s.findGenerated(root, map[string]int{})
	s.resolve(root, declarations(oneLine(svgInherited)))
	x := xmlReader{reading: r, attributesOf: func(e *markup.Element) Properties { return s.attributes[e] }, skips: func(parent, e *markup.Element) bool {
		return parent == root && (e.Name() == "namedview" || e.Name() == "metadata") || e.Name() == "defs" && len(e.Children()) == 0
	}}
	drawing := x.node(root, nil)
	markMeasures(drawing)
	var guides []string
	for _, e := range root.All("namedview/guide") {
		guides = append(guides, words(e.Get("position"), e.Get("orientation"), e.Get("label")))
	}
	return present(drawing, fact("metadata", words(svgMetadata(root.At("metadata"))...)), fact("guides", strings.Join(guides, "; ")), instructions(data))
}

// svgMetadata lists what people have entered about a drawing, such as its author and its licence.
func svgMetadata(e *markup.Element) (terms []string) {
	// Inkscape writes the kind of file and a copy of its title by itself.
	if e.Name() == "format" || e.Name() == "type" {
		return nil
	}
	if value := words(strings.TrimSpace(e.Text()), e.Get("resource")); value != "" {
		terms = append(terms, e.Name()+": "+value)
	}
	for _, child := range e.Children() {
		if e.Name() != "Work" || child.Name() != "title" {
			terms = append(terms, svgMetadata(child)...)
		}
	}
	return terms
}

func (s svgReader) findGenerated(e *markup.Element, counts map[string]int) {
	counts[e.Name()]++
	if number, ok := strings.CutPrefix(e.Get("id"), e.Name()); ok && number != "" && strings.Trim(number, "0123456789-") == "" {
		s.generated["#"+e.Get("id")] = "#" + e.Name() + "[" + strconv.Itoa(counts[e.Name()]) + "]"
	}
	for _, child := range e.Children() {
		s.findGenerated(child, counts)
	}
}

func (s svgReader) resolve(e *markup.Element, inherited Properties) {
	own, passed := Properties{}, maps.Clone(inherited)
	for name, written := range xmlAttributes(e).with(declarations(oneLine(e.Get("style")))) {
		value := s.respelt(name, oneLine(written))
		before, isInherited := inherited[name]
		if isInherited {
			passed[name] = value
		}
		// A style sheet may give an element of a class another value than it would inherit.
		isDefault := isInherited && value == before && e.Get("class") == "" || name == "opacity" && value == "1" || name == "display" && value == "inline"
		if offset, err := strconv.ParseFloat(value, 64); err == nil && math.Abs(offset) < 0.001 && slices.Contains(svgOffsets, name) && e.Name() != "tspan" {
			isDefault = true
		}
		if !isDefault && !slices.Contains(svgBookkeeping, name) && (name != "id" || s.generated["#"+written] == "") {
			own[name] = value
		}
	}
	s.attributes[e] = own
	for _, child := range e.Children() {
		s.resolve(child, passed)
	}
}

func (s svgReader) respelt(name, value string) string {
	patterns := svgPatterns()
	switch name {
	case "d":
		return absolutePath(value)
	case "points", "transform", "viewBox":
		return patterns.separator.ReplaceAllString(strings.Trim(value, " "), " ")
	case "fill", "stroke", "stop-color":
		value = patterns.shortColour.ReplaceAllString(cmp.Or(s.colours[value], value), "#$1$1$2$2$3$3")
	}
	if len(value) == 7 && value[0] == '#' && hexColour(value) != "" {
		return hexColour(value)
	}
	value = patterns.pixels.ReplaceAllString(value, "$1")
	return patterns.reference.ReplaceAllStringFunc(value, func(id string) string { return cmp.Or(s.generated[id], id) })
}

func markMeasures(n *Node) {
	if n.Name != "" && n.Name != "/@id" && n.Name != "/@label" {
		n.Type = when(svgPatterns().measures.MatchString(n.Value), Measures)
	}
	for _, child := range n.Children {
		markMeasures(child)
	}
}
