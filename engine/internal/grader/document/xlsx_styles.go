package document

import (
	"cmp"
	"maps"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// xlsxStyles has the resolved formats of a workbook, by their indexes.
type xlsxStyles struct {
	theme              theme
	codes              map[string]*markup.Element // of number formats, by their ids
	cells, conditional []string
}

// builtInCodes has a code of the right class for each built-in number format.
var builtInCodes = map[string]string{
	"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "5": "$#,##0", "6": "$#,##0", "7": "$#,##0.00", "8": "$#,##0.00",
	"9": "0%", "10": "0.00%", "11": "0.00E+00", "12": "?/?", "13": "?/?", "14": "m/d/yyyy", "15": "d-mmm-yy", "16": "d-mmm", "17": "mmm-yy",
	"18": "h:mm", "19": "h:mm", "20": "h:mm", "21": "h:mm", "22": "m/d/yyyy h:mm", "37": "#,##0", "38": "#,##0", "39": "#,##0.00", "40": "#,##0.00",
	"41": "#,##0", "42": "$#,##0", "43": "#,##0.00", "44": "$#,##0.00", "45": "mm:ss", "46": "h:mm", "47": "mm:ss", "48": "0.0E+0", "49": "@",
}

// indexedColours is the default palette from index 8 on. Indexes 0 to 7 repeat its start.
var indexedColours = strings.Fields(`000000 ffffff ff0000 00ff00 0000ff ffff00 ff00ff 00ffff 800000 008000 000080 808000 800080 008080
	c0c0c0 808080 9999ff 993366 ffffcc ccffff 660066 ff8080 0066cc ccccff 000080 ff00ff ffff00 00ffff 800080 800000 008080 0000ff
	00ccff ccffff ccffcc ffff99 99ccff ff99cc cc99ff ffcc99 3366ff 33cccc 99cc00 ffcc00 ff9900 ff6600 666699 969696 003366 339966
	003300 333300 993300 993366 333399 333333`)

var themeIndexes = strings.Fields("lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink")

func readXLSXStyles(root *markup.Element, theme theme) xlsxStyles {
	s := xlsxStyles{theme: theme, codes: byAttribute(root.All("numFmts/numFmt"), "numFmtId")}
	fonts, fills, borders := root.All("fonts/font"), root.All("fills/fill"), root.All("borders/border")
	for _, xf := range root.All("cellXfs/xf") {
		placing := xf.At("alignment")
		var drawn []string
		frame, borderColour := pick(borders, whole(xf.Get("borderId"))), ""
		for _, side := range sides {
			line := unless(frame.At(side).Get("style"), "none")
			borderColour = cmp.Or(borderColour, when(line != "", ink(s.colour(frame.At(side+"/color")))))
			drawn = append(drawn, when(line != "", when(line == "thick" || strings.HasPrefix(line, "medium"), "thick ")+side))
		}
		fill := pick(fills, whole(xf.Get("fillId"))).At("patternFill")
		s.cells = append(s.cells, s.font(pick(fonts, whole(xf.Get("fontId")))).with(Properties{
			"number format":  s.numberFormat(xf),
			"background":     when(unless(fill.Get("patternType"), "none") != "", s.colour(fill.At("fgColor"))),
			"border":         words(drawn...),
			"border colour":  borderColour,
			"unlocked":       flag(!isTrue(cmp.Or(xf.At("protection").Get("locked"), "1"))),
			"shrink":         flag(isTrue(placing.Get("shrinkToFit"))),
			"align":          unless(placing.Get("horizontal"), "general"),
			"vertical align": unless(placing.Get("vertical"), "bottom"),
			"wrap":           flag(isTrue(placing.Get("wrapText"))),
			"rotation":       unless(placing.Get("textRotation"), "0"),
			"indent":         unless(placing.Get("indent"), "0"),
		}).Pack())
	}
	for _, dxf := range root.All("dxfs/dxf") {
		font := s.font(dxf.At("font"))
		look := Properties{"bold": font["bold"], "italic": font["italic"], "colour": font["colour"], "background": s.colour(dxf.At("fill/patternFill/bgColor"))}
		s.conditional = append(s.conditional, oneLine(look.Pack()))
	}
	return s
}

// isSwitchedOn reads an element such as <b/>, which is on unless its value says otherwise.
func isSwitchedOn(e *markup.Element) bool {
	return e != nil && unless(cmp.Or(e.Get("val"), "1"), "0", "false", "off", "none") != ""
}

func switchKind(e *markup.Element) string { return when(e != nil, lineKind(cmp.Or(e.Get("val"), "1"))) }

func (s xlsxStyles) numberFormat(e *markup.Element) string {
	id := e.Get("numFmtId")
	return numberClass(cmp.Or(s.codes[id].Get("formatCode"), builtInCodes[id]))
}

func (s xlsxStyles) font(font *markup.Element) Properties {
	return Properties{
		"bold": flag(isSwitchedOn(font.At("b"))), "italic": flag(isSwitchedOn(font.At("i"))),
		"underline": switchKind(font.At("u")), "strike": flag(isSwitchedOn(font.At("strike"))),
		"font": cmp.Or(font.At("name").Get("val"), font.At("rFont").Get("val")), "size": points(amount(font.At("sz").Get("val"))), "colour": ink(s.colour(font.At("color"))),
		"position": unless(font.At("vertAlign").Get("val"), "baseline"),
	}
}

func (s xlsxStyles) colour(e *markup.Element) string {
	colour := hexColour(e.Get("rgb"))
	if index := e.Get("theme"); index != "" && colour == "" {
		colour = s.theme.colours[pick(themeIndexes, whole(index))]
	} else if index := whole(e.Get("indexed")); e.Get("indexed") != "" && colour == "" {
		if index >= 8 {
			index -= 8
		}
		colour = hexColour(pick(indexedColours, index))
	}
	tint := amount(e.Get("tint"))
	return relit(colour, 1-max(tint, -tint), max(tint, 0))
}

// runs is nil for a text that is all in its cell's format.
func (s xlsxStyles) runs(text *markup.Element) (runs []run) {
	for _, e := range text.All("r") {
		piece := run{text: e.At("t").Content()}
		if own := e.At("rPr"); own != nil {
			piece.format = s.font(own)
			// A piece that names no font or size has the cell's.
			maps.DeleteFunc(piece.format, func(name, value string) bool { return value == "" && (name == "font" || name == "size") })
		}
		runs = append(runs, piece)
	}
	return runs
}
