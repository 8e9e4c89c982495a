package document

import (
	"cmp"
	"maps"
	"strings"
)

// xlsxStyles has the resolved formats of a workbook, by their indexes.
type xlsxStyles struct {
	theme              theme
	codes              map[string]*element // of number formats, by their ids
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

func readXLSXStyles(root *element, theme theme) xlsxStyles {
	s := xlsxStyles{theme: theme, codes: byAttribute(root.all("numFmts/numFmt"), "numFmtId")}
	fonts, fills, borders := root.all("fonts/font"), root.all("fills/fill"), root.all("borders/border")
	for _, xf := range root.all("cellXfs/xf") {
		placing := xf.at("alignment")
		var drawn []string
		frame, borderColour := pick(borders, whole(xf.get("borderId"))), ""
		for _, side := range sides {
			line := unless(frame.at(side).get("style"), "none")
			borderColour = cmp.Or(borderColour, when(line != "", ink(s.colour(frame.at(side+"/color")))))
			drawn = append(drawn, when(line != "", when(line == "thick" || strings.HasPrefix(line, "medium"), "thick ")+side))
		}
		fill := pick(fills, whole(xf.get("fillId"))).at("patternFill")
		s.cells = append(s.cells, s.font(pick(fonts, whole(xf.get("fontId")))).with(Properties{
			"number format":  s.numberFormat(xf),
			"background":     when(unless(fill.get("patternType"), "none") != "", s.colour(fill.at("fgColor"))),
			"border":         words(drawn...),
			"border colour":  borderColour,
			"unlocked":       flag(!isTrue(cmp.Or(xf.at("protection").get("locked"), "1"))),
			"shrink":         flag(isTrue(placing.get("shrinkToFit"))),
			"align":          unless(placing.get("horizontal"), "general"),
			"vertical align": unless(placing.get("vertical"), "bottom"),
			"wrap":           flag(isTrue(placing.get("wrapText"))),
			"rotation":       unless(placing.get("textRotation"), "0"),
			"indent":         unless(placing.get("indent"), "0"),
		}).Pack())
	}
	for _, dxf := range root.all("dxfs/dxf") {
		font := s.font(dxf.at("font"))
		look := Properties{"bold": font["bold"], "italic": font["italic"], "colour": font["colour"], "background": s.colour(dxf.at("fill/patternFill/bgColor"))}
		s.conditional = append(s.conditional, oneLine(look.Pack()))
	}
	return s
}

// isSwitchedOn reads an element such as <b/>, which is on unless its value says otherwise.
func isSwitchedOn(e *element) bool {
	return e != nil && unless(cmp.Or(e.get("val"), "1"), "0", "false", "off", "none") != ""
}

func switchKind(e *element) string { return when(e != nil, lineKind(cmp.Or(e.get("val"), "1"))) }

func (s xlsxStyles) numberFormat(e *element) string {
	id := e.get("numFmtId")
	return numberClass(cmp.Or(s.codes[id].get("formatCode"), builtInCodes[id]))
}

func (s xlsxStyles) font(font *element) Properties {
	return Properties{
		"bold": flag(isSwitchedOn(font.at("b"))), "italic": flag(isSwitchedOn(font.at("i"))),
		"underline": switchKind(font.at("u")), "strike": flag(isSwitchedOn(font.at("strike"))),
		"font": cmp.Or(font.val("name"), font.val("rFont")), "size": points(amount(font.val("sz"))), "colour": ink(s.colour(font.at("color"))),
		"position": unless(font.val("vertAlign"), "baseline"),
	}
}

func (s xlsxStyles) colour(e *element) string {
	colour := hexColour(e.get("rgb"))
	if index := e.get("theme"); index != "" && colour == "" {
		colour = s.theme.colours[pick(themeIndexes, whole(index))]
	} else if index := whole(e.get("indexed")); e.get("indexed") != "" && colour == "" {
		if index >= 8 {
			index -= 8
		}
		colour = hexColour(pick(indexedColours, index))
	}
	tint := amount(e.get("tint"))
	return relit(colour, 1-max(tint, -tint), max(tint, 0))
}

// runs is nil for a text that is all in its cell's format.
func (s xlsxStyles) runs(text *element) (runs []run) {
	for _, e := range text.all("r") {
		piece := run{text: e.at("t").content()}
		if own := e.at("rPr"); own != nil {
			piece.format = s.font(own)
			// A piece that names no font or size has the cell's.
			maps.DeleteFunc(piece.format, func(name, value string) bool { return value == "" && (name == "font" || name == "size") })
		}
		runs = append(runs, piece)
	}
	return runs
}
