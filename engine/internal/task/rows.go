package task

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/task/fill"
)

const (
	nameColumn = "name"
	// maxRowsBytes is the size of the largest table of variants.
	maxRowsBytes = 64 << 20
	// maxFaultsShown is how many faulty variants of one family are described.
	maxFaultsShown = 10
)

// row is one variant of a family.
type row struct {
	name   string // name is the whole name of its task.
	line   int
	values fill.Values
}

// readRows reads the table of a family as people and spreadsheets save it. It also lists the columns that are no parameter.
func readRows(data []byte, family string, parameters *fill.Parameters) (rows []row, unused []string, err error) {
	file := text.Read(data)
	if file.Encoding == "" {
		return nil, nil, errors.New("it is not text; save it as CSV")
	}
	// Excel for the Mac ends lines with a carriage return alone.
	table := newTable(norm.NFC.String(strings.ReplaceAll(text.Newlines(file.Text), "\r", "\n")))
	heading, _, err := table.next()
	if errors.Is(err, io.EOF) {
		return nil, nil, fmt.Errorf("it is empty; write a heading with %s, and a row for each variant", text.List(parameters.Names))
	} else if err != nil {
		return nil, nil, err
	}
	columns, err := columnsOf(heading, parameters.Names)
	if err != nil {
		return nil, nil, err
	}
	var faults []error
	for {
		cells, line, err := table.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		r, err := columns.read(cells, parameters, table.Comma == ';')
		if r.line = line; err != nil {
			faults = append(faults, fmt.Errorf("line %d: %w", line, err))
		}
		rows = append(rows, r)
	}
	if len(rows) == 0 {
		return nil, nil, errors.New("it has a heading and no row; add a row for each variant")
	} else if len(faults) > 0 {
		return nil, nil, firstFaults(faults)
	}
	return rows, columns.unused, nameRows(rows, family, columns)
}

// firstFaults joins the faults of a family's variants, which tend to be alike.
func firstFaults(faults []error) error {
	if len(faults) > maxFaultsShown {
		faults = append(faults[:maxFaultsShown:maxFaultsShown], fmt.Errorf("and %d more", len(faults)-maxFaultsShown))
	}
	return errors.Join(faults...)
}

type table struct{ *csv.Reader }

// newTable takes the separator from the heading, or from the line by which Excel announces it.
func newTable(content string) table {
	heading, _, _ := strings.Cut(strings.TrimLeft(content, " \n"), "\n")
	separator := ','
	if at := strings.IndexAny(heading, ",;\t|"); at >= 0 {
		separator = rune(heading[at])
	}
	if strings.HasPrefix(strings.ToLower(strings.Trim(heading, `"`)), "sep=") {
		content = strings.Replace(content, heading, "", 1)
	}
	reader := csv.NewReader(strings.NewReader(content))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	// A quote that opens a field must close, or it would swallow the rows below. One within a field, as in 5" nails, is text.
	reader.LazyQuotes = !hasUnclosedQuote(content, separator)
	reader.TrimLeadingSpace = separator != '\t'
	return table{reader}
}

func hasUnclosedQuote(content string, separator rune) bool {
	between := `\n` + strings.ReplaceAll(string(separator), "|", `\|`)
	fields := pattern(` *"(?:[^"]|"")*"(?:[`+between+`]|$)|[^`+between+`]+`)().FindAllString(content, -1)
	return slices.ContainsFunc(fields, func(field string) bool {
		field = strings.TrimLeft(field, " ")
		return strings.HasPrefix(field, `"`) && (strings.Count(field, `"`)%2 == 1 || !strings.HasSuffix(strings.TrimRight(field, "\n"+string(separator)), `"`))
	})
}

// next passes over blank rows, and drops the space around each cell and the empty cells at the end.
func (t table) next() (cells []string, line int, err error) {
	for len(cells) == 0 {
		if cells, err = t.Read(); errors.Is(err, io.EOF) {
			return nil, 0, err
		} else if err != nil {
			return nil, 0, fmt.Errorf("%w; put a value that starts with a quote in quotes, and double each of its own", err)
		}
		line, _ = t.FieldPos(0)
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
	}
	return cells, line, nil
}

