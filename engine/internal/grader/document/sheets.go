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

// sheet collects what the readers of workbooks find.
type sheet struct {
	*reading
	rows                        []*Node
	parts                       map[string]*Node
	merged                      []string
	hiddenRows, hiddenColumns   [][2]int
	groupedRows, groupedColumns [][2]int
	ruled                       map[[2]string]map[int][][2]int // rows by column, for each kind and definition of a rule
	objects                     []*Node                        // charts, pivots and pictures, which are numbered in the order of their definitions
}

func (r *reading) newSheet() *sheet {
	return &sheet{reading: r, parts: map[string]*Node{}, ruled: map[[2]string]map[int][][2]int{}}
}

var emptyRow = &Node{Kind: Row}

// setRows gives the same cells to a number of rows, from first on.
func (s *sheet) setRows(first, count int, cells []*Node) {
	if len(cells) == 0 || first < 1 {
		return
	}
	missing := max(first-1+count-len(s.rows), 0)
	s.spend(missing + count*len(cells))
	for range missing {
		s.rows = append(s.rows, emptyRow)
	}
	row := &Node{Kind: Row, Children: cells}
	for i := range count {
		s.rows[first-1+i] = row
	}
}

// setBlank notes an empty cell, of whose format only what can be seen counts.
func (s *sheet) setBlank(name, format string) {
	if strings.Contains(format, "background=") || strings.Contains(format, "border=") {
		all := Unpack(format)
		s.spend(1)
		s.parts[name] = &Node{Kind: Blank, Name: name, Format: Properties{"background": all["background"], "border": all["border"]}.Pack()}
	}
}

// note adds a named part. A second one of that name is joined to the first.
func (s *sheet) note(name, value string) {
	if value != "" {
		s.spend(1)
		if earlier := s.parts[name]; earlier != nil {
			value = earlier.Value + "; " + value
		}
		s.parts[name] = fact(name, value)
	}
}

// noteRule adds an area to those that a validation or the like applies to. Applications cut those up in different ways.
func (s *sheet) noteRule(kind, definition string, left, top, right, bottom int) {
	key := [2]string{kind, definition}
	for column := left; definition != "" && column <= min(right, left+longRun); column++ {
		s.spend(1)
		if s.ruled[key] == nil {
			s.ruled[key] = map[int][][2]int{}
		}
		s.ruled[key][column] = append(s.ruled[key][column], [2]int{top, bottom})
	}
}

func (s *sheet) noteRules() {
	for _, key := range slices.SortedFunc(maps.Keys(s.ruled), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		var areas []string
		for _, column := range slices.Sorted(maps.Keys(s.ruled[key])) {
			areas = append(areas, ranges(s.ruled[key][column], func(row int) string { return ColumnName(column) + strconv.Itoa(row) }))
		}
		s.note(key[0]+" on "+words(areas...), key[1])
	}
}

// noteScale says how the sheet is shrunk for printing. A limit of 0 pages is none.
func (s *sheet) noteScale(scale float64, across, down int) {
	s.note("print scale", cmp.Or(when(across+down > 0, fmt.Sprintf("%d by %d pages", across, down)), percent(scale)))
}

// picture counts a size as it does a column's width, since a picture may stretch with its cells.
func (s *sheet) picture(digest string, width, height float64) *Node {
	size := Properties{"width": millimetres(width), "height": millimetres(height)}
	return &Node{Kind: "picture", Value: digest, Format: when(s.requires("widths"), size.Pack())}
}

func (s *sheet) notePaper(format Properties) {
	s.parts["paper"] = &Node{Kind: "part", Name: "paper", Format: format.Pack()}
}

// noteSize notes a column's width or a row's height. As a plain part it must match closely.
func (s *sheet) noteSize(name string, inPoints float64) {
	s.spend(1)
	s.parts[name] = &Node{Kind: cmp.Or(when(s.requires("widths"), "part"), Extent), Name: name, Format: "size=" + millimetres(inPoints)}
}

// clear drops the cells of a range. A pivot's output is compared by its definition alone.
func (s *sheet) clear(from, to string) {
	left, top := cellPosition(from)
	right, bottom := cellPosition(to)
	for i := max(top, 1) - 1; i < min(bottom, len(s.rows)); i++ {
		s.rows[i] = &Node{Kind: Row, Children: slices.DeleteFunc(slices.Clone(s.rows[i].Children), func(cell *Node) bool {
			return left <= ColumnNumber(cell.Name) && ColumnNumber(cell.Name) <= right
		})}
	}
	maps.DeleteFunc(s.parts, func(name string, part *Node) bool {
		column, row := cellPosition(name)
		return part.Kind == Blank && left <= column && column <= right && top <= row && row <= bottom
	})
}

func (s *sheet) node(name string) *Node {
	slices.Sort(s.merged)
	s.note("merged cells", strings.Join(s.merged, " "))
	s.note("hidden rows", ranges(s.hiddenRows, strconv.Itoa))
	s.note("hidden columns", ranges(s.hiddenColumns, ColumnName))
	s.note("grouped rows", ranges(s.groupedRows, strconv.Itoa))
	s.note("grouped columns", ranges(s.groupedColumns, ColumnName))
	s.noteRules()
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
	return &Node{Kind: Sheet, Name: name, Children: append(s.rows, named(s.parts)...)}
}

