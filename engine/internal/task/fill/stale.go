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
	formats := document.Detect(name, data, nil)
	if len(formats) == 0 || !slices.Contains([]string{"xlsx", "ods"}, formats[0]) {
		return nil
	}
	read, err := document.Read(formats[0], data, document.Options{})
	if err != nil {
		return nil
	}
	for _, reader := range formula.Readers(read.Root, func(cell *document.Node) bool { return p.inCell(cell) >= 0 }) {
		if sentence := p.whyStale(reader); sentence != "" && reader.Value != "" {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// inCell gives a parameter that a cell's value holds, or -1.
func (p *Parameters) inCell(cell *document.Node) int {
	if cell.Type == document.Number {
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
	constants := p.draft("")
	// A sheet's name changes no result, and a reader has taken the quotes off it.
	constants.formula(sheetPrefix().ReplaceAllString(reader.Formula, "$1"))
	for parameter, count := range constants.uses {
		if count > 0 && !follows(parameter) {
			return fmt.Sprintf("%s has %s in its formula", reader.Address, p.Names[parameter])
		}
	}
	for _, input := range reader.Inputs {
		if parameter := p.inCell(input.Node); !follows(parameter) {
			return fmt.Sprintf("%s reads %s from %s", reader.Address, p.Names[parameter], input.Address)
		}
	}
	if shown >= 0 && len(reader.Inputs) == 0 && slices.Max(constants.uses) == 0 {
		return fmt.Sprintf("%s gives the value of %s by =%s", reader.Address, p.Names[shown], strings.TrimPrefix(reader.Formula, "="))
	}
	return ""
}

var sheetPrefix = pattern(`("(?:[^"]|"")*")|[\pL\pN_]+!`)
