package document

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

func (r *reading) gnumeric(data []byte) []*Node {
	var sheets []*Node
	rows := map[int]map[int]*Node{}
	shared := map[string]sharedFormula{}
	root := r.looseXML(data,
		markup.Visitor{Name: "Cell", Visit: func(e *markup.Element) {
			r.spend(1)
			column, row := whole(e.Get("Col"))+1, whole(e.Get("Row"))+1
			if cell := r.gnumericCell(e, column, row, shared); cell.Value != "" || cell.Formula != "" {
				if rows[row] == nil {
					rows[row] = map[int]*Node{}
				}
				rows[row][column] = cell
			}
		}},
		markup.Visitor{Name: "Sheet", Visit: func(e *markup.Element) {
			sheets = append(sheets, r.gnumericSheet(e, rows))
			clear(rows)
		}},
	)
	if root.Name() != "Workbook" {
		fail("it lacks a part that its format needs")
	}
	names := Properties{}
	for _, e := range root.All("Names/Name") {
		names[e.At("name").Content()] = reference(e.At("value").Content())
	}
	// A picture's bytes are kept here, after the sheets, or else in its own object.
	var pictures []string
	for _, e := range root.All("GODoc/GOImage") {
		pictures = append(pictures, digest([]byte(e.Content())))
	}
	slices.Sort(pictures)
	return workbook(sheets, names, fact("pictures", words(pictures...)))
}

func (r *reading) gnumericCell(e *markup.Element, column, row int, shared map[string]sharedFormula) *Node {
	cell := &Node{Kind: Cell, Name: ColumnName(column), Value: e.Text()}
	_, hasResult := e.Lookup("Value")
	if id := e.Get("ExprID"); id != "" || strings.HasPrefix(e.Text(), "=") && (hasResult || e.Get("ValueType") == "") {
		text := strings.TrimPrefix(e.Text(), "=")
		if text == "" {
			text = shared[id].at(column, row)
		} else {
			shared[id] = sharedFormula{text, column, row}
		}
		cell.Value, cell.Formula = e.Get("Value"), r.formula(text)
	}
	cell.Type = when(cell.Value != "", map[string]string{"20": Literal, "30": Number, "40": Number, "50": Literal}[e.Get("ValueType")])
	return cell
}

func (r *reading) gnumericSheet(e *markup.Element, rows map[int]map[int]*Node) *Node {
	s := r.newSheet()
	numbers := slices.Sorted(maps.Keys(rows))
	for _, region := range e.All("Styles/StyleRegion") {
		left, right := whole(region.Get("startCol"))+1, whole(region.Get("endCol"))+1
		top, bottom := whole(region.Get("startRow"))+1, whole(region.Get("endRow"))+1
		format := gnumericFormat(region.At("Style"))
		for _, rule := range region.All("Style/Validation") {
			s.noteRule("validation", r.gnumericRule(rule), left, top, right, bottom)
		}
		for _, rule := range region.All("Style/Condition") {
			look := words(rule.At("Style").Get("Fore"), rule.At("Style").Get("Back"))
			s.noteRule("conditional format", words(r.gnumericRule(rule), look), left, top, right, bottom)
		}
		if right-left < longRun && bottom-top < longRun {
			r.spend(max(right-left+1, 0) * max(bottom-top+1, 0))
			for row := top; row <= bottom; row++ {
				for column := left; column <= right; column++ {
					if cell := rows[row][column]; cell != nil {
						cell.Format = format
					} else {
						s.setBlank(ColumnName(column)+strconv.Itoa(row), format)
					}
				}
			}
			continue
		}
		for at, _ := slices.BinarySearch(numbers, top); at < len(numbers) && numbers[at] <= bottom; at++ {
			r.spend(1)
			for column, cell := range rows[numbers[at]] {
				if left <= column && column <= right {
					cell.Format = format
				}
			}
		}
	}
	for _, number := range numbers {
		var cells []*Node
		for _, column := range slices.Sorted(maps.Keys(rows[number])) {
			cells = append(cells, rows[number][column])
		}
		s.setRows(number, 1, cells)
	}
	s.gnumericLayout(e)
	return s.node(e.At("Name").Content())
}

