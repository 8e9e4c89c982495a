package document

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// pointsPerCharacter is the unit of a column's width, with the usual font.
const pointsPerCharacter = 5.25

func (x *xlsxReader) columns(s *sheet, root *markup.Element) {
	usual := root.At("sheetFormatPr")
	const padding, usualHeight = 1.14, 15
	s.widths.usual = cmp.Or(amount(usual.Get("defaultColWidth")), amount(cmp.Or(usual.Get("baseColWidth"), "8"))+padding) * pointsPerCharacter
	s.heights.usual = cmp.Or(amount(usual.Get("defaultRowHeight")), usualHeight)
	s.noteUsualSize("width of other columns", s.widths.usual)
	s.noteUsualSize("height of other rows", s.heights.usual)
	for _, e := range root.All("cols/col") {
		first, last, width := whole(e.Get("min")), whole(e.Get("max")), amount(e.Get("width"))*pointsPerCharacter
		if isTrue(e.Get("hidden")) {
			s.hiddenColumns = append(s.hiddenColumns, [2]int{first, last})
			s.widths.set(first, last, 0)
		} else if width > 0 {
			s.widths.set(first, last, width)
		}
		s.group(&s.groupedColumns, "columns", first, last, whole(e.Get("outlineLevel")))
		if isTrue(e.Get("customWidth")) && last-first < longRun {
			for column := first; column <= last; column++ {
				s.noteSize("width of "+ColumnName(column), width)
			}
		} else if !isTrue(e.Get("hidden")) {
			s.noteUsualSize("width of other columns", width)
		}
		s.setBand(s.columnBands, first, min(last, lastBandColumn), x.styles.cell(whole(e.Get("style"))).format)
		s.noteWith("settings of column "+ColumnName(first), "", x.left(e))
	}
}

func (x *xlsxReader) layout(s *sheet, root *markup.Element) {
	for _, e := range root.All("mergeCells/mergeCell") {
		s.merged = append(s.merged, e.Get("ref"))
	}
	view := root.At("sheetViews/sheetView")
	if pane := view.At("pane"); strings.HasPrefix(pane.Get("state"), "frozen") {
		s.note("frozen at", frozenAt(whole(pane.Get("xSplit")), whole(pane.Get("ySplit"))))
	} else {
		s.note("split", flag(amount(pane.Get("xSplit"))+amount(pane.Get("ySplit")) > 0))
	}
	if x.requires("view") {
		s.note("zoom", cmp.Or(view.Get("zoomScale"), "100"))
		s.note("cursor", cmp.Or(pick(view.All("selection"), len(view.All("selection"))-1).Get("activeCell"), "A1"))
	}
	s.note("grid lines", when(!isTrue(cmp.Or(view.Get("showGridLines"), "1")), "hidden"))
	filter := root.At("autoFilter")
	s.noteWith("filter", filter.Get("ref"), x.left(filter))
	// What a sheet's protection allows means nothing while it is off.
	if protection := root.At("sheetProtection").Take(); isTrue(protection.Get("sheet")) || isTrue(protection.Get("content")) {
		s.noteWith("protected", "true", x.left(protection))
	}
	s.note("tab colour", x.styles.colour(root.At("sheetPr/tabColor")))
}

// headerCodes finds the codes for fonts in a header, after a doubled ampersand, which is none.
var headerCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&&|&"[^"]*"|&[0-9]+|&K.{6}|&[BIU]`) })

var emptyHeaderEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:&[LCR])+$`) })

// headerText parts a header into its text and the codes for its look.
func headerText(e *markup.Element) (text, look string) {
	var codes []string
	text = headerCodes().ReplaceAllStringFunc(withoutEscapes(e.Text()), func(code string) string {
		codes = append(codes, unless(code, "&&", "&K000000"))
		return when(code == "&&", code)
	})
	text = emptyHeaderEnd().ReplaceAllString(text, "")
	if text != "" && !strings.HasPrefix(text, "&L") && !strings.HasPrefix(text, "&R") {
		text = "&C" + strings.TrimPrefix(text, "&C")
	}
	return text, when(text != "", strings.ToLower(words(codes...)))
}

// paperSizes leaves out A4, which LibreOffice writes for a sheet that names no size.
var paperSizes = map[string]string{"": "Letter", "1": "Letter", "5": "Legal", "8": "A3", "11": "A5"}

// stockSetups are the page set-ups that programs give a new sheet. The margins are in inches.
var stockSetups = []struct {
	name           string
	across, down   float64
	header, footer string
}{
	{"Excel", 0.7, 0.75, "", ""},
	{"Excel 2003", 0.75, 1, "", ""},
	{"LibreOffice", 0.7875, 1.04, "&C&A", "&CPage &P"},
}

func (s *sheet) xlsxPrinting(root *markup.Element) {
	setup := root.At("pageSetup")
	s.note("orientation", when(setup.Get("orientation") == "landscape", "landscape"))
	scale, across, down := amount(setup.Get("scale")), whole(cmp.Or(setup.Get("fitToWidth"), "1")), whole(cmp.Or(setup.Get("fitToHeight"), "1"))
	if isTrue(root.At("sheetPr/pageSetUpPr").Get("fitToPage")) {
		s.noteScale(0, across, down)
	} else {
		s.noteScale(scale, 0, 0)
	}
	for _, e := range root.All("rowBreaks/brk") {
		s.note("page break before row "+strconv.Itoa(whole(e.Get("id"))+1), "true")
	}
	for _, e := range root.All("colBreaks/brk") {
		s.note("page break before column "+ColumnName(whole(e.Get("id"))+1), "true")
	}
	size := setup.Get("paperSize")
	paper := s.xlsxMargins(root.At("pageMargins"), root.At("headerFooter"))
	paper["size"] = when(setup != nil, cmp.Or(paperSizes[size], unless(size, "9", "0")))
	s.parts["paper"] = &Node{Kind: "paper", Name: "paper", Format: paper.Pack()}
}

// xlsxMargins also notes the header and the footer. A set-up that is a program's own is given by that program's name.
func (s *sheet) xlsxMargins(margins, texts *markup.Element) Properties {
	const pointsPerInch, closeInches = 72, 0.02
	inches := map[string]float64{"left": 0.75, "right": 0.75, "top": 1, "bottom": 1, "header": 0.5, "footer": 0.5}
	for side := range inches {
		if written, has := margins.Lookup(side); has {
			inches[side] = amount(written)
		}
	}
	header, headerLook := headerText(texts.At("oddHeader"))
	footer, footerLook := headerText(texts.At("oddFooter"))
	for _, pages := range [][3]string{{"even", "differentOddEven", "even "}, {"first", "differentFirst", "first "}} {
		isUsed := isTrue(texts.Get(pages[1]))
		s.note("own "+pages[2]+"pages", flag(isUsed))
		for _, tag := range []string{"Header", "Footer"} {
			if text, look := headerText(texts.At(pages[0] + tag)); isUsed {
				s.noteWith(pages[2]+strings.ToLower(tag), text, Properties{"look": look})
			}
		}
	}
	for _, stock := range stockSetups {
		distance := max(math.Abs(inches["left"]-stock.across), math.Abs(inches["right"]-stock.across),
			math.Abs(inches["top"]-stock.down), math.Abs(inches["bottom"]-stock.down))
		if distance < closeInches && header == stock.header && footer == stock.footer {
			return Properties{"defaults": stock.name, "header look": headerLook, "footer look": footerLook}
		}
	}
	paper := Properties{}
	for _, side := range sides {
		paper["margin "+side] = millimetres(inches[side] * pointsPerInch)
	}
	for name, tag := range map[string]string{"header": "oddHeader", "footer": "oddFooter"} {
		text, look := headerText(texts.At(tag))
		s.noteWith(name, text, Properties{"look": look, "margin": when(text != "", millimetres(inches[name]*pointsPerInch))})
	}
	return paper
}

func (x *xlsxReader) conditionalFormats(s *sheet, root *markup.Element) {
	type placedRule struct {
		area string
		*markup.Element
	}
	var rules []placedRule
	for _, e := range root.All("conditionalFormatting") {
		for _, rule := range e.All("cfRule") {
			rules = append(rules, placedRule{e.Get("sqref"), rule})
		}
	}
	slices.SortStableFunc(rules, func(a, b placedRule) int { return whole(a.Get("priority")) - whole(b.Get("priority")) })
	for _, rule := range rules {
		var details []string
		if id, has := rule.Lookup("dxfId"); has {
			details = append(details, x.styles.conditional(whole(id)))
		}
		for _, e := range rule.All("*/color") {
			details = append(details, x.styles.colour(e))
		}
		for _, e := range rule.All("*/cfvo") {
			kind, limit := e.Get("type"), e.Get("val")
			details = append(details, kind, when(kind != "min" && kind != "max", limit))
		}
		kind, operator, rank := rule.Get("type"), rule.Get("operator"), rule.Get("rank")
		definition := words(kind, when(kind == "cellIs", operator), when(kind == "top10", rank), x.formula(contents(rule.All("formula"), ",")))
		s.note("conditional format on "+rule.area, words(definition, words(details...), oneLine(x.left(rule.Element).Pack())))
	}
}

func (x *xlsxReader) validations(s *sheet, root *markup.Element) {
	for _, e := range root.All("dataValidations/dataValidation") {
		kind, operator := unless(e.Get("type"), "none"), cmp.Or(e.Get("operator"), "between")
		compares := kind != "list" && kind != "custom"
		first, second := x.formula(e.At("formula1").Content()), x.formula(e.At("formula2").Content())
		definition := when(kind != "", words(kind, when(compares, operator), first, when(compares && strings.HasSuffix(operator, "etween"), second)))
		prompt := words(e.Get("promptTitle"), e.Get("prompt"))
		refusal := words(cmp.Or(e.Get("errorStyle"), "stop"), e.Get("errorTitle"), e.Get("error"))
		format := Properties{
			"allows blank": flag(isTrue(e.Get("allowBlank")) && kind != ""),
			"prompt":       when(isTrue(e.Get("showInputMessage")), withoutEscapes(prompt)),
			"refusal":      when(isTrue(e.Get("showErrorMessage")) && kind != "", withoutEscapes(refusal)),
		}
		areas := strings.Fields(e.Get("sqref"))
		key := rule{"validation", definition, format.with(x.left(e)).Pack()}
		for _, area := range areas {
			left, top, right, bottom := corners(area)
			s.noteRule(key, left, top, right, bottom)
		}
	}
}
