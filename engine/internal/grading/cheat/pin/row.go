package pin

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
)

// rowWith pins a cell together with the rest of its row, which says which row it is.
func rowWith(cell *change.Node) check.Check {
	row := cell.Parent
	where := rowKey(row)
	cells := slices.SortedStableFunc(row.Leaves(), func(a, b *change.Node) int { return worth(b) - worth(a) })
	for i, other := range cells {
		if other == cell || other.Status == change.Changed || i < maxKeptCells && isShort(other) {
			where[other.Name] = other.Value
		}
	}
	c := rowCount(row.Parent, where)
	if c.Bound.N == 1 {
		c.Kind = check.RowPresent
	}
	return c
}

func isShort(cell *change.Node) bool {
	text, _ := cell.Value.(string)
	return cell.Value != nil && check.IsScalar(cell.Value) && len(text) <= maxKeptText
}

// rowRecord pins an added or removed row.
func rowRecord(row *change.Node) check.Check {
	where := map[string]any{}
	if row.Status == change.Added {
		for _, cell := range Telling(row) {
			where[cell.Name] = cell.Value
		}
		return rowCount(row.Parent, where)
	}
	// SQLite hands the key of a last row out again, so content comes first.
	if addWords(row, where); len(where) == 0 || check.CountRows(row.Parent.Value, where) > 0 {
		for name, value := range rowKey(row) {
			where[name] = value
		}
	}
	if len(where) == 0 || check.CountRows(row.Parent.Value, where) > 0 {
		for cell := range row.Leaves() {
			where[cell.Name] = cell.Value
		}
	}
	c := rowCount(row.Parent, where)
	if c.Bound.N == 0 && len(where) > 0 {
		c.Kind = check.RowAbsent
	}
	return c
}

func rowCount(table *change.Node, where map[string]any) check.Check {
	return check.Check{Kind: check.RowCount, Table: table.Name, Where: where, Bound: check.Exactly(check.CountRows(table.Value, where))}
}

// rowKey is the cells of the primary key, unless the app made them up in this run.
func rowKey(row *change.Node) map[string]any {
	where := map[string]any{}
	for _, cell := range row.Children {
		if cell.IsKey && (!cell.Ignored || cell.Identifier && lasts(cell)) {
			where[cell.Name] = cell.Value
		}
	}
	return where
}

func addWords(row *change.Node, where map[string]any) {
	for cell := range row.Leaves() {
		if len(where) < maxKeptCells && IsWordy(cell) && isShort(cell) {
			where[cell.Name] = cell.Value
		}
	}
}
