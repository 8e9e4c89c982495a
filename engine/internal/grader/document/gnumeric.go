package document

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

type gnumericReader struct {
	*reading
	// These belong to the sheet that is being read. A cell's Format has only what the cell itself says, until its style is known.
	rows   map[int]map[int]*Node
	shared map[string]sharedFormula
}

func (r *reading) gnumeric(data []byte) []*Node {
	var sheets []*Node
	g := &gnumericReader{r, map[int]map[int]*Node{}, map[string]sharedFormula{}}
	root := r.looseXML(data,
		markup.Visitor{Name: "Cell", Visit: g.cell},
		markup.Visitor{Name: "Sheet", Visit: func(e *markup.Element) {
			sheets = append(sheets, g.sheet(e))
			clear(g.rows)
		}},
	)
	if root.Name() != "Workbook" {
		fail("it lacks a part that its format needs")
	}
	// A picture's bytes are kept here, after the sheets, or else in its own object.
	var pictures []string
	for _, e := range root.All("GODoc/GOImage") {
		pictures = append(pictures, digest([]byte(e.Take().Content())))
	}
	slices.Sort(pictures)
	settings := Properties{}
	for _, e := range root.All("Attributes/Attribute") {
		settings["<"+withoutEquals(e.At("name").Text())+">"] = e.At("value").Text()
	}
	names := g.names(root)
	other := &Node{Kind: "part", Name: "other", Format: settings.with(g.left(root)).Pack()}
	return workbook(sheets, names, fact("pictures", words(pictures...)), other)
}

func (g *gnumericReader) left(elements ...*markup.Element) Properties {
	return g.residue(gnumericTable(), nil, elements...)
}

func (g *gnumericReader) names(parent *markup.Element) map[string]*Node {
	names, title := map[string]*Node{}, `"`+parent.At("Name").Content()+`"`
	for _, e := range parent.All("Names/Name") {
		// Gnumeric gives every sheet a name for its title, and one for a print area that may not be set.
		if name, value := e.Take().At("name").Content(), e.At("value").Content(); name+value != "Sheet_Title"+title && name+value != "Print_Area#REF!" {
			names[name] = definedName(name, reference(value), g.left(e))
		}
	}
	return names
}

func (g *gnumericReader) cell(e *markup.Element) {
	g.spend(1)
	column, row := whole(e.Get("Col"))+1, whole(e.Get("Row"))+1
	cell := &Node{Kind: Cell, Name: ColumnName(column), Value: e.Text()}
	_, hasResult := e.Lookup("Value")
	if id := e.Get("ExprID"); id != "" || strings.HasPrefix(e.Text(), "=") && (hasResult || e.Get("ValueType") == "") {
		text := strings.TrimPrefix(e.Text(), "=")
		if text == "" {
			g.spendBytes(uint64(len(g.shared[id].text)))
			text = g.shared[id].at(column, row)
		} else {
			g.shared[id] = sharedFormula{text, column, row}
		}
		cell.Value, cell.Formula = e.Get("Value"), g.formula(text)
	}
	if cell.Formula == "" && e.Get("ValueType") == "" {
		addFormat(cell, Properties{"<no type>": "present"})
	}
	cell.Type = when(cell.Value != "", map[string]string{"20": Literal, "30": Number, "40": Number, "50": Literal}[e.Get("ValueType")])
	if across := e.Get("Cols"); across != "" {
		asArray(cell, whole(across), whole(e.Get("Rows")))
	}
	// A value keeps the format that it was typed in, and a text the look of its pieces.
	if typed := e.Get("ValueFormat"); typed != "" {
		addFormat(cell, Properties{cmp.Or(when(strings.HasPrefix(typed, "@["), "pieces"), NumberCode): typed})
	}
	if !e.IsConsumed() {
		addFormat(cell, g.left(e))
	}
	if cell.Value == "" && cell.Formula == "" {
		return
	} else if g.rows[row] == nil {
		g.rows[row] = map[int]*Node{}
	}
	g.rows[row][column] = cell
}

