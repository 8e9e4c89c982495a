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
		references, err := db.References(name)
		check(err)
		table := &Node{Kind: "table", Name: segment(name), Value: strings.Join(columns, ", "), Format: schemaFormat(key, references)}
		keyFields := SchemaOf(table).Key
		var orders []string
		byOrder := map[string][]*Node{}
		check(db.Rows(name, columns, -1, func(values []any) error {
			r.spend(len(values))
			row, order := r.sqliteRow(columns, keyFields, values)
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
	row.Kind = Record
	row.Name = RecordName(row, key)
	return row, row.Name
}

// Schema is what a database declares of a table. Columns and tables are named as their nodes are.
type Schema struct {
	Key []string
	// References maps a column to the table that it refers to, followed by the column there if the declaration names one.
	References Properties
}

const (
	keyProperty      = "primary key"
	referencesPrefix = "reference of "
)

func schemaFormat(key []string, references []database.Reference) string {
	format := Properties{}
	for _, column := range key {
		format[keyProperty] += segment(column)
	}
	for _, reference := range references {
		format[referencesPrefix+segment(reference.Column)] = segment(reference.Table) + when(reference.Key != "", segment(reference.Key))
	}
	return format.Pack()
}

// SchemaOf is empty for a node that is no table of a database.
func SchemaOf(table *Node) Schema {
	schema := Schema{References: Properties{}}
	for name, value := range Unpack(table.Format) {
		if column, isReference := strings.CutPrefix(name, referencesPrefix); isReference {
			schema.References[column] = value
		} else if name == keyProperty {
			for _, column := range strings.Split(value, "/")[1:] {
				schema.Key = append(schema.Key, "/"+column)
			}
		}
	}
	return schema
}

// RecordName is the name of a row whose table has these key columns.
func RecordName(row *Node, key []string) string {
	parts := make([]string, len(key))
	for _, field := range row.Children {
		if at := slices.Index(key, field.Name); at >= 0 {
			parts[at] = field.Value
		}
	}
	return segment(strings.Join(parts, ","))
}
