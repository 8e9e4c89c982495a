package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

const (
	twipsPerPoint = 20
	emuPerPoint   = 12700
)

// docxStyles resolves the formatting of paragraphs and runs.
type docxStyles struct {
	theme        theme
	defaults     *markup.Element
	styles       map[string]*markup.Element
	defaultStyle string
	numberings   map[string]*markup.Element
	lists        map[string]*markup.Element // the definition of each numbering
}

func readDOCXStyles(root, numbering *markup.Element, theme theme) docxStyles {
	s := docxStyles{theme: theme, defaults: root.At("docDefaults"), styles: byAttribute(root.All("style"), "styleId"), lists: map[string]*markup.Element{}}
	for _, e := range root.All("style") {
		if e.Get("type") == "paragraph" && isTrue(e.Get("default")) {
			s.defaultStyle = e.Get("styleId")
		}
	}
	s.numberings = byAttribute(numbering.All("num"), "numId")
	definitions := byAttribute(numbering.All("abstractNum"), "abstractNumId")
	for _, e := range numbering.All("num") {
		s.lists[e.Get("numId")] = definitions[e.At("abstractNumId").Get("val")]
	}
	return s
}

// chain lists a style after all that it is based on.
func (s docxStyles) chain(id string) (chain []*markup.Element) {
	for e := s.styles[id]; e != nil && len(chain) < MaxDepth; e = s.styles[e.At("basedOn").Get("val")] {
		chain = append([]*markup.Element{e}, chain...)
	}
	return chain
}

// paragraphFormat gives a paragraph's own format, and the one that its runs start from.
// table is the id of the style of the table that it is in.
func (s docxStyles) paragraphFormat(own *markup.Element, table string) (format, characters Properties) {
	id := own.At("pStyle").Get("val")
	if s.styles[id] == nil {
		id = s.defaultStyle
	}
	// LibreOffice spells the names of Word's styles in its own way.
	name := strings.Replace(strings.ToLower(s.styles[id].At("name").Get("val")), "text body", "body text", 1)
	format, characters = Properties{"style": unless(name, "normal")}, Properties{"size": points(10)}
	applyParagraph(format, s.defaults.At("pPrDefault/pPr"))
	s.applyRun(characters, s.defaults.At("rPrDefault/rPr"))
	for _, style := range append(s.chain(table), s.chain(id)...) {
		if style.At("tblStylePr") != nil {
			characters["bold"], characters["colour"] = AsStyled, AsStyled
		}
		applyParagraph(format, style.At("pPr"))
		s.applyRun(characters, style.At("rPr"))
	}
	applyParagraph(format, own)
	level := whole(format["level"])
	definition := byAttribute(s.lists[format["list"]].All("lvl"), "ilvl")[strconv.Itoa(level)]
	override := byAttribute(s.numberings[format["list"]].All("lvlOverride"), "ilvl")[strconv.Itoa(level)]
	marker := unless(definition.At("numFmt").Get("val"), "none")
	format["list starts at"] = when(unless(marker, "bullet") != "", unless(cmp.Or(override.At("startOverride").Get("val"), definition.At("start").Get("val")), "1"))
	if format["list"], format["level"] = "", ""; marker != "" {
		// A list's indents may be written in its definition or in each paragraph.
		format["list"], format["left indent"], format["first line indent"], format["tab stops"] = marker+", level "+strconv.Itoa(level+1), "", "", ""
	}
	return format, characters
}

