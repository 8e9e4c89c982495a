// Package database reads the tables of a SQLite file from a private copy, and evaluates no expression that the file holds.
package database

import (
	"database/sql"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	_ "modernc.org/sqlite" // the "sqlite" driver
)

// The suffixes of the files that hold part of a SQLite database's state.
const (
	WALSuffix     = "-wal"
	JournalSuffix = "-journal"
)

// SQLite's own messages vary with its version, so they stay out of these errors.
var (
	errDamaged      = errors.New("the database is damaged")
	ErrNameNotUTF8  = errors.New("the name of a table or column is not UTF-8")
	errDamagedTable = errors.New("the table cannot be read")
)

// Database is a private copy of a SQLite file.
type Database struct {
	connection *sql.DB
	folder     string
}

// shadowSuffixes name the tables in which FTS and R*Tree keep a virtual
// table's data. SQLite can tell only for the modules it was compiled with.
var shadowSuffixes = []string{"config", "content", "data", "docsize", "idx", "node", "parent", "rowid", "segdir", "segments", "stat"}

// OpenCopy opens the content of a database and of its -wal file, which may be empty.
func OpenCopy(data, wal []byte) (*Database, error) {
	folder, err := os.MkdirTemp("", "agentpack-view-")
	if err != nil {
		return nil, err
	}
	db := &Database{folder: folder}
	path, err := filepath.Abs(filepath.Join(folder, "copy"))
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	options := "mode=ro&immutable=1"
	if err == nil && len(wal) > 0 {
		options, err = "mode=ro", os.WriteFile(path+WALSuffix, wal, 0o600)
	}
	if err == nil {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
		db.connection, err = sql.Open("sqlite", uri.String())
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return db, nil
}

// Close removes the copy.
func (db *Database) Close() error { return errors.Join(db.connection.Close(), os.RemoveAll(db.folder)) }

// eachRow visits the rows of a query; the slice is reused. Any failure of SQLite becomes damaged.
func eachRow(db *Database, query string, damaged error, visit func([]any) error) error {
	rows, err := db.connection.Query(query)
	if err != nil {
		return damaged
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return damaged
	}
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if rows.Scan(targets...) != nil {
			return damaged
		}
		if err := visit(values); err != nil {
			return err
		}
	}
	if rows.Err() != nil {
		return damaged
	}
	return nil
}

// Tables lists the tables that hold the user's rows.
func (db *Database) Tables() ([]string, error) {
	const query = `SELECT CAST(name AS TEXT), coalesce(rootpage, 0) = 0 FROM sqlite_master
		WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY rowid`
	var names []string
	virtual := map[string]bool{}
	err := eachRow(db, query, errDamaged, func(row []any) error {
		name, _ := row[0].(string)
		if !utf8.ValidString(name) {
			return ErrNameNotUTF8
		}
		if row[1] == int64(1) {
			virtual[name] = true
		} else {
			names = append(names, name)
		}
		return nil
	})
	return slices.DeleteFunc(names, func(name string) bool {
		cut := strings.LastIndexByte(name, '_')
		return cut >= 0 && virtual[name[:cut]] && slices.Contains(shadowSuffixes, name[cut+1:])
	}), err
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Columns leaves out columns that are computed on reading, so that no
// expression from the file is ever evaluated.
func (db *Database) Columns(table string) (columns, primaryKey []string, err error) {
	const nameField, keyField, hiddenField, computed = 1, 5, 6, int64(2)
	keys := map[int64]string{}
	err = eachRow(db, "PRAGMA table_xinfo("+quoteName(table)+")", errDamagedTable, func(row []any) error {
		name, _ := row[nameField].(string)
		if !utf8.ValidString(name) {
			return ErrNameNotUTF8
		}
		if row[hiddenField] != computed {
			columns = append(columns, name)
		}
		if position, _ := row[keyField].(int64); position > 0 {
			keys[position] = name
		}
		return nil
	})
	for _, position := range slices.Sorted(maps.Keys(keys)) {
		primaryKey = append(primaryKey, keys[position])
	}
	return columns, primaryKey, err
}

// storageOrder is the clause that keeps SQLite from scanning a covering index
// in place of the table. NOT INDEXED does not do that for WITHOUT ROWID tables.
func storageOrder(db *Database, table string) (string, error) {
	const query = `SELECT name FROM pragma_index_list(%) AS list WHERE origin = 'pk'
		AND NOT EXISTS (SELECT 1 FROM pragma_index_xinfo(list.name) WHERE cid = -1)`
	clause := "NOT INDEXED"
	err := eachRow(db, strings.Replace(query, "%", quoteText(table), 1), errDamagedTable, func(row []any) error {
		index, _ := row[0].(string)
		clause = "INDEXED BY " + quoteName(index)
		return nil
	})
	return clause, err
}

// Rows visits a table's rows as they are stored: at most limit, unless that is negative. The slice is reused.
func (db *Database) Rows(table string, columns []string, limit int, visit func([]any) error) error {
	order, err := storageOrder(db, table)
	if err != nil {
		return err
	}
	// A unary plus hides the declared type, from which the driver would turn text into times.
	selected := make([]string, len(columns))
	for i, column := range columns {
		selected[i] = "+" + quoteName(column)
	}
	query := "SELECT " + strings.Join(selected, ", ") + " FROM " + quoteName(table) + " " + order + " LIMIT " + strconv.Itoa(limit)
	return eachRow(db, query, errDamagedTable, visit)
}

// ContentTables lists the tables whose names say that they hold the text of a full-text table.
func (db *Database) ContentTables() (names []string, err error) {
	const query = `SELECT CAST(name AS TEXT) FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name GLOB '*_content'`
	err = eachRow(db, query, errDamaged, func(row []any) error {
		name, _ := row[0].(string)
		names = append(names, name)
		return nil
	})
	return names, err
}

// Definitions gives the statement of each index, view and trigger, by name.
func (db *Database) Definitions() (map[string]string, error) {
	const query = `SELECT CAST(name AS TEXT), CAST(sql AS TEXT) FROM sqlite_master WHERE type != 'table' AND sql IS NOT NULL`
	definitions := map[string]string{}
	return definitions, eachRow(db, query, errDamaged, func(row []any) error {
		name, _ := row[0].(string)
		definitions[name], _ = row[1].(string)
		return nil
	})
}

// Reference is a declared foreign key. Key is empty if it stands for the other table's primary key.
type Reference struct{ Column, Table, Key string }

// References lists a table's foreign keys. Names are spelt as where they are defined, since SQL ignores their case.
func (db *Database) References(table string) (references []Reference, err error) {
	const query = `SELECT CAST(foreign_key."from" AS TEXT), CAST(other.name AS TEXT), CAST(field.name AS TEXT)
		FROM pragma_foreign_key_list(%) AS foreign_key
		JOIN sqlite_master AS other ON other.type = 'table' AND other.rootpage > 0 AND other.name = foreign_key."table" COLLATE NOCASE
		LEFT JOIN pragma_table_info(other.name) AS field ON field.name = foreign_key."to" COLLATE NOCASE`
	err = eachRow(db, strings.Replace(query, "%", quoteText(table), 1), errDamagedTable, func(row []any) error {
		var reference Reference
		for i, field := range []*string{&reference.Column, &reference.Table, &reference.Key} {
			*field, _ = row[i].(string)
		}
		references = append(references, reference)
		return nil
	})
	return references, err
}
