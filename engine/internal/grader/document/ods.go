package document

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

type odsReader struct {
	*odfReader
	cellStyles  map[string]*cellStyle
	lineStyles  map[[2]string]Properties // the residue of the styles of rows and columns
	pageStyles  *odfStyles               // pageStyles holds the styles of headers and footers.
	sheets      map[string]*sheet
	order       []string
	validations map[string]rule // by name

	// These belong to the sheet that is being read.
	sheet        *sheet
	columnStyles []string
	columns      int
	rows         int
	placings     []func()                   // These wait for the heights of the rows below their objects.
	spans        map[*markup.Element][2]int // the numbers that each row or column stands for
}

func (r *reading) ods(data []byte) []*Node {
	o := &odsReader{
		odfReader: r.openODF(data), cellStyles: map[string]*cellStyle{}, lineStyles: map[[2]string]Properties{},
		sheets: map[string]*sheet{}, validations: map[string]rule{},
	}
	o.hasSheets = true
	o.pageStyles = newODFStyles(o.common, o.common.At("automatic-styles"))
	o.startSheet()
	root := o.required("content.xml",
		markup.Visitor{Name: "automatic-styles", Visit: func(e *markup.Element) { o.useStyles(e.Take()) }, Keep: true},
		markup.Visitor{Name: "content-validation", Visit: o.validation},
		markup.Visitor{Name: "table-column", Visit: o.column},
		markup.Visitor{Name: "table-row", Visit: o.row},
		markup.Visitor{Name: "table", Visit: o.endSheet},
	)
	body := root.At("body/spreadsheet")
	if body == nil {
		fail("it lacks a part that its format needs")
	}
	for _, e := range body.All("data-pilot-tables/*") {
		o.pivot(e)
	}
	for _, e := range body.All("database-ranges/*") {
		o.databaseRange(e)
	}
	view := o.part("settings.xml").First("config-item-map-entry")
	for _, e := range view.All("config-item-map-named/*") {
		if s := o.sheets[e.Get("name")]; s != nil {
			s.odsView(odfSettings(e))
		}
	}
	var sheets []*Node
	for _, name := range o.order {
		sheets = append(sheets, o.sheets[name].node(name))
	}
	// Styles count through what uses them.
	for _, tag := range []string{"styles", "automatic-styles", "master-styles"} {
		o.common.At(tag).Take()
	}
	active := fact("active sheet", when(r.requires("view"), odfSettings(view)["ActiveTable"].Content()))
	return workbook(sheets, o.names(body), append(o.odfMetadata(), active, o.rest(odsTable()))...)
}

func (o *odsReader) left(elements ...*markup.Element) Properties {
	return o.residue(odsTable(), nil, elements...)
}

var relativeReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.[A-Z]{1,3}\$?[0-9]|\.\$[A-Z]{1,3}[0-9]`) })

// baseOf names the cell from which a definition's relative references count, if it has any.
func baseOf(definition, cell string) string {
	return when(relativeReference().MatchString(definition), "from "+reference(cell))
}

func (o *odsReader) names(parent *markup.Element) map[string]*Node {
	names := map[string]*Node{}
	for _, e := range parent.All("named-expressions/*") {
		name, area, expression := e.Get("name"), e.Get("cell-range-address"), e.Get("expression")
		base := Properties{"counts": baseOf(area+expression, e.Get("base-cell-address"))}
		names[name] = definedName(name, odfRange(area)+o.odsFormula(expression), base.with(o.left(e)))
	}
	return names
}

func (o *odsReader) validation(e *markup.Element) {
	name, condition := e.Get("name"), e.Get("condition")
	message := func(e *markup.Element) string {
		return when(isTrue(e.Take().Get("display")), words(e.Get("message-type"), e.Get("title"), contents(e.All("p"), " ")))
	}
	format := Properties{
		"allows blank": flag(e.Get("allow-empty-cell") != "false" && condition != ""),
		"prompt":       message(e.At("help-message")), "refusal": message(e.At("error-message")),
	}
	definition := words(o.odsFormula(condition), baseOf(condition, e.Get("base-cell-address")))
	o.validations[name] = rule{"validation", definition, format.with(o.left(e)).Pack()}
}

func (o *odsReader) startSheet() {
	o.placings = nil
	o.sheet, o.columnStyles, o.columns, o.rows, o.spans = o.newSheet(), nil, 0, 0, map[*markup.Element][2]int{}
}

func repeats(e *markup.Element, name string) int { return max(whole(e.Get(name)), 1) }

// noteLineResidue is for a row or a column, once all else of it is read.
func (o *odsReader) noteLineResidue(e *markup.Element, label func() string) {
	key := [2]string{e.Name(), e.Get("style-name")}
	if o.lineStyles[key] == nil {
		o.lineStyles[key] = o.styleResidue(o.styles, key[0], key[1], readOfCellStyles())
	}
	if len(o.lineStyles[key]) > 0 || !e.IsConsumed() {
		o.sheet.noteWith("settings of "+label(), "", o.lineStyles[key].with(o.left(e)))
	}
}

func (o *odsReader) column(e *markup.Element) {
	s, count := o.sheet, min(repeats(e, "number-columns-repeated"), maxColumns-o.columns)
	first, last := o.columns+1, o.columns+count
	o.columnStyles = append(o.columnStyles, slices.Repeat([]string{e.Get("default-cell-style-name")}, count)...)
	style := o.styles.of("table-column", e.Get("style-name"))
	width := length(style["table-column column-width"])
	if unless(e.Get("visibility"), "visible") != "" {
		s.hiddenColumns = append(s.hiddenColumns, [2]int{first, last})
	} else {
		s.widths.set(first, last, width)
	}
	if style["table-column break-before"] == "page" {
		s.note("page break before column "+ColumnName(first), "true")
	}
	for at := first; count <= longRun && at <= last; at++ {
		s.noteSize("width of "+ColumnName(at), width)
	}
	if count > longRun && o.requires("widths") {
		s.noteSize("width of columns from "+ColumnName(first), width)
	} else if count > longRun {
		s.noteUsualSize("width of other columns", width)
	}
	o.noteLineResidue(e, func() string { return "column " + ColumnName(first) })
	o.spans[e], o.columns = [2]int{first, last}, last
}

func (o *odsReader) cellStyle(name string) *cellStyle {
	if o.cellStyles[name] == nil {
		o.cellStyles[name] = o.odsCellStyle(o.styles, name)
	}
	return o.cellStyles[name]
}

func (o *odsReader) row(row *markup.Element) {
	s, first, height := o.sheet, o.rows+1, repeats(row, "number-rows-repeated")
	o.rows += height
	o.spans[row] = [2]int{first, o.rows}
	s.plainFormat = o.cellStyle("").format
	o.rowSettings(row, first)
	var cells []Node
	column, rowStyle := 1, row.Get("default-cell-style-name")
	for _, e := range row.Children() {
		if !strings.HasSuffix(e.Name(), "table-cell") {
			continue
		}
		width := max(min(repeats(e, "number-columns-repeated"), maxColumns+1-column), 0)
		cell, ownStyle := o.cell(e), cmp.Or(e.Get("style-name"), rowStyle)
		o.cellExtras(e, column, first, width, height)
		residue := o.cellResidue(e)
		if cell.Value == "" && cell.Formula == "" {
			o.blanks(ownStyle, column, column+width-1, first)
			if residue != nil {
				s.noteWith("settings of "+ColumnName(column)+strconv.Itoa(first), "", residue)
			}
		} else {
			s.spend(width - 1)
			for at := column; at < column+width; at++ {
				cells = append(cells, o.placed(cell, e, at, cmp.Or(ownStyle, pick(o.columnStyles, at-1)), residue))
			}
		}
		column += width
	}
	s.setRows(first, height, cells)
	o.noteLineResidue(row, func() string { return "row " + strconv.Itoa(first) })
}

func (o *odsReader) rowSettings(row *markup.Element, first int) {
	s, style := o.sheet, o.styles.of("table-row", row.Get("style-name"))
	height := length(style["table-row row-height"])
	if unless(row.Get("visibility"), "visible") != "" {
		s.hiddenRows = append(s.hiddenRows, [2]int{first, o.rows})
	} else {
		s.heights.set(first, o.rows, height)
	}
	if style["table-row break-before"] == "page" {
		s.note("page break before row "+strconv.Itoa(first), "true")
	}
	if o.rows-first >= longRun && o.requires("widths") {
		s.noteSize("height of rows from "+strconv.Itoa(first), height)
	}
	if style["table-row use-optimal-row-height"] == "true" || height == 0 && !o.requires("widths") {
		return
	}
	for at := first; o.rows-first < longRun && at <= o.rows; at++ {
		s.noteSize("height of row "+strconv.Itoa(at), height)
	}
	if o.rows-first >= longRun {
		s.noteUsualSize("height of other rows", height)
	}
}

// placed is a copy of a cell for one of the columns that it stands for.
func (o *odsReader) placed(cell Node, e *markup.Element, column int, styleName string, residue Properties) Node {
	cell.Name, cell.Format = ColumnName(column), o.cellStyle(styleName).of(&cell)
	if cell.Type == "" && e.At("p/span") != nil {
		cell.Format = o.withRuns(cell.Format, o.cellRuns(e, styleName))
	}
	addFormat(&cell, residue)
	if across := e.Peek("number-matrix-columns-spanned"); across != "" {
		asArray(&cell, whole(across), repeats(e, "number-matrix-rows-spanned"))
	}
	return cell
}

// blanks notes the empty cells from one column to another, in the rows that are being read.
func (o *odsReader) blanks(ownStyle string, left, right, top int) {
	s := o.sheet
	formatAt := func(column int) string { return o.cellStyle(cmp.Or(ownStyle, pick(o.columnStyles, column-1))).format }
	switch {
	case o.rows-top >= longRun:
		for column := left; column <= min(right, lastBandColumn); column++ {
			s.setBand(s.columnBands, column, column, formatAt(column))
		}
	case right-left >= longRun:
		// Without a style of their own, these have that of their columns.
		if ownStyle != "" {
			s.setBand(s.rowBands, top, o.rows, formatAt(left))
		}
	default:
		for column := left; column <= right; column++ {
			for row := top; row <= o.rows && s.blankFormat(formatAt(column)) != ""; row++ {
				s.setBlank(ColumnName(column)+strconv.Itoa(row), formatAt(column))
			}
		}
	}
}

func (o *odsReader) cell(e *markup.Element) Node {
	cell := Node{Kind: Cell, Formula: o.odsFormula(e.Get("formula"))}
	kind := e.Get("value-type")
	e.Get("calcext:value-type")
	switch kind {
	case "float", "percentage", "currency":
		cell.Type, cell.Value = Number, e.Get("value")
	case "date", "time", "boolean":
		cell.Type, cell.Value = Literal, strings.TrimSuffix(e.Get(kind+"-value"), "T00:00:00")
	default:
		cell.Value = odsText(e.All("p"))
		if stated := e.Get("string-value"); cell.Formula == "" {
			cell.Value = cmp.Or(stated, cell.Value)
		}
		return cell
	}
	// The text of such a cell is only how its value was last shown.
	for _, child := range e.Children() {
		if child.Name() == "p" {
			child.Take()
		}
	}
	return cell
}

// odsFields are the fields of a header, whose text an application works out afresh.
var odsFields = []string{"page-number", "page-count", "date", "time", "file-name", "sheet-name", "title"}

func odsText(paragraphs []*markup.Element) string {
	if len(paragraphs) == 1 && len(paragraphs[0].Children()) == 0 {
		return paragraphs[0].Text()
	}
	var out strings.Builder
	var write func(e *markup.Element)
	write = func(e *markup.Element) {
		if slices.Contains(odsFields, e.Name()) {
			out.WriteString("{" + e.Take().Name() + "}")
			return
		} else if spacing := odfSpacing(e); spacing != "" {
			out.WriteString(spacing)
			e.Know()
		}
		out.WriteString(e.Text())
		for _, child := range e.Children() {
			write(child)
			out.WriteString(child.Tail())
		}
	}
	for i, p := range paragraphs {
		out.WriteString(when(i > 0, "\n"))
		write(p)
	}
	return out.String()
}

func (o *odsReader) cellRuns(e *markup.Element, styleName string) (runs []run) {
	base := o.styles.of("table-cell", cmp.Or(styleName, "Default"))
	plain := odfCharacters(base)
	for _, p := range e.All("p") {
		runs = append(runs, run{p.Text(), plain})
		for _, child := range p.Children() {
			own := odfCharacters(o.styles.over(base, "text", child.Get("style-name")))
			runs = append(runs, run{odsText([]*markup.Element{child}), own}, run{child.Tail(), plain})
		}
		runs = append(runs, run{"\n", plain})
	}
	return runs
}

func (o *odsReader) cellResidue(e *markup.Element) Properties {
	if e.Take().IsConsumed() {
		return nil
	}
	e.Get("number-matrix-columns-spanned")
	e.Get("number-matrix-rows-spanned")
	found := Properties{}
	for _, span := range e.Anywhere("span") {
		maps.Copy(found, o.styleResidue(o.styles, "text", span.Get("style-name"), readOfCellStyles()))
	}
	if found = found.with(o.left(e)); len(found) == 0 {
		return nil
	}
	return found
}

func (o *odsReader) cellExtras(e *markup.Element, column, row, width, height int) {
	name := func(columns, rows int) string { return ColumnName(column+columns-1) + strconv.Itoa(row+rows-1) }
	if across, down := repeats(e, "number-columns-spanned"), repeats(e, "number-rows-spanned"); across > 1 || down > 1 {
		o.sheet.merged = append(o.sheet.merged, name(1, 1)+":"+name(across, down))
	}
	if validation := e.Get("content-validation-name"); validation != "" {
		o.sheet.noteRule(o.validations[validation], column, row, column+width-1, row+height-1)
	}
	for _, child := range e.Children() {
		switch child.Name() {
		case "annotation":
			o.sheet.note("comment on "+name(1, 1), odsText(child.Take().All("p")))
			o.sheet.note("shown comment on "+name(1, 1), flag(isTrue(child.Get("display"))))
		case "p":
			for _, link := range child.Anywhere("a") {
				o.sheet.note("link on "+name(1, 1), link.Get("href"))
			}
		default:
			if strings.Contains(child.Namespace(), ":drawing:") {
				o.object(child, gridPoint{column: column, row: row})
			}
		}
	}
}

// odsFormula spells of:=SUM([.A1:.A5];2) as SUM(A1:A5,2).
func (o *odsReader) odsFormula(written string) string {
	if written == "" {
		return ""
	}
	pieces := strings.Split(strings.TrimPrefix(strings.TrimPrefix(written, "of:"), "="), `"`)
	for i := 0; i < len(pieces); i += 2 {
		for _, change := range [][2]string{{"[.", ""}, {":.", ":"}, {"[", ""}, {"]", ""}, {";", ","}} {
			pieces[i] = strings.ReplaceAll(pieces[i], change[0], change[1])
		}
	}
	return o.formula(strings.Join(pieces, `"`))
}
