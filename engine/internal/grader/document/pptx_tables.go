package document

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// slideRegions has the names that a slide's table style has for regions, where docx has others.
var slideRegions = map[string]string{"wholeTable": "wholeTbl", "band1Horz": "band1H", "band2Horz": "band2H", "band1Vert": "band1V", "band2Vert": "band2V"}

// mediumStyles has the colour of each of PowerPoint's "Medium Style 2", which new tables have and a file need not define.
var mediumStyles = map[string]string{
	"{073A0DAA-6AF3-43AB-8588-CEC1D06C72B9}": "dk1", "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}": "accent1", "{21E4AEA4-8DFA-4A89-87EB-49C32662AFE0}": "accent2",
	"{F5AB1C69-6EDB-4FF4-983F-18BD219EF322}": "accent3", "{00A15C55-8517-42AA-B614-E9B94910E393}": "accent4", "{7DF18680-E054-41AD-8BC1-D1AEF772440D}": "accent5",
	"{93296810-A885-4BE3-A3E7-6D5BEEA58F35}": "accent6",
}

// mediumStyle spells one out as LibreOffice draws it: tinted bands between white lines, and headings in the full colour.
func (s *slideReader) mediumStyle(colour string) *markup.Element {
	part := func(name, text, tint, lines string) string {
		return "<" + name + `><tcTxStyle><schemeClr val="` + text + `"/></tcTxStyle><tcStyle><tcBdr>` + lines + `</tcBdr><fill><solidFill><schemeClr val="` +
			colour + `">` + when(tint != "", `<tint val="`+tint+`"/>`) + "</schemeClr></solidFill></fill></tcStyle></" + name + ">"
	}
	lines := ""
	for _, side := range append([]string{"insideH", "insideV"}, sides...) {
		lines += "<" + side + `><ln w="12700"><solidFill><schemeClr val="lt1"/></solidFill></ln></` + side + ">"
	}
	source := part("wholeTbl", "dk1", "20000", lines) + part("band1H", "dk1", "40000", "") + part("band1V", "dk1", "40000", "")
	for _, name := range []string{"firstRow", "lastRow", "firstCol", "lastCol"} {
		source += part(name, "lt1", "", "")
	}
	return s.parseXML("<tblStyle>"+source+"</tblStyle>", markup.Options{})
}

func (s *slideReader) table(e *markup.Element) *Node {
	settings, format := e.At("tblPr"), Properties{}
	id := strings.ToUpper(settings.At("tableStyleId").Content())
	style := cmp.Or(settings.At("tableStyle").Take(), s.tableStyles[id])
	if style == nil && mediumStyles[id] != "" {
		style = s.mediumStyle(mediumStyles[id])
	}
	isOn := func(name string) bool { return isTrue(settings.Get(name)) }
	look := tableLook{firstRow: isOn("firstRow"), lastRow: isOn("lastRow"), firstColumn: isOn("firstCol"), lastColumn: isOn("lastCol")}
	if isOn("bandRow") {
		look.rowBand = 1
	}
	if isOn("bandCol") {
		look.columnBand = 1
	}
	if style == nil && id != "" {
		// A style that the file does not define counts by its id, and by the regions that it sets apart.
		format["<table style>"] = words(id, oneLine(propertiesOf(settings).Pack()))
	}
	columns, written := e.All("tblGrid/gridCol"), e.All("tr")
	rows := make([]textRow, len(written))
	for y, row := range written {
		cells := row.All("tc")
		for x, cell := range cells {
			read := s.tableCell(cell, style, look.regions(x, y, len(cells), len(written)))
			read.column = x
			read.format["column width"] = when(y == 0, emuMillimetres(pick(columns, x).Get("w")))
			rows[y].cells = append(rows[y].cells, read)
		}
		rows[y].format = Properties{"height": emuMillimetres(row.Get("h"))}.with(s.residue(s.noise, s.related, row))
	}
	return &Node{Kind: "table", Children: textRows(rows), Format: format.with(s.residue(s.noise, s.related, e)).Pack()}
}

func (s *slideReader) cellStroke(line, reference *markup.Element) stroke {
	outline, _ := s.outline([]*markup.Element{line}, reference)
	if width := inPoints(line.Get("w"), emuPerPoint); outline == nil && width > 0 && line.At("noFill") == nil {
		// LibreOffice draws a line that has a width and no colour.
		return stroke{solidStroke, "automatic", width}
	} else if outline == nil {
		return stroke{}
	}
	return stroke{cmp.Or(outline["dashed"], solidStroke), outline["outline"], amount(outline["outline width"])}
}

func (s *slideReader) tableCell(e, style *markup.Element, regions []region) *textCell {
	s.spend(1)
	cell, text, own := new(textCell), cascade{}, e.At("tcPr")
	var painted Properties
	for _, within := range regions {
		part := style.At(cmp.Or(slideRegions[within.name], within.name))
		if fill := part.At("tcStyle/fill/*"); fill != nil {
			painted = s.fill(fill, "", nil)
		} else if reference := part.At("tcStyle/fillRef"); reference != nil {
			painted = s.styledFill(reference)
		}
		for i := range sides {
			if side := part.At("tcStyle/tcBdr/" + within.sideName(i)); side != nil {
				cell.strokes[i] = s.cellStroke(side.At("ln"), side.At("lnRef"))
			}
		}
		characters := part.At("tcTxStyle")
		for name, value := range map[string]string{"rPr b": characters.Get("b"), "rPr i": characters.Get("i"), "rPr colour": s.theme.resolve(characters, "").rgb} {
			text[name] = cmp.Or(unless(value, "def"), text[name])
		}
	}
	if fill := takeOne(own, fillTags...); fill != nil {
		painted = s.fill(fill, "", s.related)
	}
	background := cascade(painted).take("fill")
	cell.format = painted.prefixed("background").with(Properties{
		"background": background, "vertical align": textAnchors[own.Get("anchor")],
		"span": unless(cmp.Or(e.Get("gridSpan"), "1")+" x "+cmp.Or(e.Get("rowSpan"), "1"), "1 x 1"),
	})
	for i, letter := range []string{"T", "R", "B", "L"} {
		if line := takeOne(own, "ln"+letter); line != nil {
			cell.strokes[i] = s.cellStroke(line, nil)
		}
		cell.format[sides[i]+" padding"] = inset(own.Get("mar"+letter), textInsets[i][1])
	}
	cell.children = s.paragraphs(e.At("txBody"), []*markup.Element{s.defaults, e.At("txBody/lstStyle").Take()}, text)
	// A cell's own settings say how its text lies in it.
	e.At("txBody/bodyPr").Take()
	if slices.ContainsFunc([]string{e.Get("hMerge"), e.Get("vMerge")}, isTrue) {
		// A cell that another covers shows nothing of its look.
		cell.strokes, cell.format = [4]stroke{}, Properties{"span": "covered"}
	}
	cell.format = cell.format.with(s.residue(s.noise, s.related, e))
	return cell
}
