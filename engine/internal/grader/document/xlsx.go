package document

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

type xlsxReader struct {
	*archive
	styles  *xlsxStyles
	strings []string
	rich    map[int]richText // of the shared strings that have more than a text
	is1904  bool
	// These are filled again for each row.
	cells, blanks []Node
}

// richText is what a string has besides its characters.
type richText struct {
	runs    []run
	residue Properties
}

func (r *reading) xlsx(data []byte) []*Node {
	x := &xlsxReader{archive: r.open(data), rich: map[int]richText{}}
	x.hasSheets = true
	main := x.relationsOf("").one("officeDocument")
	book, related := x.required(main), x.relationsOf(main)
	if book.Name() != "workbook" {
		fail("it lacks a part that its format needs")
	}
	x.is1904 = isTrue(book.At("workbookPr").Get("date1904"))
	x.styles = r.readXLSXStyles(x.part(related.one("styles")), readTheme(x.part(related.one("theme"))))
	if part := related.one("sharedStrings"); x.members[part] != nil {
		x.required(part, markup.Visitor{Name: "si", Visit: x.addString})
	}
	var sheets []*Node
	for _, entry := range book.All("sheets/sheet") {
		target := related.find(entry.Get("r:id"))
		s, name := x.sheet(target.target), entry.Get("name")
		s.note("kind", unless(target.kind, "worksheet"))
		s.note("hidden", flag(unless(entry.Peek("state"), "visible") != ""))
		s.residue = s.residue.with(x.left(entry))
		sheets = append(sheets, s.node(name))
	}
	names := map[string]*Node{}
	for _, e := range book.All("definedNames/definedName") {
		// The range of a filter is read from its sheet.
		if name := e.Take().Get("name"); name != "_xlnm._FilterDatabase" {
			name = words(name, e.Get("localSheetId"))
			names[name] = definedName(name, reference(e.Content()), x.left(e))
		}
	}
	active := fact("active sheet", when(r.requires("view"), strconv.Itoa(whole(book.At("bookViews/workbookView").Get("activeTab"))+1)))
	// The first font is that of empty cells, and the unit of the columns' widths.
	usual := x.styles.font(pick(x.styles.fonts, 0))
	defaultFont := fact("default font", words(usual["font"], usual["size"]))
	emptyCells := fact("look of empty cells", oneLine(blankLookOf(x.styles.cell(0).format)))
	return workbook(sheets, names, append(x.officeMetadata(), active, defaultFont, emptyCells, x.rest(xlsxTable()))...)
}

// left is the residue of elements that refer to no other part.
func (x *xlsxReader) left(elements ...*markup.Element) Properties {
	return x.residue(xlsxTable(), nil, elements...)
}

func (x *xlsxReader) addString(e *markup.Element) {
	text, rich := x.richText(e)
	if rich.runs != nil || rich.residue != nil {
		x.spend(len(rich.runs))
		x.rich[len(x.strings)] = rich
	}
	x.strings = append(x.strings, text)
}

func (x *xlsxReader) richText(e *markup.Element) (string, richText) {
	text := xlsxText(e)
	if e.IsConsumed() {
		return text, richText{}
	}
	rich := richText{runs: x.styles.runs(e), residue: Properties{}}
	for name, value := range x.left(e) {
		// A text is the same in the table of strings and in a cell.
		rich.residue["<text"+strings.TrimPrefix(name, "<"+e.Name())] = value
	}
	return text, rich
}

var xlsxEscapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`) })

// withoutEscapes reads such as _x2013_, which stands for a unit of UTF-16.
func withoutEscapes(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return withLF(xlsxEscapes().ReplaceAllStringFunc(text, func(escapes string) string {
		var units []uint16
		for ; escapes != ""; escapes = escapes[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(escapes[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	}))
}

// xlsxText leaves out the phonetic hints beside a text.
func xlsxText(e *markup.Element) string {
	if children := e.Children(); len(children) == 1 && children[0].Name() == "t" {
		// Nearly every text is of this plain kind.
		children[0].Know().Get("space")
		return withoutEscapes(children[0].Text())
	}
	return withoutEscapes(e.At("t").Text() + contents(e.All("r/t"), ""))
}

func (x *xlsxReader) sheet(part string) *sheet {
	s := x.newSheet()
	s.plainFormat = x.styles.cell(0).format
	shared := map[string]sharedFormula{}
	number := 0
	root := x.required(part, markup.Visitor{Name: "row", Visit: func(row *markup.Element) {
		// A control's anchor has an element of this name too, with nothing but text.
		if len(row.Attributes())+len(row.Children()) == 0 && row.Text() != "" {
			s.note("rows of controls", row.Text())
			return
		}
		number = cmp.Or(whole(row.Get("r")), number+1)
		x.row(s, row, number, shared)
	}})
	related := x.relationsOf(part)
	x.columns(s, root)
	x.layout(s, root)
	s.xlsxPrinting(root)
	x.conditionalFormats(s, root)
	x.validations(s, root)
	x.attachments(s, root, related)
	s.residue = s.residue.with(x.partResidue(xlsxTable(), part))
	return s
}

func (x *xlsxReader) row(s *sheet, row *markup.Element, number int, shared map[string]sharedFormula) {
	x.rowSettings(s, row, number)
	x.cells, x.blanks = x.cells[:0], x.blanks[:0]
	letters, digits := "", row.Get("r")
	if digits == "" {
		digits = strconv.Itoa(number)
	}
	for _, c := range row.Children() {
		if c.Name() != "c" {
			continue
		}
		name := c.Get("r")
		letters = columnLetters(name, letters)
		if name != "" && name[len(letters):] != digits {
			s.note("cells outside row "+digits, name)
		}
		cell := Node{Kind: Cell, Name: letters}
		x.cell(&cell, c, number, shared)
		if !c.Take().IsConsumed() {
			s.addCellResidue(&cell, number, x.left(c))
		}
		if cell.Value != "" || cell.Formula != "" {
			x.cells = append(x.cells, cell)
		} else {
			x.blanks = append(x.blanks, cell)
		}
	}
	s.setRows(number, 1, x.cells)
	s.setBlanks(x.blanks, number)
	if !row.IsConsumed() {
		s.noteWith("settings of row "+digits, "", x.left(row))
	}
}

// addCellResidue gives the residue of an empty cell a part of its own, since little of such a cell's format counts.
func (s *sheet) addCellResidue(cell *Node, row int, residue Properties) {
	if cell.Value != "" || cell.Formula != "" {
		addFormat(cell, residue)
	} else {
		s.noteWith("settings of "+cell.Name+strconv.Itoa(row), "", residue)
	}
}

// setBlanks takes a long run of like cells for the formatting of their whole row.
func (s *sheet) setBlanks(blanks []Node, row int) {
	for len(blanks) > 0 {
		length := 1
		for length < len(blanks) && blanks[length].Format == blanks[0].Format {
			length++
		}
		if length > longRun {
			s.setBand(s.rowBands, row, row, blanks[0].Format)
		} else if s.blankFormat(blanks[0].Format) != "" {
			for _, blank := range blanks[:length] {
				s.setBlank(blank.Name+strconv.Itoa(row), blank.Format)
			}
		}
		blanks = blanks[length:]
	}
}

func (x *xlsxReader) rowSettings(s *sheet, row *markup.Element, number int) {
	if len(row.Attributes()) <= 1 && row.Peek("r") != "" {
		return
	}
	height := amount(row.Get("ht"))
	if isTrue(row.Get("hidden")) {
		s.hiddenRows = append(s.hiddenRows, [2]int{number, number})
		s.heights.set(number, number, 0)
	} else if height > 0 {
		s.heights.set(number, number, height)
	}
	s.group(&s.groupedRows, "rows", number, number, whole(row.Get("outlineLevel")))
	if isTrue(row.Get("customHeight")) {
		s.noteSize("height of row "+strconv.Itoa(number), height)
	} else if height < shutPoints {
		s.noteUsualSize("height of row "+strconv.Itoa(number), height)
	}
	if style := row.Get("s"); isTrue(row.Get("customFormat")) {
		s.setBand(s.rowBands, number, number, x.styles.cell(whole(style)).format)
	}
	// These are noise. Most rows have them, and to consume them here spares each row a search for residue.
	row.Get("collapsed")
	row.Get("spans")
	row.Get("dyDescent")
}

func (x *xlsxReader) cell(cell *Node, c *markup.Element, row int, shared map[string]sharedFormula) {
	var rich richText
	var arrayRange string
	for _, e := range c.Children() {
		switch e.Name() {
		case "v":
			cell.Value = e.Know().Text()
		case "is":
			cell.Value, rich = x.richText(e.Take())
		case "f":
			cell.Formula, arrayRange = x.cellFormula(e.Know(), ColumnNumber(cell.Name), row, shared)
		}
	}
	style := x.styles.cell(whole(c.Get("s")))
	switch kind := c.Get("t"); {
	case cell.Value == "" || kind == "inlineStr":
	case kind == "s":
		index := whole(cell.Value)
		cell.Value, rich = pick(x.strings, index), x.rich[index]
	case kind == "" || kind == "n":
		cell.Type = Number
		if x.is1904 && style.isDate {
			cell.Value = from1904(cell.Value)
		}
	case kind == "str":
		cell.Value = withoutEscapes(cell.Value)
	case kind == "b":
		cell.Type, cell.Value = Literal, strconv.FormatBool(isTrue(cell.Value))
	case kind == "d":
		cell.Type = Literal
		if serial, isDate := SerialOf(cell.Value); isDate {
			cell.Type, cell.Value = Number, serial
		}
	default:
		cell.Type = Literal
	}
	// LibreOffice writes a logical constant as a call.
	if cell.Formula == "TRUE()" || cell.Formula == "FALSE()" {
		cell.Type, cell.Value, cell.Formula = Literal, strconv.FormatBool(cell.Formula == "TRUE()"), ""
	}
	cell.Format = style.of(cell)
	if rich.runs != nil && cell.Value != "" {
		cell.Format = x.withRuns(cell.Format, rich.runs)
	}
	if rich.residue != nil {
		addFormat(cell, rich.residue)
	}
	if arrayRange != "" {
		left, top, right, bottom := corners(arrayRange)
		asArray(cell, right-left+1, bottom-top+1)
	}
}

// cellFormula also gives the range that an array formula fills.
func (x *xlsxReader) cellFormula(e *markup.Element, column, row int, shared map[string]sharedFormula) (formula, arrayRange string) {
	text := e.Text()
	if len(e.Attributes()) == 0 {
		return x.formula(text), ""
	}
	e.Get("aca")
	switch e.Peek("t") {
	case "array":
		e.Get("t")
		arrayRange = cmp.Or(e.Get("ref"), "A1")
	case "shared":
		e.Get("t")
		e.Get("ref")
		if id := e.Get("si"); text != "" {
			shared[id] = sharedFormula{text, column, row}
		} else {
			x.spendBytes(uint64(len(shared[id].text)))
			text = shared[id].at(column, row)
		}
	}
	return x.formula(text), arrayRange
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
