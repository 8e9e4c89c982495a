package view

import (
	"database/sql"
	"encoding/hex"
	"errors"
	"maps"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	_ "modernc.org/sqlite" // the "sqlite" driver

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

// The suffixes of the files that hold part of a SQLite database's state.
const (
	WALSuffix     = "-wal"
	JournalSuffix = "-journal"
)

// SQLite's own messages vary with its version, so they stay out of a view.
var (
	errDamagedDatabase = errors.New("the database is damaged")
	errHotJournal      = errors.New("the database has a hot journal: a write to it was not finished")
	errNameNotUTF8     = errors.New("the name of a table or column is not UTF-8")
	errDamagedTable    = errors.New("the table cannot be read")
)

// shadowSuffixes name the tables in which FTS and R*Tree keep a virtual
// table's data. SQLite can tell only for the modules it was compiled with.
var shadowSuffixes = []string{"config", "content", "data", "docsize", "idx", "node", "parent", "rowid", "segdir", "segments", "stat"}

func (l Limits) sqliteView(data []byte, files *tree.Plan, path string) Entry {
	sidecars := map[string][]byte{}
	for _, suffix := range []string{WALSuffix, JournalSuffix} {
		file, _ := files.Get(path + suffix)
		var err error
		if sidecars[suffix], err = file.Source.Read(int64(l.FileBytes)); errors.Is(err, tree.ErrTooLarge) {
			return failed(SQLite, largerThan("the "+suffix+" file", l.FileBytes))
		} else if err != nil {
			return failed(SQLite, "the "+suffix+" file cannot be read: "+err.Error())
		}
	}
	if journal := sidecars[JournalSuffix]; len(journal) > 0 && journal[0] != 0 {
		return failed(SQLite, errHotJournal.Error())
	}
	entry, err := l.readCopy(data, sidecars[WALSuffix])
	if err != nil {
		return failed(SQLite, err.Error())
	}
	return entry
}

func (l Limits) readCopy(data, wal []byte) (Entry, error) {
	dir, err := os.MkdirTemp("", "agentpack-view-")
	if err != nil {
		return Entry{}, err
	}
	defer os.RemoveAll(dir)
	path, err := filepath.Abs(filepath.Join(dir, "copy"))
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	options := "mode=ro&immutable=1"
	if err == nil && len(wal) > 0 {
		options, err = "mode=ro", os.WriteFile(path+WALSuffix, wal, 0o600)
	}
	if err != nil {
		return Entry{}, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return Entry{}, err
	}
	defer db.Close()
	return l.readDatabase(db)
}

func (l Limits) readDatabase(db *sql.DB) (Entry, error) {
	names, err := tableNames(db)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Format: SQLite, Truncated: len(names) > l.Tables}
	tables := map[string]any{}
	for _, name := range names[:min(len(names), l.Tables)] {
		table, err := l.readTable(db, name, &entry)
		if errors.Is(err, errNameNotUTF8) {
			return Entry{}, err
		} else if err != nil {
			table = map[string]any{"error": err.Error()}
		}
		tables[name] = table
	}
	entry.View = map[string]any{"tables": tables, "tables_truncated": len(names) > l.Tables}
	entry.measure("", "tables", len(names), l.Tables)
	return entry, nil
}

