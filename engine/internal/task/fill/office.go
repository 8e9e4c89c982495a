package fill

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

func noAttribute(*xmlDraft, *element, markup.Attribute) writer { return nil }

// descriptions are the elements of an office file's properties that people fill in.
var descriptions = []string{"title", "subject", "description", "keyword", "keywords", "creator", "initial-creator", "category"}

// proseOnly is for drawings and AbiWord, whose attributes are measures.
var proseOnly = dialect{
	attribute: noAttribute,
	text: func(x *xmlDraft, e *element, text string, start, end int) {
		if e.isWithin("p", "text", "flowPara", "title", "desc") {
			x.addPlainRun(e, text, start, end)
		}
	},
	endsWords: []string{"p", "br", "text", "flowPara", "title", "desc"},
}

var gnumeric = dialect{
	attribute: noAttribute,
	text: func(x *xmlDraft, e *element, text string, start, end int) {
		const numberType = "40"
		switch {
		case e.Local == "Cell" && e.get("ValueType") == numberType:
			x.add(start, end, x.cellNumber(text))
		case e.Local == "Cell" && e.get("ValueType") == "":
			x.add(start, end, x.formula(text).then(textEscapes.Replace))
		case e.Local == "Cell" || e.Local == "SheetName" || e.Local == "Name" && e.parent.Local == "Sheet":
			x.addPlainRun(e, text, start, end)
		}
	},
}

var openDocument = dialect{
	attribute: func(x *xmlDraft, e *element, a markup.Attribute) writer {
		switch {
		case a.Local == "value" && e.get("formula") != "" && x.result(x.at.address()) != nil:
			return x.result(x.at.address())
		case a.Local == "value" && e.Local == "table-cell" && !x.isInKeptResult(e):
			return x.wholeNumber(a.Value)
		case a.Local == "date-value" || a.Local == "string-value" || a.Local == "href" && e.Local == "a",
			a.Local == "name" && (e.Local == "table" || e.Local == "page"):
			return x.words(a.Value)
		case a.Local == "formula" || strings.HasSuffix(a.Local, "-address"):
			return x.formula(a.Value)
		}
		return nil
	},
	text: func(x *xmlDraft, e *element, text string, start, end int) {
		if slices.Contains(descriptions, e.Local) {
			x.add(start, end, x.words(text).then(textEscapes.Replace))
		} else if e.isWithin("p", "h") && !x.isInKeptResult(e) && !slices.Contains([]string{"date", "page-number", "page-count", "note-citation"}, e.Local) {
			x.runs = append(x.runs, run{start, end, text, spellOpenDocument})
		}
	},
	endsWords: []string{"p", "h", "tab", "line-break"},
}

// isInKeptResult reports whether an element of OpenDocument is, or lies in, a cell whose result stays.
func (x *xmlDraft) isInKeptResult(e *element) bool {
	return e != nil && (e.get("formula") != "" && x.keepsResult(e.get("value")) || x.isInKeptResult(e.parent))
}

// spacesOf reads the element by which OpenDocument keeps spaces from collapsing.
func spacesOf(e *element) (string, bool) {
	if e.Written != "text:s" {
		return "", false
	}
	const maxSpaces = 1000
	count, _ := strconv.Atoi(e.get("c"))
	return strings.Repeat(" ", min(max(count, 1), maxSpaces)), true
}

var openDocumentSpaces = strings.NewReplacer("  ", " <text:s/>", "\t", "<text:tab/>", "\n", "<text:line-break/>")

func spellOpenDocument(text string) (string, error) {
	spelt := strings.ReplaceAll(openDocumentSpaces.Replace(textEscapes.Replace(text)), "> ", "><text:s/>")
	// A space at the start of a run would collapse into one that ends the run before.
	if rest, isIndented := strings.CutPrefix(spelt, " "); isIndented {
		return "<text:s/>" + rest, nil
	}
	return spelt, nil
}

var officeOpenXML = dialect{
	attribute: func(x *xmlDraft, e *element, a markup.Attribute) writer {
		switch {
		case a.Local == "name" && (e.Local == "sheet" || e.Local == "tableColumn"), a.Local == "sheet" && e.Local == "worksheetSource",
			a.Local == "v" && e.Local == "s", a.Local == "val" && e.Local == "filter", a.Local == "Target" && e.get("TargetMode") == "External":
			return x.words(a.Value)
		}
		return nil
	},
	text: func(x *xmlDraft, e *element, text string, start, end int) {
		var write writer
		switch isCellValue := e.Local == "v" && e.parent.Local == "c"; {
		case e.Local == "t" || e.Local == "delText":
			x.addOfficeRun(e, text, start, end)
		case isCellValue && e.parent.hasFormula && x.result(x.at.sheet+"!"+e.parent.get("r")) != nil:
			write = x.result(x.at.sheet + "!" + e.parent.get("r"))
		case isCellValue && e.parent.hasFormula && e.parent.get("t") != "str" && x.keepsResult(text):
		case isCellValue && (e.parent.get("t") == "" || e.parent.get("t") == "n"):
			write = x.cellNumber(text)
		case isCellValue && e.parent.get("t") != "str" && e.parent.get("t") != "d":
			// The value is the number of a shared string, a truth value or an error.
		case e.Local == "v" || slices.Contains(descriptions, e.Local):
			write = x.words(text)
		case slices.Contains([]string{"f", "formula", "formula1", "formula2", "definedName"}, e.Local):
			write = x.formula(text)
		case strings.HasSuffix(e.Local, "Header") || strings.HasSuffix(e.Local, "Footer"):
			write = x.header(text)
		}
		x.add(start, end, write.then(textEscapes.Replace))
	},
	endsWords: []string{"p", "si", "is", "text", "rPh", "tab", "br", "cr", "del"},
}

