package document

import (
	"cmp"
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

func (a *archive) odfChart(frame *markup.Element) *Node {
	root := a.part(strings.Trim(frame.At("object").Get("href"), "./") + "/content.xml")
	definition := root.At("body/chart/chart")
	if definition == nil {
		return &Node{Kind: "object", Value: words(strings.Fields(root.Content())...)}
	}
	plot := definition.At("plot-area")
	styles := newODFStyles(nil, root.At("automatic-styles"))
	look := styles.of("chart", plot.Get("style-name"))
	side := definition.At("legend").Get("legend-position")
	shown := Properties{"legend": when(definition.At("legend") != nil, cmp.Or(when(side == "start", "left"), unless(side, "end"), "right"))}
	kind := strings.TrimPrefix(definition.Get("class"), "chart:")
	if kind == "bar" && !isTrue(look["chart vertical"]) {
		kind = "column"
	}
	kind = words(kind, when(isTrue(look["chart stacked"]), "stacked"), when(isTrue(look["chart percentage"]), "percentStacked"))
	var series, axisTitles, axisLimits []string
	for _, e := range plot.All("series") {
		series = append(series, odfRange(e.Get("values-cell-range-address")))
		shown["colour of series "+strconv.Itoa(len(series))] = hexColour(styles.of("chart", e.Get("style-name"))["graphic fill-color"])
		shown["labels"] = cmp.Or(shown["labels"], unless(styles.over(look, "chart", e.Get("style-name"))["chart data-label-number"], "none"))
		shown["trend line"] = cmp.Or(shown["trend line"], styles.of("chart", e.At("regression-curve").Get("style-name"))["chart regression-type"])
	}
	// Outside a workbook a chart has its values in a table of its own.
	if strings.HasPrefix(pick(series, 0), "local-table") {
		series = []string{contents(definition.At("table").Anywhere("p"), " ")}
	}
	for _, e := range plot.All("axis") {
		title := contents(e.All("title/p"), " ")
		axisTitles = append(axisTitles, when(title != "", e.Get("dimension")+": "+title))
		scale := styles.of("chart", e.Get("style-name"))
		axisLimits = append(axisLimits, axisLimit(e.Get("dimension"), scale["chart minimum"], scale["chart maximum"]))
	}
	categories := odfRange(plot.At("axis/categories").Get("cell-range-address"))
	return chart([]string{kind}, series, categories, contents(definition.All("title/p"), " "), axisTitles, axisLimits, shown)
}