func applyParagraph(format Properties, own *markup.Element) {
	distance := func(property string, e *markup.Element, sign float64, attributes ...string) {
		for _, attribute := range attributes {
			if value, has := e.Lookup(attribute); has {
				format[property] = points(sign * amount(value) / twipsPerPoint)
			}
		}
	}
	for _, e := range own.All("*") {
		switch e.Name() {
		case "jc":
			format["align"] = alignment(e.Get("val"))
		case "spacing":
			distance("space before", e, 1, "before")
			distance("space after", e, 1, "after")
			distance("line spacing", e, 1, "line")
			if line, has := e.Lookup("line"); has && unless(e.Get("lineRule"), "auto") == "" {
				const single = 240
				format["line spacing"] = percent(amount(line) * 100 / single)
			}
		case "ind":
			distance("left indent", e, 1, "left", "start")
			distance("right indent", e, 1, "right", "end")
			distance("first line indent", e, 1, "firstLine")
			distance("first line indent", e, -1, "hanging")
		case "tabs":
			format["tab stops"] = withTabStops(format["tab stops"], e)
		case "numPr":
			format["list"], format["level"] = cmp.Or(e.At("numId").Get("val"), format["list"]), e.At("ilvl").Get("val")
		case "keepNext":
			format["keeps with next"] = flag(isSwitchedOn(e))
		case "pageBreakBefore":
			format["page break"] = when(isSwitchedOn(e), "before")
		case "shd":
			format["background"] = hexColour(e.Get("fill"))
		case "pBdr":
			var drawn []string
			for _, side := range sides {
				drawn = append(drawn, when(unless(e.At(side).Get("val"), "nil", "none") != "", side))
			}
			format["border"] = words(drawn...)
		}
	}
}

// withTabStops adds stops to the inherited ones. Each replaces or clears the one at its place.
func withTabStops(inherited string, tabs *markup.Element) string {
	stops := strings.Fields(inherited)
	for _, e := range tabs.Children() {
		stop := tabStop(e.Get("val"), amount(e.Get("pos"))/twipsPerPoint)
		stops = slices.DeleteFunc(stops, func(other string) bool { return strings.HasSuffix(other, stop[strings.IndexByte(stop, ':'):]) })
		if e.Get("val") != "clear" {
			stops = append(stops, stop)
		}
	}
	slices.Sort(stops)
	return words(stops...)
}

func (s docxStyles) runFormat(inherited Properties, own *markup.Element) Properties {
	if len(own.All("*")) == 0 {
		return inherited
	}
	format := inherited.with()
	for _, style := range s.chain(own.At("rStyle").Get("val")) {
		s.applyRun(format, style.At("rPr"))
	}
	s.applyRun(format, own)
	return format
}

var docxSwitches = map[string]string{
	"b": "bold", "i": "italic", "u": "underline", "strike": "strike", "dstrike": "double strike", "caps": "capitals", "smallCaps": "small capitals", "vanish": "hidden",
	"shadow": "shadowed", "outline": "outlined",
}

var highlights = map[string]string{
	"yellow": "ffff00", "green": "00ff00", "cyan": "00ffff", "magenta": "ff00ff", "blue": "0000ff", "red": "ff0000", "black": "000000", "white": "ffffff",
	"darkBlue": "000080", "darkCyan": "008080", "darkGreen": "008000", "darkMagenta": "800080", "darkRed": "800000", "darkYellow": "808000",
	"darkGray": "808080", "lightGray": "c0c0c0",
}

func (s docxStyles) applyRun(format Properties, own *markup.Element) {
	for _, e := range own.All("*") {
		switch value := e.Get("val"); e.Name() {
		case "rFonts":
			format["font"] = cmp.Or(e.Get("ascii"), s.theme.font(e.Get("asciiTheme")), format["font"])
		case "sz":
			format["size"] = points(amount(value) / 2)
		case "color":
			format["colour"] = ink(hexColour(value))
		case "highlight":
			format["highlight"] = hexColour(highlights[value])
		case "shd":
			format["highlight"] = cmp.Or(hexColour(highlights[own.At("highlight").Get("val")]), hexColour(e.Get("fill")))
		case "position":
			format["raised by"] = points(amount(value) / 2)
		case "spacing":
			format["letter spacing"] = points(amount(value) / twipsPerPoint)
		case "vertAlign":
			format["position"] = unless(value, "baseline")
		default:
			if property := docxSwitches[e.Name()]; property != "" {
				format[property] = switchKind(e)
			}
		}
	}
}
