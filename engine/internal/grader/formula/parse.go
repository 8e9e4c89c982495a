package formula

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// parsed is what a formula reads, and how the calculator is to spell it.
type parsed struct {
	text    string
	shape   string // shape is the formula without the numbers of rows, which is the same all down a filled column.
	areas   []area
	numbers []float64
	// unseen lists what it reads besides cells that can be named: the clock, chance, and names that we cannot follow.
	unseen []string
	trust  trust
}

// trust is how far the calculator can be believed on a formula.
type trust int

const (
	// A basic formula is computed rightly, so a stored result that differs is forged.
	basic trust = iota
	// A common one is believed where it gives the stored result. The calculator can be silently wrong on these.
	common
	// Nothing else is computed, which also keeps an agent from making the calculator run for long.
	untrusted
)

var basicFunctions = strings.Fields("ABS AVERAGE COUNT DAYS IF IFERROR MAX MIN NOW PRODUCT ROUND SUM TODAY TRUE FALSE")

var commonFunctions = strings.Fields(`AND AVERAGEA AVERAGEIF AVERAGEIFS CEILING CHOOSE COLUMN COLUMNS CONCAT CONCATENATE COUNTA COUNTBLANK COUNTIF COUNTIFS
	DATE DATEDIF DAY EDATE EOMONTH EXACT EXP FIND FLOOR FV HLOOKUP HOUR IFNA IFS INDEX INT ISBLANK ISERR ISERROR ISEVEN ISNA ISNUMBER ISODD ISTEXT LARGE LEFT LEN LN
	LOG LOG10 LOOKUP LOWER MATCH MAXIFS MEDIAN MID MINIFS MINUTE MOD MONTH MROUND N NOT NPV OR PI PMT POWER PROPER PV QUOTIENT RANK RANK.EQ REPLACE RIGHT ROUNDDOWN
	ROUNDUP ROW ROWS SEARCH SIGN SMALL SQRT STDEV STDEV.P STDEV.S STDEVP SUBTOTAL SUMIF SUMIFS SUMPRODUCT SUMSQ SWITCH TEXT TEXTJOIN TIME TRIM TRUNC
	UPPER VALUE VAR VAR.P VAR.S VLOOKUP WEEKDAY WEEKNUM XLOOKUP XOR YEAR`)

// clock stands in `unseen` for both TODAY and NOW.
const clock = "the clock"

var unseenBy = map[string]string{"TODAY": clock, "NOW": clock, "RAND": "chance", "RANDBETWEEN": "chance", "INDIRECT": "any cell", "OFFSET": "any cell"}

// clockCell is where the calculator keeps the time, so that it is an input like any other.
const clockCell = "clock!A1"

const (
	maxColumn, maxRow = 16_384, 1_048_576
	// maxLength is the most characters that a spreadsheet lets a formula have.
	maxLength = 8192
)

var patterns = sync.OnceValue(func() (p struct{ text, reference, number, name *regexp.Regexp }) {
	p.text = regexp.MustCompile(`^"[^"]*"`)
	p.reference = regexp.MustCompile(`^(?:([A-Z]{1,3})([0-9]{1,7})(?::(?:[^:(),]*[.!])?([A-Z]{1,3})([0-9]{1,7}))?|([A-Z]{1,3}):([A-Z]{1,3})|([0-9]{1,7}):([0-9]{1,7}))\b`)
	p.number = regexp.MustCompile(`^[0-9]*\.?[0-9]+(?:E[+-]?[0-9]+)?`)
	p.name = regexp.MustCompile(`^[\pL_][\pL\pN_.]*(?:\(\)|\(|\[[^(]*\])?`)
	return p
})

// parser reads one formula, as a reader of package document has spelt it.
type parser struct {
	parsed
	book        *book
	sheet       int
	out, shaped strings.Builder
}

func (b *book) parse(formula string, sheet int) parsed {
	p := parser{book: b, sheet: sheet}
	if len(formula) > maxLength {
		return parsed{trust: untrusted, unseen: []string{"too much"}}
	}
	for rest := formula; rest != ""; {
		rest = p.next(rest)
	}
	p.text, p.shape = p.out.String(), p.shaped.String()
	return p.parsed
}

func (p *parser) write(text string) {
	p.out.WriteString(text)
	p.shaped.WriteString(text)
}

