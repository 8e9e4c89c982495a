package document

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// officeChartReader reads a chart of xlsx, docx or pptx.
type officeChartReader struct {
	*archive
	chartParts
	theme   theme
	related relations
	text    Properties        // This is the look of text that the whole chart sets.
	axes    map[string]string // "x", "secondary y" and so on, by their ids

	isFrom2007           bool
	isSideways           bool // The bars lie, and so the x axis stands.
	hasNumericCategories bool
	hasCurves            bool // Only a curve shows whether an empty cell is a gap or a zero.
}

func (a *archive) officeChart(part string) *Node {
	if a.members[part] == nil {
		return &Node{Kind: "chart", Value: "missing"}
	}
	// The part is parsed afresh, since what a first reading has taken would be missing from a second.
	space := a.required(part)
	a.spendChart(part)
	main := a.relationsOf("").one("officeDocument")
	c := &officeChartReader{archive: a, related: a.relationsOf(part), axes: map[string]string{}, isFrom2007: a.isFromOffice2007()}
	c.theme = readTheme(a.part(a.relationsOf(main).one("theme")))
	c.text = c.theme.lettering(nil, space.At("txPr"))
	root := space.At("chart")
	area, legend := root.At("plotArea"), root.At("legend")
	c.look = Properties{}
	for _, plot := range area.Children() {
		if strings.HasSuffix(plot.Name(), "Chart") {
			c.plot(plot)
		}
	}
	for _, axis := range area.Children() {
		if name := c.axes[axis.At("axId").Peek("val")]; name != "" && strings.HasSuffix(axis.Name(), "Ax") {
			c.axis(name, axis)
		}
	}
	if title := chartTitle(root); title != "" {
		c.add("title", title, c.piece("title", root.At("title")))
	}
	if legend != nil {
		side := cmp.Or(legend.At("legendPos").Get("val"), "r")
		c.look["legend"] = cmp.Or(map[string]string{"l": "left", "r": "right", "t": "top", "b": "bottom"}[side], side)
		c.look = c.look.with(prefixed("legend", c.piece("legend", legend)))
	}
	blanks := unless(c.setting(root, "dispBlanksAs", "zero", "gap"), "gap")
	c.look = c.look.with(prefixed("plot area", c.surface("area", area).with(layoutOf(area))), c.surface(cmp.Or(when(a.hasSheets, "sheet"), "area"), space), Properties{
		"empty cells as":     when(c.hasCurves, blanks),
		"plots hidden cells": flag(!isTrue(c.setting(root, "plotVisOnly", "1", "0")) && a.hasSheets),
	})
	c.look = c.look.with(a.partResidue(chartTable(), part))
	return c.node()
}

// setting is the value of a child. One that is left out has the standard's default, or that of Office 2007.
func (c *officeChartReader) setting(parent *markup.Element, tag, standard, in2007 string) string {
	return cmp.Or(parent.At(tag).Get("val"), when(c.isFrom2007, in2007), standard)
}

func (c *officeChartReader) left(e *markup.Element) Properties {
	return c.residue(chartTable(), c.related, e)
}

// surface is the fill and the outline of a piece, without what an application would choose for that kind of piece.
func (c *officeChartReader) surface(kind string, e *markup.Element) Properties {
	look := c.theme.surface(e.At("spPr"))
	// Without a theme to pick from, LibreOffice leaves these unpainted.
	if unpainted := map[string]string{"axis": "line", "sheet": "fill"}[kind]; unpainted != "" && e != nil && c.theme.minor == "" {
		look[unpainted] = cmp.Or(look[unpainted], "none")
	}
	return withoutAutomatic(kind, look)
}

