package view

import (
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/agentpack/rules_agentpack/engine/internal/format/database"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func (l Limits) sqliteView(data []byte, files *tree.Plan, path string) Entry {
	sidecars := map[string][]byte{}
	for _, suffix := range []string{database.WALSuffix, database.JournalSuffix} {
		file, _ := files.Get(path + suffix)
		var err error
		if sidecars[suffix], err = file.Source.Read(int64(l.FileBytes)); errors.Is(err, tree.ErrTooLarge) {
			return failed(SQLite, largerThan("the "+suffix+" file", l.FileBytes))
		} else if err != nil {
			return failed(SQLite, "the "+suffix+" file cannot be read: "+err.Error())
		}
	}
	if journal := sidecars[database.JournalSuffix]; len(journal) > 0 && journal[0] != 0 {
		return failed(SQLite, "the database has a hot journal: a write to it was not finished")
	}
	db, err := database.OpenCopy(data, sidecars[database.WALSuffix])
	if err != nil {
		return failed(SQLite, err.Error())
	}
	defer db.Close()
	return l.readDatabase(db)
}

func (l Limits) readDatabase(db *database.Database) Entry {
	names, err := db.Tables()
	if err != nil {
		return failed(SQLite, err.Error())
	}
	entry := Entry{Format: SQLite, Truncated: len(names) > l.Tables}
	tables := map[string]any{}
	for _, name := range names[:min(len(names), l.Tables)] {
		table, err := l.readTable(db, name, &entry)
		if errors.Is(err, database.ErrNameNotUTF8) {
			return failed(SQLite, err.Error())
		} else if err != nil {
			table = map[string]any{"error": err.Error()}
		}
		tables[name] = table
	}
	entry.View = map[string]any{"tables": tables, "tables_truncated": len(names) > l.Tables}
	entry.measure("", "tables", len(names), l.Tables)
	return entry
}

func (l Limits) readTable(db *database.Database, name string, entry *Entry) (map[string]any, error) {
	columns, primaryKey, err := db.Columns(name)
	if err != nil {
		return nil, err
	}
	rows, count, size := []any{}, 0, 0
	err = db.Rows(name, columns, l.Rows+1, func(values []any) error {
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
	return map[string]any{"columns": AsList(columns), "primary_key": AsList(primaryKey), "rows": rows, "truncated": count > l.Rows}, nil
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

// AsList gives strings the type that a decoded JSON list has.
func AsList(names []string) []any {
	list := make([]any, len(names))
	for i, name := range names {
		list[i] = name
	}
	return list
}
