package document

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// longRun is the most empty cells in a line whose formatting counts. More than that
// come from formatting a whole row or column by its header.
const longRun = 64

// ColumnName gives the letters of a column, counted from 1.
func ColumnName(column int) string {
	if column <= 0 {
		return ""
	}
	return ColumnName((column-1)/26) + string(rune('A'+(column-1)%26))
}

// ColumnNumber is the inverse of ColumnName.
func ColumnNumber(letters string) int {
	number := 0
	for _, letter := range letters[:min(len(letters), 4)] {
		number = number*26 + int(letter-'A') + 1
	}
	return number
}

var cellName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?([A-Z]{1,3})\$?([0-9]{1,7})$`) })

// cellPosition reads the cell that a reference ends in.
func cellPosition(reference string) (column, row int) {
	parts := cellName().FindStringSubmatch(reference)
	return ColumnNumber(pick(parts, 1)), whole(pick(parts, 2))
}

const (
	maxColumns = 16384
	// lastBandColumn ends what reaches to the sheet's edge, which lies elsewhere in each application.
	lastBandColumn = 256
	// shutPoints is the size below which a row or a column shows nothing.
	shutPoints = 6
)

// corners reads a range such as B2:C9, or a single cell.
func corners(area string) (left, top, right, bottom int) {
	start, _, _ := strings.Cut(area, ":")
	left, top = cellPosition(start)
	right, bottom = cellPosition(area)
	return left, top, right, bottom
}

// sheet collects what the readers of workbooks find.
type sheet struct {
	*reading
	rows                        []*Node
	parts                       map[string]*Node
	residue                     Properties
	merged                      []string
	hiddenRows, hiddenColumns   [][2]int
	groupedRows, groupedColumns [][2]int
	rowBands, columnBands       map[string][][2]int       // by the format of their empty cells
	ruled                       map[rule]map[int][][2]int // rows by column
	objects                     []*Node                   // charts, pivots and pictures, which are numbered in the order of their definitions
	nested                      map[string][][2]int       // the rows or columns of the groups within groups
	widths, heights             ruler
	plainFormat                 string // of a cell that nobody has formatted
	blankFormats                map[string]string
}

func (r *reading) newSheet() *sheet {
	return &sheet{
		reading: r, parts: map[string]*Node{}, ruled: map[rule]map[int][][2]int{}, blankFormats: map[string]string{},
		nested: map[string][][2]int{}, rowBands: map[string][][2]int{}, columnBands: map[string][][2]int{},
	}
}

var emptyRow = &Node{Kind: Row}

// setRows gives the same cells to a number of rows, from first on.
func (s *sheet) setRows(first, count int, cells []Node) {
	if len(cells) == 0 || first < 1 {
		return
	}
	missing := max(first-1+count-len(s.rows), 0)
	s.spend(missing + count*len(cells))
	for range missing {
		s.rows = append(s.rows, emptyRow)
	}
	row := s.sharedRow(cells)
	for i := range count {
		s.rows[first-1+i] = row
	}
}

// blankLooks are the properties that show on an empty cell, or say whether it may be filled.
var blankLooks = []string{"background", "pattern", "border", "border style", "border colour", "unlocked"}

// blankFormat keeps what counts of an empty cell's format.
func (s *sheet) blankFormat(format string) string {
	if s.requires("formatting") {
		return when(format != s.plainFormat, format)
	}
	return remembered(s.blankFormats, format, func() string { return blankLookOf(format) })
}

func blankLookOf(format string) string {
	all := Unpack(format)
	maps.DeleteFunc(all, func(name, _ string) bool {
		return !slices.Contains(blankLooks, name) && !strings.HasPrefix(name, "<fill") && !strings.Contains(name, "diagonal")
	})
	return all.Pack()
}

func (s *sheet) setBlank(name, format string) {
	if format = s.blankFormat(format); format != "" {
		s.spend(1)
		s.parts[name] = &Node{Kind: Blank, Name: name, Format: format}
	}
}

// setBand notes the format of the empty cells of whole rows or columns.
func (s *sheet) setBand(bands map[string][][2]int, first, last int, format string) {
	if format = s.blankFormat(format); format != "" && first <= last {
		s.spend(1)
		bands[format] = append(bands[format], [2]int{first, last})
	}
}

// bandPrefix starts the name of a Blank that stands for the empty cells of whole rows or columns.
const bandPrefix = "empty cells of "

// IsBand reports whether a node stands for the empty cells of whole rows or columns.
func IsBand(n *Node) bool { return n.Kind == Blank && strings.HasPrefix(n.Name, bandPrefix) }

func (s *sheet) noteBands(kind string, bands map[string][][2]int, label func(int) string) {
	for _, format := range slices.Sorted(maps.Keys(bands)) {
		for span := range strings.FieldsSeq(ranges(bands[format], label)) {
			name := bandPrefix + kind + " " + span
			s.parts[name] = &Node{Kind: Blank, Name: name, Format: format}
		}
	}
}

// note adds a named part. A second one of that name is joined to the first.
func (s *sheet) note(name, value string) { s.noteWith(name, value, nil) }

// noteWith is note for a part that has properties.
func (s *sheet) noteWith(name, value string, format Properties) {
	packed := format.Pack()
	if value+packed == "" {
		return
	}
	s.spend(1)
	if earlier := s.parts[name]; earlier != nil {
		earlier.Value += "; " + words(value, oneLine(packed))
		s.spendBytes(uint64(len(earlier.Value)))
	} else {
		s.parts[name] = &Node{Kind: "part", Name: name, Value: value, Format: packed}
	}
}

// rule is a validation or the like, without the cells that it applies to.
type rule struct{ kind, definition, format string }

// noteRule adds an area to those of a rule. Applications cut those up in different ways.
func (s *sheet) noteRule(key rule, left, top, right, bottom int) {
	for column := left; key.definition+key.format != "" && column <= min(right, maxColumns); column++ {
		// Of a very wide area, the first columns and the last stand for all.
		if column > left+longRun {
			column = min(right, maxColumns)
		}
		s.spend(1)
		if s.ruled[key] == nil {
			s.ruled[key] = map[int][][2]int{}
		}
		s.ruled[key][column] = append(s.ruled[key][column], [2]int{top, bottom})
	}
}

func (s *sheet) noteRules() {
	inOrder := func(a, b rule) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.definition, b.definition), cmp.Compare(a.format, b.format))
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.ruled), inOrder) {
		var areas []string
		for _, column := range slices.Sorted(maps.Keys(s.ruled[key])) {
			areas = append(areas, ranges(s.ruled[key][column], func(row int) string { return ColumnName(column) + strconv.Itoa(row) }))
		}
		name := key.kind + " on " + words(areas...)
		s.noteWith(name, key.definition, Unpack(key.format))
		s.parts[name].Kind = "rule"
	}
}

// noteScale says how the sheet is shrunk for printing. A limit of 0 pages is none.
func (s *sheet) noteScale(scale float64, across, down int) {
	s.note("print scale", cmp.Or(when(across+down > 0, fmt.Sprintf("%d by %d pages", across, down)), percent(scale)))
}

// noteSize notes a column's width or a row's height. As a plain part it must match closely.
func (s *sheet) noteSize(name string, inPoints float64) {
	s.spend(1)
	s.parts[name] = &Node{Kind: cmp.Or(when(s.requires("widths"), "part"), Extent), Name: name, Format: "size=" + millimetres(inPoints)}
}

// group notes rows or columns that are in a number of groups, one within the other.
func (s *sheet) group(grouped *[][2]int, kind string, first, last, level int) {
	if level > 0 {
		*grouped = append(*grouped, [2]int{first, last})
	}
	if level > 1 {
		name := fmt.Sprintf("%s at level %d", kind, level)
		s.nested[name] = append(s.nested[name], [2]int{first, last})
	}
}

// noteUsualSize is for the size of the rows or columns that have none of their own, which counts only if it shuts them.
func (s *sheet) noteUsualSize(name string, inPoints float64) {
	if 0 < inPoints && inPoints < shutPoints {
		s.parts[name] = fact(name, "shut")
	}
}

func (s *sheet) node(name string) *Node {
	slices.Sort(s.merged)
	s.note("merged cells", strings.Join(s.merged, " "))
	s.note("hidden rows", ranges(s.hiddenRows, strconv.Itoa))
	s.note("hidden columns", ranges(s.hiddenColumns, ColumnName))
	s.note("grouped rows", ranges(s.groupedRows, strconv.Itoa))
	s.note("grouped columns", ranges(s.groupedColumns, ColumnName))
	for name, spans := range s.nested {
		s.note("grouped "+name, ranges(spans, strconv.Itoa))
	}
	s.noteRules()
	s.noteBands("rows", s.rowBands, strconv.Itoa)
	s.noteBands("columns", s.columnBands, ColumnName)
	slices.SortStableFunc(s.objects, func(a, b *Node) int { return strings.Compare(a.Value, b.Value) })
	counts := map[string]int{}
	for _, object := range s.objects {
		counts[object.Kind]++
		object.Name = fmt.Sprintf("%s %d", object.Kind, counts[object.Kind])
		s.parts[object.Name] = object
	}
	for len(s.rows) > 0 && len(s.rows[len(s.rows)-1].Children) == 0 {
		s.rows = s.rows[:len(s.rows)-1]
	}
	return &Node{Kind: Sheet, Name: name, Format: s.residue.Pack(), Children: append(s.rows, named(s.parts)...)}
}

// ranges writes spans in order, and joins those that touch.
func ranges(spans [][2]int, name func(int) string) string {
	slices.SortFunc(spans, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	var written []string
	for i := 0; i < len(spans); i++ {
		first, last := spans[i][0], spans[i][1]
		for i+1 < len(spans) && spans[i+1][0] <= last+1 {
			i++
			last = max(last, spans[i][1])
		}
		written = append(written, name(first)+":"+name(last))
	}
	return strings.Join(written, " ")
}

func frozenAt(columns, rows int) string {
	return when(columns+rows > 0, ColumnName(columns+1)+strconv.Itoa(rows+1))
}

// workbook puts the order of the sheets, and the named ranges, beside the sheets.
func workbook(sheets []*Node, names map[string]*Node, others ...*Node) []*Node {
	var order []string
	for _, s := range sheets {
		order = append(order, s.Name)
	}
	return present(slices.Concat(sheets, []*Node{fact("sheets", strings.Join(order, ", "))}, named(names), others)...)
}

// definedName is a named range or expression.
func definedName(name, value string, residue Properties) *Node {
	return &Node{Kind: "part", Name: "name " + name, Value: value, Format: residue.Pack()}
}

// asArray marks the first cell of an array formula, which fills a number of columns and rows.
func asArray(cell *Node, columns, rows int) {
	cell.Formula = "{=" + cell.Formula + "}"
	if columns > 1 || rows > 1 {
		addFormat(cell, Properties{"array": fmt.Sprintf("%d x %d", columns, rows)})
	}
}

func addFormat(n *Node, more Properties) {
	if len(more) > 0 {
		n.Format = Unpack(n.Format).with(more).Pack()
	}
}

// formula leaves out the spaces, the case and the anchors, except within strings.
func (r *reading) formula(written string) string {
	if !strings.ContainsFunc(written, func(c rune) bool { return c >= '_' || c == ' ' || c == '\n' || c == '\'' || c == '$' }) {
		return written
	}
	pieces := strings.Split(written, `"`)
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = strings.Map(func(c rune) rune {
			if c == ' ' || c == '\n' || c == '\'' || c == '$' && !r.requires("absolute_references") {
				return -1
			} else if 'a' <= c && c <= 'z' {
				return c - 'a' + 'A'
			}
			return c
		}, pieces[i])
		pieces[i] = strings.ReplaceAll(pieces[i], "_XLFN.", "")
	}
	return strings.Join(pieces, `"`)
}