// piece is all that is left to read of a piece with text.
func (c *officeChartReader) piece(kind string, e *markup.Element) Properties {
	text := c.theme.lettering(c.text, e.At("txPr"), e.At("tx/rich"))
	text["font"] = unless(cmp.Or(text["font"], c.theme.minor, fontWithoutTheme), c.theme.minor)
	if inherited := c.text["size"]; kind == "title" && inherited != "" && text["size"] == inherited && e.First("rPr").Peek("sz") == "" {
		const titleScale = 1.2
		text["size"] = points(amount(inherited) * titleScale)
	}
	return c.surface(kind, e).with(withoutAutomatic(kind, text), layoutOf(e), c.left(e))
}

// layoutOf gives the place and size of a piece that was moved by hand, as shares of the chart.
func layoutOf(e *markup.Element) Properties {
	layout := Properties{}
	for tag, name := range map[string]string{"x": "left", "y": "top", "w": "width", "h": "height"} {
		written, _ := strconv.ParseFloat(e.At("layout/manualLayout/"+tag).Get("val"), 64)
		layout[name+" share"] = share(100 * written)
	}
	return layout
}

func (c *officeChartReader) plot(plot *markup.Element) {
	kind := strings.TrimSuffix(plot.Name(), "Chart")
	if plot.At("barDir").Get("val") == "bar" {
		c.isSideways = true
	} else {
		kind = strings.Replace(kind, "bar", "column", 1)
	}
	grouping := unless(plot.At("grouping").Get("val"), "clustered", "standard")
	c.kinds = append(c.kinds, words(kind, grouping))
	ids := plot.All("axId")
	isSecondary := len(c.axes) > 0 && c.axes[pick(ids, 1).Get("val")] != "y"
	for i, name := range []string{"x", "y", "z"} {
		if id := pick(ids, i).Get("val"); id != "" && c.axes[id] == "" {
			c.axes[id] = when(isSecondary, "secondary ") + name
		}
	}
	c.hasCurves = c.hasCurves || slices.Contains([]string{"line", "scatter", "area", "radar"}, kind)
	isRound := strings.Contains(strings.ToLower(kind), "pie") || kind == "doughnut"
	series := plot.All("ser")
	slices.SortStableFunc(series, func(a, b *markup.Element) int {
		return whole(a.At("order").Get("val")) - whole(b.At("order").Get("val"))
	})
	// These are the labels of the series that have none of their own.
	labels := plot.At("dLbls").Take()
	for _, one := range series {
		look := c.seriesLook(one, kind, isRound).with(c.labels(cmp.Or(one.At("dLbls"), labels)))
		look["axis"] = when(isSecondary && !isRound, "secondary")
		c.addSeries(one, look)
	}
	if lines := plot.At("hiLowLines"); lines != nil {
		c.look["high-low lines"] = flag(lines.Take().At("spPr/ln/noFill") == nil)
	}
	overlap := plot.At("overlap").Get("val")
	c.spend(1)
	maps.Copy(c.look, prefixed(kind, Properties{
		"gap": unless(strings.TrimSuffix(plot.At("gapWidth").Get("val"), "%"), "150"), "overlap": unless(strings.TrimSuffix(overlap, "%"), cmp.Or(when(grouping != "", "100"), "0")),
	}))
	maps.Copy(c.look, c.left(plot))
}

func (c *officeChartReader) addSeries(one *markup.Element, look Properties) {
	c.spend(1)
	c.series = append(c.series, c.data(cmp.Or(one.At("val"), one.At("yVal"))))
	categories := c.data(cmp.Or(one.At("cat"), one.At("xVal")))
	c.hasNumericCategories = c.hasNumericCategories || one.At("cat/numRef") != nil || one.At("cat/numLit") != nil
	c.categories = cmp.Or(c.categories, categories)
	look["name"], look["categories"], look["bubble sizes"] = c.data(one.At("tx")), unless(categories, c.categories), c.data(one.At("bubbleSize"))
	for i, trend := range one.All("trendline") {
		name := words("trend line", when(i > 0, strconv.Itoa(i+1)))
		look[name] = trend.At("trendlineType").Get("val")
		maps.Copy(look, prefixed(name, c.surface("trend", trend).with(c.left(trend))))
	}
	c.add("series "+strconv.Itoa(len(c.series)), "plotted", look.with(c.left(one)))
}