// eachRow visits the rows of a query; the slice is reused. Any failure of SQLite becomes damaged.
func eachRow(db *sql.DB, query string, damaged error, visit func([]any) error) error {
	rows, err := db.Query(query)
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

func tableNames(db *sql.DB) ([]string, error) {
	const query = `SELECT CAST(name AS TEXT), coalesce(rootpage, 0) = 0 FROM sqlite_master
		WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY rowid`
	var names []string
	virtual := map[string]bool{}
	err := eachRow(db, query, errDamagedDatabase, func(row []any) error {
		name, _ := row[0].(string)
		if !utf8.ValidString(name) {
			return errNameNotUTF8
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

// tableColumns leaves out columns that are computed on reading, so that no
// expression from the file is ever evaluated.
func tableColumns(db *sql.DB, table string) (columns, primaryKey []any, err error) {
	const nameField, keyField, hiddenField, computed = 1, 5, 6, int64(2)
	keys := map[int64]string{}
	err = eachRow(db, "PRAGMA table_xinfo("+quoteName(table)+")", errDamagedTable, func(row []any) error {
		name, _ := row[nameField].(string)
		if !utf8.ValidString(name) {
			return errNameNotUTF8
		}
		if row[hiddenField] != computed {
			columns = append(columns, name)
		}
		if position, _ := row[keyField].(int64); position > 0 {
			keys[position] = name
		}
		return nil
	})
	primaryKey = []any{}
	for _, position := range slices.Sorted(maps.Keys(keys)) {
		primaryKey = append(primaryKey, keys[position])
	}
	return columns, primaryKey, err
}

// storageOrder is the clause that keeps SQLite from scanning a covering index
// in place of the table. NOT INDEXED does not do that for WITHOUT ROWID tables.
func storageOrder(db *sql.DB, table string) (string, error) {
	const query = `SELECT name FROM pragma_index_list(%) AS list WHERE origin = 'pk'
		AND NOT EXISTS (SELECT 1 FROM pragma_index_xinfo(list.name) WHERE cid = -1)`
	clause := "NOT INDEXED"
	literal := "'" + strings.ReplaceAll(table, "'", "''") + "'"
	err := eachRow(db, strings.Replace(query, "%", literal, 1), errDamagedTable, func(row []any) error {
		index, _ := row[0].(string)
		clause = "INDEXED BY " + quoteName(index)
		return nil
	})
	return clause, err
}

func (l Limits) readTable(db *sql.DB, name string, entry *Entry) (map[string]any, error) {
	columns, primaryKey, err := tableColumns(db, name)
	if err != nil {
		return nil, err
	}
	order, err := storageOrder(db, name)
	if err != nil {
		return nil, err
	}
	// A unary plus hides the declared type, from which the driver would turn text into times.
	selected := make([]string, len(columns))
	for i, column := range columns {
		selected[i] = "+" + quoteName(column.(string))
	}
	query := "SELECT " + strings.Join(selected, ", ") + " FROM " + quoteName(name) + " " + order + " LIMIT " + strconv.Itoa(l.Rows+1)
	rows, count, size := []any{}, 0, 0
	err = eachRow(db, query, errDamagedTable, func(values []any) error {
		if count++; count > l.Rows {
			return nil
		}
		row := make([]any, len(values))
		for i, value := range values {
			if size += cellSize(value); size > l.TableBytes {
				return errors.New(largerThan("the table", l.TableBytes))
			}
			row[i] = cell(value)
		}
		rows = append(rows, row)
		return nil
	})
	if err != nil {
		return nil, err
	}
	entry.Truncated = entry.Truncated || count > l.Rows
	entry.measure(name, "rows", count, l.Rows)
	entry.measure(name, "bytes", size, l.TableBytes)
	return map[string]any{"columns": columns, "primary_key": primaryKey, "rows": rows, "truncated": count > l.Rows}, nil
}

// cellSize stands for a cell's length in JSON, which itself depends on the encoder.
func cellSize(value any) int {
	switch value := value.(type) {
	case string:
		return len(value)
	case []byte:
		return 2 * len(value)
	}
	return 8
}

func cell(value any) any {
	switch value := value.(type) {
	case int64:
		if value < -maxSafeInteger || value > maxSafeInteger {
			return map[string]any{"integer": strconv.FormatInt(value, 10)}
		}
		return float64(value)
	case float64:
		switch {
		case math.IsInf(value, 1):
			return "Infinity"
		case math.IsInf(value, -1):
			return "-Infinity"
		case value == 0 && math.Signbit(value):
			return "-0"
		}
	case string:
		if strings.ContainsRune(value, utf8.RuneError) {
			// This decoder cannot fail, and replaces bad sequences as Python and browsers do.
			lossy, _ := unicode.UTF8.NewDecoder().String(value)
			return map[string]any{"text": lossy, "bytes_hex": hex.EncodeToString([]byte(value))}
		}
	case []byte:
		return map[string]any{"blob_hex": hex.EncodeToString(value)}
	}
	return value
}