func (r *reading) gnumericRule(e *markup.Element) string {
	return words(e.Get("Type"), e.Get("Operator"), r.formula(e.At("Expression0").Content()), r.formula(e.At("Expression1").Content()))
}

func (s *sheet) gnumericLayout(e *markup.Element) {
	for _, info := range slices.Concat(e.All("Cols/ColInfo"), e.All("Rows/RowInfo")) {
		first := whole(info.Get("No")) + 1
		last := first + whole(cmp.Or(info.Get("Count"), "1")) - 1
		hidden, label := &s.hiddenRows, func(row int) string { return "height of row " + strconv.Itoa(row) }
		if info.Name() == "ColInfo" {
			hidden, label = &s.hiddenColumns, func(column int) string { return "width of " + ColumnName(column) }
		}
		if isTrue(info.Get("Hidden")) {
			*hidden = append(*hidden, [2]int{first, last})
		}
		for at := first; isTrue(info.Get("HardSize")) && last-first < longRun && at <= last; at++ {
			s.noteSize(label(at), amount(info.Get("Unit")))
		}
	}
	for _, merge := range e.All("MergedRegions/Merge") {
		s.merged = append(s.merged, merge.Content())
	}
	s.note("hidden", flag(strings.HasSuffix(e.Get("Visibility"), "HIDDEN")))
	s.note("frozen at", e.At("SheetLayout/FreezePanes").Get("UnfrozenTopLeft"))
	s.note("filter", e.At("Filters/Filter").Get("Area"))
	s.note("zoom", when(s.requires("view"), e.At("Zoom").Content()))
	for _, object := range e.All("Objects/*") {
		if object.Name() == "CellComment" {
			s.note("comment on "+object.Get("ObjectBound"), object.Get("Text"))
			continue
		}
		var kinds []string
		for _, part := range object.Anywhere("GogObject") {
			if settings := byAttribute(part.All("property"), "name"); part.Get("role") == "Plot" {
				kinds = append(kinds, part.Get("type"), settings["type"].Content(), when(settings["horizontal"].Content() == "TRUE", "horizontal"))
			}
		}
		picture := when(object.At("Content") != nil, digest([]byte(object.At("Content").Content())))
		definition := words(object.Name(), words(kinds...), reference(contents(object.Anywhere("dimension"), ", ")), picture)
		s.objects = append(s.objects, &Node{Kind: "object", Value: definition})
	}
}

func gnumericFormat(style *markup.Element) string {
	font := style.At("Font")
	var sides []string
	for _, side := range []string{"Top", "Right", "Bottom", "Left"} {
		sides = append(sides, when(whole(style.At("StyleBorder/"+side).Get("Style")) > 0, strings.ToLower(side)))
	}
	return Properties{
		"bold": flag(isTrue(font.Get("Bold"))), "italic": flag(isTrue(font.Get("Italic"))),
		"underline": flag(whole(font.Get("Underline")) > 0), "strike": flag(isTrue(font.Get("StrikeThrough"))),
		"font": font.Content(), "size": points(amount(font.Get("Unit"))), "colour": ink(gnumericColour(style.Get("Fore"))),
		"background":     when(whole(style.Get("Shade")) > 0, gnumericColour(style.Get("Back"))),
		"number format":  numberClass(style.Get("Format")),
		"border":         words(sides...),
		"align":          unless(strings.ToLower(strings.TrimPrefix(style.Get("HAlign"), "GNM_HALIGN_")), "general"),
		"vertical align": unless(strings.ToLower(strings.TrimPrefix(style.Get("VAlign"), "GNM_VALIGN_")), "bottom"),
		"wrap":           flag(isTrue(style.Get("WrapText"))),
	}.Pack()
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
