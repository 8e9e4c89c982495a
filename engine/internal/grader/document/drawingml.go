package document

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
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
	for _, step := range e.all("*") {
		if share := min(max(amount(step.get("val"))/100000, 0), 1); step.tag == "shade" {
			colour = blended(colour, share, 0)
		} else if step.tag == "tint" {
			colour = blended(colour, share, 1-share)
		}
	}
	return relit(colour, amount(cmp.Or(e.val("lumMod"), "100000"))/100000, amount(e.val("lumOff"))/100000)
}

// blended keeps a share of a colour's light and adds white, with the gamma that LibreOffice uses.
func blended(colour string, share, white float64) string {
	const gamma = 2.3
	channels, _ := hex.DecodeString(strings.TrimPrefix(colour, "#"))
	for i, channel := range channels {
		channels[i] = byte(float64(255*math.Pow(float64(math.Pow(float64(channel)/255, gamma)*share)+white, 1/gamma)) + 0.25)
	}
	return hexColour(hex.EncodeToString(channels))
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
	var kinds, series, axisTitles, axisLimits []string
	categories, look := "", Properties{"legend": when(root.at("legend") != nil, cmp.Or(root.val("legend/legendPos"), "r"))}
	look["legend"] = cmp.Or(map[string]string{"l": "left", "r": "right", "t": "top", "b": "bottom"}[look["legend"]], look["legend"])
	for _, plot := range root.all("plotArea/*") {
		if strings.HasSuffix(plot.tag, "Ax") {
			// A scatter chart has two axes of values, and the first is across.
			isAcross := plot.tag != "valAx" || root.at("plotArea/scatterChart") != nil && plot == root.at("plotArea/valAx")
			axis := cmp.Or(when(isAcross, "x"), "y")
			axisTitles = append(axisTitles, when(plot.at("title") != nil, axis+": "+cmp.Or(titleText(plot), "Axis Title")))
			axisLimits = append(axisLimits, axisLimit(axis, plot.val("scaling/min"), plot.val("scaling/max")))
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
			// A colour of the theme is left to the application, as is none.
			look[fmt.Sprintf("colour of series %d", len(series))] = cmp.Or(hexColour(one.val("spPr/solidFill/srgbClr")), AsStyled)
			labels := cmp.Or(one.at("dLbls"), plot.at("dLbls"))
			look["labels"] = cmp.Or(look["labels"], words(when(isTrue(labels.val("showVal")), "value"), when(isTrue(labels.val("showPercent")), "percentage")))
			look["trend line"] = cmp.Or(look["trend line"], one.val("trendline/trendlineType"))
			categories = cmp.Or(categories, chartData(cmp.Or(one.at("cat"), one.at("xVal")), part))
		}
	}
	return chart(kinds, series, categories, chartTitle(root), axisTitles, axisLimits, look)
}

// titleText is a title that was typed, or taken from a cell.
func titleText(parent *element) string {
	return cmp.Or(drawingText(parent.at("title")), contents(parent.at("title").anywhere("v"), " "))
}

// chartTitle includes the title that Office shows when none was typed, since LibreOffice writes that one out.
func chartTitle(root *element) string {
	hasTitle, automatic := root.at("title") != nil, ""
	if series := root.all("plotArea/*/ser"); len(series) == 1 && (hasTitle || !isTrue(cmp.Or(root.val("autoTitleDeleted"), "1"))) {
		automatic = contents(series[0].at("tx").anywhere("v"), " ")
	}
	return cmp.Or(titleText(root), automatic, when(hasTitle, "Chart Title"))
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

// cropped says whether any margin of a picture is cut off.
func cropped(margins *element) (result string) {
	for _, margin := range margins.properties() {
		result = cmp.Or(result, flag(amount(margin) != 0))
	}
	return result
}
