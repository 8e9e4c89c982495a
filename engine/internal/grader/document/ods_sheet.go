package document

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

func (o *odsReader) endSheet(e *markup.Element) {
	s, style := o.sheet, o.styles.of("table", e.Get("style-name"))
	for _, shape := range e.All("shapes/*") {
		o.object(shape, gridPoint{})
	}
	for _, place := range o.placings {
		place()
	}
	for _, format := range e.All("conditional-formats/*") {
		o.conditionalFormat(format)
	}
	for _, name := range o.names(e) {
		s.parts[name.Name] = name
	}
	o.groups(e, "table-row-group", "table-row", &s.groupedRows, 1)
	o.groups(e, "table-column-group", "table-column", &s.groupedColumns, 1)
	s.note("rows on every page", ranges(o.spansIn(e.Anywhere("table-header-rows"), "table-row"), strconv.Itoa))
	s.note("columns on every page", ranges(o.spansIn(e.Anywhere("table-header-columns"), "table-column"), ColumnName))
	s.note("hidden", flag(style["table display"] == "false"))
	s.note("protected", flag(isTrue(e.Get("protected"))))
	s.note("tab colour", hexColour(style["table tab-color"]))
	s.note("print range", odfRange(e.Get("print-ranges")))
	o.printing(style["master-page-name"])
	o.spend(1)
	o.sheets[e.Get("name")], o.order = s, append(o.order, e.Get("name"))
	s.residue = o.styleResidue(o.styles, "table", e.Get("style-name"), readOfCellStyles()).with(o.left(e))
	o.startSheet()
}

func (o *odsReader) conditionalFormat(format *markup.Element) {
	_, cells := o.locate(format.Get("calcext:target-range-address"))
	for _, rule := range format.Children() {
		look := Properties{}
		if name := cmp.Or(rule.Get("calcext:apply-style-name"), rule.Get("calcext:style")); name != "" {
			look = Unpack(o.cellStyle(strings.NewReplacer(" ", "_20_", "_", "_5f_").Replace(name)).format)
			plain := Unpack(o.cellStyle("").format)
			maps.DeleteFunc(look, func(property, value string) bool { return plain[property] == value })
		}
		condition := rule.Get("calcext:value")
		definition := words(rule.Name(), o.odsFormula(condition), baseOf(condition, rule.Get("calcext:base-cell-address")))
		o.sheet.note("conditional format on "+cells, words(definition, oneLine(look.with(o.left(rule)).Pack())))
	}
}

func (o *odsReader) groups(parent *markup.Element, groupTag, tag string, grouped *[][2]int, level int) {
	for _, group := range parent.All(groupTag) {
		for _, span := range o.spansIn([]*markup.Element{group}, tag) {
			o.sheet.group(grouped, strings.TrimPrefix(tag, "table-")+"s", span[0], span[1], level)
		}
		o.groups(group, groupTag, tag, grouped, level+1)
	}
}

func (o *odsReader) spansIn(groups []*markup.Element, tag string) (spans [][2]int) {
	for _, group := range groups {
		for _, e := range group.Anywhere(tag) {
			o.spendBytes(16)
			spans = append(spans, o.spans[e])
		}
	}
	return spans
}

func (o *odsReader) printing(masterName string) {
	s, master := o.sheet, byAttribute(o.common.All("master-styles/master-page"), "name")[cmp.Or(masterName, "Default")]
	pageStyle := byAttribute(o.common.All("automatic-styles/page-layout"), "name")[master.Get("page-layout-name")]
	layout := pageStyle.At("page-layout-properties")
	s.note("orientation", when(layout.Get("print-orientation") == "landscape", "landscape"))
	pages := layout.Get("scale-to-pages")
	s.noteScale(amount(layout.Get("scale-to")), whole(cmp.Or(layout.Get("scale-to-X"), pages)), whole(cmp.Or(layout.Get("scale-to-Y"), pages)))
	paper := odfPaper(layout)
	for _, e := range master.Children() {
		if e.Get("display") == "false" {
			continue
		}
		var texts []string
		for _, region := range append([]*markup.Element{e}, e.Children()...) {
			text := strings.TrimSpace(odsText(region.All("p")))
			texts = append(texts, when(text != "", words(unless(strings.TrimPrefix(region.Name(), "region-"), e.Name(), "center"), text)))
		}
		kind, _, _ := strings.Cut(e.Name(), "-")
		look := o.styledResidue(o.pageStyles, e, nil).with(o.left(pageStyle.At(kind + "-style")))
		s.noteWith(e.Name(), cmp.Or(words(texts...), "empty"), Properties{"look": when(len(look) > 0, shortened(oneLine(look.Pack())))})
	}
	s.parts["paper"] = &Node{Kind: "paper", Name: "paper", Format: paper.with(o.left(layout)).Pack()}
}

