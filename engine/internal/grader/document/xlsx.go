package document

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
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
	book, related := x.required(main, nil), x.relationsOf(main)
	if book.tag != "workbook" {
		fail("it lacks a part that its format needs")
	}
	x.styles = readXLSXStyles(x.part(related.one("styles")), readTheme(x.part(related.one("theme"))))
	if part := related.one("sharedStrings"); x.members[part] != nil {
		x.required(part, map[string]func(*element){"si": x.addString})
	}
	var sheets []*Node
	for _, entry := range book.all("sheets/sheet") {
		s := x.sheet(related.byID(entry.get("r:id")))
		s.note("hidden", flag(unless(entry.get("state"), "visible") != ""))
		sheets = append(sheets, s.node(entry.get("name")))
	}
	names := Properties{}
	for _, e := range book.all("definedNames/definedName") {
		if name := e.get("name"); name != "_xlnm._FilterDatabase" {
			names[words(name, e.get("localSheetId"))] = reference(e.content())
		}
	}
	active := fact("active sheet", when(r.requires("view"), strconv.Itoa(whole(book.at("bookViews/workbookView").get("activeTab"))+1)))
	return workbook(sheets, names, append(x.officeMetadata(), active)...)
}

func (x *xlsxReader) addString(e *element) {
	if runs := x.styles.runs(e); runs != nil {
		x.spend(len(runs))
		x.runs[len(x.strings)] = runs
	}
	x.strings = append(x.strings, xlsxText(e))
}

var xlsxEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x00[0-9A-Fa-f]{2}_`) })

// xlsxText leaves out the phonetic hints beside a text.
func xlsxText(e *element) string {
	text := e.at("t").content() + contents(e.all("r/t"), "")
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
	root := x.required(part, map[string]func(*element){"row": func(row *element) {
		// A drawing's anchor has an element of this name too, with nothing but text.
		if len(row.attributes)+len(row.children) > 0 || row.text == "" {
			number = cmp.Or(whole(row.get("r")), number+1)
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

func (x *xlsxReader) row(s *sheet, row *element, number int, shared map[string]sharedFormula) {
	if isTrue(row.get("hidden")) {
		s.hiddenRows = append(s.hiddenRows, [2]int{number, number})
	}
	if whole(row.get("outlineLevel")) > 0 {
		s.groupedRows = append(s.groupedRows, [2]int{number, number})
	}
	if isTrue(row.get("customHeight")) {
		s.noteSize("height of row "+strconv.Itoa(number), amount(row.get("ht")))
	}
	var cells, blanks []*Node
	letters := ""
	for _, c := range row.children {
		if letters = strings.TrimRight(cmp.Or(c.get("r"), ColumnName(ColumnNumber(letters)+1)), "0123456789"); letters == "" {
			fail("it has a cell without a column")
		}
		cell := &Node{Kind: Cell, Name: letters, Format: pick(x.styles.cells, whole(c.get("s")))}
		var runs []run
		for _, e := range c.children {
			switch e.tag {
			case "v":
				cell.Value = e.text
			case "is":
				cell.Value, runs = xlsxText(e), x.styles.runs(e)
			case "f":
				text := e.text
				if id, isShared := e.lookup("si"); isShared && text != "" {
					shared[id] = sharedFormula{text, ColumnNumber(letters), number}
				} else if isShared {
					text = shared[id].at(ColumnNumber(letters), number)
				}
				cell.Formula = x.formula(text)
			}
		}
		switch kind := c.get("t"); {
		case cell.Value == "":
		case kind == "s":
			cell.Value, runs = pick(x.strings, whole(cell.Value)), x.runs[whole(cell.Value)]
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

func (x *xlsxReader) layout(s *sheet, root *element) {
	for _, e := range root.all("cols/col") {
		first, last := whole(e.get("min")), whole(e.get("max"))
		if isTrue(e.get("hidden")) {
			s.hiddenColumns = append(s.hiddenColumns, [2]int{first, last})
		}
		if whole(e.get("outlineLevel")) > 0 {
			s.groupedColumns = append(s.groupedColumns, [2]int{first, last})
		}
		for column := first; isTrue(e.get("customWidth")) && last-first < longRun && column <= last; column++ {
			const pointsPerCharacter = 5.25
			s.noteSize("width of "+ColumnName(column), amount(e.get("width"))*pointsPerCharacter)
		}
	}
	for _, e := range root.all("mergeCells/mergeCell") {
		s.merged = append(s.merged, e.get("ref"))
	}
	view := root.at("sheetViews/sheetView")
	if pane := view.at("pane"); strings.HasPrefix(pane.get("state"), "frozen") {
		s.note("frozen at", frozenAt(whole(pane.get("xSplit")), whole(pane.get("ySplit"))))
	}
	if x.requires("view") {
		s.note("zoom", cmp.Or(view.get("zoomScale"), "100"))
		s.note("cursor", cmp.Or(pick(view.all("selection"), len(view.all("selection"))-1).get("activeCell"), "A1"))
	}
	s.note("grid lines", when(!isTrue(cmp.Or(view.get("showGridLines"), "1")), "hidden"))
	s.note("filter", root.at("autoFilter").get("ref"))
	s.note("protected", flag(isTrue(root.at("sheetProtection").get("sheet"))))
	s.note("tab colour", x.styles.colour(root.at("sheetPr/tabColor")))
}

// headerLook finds the codes for fonts in a header, and a last section that is empty.
var headerLook = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&"[^"]*"|&[0-9]+|&K.{6}|&[BIU]|(?:&[LCR])+$`) })

