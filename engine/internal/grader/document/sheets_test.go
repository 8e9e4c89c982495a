package document

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// book is a workbook of one sheet, with the cell styles 0 (plain), 1 (a date) and 2 (code).
type book struct{ settings, cells, after, code, drawing, chart, relation string }

func (b book) read(t *testing.T) *Node {
	t.Helper()
	related := func(relations string) string { return "<Relationships>" + relations + "</Relationships>" }
	const r = ` xmlns:r="x/relationships"`
	read, err := Read("xlsx", zipOf(t, map[string]string{
		"_rels/.rels":      related(`<Relationship Id="b" Type="x/officeDocument" Target="b.xml"/>`),
		"_rels/b.xml.rels": related(`<Relationship Id="s" Type="x/worksheet" Target="s.xml"/><Relationship Id="f" Type="x/styles" Target="f.xml"/>`),
		"_rels/s.xml.rels": related(`<Relationship Id="d" Type="x/drawing" Target="d.xml"/>` + b.relation),
		"_rels/d.xml.rels": related(`<Relationship Id="p" Type="x/image" Target="p.png"/><Relationship Id="c" Type="x/chart" Target="c.xml"/>`),
		"b.xml":            `<workbook` + r + `>` + b.settings + `<sheets><sheet name="S" r:id="s"/></sheets></workbook>`,
		"s.xml":            `<worksheet` + r + `><sheetData><row r="1">` + b.cells + `</row></sheetData>` + b.after + `<drawing r:id="d"/></worksheet>`,
		"f.xml":            `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='` + b.code + `'/></numFmts><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
		"d.xml":            `<wsDr` + r + `>` + b.drawing + `</wsDr>`,
		"c.xml":            `<chartSpace>` + b.chart + `</chartSpace>`,
		"p.png":            "pixels",
	}), Options{})
	require.NoError(t, err)
	return read.Root
}

func picturedAt(width, crop string) book {
	return book{drawing: `<oneCellAnchor><from><col>1</col><row>1</row></from><ext cx="` + width + `" cy="914400"/>` +
		`<pic><blipFill><blip r:embed="p"/><srcRect l="` + crop + `"/></blipFill></pic></oneCellAnchor>`}
}

// charted has a chart of columns, with more in its series, its y axis and its outermost element.
func charted(series, axis, space string) book {
	return book{
		drawing: `<oneCellAnchor><graphicFrame><graphic><graphicData><chart r:id="c"/></graphicData></graphic></graphicFrame></oneCellAnchor>`,
		chart: `<chart><plotArea><barChart><ser>` + series + `</ser><axId val="1"/><axId val="2"/></barChart>` +
			`<valAx><axId val="2"/>` + axis + `</valAx></plotArea></chart>` + space,
	}
}

func filled(colour string) string {
	return `<spPr><solidFill><srgbClr val="` + colour + `"/></solidFill></spPr>`
}

func titledAt(rotation string) book {
	return charted("", `<title><tx><rich><bodyPr`+rotation+`/><p><r><t>Sum</t></r></p></rich></tx></title>`, "")
}

func numberedAs(code string) book { return book{cells: `<c s="2"><v>1</v></c>`, code: code} }

const in1904 = `<workbookPr date1904="1"/>`

// This is 5 July 2011, which is day 39267 in the 1904 system.
var dated = book{cells: `<c s="1"><v>40729</v></c>`}

func TestAWorkbookReadsTheSameHoweverItIsSpelt(t *testing.T) {
	for name, pair := range map[string][2]book{
		"1904":         {dated, {settings: in1904, cells: `<c s="1"><v>39267</v></c>`}},
		"ISO date":     {dated, {cells: `<c s="1" t="d"><v>2011-07-05T00:00:00Z</v></c>`}},
		"old ISO date": {{cells: `<c><v>-1</v></c>`}, {cells: `<c t="d"><v>1899-12-29</v></c>`}},
		"ISO time":     {{cells: `<c><v>0.75</v></c>`}, {cells: `<c t="d"><v>18:00:00</v></c>`}},
		"escapes":      {{cells: `<c t="str"><v>a–😀_x005F_x0041_</v></c>`}, {cells: `<c t="inlineStr"><is><t>a_x2013__xD83D__xDE00__x005F_x0041_</t></is></c>`}},
		"shared formula": {
			{cells: `<c><f>SUM(C:$D,2:3,LOG10(E5),"E5")</f></c><c><f>SUM(D:$D,2:3,LOG10(F5),"E5")</f></c>`},
			{cells: `<c><f t="shared" si="0" ref="A1:B1">SUM(C:$D,2:3,LOG10(E5),"E5")</f></c><c><f t="shared" si="0"/></c>`},
		},
		"units":         {picturedAt("914400", "25000"), picturedAt("2.54cm", "25%")},
		"defaults":      {{}, {after: `<printOptions headings="false"/><pageSetup paperSize="9" draft="0"/><sheetViews><sheetView showZeros="1" zoomScale="80"/></sheetViews>`}},
		"upright title": {titledAt(""), titledAt(` rot="-5400000"`)},
		"ticks":         {charted("", "", ""), charted("", `<minorTickMark val="cross"/>`, "")},
		"English names": {numberedAs("d mmmm"), numberedAs("[$-409]d mmmm")},
		"number code": {
			{cells: `<c s="2"><v>1</v></c>`, code: `"$"#,##0.00_);\("$"#,##0.00\)`},
			{cells: `<c s="2"><v>1</v></c>`, code: `[$$-409]#,##0.00\ ;([$$-409]#,##0.00)`},
		},
	} {
		assert.Equal(t, pair[0].read(t), pair[1].read(t), name)
	}
}

func TestAWorkbookReadsOtherwiseIfAnythingInItIsHarmed(t *testing.T) {
	for name, pair := range map[string][2]book{
		"date system":    {dated, {settings: in1904, cells: dated.cells}},
		"array formula":  {{cells: `<c><f t="array" ref="A1">SUM(B1:B3*C1:C3)</f></c>`}, {cells: `<c><f>SUM(B1:B3*C1:C3)</f></c>`}},
		"crop":           {picturedAt("914400", "25000"), picturedAt("914400", "50000")},
		"size":           {picturedAt("914400", "0"), picturedAt("91440", "0")},
		"unused section": {{cells: `<c s="2"><v>1</v></c>`, code: `0;[Red]-0`}, {cells: `<c s="2"><v>1</v></c>`, code: `0;[Blue]-0`}},
		"unheard of":     {dated, {cells: `<c s="1" unheardOf="1"><v>40729</v></c>`}},
		"zeros":          {{}, {after: `<sheetViews><sheetView showZeros="0"/></sheetViews>`}},
		"another row":    {{cells: `<c r="A1"><v>1</v></c>`}, {cells: `<c r="A2"><v>1</v></c>`}},
		"chart's fill":   {charted("", "", filled("FFFFFF")), charted("", "", filled("FF0000"))},
		"level title":    {titledAt(""), titledAt(` rot="0"`)},
		"ticks":          {charted("", "", ""), charted("", `<minorTickMark val="none"/>`, "")},
		"labels":         {charted(`<dLbls><showSerName val="0"/></dLbls>`, "", ""), charted("<dLbls/>", "", "")},
		"linked numbers": {charted("", `<numFmt formatCode="0" sourceLinked="1"/>`, ""), charted("", `<numFmt formatCode=";;;" sourceLinked="1"/>`, "")},
		"Arabic digits":  {numberedAs("0"), numberedAs("[$-3000401]0")},
		"French names":   {numberedAs("d mmmm"), numberedAs("[$-40C]d mmmm")},
		"relationship":   {{}, {relation: "<unheardOf/>"}},
		"shut columns":   {{}, {after: `<sheetFormatPr defaultColWidth="0.1"/>`}},
	} {
		assert.NotEqual(t, pair[0].read(t), pair[1].read(t), name)
	}
}

func TestANumberFormatThatHidesAValueHasAClassOfItsOwn(t *testing.T) {
	for _, c := range []struct{ code, value, class string }{
		{`;;;`, "5", "hidden"},
		{`""`, "5", "hidden"},
		{`"done"`, "5", "replaced by done"},
		{`0;;0`, "5", "number, 0 decimals"},
		{`0;;0`, "-5", "hidden"},
		{`0;-0;`, "0", "hidden"},
		{`0;0`, "-5", "number, 0 decimals, without a sign"},
		{`[>100]"many";0`, "500", "replaced by many"},
		{`[>100]"many";0`, "5", "number, 0 decimals"},
		{`[White]0`, "5", "hidden in white"},
		{`"9"0`, "5", "number, 0 decimals, with 9"},
		{`0.0%;[Red]-0.0%`, "-5", "percent, 1 decimals"},
		{`0" a;b"`, "-5", "number, 0 decimals, with ab"},
		{`yyyy-mm-dd;@`, "5", "date y-m-d"},
	} {
		cell := book{cells: `<c s="2"><v>` + c.value + `</v></c>`, code: c.code}.read(t).Children[0].Children[0].Children[0]
		assert.Equal(t, c.class, Unpack(cell.Format)["number format"], "%s of %s", c.code, c.value)
	}
	text := book{cells: `<c s="2" t="str"><v>a</v></c>`, code: `0;0;0;`}.read(t).Children[0].Children[0].Children[0]
	assert.Equal(t, "hidden", Unpack(text.Format)["number format"])
}
