package document

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Spaces are the characters whose formatting does not count, so that making a line
// bold word by word equals making it bold at once.
const Spaces = " \t\n\f\u00a0"

// run is a piece of a paragraph's text with its resolved formatting.
type run struct {
	text   string
	format Properties
}

// paragraphParts collects what is within a paragraph.
type paragraphParts struct {
	runs    []run
	objects []*Node // pictures, notes, comments and text boxes
}

func (p *paragraphParts) add(text string, format Properties) {
	if text != "" {
		p.runs = append(p.runs, run{text, format})
	}
}

// paragraph joins the runs. A property that the whole text has is given by its
// value, and another as "true at 5-9; true at 20-24", by characters from 1.
func (r *reading) paragraph(parts paragraphParts, format Properties) *Node {
	r.spend(1 + len(parts.runs))
	var text strings.Builder
	names := map[string]bool{}
	for _, piece := range parts.runs {
		text.WriteString(piece.text)
		for name := range piece.format {
			names[name] = true
		}
	}
	if strings.Trim(text.String(), Spaces) == "" && len(parts.objects) == 0 {
		// Nobody sees the rest of an empty paragraph's formatting.
		return &Node{Kind: Paragraph, Value: text.String(), Format: Properties{"page break": format["page break"]}.Pack()}
	}
	format = format.with()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		format[name] = spans(parts.runs, name)
	}
	return &Node{Kind: Paragraph, Value: text.String(), Format: format.Pack(), Children: parts.objects}
}

// withRuns lays the formatting of a cell's pieces of text over the cell's own.
func (r *reading) withRuns(cell string, runs []run) string {
	r.spend(len(runs))
	format := Unpack(cell)
	inherited, resolved := Unpack(cell), make([]run, len(runs))
	for i, piece := range runs {
		resolved[i] = run{piece.text, inherited.with(piece.format)}
	}
	for _, name := range []string{"bold", "italic", "underline", "strike", "font", "size", "colour", "position"} {
		format[name] = spans(resolved, name)
	}
	return format.Pack()
}

func spans(runs []run, property string) string {
	type span struct {
		value       string
		first, last int
	}
	var all []span
	offset := 0
	for _, piece := range runs {
		size := utf8.RuneCountInString(piece.text)
		first := offset + 1 + size - utf8.RuneCountInString(strings.TrimLeft(piece.text, Spaces))
		last := offset + utf8.RuneCountInString(strings.TrimRight(piece.text, Spaces))
		offset += size
		switch value := piece.format[property]; {
		case first > last:
		case len(all) > 0 && all[len(all)-1].value == value:
			all[len(all)-1].last = last
		default:
			all = append(all, span{value, first, last})
		}
	}
	if len(all) == 1 {
		return all[0].value
	}
	var written []string
	for _, s := range all {
		if s.value != "" {
			written = append(written, fmt.Sprintf("%s at %d-%d", s.value, s.first, s.last))
		}
	}
	return strings.Join(written, "; ")
}

// alignment gives the formats' words for one thing the same spelling. Left is the default.
func alignment(written string) string {
	return map[string]string{
		"center": "centre", "ctr": "centre", "right": "right", "end": "right", "r": "right",
		"justify": "justify", "both": "justify", "just": "justify", "distribute": "justify",
	}[written]
}

// lineKind says how text is underlined or struck through, or that another switch is on.
func lineKind(written string) string {
	if strings.HasPrefix(written, "double") || strings.HasPrefix(written, "dbl") {
		return "double"
	}
	return flag(unless(written, "0", "false", "off", "none", "noStrike") != "")
}

// tabStop leaves out the dots before a stop, and gives its place in whole points so that units round alike.
func tabStop(side string, inPoints float64) string {
	return fmt.Sprintf("%s:%.0fpt", cmp.Or(alignment(side), when(side == "decimal" || side == "char", "decimal"), "left"), inPoints+0.25)
}

func percent(value float64) string { return unless(fmt.Sprintf("%.0f%%", value), "100%", "0%") }

// withoutBlankPageEnds drops the empty paragraphs before a page break, where inserting the break may leave one.
func (r *reading) withoutBlankPageEnds(nodes []*Node) (kept []*Node) {
	for _, n := range nodes {
		for last := len(kept) - 1; last >= 0 && !r.requires("blank_lines") && strings.Contains(n.Format, "page break=before"); last-- {
			if p := kept[last]; p.Kind != Paragraph || p.Value+p.Format != "" || len(p.Children) > 0 {
				break
			}
			kept = kept[:last]
		}
		kept = append(kept, n)
	}
	return r.withoutBlankEnd(kept)
}

// container is a named list of paragraphs, such as a header. It is nil if that is empty.
func container(name string, children []*Node) *Node {
	if len(children) == 0 {
		return nil
	}
	return &Node{Kind: "part", Name: name, Children: children}
}

// plainText is paragraphs without their formatting, as for notes and comments.
func plainText(paragraphs []*Node) string {
	lines := make([]string, len(paragraphs))
	for i, p := range paragraphs {
		lines[i] = p.Value
	}
	return strings.Trim(strings.Join(lines, "\n"), Spaces)
}

// slideParts tells empty slides apart by their number of placeholders, which means nothing once there is content.
func slideParts(shapes []*Node, placeholders int, notes, comments string) []*Node {
	layout := when(len(shapes) == 0 && placeholders > 0, strconv.Itoa(placeholders))
	return append(shapes, present(fact("empty placeholders", layout), fact("notes", notes), fact("comments", comments))...)
}

func flips(horizontally, vertically bool) string {
	return words(when(horizontally, "horizontally"), when(vertically, "vertically"))
}

// arrows tells an arrow from a line. It takes the kinds of their two ends.
func arrows(start, end string) string {
	return when(start+end != "", cmp.Or(when(start != "" && end != "", "with two arrows"), "with an arrow"))
}