func (g *gnumericReader) sheet(e *markup.Element) *Node {
	s := g.newSheet()
	numbers := slices.Sorted(maps.Keys(g.rows))
	var styled uint
	for _, region := range e.All("Styles/StyleRegion") {
		styled += g.region(s, region, numbers)
	}
	// Gnumeric's regions tile a sheet, whose sides are powers of two.
	s.note("styles that overlap or leave a gap", flag(bits.OnesCount(styled) > 1))
	for _, number := range numbers {
		var cells []Node
		for _, column := range slices.Sorted(maps.Keys(g.rows[number])) {
			cells = append(cells, *g.rows[number][column])
		}
		s.setRows(number, 1, cells)
	}
	g.layout(s, e)
	for _, object := range e.All("Objects/*") {
		g.object(s, object)
	}
	for _, name := range g.names(e) {
		s.parts[name.Name] = name
	}
	name := e.At("Name").Content()
	s.parts["paper"] = &Node{Kind: "paper", Name: "paper", Format: g.left(e.At("PrintInformation")).Pack()}
	s.residue = g.left(e)
	return s.node(name)
}

// region gives a style to the cells of an area, and counts them. numbers lists the rows that have cells.
func (g *gnumericReader) region(s *sheet, region *markup.Element, numbers []int) (cells uint) {
	left, right := whole(region.Get("startCol"))+1, whole(region.Get("endCol"))+1
	top, bottom := whole(region.Get("startRow"))+1, whole(region.Get("endRow"))+1
	if slices.ContainsFunc([]string{"startCol", "endCol", "startRow", "endRow"}, func(edge string) bool { return region.Get(edge) == "" }) {
		s.note("style without an edge", ColumnName(left)+strconv.Itoa(top))
	}
	for tag, kind := range map[string]string{"Validation": "validation", "Condition": "conditional format", "HyperLink": "link", "InputMessage": "prompt"} {
		for _, e := range region.All("Style/" + tag) {
			definition := words(e.Get("Type"), e.Get("Operator"), g.formula(e.At("Expression0").Content()), g.formula(e.At("Expression1").Content()))
			s.noteRule(rule{kind, definition, g.left(e).Pack()}, left, top, right, bottom)
		}
	}
	code := region.At("Style").Get("Format")
	look := gnumericLook(region.At("Style")).with(g.left(region))
	styles := map[string]*cellStyle{"": newCellStyle(look, code, "")}
	for at, _ := slices.BinarySearch(numbers, top); at < len(numbers) && numbers[at] <= bottom; at++ {
		g.spendBytes(uint64(1 + len(g.rows[numbers[at]])/16))
		for column, cell := range g.rows[numbers[at]] {
			if column < left || right < column {
				continue
			} else if cell.Format == "" {
				cell.Format = styles[""].of(cell)
				continue
			}
			own := Unpack(cell.Format)
			typed := when(code == "General", own[NumberCode])
			if styles[typed] == nil {
				styles[typed] = newCellStyle(look, typed, "")
			}
			delete(own, NumberCode)
			cell.Format = Unpack(styles[typed].of(cell)).with(own).Pack()
		}
	}
	switch format := styles[""].format; {
	case bottom-top >= longRun:
		s.setBand(s.columnBands, left, min(right, lastBandColumn), format)
	case right-left >= longRun:
		s.setBand(s.rowBands, top, bottom, format)
	default:
		g.spend(max(right-left+1, 0) * max(bottom-top+1, 0))
		for row := top; row <= bottom; row++ {
			for column := left; column <= right; column++ {
				if g.rows[row][column] == nil {
					s.setBlank(ColumnName(column)+strconv.Itoa(row), format)
				}
			}
		}
	}
	return uint((right - left + 1) * (bottom - top + 1))
}

func (g *gnumericReader) layout(s *sheet, e *markup.Element) {
	g.lines(s, e.At("Cols"), "columns", "width of ", ColumnName, &s.widths, &s.hiddenColumns, &s.groupedColumns)
	g.lines(s, e.At("Rows"), "rows", "height of row ", strconv.Itoa, &s.heights, &s.hiddenRows, &s.groupedRows)
	for _, merge := range e.All("MergedRegions/Merge") {
		s.merged = append(s.merged, merge.Content())
	}
	s.note("hidden", flag(strings.HasSuffix(e.Get("Visibility"), "HIDDEN")))
	s.note("frozen at", e.At("SheetLayout/FreezePanes").Get("UnfrozenTopLeft"))
	for _, filter := range e.All("Filters/Filter") {
		s.noteWith("filter", filter.Get("Area"), g.left(filter))
	}
	s.note("zoom", when(s.requires("view"), e.At("Zoom").Content()))
}

