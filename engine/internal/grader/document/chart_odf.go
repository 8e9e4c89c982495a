package document

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// odfRange spells such as $Stock.$A$1:$Stock.$B$6 as Stock.A1:B6.
func odfRange(written string) string {
	from, to, isRange := strings.Cut(reference(written), ":")
	if !isRange || strings.Contains(to, " ") && strings.Contains(to, ":") {
		return reference(written)
	}
	return from + ":" + to[strings.LastIndexByte(to, '.')+1:]
}

// readOfChartStyles are the properties of a chart's styles that odfChart gives by their meaning.
var readOfChartStyles = noiseOf([]noiseRow{{"chart@stacked,percentage,minimum,maximum,logarithmic,reverse-direction,visible,data-label-number", "They are read."}})

// odfChart reads the object in a frame. An object that is no chart, such as an equation, counts by all that is in its folder.
func (a *archive) odfChart(frame *markup.Element) *Node {
	folder := strings.Trim(frame.At("object").Take().Get("href"), "./") + "/"
	if a.members[folder+"content.xml"] == nil {
		return &Node{Kind: "object"}
	}
	root, common := a.required(folder+"content.xml"), a.part(folder+"styles.xml").Take()
	a.spendChart(folder + "content.xml")
	a.part(folder + "meta.xml").Take()
	definition := root.At("body/chart/chart")
	if definition == nil {
		a.part(folder + "settings.xml").Take()
		text := words(strings.Fields(root.Content())...)
		return &Node{Kind: "object", Value: text, Format: a.residue(odsTable(), nil, root).Pack()}
	}
	c := odfChartReader{archive: a, styles: newODFStyles(common, root.At("automatic-styles").Take())}
	plot, legend := definition.At("plot-area"), definition.At("legend")
	look := c.style(plot)
	kind := strings.TrimPrefix(definition.Get("class"), "chart:")
	if kind == "bar" && !isTrue(look["chart vertical"]) {
		kind = "column"
	}
	c.kinds = []string{words(kind, when(isTrue(look["chart stacked"]), "stacked"), when(isTrue(look["chart percentage"]), "percentStacked"))}
	c.categories = odfRange(plot.At("axis/categories").Get("cell-range-address"))
	for _, e := range plot.All("series") {
		c.addSeries(e, look)
	}
	for _, e := range plot.All("axis") {
		c.axis(e)
	}
	// Outside a workbook a chart has its values in a table of its own, and within one that table is a copy.
	if table := definition.At("table").Take(); !a.hasSheets || !strings.Contains(pick(c.series, 0), ".") || strings.HasPrefix(pick(c.series, 0), "local-table") {
		var values []string
		for _, cell := range table.Anywhere("table-cell") {
			number, kind := plainValue(cell.Get("value")), cell.Get("value-type")
			values = append(values, cmp.Or(number, contents(cell.All("p"), " ")), when((number != "") != (kind == "float"), "("+kind+")"))
		}
		for _, heading := range []string{"table-header-columns", "table-header-rows"} {
			values = append(values, when(table != nil && len(table.At(heading).Children()) == 0, "(no "+heading+")"))
		}
		c.series = append(c.series, words(values...))
	}
	if title := definition.At("title"); title != nil {
		c.add("title", contents(title.All("p"), " "), c.left(title))
	}
	side := legend.Get("legend-position")
	c.look = prefixed("legend", c.left(legend)).with(c.left(plot), Properties{
		"legend": when(legend != nil, cmp.Or(when(side == "start", "left"), unless(side, "end"), "right")),
	})
	if !a.hasSheets {
		// Such a chart is drawn at a size of its own, and then scaled to fit its frame.
		c.look["drawn width"], c.look["drawn height"] = millimetres(length(definition.Get("width"))), millimetres(length(definition.Get("height")))
	}
	c.look = c.look.with(c.left(root))
	return c.node()
}

type odfChartReader struct {
	*archive
	chartParts
	styles *odfStyles
}

func (c *odfChartReader) style(e *markup.Element) Properties {
	return c.styles.of("chart", e.Peek("style-name"))
}

// left leaves out the place of a piece that the application puts where it fits.
func (c *odfChartReader) left(e *markup.Element) Properties {
	if style := c.style(e); isTrue(style["chart auto-position"]) {
		for _, name := range []string{"x", "y", "width", "height"} {
			e.Get(name)
		}
	}
	return c.styledResidue(c.styles, e, readOfChartStyles())
}

func (c *odfChartReader) addSeries(e *markup.Element, plotStyle Properties) {
	c.spend(1)
	c.series = append(c.series, odfRange(e.Get("values-cell-range-address")))
	look := Properties{
		"name":       words(odfRange(e.Get("label-cell-address")), e.Get("label-string")),
		"labels":     unless(c.styles.over(plotStyle, "chart", e.Peek("style-name"))["chart data-label-number"], "none"),
		"trend line": c.style(e.At("regression-curve"))["chart regression-type"],
	}
	number := 1
	for _, point := range e.All("data-point") {
		count := repeats(point, "repeated")
		maps.Copy(look, prefixed("point "+strconv.Itoa(number), c.left(point)))
		number += count
	}
	c.add("series "+strconv.Itoa(len(c.series)), "plotted", look.with(c.left(e)))
}

func (c *odfChartReader) axis(e *markup.Element) {
	name, style := when(strings.HasPrefix(e.Get("name"), "secondary"), "secondary ")+e.Get("dimension"), c.style(e)
	title := e.At("title")
	c.axisTitles = append(c.axisTitles, when(title != nil, name+": "+contents(title.All("p"), " ")))
	c.addLimits(name, style["chart minimum"], style["chart maximum"])
	look := prefixed("title", c.left(title)).with(c.left(e))
	c.addAxis(name, style["chart visible"] == "false", isTrue(style["chart reverse-direction"]), isTrue(style["chart logarithmic"]), look)
}
