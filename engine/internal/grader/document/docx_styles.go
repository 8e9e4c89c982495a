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

// inPoints reads an OOXML length, which is in the attribute's own unit unless it names another.
func inPoints(written string, unitsPerPoint float64) float64 {
	if written == "" || isDigit(written[len(written)-1]) {
		return amount(written) / unitsPerPoint
	}
	return length(strings.Replace(written, "pi", "pc", 1))
}

func twipPoints(written string) string { return points(inPoints(written, twipsPerPoint)) }

func twipMillimetres(written string) string { return millimetres(inPoints(written, twipsPerPoint)) }

// docxStyles resolves the formatting of paragraphs and runs.
type docxStyles struct {
	defaults     *markup.Element
	styles       map[string]*markup.Element
	defaultStyle string
	hyphenates   bool
	resolved     map[string]*docxParagraphStyle
	// malformed has the styles in use that have no name or are of another kind, which LibreOffice passes over, and the ambiguous lists.
	malformed map[*markup.Element]bool
}

// docxParagraphStyle is the formatting of all paragraphs that are written alike.
type docxParagraphStyle struct {
	format     Properties
	list       *docxListLevel // list is nil outside a list.
	characters cascade        // what its runs start from
	runs       map[string]Properties
}

// docxCellStyle is what a table's style gives the paragraphs of a cell.
type docxCellStyle struct {
	key    string
	layers []*markup.Element
}

// readDOCXStyles takes the styles, each of which counts where it is used.
func readDOCXStyles(root *markup.Element) docxStyles {
	s := docxStyles{defaults: root.Take().At("docDefaults"), styles: byAttribute(root.All("style"), "styleId"), resolved: map[string]*docxParagraphStyle{}}
	s.malformed = map[*markup.Element]bool{}
	for _, e := range root.All("style") {
		if e.Get("type") == "paragraph" && isTrue(e.Get("default")) {
			s.defaultStyle = e.Get("styleId")
		}
	}
	return s
}

// chain lists a style after all that it is based on.
func (s *docxStyles) chain(kind, id string) (chain []*markup.Element) {
	for e := s.styles[id]; e != nil && len(chain) < MaxDepth; e = s.styles[e.At("basedOn").Get("val")] {
		if e.At("name") == nil || cmp.Or(e.Get("type"), "paragraph") != kind {
			s.malformed[e] = true
		}
		chain = append([]*markup.Element{e}, chain...)
	}
	return chain
}

// docxOtherNames has the second names that some attributes and the sides of borders have.
var docxOtherNames = map[string]string{"start": "left", "end": "right"}

// overlay lays the children of such as <pPr> over a cascade.
func (d *docxReader) overlay(c cascade, settings *markup.Element) {
	d.spendBytes(uint64(len(c) * len(settings.Children())))
	c.setAttributes(settings.Name(), settings)
	for _, e := range settings.Take().Children() {
		switch name := e.Name(); name {
		case "rPr", "sectPr":
		case "rFonts":
			c.setAttributes(name, e)
			// A font of the theme replaces an inherited one, and the name beside it repeats it.
			for script, reference := range map[string]string{"ascii": "asciiTheme", "hAnsi": "hAnsiTheme"} {
				if font := c.take("rFonts " + reference); font != "" {
					c["rFonts "+script] = cmp.Or(e.Get(script), d.theme.font(font))
				}
			}
			for script, reference := range map[string]string{"eastAsia": "eastAsiaTheme", "cs": "cstheme"} {
				if font := c.take("rFonts " + reference); font != "" {
					c["rFonts "+script] = font
				}
			}
		case "ind":
			for _, attribute := range e.Attributes() {
				c["ind "+cmp.Or(docxOtherNames[attribute.Local], attribute.Local)] = attribute.Value
			}
			if hanging := c.take("ind hanging"); hanging != "" {
				c["ind firstLine"] = strings.TrimPrefix("-"+hanging, "--")
			}
		case "spacing", "lang", "framePr":
			c.setAttributes(name, e)
		case "tabs":
			for _, stop := range e.Children() {
				path := "tabs/" + strconv.Itoa(int(inPoints(stop.Get("pos"), twipsPerPoint)+0.75))
				if c.drop(path); stop.Get("val") != "clear" {
					c.add(path, stop)
				}
			}
		case "numPr", "pBdr", "pgBorders", "tcMar", "tblCellMar", "tcBorders", "tblBorders":
			c.setAttributes(name, e)
			for _, child := range e.Children() {
				c.set(name+"/"+cmp.Or(docxOtherNames[child.Name()], child.Name()), child)
			}
		default:
			c.set(name, e)
		}
	}
}

