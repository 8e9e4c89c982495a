package match

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

const (
	freeAt      = check.FreeAt
	freeValue   = check.FreeValue
	freeNumbers = check.FreeNumbers
)

// colours has the ranges of hue in degrees, of saturation and of brightness that go by each name.
var colours = map[string][]float64{
	"red": {-15, 15, 0.5, 1, 0.35, 1}, "orange": {15, 45, 0.3, 1, 0.7, 1}, "brown": {10, 45, 0.3, 1, 0.2, 0.7},
	"yellow": {45, 70, 0.15, 1, 0.6, 1}, "green": {70, 170, 0.15, 1, 0.15, 1}, "cyan": {165, 200, 0.15, 1, 0.3, 1},
	"blue": {190, 255, 0.15, 1, 0.2, 1}, "purple": {255, 325, 0.15, 1, 0.2, 1}, "pink": {300, 365, 0.1, 0.7, 0.75, 1},
	"grey": {0, 360, 0, 0.12, 0.2, 0.94}, "black": {0, 360, 0, 1, 0, 0.2}, "white": {0, 360, 0, 0.07, 0.94, 1},
}

var (
	cellRange = pattern(`(?s)^(.*!|)([A-Z]{1,3})([0-9]*)(?::([A-Z]{1,3})([0-9]*))?$`)
	rowRange  = pattern(`(?s)^(.*!|.*[ /]|)([0-9]+):([0-9]*)$|^(.*!|)row ([0-9]+)$`)
)

const (
	anySheet = `(?:[^!]*!)?`
	// andBelow ends the pattern of a place that stands for its parts too.
	andBelow = `(?:$|[,/!])`
	unbound  = math.MaxInt32
)

// wildcards turns an address into a pattern in which only * is special.
func wildcards(address string) string {
	source := strings.ReplaceAll(regexp.QuoteMeta(address), `\*`, `.*`)
	if strings.Contains(address, "!") || strings.HasPrefix(address, "/") {
		return "^" + source
	}
	return "^" + anySheet + source
}

func bound(digits string, otherwise int) int {
	if number, err := strconv.Atoi(digits); err == nil {
		return number
	}
	return otherwise
}

var spreadsheetAddress = pattern(`(?s)^(?:\$?'((?:[^']|'')+)'!|([^!]*)!|)(.*)$`)

var anchoredRange = pattern(`^(?:\$?[A-Z]{1,3})?(?:\$?[0-9]+)?(?::(?:\$?[A-Z]{1,3})?(?:\$?[0-9]+)?)?$`)

// plainAddress takes an address as a spreadsheet writes it, such as 'Q1 ”27'!$F:$G, to the form that a failure prints.
func plainAddress(address string) string {
	parts := spreadsheetAddress().FindStringSubmatch(address)
	sheet, rest := strings.ReplaceAll(parts[1], "''", "'")+parts[2], parts[3]
	if anchoredRange().MatchString(rest) {
		rest = strings.ReplaceAll(rest, "$", "")
	}
	if len(parts[3]) == len(address) {
		return rest
	}
	return sheet + "!" + rest
}

// isRangeOfSheetIn reports whether a free.at names a range of one of a document's sheets. Its cells may well be ones that only an agent fills.
func isRangeOfSheetIn(root *place, f check.Freedom) bool {
	address := plainAddress(f.Address)
	_, isRange := rangeRule(address, "")
	sheet := compiled(wildcards(address[:strings.LastIndex(address, "!")+1]) + "$")
	return f.Kind == freeAt && isRange && slices.ContainsFunc(root.children, func(child *place) bool {
		return child.Kind == document.Sheet && sheet.MatchString(child.Name+"!")
	})
}

// rangeRule covers a range of cells, or of rows, lines and the like. ok is false for any other address.
func rangeRule(address, end string) (r rule, ok bool) {
	if p := cellRange().FindStringSubmatch(address); p != nil && p[3]+p[4] != "" {
		lastRow := bound(p[5], unbound)
		if p[4] == "" {
			lastRow = bound(p[3], unbound)
		}
		bounds := []int{document.ColumnNumber(p[2]), document.ColumnNumber(cmp.Or(p[4], p[2])), bound(p[3], 1), lastRow}
		return rule{Pattern: wildcards(p[1]) + `([A-Z]+)([0-9]+)` + end, Bounds: bounds}, true
	}
	p := rowRange().FindStringSubmatch(address)
	if p == nil {
		return r, false
	}
	start, label := p[1]+p[4], `()`
	if start == "" || strings.HasSuffix(start, "!") {
		label = `(?:([A-Z]+)|row |line |paragraph |slide |/)`
	}
	return rule{Pattern: wildcards(start) + label + `([0-9]+)` + end, Bounds: []int{0, unbound, bound(p[2]+p[5], 1), bound(p[3]+p[5], unbound)}}, true
}

