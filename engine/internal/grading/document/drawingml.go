package document

import (
	"cmp"
	"slices"
	"strings"
)

// theme has the colours and fonts that the parts of an Office file refer to.
type theme struct {
	colours      map[string]string
	major, minor string
}

func readTheme(root *element) theme {
	t := theme{colours: map[string]string{}}
	for _, e := range root.all("themeElements/clrScheme/*") {
		t.colours[e.tag] = hexColour(cmp.Or(e.val("srgbClr"), e.at("sysClr").get("lastClr")))
	}
	fonts := root.at("themeElements/fontScheme")
	t.major, t.minor = fonts.at("majorFont/latin").get("typeface"), fonts.at("minorFont/latin").get("typeface")
	for alias, name := range map[string]string{"tx1": "dk1", "bg1": "lt1", "tx2": "dk2", "bg2": "lt2"} {
		t.colours[alias] = t.colours[name]
	}
	return t
}

// font resolves a reference such as +mj-lt or majorHAnsi.
func (t theme) font(name string) string {
	if strings.HasPrefix(name, "+mj") || strings.HasPrefix(name, "major") {
		return t.major
	} else if strings.HasPrefix(name, "+mn") || strings.HasPrefix(name, "minor") {
		return t.minor
	}
	return name
}

// colour reads the colour that is an element's first child.
func (t theme) colour(parent *element) string {
	e := parent.at("*")
	colour := hexColour(cmp.Or(e.get("lastClr"), e.get("val")))
	if e.name() == "schemeClr" {
		colour = t.colours[e.get("val")]
	} else if e.name() == "prstClr" {
		colour = map[string]string{"black": "#000000", "white": "#ffffff"}[e.get("val")]
	}
	return relit(colour, amount(cmp.Or(e.val("lumMod"), "100000"))/100000, amount(e.val("lumOff"))/100000)
}

// fill reads the fill among an element's children, and reports whether there is one.
func (t theme) fill(parent *element) (string, bool) {
	for _, e := range parent.all("*") {
		if e.tag == "solidFill" {
			return t.colour(e), true
		} else if kind, isFill := map[string]string{"noFill": "", "gradFill": "gradient", "blipFill": "picture", "pattFill": "pattern"}[e.tag]; isFill {
			return kind, true
		}
	}
	return "", false
}

func drawingText(e *element) string { return contents(e.anywhere("t"), "") }

func (a *archive) officeChart(part string) *Node {
	root := a.part(part).at("chart")
	var kinds, series, axisTitles []string
	categories := ""
	for _, plot := range root.all("plotArea/*") {
		if strings.HasSuffix(plot.tag, "Ax") {
			axisTitles = append(axisTitles, drawingText(plot.at("title")))
		}
		if !strings.HasSuffix(plot.tag, "Chart") {
			continue
		}
		kind := strings.TrimSuffix(plot.tag, "Chart")
		if plot.val("barDir") == "col" {
			kind = strings.Replace(kind, "bar", "column", 1)
		}
		kinds = append(kinds, words(kind, unless(plot.val("grouping"), "clustered", "standard")))
		for _, one := range plot.all("ser") {
			series = append(series, chartData(cmp.Or(one.at("val"), one.at("yVal")), part))
			categories = cmp.Or(categories, chartData(cmp.Or(one.at("cat"), one.at("xVal")), part))
		}
	}
	slices.Sort(axisTitles)
	return chart(kinds, series, categories, drawingText(root.at("title")), axisTitles, root.at("legend") != nil)
}

// chartData is a range in a workbook. Elsewhere a chart has no sheet to refer to, and its values count.
func chartData(e *element, part string) string {
	if formula := e.first("f").content(); formula != "" && strings.HasPrefix(part, "xl/") {
		return reference(formula)
	}
	var values []string
	for _, point := range e.anywhere("v") {
		values = append(values, strings.TrimSuffix(point.content(), ".0"))
	}
	return strings.Join(values, " ")
}