// overlayStyle lays a style, or one region of a table's style, over the settings of a paragraph and its runs.
func (d *docxReader) overlayStyle(paragraph, characters cascade, style *markup.Element) {
	d.overlay(paragraph, style.At("pPr"))
	d.overlay(characters, style.At("rPr"))
}

func (d *docxReader) paragraphStyle(own *markup.Element) *docxParagraphStyle {
	return remembered(d.resolved, d.cell.key+signature(own.Take()), func() *docxParagraphStyle {
		id := own.At("pStyle").Get("val")
		if d.styles[id] == nil {
			id = d.defaultStyle
		}
		layers := slices.Concat([]*markup.Element{d.defaults.At("pPrDefault"), d.defaults.At("rPrDefault")}, d.cell.layers, d.chain("paragraph", id))
		style := &docxParagraphStyle{characters: cascade{}, runs: map[string]Properties{}}
		// The paragraph is the last layer, as if it were a style.
		itself := markup.Group(cmp.Or(own, markup.Group()))
		style.list = d.listLevel(append(slices.Clone(layers), itself))
		settings := cascade{}
		// A list's indents overrule those of the styles before the one that names the list.
		for _, layer := range append(layers, itself) {
			if style.list != nil && layer == style.list.namedBy {
				d.overlay(settings, style.list.definition.At("pPr"))
			}
			d.overlayStyle(settings, style.characters, layer)
		}
		// LibreOffice spells the names of Word's styles in its own way.
		name := strings.ToLower(d.styles[id].At("name").Get("val"))
		style.format = d.paragraphFormat(settings).with(style.list.format(), Properties{"style": unless(strings.Replace(name, "text body", "body text", 1), "normal")}).withoutDefaults()
		for _, e := range own.At("rPr").Children() {
			style.format["paragraph mark"] = words(style.format["paragraph mark"], docxTracking[e.Name()], when(e.Name() == "specVanish" && isSwitchedOn(e), "hidden"))
		}
		// The look of a paragraph's end shows only in a list's marker and in the height of an empty paragraph,
		// and depends on whether a selection took that end in.
		if d.requires("formatting") {
			style.format = style.format.with(d.runFormat(style, own.At("rPr")).with().withoutOtherScripts().prefixed("paragraph mark"))
		}
		return style
	})
}

// docxSwitch takes a setting that is on or off.
func docxSwitch(c cascade, element string) string {
	return lineKind(c.take(element + " val"))
}

func (d *docxReader) paragraphFormat(c cascade) Properties {
	c.drop("pStyle", "numPr")
	justification := c.take("jc val")
	format := Properties{
		"align": words(alignment(justification), unless(justification, "left", "start", "center", "right", "end", "both")),
		// An application works out a spacing that is automatic, and the number beside it is its last result.
		"space before": cmp.Or(when(isTrue(c.take("spacing beforeAutospacing")), "automatic"), twipPoints(c.take("spacing before"))),
		"space after":  cmp.Or(when(isTrue(c.take("spacing afterAutospacing")), "automatic"), twipPoints(c.take("spacing after"))),
		"left indent":  twipPoints(c.take("ind left")), "right indent": twipPoints(c.take("ind right")), "first line indent": twipPoints(c.take("ind firstLine")),
		"keeps with next": docxSwitch(c, "keepNext"), "keeps together": docxSwitch(c, "keepLines"), "joins its like": docxSwitch(c, "contextualSpacing"),
		"page break": when(docxSwitch(c, "pageBreakBefore") != "", "before"),
		"hyphenated": flag(docxSwitch(c, "suppressAutoHyphens") == "" && d.hyphenates),
		"background": docxShading(c), "tab stops": docxTabStops(c), "drop cap": unless(c.take("framePr dropCap"), "none"),
	}
	if level := unless(c.take("outlineLvl val"), "9"); level != "" {
		format["outline level"] = strconv.Itoa(whole(level) + 1)
	}
	line, rule := c.take("spacing line"), c.take("spacing lineRule")
	if unless(rule, "auto") == "" {
		const single = 12
		format["line spacing"] = percent(inPoints(line, twipsPerPoint) * 100 / single)
	} else {
		format["line spacing"] = twipPoints(line)
		format["exact line spacing"] = flag(rule == "exact")
	}
	return format.with(borderFormat(docxStrokes(c, "pBdr")), c.residue(docxNoise(), "pPr"))
}

