package fill

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/database"
)

// cell is a value that a column holds in one row or more.
type cell struct {
	database.Replacement
	write    writer
	isNumber bool
}

func (p *Parameters) sqlite(data, wal []byte) (*Template, error) {
	d := p.draft("")
	cells, err := d.cellsOf(data, wal)
	if err != nil || len(cells) == 0 {
		return nil, nil //nolint:nilerr // A file that cannot be read is compared by its bytes, which hold no word.
	}
	return &Template{Uses: d.uses, Fill: func(values Values) ([]byte, error) {
		replacements := make([]database.Replacement, len(cells))
		for i, c := range cells {
			written, err := c.write(values)
			if err != nil {
				return nil, fmt.Errorf("the column %s of %s: %w", c.Column, c.Table, err)
			}
			replacements[i] = c.Replacement
			replacements[i].New = c.typed(written)
		}
		return database.Replace(data, wal, replacements)
	}}, nil
}

func (c cell) typed(written string) any {
	if !c.isNumber {
		return written
	}
	_, wasWhole := c.Old.(int64)
	if whole, err := strconv.ParseInt(written, 10, 64); err == nil && wasWhole {
		return whole
	}
	number, _ := Number(written)
	return number
}

func (d *draft) cellsOf(data, wal []byte) (cells []cell, err error) {
	db, err := database.OpenCopy(data, wal)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	tables, err := db.EditableTables()
	if err != nil {
		return nil, err
	}
	isListed := map[database.Replacement]bool{}
	for _, table := range tables {
		columns, _, err := db.Columns(table)
		if err != nil {
			return nil, err
		}
		isKey, err := db.KeyColumns(table)
		if err != nil {
			return nil, err
		}
		err = db.Rows(table, columns, -1, func(row []any) error {
			for i, value := range row {
				c := d.cellOf(value, isKey[columns[i]])
				c.Table, c.Column = table, columns[i]
				if c.write != nil && !isListed[c.Replacement] {
					isListed[c.Replacement] = true
					cells = append(cells, c)
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return cells, nil
}

// cellOf leaves the numbers of keys alone: the row 36 has nothing to do with a quantity of 36.
func (d *draft) cellOf(value any, isKey bool) cell {
	c := cell{Replacement: database.Replacement{Old: value}, isNumber: true}
	switch value := value.(type) {
	case string:
		c.isNumber = false
		c.write = d.storedText(value)
	case int64:
		if !isKey {
			c.write = d.wholeNumber(strconv.FormatInt(value, 10))
		}
	case float64:
		c.write = d.wholeNumber(strconv.FormatFloat(value, 'f', -1, 64))
	}
	return c
}

// storedText knows that applications keep JSON and XML in columns.
func (d *draft) storedText(text string) writer {
	if (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Valid([]byte(text)) {
		return d.within(text, (*draft).json)
	} else if !strings.HasPrefix(text, "<?xml") {
		return d.words(text)
	}
	inner := d.xml(text, "")
	if len(inner.slots) == 0 {
		return nil
	}
	d.uses.Add(inner.uses)
	return inner.write
}
