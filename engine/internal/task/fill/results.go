package fill

import (
	"archive/zip"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/formula"
)

// results keeps the stored results of a workbook's formulas right. An agent's formula that
// is spelt otherwise than the solution's passes only if the solution's result is.
type results struct {
	*formula.Refresher
	sheetOfPart map[string]string // This names the sheet in each part of an .xlsx file.

	mutex  sync.Mutex
	latest map[string][]string // latest has the results for a few rows, since each slot asks for one.
}

func (p *Parameters) resultsOf(root *document.Node, data []byte) *results {
	changesValue := func(cell *document.Node) bool { return p.inCell(cell) >= 0 }
	changesFormula := func(cell *document.Node) bool { return slices.Max(p.constantsOf(cell.Formula)) > 0 }
	return &results{Refresher: formula.NewRefresher(root, changesValue, changesFormula), sheetOfPart: sheetParts(data), latest: map[string][]string{}}
}

func sheetParts(data []byte) map[string]string {
	members, _ := unpack.OpenZip(data) // A reader has opened it already.
	elements := func(part, name string) (found []*element) {
		at := slices.IndexFunc(members, func(member *zip.File) bool { return member.Name == part })
		if at < 0 {
			return nil
		}
		content, _ := unpack.Unzip(members[at])
		scanner := markup.NewScanner(content)
		for kind := scanner.Next(); kind != markup.Done; kind = scanner.Next() {
			if kind == markup.Start && scanner.Name.Local == name {
				found = append(found, &element{attributes: slices.Clone(scanner.Attributes)})
			}
		}
		return found
	}
	targets, sheets := map[string]string{}, map[string]string{}
	for _, relation := range elements("xl/_rels/workbook.xml.rels", "Relationship") {
		targets[relation.get("Id")] = path.Join("xl", strings.TrimPrefix(relation.get("Target"), "/xl/"))
	}
	for _, sheet := range elements("xl/workbook.xml", "sheet") {
		sheets[targets[sheet.get("id")]] = sheet.get("name")
	}
	return sheets
}

// result writes the number that the formula at an address gives, and is nil if that stays.
func (p *Parameters) result(address string) writer {
	r := p.results
	if r == nil || !slices.Contains(r.Computed, address) {
		return nil
	}
	at := slices.Index(r.Computed, address)
	return func(values Values) (string, error) {
		const maxRemembered = 64
		key := strings.Join(values, "\x00")
		r.mutex.Lock()
		numbers := r.latest[key]
		r.mutex.Unlock()
		if numbers != nil {
			return numbers[at], nil
		}
		numbers = r.Results(func(cell *document.Node) *document.Node { return p.cellWith(cell, values) })
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if len(r.latest) == maxRemembered {
			clear(r.latest)
		}
		r.latest[key] = numbers
		return numbers[at], nil
	}
}

// cellWith is a cell as a variant has it. A value that does not fit is reported by the cell's own slot.
func (p *Parameters) cellWith(cell *document.Node, values Values) *document.Node {
	changed, d := *cell, p.draft("")
	write := d.words(cell.Value)
	if cell.Type == document.Number {
		write = d.cellNumber(cell.Value)
	}
	if write != nil {
		changed.Value, _ = write(values)
	}
	if write := d.formula(cell.Formula); write != nil {
		changed.Formula, _ = write(values)
	}
	return &changed
}

// position follows the cells of an OpenDocument sheet, which do not say where they are.
type position struct {
	sheet       string
	row, column int // These many have ended.
}

func (at *position) start(e *element) {
	if e.Written == "table:table" {
		*at = position{sheet: e.get("name")}
	}
}

func (at *position) end(e *element) {
	count := func(attribute string) int {
		number, _ := strconv.Atoi(e.get(attribute))
		return max(number, 1)
	}
	switch e.Local {
	case "table-row":
		at.row += count("number-rows-repeated")
		at.column = 0
	case "table-cell", "covered-table-cell":
		at.column += count("number-columns-repeated")
	}
}

func (at *position) address() string {
	return at.sheet + "!" + document.ColumnName(at.column+1) + strconv.Itoa(at.row+1)
}

// OutdatedResults lists the formulas of a workbook that depend on a parameter, and whose results cannot be worked out again.
func (p *Parameters) OutdatedResults(name string, data []byte) []string {
	if book, _ := p.forWorkbook(name, data); book.results != nil {
		return book.results.Left
	}
	return nil
}