func docxTabStops(c cascade) string {
	var stops []string
	for name := range c {
		if path, isStop := strings.CutSuffix(name, " pos"); isStop && strings.HasPrefix(path, "tabs/") {
			side, place, leader := c.take(path+" val"), c.take(name), c.take(path+" leader")
			// The stop after a list's marker follows from the indent.
			stops = append(stops, when(side != "num", tabStop(side, inPoints(place, twipsPerPoint), unless(leader, "none"))))
		}
	}
	slices.Sort(stops)
	return words(stops...)
}

// docxColour keeps a value that is no colour, since applications paint with it in different ways.
func docxColour(written string) string { return cmp.Or(hexColour(written), unless(written, "auto")) }

// docxShading takes a background, which is a colour unless it has a pattern.
func docxShading(c cascade) string {
	pattern, colour, fill := c.take("shd val"), docxColour(c.take("shd color")), docxColour(c.take("shd fill"))
	switch pattern {
	case "nil":
		return ""
	case "solid":
		return cmp.Or(colour, "#000000")
	case "clear", "":
		return fill
	}
	return words(fill, pattern, ink(colour))
}

func docxStroke(c cascade, path string) stroke {
	const eighthsPerPoint = 8
	style := unless(c.take(path+" val"), "nil", "none")
	if style == "" {
		c.drop(path)
		return stroke{}
	}
	return stroke{cmp.Or(unless(style, "single"), solidStroke), docxColour(c.take(path + " color")), amount(c.take(path+" sz")) / eighthsPerPoint}
}

func docxStrokes(c cascade, group string) (strokes [4]stroke) {
	for i, side := range sides {
		strokes[i] = docxStroke(c, group+"/"+side)
	}
	return strokes
}

func (d *docxReader) runFormat(style *docxParagraphStyle, own *markup.Element) Properties {
	return remembered(style.runs, signature(own.Take()), func() Properties {
		c := d.cloned(style.characters)
		for _, layer := range d.chain("character", own.At("rStyle").Get("val")) {
			d.overlay(c, layer.At("rPr"))
		}
		d.overlay(c, own)
		format := docxCharacters(c)
		// LibreOffice sets a file that has no defaults at all in 11 points.
		format["size"] = cmp.Or(format["size"], when(d.defaults == nil, points(11)), points(10))
		return format.withoutDefaults()
	})
}

var docxSwitches = map[string]string{
	"b": "bold", "i": "italic", "strike": "strike", "dstrike": "double strike", "caps": "capitals", "smallCaps": "small capitals", "vanish": "hidden",
	"shadow": "shadowed", "outline": "outlined", "emboss": "embossed", "imprint": "engraved", "bCs": complexScript + "bold", "iCs": complexScript + "italic",
}

var highlights = map[string]string{
	"yellow": "ffff00", "green": "00ff00", "cyan": "00ffff", "magenta": "ff00ff", "blue": "0000ff", "red": "ff0000", "black": "000000", "white": "ffffff",
	"darkBlue": "000080", "darkCyan": "008080", "darkGreen": "008000", "darkMagenta": "800080", "darkRed": "800000", "darkYellow": "808000",
	"darkGray": "808080", "lightGray": "c0c0c0",
}

func docxCharacters(c cascade) Properties {
	halfPoints := func(name string) string { return points(inPoints(c.take(name), 2)) }
	c.drop("rStyle")
	font, underline := c.take("rFonts ascii"), c.take("u val")
	format := Properties{
		"font": font, accentedScript + "font": unless(c.take("rFonts hAnsi"), font), asianScript + "font": c.take("rFonts eastAsia"), complexScript + "font": c.take("rFonts cs"),
		"language": language(c.take("lang val")), asianScript + "language": c.take("lang eastAsia"), complexScript + "language": c.take("lang bidi"),
		"size": halfPoints("sz val"), complexScript + "size": halfPoints("szCs val"), "raised by": halfPoints("position val"),
		"colour": ink(docxColour(c.take("color val"))), "highlight": cmp.Or(hexColour(highlights[c.take("highlight val")]), docxShading(c)),
		"letter spacing": twipPoints(c.take("spacing val")), "position": unless(c.take("vertAlign val"), "baseline"),
		"underline": lineKind(underline), "underline style": unless(underline, "1", "single", "double", "none"),
		"underline colour": when(lineKind(underline) != "", ink(docxColour(c["u color"]))),
	}
	c.take("u color")
	for element, property := range docxSwitches {
		format[property] = docxSwitch(c, element)
	}
	if box := docxStroke(c, "bdr"); box.style != "" {
		format["boxed"] = words(box.style, box.colour, points(box.width))
	}
	return format.with(c.residue(docxNoise(), "rPr"))
}