func (c *officeChartReader) seriesLook(one *markup.Element, kind string, isRound bool) Properties {
	isLine := kind == "line" || kind == "scatter" || kind == "radar" || kind == "stock"
	coloured := func(e *markup.Element, index int) Properties {
		look := c.surface(cmp.Or(when(isLine, "curve"), "bar"), e)
		for _, name := range []string{"fill", "line"} {
			look[name] = when(!c.theme.isAutomatic(look[name], index), look[name])
		}
		look["fill"] = when(!isLine || kind == "radar" || e.Name() == "marker", look["fill"])
		return look
	}
	index := whole(one.At("idx").Get("val"))
	look := coloured(one, index)
	// Without a theme, a series has no colour of its own.
	if c.theme.minor == "" && !isLine && !isRound && one.At("spPr/solidFill") == nil {
		look["fill"] = "none"
	}
	if marker := one.At("marker").Take(); isLine {
		symbol, size := marker.At("symbol").Get("val"), marker.At("size").Get("val")
		if look["marker"] = unless(symbol, "auto"); symbol != "none" {
			maps.Copy(look, prefixed("marker", coloured(marker, index).with(Properties{"size": unless(size, "5")}, c.left(marker))))
		}
	}
	look["smooth"] = flag(isSwitchedOn(one.At("smooth")))
	for _, point := range one.All("dPt") {
		number := whole(point.At("idx").Get("val"))
		own := coloured(point, map[bool]int{true: number, false: index}[isRound])
		maps.Copy(look, prefixed("point "+strconv.Itoa(number+1), own.with(c.left(point))))
	}
	return look
}

var labelContents = [][2]string{
	{"showVal", "value"}, {"showPercent", "percentage"}, {"showCatName", "category"}, {"showSerName", "series"}, {"showBubbleSize", "size"}, {"showLegendKey", "key"},
}

// labels leaves out the look of labels that show nothing.
func (c *officeChartReader) labels(e *markup.Element) Properties {
	shown := func(e *markup.Element) (contents string) {
		for _, content := range labelContents {
			// LibreOffice never writes the switch for a bubble's size.
			omitted := flag(content[0] != "showBubbleSize")
			contents = words(contents, when(isTrue(c.setting(e, content[0], omitted, "0")), content[1]))
		}
		return when(e != nil && !isSwitchedOn(e.At("delete")), contents)
	}
	lookOf := func(name string, e *markup.Element) Properties {
		if shown(e.Take()) == "" {
			return nil
		}
		own := Properties{"numbers": c.numbers(e), "position": e.At("dLblPos").Get("val"), "text": paragraphsOf(e.At("tx"))}
		return prefixed(name, own.with(c.piece("labels", e)))
	}
	look := Properties{"labels": shown(e)}
	for _, own := range e.All("dLbl") {
		name := "label " + strconv.Itoa(whole(own.At("idx").Get("val"))+1)
		look[name] = when(shown(own) != look["labels"], cmp.Or(shown(own), "none"))
		maps.Copy(look, lookOf(name, own))
	}
	return look.with(lookOf("labels", e))
}

// numbers is the number format of an axis or of labels. One that follows the cells of a sheet shows where those have none.
func (c *officeChartReader) numbers(e *markup.Element) string {
	format := e.At("numFmt")
	code := plainCode(sectionsOf(strings.ToLower(format.Get("formatCode"))))
	return words(code, when(isTrue(format.Get("sourceLinked")) && c.hasSheets && code != "", "or as its cells"))
}