// object adds a thing that is anchored to a cell, or to the sheet if the cell is zero.
func (o *odsReader) object(e *markup.Element, from gridPoint) {
	s, object := o.sheet, &Node{Kind: "shape"}
	if e.At("object") != nil {
		object = o.odfChart(e)
		// This is a picture of the object.
		e.At("image").Take()
	} else if picture := e.At("image"); picture != nil {
		object = &Node{Kind: "picture", Value: o.digest(picture.Get("href"))}
	} else {
		object.Value = words(e.Name(), e.At("enhanced-geometry").Get("type"), odsText(e.Anywhere("p")))
	}
	from.right, from.down = length(e.Get("x")), length(e.Get("y"))
	at := box{from.right, from.down, length(e.Get("width")), length(e.Get("height"))}
	to := gridPoint{right: length(e.Get("end-x")), down: length(e.Get("end-y"))}
	to.column, to.row = cellPosition(e.Get("end-cell-address"))
	own, residue := o.styles.of("graphic", e.Peek("style-name")), o.styledResidue(o.styles, e, nil)
	for name, value := range o.fillOfText(e) {
		residue["<text "+name+">"] = unless(value, own[name])
	}
	o.spend(1)
	o.placings = append(o.placings, func() {
		if anchored := s.boxBetween(from, to); from.column > 0 && to.column > 0 {
			at = anchored
		} else if from.column > 0 {
			at.x, at.y = anchored.x, anchored.y
		}
		s.placeObject(object, at, from, to, residue)
	})
}

// locate parts a range into the name of its sheet and its cells.
func (o *odsReader) locate(written string) (name, cells string) {
	plain := odfRange(written)
	from, _, _ := strings.Cut(plain, ":")
	at := strings.LastIndexByte(from, '.')
	return plain[:max(at, 0)], plain[at+1:]
}

func (o *odsReader) databaseRange(e *markup.Element) {
	sheetName, cells := o.locate(e.Peek("target-range-address"))
	s := o.sheets[sheetName]
	if s == nil {
		return
	}
	e.Take().Get("target-range-address")
	// LibreOffice makes up such a range whenever cells are sorted.
	if name := e.Get("name"); !strings.HasPrefix(name, "__Anonymous") {
		s.noteWith("table on "+cells, name, o.left(e))
	} else if isTrue(e.Get("display-filter-buttons")) || e.At("filter") != nil {
		s.noteWith("filter", cells, o.left(e))
	}
}

func (o *odsReader) pivot(e *markup.Element) {
	name, cells := o.locate(e.Get("target-range-address"))
	s := o.sheets[name]
	if s == nil {
		return
	}
	fields := map[string][]string{}
	var hidden []string
	for _, field := range e.All("data-pilot-field") {
		role, source := field.Get("orientation"), field.Get("source-field-name")
		if isTrue(field.Get("is-data-layout-field")) || role == "hidden" {
			field.Take()
			continue
		}
		shownAs := unless(field.At("data-pilot-field-reference").Get("type"), "none")
		fields[role] = append(fields[role], words(when(role == "data", field.Get("function")), source, shownAs))
		for _, member := range field.At("data-pilot-level/data-pilot-members").Take().Children() {
			if member.Get("display") == "false" {
				hidden = append(hidden, source+": "+member.Get("name"))
			}
		}
	}
	slices.Sort(hidden)
	source := odfRange(e.At("source-cell-range").Get("cell-range-address"))
	s.pivot(source, cells, fields, o.left(e).with(Properties{"hidden": strings.Join(hidden, ", ")}))
}

func (s *sheet) odsView(settings map[string]*markup.Element) {
	number := func(name string) int { return whole(settings[name].Content()) }
	const splitMode, frozenMode = 1, 2
	frozen := func(direction string) int {
		if number(direction+"SplitMode") == frozenMode {
			return number(direction + "SplitPosition")
		}
		return 0
	}
	s.note("frozen at", frozenAt(frozen("Horizontal"), frozen("Vertical")))
	s.note("split", flag(number("HorizontalSplitMode") == splitMode || number("VerticalSplitMode") == splitMode))
	s.note("grid lines", when(settings["ShowGrid"].Content() == "false", "hidden"))
	if s.requires("view") {
		s.note("zoom", settings["ZoomValue"].Content())
		s.note("cursor", ColumnName(number("CursorPositionX")+1)+strconv.Itoa(number("CursorPositionY")+1))
	}
}
