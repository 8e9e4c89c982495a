package pages

import (
	"cmp"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/review/changes"
)

// A grid or a text shows what differs with a little around it, up to these limits. The list of changes has the rest.
const (
	neighbours   = 2
	maxRows      = 80
	maxColumns   = 26
	maxTextRunes = 2000
)

// shown picks the members that differ, their neighbours and the first. A gap is -1.
func shown(members []*changes.Pair) (picked []int) {
	isShown := make([]bool, len(members))
	for i, member := range members {
		for near := max(i-neighbours, 0); member.IsChanged && near <= min(i+neighbours, len(members)-1); near++ {
			isShown[near] = true
		}
	}
	for i := range members {
		if (isShown[i] || i == 0) && len(picked) < maxRows {
			picked = append(picked, i)
		} else if picked[len(picked)-1] >= 0 {
			picked = append(picked, -1)
		}
	}
	return picked
}

// piece is one side of a cell or a paragraph.
type piece struct {
	Text, Title, Mark string
	Style             template.CSS
}

var plainColour = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#[0-9a-f]{6}$`) })

// styleOf is made only of our own words and of colours in hex, so a document cannot write CSS.
func styleOf(n *document.Node) template.CSS {
	format, style := document.Unpack(n.Format), ""
	for _, look := range [][2]string{{"bold", "font-weight:bold"}, {"italic", "font-style:italic"}, {"underline", "text-decoration:underline"}, {"strike", "text-decoration:line-through"}} {
		if format[look[0]] == "true" {
			style += look[1] + ";"
		}
	}
	for _, paint := range [][2]string{{"colour", "color"}, {"background", "background"}, {"highlight", "background"}} {
		if plainColour().MatchString(format[paint[0]]) {
			style += paint[1] + ":" + format[paint[0]] + ";"
		}
	}
	if n.Type == document.Number {
		style += "text-align:right;"
	}
	return template.CSS(style)
}

func piecesOf(p *changes.Pair) (pieces [2]piece) {
	for side, n := range []*document.Node{p.Before, p.After} {
		if n == nil {
			continue
		}
		pieces[side] = piece{Text: clipped(valueOf(n)), Title: strings.ReplaceAll(n.Format, "\n", ", "), Style: styleOf(n)}
		if n.Formula != "" {
			pieces[side].Text = cmp.Or(pieces[side].Text, "="+clipped(n.Formula))
			pieces[side].Title = strings.TrimSuffix("="+n.Formula+", "+pieces[side].Title, ", ")
		}
		if n.Kind != document.Cell && n.Kind != document.Line && n.Kind != document.Paragraph {
			pieces[side].Text = match.Show(n)
		}
		if p.HasOwnChange() {
			pieces[side].Mark = markOf(p.Before != nil, p.After != nil, true)
		}
	}
	return pieces
}

// valueOf writes a workbook's day as a date, since the workbook keeps it as a count of days.
func valueOf(n *document.Node) string {
	moment, isDay := document.MomentOf(n.Value)
	if !isDay || n.Type != document.Number || !strings.HasPrefix(document.Unpack(n.Format)["number format"], "date") {
		return n.Value
	}
	return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00")
}

func clipped(text string) string {
	if runes := []rune(text); len(runes) > maxTextRunes {
		return string(runes[:maxTextRunes]) + "…"
	}
	return text
}

// grid is a sheet or a table of both homes.
type grid struct {
	Name    string
	Columns []string
	Sides   [2][]gridRow
}

// gridRow has no cells where rows are left out. Its Number is 0 on the side that lacks it.
type gridRow struct {
	Number int
	Cells  []piece
}

func gridsOf(root *changes.Pair) (grids []grid) {
	for _, sheet := range append([]*changes.Pair{root}, root.Parts()...) {
		rows := slices.DeleteFunc(slices.Clone(sheet.Parts()), func(part *changes.Pair) bool { return part.Node().Kind != document.Row })
		if slices.ContainsFunc(rows, func(row *changes.Pair) bool { return row.IsChanged }) {
			grids = append(grids, gridOf(sheet.Node().Name, rows))
		}
	}
	return grids
}

func gridOf(name string, rows []*changes.Pair) grid {
	g, picked := grid{Name: name}, shown(rows)
	// Columns that differ come first where there is no room for all.
	var differing, others []string
	for _, i := range slices.DeleteFunc(slices.Clone(picked), func(i int) bool { return i < 0 }) {
		for _, cell := range rows[i].Parts() {
			if cell.IsChanged && !slices.Contains(differing, cell.Node().Name) {
				differing = append(differing, cell.Node().Name)
			}
			others = append(others, cell.Node().Name)
		}
	}
	byPlace := func(a, b string) int { return document.ColumnNumber(a) - document.ColumnNumber(b) }
	others = slices.Compact(slices.SortedFunc(slices.Values(others), byPlace))
	g.Columns = append(differing, slices.DeleteFunc(others, func(name string) bool { return slices.Contains(differing, name) })...)
	g.Columns = slices.SortedFunc(slices.Values(g.Columns[:min(len(g.Columns), maxColumns)]), byPlace)
	for _, i := range picked {
		var both [2]gridRow
		if i >= 0 {
			both = gridRowsOf(rows[i], g.Columns)
		}
		g.Sides[0], g.Sides[1] = append(g.Sides[0], both[0]), append(g.Sides[1], both[1])
	}
	return g
}

func gridRowsOf(row *changes.Pair, columns []string) (both [2]gridRow) {
	for side := range both {
		both[side] = gridRow{Number: row.Positions[side], Cells: make([]piece, len(columns))}
	}
	for _, cell := range row.Parts() {
		if column := slices.Index(columns, cell.Node().Name); column >= 0 {
			for side, each := range piecesOf(cell) {
				if row.IsMoved {
					each.Mark = "changed"
				}
				both[side].Cells[column] = each
			}
		}
	}
	return both
}

// passage is a paragraph or a line of both homes. It has no address where some are left out.
type passage struct {
	Address string
	Sides   [2]piece
}

// passagesOf gives the text of a document in reading order, wherever it stands: in a table, a box or a slide.
func passagesOf(root *changes.Pair) (passages []passage) {
	var texts []*changes.Pair
	var collect func(p *changes.Pair)
	collect = func(p *changes.Pair) {
		if kind := p.Node().Kind; kind == document.Paragraph || kind == document.Line {
			texts = append(texts, p)
		}
		for _, part := range p.Parts() {
			collect(part)
		}
	}
	collect(root)
	if !slices.ContainsFunc(texts, func(p *changes.Pair) bool { return p.IsChanged }) {
		return nil
	}
	for _, i := range shown(texts) {
		if passages = append(passages, passage{}); i >= 0 {
			passages[len(passages)-1] = passage{texts[i].Address, piecesOf(texts[i])}
		}
	}
	return passages
}
