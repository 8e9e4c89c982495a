package document

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

func (r *reading) gnumeric(data []byte) []*Node {
	var sheets []*Node
	rows := map[int]map[int]*Node{}
	shared := map[string]sharedFormula{}
	root := parseXML(bytes.NewReader(data), map[string]func(*element){
		"Cell": func(e *element) {
			r.spend(1)
			column, row := whole(e.get("Col"))+1, whole(e.get("Row"))+1
			if cell := r.gnumericCell(e, column, row, shared); cell.Value != "" || cell.Formula != "" {
				if rows[row] == nil {
					rows[row] = map[int]*Node{}
				}
				rows[row][column] = cell
			}
		},
		"Sheet": func(e *element) {
			sheets = append(sheets, r.gnumericSheet(e, rows))
			clear(rows)
		},
	})
	if root.tag != "Workbook" {
		fail("it lacks a part that its format needs")
	}
	names := Properties{}
	for _, e := range root.all("Names/Name") {
		names[e.at("name").content()] = reference(e.at("value").content())
	}
	// A picture's bytes are kept here, after the sheets, or else in its own object.
	var pictures []string
	for _, e := range root.all("GODoc/GOImage") {
		pictures = append(pictures, digest([]byte(e.content())))
	}
	slices.Sort(pictures)
	return workbook(sheets, names, fact("pictures", words(pictures...)))
}

func (r *reading) gnumericCell(e *element, column, row int, shared map[string]sharedFormula) *Node {
	cell := &Node{Kind: Cell, Name: ColumnName(column), Value: e.text}
	_, hasResult := e.lookup("Value")
	if id := e.get("ExprID"); id != "" || strings.HasPrefix(e.text, "=") && (hasResult || e.get("ValueType") == "") {
		text := strings.TrimPrefix(e.text, "=")
		if text == "" {
			text = shared[id].at(column, row)
		} else {
			shared[id] = sharedFormula{text, column, row}
		}
		cell.Value, cell.Formula = e.get("Value"), r.formula(text)
	}
	cell.Type = when(cell.Value != "", map[string]string{"20": Literal, "30": Number, "40": Number, "50": Literal}[e.get("ValueType")])
	return cell
}

func (r *reading) gnumericSheet(e *element, rows map[int]map[int]*Node) *Node {
	s := r.newSheet()
	numbers := slices.Sorted(maps.Keys(rows))
	for _, region := range e.all("Styles/StyleRegion") {
		left, right := whole(region.get("startCol"))+1, whole(region.get("endCol"))+1
		top, bottom := whole(region.get("startRow"))+1, whole(region.get("endRow"))+1
		format := gnumericFormat(region.at("Style"))
		for _, rule := range region.all("Style/Validation") {
			s.noteRule("validation", r.gnumericRule(rule), left, top, right, bottom)
		}
		for _, rule := range region.all("Style/Condition") {
			look := words(rule.at("Style").get("Fore"), rule.at("Style").get("Back"))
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
	return s.node(e.at("Name").content())
}

func (r *reading) gnumericRule(e *element) string {
	return words(e.get("Type"), e.get("Operator"), r.formula(e.at("Expression0").content()), r.formula(e.at("Expression1").content()))
}

func (s *sheet) gnumericLayout(e *element) {
	for _, info := range slices.Concat(e.all("Cols/ColInfo"), e.all("Rows/RowInfo")) {
		first := whole(info.get("No")) + 1
		last := first + whole(cmp.Or(info.get("Count"), "1")) - 1
		hidden, label := &s.hiddenRows, func(row int) string { return "height of row " + strconv.Itoa(row) }
		if info.tag == "ColInfo" {
			hidden, label = &s.hiddenColumns, func(column int) string { return "width of " + ColumnName(column) }
		}
		if isTrue(info.get("Hidden")) {
			*hidden = append(*hidden, [2]int{first, last})
		}
		for at := first; isTrue(info.get("HardSize")) && last-first < longRun && at <= last; at++ {
			s.noteSize(label(at), amount(info.get("Unit")))
		}
	}
	for _, merge := range e.all("MergedRegions/Merge") {
		s.merged = append(s.merged, merge.content())
	}
	s.note("hidden", flag(strings.HasSuffix(e.get("Visibility"), "HIDDEN")))
	s.note("frozen at", e.at("SheetLayout/FreezePanes").get("UnfrozenTopLeft"))
	s.note("filter", e.at("Filters/Filter").get("Area"))
	s.note("zoom", when(s.requires("view"), e.at("Zoom").content()))
	for _, object := range e.all("Objects/*") {
		if object.tag == "CellComment" {
			s.note("comment on "+object.get("ObjectBound"), object.get("Text"))
			continue
		}
		var kinds []string
		for _, part := range object.anywhere("GogObject") {
			if settings := byAttribute(part.all("property"), "name"); part.get("role") == "Plot" {
				kinds = append(kinds, part.get("type"), settings["type"].content(), when(settings["horizontal"].content() == "TRUE", "horizontal"))
			}
		}
		picture := when(object.at("Content") != nil, digest([]byte(object.at("Content").content())))
		definition := words(object.tag, words(kinds...), reference(contents(object.anywhere("dimension"), ", ")), picture)
		s.objects = append(s.objects, &Node{Kind: "object", Value: definition})
	}
}

func gnumericFormat(style *element) string {
	font := style.at("Font")
	var sides []string
	for _, side := range []string{"Top", "Right", "Bottom", "Left"} {
		sides = append(sides, when(whole(style.at("StyleBorder/"+side).get("Style")) > 0, strings.ToLower(side)))
	}
	return Properties{
		"bold": flag(isTrue(font.get("Bold"))), "italic": flag(isTrue(font.get("Italic"))),
		"underline": flag(whole(font.get("Underline")) > 0), "strike": flag(isTrue(font.get("StrikeThrough"))),
		"font": font.content(), "size": points(amount(font.get("Unit"))), "colour": ink(gnumericColour(style.get("Fore"))),
		"background":     when(whole(style.get("Shade")) > 0, gnumericColour(style.get("Back"))),
		"number format":  numberClass(style.get("Format")),
		"border":         words(sides...),
		"align":          unless(strings.ToLower(strings.TrimPrefix(style.get("HAlign"), "GNM_HALIGN_")), "general"),
		"vertical align": unless(strings.ToLower(strings.TrimPrefix(style.get("VAlign"), "GNM_VALIGN_")), "bottom"),
		"wrap":           flag(isTrue(style.get("WrapText"))),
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