// next takes one token off the formula.
func (p *parser) next(formula string) (rest string) {
	if text := patterns().text.FindString(formula); text != "" {
		p.write(text)
		return formula[len(text):]
	}
	if a, rest, isReference := p.reference(formula); isReference {
		p.refer(a, rest)
		return rest
	}
	if digits := patterns().number.FindString(formula); digits != "" {
		number, _ := strconv.ParseFloat(digits, 64)
		p.numbers = append(p.numbers, number)
		p.write(digits)
		return formula[len(digits):]
	}
	if name := patterns().name.FindString(formula); name != "" {
		p.name(name, formula[len(name):])
		return formula[len(name):]
	}
	if !strings.Contains("+-*/^&%=<>(),", formula[:1]) {
		p.trust = untrusted
	} else if formula[0] == '&' {
		// Applications differ in how they write a number as text.
		p.trust = max(p.trust, common)
	}
	p.write(formula[:1])
	return formula[1:]
}

// reference reads a cell or a range at the start of a text, with its sheet as Excel or OpenDocument writes that.
func (p *parser) reference(text string) (a area, rest string, ok bool) {
	a.sheet, rest = p.sheet, text
	for i, name := range p.book.names {
		after, isNamed := strings.CutPrefix(text, name)
		if isNamed && len(after) < len(rest) && (strings.HasPrefix(after, "!") || strings.HasPrefix(after, ".")) {
			a.sheet, rest = i, after[1:]
		}
	}
	parts := patterns().reference.FindStringSubmatch(rest)
	if parts == nil {
		return a, text, false
	}
	rest = rest[len(parts[0]):]
	if strings.HasPrefix(rest, "(") {
		return a, text, false // The name is a function such as LOG10.
	}
	row := func(digits string) int {
		number, _ := strconv.Atoi(digits)
		return number
	}
	left, right := cmp.Or(document.ColumnNumber(parts[1]+parts[5]), 1), cmp.Or(document.ColumnNumber(cmp.Or(parts[3], parts[1], parts[6])), maxColumn)
	top, bottom := cmp.Or(row(parts[2]+parts[7]), 1), cmp.Or(row(cmp.Or(parts[4], parts[2], parts[8])), maxRow)
	a.left, a.right, a.top, a.bottom = min(left, right), max(left, right), min(top, bottom), max(top, bottom)
	return a, rest, true
}

// maxColumns is the widest range that is computed. Whole rows are wider, and the calculator would visit each of their cells.
const maxColumns = 256

func (p *parser) refer(a area, rest string) {
	p.areas = append(p.areas, a)
	fmt.Fprintf(&p.shaped, "[%d %d %d]", a.sheet, a.left, a.right)
	before := p.out.String()
	fmt.Fprintf(&p.out, "%s!%s%d", sheetName(a.sheet), document.ColumnName(a.left), a.top)
	if a.left == a.right && a.top == a.bottom {
		return
	}
	// The empty rows at the end of a range add nothing but time.
	fmt.Fprintf(&p.out, ":%s%d", document.ColumnName(a.right), max(min(a.bottom, p.book.lastRow(a.sheet)+1), a.top))
	isArgument := strings.LastIndexAny(before, "(,") == len(before)-1 && before != "" && strings.IndexAny(rest, ",)") == 0
	if !isArgument || a.right-a.left > maxColumns {
		p.trust = untrusted
	}
}

func (p *parser) name(token, rest string) {
	function, arguments, isCall := strings.Cut(token, "(")
	if unseen := unseenBy[function]; isCall && unseen != "" {
		p.unseen = append(p.unseen, unseen)
	}
	if a, left, isRange := p.reference(p.book.ranges[token]); isRange && left == "" {
		p.refer(a, rest)
		return
	}
	switch {
	case token == "TODAY()":
		token = "INT(" + clockCell + ")"
	case token == "NOW()":
		token = clockCell
	case slices.Contains(basicFunctions, function) && (isCall || function == "TRUE" || function == "FALSE"):
	case isCall && slices.Contains(commonFunctions, function):
		p.trust = max(p.trust, common)
	case isCall:
		p.trust = untrusted
	default:
		p.trust = untrusted
		p.unseen = append(p.unseen, function+arguments)
	}
	p.write(token)
}

func sheetName(sheet int) string { return "sheet" + strconv.Itoa(sheet) + "x" }