// ranges writes spans in order, and joins those that touch.
func ranges(spans [][2]int, name func(int) string) string {
	slices.SortFunc(spans, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	var written []string
	for i := 0; i < len(spans); i++ {
		first := spans[i][0]
		for i+1 < len(spans) && spans[i+1][0] == spans[i][1]+1 {
			i++
		}
		written = append(written, name(first)+":"+name(spans[i][1]))
	}
	return strings.Join(written, " ")
}

func frozenAt(columns, rows int) string {
	return when(columns+rows > 0, ColumnName(columns+1)+strconv.Itoa(rows+1))
}

// workbook puts the order of the sheets, and the named ranges, beside the sheets.
func workbook(sheets []*Node, names Properties, others ...*Node) []*Node {
	var order []string
	for _, s := range sheets {
		order = append(order, s.Name)
	}
	parts := map[string]*Node{}
	for name, value := range names {
		parts[name] = fact("name "+name, value)
	}
	return present(slices.Concat(sheets, []*Node{fact("sheets", strings.Join(order, ", "))}, named(parts), others)...)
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

var formulaToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|'[^']*'|(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})([\w.(!]*)|[\w.]+`)
})

// sharedFormula is one that other cells take over, with its references moved.
type sharedFormula struct {
	text        string
	column, row int
}

func (f sharedFormula) at(column, row int) string {
	return formulaToken().ReplaceAllStringFunc(f.text, func(token string) string {
		parts := formulaToken().FindStringSubmatch(token)
		if pick(parts, 2) == "" || parts[5] != "" {
			return token
		}
		letters, number := parts[2], whole(parts[4])
		if parts[1] == "" {
			letters = ColumnName(ColumnNumber(letters) + column - f.column)
		}
		if parts[3] == "" {
			number += row - f.row
		}
		return parts[1] + letters + parts[3] + strconv.Itoa(number)
	})
}

var numberCode = sync.OnceValue(func() (patterns struct{ decoration, dateField, separator, literal, letters, digits *regexp.Regexp }) {
	patterns.decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^hms\]][^\]]*\]|am/pm`)
	patterns.dateField = regexp.MustCompile(`y+|m+|d+`)
	patterns.separator = regexp.MustCompile(`[ymd]["\\]?([-./])`)
	patterns.literal = regexp.MustCompile(`"[^"]*"|\\.`)
	patterns.letters = regexp.MustCompile(`[a-z]+`)
	patterns.digits = regexp.MustCompile(`([0#,]*[0#])(?:\.([0#]*))?(,*)`)
	return patterns
})

// numberClass says what a number format shows. Applications respell its code when they save.
func numberClass(code string) string {
	code = strings.ToLower(code)
	plain, _, _ := strings.Cut(numberCode().decoration.ReplaceAllString(code, ""), ";")
	switch {
	case plain == "" || strings.Contains(plain, "general"):
		return ""
	case plain == "@":
		return "text"
	case strings.ContainsAny(plain, "ymdhs"):
		date, time := plain, ""
		if at := strings.IndexAny(plain, "hs"); at >= 0 {
			date, time = when(strings.ContainsAny(plain[:at], "yd"), plain[:at]), "time"
		}
		var fields []string
		for _, field := range numberCode().dateField.FindAllString(date, -1) {
			fields = append(fields, field[:1]+when(len(field) > 2 && field[0] != 'y', " by name")+when(field == "yy", "y"))
		}
		separator := cmp.Or(pick(numberCode().separator.FindStringSubmatch(code), 1), " ")
		return words(when(fields != nil, "date "+strings.Join(fields, separator)), time)
	case strings.Contains(plain, "/"):
		return "fraction"
	}
	class := "number"
	if strings.Contains(plain, "%") {
		class = "percent"
	} else if strings.Contains(plain, "e+") {
		class = "scientific"
	}
	for _, sign := range []string{"$", "€", "£", "¥"} {
		if strings.Contains(strings.ReplaceAll(code, "[$", ""), sign) {
			class = "currency " + sign
		}
	}
	digits := numberCode().digits.FindStringSubmatch(plain)
	zeros, thousands := strings.Count(pick(digits, 1), "0"), len(pick(digits, 3))
	positive, _, _ := strings.Cut(code, ";")
	unit := strings.Join(numberCode().letters.FindAllString(strings.Join(numberCode().literal.FindAllString(positive, -1), ""), -1), "")
	return fmt.Sprintf("%s, %d decimals", class, len(pick(digits, 2))) + when(strings.Contains(pick(digits, 1), ","), ", grouped") +
		when(zeros > 1, fmt.Sprintf(", %d digits", zeros)) + when(thousands > 0, fmt.Sprintf(", in units of 1e%d", 3*thousands)) + when(unit != "", ", with "+unit)
}

// chart is a chart's definition. Each series is the range of its values, and each axis title or limit starts with its axis.
func chart(kinds, series []string, categories, title string, axisTitles, axisLimits []string, look Properties) *Node {
	slices.Sort(axisTitles)
	slices.Sort(axisLimits)
	return &Node{
		Kind: "chart", Value: strings.Join(kinds, " and ") + " of " + strings.Join(series, ", "),
		Format:   look.Pack(),
		Children: present(fact("categories", categories), fact("title", title), fact("axis titles", words(axisTitles...)), fact("axis limits", words(axisLimits...))),
	}
}

// pivot is a pivot table's definition. fields maps "row", "column", "page" and "data" to the names of their fields.
func pivot(source, corner string, fields map[string][]string) *Node {
	n := &Node{Kind: "pivot", Value: source, Format: Properties{"place": corner}.Pack()}
	for _, role := range []string{"row", "column", "page", "data"} {
		n.Children = append(n.Children, present(fact(role+" fields", strings.Join(fields[role], ", ")))...)
	}
	return n
}

// axisLimit is empty for an axis whose ends the application chooses.
func axisLimit(axis, least, most string) string {
	return when(least+most != "", axis+": "+words(when(least != "", "from "+strings.TrimSuffix(least, ".0")), when(most != "", "to "+strings.TrimSuffix(most, ".0"))))
}
