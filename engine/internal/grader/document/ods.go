package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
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
	spans        map[*element][2]int // the numbers that each row or column stands for
}

const maxColumns = 16384

func (r *reading) ods(data []byte) []*Node {
	o := &odsReader{odfReader: r.openODF(data), formats: map[string]string{}, sheets: map[string]*sheet{}}
	o.startSheet()
	o.validations = map[string]string{}
	root := o.required("content.xml", map[string]func(*element){
		"automatic-styles":   func(e *element) { o.useStyles(&element{children: e.children}) },
		"content-validation": func(e *element) { o.validations[e.get("name")] = o.odsFormula(e.get("condition")) },
		"table-column":       o.column,
		"table-row":          o.row,
		"table":              o.endSheet,
	})
	body := root.at("body/spreadsheet")
	if body == nil {
		fail("it lacks a part that its format needs")
	}
	for _, e := range body.all("data-pilot-tables/*") {
		o.pivot(e)
	}
	for _, e := range body.all("database-ranges/*") {
		if name, cells := o.locate(e.get("target-range-address")); o.sheets[name] != nil && isTrue(e.get("display-filter-buttons")) {
			o.sheets[name].note("filter", cells)
		}
	}
	view := o.part("settings.xml").first("config-item-map-entry")
	for _, e := range view.all("config-item-map-named/*") {
		if s := o.sheets[e.get("name")]; s != nil {
			s.odsView(odfSettings(e))
		}
	}
	var sheets []*Node
	for _, name := range o.order {
		sheets = append(sheets, o.sheets[name].node(name))
	}
	names := Properties{}
	for _, e := range body.all("named-expressions/*") {
		names[e.get("name")] = o.nameDefinition(e)
	}
	active := fact("active sheet", when(r.requires("view"), odfSettings(view)["ActiveTable"].content()))
	return workbook(sheets, names, append(o.odfMetadata(), active)...)
}

func (o *odsReader) nameDefinition(e *element) string {
	return odfRange(e.get("cell-range-address")) + o.odsFormula(e.get("expression"))
}

func (o *odsReader) startSheet() {
	o.sheet, o.columnStyles, o.columns, o.rows, o.spans = o.newSheet(), nil, 0, 0, map[*element][2]int{}
}

func repeats(e *element, name string) int { return max(whole(e.get(name)), 1) }

