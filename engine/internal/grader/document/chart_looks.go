package document

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// automaticLooks has what LibreOffice writes out for a piece of a chart whose look the file left to the application.
// Those values equal none. The row without a kind holds for every piece.
var automaticLooks = map[string][]string{
	"":           {"colour=#000000", "font=Calibri", "font=Aptos", "font=Aptos Narrow", "line width=0.7pt", "line width=0.8pt"},
	"area":       {"fill=#ffffff", "fill=none", "line=none", "line=#d9d9d9"},
	"sheet":      {"fill=#ffffff", "line=#d9d9d9"},
	"axis":       {"fill=none", "line=#878787", "line=#8b8b8b", "size=10.0pt", "weight=normal"},
	"title":      {"fill=none", "line=none", "size=18.0pt", "weight=bold"},
	"axis title": {"fill=none", "line=none", "size=10.0pt", "weight=bold"},
	"legend":     {"fill=none", "line=none", "size=10.0pt", "weight=normal"},
	"labels":     {"fill=none", "line=none", "size=10.0pt", "weight=normal"},
	"bar":        {"line=none", "line=#000000", "line=#f9f9f9"},
	"curve":      {"line width=2.2pt", "line width=2.3pt"},
	"shape":      {"weight=normal"},
	"trend":      {"line=#000000"},
}

// fontWithoutTheme is the font that LibreOffice gives a chart's text if neither the chart nor a theme names one.
const fontWithoutTheme = "Arial"

func withoutAutomatic(kind string, look Properties) Properties {
	for name, value := range look {
		if setting := name + "=" + value; slices.Contains(automaticLooks[kind], setting) || slices.Contains(automaticLooks[""], setting) {
			delete(look, name)
		}
	}
	return look
}

// stockAccents are the accents of Office's own themes. LibreOffice writes them into a workbook's charts, and drops the theme.
var stockAccents = [][]string{
	strings.Fields("#4f81bd #c0504d #9bbb59 #8064a2 #4bacc6 #f79646"),
	strings.Fields("#5b9bd5 #ed7d31 #a5a5a5 #ffc000 #4472c4 #70ad47"),
	strings.Fields("#4472c4 #ed7d31 #a5a5a5 #ffc000 #5b9bd5 #70ad47"),
}

// isAutomatic reports whether a colour is the one that a series of this index has anyway. A line's is a shade darker.
func (t theme) isAutomatic(colour string, index int) bool {
	const accents, shade = 6, 8
	channels, _ := hex.DecodeString(strings.TrimPrefix(colour, "#"))
	isClose := func(accent string) bool {
		others, _ := hex.DecodeString(strings.TrimPrefix(accent, "#"))
		return len(channels) > 0 && slices.EqualFunc(channels, others, func(a, b byte) bool { return max(a, b)-min(a, b) <= shade })
	}
	return isClose(t.colours["accent"+string(rune('1'+index%accents))]) ||
		slices.ContainsFunc(stockAccents, func(stock []string) bool { return isClose(stock[index%accents]) })
}

// paint reads a plain fill among an element's children, and leaves any other to the residue.
func (t theme) paint(parent *markup.Element) string {
	if parent.At("noFill") != nil {
		return "none"
	}
	fill := parent.At("solidFill")
	if reference := fill.At("schemeClr"); reference != nil && t.colours["accent1"] == "" {
		// LibreOffice drops a workbook's theme, and leaves references to it that lead nowhere.
		reference.Take()
		return ""
	}
	painted := t.resolve(fill, "")
	return words(painted.rgb, painted.opacity)
}

// surface reads the fill and the outline of a shape or of a chart's piece.
func (t theme) surface(properties *markup.Element) Properties {
	line := properties.At("ln")
	look := Properties{"fill": t.paint(properties), "line": t.paint(line)}
	if look["line"] == "none" {
		line.Take()
	} else {
		look["line width"], look["dashes"] = points(inPoints(line.Get("w"), emuPerPoint)), unless(line.At("prstDash").Get("val"), "solid")
		look["hairline"] = flag(line.Get("w") == "0")
	}
	return look
}

// lettering reads the look of the texts in bodies, over what they inherit. Where runs differ, it lists their values.
func (t theme) lettering(inherited Properties, bodies ...*markup.Element) Properties {
	over := func(base Properties, e *markup.Element) Properties {
		bold, hasWeight := e.Lookup("b")
		look := base.with()
		for name, value := range (Properties{
			"size": points(amount(e.Get("sz")) / 100), "colour": t.paint(e), "font": t.font(e.At("latin").Get("typeface")),
			"weight": when(hasWeight, cmp.Or(when(isTrue(bold), "bold"), "normal")), "italic": flag(isTrue(e.Get("i"))), "underline": lineKind(e.Get("u")),
		}) {
			look[name] = cmp.Or(value, look[name])
		}
		return look
	}
	look := inherited.with()
	var runs []Properties
	for _, body := range bodies {
		// An angle beyond a quarter turn stands for none.
		const perDegree, quarterTurn = 60000, 90
		if angle := amount(body.At("bodyPr").Get("rot")) / perDegree; body != nil {
			look["rotation"] = when(max(angle, -angle) <= quarterTurn, measure(angle, "°"))
		}
		for _, paragraph := range body.All("p") {
			look = over(look, paragraph.At("pPr/defRPr"))
			for _, piece := range paragraph.All("r") {
				runs = append(runs, over(look, piece.At("rPr")))
			}
		}
	}
	for name := range pick(runs, 0) {
		var values []string
		for _, piece := range runs {
			values = append(values, piece[name])
		}
		look[name] = strings.Join(slices.Compact(values), ", ")
	}
	return look
}

// paragraphsOf is the text of DrawingML below an element, with a line for each paragraph.
func paragraphsOf(e *markup.Element) string {
	var lines []string
	for _, paragraph := range e.Anywhere("p") {
		lines = append(lines, drawingText(paragraph))
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}
