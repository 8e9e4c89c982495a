package document

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// readOfCellStyles are the properties of a resolved style that cellStyle and the readers of sheets give by their meaning.
var readOfCellStyles = noiseOf([]noiseRow{{
	"text@font-weight,font-style,text-underline-style,text-underline-type,text-line-through-style,text-line-through-type,font-family,font-size,color,use-window-font-color,text-position " +
		"table-cell@background-color,shrink-to-fit,text-align-source,vertical-align,wrap-option,rotation-angle paragraph@text-align,margin-left " +
		"table@display,tab-color table-column@column-width,break-before table-row@row-height,use-optimal-row-height,break-before",
	"They are read.",
}})

// styleResidue is what is left of a resolved style. read, if it is not nil, has the properties that the caller knows.
func (r *reading) styleResidue(styles *odfStyles, family, name string, read *noise) Properties {
	found := Properties{}
	for key, value := range styles.of(family, name) {
		group, attribute, isProperty := strings.Cut(key, " ")
		isBorder := group == "table-cell" && attribute != "border-line-width" && strings.HasPrefix(attribute, "border") && strings.Count(attribute, "-") < 2
		isNoise := odsTable().coversElement("style", group)
		if !isProperty || IsResidue(key) || value == "" || isBorder || isNoise || read != nil && read.covers("", group, attribute, "") {
			continue
		}
		// A gradient or an arrow is defined elsewhere, under a name that the application made up.
		if other := styles.others[value]; other != nil && !strings.HasPrefix(attribute, "font") {
			value = words(other.Name(), oneLine(r.residue(odsTable(), nil, other).Pack()))
		}
		if value = plainValue(value); !odsTable().covers("", group+"-properties", attribute, value) {
			found["<"+key+">"] = shortened(value)
		}
	}
	r.spend(1 + len(found))
	// What is nested deeper than a property is not in the resolved style.
	style := styles.styles[[2]string{family, name}]
	for depth := 0; style != nil && depth < MaxDepth; depth++ {
		for _, group := range style.Children() {
			if strings.HasSuffix(group.Name(), "-properties") {
				found = r.residue(odsTable(), nil, withoutNoise(odsTable(), group)...).with(found)
			}
		}
		parent := style.Get("parent-style-name")
		if style = nil; parent != "" {
			style = styles.styles[[2]string{family, parent}]
		}
	}
	return found
}

// withoutNoise lists the children of an element that are not noise as a whole.
func withoutNoise(table *noise, parent *markup.Element) (children []*markup.Element) {
	for _, child := range parent.Children() {
		if !table.coversElement(parent.Name(), child.Name()) {
			children = append(children, child)
		}
	}
	return children
}

// styledResidue is the residue of an element, with that of the styles which it and its descendants name.
func (r *reading) styledResidue(styles *odfStyles, root *markup.Element, read *noise) Properties {
	found := Properties{}
	var visit func(e *markup.Element)
	visit = func(e *markup.Element) {
		families := []string{map[string]string{"span": "text", "p": "paragraph"}[e.Name()], "chart", "graphic"}
		for _, family := range families {
			name := e.Peek("style-name")
			if name == "" || styles.styles[[2]string{family, name}] == nil {
				continue
			}
			own := r.styleResidue(styles, family, e.Get("style-name"), read)
			if resolved := styles.of(family, name); !isTrue(resolved["chart link-data-style-to-source"]) {
				code, unread := r.odfNumberCode(styles, resolved["data-style-name"])
				own["<numbers>"] = words(plainCode(sectionsOf(strings.ToLower(code))), unread)
			}
			for property, value := range prefixed(e.Name(), own) {
				found[property] = shortened(words(found[property], value))
			}
			break
		}
		for _, child := range e.Children() {
			if !child.IsTaken() {
				visit(child)
			}
		}
	}
	if root != nil {
		visit(root)
	}
	for property, value := range found {
		found[property] = unless(value, `""`)
	}
	return found.with(r.residue(odsTable(), nil, root))
}

