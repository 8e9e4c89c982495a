package document

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// xlsxStyles resolves the formats of a workbook as they are asked for. A format that nothing uses is ignored.
type xlsxStyles struct {
	*reading
	theme                            theme
	palette                          []string
	codes                            map[string]*markup.Element // of number formats, by their ids
	fonts, fills, borders, xfs, dxfs []*markup.Element
	cells                            []*cellStyle
	conditionals                     map[int]string
}

// builtInCodes has the number formats that a file need not define, as in the United States.
var builtInCodes = map[string]string{
	"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00",
	"5": "$#,##0;($#,##0)", "6": "$#,##0;[Red]($#,##0)", "7": "$#,##0.00;($#,##0.00)", "8": "$#,##0.00;[Red]($#,##0.00)",
	"9": "0%", "10": "0.00%", "11": "0.00E+00", "12": "# ?/?", "13": "# ??/??", "14": "m/d/yyyy", "15": "d-mmm-yy", "16": "d-mmm", "17": "mmm-yy",
	"18": "h:mm AM/PM", "19": "h:mm:ss AM/PM", "20": "h:mm", "21": "h:mm:ss", "22": "m/d/yyyy h:mm",
	"37": "#,##0;(#,##0)", "38": "#,##0;[Red](#,##0)", "39": "#,##0.00;(#,##0.00)", "40": "#,##0.00;[Red](#,##0.00)",
	"41": `#,##0;(#,##0);"-"`, "42": `$#,##0;$(#,##0);$"-"`, "43": `#,##0.00;(#,##0.00);"-"??`, "44": `$#,##0.00;$(#,##0.00);$"-"??`,
	"45": "mm:ss", "46": "[h]:mm:ss", "47": "mm:ss.0", "48": "##0.0E+0", "49": "@",
}

// indexedColours is the default palette from index 8 on. Indexes 0 to 7 repeat its start.
var indexedColours = strings.Fields(`000000 ffffff ff0000 00ff00 0000ff ffff00 ff00ff 00ffff 800000 008000 000080 808000 800080 008080
	c0c0c0 808080 9999ff 993366 ffffcc ccffff 660066 ff8080 0066cc ccccff 000080 ff00ff ffff00 00ffff 800080 800000 008080 0000ff
	00ccff ccffff ccffcc ffff99 99ccff ff99cc cc99ff ffcc99 3366ff 33cccc 99cc00 ffcc00 ff9900 ff6600 666699 969696 003366 339966
	003300 333300 993300 993366 333399 333333`)

var themeIndexes = strings.Fields("lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink")

func (r *reading) readXLSXStyles(root *markup.Element, theme theme) *xlsxStyles {
	list := func(tag string) []*markup.Element { return root.At(tag).Take().Children() }
	s := &xlsxStyles{
		reading: r, theme: theme, codes: byAttribute(list("numFmts"), "numFmtId"), conditionals: map[int]string{},
		fonts: list("fonts"), fills: list("fills"), borders: list("borders"), xfs: list("cellXfs"), dxfs: list("dxfs"),
	}
	// The last is for a cell whose style is not there.
	s.cells = make([]*cellStyle, len(s.xfs)+1)
	s.palette = slices.Concat(indexedColours[:8], indexedColours)
	for i, e := range root.At("colors/indexedColors").Take().Children() {
		if i < len(s.palette) {
			s.palette[i] = e.Get("rgb")
		}
	}
	return s
}

func (s *xlsxStyles) cell(index int) *cellStyle {
	index = min(index, len(s.xfs))
	if s.cells[index] == nil {
		s.cells[index] = s.resolve(pick(s.xfs, index))
	}
	return s.cells[index]
}

func (s *xlsxStyles) resolve(xf *markup.Element) *cellStyle {
	s.spend(1)
	font, fill, frame := pick(s.fonts, whole(xf.Get("fontId"))), pick(s.fills, whole(xf.Get("fillId"))), pick(s.borders, whole(xf.Get("borderId")))
	placing, code := xf.At("alignment"), s.code(xf)
	look := s.font(font).with(s.border(frame), s.fill(fill.At("patternFill")), Properties{
		"unlocked":       flag(!isTrue(cmp.Or(xf.At("protection").Get("locked"), "1"))),
		"shrink":         flag(isTrue(placing.Get("shrinkToFit"))),
		"align":          unless(placing.Get("horizontal"), "general"),
		"vertical align": unless(placing.Get("vertical"), "bottom"),
		"wrap":           flag(isTrue(placing.Get("wrapText"))),
		"rotation":       unless(placing.Get("textRotation"), "0"),
		"indent":         unless(placing.Get("indent"), "0"),
	})
	return newCellStyle(look.with(s.residue(xlsxTable(), nil, xf, font, fill, frame)), code, "")
}

