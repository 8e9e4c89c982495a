package fill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/formula"
)

// StaleResults describes each formula of a workbook whose stored result would no longer be right in a variant.
// A result that is itself the value of another parameter is not stale: the rows give it.
func (p *Parameters) StaleResults(name string, data []byte) (sentences []string) {
	book, readers := p.forWorkbook(name, data)
	for _, reader := range readers {
		if sentence := book.whyStale(reader); sentence != "" && reader.Value != "" {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// forWorkbook works out which parameters stand for results of formulas in a file, and lists its formulas. A count
// that happens to be 36 reads nothing that varies, and so stays 36. For another kind of file it gives p and no formula.
func (p *Parameters) forWorkbook(name string, data []byte) (*Parameters, []formula.Reader) {
	formats := document.Detect(name, data, nil)
	if len(formats) == 0 || !slices.Contains([]string{"xlsx", "ods"}, formats[0]) {
		return p, nil
	}
	read, err := document.Read(formats[0], data, document.Options{})
	if err != nil {
		return p, nil
	}
	book := *p
	book.isResult = make([]bool, len(p.Names))
	for {
		readers := formula.Readers(read.Root, func(cell *document.Node) bool { return book.inCell(cell) >= 0 })
		before := slices.Clone(book.isResult)
		for _, reader := range readers {
			if shown := p.inCell(reader.Node); shown >= 0 && (len(reader.Inputs) > 0 || slices.Max(p.constantsOf(reader.Formula)) > 0) {
				book.isResult[shown] = true
			}
		}
		if slices.Equal(before, book.isResult) {
			book.results = book.resultsOf(read.Root, data)
			return &book, readers
		}
	}
}

// keepsResult reports whether a number that a formula gives stays as it is.
func (p *Parameters) keepsResult(literal string) bool {
	parameter := max(p.numbered(literal), p.dated(literal))
	return parameter >= 0 && p.isResult != nil && !p.isResult[parameter]
}

func (p *Parameters) constantsOf(written string) Uses {
	d := p.draft("")
	// A sheet's name changes no result, and a reader has taken the quotes off it.
	d.formula(sheetPrefix().ReplaceAllString(written, "$1"))
	return d.uses
}

// inCell gives a parameter that a cell's value holds, or -1.
func (p *Parameters) inCell(cell *document.Node) int {
	if cell.Type == document.Number && cell.Formula != "" && p.keepsResult(cell.Value) {
		return -1
	} else if cell.Type == document.Number {
		return max(p.numbered(cell.Value), p.dated(cell.Value))
	} else if found := p.find(cell.Value); len(found) > 0 {
		return found[0].parameter
	}
	return -1
}

func (p *Parameters) whyStale(reader formula.Reader) string {
	shown := p.inCell(reader.Node)
	follows := func(parameter int) bool {
		return shown >= 0 && (shown != parameter || reader.IsCopy || reader.Type != document.Number)
	}
	constants := p.constantsOf(reader.Formula)
	for parameter, count := range constants {
		if count > 0 && !follows(parameter) {
			return fmt.Sprintf("%s has %s in its formula", reader.Address, p.Names[parameter])
		}
	}
	for _, input := range reader.Inputs {
		if parameter := p.inCell(input.Node); !follows(parameter) {
			return fmt.Sprintf("%s reads %s from %s", reader.Address, p.Names[parameter], input.Address)
		}
	}
	if shown >= 0 && len(reader.Inputs) == 0 && slices.Max(constants) == 0 {
		return fmt.Sprintf("%s gives the value of %s by =%s", reader.Address, p.Names[shown], strings.TrimPrefix(reader.Formula, "="))
	}
	return ""
}

var sheetPrefix = pattern(`("(?:[^"]|"")*")|[\pL\pN_]+!`)
