package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// styledText is the font and the colour that a shape's style gives its text.
func (s *slideReader) styledText(reference *markup.Element) cascade {
	return cascade{"rPr colour": s.theme.resolve(reference, "").rgb, "latin typeface": s.theme.font(unless(reference.Get("idx"), "none"))}
}

// slideLevel is what the list styles give the paragraphs of one level, and their runs.
type slideLevel struct{ paragraph, characters cascade }

// paragraphs reads a text body. lists has the list styles that it inherits from, the weakest first.
// styled is what the style of the shape or the table lays over the first of them.
func (s *slideReader) paragraphs(body *markup.Element, lists []*markup.Element, styled cascade) []*Node {
	var nodes []*Node
	levels := map[int]slideLevel{}
	for _, p := range body.All("p") {
		number := whole(p.At("pPr").Get("lvl")) + 1
		level := remembered(levels, number, func() slideLevel { return s.level(number, lists, styled) })
		var parts paragraphParts
		ownDefaults := p.At("pPr/defRPr")
		for _, e := range p.Children() {
			if text, isText := slideRunText(e); isText {
				characters := s.cloned(level.characters)
				s.overlayRun(characters, ownDefaults)
				s.overlayRun(characters, e.At("rPr"))
				parts.add(text, s.runFormat(characters).with(Properties{"field format": slideFieldFormat(e)}))
			}
		}
		settings := s.cloned(level.paragraph)
		s.overlayParagraph(settings, p.At("pPr"))
		format := s.paragraphFormat(settings, number, pick(parts.runs, 0).format)
		if parts.unread = s.residue(s.noise, s.related, p); len(parts.runs) == 0 {
			// A slide shows no bullet before an empty paragraph.
			format = nil
		}
		nodes = append(nodes, s.paragraph(parts, format))
	}
	return s.withoutBlankParagraphs(nodes)
}

func (s *slideReader) level(number int, lists []*markup.Element, styled cascade) slideLevel {
	level := slideLevel{cascade{}, cascade{"rPr sz": "1800", "latin typeface": s.theme.minor}}
	for i, list := range lists {
		for _, defaults := range []*markup.Element{list.At("defPPr"), list.At("lvl" + strconv.Itoa(number) + "pPr")} {
			s.overlayParagraph(level.paragraph, defaults)
			s.overlayRun(level.characters, defaults.At("defRPr"))
		}
		for name, value := range styled {
			if i == 0 && value != "" {
				level.characters[name] = value
			}
		}
	}
	return level
}

// slideRunText gives a field by its kind, if an application works out its text afresh.
func slideRunText(e *markup.Element) (text string, isText bool) {
	switch e.Name() {
	case "r":
		return e.Know().At("t").Content(), true
	case "br":
		e.Know()
		return "\n", true
	case "fld":
		text = e.At("t").Content()
		if kind := e.Get("type"); strings.HasPrefix(kind, "datetime") {
			text = "{datetime}"
		} else if kind != "" {
			text = "{" + kind + "}"
		}
		return text, true
	}
	return "", false
}

func slideFieldFormat(e *markup.Element) string {
	format, isDate := strings.CutPrefix(e.Peek("type"), "datetime")
	return when(isDate, unless(format, "1", "FigureOut"))
}

// bulletChoices has the groups of settings of which a later one replaces the others.
var bulletChoices = [][]string{{"buNone", "buChar", "buBlip", "buAutoNum"}, {"buClr", "buClrTx"}, {"buSzTx", "buSzPct", "buSzPts"}, {"buFont", "buFontTx"}}

func (s *slideReader) overlayParagraph(c cascade, own *markup.Element) {
	c.setAttributes("pPr", own.Take())
	for _, e := range own.Children() {
		for _, choices := range bulletChoices {
			if slices.Contains(choices, e.Name()) {
				c.drop(choices...)
			}
		}
		switch e.Name() {
		case "defRPr", "buNone", "buClrTx", "buSzTx", "buFontTx":
		case "buClr":
			c["buClr val"] = s.theme.resolve(e, "").rgb
		case "buBlip":
			c["buBlip val"] = s.bulletPicture(e)
		case "tabLst":
			var stops []string
			for _, stop := range e.Children() {
				// LibreOffice adds a stop at the margin, which no tab can reach.
				place := inPoints(stop.Get("pos"), emuPerPoint)
				stops = append(stops, when(place > 0, tabStop(stop.Get("algn"), place, "")))
			}
			c["tabLst val"] = words(stops...)
		default:
			c.set(e.Name(), e)
		}
	}
}

// bulletPicture finds a bullet's picture through the part that has the bullet.
func (s *slideReader) bulletPicture(e *markup.Element) string {
	related := s.related
	for _, source := range []*markup.Element{s.layout, s.master} {
		if slices.Contains(source.Anywhere("buBlip"), e) {
			related = s.owners[source]
		}
	}
	return cmp.Or(s.digest(related.byID(e.At("blip").Get("r:embed"))), "picture")
}