// ruleOf compiles a freedom other than free.files. For free.order, the rule covers the members that may move.
func ruleOf(f check.Freedom) (rule, error) {
	f.Address = plainAddress(f.Address)
	end := andBelow
	if f.Kind == check.FreeOrder || f.Kind == check.FreeIDs {
		end = "$"
	}
	r, isRange := rangeRule(f.Address, end)
	switch {
	case isRange && f.Kind == check.FreeOrder && r.Bounds[0] > 0:
		return r, errors.New(`only whole rows can change places; write the range like "2:" or "Orders!2:40"`)
	case isRange:
	case f.Kind == check.FreeOrder:
		r.Pattern = wildcards(f.Address) + `(?:/[^/]+|(?:^|,|!|\b) ?[a-z][a-z ]* [0-9]+)$`
	case strings.HasSuffix(f.Address, "!"):
		r.Pattern = wildcards(f.Address)
	case f.Address != "":
		r.Pattern = wildcards(f.Address) + end
	}
	r.Kind, r.Matches, r.Between, r.Tolerance = f.Kind, f.Matches, f.Between, f.Tolerance
	for _, option := range f.OneOf {
		text, isText := option.(string)
		if !isText {
			text = check.Quote(option)
		}
		r.OneOf = append(r.OneOf, text)
	}
	if r.Colour = colours[strings.Replace(f.Colour, "gray", "grey", 1)]; f.Colour != "" && r.Colour == nil {
		return r, fmt.Errorf("no colour is named %q; use one of %q", f.Colour, slices.Sorted(maps.Keys(colours)))
	}
	return r, nil
}

// globPattern matches the paths that a glob names, and all below them.
func globPattern(glob string) string {
	source := strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `/\*\*`, `(?:/.*)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`).Replace(regexp.QuoteMeta(strings.TrimSuffix(glob, "/")))
	return "^" + source + "(?:/|$)"
}

// reaches reports whether a rule has an effect on some place of a document.
func (r rule) reaches(root *place) (found bool) {
	root.walk(nil, false, func(p *place, at *address, isNew bool) {
		if found || at == nil {
			return
		}
		address := at.String()
		found = r.covers(address) && r.allows(p.Value, p.Value, isNew || p.marked().Changed)
		for name, value := range document.Unpack(p.Format) {
			found = found || r.covers(document.Below(address, name)) && r.allows(value, value, false)
		}
	})
	return found
}

// unorder marks the members that a free.order covers. With a column to sort by,
// only those that tie in it may change places.
func unorder(root *place, r rule, sortedBy string) (found bool, err error) {
	root.walk(nil, false, func(p *place, at *address, _ bool) {
		members := slices.DeleteFunc(slices.Clone(p.children), func(child *place) bool { return child.Name != "" })
		key, isKnown := sortKey(members, sortedBy)
		previous := -1
		for i, position := range positionsOf(members) {
			if !r.covers(at.of(members[i].Node, position).String()) {
				previous = -1
				continue
			}
			if found = true; !isKnown {
				err = fmt.Errorf("the rows have no column or member %q to be sorted by; give its heading, its letter or its key", sortedBy)
			}
			if groups := p.mark().Unordered; previous >= 0 && sameValue(key(members[previous]), key(members[i])) {
				groups[len(groups)-1][1] = i
			} else {
				p.marks.Unordered = append(groups, [2]int{i, i})
			}
			previous = i
		}
		if p.marks != nil {
			p.marks.Unordered = slices.DeleteFunc(p.marks.Unordered, func(group [2]int) bool { return group[0] == group[1] })
		}
	})
	return found, err
}

// sortKey finds a column by its heading in the first row, by its letter, or as a member of an object.
func sortKey(members []*place, column string) (key func(*place) *document.Node, isKnown bool) {
	names := []string{column, "/" + column, "/@" + column}
	for _, first := range members[:min(len(members), 1)] {
		if i := slices.IndexFunc(first.children, func(cell *place) bool { return cell.Kind == document.Cell && cell.Value == column }); i >= 0 {
			names = []string{first.children[i].Name}
		}
	}
	none := new(document.Node)
	key = func(member *place) *document.Node {
		if i := slices.IndexFunc(member.children, func(child *place) bool { return column != "" && slices.Contains(names, child.Name) }); i >= 0 {
			return member.children[i].Node
		}
		return none
	}
	return key, column == "" || slices.ContainsFunc(members, func(member *place) bool { return key(member) != none })
}

// ColourOf names a colour that all the values are of, or is empty if there is none.
func ColourOf(values []string) string {
	for _, name := range slices.Sorted(maps.Keys(colours)) {
		r := rule{Colour: colours[name]}
		if !slices.ContainsFunc(values, func(value string) bool { return !r.accepts(value) }) {
			return name
		}
	}
	return ""
}
