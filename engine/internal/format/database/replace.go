package database

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Replacement puts a new value wherever a column has an old one.
type Replacement struct {
	Table, Column string
	Old, New      any
}

// EditableTables is Tables, and the tables in which full-text tables keep their text.
func (db *Database) EditableTables() ([]string, error) {
	tables, err := db.Tables()
	contents, contentErr := db.ContentTables()
	tables = append(tables, contents...)
	slices.Sort(tables)
	return slices.Compact(tables), errors.Join(err, contentErr)
}

// KeyColumns tells which columns are in a table's primary key or refer to another table.
func (db *Database) KeyColumns(table string) (map[string]bool, error) {
	_, keys, err := db.Columns(table)
	references, referenceErr := db.References(table)
	isKey := map[string]bool{}
	for _, key := range keys {
		isKey[key] = true
	}
	for _, reference := range references {
		isKey[reference.Column] = true
	}
	return isKey, errors.Join(err, referenceErr)
}

// Replace gives a database with the replacements made all at once, and with its log taken in. It is for a file of the
// task's author, never an agent's: SQLite evaluates the constraints and the indexes. No trigger runs, since one might read the clock.
func Replace(data, wal []byte, replacements []Replacement) ([]byte, error) {
	folder, err := os.MkdirTemp("", "agentpack-variant-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "copy")
	if err := errors.Join(os.WriteFile(path, data, 0o600), os.WriteFile(path+WALSuffix, wal, 0o600)); err != nil {
		return nil, err
	}
	connection, err := sql.Open("sqlite", path)
	if err != nil {
		return nil, err
	}
	connection.SetMaxOpenConns(1)
	// Closing the last connection moves the log into the file.
	if err := errors.Join(replace(&Database{connection: connection}, replacements), connection.Close()); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// statement is SQL and its arguments.
type statement struct {
	text      string
	arguments []any
}

func replace(db *Database, replacements []Replacement) error {
	// With secure_delete, no free page keeps the old value.
	before := []statement{{text: "PRAGMA synchronous = OFF"}, {text: "PRAGMA secure_delete = ON"}, {text: "BEGIN"}}
	var after []statement
	const query = `SELECT type, CAST(name AS TEXT), CAST(sql AS TEXT) FROM sqlite_master
		WHERE type = 'trigger' OR sql LIKE 'CREATE VIRTUAL TABLE%USING fts%' ORDER BY rowid`
	err := eachRow(db, query, errDamaged, func(row []any) error {
		name, _ := row[1].(string)
		definition, _ := row[2].(string)
		isIndexed := func(r Replacement) bool { return r.Table == name+"_content" || strings.Contains(definition, r.Table) }
		if row[0] == "trigger" {
			before = append(before, statement{text: "DROP TRIGGER " + quoteName(name)})
			after = append(after, statement{text: definition})
		} else if slices.ContainsFunc(replacements, isIndexed) {
			after = append(after, statement{text: fmt.Sprintf("INSERT INTO %[1]s(%[1]s) VALUES ('rebuild')", quoteName(name))})
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, s := range slices.Concat(before, updates(replacements), after, []statement{{text: "COMMIT"}}) {
		if _, err := db.connection.Exec(s.text, s.arguments...); err != nil {
			return fmt.Errorf("the database refuses the values: %w", err)
		}
	}
	return nil
}

// updates has one statement for each column, so that one replacement's new value is not taken for another's old one.
func updates(replacements []Replacement) (all []statement) {
	var columns [][2]string
	pairs := map[[2]string][]any{}
	for _, r := range replacements {
		column := [2]string{r.Table, r.Column}
		if pairs[column] == nil {
			columns = append(columns, column)
		}
		pairs[column] = append(pairs[column], r.Old, r.New)
	}
	for _, column := range columns {
		rows := strings.Repeat(", (?, ?)", len(pairs[column])/2)[1:]
		// Neither the column's type nor its collation may make another value equal to the old one.
		const text = `UPDATE OR ABORT %[1]s SET %[2]s = agentpack_pairs.column2 FROM (VALUES %[3]s) AS agentpack_pairs
			WHERE agentpack_pairs.column1 = +%[1]s.%[2]s COLLATE BINARY`
		all = append(all, statement{fmt.Sprintf(text, quoteName(column[0]), quoteName(column[1]), rows), pairs[column]})
	}
	return all
}
