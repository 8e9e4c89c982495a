package document

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// odfStyles resolves the styles of an OpenDocument file. A resolved style maps
// such as "text font-weight" and "paragraph margin-top" to their values.
type odfStyles struct {
	styles    map[[2]string]*markup.Element // by family and name; a family's default has no name
	automatic map[*markup.Element]bool
	others    map[string]*markup.Element // number formats, list styles and page layouts
	fonts     map[string]*markup.Element
	resolved  map[[2]string]Properties
}

// newODFStyles takes the root of styles.xml, and the automatic styles of the part that is being read.
func newODFStyles(common, automatic *markup.Element) *odfStyles {
	s := &odfStyles{
		styles: map[[2]string]*markup.Element{}, automatic: map[*markup.Element]bool{}, others: map[string]*markup.Element{},
		fonts: byAttribute(common.All("font-face-decls/*"), "name"), resolved: map[[2]string]Properties{},
	}
	for _, e := range append(common.All("styles/*"), automatic.All("*")...) {
		if e.Name() == "style" || e.Name() == "default-style" {
			s.styles[[2]string{e.Get("family"), e.Get("name")}] = e
		} else {
			s.others[e.Get("name")] = e
		}
	}
	for _, e := range automatic.All("*") {
		s.automatic[e] = true
	}
	return s
}

// over lays a style, with all that it inherits, over base.
func (s *odfStyles) over(base Properties, family, name string) Properties {
	var chain []*markup.Element
	for e := s.styles[[2]string{family, name}]; e != nil && name != "" && len(chain) < MaxDepth; e = s.styles[[2]string{family, name}] {
		chain, name = append([]*markup.Element{e}, chain...), e.Get("parent-style-name")
	}
	all := base.with()
	for _, e := range chain {
		s.apply(all, e)
	}
	return all
}

func (s *odfStyles) apply(all Properties, style *markup.Element) {
	if name := style.Get("name"); !s.automatic[style] && style.Get("family") == "paragraph" {
		all["style"] = strings.ReplaceAll(name, "_20_", " ")
	}
	for _, name := range []string{"data-style-name", "master-page-name"} {
		if value, has := style.Lookup(name); has {
			all[name] = value
		}
	}
	for _, group := range style.All("*") {
		prefix := strings.TrimSuffix(group.Name(), "-properties") + " "
		own := propertiesOf(group)
		if size := own["font-size"]; strings.HasSuffix(size, "%") {
			own["font-size"] = points(length(all[prefix+"font-size"]) * amount(size) / 100)
		}
		if own["font-name"] != "" {
			own["font-family"] = cmp.Or(s.fonts[own["font-name"]].Get("font-family"), strings.TrimRight(own["font-name"], "0123456789"))
		}
		if own["color"] != "" && own["use-window-font-color"] == "" {
			own["use-window-font-color"] = "false"
		}
		for _, side := range sides {
			own["border-"+side] = cmp.Or(own["border-"+side], own["border"], all[prefix+"border-"+side])
		}
		if group.At("tab-stops") != nil {
			var stops []string
			for _, stop := range group.All("tab-stops/tab-stop") {
				stops = append(stops, tabStop(stop.Get("type"), length(stop.Get("position"))))
			}
			own["tab-stops"] = words(stops...)
		}
		for name, value := range own {
			all[prefix+name] = value
		}
	}
}

// of is a style over its family's default.
func (s *odfStyles) of(family, name string) Properties {
	key := [2]string{family, name}
	if s.resolved[key] == nil {
		base := Properties{}
		s.apply(base, s.styles[[2]string{family, ""}])
		s.resolved[key] = s.over(base, family, name)
	}
	return s.resolved[key]
}

func odfCharacters(style Properties) Properties {
	weight, position := style["text font-weight"], style["text text-position"]
	return Properties{
		"bold":           flag(weight == "bold" || amount(weight) >= 600),
		"italic":         flag(unless(style["text font-style"], "normal") != ""),
		"underline":      odfLine(style, "text text-underline"),
		"strike":         odfLine(style, "text text-line-through"),
		"font":           strings.Trim(style["text font-family"], `'"`),
		"size":           points(length(style["text font-size"])),
		"colour":         when(style["text use-window-font-color"] != "true", ink(hexColour(style["text color"]))),
		"highlight":      hexColour(style["text background-color"]),
		"capitals":       words(unless(style["text text-transform"], "none"), unless(style["text font-variant"], "normal")),
		"hidden":         flag(style["text display"] == "none"),
		"letter spacing": points(length(style["text letter-spacing"])),
		"shadowed":       flag(unless(style["text text-shadow"], "none") != ""),
		"outlined":       flag(isTrue(style["text text-outline"])),
		"position": when(strings.HasPrefix(position, "sub") || amount(position) < 0, "subscript") +
			when(strings.HasPrefix(position, "super") || amount(position) > 0, "superscript"),
	}
}