// paragraphFormat takes the format of the paragraph's first run, which its spacing and its bullet go by.
func (s *slideReader) paragraphFormat(c cascade, level int, first Properties) Properties {
	align := c.take("pPr algn")
	format := Properties{
		"align":       words(alignment(align), unless(align, "l", "ctr", "r", "just")),
		"left indent": emuPoints(c.take("pPr marL")), "right indent": emuPoints(c.take("pPr marR")), "first line indent": emuPoints(c.take("pPr indent")),
		"line spacing": percent(hundredths(c.take("lnSpc/spcPct val"))) + points(amount(c.take("lnSpc/spcPts val"))/100),
		"tab stops":    c.take("tabLst val"),
	}
	for tag, name := range map[string]string{"spcBef": "space before", "spcAft": "space after"} {
		format[name] = points((float64(hundredths(c.take(tag+"/spcPct val"))*amount(first["size"])) + amount(c.take(tag+"/spcPts val"))) / 100)
	}
	character, picture, numbering := c.take("buChar char"), c.take("buBlip val"), c.take("buAutoNum type")
	format["list"] = words(when(character+picture != "", "bullet"), when(numbering != "", "number"), when(level > 1, "level "+strconv.Itoa(level)))
	if character+picture+numbering != "" {
		// LibreOffice gives this indent to an item that has none.
		format["left indent"], format["first line indent"] = unless(format["left indent"], "17.0pt"), unless(format["first line indent"], "-17.0pt")
		font := s.theme.font(c["buFont typeface"])
		format["bullet"] = cmp.Or(picture, bullet(character, font))
		format["label"], format["list starts at"] = unless(numbering, "arabicPeriod"), unless(c["buAutoNum startAt"], "1")
		format["marker colour"] = unless(c["buClr val"], cmp.Or(first["colour"], "#000000"))
		format["marker size"] = when(picture == "", percent(hundredths(c["buSzPct val"]))+points(amount(c["buSzPts val"])/100))
		format["marker font"] = when(bullet(character, font) != "", font)
	}
	c.take("pPr lvl")
	c.drop("buAutoNum", "buClr", "buSzPct", "buSzPts", "buFont")
	return format.with(c.residue(s.noise, "p"))
}

func (s *slideReader) overlayRun(c cascade, own *markup.Element) {
	c.setAttributes("rPr", own.Take())
	for _, e := range own.Children() {
		switch name := e.Name(); {
		case slices.Contains(fillTags, name):
			painted := s.fill(e, "", s.related)
			c["rPr colour"] = cmp.Or(cascade(painted).take("fill"), "none")
			c["rPr paint"] = oneLine(painted.Pack())
		case name == "latin":
			c["latin typeface"] = cmp.Or(s.theme.font(e.Get("typeface")), c["latin typeface"])
		case name == "ea" || name == "cs":
			// Of the theme's fonts only the Latin ones are known by name.
			c[name+" typeface"] = when(!strings.HasPrefix(e.Get("typeface"), "+"), e.Get("typeface"))
		case name == "highlight" || name == "uFill":
			c[name+" val"] = s.theme.resolve(cmp.Or(e.At("solidFill"), e), "").rgb
		case name == "ln":
			outline, _ := s.outline([]*markup.Element{e}, nil)
			c["rPr outline"] = oneLine(outline.Pack())
		case name == "effectLst":
			c["rPr effects"] = oneLine(s.effects(e, "").Pack())
		case name == "hlinkClick":
			c.set(name, e)
			c["hlinkClick r:id"] = s.link(e)
			c.take("hlinkClick action")
		default:
			c.set(name, e)
		}
	}
}

func (s *slideReader) runFormat(c cascade) Properties {
	underline, offset, capitals := c.take("rPr u"), hundredths(c.take("rPr baseline")), c.take("rPr cap")
	strike := c.take("rPr strike")
	format := Properties{
		"bold": lineKind(c.take("rPr b")), "italic": lineKind(c.take("rPr i")),
		"strike": lineKind(strike), "strike style": unless(strike, "sngStrike", "dblStrike", "noStrike"),
		"underline": lineKind(underline), "underline style": unless(underline, "sng", "dbl", "none"), "underline colour": when(lineKind(underline) != "", c["uFill val"]),
		"capitals": flag(capitals == "all"), "small capitals": flag(capitals == "small"),
		"size": points(amount(c.take("rPr sz")) / 100), "position": when(offset < 0, "subscript") + when(offset > 0, "superscript"),
		// LibreOffice writes -1, a hundredth of a point, for no spacing.
		"letter spacing": points(inPoints(c.take("rPr spc"), 100)),
		"colour":         ink(c.take("rPr colour")), "paint": c.take("rPr paint"), "outlined": c.take("rPr outline"), "effects": c.take("rPr effects"),
		"font": c.take("latin typeface"), asianScript + "font": c.take("ea typeface"), complexScript + "font": c.take("cs typeface"),
		"highlight": c.take("highlight val"), "language": language(c.take("rPr lang")), "link": c.take("hlinkClick r:id"),
	}
	// Each way to make a subscript or a superscript picks its own height, but none is over half a line.
	if max(offset, -offset) > 50 || s.requires("formatting") {
		format["raised by"] = share(offset)
	}
	c.take("uFill val")
	if format["link"] != "" {
		// The theme decides how a link looks, whatever the run says.
		format["colour"], format["underline"], format["underline colour"] = "", "", ""
	}
	return format.with(c.residue(s.noise, "r")).withoutDefaults()
}
