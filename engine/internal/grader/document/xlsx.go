package document

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

type xlsxReader struct {
	*archive
	styles  xlsxStyles
	strings []string
	runs    map[int][]run // of the shared strings that have formatting of their own
}

func (r *reading) xlsx(data []byte) []*Node {
	x := &xlsxReader{archive: r.open(data), runs: map[int][]run{}}
	main := x.relationsOf("").one("officeDocument")
	book, related := x.required(main), x.relationsOf(main)
	if book.Name() != "workbook" {
		fail("it lacks a part that its format needs")
	}
	x.styles = readXLSXStyles(x.part(related.one("styles")), readTheme(x.part(related.one("theme"))))
	if part := related.one("sharedStrings"); x.members[part] != nil {
		x.required(part, markup.Visitor{Name: "si", Visit: x.addString})
	}
	var sheets []*Node
	for _, entry := range book.All("sheets/sheet") {
		s := x.sheet(related.byID(entry.Get("r:id")))
		s.note("hidden", flag(unless(entry.Get("state"), "visible") != ""))
		sheets = append(sheets, s.node(entry.Get("name")))
	}
	names := Properties{}
	for _, e := range book.All("definedNames/definedName") {
		if name := e.Get("name"); name != "_xlnm._FilterDatabase" {
			names[words(name, e.Get("localSheetId"))] = reference(e.Content())
		}
	}
	active := fact("active sheet", when(r.requires("view"), strconv.Itoa(whole(book.At("bookViews/workbookView").Get("activeTab"))+1)))
	return workbook(sheets, names, append(x.officeMetadata(), active)...)
}

func (x *xlsxReader) addString(e *markup.Element) {
	if runs := x.styles.runs(e); runs != nil {
		x.spend(len(runs))
		x.runs[len(x.strings)] = runs
	}
	x.strings = append(x.strings, xlsxText(e))
}

var xlsxEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x00[0-9A-Fa-f]{2}_`) })

// xlsxText leaves out the phonetic hints beside a text.
func xlsxText(e *markup.Element) string {
	text := e.At("t").Content() + contents(e.All("r/t"), "")
	if !strings.Contains(text, "_x00") {
		return text
	}
	return withLF(xlsxEscape().ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 8)
		return string(rune(code))
	}))
}

func (x *xlsxReader) sheet(part string) *sheet {
	s := x.newSheet()
	shared := map[string]sharedFormula{}
	number := 0
	root := x.required(part, markup.Visitor{Name: "row", Visit: func(row *markup.Element) {
		// A drawing's anchor has an element of this name too, with nothing but text.
		if len(row.Attributes())+len(row.Children()) > 0 || row.Text() == "" {
			number = cmp.Or(whole(row.Get("r")), number+1)
			x.row(s, row, number, shared)
		}
	}})
	related := x.relationsOf(part)
	x.layout(s, root)
	s.xlsxPrinting(root)
	x.rules(s, root)
	x.attachments(s, root, related)
	for _, part := range related.ofKind("pivotTable") {
		x.pivot(s, part)
	}
	return s
}

func (x *xlsxReader) row(s *sheet, row *markup.Element, number int, shared map[string]sharedFormula) {
	if isTrue(row.Get("hidden")) {
		s.hiddenRows = append(s.hiddenRows, [2]int{number, number})
	}
	if whole(row.Get("outlineLevel")) > 0 {
		s.groupedRows = append(s.groupedRows, [2]int{number, number})
	}
	if isTrue(row.Get("customHeight")) {
		s.noteSize("height of row "+strconv.Itoa(number), amount(row.Get("ht")))
	}
	// One allocation holds all the cells of a row.
	nodes := make([]Node, len(row.Children()))
	cells := make([]*Node, 0, len(nodes))
	var blanks []*Node
	letters := ""
	for i, c := range row.Children() {
		letters = columnLetters(c.Get("r"), letters)
		cell := &nodes[i]
		cell.Kind, cell.Name, cell.Format = Cell, letters, pick(x.styles.cells, whole(c.Get("s")))
		var runs []run
		for _, e := range c.Children() {
			switch e.Name() {
			case "v":
				cell.Value = e.Text()
			case "is":
				cell.Value, runs = xlsxText(e), x.styles.runs(e)
			case "f":
				text := e.Text()
				if id, isShared := e.Lookup("si"); isShared && text != "" {
					shared[id] = sharedFormula{text, ColumnNumber(letters), number}
				} else if isShared {
					text = shared[id].at(ColumnNumber(letters), number)
				}
				cell.Formula = x.formula(text)
			}
		}
		switch kind := c.Get("t"); {
		case cell.Value == "":
		case kind == "s":
			index := whole(cell.Value)
			cell.Value, runs = pick(x.strings, index), x.runs[index]
		case kind == "" || kind == "n":
			cell.Type = Number
		case kind == "b":
			cell.Type, cell.Value = Literal, strconv.FormatBool(isTrue(cell.Value))
		case kind == "e" || kind == "d":
			cell.Type = Literal
		}
		// LibreOffice writes a logical constant as a call.
		if cell.Formula == "TRUE()" || cell.Formula == "FALSE()" {
			cell.Type, cell.Value, cell.Formula = Literal, strconv.FormatBool(cell.Formula == "TRUE()"), ""
		}
		if runs != nil && cell.Value != "" {
			cell.Format = x.withRuns(cell.Format, runs)
		}
		if cell.Value != "" || cell.Formula != "" {
			cells = append(cells, cell)
		} else {
			blanks = append(blanks, cell)
		}
	}
	s.setRows(number, 1, cells)
	if len(blanks) <= longRun {
		for _, blank := range blanks {
			s.setBlank(blank.Name+strconv.Itoa(number), blank.Format)
		}
	}
}

// columnLetters reads a reference such as C151. A cell without one follows the cell before it.
func columnLetters(reference, before string) string {
	if reference == "" {
		return ColumnName(ColumnNumber(before) + 1)
	}
	for reference != "" && isDigit(reference[len(reference)-1]) {
		reference = reference[:len(reference)-1]
	}
	if reference == "" {
		fail("it has a cell without a column")
	}
	return reference
}

func (x *xlsxReader) layout(s *sheet, root *markup.Element) {
	for _, e := range root.All("cols/col") {
		first, last := whole(e.Get("min")), whole(e.Get("max"))
		if isTrue(e.Get("hidden")) {
			s.hiddenColumns = append(s.hiddenColumns, [2]int{first, last})
		}
		if whole(e.Get("outlineLevel")) > 0 {
			s.groupedColumns = append(s.groupedColumns, [2]int{first, last})
		}
		for column := first; isTrue(e.Get("customWidth")) && last-first < longRun && column <= last; column++ {
			const pointsPerCharacter = 5.25
			s.noteSize("width of "+ColumnName(column), amount(e.Get("width"))*pointsPerCharacter)
		}
	}
	for _, e := range root.All("mergeCells/mergeCell") {
		s.merged = append(s.merged, e.Get("ref"))
	}
	view := root.At("sheetViews/sheetView")
	if pane := view.At("pane"); strings.HasPrefix(pane.Get("state"), "frozen") {
		s.note("frozen at", frozenAt(whole(pane.Get("xSplit")), whole(pane.Get("ySplit"))))
	}
	if x.requires("view") {
		s.note("zoom", cmp.Or(view.Get("zoomScale"), "100"))
		s.note("cursor", cmp.Or(pick(view.All("selection"), len(view.All("selection"))-1).Get("activeCell"), "A1"))
	}
	s.note("grid lines", when(!isTrue(cmp.Or(view.Get("showGridLines"), "1")), "hidden"))
	s.note("filter", root.At("autoFilter").Get("ref"))
	s.note("protected", flag(isTrue(root.At("sheetProtection").Get("sheet"))))
	s.note("tab colour", x.styles.colour(root.At("sheetPr/tabColor")))
}

// headerLook finds the codes for fonts in a header, and a last section that is empty.
var headerLook = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&"[^"]*"|&[0-9]+|&K.{6}|&[BIU]|(?:&[LCR])+$`) })

var paperSizes = map[string]string{"1": "Letter", "5": "Legal", "8": "A3", "9": "A4", "11": "A5"}

func (s *sheet) xlsxPrinting(root *markup.Element) {
	setup := root.At("pageSetup")
	s.note("orientation", when(setup.Get("orientation") == "landscape", "landscape"))
	if isTrue(root.At("sheetPr/pageSetUpPr").Get("fitToPage")) {
		s.noteScale(0, whole(cmp.Or(setup.Get("fitToWidth"), "1")), whole(cmp.Or(setup.Get("fitToHeight"), "1")))
	} else {
		s.noteScale(amount(setup.Get("scale")), 0, 0)
	}
	s.note("header", headerLook().ReplaceAllString(root.At("headerFooter/oddHeader").Content(), ""))
	s.note("footer", headerLook().ReplaceAllString(root.At("headerFooter/oddFooter").Content(), ""))
	for _, e := range root.All("rowBreaks/brk") {
		s.note("page break before row "+strconv.Itoa(whole(e.Get("id"))+1), "true")
	}
	for _, e := range root.All("colBreaks/brk") {
		s.note("page break before column "+ColumnName(whole(e.Get("id"))+1), "true")
	}
	const pointsPerInch = 72
	paper := Properties{"size": cmp.Or(paperSizes[setup.Get("paperSize")], setup.Get("paperSize"), AsStyled)}
	for _, side := range sides {
		inches, has := root.At("pageMargins").Lookup(side)
		paper["margin "+side] = cmp.Or(when(!has, AsStyled), millimetres(amount(inches)*pointsPerInch))
	}
	s.notePaper(paper)
}