func odfLine(style Properties, name string) string {
	return when(unless(style[name+"-style"], "none") != "", cmp.Or(lineKind(style[name+"-type"]), "true"))
}

func odfLines(style Properties, group string) (lines [4]int) {
	for i, side := range sides {
		width, _, _ := strings.Cut(unless(style[group+" border-"+side], "none"), " ")
		lines[i] = lineWeight(width != "", length(width))
	}
	return lines
}

func odfParagraph(style Properties) Properties {
	spacing := style["paragraph line-height"]
	if strings.HasSuffix(spacing, "%") {
		spacing = percent(amount(spacing))
	} else {
		spacing = points(length(cmp.Or(spacing, style["paragraph line-height-at-least"])))
	}
	distance := func(name string) string { return points(length(style["paragraph "+name])) }
	return Properties{
		"style": unless(style["style"], "Standard"), "align": alignment(style["paragraph text-align"]), "line spacing": spacing,
		"space before": distance("margin-top"), "space after": distance("margin-bottom"),
		"left indent": distance("margin-left"), "right indent": distance("margin-right"), "first line indent": distance("text-indent"),
		"background": hexColour(style["paragraph background-color"]), "border": border(odfLines(style, "paragraph")),
		"keeps with next": flag(style["paragraph keep-with-next"] == "always"),
		"tab stops":       style["paragraph tab-stops"],
		"page break":      words(when(style["paragraph break-before"] == "page", "before"), when(style["paragraph break-after"] == "page", "after")),
	}
}

func (s *odfStyles) cellFormat(name string) string {
	style := s.of("table-cell", cmp.Or(name, "Default"))
	align := strings.NewReplacer("start", "left", "end", "right").Replace(style["paragraph text-align"])
	borderColour := ""
	for _, side := range sides {
		borderColour = cmp.Or(borderColour, ink(hexColour(style["table-cell border-"+side])))
	}
	return odfCharacters(style).with(Properties{
		"number format":  numberClass(odfNumberCode(s.others[style["data-style-name"]])),
		"background":     hexColour(style["table-cell background-color"]),
		"border":         border(odfLines(style, "table-cell")),
		"border colour":  borderColour,
		"unlocked":       flag(style["table-cell cell-protect"] == "none" || style["table-cell cell-protect"] == "formula-hidden"),
		"shrink":         flag(isTrue(style["table-cell shrink-to-fit"])),
		"align":          when(style["table-cell text-align-source"] != "value-type", align),
		"vertical align": unless(style["table-cell vertical-align"], "automatic", "bottom"),
		"wrap":           flag(style["table-cell wrap-option"] == "wrap"),
		"rotation":       unless(style["table-cell rotation-angle"], "0"),
		"indent":         points(length(style["paragraph margin-left"])),
	}).Pack()
}

// odfNumberCode writes a number style as a format code of the same class.
func odfNumberCode(style *markup.Element) string {
	code := when(style.Name() == "percentage-style", "%")
	for _, e := range style.All("*") {
		switch places, has := e.Lookup("decimal-places"); {
		case e.Name() == "number" && !has && style.Name() == "number-style":
			return ""
		case e.Name() == "number" || e.Name() == "scientific-number":
			zeros := func(count string) string { return strings.Repeat("0", min(whole(count), 30)) }
			code += when(isTrue(e.Get("grouping")), "#,") + "#" + zeros(e.Get("min-integer-digits")) + "." + zeros(places) +
				strings.Repeat(",", strings.Count(e.Get("display-factor"), "000")) + when(e.Name() != "number", "E+0")
		case e.Name() == "currency-symbol" || e.Name() == "text":
			code += `"` + e.Text() + `"`
		case e.Name() == "year":
			code += "yy" + when(e.Get("style") == "long", "yy")
		case e.Name() == "month":
			code += "m" + when(isTrue(e.Get("textual")), "mm")
		default:
			code += map[string]string{"day": "d", "day-of-week": "ddd ", "hours": "h", "seconds": "s", "fraction": "?/?", "text-content": "@"}[e.Name()]
		}
	}
	return code
}

// odfSettings indexes the settings directly below an element of settings.xml.
func odfSettings(parent *markup.Element) map[string]*markup.Element {
	return byAttribute(parent.All("config-item"), "name")
}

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