var excelEscape = pattern(`_(x[0-9A-Fa-f]{4}_)`)

// addOfficeRun takes in the run's start tag too, which must say so if the new text starts or ends with a space.
func (x *xmlDraft) addOfficeRun(e *element, text string, start, end int) {
	isWord, isSheet := strings.Contains(e.Namespace, "wordprocessingml"), strings.Contains(e.Namespace, "spreadsheetml")
	keepsSpace := "<" + e.Written + ` xml:space="preserve">`
	tag := ""
	if e.end == start {
		start, tag = e.start, x.source[e.start:e.end]
	}
	prefix, closing := strings.TrimSuffix(e.Written, e.Local), "</"+e.Written+">"
	breaks := strings.NewReplacer("\n", closing+"<"+prefix+"br/>"+keepsSpace, "\t", closing+"<"+prefix+"tab/>"+keepsSpace)
	hasEscapes := excelEscape().MatchString(text)
	x.runs = append(x.runs, run{start, end, text, func(filled string) (string, error) {
		spelt := textEscapes.Replace(filled)
		switch {
		case isWord:
			spelt = breaks.Replace(spelt)
		case isSheet && !hasEscapes:
			spelt = excelEscape().ReplaceAllString(spelt, "_x005F_$1")
		case !isSheet && strings.Contains(filled, "\n"):
			return "", fmt.Errorf("%q would put a line break within a run of a slide or a drawing, which cannot hold one; change the row", filled)
		}
		if tag != "" && (isWord || isSheet) && (strings.Trim(filled, markup.Space) != filled || strings.ContainsAny(filled, "\t\n")) {
			return keepsSpace + spelt, nil
		}
		return tag + spelt, nil
	}})
}

var headerToken = pattern(`&"[^"]*"|&[0-9]+|&K.{6}|&.|[^&]+`)

// header replaces in a sheet's header or footer, in which an ampersand starts a code.
func (d *draft) header(text string) writer {
	return d.within(text, func(inner *draft) {
		for _, span := range headerToken().FindAllStringIndex(text, -1) {
			if text[span[0]] != '&' {
				inner.add(span[0], span[1], inner.words(text[span[0]:span[1]]).then(doubling("&")))
			}
		}
	})
}

func doubling(mark string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, mark, mark+mark) }
}

// serialOf is the number as which a workbook keeps a day such as 2024-03-31.
func serialOf(day string) (string, bool) {
	if _, err := time.Parse(time.DateOnly, day); err != nil {
		return "", false
	}
	return document.SerialOf(day)
}

// dated gives the parameter whose saved value is the day of this number, or -1.
func (p *Parameters) dated(literal string) int {
	return slices.IndexFunc(p.Saved, func(saved string) bool {
		if len(saved) != len(time.DateOnly) {
			return false
		}
		serial, isDay := serialOf(saved)
		return isDay && serial == literal
	})
}

// cellNumber is wholeNumber for a cell, which may also hold a day.
func (d *draft) cellNumber(literal string) writer {
	parameter := d.dated(literal)
	if parameter < 0 {
		return d.wholeNumber(literal)
	}
	d.uses[parameter]++
	return func(values Values) (string, error) {
		serial, isDay := serialOf(values[parameter])
		if !isDay {
			return "", fmt.Errorf("%s is %q, where the file has the day %s; write it in that form", d.Names[parameter], values[parameter], d.Saved[parameter])
		}
		return serial, nil
	}
}

// The tokens are a text, a quoted sheet, a range of whole rows, an anchored row, a number, and a name or a cell.
var formulaToken = pattern(`"(?:[^"]|"")*"|'(?:[^']|'')*'|[0-9]+:\.?\$?[0-9]+|\$[0-9]+|[0-9]+\.?[0-9]*(?:[eE][+-]?[0-9]+)?|[\pL_][\pL\pN_]*`)

// formula replaces a formula's constants and the names of its sheets, and never a reference.
func (d *draft) formula(text string) writer {
	between := func(mark string) func(string) string {
		return func(filled string) string { return mark + doubling(mark)(filled) + mark }
	}
	return d.within(text, func(inner *draft) {
		for _, span := range formulaToken().FindAllStringIndex(text, -1) {
			token, rest := text[span[0]:span[1]], text[span[1]:]
			var write writer
			switch mark := token[:1]; {
			case mark == `"` || mark == "'":
				write = inner.words(strings.ReplaceAll(token[1:len(token)-1], mark+mark, mark)).then(between(mark))
			case isDigit(token[0]):
				write = inner.wholeNumber(token)
			case strings.HasPrefix(rest, "!") || strings.HasPrefix(rest, "."):
				write = inner.words(token).then(between("'"))
			}
			inner.add(span[0], span[1], write)
		}
	})
}