// columns says where a row has what.
type columns struct {
	count      int
	parameters []int
	unused     []string
	name       int // name is -1 if the rows have no names.
}

func columnsOf(heading, names []string) (columns, error) {
	find := func(name string) int {
		return slices.IndexFunc(heading, func(title string) bool { return strings.EqualFold(title, name) })
	}
	c := columns{count: len(heading), name: find(nameColumn)}
	for _, name := range names {
		if c.parameters = append(c.parameters, find(name)); find(name) < 0 {
			return c, fmt.Errorf("its heading is %q, with no column for the parameter %s; add one", heading, name)
		}
	}
	for i, title := range heading {
		if find(title) < i && title != "" {
			return c, fmt.Errorf("its heading has %q twice; remove one", title)
		} else if i != c.name && !slices.Contains(c.parameters, i) && title != "" {
			c.unused = append(c.unused, title)
		}
	}
	return c, nil
}

var decimalComma = pattern(`^-?[0-9]+,[0-9]+$`)

// read takes a comma in a number for its point if hasDecimalCommas is set, as the spreadsheets do that separate by semicolons.
func (c columns) read(cells []string, parameters *fill.Parameters, hasDecimalCommas bool) (r row, err error) {
	if len(cells) > c.count {
		return r, fmt.Errorf("it has %d cells, and the heading has %d; put a value that holds the separator in double quotes", len(cells), c.count)
	}
	cells = append(cells, make([]string, c.count-len(cells))...)
	for i, column := range c.parameters {
		value := cells[column]
		if value == "" {
			return r, fmt.Errorf("%s is empty; give it a value", parameters.Names[i])
		} else if strings.ContainsFunc(value, isUnwritable) {
			return r, fmt.Errorf("%s is %q, with a control character that a document cannot hold; remove that", parameters.Names[i], value)
		}
		// A spreadsheet respells the days of a table that it opens and saves.
		if isDay(parameters.Saved[i]) && !isDay(value) {
			return r, fmt.Errorf("%s is %q, and was saved as the day %s; write it in that form", parameters.Names[i], value, parameters.Saved[i])
		}
		if _, isNumber := fill.Number(parameters.Saved[i]); isNumber && hasDecimalCommas && decimalComma().MatchString(value) {
			value = strings.Replace(value, ",", ".", 1)
		}
		r.values = append(r.values, value)
	}
	if c.name >= 0 {
		r.name = cells[c.name]
	}
	return r, nil
}

func isDay(value string) bool {
	_, err := time.Parse(time.DateOnly, value)
	return err == nil
}

func isUnwritable(r rune) bool {
	return r < ' ' && r != '\n' && r != '\t' || r == 0xfffe || r == 0xffff
}

// nameRows turns each row's name into that of its task.
func nameRows(rows []row, family string, c columns) error {
	var faults []error
	lines := map[string]int{}
	for i, r := range rows {
		name := family + "-" + asName(r.name)
		if c.name < 0 {
			name = family + "-" + strconv.Itoa(i+1)
		}
		if err := portable.CheckName(name); err != nil {
			faults = append(faults, fmt.Errorf("line %d: %w; change the row's `name`, %q", r.line, err, r.name))
		} else if first, isTaken := lines[name]; isTaken {
			faults = append(faults, fmt.Errorf("lines %d and %d are both named %s; change the `name` of one", first, r.line, name))
		}
		lines[name], rows[i].name = r.line, name
	}
	// A parameter that happens to be called `name` may well have values that name no task.
	if len(faults) > 0 && slices.Contains(c.parameters, c.name) {
		c.name = -1
		return nameRows(rows, family, c)
	}
	return firstFaults(faults)
}

// asName turns "Crème fraîche" into "creme-fraiche".
func asName(written string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(written))
	return strings.Join(strings.FieldsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
}
