package document

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/database"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

func (r *reading) sqlite(data []byte) []*Node {
	db, err := database.OpenCopy(data, r.WAL)
	if err != nil {
		fail("the database cannot be copied: %w", err)
	}
	defer db.Close()
	check := func(err error) {
		if err != nil {
			fail("it is not a SQLite database, or is damaged")
		}
	}
	names, err := db.Tables()
	check(err)
	contents, err := db.ContentTables()
	check(err)
	parts := map[string]*Node{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(names, contents...)))) {
		columns, key, err := db.Columns(name)
		check(err)
		table := &Node{Kind: "table", Name: segment(name), Value: strings.Join(columns, ", ")}
		var orders []string
		byOrder := map[string][]*Node{}
		check(db.Rows(name, columns, -1, func(values []any) error {
			r.spend(len(values))
			row, order := r.sqliteRow(columns, key, values)
			if byOrder[order] == nil {
				orders = append(orders, order)
			}
			byOrder[order] = append(byOrder[order], row)
			return nil
		}))
		slices.Sort(orders)
		for _, order := range orders {
			table.Children = append(table.Children, byOrder[order]...)
		}
		parts[table.Name] = table
	}
	definitions, err := db.Definitions()
	check(err)
	for name, statement := range definitions {
		parts[segment(name)] = &Node{Kind: "definition", Name: segment(name), Value: statement}
	}
	return named(parts)
}

// sqliteRow also gives the text by which rows are sorted, since their order in the file means nothing.
func (r *reading) sqliteRow(columns, key []string, values []any) (*Node, string) {
	row := &Node{Kind: Item}
	texts := make([]string, len(values))
	for i, value := range values {
		field := &Node{Kind: "field", Name: segment(columns[i])}
		switch value := value.(type) {
		case nil:
			continue
		case int64:
			field.Type, field.Value = Number, strconv.FormatInt(value, 10)
		case float64:
			field.Type, field.Value = Number, strings.ToLower(strings.Replace(strconv.FormatFloat(value, 'g', 15, 64), "+I", "I", 1))
		case string:
			r.spendBytes(uint64(len(value)))
			field.Value = text.Mend(value)
		case []byte:
			r.spendBytes(uint64(len(value)))
			field.Type, field.Value = Literal, digest(value)
		}
		row.Children, texts[i] = append(row.Children, field), field.Value
	}
	if len(key) == 0 {
		return row, strings.Join(texts, "\n")
	}
	var parts []string
	for _, column := range key {
		parts = append(parts, pick(texts, slices.Index(columns, column)))
	}
	row.Kind, row.Name = Record, segment(strings.Join(parts, ","))
	return row, row.Name
}
