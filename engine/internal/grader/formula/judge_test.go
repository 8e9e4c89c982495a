package formula_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/formula"
)

// cell takes a constant, or a result and its formula as "42=B2+B3".
func cell(column int, written string) *document.Node {
	value, text, _ := strings.Cut(written, "=")
	n := &document.Node{Kind: document.Cell, Name: document.ColumnName(column), Value: value, Formula: text}
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		n.Type = document.Number
	}
	return n
}

func sheet(name string, rows ...string) *document.Node {
	s := &document.Node{Kind: document.Sheet, Name: name}
	for _, written := range rows {
		row := &document.Node{Kind: document.Row}
		for i, each := range strings.Split(written, "|") {
			row.Children = append(row.Children, cell(i+1, each))
		}
		s.Children = append(s.Children, row)
	}
	return s
}

func never(_, _ *document.Node) bool { return false }

// The results are worked out by hand.
func TestAnotherFormulaMustBeTheSameFunction(t *testing.T) {
	root := &document.Node{Children: []*document.Node{
		sheet("Orders", "Item|Qty|Price|Sum|Day", "apple|12|2|24=B2*C2|46000", "pear|30|3|90=B3*C3|46010", "apple|0|5|0=B4*C4|46020"),
		sheet("Tax rates", "apple|0.1", "pear|0.2"),
		{Kind: "part", Name: "name Qty", Value: "Orders!B2:B4"},
	}}
	for solution, others := range map[string]struct{ right, wrong string }{
		"42=SUM(B2:B4)": {
			"42=B2+B3+B4 42=SUM(B:B) 42=SUM(QTY) 42=SUBTOTAL(9,B2:B99) 42=ORDERS.B4+SUM(ORDERS.B2:B3) 42=AGGREGATE(9,0,B2:B4)",
			"42=42+0*B2 42=B2+B3 42=B2*1000 42=B2*B3*B4 42=42+Z99 42=42+0*SUM(B2:B4) 42=MAX(42,SUM(B2:B4)) 42=AGGREGATE(9,0,B2:B3) 42=SUM(B2:B4)+0*RAND()",
		},
		"114=SUM(D2:D4)":                   {"114=SUMPRODUCT(B2:B4,C2:C4) 114=SUMPRODUCT(B2:B4*C2:C4)", "114=D2+D3 114=SUMPRODUCT(B2:B3*C2:C3)"},
		`12=SUMIF(A2:A4,"apple",B2:B4)`:    {`12=SUMIFS(B2:B4,A2:A4,"apple") 12=SUMPRODUCT((A2:A4="apple")*B2:B4)`, "12=B2+B4"},
		"6=IFERROR(B2/C2,0)":               {"6=IF(C2=0,0,B2/C2)", "6=B2/C2"},
		"114={=SUM(B2:B4*C2:C4)}":          {"114=SUMPRODUCT(B2:B4,C2:C4)", "114=SUM(B2:B4*C2:C4)"},
		"6=B2/C2":                          {"6=IFERROR(B2/C2,0)", "6=B2/2"},
		`big=IF(B3>20,"big","small")`:      {`big=IF(B3<=20,"small","big")`, `big=IF(B3>=20,"big","small") big=IF(B3>25,"big","small")`},
		"0.2=VLOOKUP(A3,TAXRATES!A:B,2,0)": {"0.2=INDEX(TAXRATES!B1:B2,MATCH(A3,TAXRATES!A1:A2,0))", "0.2=TAXRATES!B2"},
		"30=TODAY()-E2":                    {"39=DAYS(TODAY(),E2) 30=INT(NOW())-E2", "30=46030-E2 30=DATE(2026,1,8)-E2 30=TODAY()-E3"},
		"42":                               {"42=B2+B3 42=6*7", "42=B2"},
	} {
		for isRight, list := range map[bool]string{true: others.right, false: others.wrong} {
			for other := range strings.FieldsSeq(list) {
				verdict := formula.NewJudge(root, root).Compare("Orders", 9, cell(7, solution), cell(7, other), never)
				assert.Equal(t, isRight, verdict.IsSame, "%s for %s", other, solution)
			}
		}
	}
}

func TestACellFarDownAFilledColumnIsStillHeldToItsInputs(t *testing.T) {
	rows := make([]string, 3000)
	for i := range rows {
		rows[i] = "2|3"
	}
	root := &document.Node{Children: []*document.Node{sheet("S", rows...)}}
	judge := formula.NewJudge(root, root)
	for row := 1; row <= len(rows); row++ {
		reads := row
		if row == 2500 {
			reads = 1
		}
		verdict := judge.Compare("S", row, cell(3, fmt.Sprintf("6=A%d*B%[1]d", row)), cell(3, fmt.Sprintf("6=B%d*A%[1]d", reads)), never)
		assert.Equal(t, row != 2500, verdict.IsSame, row)
	}
}

func TestAnOddFormulaGetsAVerdict(t *testing.T) {
	root := &document.Node{Children: []*document.Node{sheet("S", "1|2=A1+A1|3=D1|4=C1"), sheet("T", "2")}}
	for _, odd := range []string{`"`, "((((", "SUM(A1:XFD1048576)", `REPT("x",9^9)`, "E1", "C1", "IF(", "SUM(1:9999999)", "\xff", "A0", "INDEX(A1:B1,-1)", strings.Repeat("1+", 9000)} {
		assert.False(t, formula.NewJudge(root, root).Compare("S", 1, cell(5, "2=T!A1"), cell(5, "2="+odd), never).IsSame, odd)
	}
}