// reference is a range in a definition, where anchors mean nothing.
func reference(written string) string {
	return strings.ReplaceAll(strings.ReplaceAll(written, "$", ""), "'", "")
}

// sharedToken finds strings, names in quotes or brackets, whole columns, whole rows, and then cells and other words.
var sharedToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|'[^']*'|\[[^\]]*\]|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}\b[(!]?|\$?[0-9]+:\$?[0-9]+\b|[\pL\w.$]+[(!]?`)
})

var referenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:(\$?)([A-Z]{1,3}))?(?:(\$?)([0-9]{1,7}))?$`) })

// sharedFormula is one that other cells take over, with its references moved.
type sharedFormula struct {
	text        string
	column, row int
}

func (f sharedFormula) at(column, row int) string {
	return sharedToken().ReplaceAllStringFunc(f.text, func(token string) string {
		ends := strings.Split(token, ":")
		for i, end := range ends {
			parts := referenceEnd().FindStringSubmatch(end)
			if parts == nil || len(ends) == 1 && (parts[2] == "" || parts[4] == "") {
				return token
			}
			letters, number := parts[2], parts[4]
			if parts[1] == "" && letters != "" {
				letters = ColumnName(ColumnNumber(letters) + column - f.column)
			}
			if parts[3] == "" && number != "" {
				number = strconv.Itoa(whole(number) + row - f.row)
			}
			ends[i] = parts[1] + letters + parts[3] + number
		}
		return strings.Join(ends, ":")
	})
}
