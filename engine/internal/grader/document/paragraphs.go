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
	objects []*Node    // pictures, notes, comments and text boxes
	unread  Properties // the residue of its content, which counts even if it has no text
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
		format = format.with()
		maps.DeleteFunc(format, func(name, _ string) bool { return !showsWhenEmpty(name) && !r.requires("formatting") })
		return &Node{Kind: Paragraph, Value: text.String(), Format: format.with(parts.unread).Pack()}
	}
	format = format.with(parts.unread)
	for name := range names {
		runs := parts.runs
		if script := scriptOf(name); script != nil {
			runs = lettersOnly(runs, script)
		}
		format[name] = spans(runs, name)
	}
	packed := format.Pack()
	r.spendBytes(uint64(len(packed)))
	return &Node{Kind: Paragraph, Value: text.String(), Format: packed, Children: parts.objects}
}

// showsWhenEmpty tells the properties that a paragraph without text still shows, such as its number in a list.
func showsWhenEmpty(property string) bool {
	return slices.Contains([]string{"page break", "list", "list starts at", "bullet", "label", "background"}, property) || strings.Contains(property, "border")
}

// share is a part of a whole, such as how much of a picture is cropped.
func share(percentage float64) string { return measure(percentage, "%") }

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

// tabStop gives the place in whole points, so that units round alike. leader is what fills the gap before the stop.
func tabStop(side string, place float64, leader string) string {
	side = cmp.Or(alignment(side), when(side == "decimal" || side == "dec" || side == "char", "decimal"), when(side == "bar", side), "left")
	return fmt.Sprintf("%s:%.0fpt%s", side, place+0.25, when(leader != "", ":"+leader))
}

func percent(value float64) string { return unless(fmt.Sprintf("%.0f%%", value), "100%", "0%") }

// withoutBlankParagraphs drops those that show nothing at the end, and before a page break, where inserting the break may leave one.
func (r *reading) withoutBlankParagraphs(nodes []*Node) (kept []*Node) {
	if r.requires("blank_lines") {
		return nodes
	}
	dropBlanks := func() {
		for len(kept) > 0 {
			last := kept[len(kept)-1]
			if last.Kind != Paragraph || last.Format != "" || len(last.Children) > 0 || strings.Trim(last.Value, " \t\u00a0") != "" {
				return
			}
			kept = kept[:len(kept)-1]
		}
	}
	for _, n := range nodes {
		if strings.Contains(n.Format, "page break=before") {
			dropBlanks()
		}
		kept = append(kept, n)
	}
	dropBlanks()
	return kept
}

// withoutLeadingSpace drops the space or tab that an application puts between a note's number and its text.
func withoutLeadingSpace(paragraphs []*Node) []*Node {
	first := pick(paragraphs, 0)
	if first == nil || first.Kind != Paragraph {
		return paragraphs
	}
	text := strings.TrimLeft(first.Value, " \t")
	shift := len(first.Value) - len(text)
	first.Value = text
	first.Format = characterRange().ReplaceAllStringFunc(first.Format, func(written string) string {
		from, to, _ := strings.Cut(strings.TrimPrefix(written, " at "), "-")
		return fmt.Sprintf(" at %d-%d", whole(from)-shift, whole(to)-shift)
	})
	return paragraphs
}

// remark is a comment or a speaker's notes. Each application shows those in a font and a layout
// of its own, so only their text, its emphasis and what it holds count.
func remark(kind string, paragraphs []*Node) *Node {
	n, format := &Node{Kind: kind, Value: plainText(paragraphs)}, Properties{}
	for i, p := range paragraphs {
		if p.Kind != Paragraph {
			n.Children = append(n.Children, p)
			continue
		}
		n.Children = append(n.Children, p.Children...)
		own := Unpack(p.Format)
		for _, name := range []string{"bold", "italic", "underline", "strike", "hidden", "link"} {
			format[words(name, when(i > 0, "in paragraph "+strconv.Itoa(i+1)))] = own[name]
		}
	}
	return n.add(format)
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
func slideParts(shapes []*Node, placeholders int, notes []*Node, comments string) []*Node {
	layout := when(len(shapes) == 0 && placeholders > 0, strconv.Itoa(placeholders))
	spoken := remark("part", notes)
	if spoken.Name = "notes"; spoken.Value == "" && len(spoken.Children) == 0 {
		spoken = nil
	}
	return append(shapes, present(fact("empty placeholders", layout), spoken, fact("comments", comments))...)
}

// stacking has the layers of the floating drawings that have been read.
type stacking []float64

// add says how many earlier drawings lie above the next. That stays the same when a save numbers the layers anew.
func (s *stacking) add(r *reading, layer float64) string {
	r.spendBytes(uint64(len(*s)))
	above := 0
	for _, earlier := range *s {
		if earlier > layer {
			above++
		}
	}
	*s = append(*s, layer)
	return unless(strconv.Itoa(above), "0")
}

func flips(horizontally, vertically bool) string {
	return words(when(horizontally, "horizontally"), when(vertically, "vertically"))
}

// arrows tells an arrow from a line. It takes the kinds of their two ends.
func arrows(start, end string) string {
	return when(start+end != "", cmp.Or(when(start != "" && end != "", "with two arrows"), "with an arrow"))
}