func (o *odsReader) column(e *element) {
	count := min(repeats(e, "number-columns-repeated"), maxColumns-o.columns)
	o.columnStyles = append(o.columnStyles, slices.Repeat([]string{e.get("default-cell-style-name")}, count)...)
	if e.get("visibility") == "collapse" {
		o.sheet.hiddenColumns = append(o.sheet.hiddenColumns, [2]int{o.columns + 1, o.columns + count})
	}
	style := o.styles.of("table-column", e.get("style-name"))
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

func (o *odsReader) row(row *element) {
	s, first, height := o.sheet, o.rows+1, repeats(row, "number-rows-repeated")
	o.rows += height
	if unless(row.get("visibility"), "visible") != "" {
		s.hiddenRows = append(s.hiddenRows, [2]int{first, o.rows})
	}
	o.spans[row] = [2]int{first, o.rows}
	style := o.styles.of("table-row", row.get("style-name"))
	if style["table-row break-before"] == "page" {
		s.note("page break before row "+strconv.Itoa(first), "true")
	}
	if style["table-row use-optimal-row-height"] == "false" {
		s.noteSize("height of row "+strconv.Itoa(first), length(style["table-row row-height"]))
	}
	var cells []*Node
	column := 1
	for _, e := range row.children {
		width := max(min(repeats(e, "number-columns-repeated"), maxColumns+1-column), 0)
		cell := o.cell(e)
		isBlank := cell.Value == "" && cell.Formula == ""
		for at := column; at < column+width && (!isBlank || width <= longRun && height <= longRun); at++ {
			placed, styleName := cell, cmp.Or(e.get("style-name"), row.get("default-cell-style-name"), pick(o.columnStyles, at-1))
			placed.Name, placed.Format = ColumnName(at), o.format(styleName)
			if !isBlank {
				if cell.Type == "" && e.at("p/span") != nil {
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

func (o *odsReader) cell(e *element) Node {
	cell := Node{Kind: Cell, Formula: o.odsFormula(e.get("formula"))}
	switch kind := e.get("value-type"); kind {
	case "float", "percentage", "currency":
		cell.Type, cell.Value = Number, e.get("value")
	case "date", "time", "boolean":
		cell.Type, cell.Value = Literal, strings.TrimSuffix(e.get(kind+"-value"), "T00:00:00")
	default:
		var lines []string
		for _, p := range e.all("p") {
			lines = append(lines, odfPlainText(p))
		}
		cell.Value = strings.Join(lines, "\n")
	}
	return cell
}

func (o *odsReader) cellRuns(e *element, styleName string) []run {
	var parts paragraphParts
	for _, p := range e.all("p") {
		o.inline(p, o.styles.of("table-cell", cmp.Or(styleName, "Default")), nil, &parts)
		parts.add("\n", nil)
	}
	return parts.runs
}

func (o *odsReader) cellExtras(e *element, column, row, width, height int) {
	name := func(columns, rows int) string { return ColumnName(column+columns-1) + strconv.Itoa(row+rows-1) }
	if across, down := repeats(e, "number-columns-spanned"), repeats(e, "number-rows-spanned"); across > 1 || down > 1 {
		o.sheet.merged = append(o.sheet.merged, name(1, 1)+":"+name(across, down))
	}
	if validation := e.get("content-validation-name"); validation != "" {
		o.sheet.noteRule("validation", o.validations[validation], column, row, column+width-1, row+height-1)
	}
	for _, child := range e.children {
		switch child.tag {
		case "annotation":
			o.sheet.note("comment on "+name(1, 1), contents(child.all("p"), "\n"))
		case "p":
			if link := child.at("a"); link != nil {
				o.sheet.note("link on "+name(1, 1), link.get("href"))
			}
		default:
			o.object(child)
		}
	}
}

func (o *odsReader) object(e *element) {
	object := &Node{Kind: "shape", Value: words(e.tag, contents(e.anywhere("p"), " "))}
	if e.at("object") != nil {
		object = o.odfChart(e)
	} else if picture := e.at("image"); picture != nil {
		object = o.sheet.picture(o.digest(picture.get("href")), length(e.get("width")), length(e.get("height")))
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

func (o *odsReader) endSheet(e *element) {
	s, style := o.sheet, o.styles.of("table", e.get("style-name"))
	for _, shape := range e.all("shapes/*") {
		o.object(shape)
	}
	for _, format := range e.all("conditional-formats/*") {
		_, cells := o.locate(format.get("calcext:target-range-address"))
		for _, rule := range format.children {
			look := ""
			if name := rule.get("calcext:apply-style-name"); name != "" {
				all := Unpack(o.format(strings.ReplaceAll(name, " ", "_20_")))
				look = oneLine(Properties{"bold": all["bold"], "italic": all["italic"], "colour": all["colour"], "background": all["background"]}.Pack())
			}
			s.note("conditional format on "+cells, words(rule.tag, o.odsFormula(rule.get("calcext:value")), look))
		}
	}
	for _, name := range e.all("named-expressions/*") {
		s.note("name "+name.get("name"), o.nameDefinition(name))
	}
	s.groupedRows, s.groupedColumns = o.spansIn(e, "table-row-group", "table-row"), o.spansIn(e, "table-column-group", "table-column")
	s.note("rows on every page", ranges(o.spansIn(e, "table-header-rows", "table-row"), strconv.Itoa))
	s.note("columns on every page", ranges(o.spansIn(e, "table-header-columns", "table-column"), ColumnName))
	s.note("hidden", flag(style["table display"] == "false"))
	s.note("protected", flag(isTrue(e.get("protected"))))
	s.note("tab colour", hexColour(style["table tab-color"]))
	s.note("print range", odfRange(e.get("print-ranges")))
	o.printing(style["master-page-name"])
	o.spend(1)
	o.sheets[e.get("name")], o.order = s, append(o.order, e.get("name"))
	o.startSheet()
}

func (o *odsReader) spansIn(table *element, groupTag, tag string) (spans [][2]int) {
	for _, group := range table.all(groupTag) {
		for _, e := range group.anywhere(tag) {
			spans = append(spans, o.spans[e])
		}
	}
	return spans
}

func (o *odsReader) printing(master string) {
	layout := o.pageLayout(master)
	o.sheet.note("orientation", when(layout.get("print-orientation") == "landscape", "landscape"))
	o.sheet.notePaper(odfPaper(layout))
	pages := layout.get("scale-to-pages")
	o.sheet.noteScale(amount(layout.get("scale-to")), whole(cmp.Or(layout.get("scale-to-X"), pages)), whole(cmp.Or(layout.get("scale-to-Y"), pages)))
	for _, tag := range []string{"header", "footer"} {
		if e := o.masterPage(master).at(tag); e.get("display") != "false" {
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

func (o *odsReader) pivot(e *element) {
	name, cells := o.locate(e.get("target-range-address"))
	s := o.sheets[name]
	if s == nil {
		return
	}
	fields := map[string][]string{}
	for _, field := range e.all("data-pilot-field") {
		if role := field.get("orientation"); !isTrue(field.get("is-data-layout-field")) {
			shownAs := unless(field.at("data-pilot-field-reference").get("type"), "none")
			fields[role] = append(fields[role], words(when(role == "data", field.get("function")), field.get("source-field-name"), shownAs))
		}
	}
	from, to, _ := strings.Cut(cells, ":")
	s.clear(from, cmp.Or(to, from))
	s.objects = append(s.objects, pivot(odfRange(e.at("source-cell-range").get("cell-range-address")), from, fields))
}

func (s *sheet) odsView(settings map[string]*element) {
	number := func(name string) int { return whole(settings[name].content()) }
	frozen := func(direction string) int {
		const frozenMode = 2
		if number(direction+"SplitMode") == frozenMode {
			return number(direction + "SplitPosition")
		}
		return 0
	}
	s.note("frozen at", frozenAt(frozen("Horizontal"), frozen("Vertical")))
	s.note("grid lines", when(settings["ShowGrid"].content() == "false", "hidden"))
	if s.requires("view") {
		s.note("zoom", settings["ZoomValue"].content())
		s.note("cursor", ColumnName(number("CursorPositionX")+1)+strconv.Itoa(number("CursorPositionY")+1))
	}
}
