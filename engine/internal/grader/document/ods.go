package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

type odsReader struct {
	*odfReader
	formats     map[string]string // by the name of a cell style
	sheets      map[string]*sheet
	order       []string
	validations map[string]string // by name

	// These belong to the sheet that is being read.
	sheet        *sheet
	columnStyles []string
	columns      int
	rows         int
	spans        map[*markup.Element][2]int // the numbers that each row or column stands for
}

const maxColumns = 16384

func (r *reading) ods(data []byte) []*Node {
	o := &odsReader{odfReader: r.openODF(data), formats: map[string]string{}, sheets: map[string]*sheet{}}
	o.startSheet()
	o.validations = map[string]string{}
	root := o.required("content.xml",
		markup.Visitor{Name: "automatic-styles", Visit: o.useStyles, Keep: true},
		markup.Visitor{Name: "content-validation", Visit: func(e *markup.Element) { o.validations[e.Get("name")] = o.odsFormula(e.Get("condition")) }},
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
		if name, cells := o.locate(e.Get("target-range-address")); o.sheets[name] != nil && isTrue(e.Get("display-filter-buttons")) {
			o.sheets[name].note("filter", cells)
		}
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
	names := Properties{}
	for _, e := range body.All("named-expressions/*") {
		names[e.Get("name")] = o.nameDefinition(e)
	}
	active := fact("active sheet", when(r.requires("view"), odfSettings(view)["ActiveTable"].Content()))
	return workbook(sheets, names, append(o.odfMetadata(), active)...)
}

func (o *odsReader) nameDefinition(e *markup.Element) string {
	return odfRange(e.Get("cell-range-address")) + o.odsFormula(e.Get("expression"))
}

func (o *odsReader) startSheet() {
	o.sheet, o.columnStyles, o.columns, o.rows, o.spans = o.newSheet(), nil, 0, 0, map[*markup.Element][2]int{}
}

func repeats(e *markup.Element, name string) int { return max(whole(e.Get(name)), 1) }

func (o *odsReader) column(e *markup.Element) {
	count := min(repeats(e, "number-columns-repeated"), maxColumns-o.columns)
	o.columnStyles = append(o.columnStyles, slices.Repeat([]string{e.Get("default-cell-style-name")}, count)...)
	if e.Get("visibility") == "collapse" {
		o.sheet.hiddenColumns = append(o.sheet.hiddenColumns, [2]int{o.columns + 1, o.columns + count})
	}
	style := o.styles.of("table-column", e.Get("style-name"))
	if style["table-column break-before"] == "page" {
		o.sheet.note("page break before column "+ColumnName(o.columns+1), "true")
	}
	for i := 1; count <= longRun && i <= count; i++ {
		o.sheet.noteSize("width of "+ColumnName(o.columns+i), length(style["table-column column-width"]))
	}
	o.spans[e] = [2]int{o.columns + 1, o.columns + count}
	o.columns += count
}

func (o *odsReader) format(style string) string {
	format, known := o.formats[style]
	if !known {
		format = o.styles.cellFormat(style)
		o.formats[style] = format
	}
	return format
}

func (o *odsReader) row(row *markup.Element) {
	s, first, height := o.sheet, o.rows+1, repeats(row, "number-rows-repeated")
	o.rows += height
	if unless(row.Get("visibility"), "visible") != "" {
		s.hiddenRows = append(s.hiddenRows, [2]int{first, o.rows})
	}
	o.spans[row] = [2]int{first, o.rows}
	style := o.styles.of("table-row", row.Get("style-name"))
	if style["table-row break-before"] == "page" {
		s.note("page break before row "+strconv.Itoa(first), "true")
	}
	if style["table-row use-optimal-row-height"] == "false" {
		s.noteSize("height of row "+strconv.Itoa(first), length(style["table-row row-height"]))
	}
	var cells []*Node
	column := 1
	for _, e := range row.Children() {
		width := max(min(repeats(e, "number-columns-repeated"), maxColumns+1-column), 0)
		cell := o.cell(e)
		isBlank := cell.Value == "" && cell.Formula == ""
		for at := column; at < column+width && (!isBlank || width <= longRun && height <= longRun); at++ {
			placed, styleName := cell, cmp.Or(e.Get("style-name"), row.Get("default-cell-style-name"), pick(o.columnStyles, at-1))
			placed.Name, placed.Format = ColumnName(at), o.format(styleName)
			if !isBlank {
				if cell.Type == "" && e.At("p/span") != nil {
					placed.Format = o.withRuns(placed.Format, o.cellRuns(e, styleName))
				}
				cells = append(cells, &placed)
				continue
			}
			for number := first; number <= o.rows; number++ {
				s.setBlank(placed.Name+strconv.Itoa(number), placed.Format)
			}
		}
		o.cellExtras(e, column, first, width, height)
		column += width
	}
	s.setRows(first, height, cells)
}

func (o *odsReader) cell(e *markup.Element) Node {
	cell := Node{Kind: Cell, Formula: o.odsFormula(e.Get("formula"))}
	switch kind := e.Get("value-type"); kind {
	case "float", "percentage", "currency":
		cell.Type, cell.Value = Number, e.Get("value")
	case "date", "time", "boolean":
		cell.Type, cell.Value = Literal, strings.TrimSuffix(e.Get(kind+"-value"), "T00:00:00")
	default:
		var lines []string
		for _, p := range e.All("p") {
			lines = append(lines, odfPlainText(p))
		}
		cell.Value = strings.Join(lines, "\n")
	}
	return cell
}

func (o *odsReader) cellRuns(e *markup.Element, styleName string) []run {
	var parts paragraphParts
	for _, p := range e.All("p") {
		o.inline(p, o.styles.of("table-cell", cmp.Or(styleName, "Default")), nil, &parts)
		parts.add("\n", nil)
	}
	return parts.runs
}

func (o *odsReader) cellExtras(e *markup.Element, column, row, width, height int) {
	name := func(columns, rows int) string { return ColumnName(column+columns-1) + strconv.Itoa(row+rows-1) }
	if across, down := repeats(e, "number-columns-spanned"), repeats(e, "number-rows-spanned"); across > 1 || down > 1 {
		o.sheet.merged = append(o.sheet.merged, name(1, 1)+":"+name(across, down))
	}
	if validation := e.Get("content-validation-name"); validation != "" {
		o.sheet.noteRule("validation", o.validations[validation], column, row, column+width-1, row+height-1)
	}
	for _, child := range e.Children() {
		switch child.Name() {
		case "annotation":
			o.sheet.note("comment on "+name(1, 1), contents(child.All("p"), "\n"))
		case "p":
			if link := child.At("a"); link != nil {
				o.sheet.note("link on "+name(1, 1), link.Get("href"))
			}
		default:
			o.object(child)
		}
	}
}

func (o *odsReader) object(e *markup.Element) {
	object := &Node{Kind: "shape", Value: words(e.Name(), contents(e.Anywhere("p"), " "))}
	if e.At("object") != nil {
		object = o.odfChart(e)
	} else if picture := e.At("image"); picture != nil {
		object = o.sheet.picture(o.digest(picture.Get("href")), length(e.Get("width")), length(e.Get("height")))
	}
	o.spend(1)
	o.sheet.objects = append(o.sheet.objects, object)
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

func (o *odsReader) endSheet(e *markup.Element) {
	s, style := o.sheet, o.styles.of("table", e.Get("style-name"))
	for _, shape := range e.All("shapes/*") {
		o.object(shape)
	}
	for _, format := range e.All("conditional-formats/*") {
		_, cells := o.locate(format.Get("calcext:target-range-address"))
		for _, rule := range format.Children() {
			look := ""
			if name := rule.Get("calcext:apply-style-name"); name != "" {
				all := Unpack(o.format(strings.ReplaceAll(name, " ", "_20_")))
				look = oneLine(Properties{"bold": all["bold"], "italic": all["italic"], "colour": all["colour"], "background": all["background"]}.Pack())
			}
			s.note("conditional format on "+cells, words(rule.Name(), o.odsFormula(rule.Get("calcext:value")), look))
		}
	}
	for _, name := range e.All("named-expressions/*") {
		s.note("name "+name.Get("name"), o.nameDefinition(name))
	}
	s.groupedRows, s.groupedColumns = o.spansIn(e, "table-row-group", "table-row"), o.spansIn(e, "table-column-group", "table-column")
	s.note("rows on every page", ranges(o.spansIn(e, "table-header-rows", "table-row"), strconv.Itoa))
	s.note("columns on every page", ranges(o.spansIn(e, "table-header-columns", "table-column"), ColumnName))
	s.note("hidden", flag(style["table display"] == "false"))
	s.note("protected", flag(isTrue(e.Get("protected"))))
	s.note("tab colour", hexColour(style["table tab-color"]))
	s.note("print range", odfRange(e.Get("print-ranges")))
	o.printing(style["master-page-name"])
	o.spend(1)
	o.sheets[e.Get("name")], o.order = s, append(o.order, e.Get("name"))
	o.startSheet()
}

func (o *odsReader) spansIn(table *markup.Element, groupTag, tag string) (spans [][2]int) {
	for _, group := range table.All(groupTag) {
		for _, e := range group.Anywhere(tag) {
			spans = append(spans, o.spans[e])
		}
	}
	return spans
}

func (o *odsReader) printing(master string) {
	layout := o.pageLayout(master)
	o.sheet.note("orientation", when(layout.Get("print-orientation") == "landscape", "landscape"))
	o.sheet.notePaper(odfPaper(layout))
	pages := layout.Get("scale-to-pages")
	o.sheet.noteScale(amount(layout.Get("scale-to")), whole(cmp.Or(layout.Get("scale-to-X"), pages)), whole(cmp.Or(layout.Get("scale-to-Y"), pages)))
	for _, tag := range []string{"header", "footer"} {
		if e := o.masterPage(master).At(tag); e.Get("display") != "false" {
			o.sheet.note(tag, plainText(o.blocks(e, odfContext{})))
		}
	}
}

// locate parts a range into the name of its sheet and its cells.
func (o *odsReader) locate(written string) (name, cells string) {
	plain := odfRange(written)
	from, _, _ := strings.Cut(plain, ":")
	at := strings.LastIndexByte(from, '.')
	return plain[:max(at, 0)], plain[at+1:]
}

func (o *odsReader) pivot(e *markup.Element) {
	name, cells := o.locate(e.Get("target-range-address"))
	s := o.sheets[name]
	if s == nil {
		return
	}
	fields := map[string][]string{}
	for _, field := range e.All("data-pilot-field") {
		if role := field.Get("orientation"); !isTrue(field.Get("is-data-layout-field")) {
			shownAs := unless(field.At("data-pilot-field-reference").Get("type"), "none")
			fields[role] = append(fields[role], words(when(role == "data", field.Get("function")), field.Get("source-field-name"), shownAs))
		}
	}
	from, to, _ := strings.Cut(cells, ":")
	s.clear(from, cmp.Or(to, from))
	s.objects = append(s.objects, pivot(odfRange(e.At("source-cell-range").Get("cell-range-address")), from, fields))
}

func (s *sheet) odsView(settings map[string]*markup.Element) {
	number := func(name string) int { return whole(settings[name].Content()) }
	frozen := func(direction string) int {
		const frozenMode = 2
		if number(direction+"SplitMode") == frozenMode {
			return number(direction + "SplitPosition")
		}
		return 0
	}
	s.note("frozen at", frozenAt(frozen("Horizontal"), frozen("Vertical")))
	s.note("grid lines", when(settings["ShowGrid"].Content() == "false", "hidden"))
	if s.requires("view") {
		s.note("zoom", settings["ZoomValue"].Content())
		s.note("cursor", ColumnName(number("CursorPositionX")+1)+strconv.Itoa(number("CursorPositionY")+1))
	}
}