func (r *reading) odsCellStyle(styles *odfStyles, name string) *cellStyle {
	name = cmp.Or(name, "Default")
	style := styles.of("table-cell", name)
	align := strings.NewReplacer("start", "left", "end", "right").Replace(style["paragraph text-align"])
	var lines [4]cellLine
	for i, side := range sides {
		const thinPoints, thickPoints = 0.75, 1.5
		line := strings.Fields(unless(style["table-cell border-"+side], "none"))
		width := length(pick(line, 0))
		kind := words(when(math.Abs(width-thinPoints) > 0.1, strconv.FormatFloat(math.Round(4*width)/4, 'f', 2, 64)+"pt"), unless(pick(line, 1), "solid"))
		lines[i] = cellLine{len(line) > 0, width >= thickPoints, kind, hexColour(pick(line, 2))}
	}
	look := odfCharacters(style).with(cellBorder(lines), Properties{
		"background":     hexColour(style["table-cell background-color"]),
		"unlocked":       flag(style["table-cell cell-protect"] == "none" || style["table-cell cell-protect"] == "formula-hidden"),
		"shrink":         flag(isTrue(style["table-cell shrink-to-fit"])),
		"align":          when(style["table-cell text-align-source"] != "value-type", align),
		"vertical align": unless(style["table-cell vertical-align"], "automatic", "bottom"),
		"wrap":           flag(style["table-cell wrap-option"] == "wrap"),
		"rotation":       unless(style["table-cell rotation-angle"], "0"),
		"indent":         points(length(style["paragraph margin-left"])),
	})
	code, unread := r.odfNumberCode(styles, style["data-style-name"])
	return newCellStyle(look.with(r.styleResidue(styles, "table-cell", name, readOfCellStyles())), code, unread)
}

// odfNumberCode writes a number style as a format code, and also gives what the code does not say.
func (r *reading) odfNumberCode(styles *odfStyles, name string) (code, unread string) {
	style := styles.others[name]
	if name == "" || style == nil {
		return "", ""
	}
	var sections []string
	used := []*markup.Element{style}
	usual := [][]string{1: {">=0"}, 2: {">0", "<0"}, 3: {">0", "<0", "=0"}}
	maps := style.All("map")
	for i, e := range maps[:min(len(maps), 3)] {
		condition, other := strings.TrimPrefix(e.Get("condition"), "value()"), styles.others[e.Get("apply-style-name")]
		sections = append(sections, when(condition != pick(pick(usual, len(maps)), i), "["+condition+"]")+odfNumberSection(other))
		used = append(used, other)
	}
	return strings.Join(append(sections, odfNumberSection(style)), ";"), oneLine(r.residue(odsTable(), nil, used...).Pack())
}

func odfNumberSection(style *markup.Element) string {
	var code strings.Builder
	for _, e := range style.Children() {
		isLong := e.Get("style") == "long"
		doubled := func(letters string) string { return letters + when(isLong, letters) }
		switch name := e.Know().Name(); name {
		case "number", "scientific-number":
			code.WriteString(odfDigits(e, style.Name() == "number-style"))
		case "text", "currency-symbol":
			code.WriteString(cmp.Or(when(style.Name() == "percentage-style" && strings.TrimSpace(e.Text()) == "%", "%"), `"`+strings.ReplaceAll(e.Text(), `"`, "'")+`"`))
		case "text-properties":
			colour := e.Get("color")
			code.WriteString(when(colour != "", "["+cmp.Or(when(colour == "#ffffff", "white"), colour)+"]"))
		case "month":
			code.WriteString(doubled("m") + when(isTrue(e.Get("textual")), "mm"))
		case "day-of-week":
			code.WriteString("ddd" + when(isLong, "d") + " ")
		case "year", "day", "hours", "minutes", "seconds":
			code.WriteString(doubled(name[:1] + when(name == "year", "y")))
		case "map", "fill-character":
			e.Text()
		default:
			code.WriteString(cmp.Or(map[string]string{"fraction": "?/?", "text-content": "@", "am-pm": "am/pm", "boolean": "general"}[name], "general"+`"`+name+`"`))
		}
	}
	return cmp.Or(code.String(), when(style != nil, `""`))
}

func odfDigits(e *markup.Element, mayBeGeneral bool) string {
	places, hasPlaces := e.Lookup("decimal-places")
	integers, needed := e.Get("min-integer-digits"), cmp.Or(e.Get("min-decimal-places"), places)
	if !hasPlaces && mayBeGeneral && e.Name() == "number" {
		return "general"
	} else if !hasPlaces {
		// LibreOffice then shows all the decimals that a value has.
		places = "15"
	}
	repeat := func(digit string, count int) string { return strings.Repeat(digit, min(max(count, 0), 30)) }
	return when(isTrue(e.Get("grouping")), "#,") + "#" + repeat("0", whole(integers)) + "." + repeat("0", whole(needed)) + repeat("#", whole(places)-whole(needed)) +
		strings.Repeat(",", strings.Count(e.Get("display-factor"), "000")) + when(e.Name() != "number", "E+0")
}