func (x *xlsxReader) rules(s *sheet, root *markup.Element) {
	for _, e := range root.All("conditionalFormatting") {
		for _, rule := range e.All("cfRule") {
			look := ""
			if id, has := rule.Lookup("dxfId"); has {
				look = pick(x.styles.conditional, whole(id))
			}
			kind := rule.Get("type")
			s.note("conditional format on "+e.Get("sqref"), words(kind, when(kind == "cellIs", rule.Get("operator")), x.formula(contents(rule.All("formula"), ",")), look))
		}
	}
	for _, e := range root.All("dataValidations/dataValidation") {
		kind, operator := unless(e.Get("type"), "none"), cmp.Or(e.Get("operator"), "between")
		compares := kind != "list" && kind != "custom"
		second := when(compares && strings.HasSuffix(operator, "etween"), e.At("formula2").Content())
		definition := when(kind != "", words(kind, when(compares, operator), x.formula(e.At("formula1").Content()), x.formula(second)))
		for _, area := range strings.Fields(e.Get("sqref")) {
			start, _, _ := strings.Cut(area, ":")
			left, top := cellPosition(start)
			right, bottom := cellPosition(area)
			s.noteRule("validation", definition, left, top, right, bottom)
		}
	}
}

func (x *xlsxReader) attachments(s *sheet, root *markup.Element, related relations) {
	for _, e := range root.All("hyperlinks/hyperlink") {
		s.note("link on "+e.Get("ref"), words(related.byID(e.Get("r:id")), e.Get("location")))
	}
	for _, e := range x.part(related.one("comments")).All("commentList/comment") {
		s.note("comment on "+e.Get("ref"), xlsxText(e.At("text")))
	}
	for _, part := range related.ofKind("table") {
		s.note("table on "+x.part(part).Get("ref"), x.part(part).Get("displayName"))
	}
	part := related.one("drawing")
	drawing, drawn := x.part(part), x.relationsOf(part)
	for _, e := range drawing.Anywhere("chart") {
		s.objects = append(s.objects, x.officeChart(drawn.byID(e.Get("r:id"))))
	}
	for _, anchor := range drawing.All("*") {
		size := cmp.Or(anchor.At("ext"), anchor.At("*/spPr/xfrm/ext"))
		for _, e := range anchor.Anywhere("blip") {
			s.objects = append(s.objects, s.picture(x.digest(drawn.byID(e.Get("r:embed"))), amount(size.Get("cx"))/emuPerPoint, amount(size.Get("cy"))/emuPerPoint))
		}
	}
	for _, e := range drawing.Anywhere("sp") {
		s.objects = append(s.objects, &Node{Kind: "shape", Value: words(e.At("spPr/prstGeom").Get("prst"), drawingText(e))})
	}
}

func (x *xlsxReader) pivot(s *sheet, part string) {
	table, cache := x.part(part), x.part(x.relationsOf(part).one("pivotCacheDefinition"))
	names := cache.All("cacheFields/cacheField")
	fields := map[string][]string{}
	for _, place := range [][3]string{{"row", "rowFields/field", "x"}, {"column", "colFields/field", "x"}, {"page", "pageFields/pageField", "fld"}, {"data", "dataFields/dataField", "fld"}} {
		for _, e := range table.All(place[1]) {
			// The field -2 stands for the data fields' own heading.
			if index := e.Get(place[2]); !strings.HasPrefix(index, "-") {
				// That a field is shown as a share, LibreOffice 7.4 saves only as its number format.
				shownAs := cmp.Or(unless(e.Get("showDataAs"), "normal"), when(strings.HasPrefix(x.styles.numberFormat(e), "percent"), "percent"))
				name := words(when(place[0] == "data", cmp.Or(e.Get("subtotal"), "sum")), pick(names, whole(index)).Get("name"), shownAs)
				fields[place[0]] = append(fields[place[0]], name)
			}
		}
	}
	from, to, _ := strings.Cut(table.At("location").Get("ref"), ":")
	s.clear(from, cmp.Or(to, from))
	source := cache.First("worksheetSource")
	s.objects = append(s.objects, pivot(words(source.Get("sheet"), source.Get("ref"), source.Get("name")), from, fields))
}
