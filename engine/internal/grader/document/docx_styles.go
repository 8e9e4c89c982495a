package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	twipsPerPoint = 20
	emuPerPoint   = 12700
)

// docxStyles resolves the formatting of paragraphs and runs.
type docxStyles struct {
	theme        theme
	defaults     *element
	styles       map[string]*element
	defaultStyle string
	numberings   map[string]*element
	lists        map[string]*element // the definition of each numbering
}

func readDOCXStyles(root, numbering *element, theme theme) docxStyles {
	s := docxStyles{theme: theme, defaults: root.at("docDefaults"), styles: byAttribute(root.all("style"), "styleId"), lists: map[string]*element{}}
	for _, e := range root.all("style") {
		if e.get("type") == "paragraph" && isTrue(e.get("default")) {
			s.defaultStyle = e.get("styleId")
		}
	}
	s.numberings = byAttribute(numbering.all("num"), "numId")
	definitions := byAttribute(numbering.all("abstractNum"), "abstractNumId")
	for _, e := range numbering.all("num") {
		s.lists[e.get("numId")] = definitions[e.val("abstractNumId")]
	}
	return s
}

// chain lists a style after all that it is based on.
func (s docxStyles) chain(id string) (chain []*element) {
	for e := s.styles[id]; e != nil && len(chain) < MaxDepth; e = s.styles[e.val("basedOn")] {
		chain = append([]*element{e}, chain...)
	}
	return chain
}

// paragraphFormat gives a paragraph's own format, and the one that its runs start from.
// table is the id of the style of the table that it is in.
func (s docxStyles) paragraphFormat(own *element, table string) (format, characters Properties) {
	id := own.val("pStyle")
	if s.styles[id] == nil {
		id = s.defaultStyle
	}
	// LibreOffice spells the names of Word's styles in its own way.
	name := strings.Replace(strings.ToLower(s.styles[id].val("name")), "text body", "body text", 1)
	format, characters = Properties{"style": unless(name, "normal")}, Properties{"size": points(10)}
	applyParagraph(format, s.defaults.at("pPrDefault/pPr"))
	s.applyRun(characters, s.defaults.at("rPrDefault/rPr"))
	for _, style := range append(s.chain(table), s.chain(id)...) {
		if style.at("tblStylePr") != nil {
			characters["bold"], characters["colour"] = AsStyled, AsStyled
		}
		applyParagraph(format, style.at("pPr"))
		s.applyRun(characters, style.at("rPr"))
	}
	applyParagraph(format, own)
	level := whole(format["level"])
	definition := byAttribute(s.lists[format["list"]].all("lvl"), "ilvl")[strconv.Itoa(level)]
	override := byAttribute(s.numberings[format["list"]].all("lvlOverride"), "ilvl")[strconv.Itoa(level)]
	marker := unless(definition.val("numFmt"), "none")
	format["list starts at"] = when(unless(marker, "bullet") != "", unless(cmp.Or(override.val("startOverride"), definition.val("start")), "1"))
	if format["list"], format["level"] = "", ""; marker != "" {
		// A list's indents may be written in its definition or in each paragraph.
		format["list"], format["left indent"], format["first line indent"], format["tab stops"] = marker+", level "+strconv.Itoa(level+1), "", "", ""
	}
	return format, characters
}

func applyParagraph(format Properties, own *element) {
	distance := func(property string, e *element, sign float64, attributes ...string) {
		for _, attribute := range attributes {
			if value, has := e.lookup(attribute); has {
				format[property] = points(sign * amount(value) / twipsPerPoint)
			}
		}
	}
	for _, e := range own.all("*") {
		switch e.tag {
		case "jc":
			format["align"] = alignment(e.get("val"))
		case "spacing":
			distance("space before", e, 1, "before")
			distance("space after", e, 1, "after")
			distance("line spacing", e, 1, "line")
			if line, has := e.lookup("line"); has && unless(e.get("lineRule"), "auto") == "" {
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
			format["list"], format["level"] = cmp.Or(e.val("numId"), format["list"]), e.val("ilvl")
		case "keepNext":
			format["keeps with next"] = flag(isSwitchedOn(e))
		case "pageBreakBefore":
			format["page break"] = when(isSwitchedOn(e), "before")
		case "shd":
			format["background"] = hexColour(e.get("fill"))
		case "pBdr":
			var drawn []string
			for _, side := range sides {
				drawn = append(drawn, when(unless(e.val(side), "nil", "none") != "", side))
			}
			format["border"] = words(drawn...)
		}
	}
}

// withTabStops adds stops to the inherited ones. Each replaces or clears the one at its place.
func withTabStops(inherited string, tabs *element) string {
	stops := strings.Fields(inherited)
	for _, e := range tabs.children {
		stop := tabStop(e.get("val"), amount(e.get("pos"))/twipsPerPoint)
		stops = slices.DeleteFunc(stops, func(other string) bool { return strings.HasSuffix(other, stop[strings.IndexByte(stop, ':'):]) })
		if e.get("val") != "clear" {
			stops = append(stops, stop)
		}
	}
	slices.Sort(stops)
	return words(stops...)
}

func (s docxStyles) runFormat(inherited Properties, own *element) Properties {
	if len(own.all("*")) == 0 {
		return inherited
	}
	format := inherited.with()
	for _, style := range s.chain(own.val("rStyle")) {
		s.applyRun(format, style.at("rPr"))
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

func (s docxStyles) applyRun(format Properties, own *element) {
	for _, e := range own.all("*") {
		switch value := e.get("val"); e.tag {
		case "rFonts":
			format["font"] = cmp.Or(e.get("ascii"), s.theme.font(e.get("asciiTheme")), format["font"])
		case "sz":
			format["size"] = points(amount(value) / 2)
		case "color":
			format["colour"] = ink(hexColour(value))
		case "highlight":
			format["highlight"] = hexColour(highlights[value])
		case "shd":
			format["highlight"] = cmp.Or(hexColour(highlights[own.val("highlight")]), hexColour(e.get("fill")))
		case "position":
			format["raised by"] = points(amount(value) / 2)
		case "spacing":
			format["letter spacing"] = points(amount(value) / twipsPerPoint)
		case "vertAlign":
			format["position"] = unless(value, "baseline")
		default:
			if property := docxSwitches[e.tag]; property != "" {
				format[property] = switchKind(e)
			}
		}
	}
}
