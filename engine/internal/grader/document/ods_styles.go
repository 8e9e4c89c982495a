package document

import (
	"cmp"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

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
