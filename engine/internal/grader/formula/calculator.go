package formula

import (
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// calculator is a workbook in memory that holds only the cells that two formulas depend on.
// Its names are all ours and valid, so setting a cell cannot fail.
type calculator struct {
	file *excelize.File
	used []Cell
}

func (c Cell) names() (sheet, cell string) {
	return sheetName(c.sheet), document.ColumnName(c.column) + strconv.Itoa(c.row)
}

func (c *calculator) load(sheets int, formulas ...map[Cell]parsed) {
	if c.file == nil {
		c.file = excelize.NewFile()
		_, _ = c.file.NewSheet("clock")
		for sheet := range sheets {
			_, _ = c.file.NewSheet(sheetName(sheet))
		}
	}
	for _, each := range formulas {
		for at, formula := range each {
			c.setFormula(at, formula.text)
		}
	}
}

func (c *calculator) setFormula(at Cell, formula string) {
	sheet, cell := at.names()
	_ = c.file.SetCellFormula(sheet, cell, formula)
	c.used = append(c.used, at)
}

func (c *calculator) set(t trial) {
	_ = c.file.SetCellValue("clock", "A1", t.clock)
	for i, at := range t.cells {
		sheet, cell := at.names()
		_ = c.file.SetCellValue(sheet, cell, t.values[i])
	}
	c.used = append(c.used, t.cells...)
}

// clear empties the workbook, which is quicker than making another.
func (c *calculator) clear() {
	isCleared := map[Cell]bool{}
	for _, at := range c.used {
		if sheet, cell := at.names(); !isCleared[at] {
			_ = c.file.SetCellValue(sheet, cell, nil)
			isCleared[at] = true
		}
	}
	c.used = nil
}

// failure stands for every error value. Which one a formula gives is no part of what it computes.
var failure = &document.Node{Type: document.Literal, Value: "#ERROR"}

func (c *calculator) result(at Cell, formula string) (result *document.Node) {
	// The library panics on some formulas that an agent may write.
	defer func() {
		if recover() != nil {
			result = failure
		}
	}()
	c.setFormula(at, formula)
	sheet, cell := at.names()
	value, err := c.file.CalcCellValue(sheet, cell, excelize.Options{RawCellValue: true})
	if _, isNumber := number(value); err == nil && isNumber {
		return &document.Node{Type: document.Number, Value: value, Formula: formula}
	} else if err != nil || strings.HasPrefix(value, "#") {
		return failure
	}
	return &document.Node{Value: value, Formula: formula}
}

func isError(n *document.Node) bool {
	return n.Type == document.Literal && strings.HasPrefix(n.Value, "#")
}

// number also takes a truth value, which an application may store as one.
func number(value string) (float64, bool) {
	if strings.EqualFold(value, "true") {
		return 1, true
	} else if strings.EqualFold(value, "false") {
		return 0, true
	}
	parsed, err := strconv.ParseFloat(value, 64)
	return parsed, err == nil && !math.IsNaN(parsed) && !math.IsInf(parsed, 0)
}

// isClose compares results as far as the calculator's 15 digits and the order of adding allow.
func isClose(a, b *document.Node) bool {
	const tolerance = 1e-9
	x, isNumber := number(a.Value)
	y, isOtherNumber := number(b.Value)
	if isNumber && isOtherNumber {
		return math.Abs(x-y) <= tolerance*max(math.Abs(x), math.Abs(y), 1)
	}
	return a.Value == b.Value || isError(a) && isError(b)
}