func (s *xlsxStyles) fill(fill *markup.Element) Properties {
	kind, front, back := unless(fill.Get("patternType"), "none"), s.colour(fill.At("fgColor")), s.colour(fill.At("bgColor"))
	return Properties{"background": when(kind != "", front), "pattern": when(unless(kind, "solid") != "", words(kind, back))}
}

func (s *xlsxStyles) border(frame *markup.Element) Properties {
	var lines [4]cellLine
	for i, side := range sides {
		style := unless(frame.At(side).Get("style"), "none")
		isThick := style == "thick" || strings.HasPrefix(style, "medium")
		lines[i] = cellLine{style != "", isThick, unless(style, "thin"), s.colour(frame.At(side + "/color"))}
	}
	return cellBorder(lines)
}

// conditional is the look that a conditional format gives, as one line.
func (s *xlsxStyles) conditional(index int) string {
	if _, isKnown := s.conditionals[index]; !isKnown {
		dxf := pick(s.dxfs, index)
		fill, code := dxf.At("fill/patternFill"), dxf.At("numFmt").Take().Get("formatCode")
		look := s.font(dxf.At("font")).with(s.border(dxf.At("border")), Properties{
			"background": s.colour(fill.At("bgColor")), NumberCode: plainCode(sectionsOf(strings.ToLower(code))),
			// A conditional format cannot change these, though LibreOffice writes them.
			"font": "", "size": "",
		})
		if unless(fill.Peek("patternType"), "solid", "none") == "" {
			fill.Take()
		}
		s.conditionals[index] = oneLine(look.with(s.residue(xlsxTable(), nil, dxf)).Pack())
	}
	s.spendBytes(uint64(len(s.conditionals[index])))
	return s.conditionals[index]
}

// isSwitchedOn reads an element such as <b/>, which is on unless its value says otherwise.
func isSwitchedOn(e *markup.Element) bool {
	return e != nil && unless(cmp.Or(e.Get("val"), "1"), "0", "false", "off", "none") != ""
}

func switchKind(e *markup.Element) string { return when(e != nil, lineKind(cmp.Or(e.Get("val"), "1"))) }

// code is the number format of an element. Of one that depends on the locale, only the number is known.
func (s *xlsxStyles) code(e *markup.Element) string {
	id := unless(e.Get("numFmtId"), "0")
	return cmp.Or(s.codes[id].Get("formatCode"), builtInCodes[id], when(id != "", `General" of the locale, `+id+`"`))
}

func (s *xlsxStyles) font(font *markup.Element) Properties {
	underline := font.At("u")
	return Properties{
		"bold": flag(isSwitchedOn(font.At("b"))), "italic": flag(isSwitchedOn(font.At("i"))),
		"underline": switchKind(underline), "underline style": when(strings.HasSuffix(underline.Get("val"), "Accounting"), "accounting"), "strike": flag(isSwitchedOn(font.At("strike"))),
		"font": cmp.Or(font.At("name").Get("val"), font.At("rFont").Get("val")), "size": points(amount(font.At("sz").Get("val"))), "colour": ink(s.colour(font.At("color"))),
		"position": unless(font.At("vertAlign").Get("val"), "baseline"),
	}
}

func (s *xlsxStyles) colour(e *markup.Element) string {
	colour, inTheme, inPalette := hexColour(e.Get("rgb")), e.Get("theme"), e.Get("indexed")
	if colour == "" && inTheme != "" {
		colour = s.theme.colours[pick(themeIndexes, whole(inTheme))]
	} else if colour == "" && inPalette != "" {
		colour = hexColour(pick(s.palette, whole(inPalette)))
	}
	tint := amount(e.Get("tint"))
	return relit(colour, 1-max(tint, -tint), max(tint, 0))
}

// runs is nil for a text that is all in its cell's format.
func (s *xlsxStyles) runs(text *markup.Element) (runs []run) {
	for _, e := range text.All("r") {
		piece := run{text: withoutEscapes(e.At("t").Content())}
		if own := e.At("rPr"); own != nil {
			piece.format = s.font(own)
			// A piece that names no font or size has the cell's.
			maps.DeleteFunc(piece.format, func(name, value string) bool { return value == "" && (name == "font" || name == "size") })
		}
		runs = append(runs, piece)
	}
	return runs
}