// lines reads the list of a sheet's columns or of its rows.
func (g *gnumericReader) lines(s *sheet, list *markup.Element, kind, sizePrefix string, label func(int) string, sizes *ruler, hidden, grouped *[][2]int) {
	sizes.usual = amount(list.Get("DefaultSizePts"))
	s.noteUsualSize("size of other "+kind, sizes.usual)
	for _, info := range list.Children() {
		first, size := whole(info.Get("No"))+1, amount(info.Get("Unit"))
		last := first + whole(cmp.Or(info.Get("Count"), "1")) - 1
		sizes.set(first, last, size)
		if isTrue(info.Get("Hidden")) {
			*hidden = append(*hidden, [2]int{first, last})
		}
		s.group(grouped, kind, first, last, whole(info.Get("OutlineLevel")))
		s.noteUsualSize("size of other "+kind, size)
		for at := first; isTrue(info.Get("HardSize")) && last-first < longRun && at <= last; at++ {
			s.noteSize(sizePrefix+label(at), size)
		}
	}
}

func (g *gnumericReader) object(s *sheet, e *markup.Element) {
	area, offsets := e.Get("ObjectBound"), strings.Fields(e.Get("ObjectOffset"))
	if e.Name() == "CellComment" {
		s.noteWith("comment on "+area, e.Get("Text"), g.left(e))
		return
	}
	var kinds []string
	for _, part := range e.Anywhere("GogObject") {
		if part.Peek("role") == "Plot" {
			kinds = append(kinds, part.Peek("type"))
		}
	}
	picture := when(e.At("Content") != nil, digest([]byte(e.At("Content").Content())))
	object := &Node{Kind: "object", Value: words(e.Name(), words(kinds...), reference(contents(e.Anywhere("dimension"), ", ")), picture)}
	// The offsets are shares of their cells.
	corner := func(column, row int, across, down string) gridPoint {
		cell := s.boxBetween(gridPoint{column: column, row: row}, gridPoint{column: column + 1, row: row + 1})
		return gridPoint{column, row, amount(across) * cell.width, amount(down) * cell.height}
	}
	left, top, right, bottom := corners(area)
	from, to := corner(left, top, pick(offsets, 0), pick(offsets, 1)), corner(right, bottom, pick(offsets, 2), pick(offsets, 3))
	s.placeObject(object, s.boxBetween(from, to), from, to, g.left(e))
}

func gnumericLook(style *markup.Element) Properties {
	font, shade := style.At("Font"), whole(style.Get("Shade"))
	var lines [4]cellLine
	for i, side := range []string{"Top", "Right", "Bottom", "Left"} {
		line := style.At("StyleBorder/" + side)
		kind := unless(line.Get("Style"), "0")
		lines[i] = cellLine{kind != "", kind == "2" || kind == "5", unless(kind, "1"), gnumericColour(line.Get("Color"))}
	}
	back, pattern := gnumericColour(style.Get("Back")), gnumericColour(style.Get("PatternColor"))
	underline, script := style.At("Font").Get("Underline"), font.Get("Script")
	return cellBorder(lines).with(Properties{
		"bold": flag(isTrue(font.Get("Bold"))), "italic": flag(isTrue(font.Get("Italic"))),
		"underline": cmp.Or(when(underline == "1", "true"), unless(underline, "0")), "strike": flag(isTrue(font.Get("StrikeThrough"))),
		"font": font.Content(), "size": points(amount(font.Get("Unit"))), "colour": ink(gnumericColour(style.Get("Fore"))),
		"position":       when(script == "1", "superscript") + when(script == "-1", "subscript"),
		"background":     when(shade > 0, back),
		"pattern":        when(shade > 1, strconv.Itoa(shade)+" "+pattern),
		"align":          unless(strings.ToLower(strings.TrimPrefix(style.Get("HAlign"), "GNM_HALIGN_")), "general"),
		"vertical align": unless(strings.ToLower(strings.TrimPrefix(style.Get("VAlign"), "GNM_VALIGN_")), "bottom"),
		"wrap":           flag(isTrue(style.Get("WrapText"))), "shrink": flag(isTrue(style.Get("ShrinkToFit"))),
		"rotation": unless(style.Get("Rotation"), "0"), "indent": unless(style.Get("Indent"), "0"),
		"unlocked": flag(style.Get("Locked") == "0"),
	})
}

// gnumericColour reads three channels of 16 bits, such as FFFF:8080:0.
func gnumericColour(written string) string {
	channels := strings.Split(written, ":")
	colour := ""
	for i := range 3 {
		colour += fmt.Sprintf("%04s", pick(channels, i))[:2]
	}
	return hexColour(colour)
}