func (c *officeChartReader) axis(name string, axis *markup.Element) {
	scaling, isHidden := axis.At("scaling"), isSwitchedOn(axis.At("delete"))
	c.addLimits(name, scaling.At("min").Get("val"), scaling.At("max").Get("val"))
	look := Properties{"step": plainValue(axis.At("majorUnit").Get("val")), "dates": flag(axis.Name() == "dateAx")}
	if title := axis.At("title"); title != nil {
		c.axisTitles = append(c.axisTitles, name+": "+cmp.Or(titleText(axis), "Axis Title"))
		maps.Copy(look, prefixed("title", c.axisTitle(title, strings.HasSuffix(name, "y") != c.isSideways)))
	}
	for tag, property := range map[string]string{"majorGridlines": "grid", "minorGridlines": "minor grid"} {
		grid := axis.At(tag)
		look = look.with(prefixed(property, c.surface("axis", grid).with(c.left(grid))), Properties{property: flag(grid != nil)})
	}
	shown := Properties{
		"numbers": c.numbers(axis), "labels": unless(axis.At("tickLblPos").Get("val"), "nextTo"),
		"ticks": unless(c.setting(axis, "majorTickMark", "cross", "out"), "out"), "minor ticks": unless(c.setting(axis, "minorTickMark", "cross", "none"), "none"),
	}
	// LibreOffice gives an axis of texts a format for dates, which shows nothing there.
	shown["numbers"] = when(axis.Name() != "catAx" || c.hasNumericCategories, shown["numbers"])
	isReversed := scaling.At("orientation").Get("val") == "maxMin"
	// LibreOffice turns a radar chart's circle round with every save.
	isReversed = isReversed && (name != "x" || !slices.Contains(c.kinds, "radar"))
	isLogarithmic := scaling.At("logBase").Peek("val") != ""
	if isHidden {
		axis.At("spPr").Take()
		axis.At("txPr").Take()
		look = look.with(c.left(axis))
	} else {
		look = look.with(shown, c.piece("axis", axis))
	}
	// An application may rewrite an axis of categories as one of dates, and the residue must not hang on that.
	plain := Properties{}
	for property, value := range look {
		plain[strings.Replace(property, "<"+axis.Name(), "<axis", 1)] = value
	}
	c.addAxis(name, isHidden, isReversed, isLogarithmic, plain)
}

// axisTitle leaves out the rotation of a title that runs along its axis.
func (c *officeChartReader) axisTitle(title *markup.Element, isUpright bool) Properties {
	look := c.piece("axis title", title)
	if isUpright {
		look["rotation"] = cmp.Or(unless(look["rotation"], "-90.0°"), when(title.First("bodyPr").Peek("rot") == "0", "level"))
	}
	return look
}

// titleText is a title that was typed, or taken from a cell.
func titleText(parent *markup.Element) string {
	title := parent.At("title")
	return cmp.Or(paragraphsOf(title), contents(title.At("tx/strRef").Take().Anywhere("v"), " "))
}

// chartTitle includes the title that Office shows when none was typed, since LibreOffice writes that one out.
func chartTitle(root *markup.Element) string {
	hasTitle, isDeleted, automatic := root.At("title") != nil, isTrue(cmp.Or(root.At("autoTitleDeleted").Get("val"), "1")), ""
	if series := root.All("plotArea/*/ser"); len(series) == 1 && (hasTitle || !isDeleted) {
		automatic = contents(series[0].At("tx").Anywhere("v"), " ")
	}
	return cmp.Or(titleText(root), automatic, when(hasTitle, "Chart Title"))
}

// data is a range of the workbook. A chart that has no sheet to refer to, as a pivot's, counts by its own values.
func (c *officeChartReader) data(e *markup.Element) string {
	if formula := e.Take().First("f").Content(); c.hasSheets && strings.Contains(formula, "!") {
		area := reference(strings.Trim(formula, "()"))
		// LibreOffice may write one cell as a range from itself to itself.
		if first, last, _ := strings.Cut(area, ":"); strings.HasSuffix(first, "!"+last) {
			return first
		}
		return area
	}
	values := []string{e.At("v").Text()}
	next := 0
	for _, point := range e.Anywhere("pt") {
		index := whole(point.Get("idx"))
		values = append(values, when(index != next, "#"+strconv.Itoa(index+1)), plainValue(point.At("v").Text()))
		next = index + 1
	}
	return words(values...)
}