var paperSizes = map[string]string{"1": "Letter", "5": "Legal", "8": "A3", "9": "A4", "11": "A5"}

func (s *sheet) xlsxPrinting(root *element) {
	setup := root.at("pageSetup")
	s.note("orientation", when(setup.get("orientation") == "landscape", "landscape"))
	if isTrue(root.at("sheetPr/pageSetUpPr").get("fitToPage")) {
		s.noteScale(0, whole(cmp.Or(setup.get("fitToWidth"), "1")), whole(cmp.Or(setup.get("fitToHeight"), "1")))
	} else {
		s.noteScale(amount(setup.get("scale")), 0, 0)
	}
	s.note("header", headerLook().ReplaceAllString(root.at("headerFooter/oddHeader").content(), ""))
	s.note("footer", headerLook().ReplaceAllString(root.at("headerFooter/oddFooter").content(), ""))
	for _, e := range root.all("rowBreaks/brk") {
		s.note("page break before row "+strconv.Itoa(whole(e.get("id"))+1), "true")
	}
	for _, e := range root.all("colBreaks/brk") {
		s.note("page break before column "+ColumnName(whole(e.get("id"))+1), "true")
	}
	const pointsPerInch = 72
	paper := Properties{"size": cmp.Or(paperSizes[setup.get("paperSize")], setup.get("paperSize"), AsStyled)}
	for _, side := range sides {
		inches, has := root.at("pageMargins").lookup(side)
		paper["margin "+side] = cmp.Or(when(!has, AsStyled), millimetres(amount(inches)*pointsPerInch))
	}
	s.notePaper(paper)
}

func (x *xlsxReader) rules(s *sheet, root *element) {
	for _, e := range root.all("conditionalFormatting") {
		for _, rule := range e.all("cfRule") {
			look := ""
			if id, has := rule.lookup("dxfId"); has {
				look = pick(x.styles.conditional, whole(id))
			}
			kind := rule.get("type")
			s.note("conditional format on "+e.get("sqref"), words(kind, when(kind == "cellIs", rule.get("operator")), x.formula(contents(rule.all("formula"), ",")), look))
		}
	}
	for _, e := range root.all("dataValidations/dataValidation") {
		kind, operator := unless(e.get("type"), "none"), cmp.Or(e.get("operator"), "between")
		compares := kind != "list" && kind != "custom"
		second := when(compares && strings.HasSuffix(operator, "etween"), e.at("formula2").content())
		definition := when(kind != "", words(kind, when(compares, operator), x.formula(e.at("formula1").content()), x.formula(second)))
		for _, area := range strings.Fields(e.get("sqref")) {
			start, _, _ := strings.Cut(area, ":")
			left, top := cellPosition(start)
			right, bottom := cellPosition(area)
			s.noteRule("validation", definition, left, top, right, bottom)
		}
	}
}

func (x *xlsxReader) attachments(s *sheet, root *element, related relations) {
	for _, e := range root.all("hyperlinks/hyperlink") {
		s.note("link on "+e.get("ref"), words(related.byID(e.get("r:id")), e.get("location")))
	}
	for _, e := range x.part(related.one("comments")).all("commentList/comment") {
		s.note("comment on "+e.get("ref"), xlsxText(e.at("text")))
	}
	for _, part := range related.ofKind("table") {
		s.note("table on "+x.part(part).get("ref"), x.part(part).get("displayName"))
	}
	part := related.one("drawing")
	drawing, drawn := x.part(part), x.relationsOf(part)
	for _, e := range drawing.anywhere("chart") {
		s.objects = append(s.objects, x.officeChart(drawn.byID(e.get("r:id"))))
	}
	for _, anchor := range drawing.all("*") {
		size := cmp.Or(anchor.at("ext"), anchor.at("*/spPr/xfrm/ext"))
		for _, e := range anchor.anywhere("blip") {
			s.objects = append(s.objects, s.picture(x.digest(drawn.byID(e.get("r:embed"))), amount(size.get("cx"))/emuPerPoint, amount(size.get("cy"))/emuPerPoint))
		}
	}
	for _, e := range drawing.anywhere("sp") {
		s.objects = append(s.objects, &Node{Kind: "shape", Value: words(e.at("spPr/prstGeom").get("prst"), drawingText(e))})
	}
}

func (x *xlsxReader) pivot(s *sheet, part string) {
	table, cache := x.part(part), x.part(x.relationsOf(part).one("pivotCacheDefinition"))
	names := cache.all("cacheFields/cacheField")
	fields := map[string][]string{}
	for _, place := range [][3]string{{"row", "rowFields/field", "x"}, {"column", "colFields/field", "x"}, {"page", "pageFields/pageField", "fld"}, {"data", "dataFields/dataField", "fld"}} {
		for _, e := range table.all(place[1]) {
			// The field -2 stands for the data fields' own heading.
			if index := e.get(place[2]); !strings.HasPrefix(index, "-") {
				// That a field is shown as a share, LibreOffice 7.4 saves only as its number format.
				shownAs := cmp.Or(unless(e.get("showDataAs"), "normal"), when(strings.HasPrefix(x.styles.numberFormat(e), "percent"), "percent"))
				name := words(when(place[0] == "data", cmp.Or(e.get("subtotal"), "sum")), pick(names, whole(index)).get("name"), shownAs)
				fields[place[0]] = append(fields[place[0]], name)
			}
		}
	}
	from, to, _ := strings.Cut(table.at("location").get("ref"), ":")
	s.clear(from, cmp.Or(to, from))
	source := cache.first("worksheetSource")
	s.objects = append(s.objects, pivot(words(source.get("sheet"), source.get("ref"), source.get("name")), from, fields))
}
