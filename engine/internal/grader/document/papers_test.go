package document

import (
	"strings"
	"testing"
)

// paperCase is a document, and ways to write it anew. Each way replaces the first of its two texts with the second.
type paperCase struct {
	format      string
	members     map[string]string // A file that is no archive has one member without a name.
	same, other [][2]string
}

func (c paperCase) meaning(t *testing.T, change [2]string) string {
	t.Helper()
	members, isChanged := map[string]string{}, change[0] == ""
	for name, content := range c.members {
		members[name] = content
		if change[0] != "" && strings.Contains(content, change[0]) {
			members[name], isChanged = strings.Replace(content, change[0], change[1], 1), true
		}
	}
	if !isChanged {
		t.Fatalf("no member has %s", change[0])
	}
	data := []byte(members[""])
	if len(data) == 0 {
		data = zipOf(t, members)
	}
	read, err := Read(c.format, data, Options{})
	if err != nil {
		t.Fatalf("with %s: %v", change[1], err)
	}
	var out strings.Builder
	writeTree(&out, read.Root)
	return out.String()
}

func (c paperCase) check(t *testing.T) {
	t.Helper()
	original := c.meaning(t, [2]string{})
	for _, change := range c.same {
		if got := c.meaning(t, change); got != original {
			t.Errorf("%s for %s changes\n%s\nto\n%s", change[1], change[0], original, got)
		}
	}
	for _, change := range c.other {
		if c.meaning(t, change) == original {
			t.Errorf("%s for %s goes unseen", change[1], change[0])
		}
	}
}

// relationships takes kinds and targets in turn. Each kind is also the id.
func relationships(pairs ...string) string {
	written := "<Relationships>"
	for i := 0; i < len(pairs); i += 2 {
		written += `<Relationship Id="` + pairs[i] + `" Type="x/` + pairs[i] + `" Target="` + pairs[i+1] + `"/>`
	}
	return written + "</Relationships>"
}

const relationsPrefix = ` xmlns:r="x/relationships"`

func TestAllOfADOCXCounts(t *testing.T) {
	item := func(list, text string) string {
		return `<p><pPr><numPr><numId val="` + list + `"/></numPr></pPr><r><t>` + text + `</t></r></p>`
	}
	const link = `<r><fldChar fldCharType="begin"/></r><r><instrText> HYPERLINK "https://example.org/a" </instrText></r><r><fldChar fldCharType="separate"/></r>` +
		`<r><t>site</t></r><r><fldChar fldCharType="end"/></r>`
	paperCase{
		format: "docx",
		members: map[string]string{
			"_rels/.rels":         relationships("officeDocument", "main.xml"),
			"_rels/main.xml.rels": relationships("styles", "styles.xml", "numbering", "lists.xml", "settings", "settings.xml", "image", "a.png"),
			"a.png":               "pixels",
			"settings.xml":        `<settings><zoom percent="100"/></settings>`,
			"styles.xml": `<styles><style styleId="Old"><name val="Old"/><pPr><bidi/></pPr></style><style styleId="Unused"><rPr><i/></rPr></style>` +
				`<style styleId="Grid"><tblStylePr type="firstRow"><rPr><b/></rPr><tcPr><shd val="clear" fill="4F81BD"/></tcPr></tblStylePr></style></styles>`,
			"lists.xml": `<numbering><abstractNum abstractNumId="0"><lvl ilvl="0"><start val="1"/><numFmt val="decimal"/><lvlText val="%1."/></lvl></abstractNum>` +
				`<num numId="1"><abstractNumId val="0"/></num><num numId="2"><abstractNumId val="0"/></num>` +
				`<num numId="3"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num></numbering>`,
			"main.xml": `<document` + relationsPrefix + `><body><p><pPr><pStyle val="Old"/><ind left="1440"/></pPr><r><rPr><sz val="24"/></rPr><t>one two</t></r></p><p>` + link + `</p>` +
				`<tbl><tblPr><tblStyle val="Grid"/><tblLook firstRow="1"/></tblPr><sdt><sdtContent><tr><tc><tcPr/><p><r><t>12</t></r></p></tc></tr></sdtContent></sdt></tbl>` +
				`<p><r><drawing><anchor><positionH relativeFrom="column"><posOffset>360000</posOffset></positionH><extent cx="720000" cy="720000"/><graphic><graphicData>` +
				`<pic><blipFill><blip r:embed="image"/><srcRect l="10000"/></blipFill></pic></graphicData></graphic></anchor></drawing></r></p>` +
				item("1", "first") + item("1", "second") + `<sectPr><pgSz w="12240"/></sectPr></body></document>`,
		},
		same: [][2]string{
			{`left="1440"`, `start="1in"`}, {`val="24"`, `val="12pt"`}, {`w="12240"`, `w="21.59cm"`}, {`l="10000"`, `l="10%"`}, {`cx="720000"`, `cx="2cm"`},
			{`<sz val="24"/>`, `<sz val="24"/><b val="false"/><w val="100"/><rFonts eastAsia="Mincho"/>`},
			{`<bidi/>`, `<bidi val="true"/>`}, {`<i/>`, `<b/>`}, {`percent="100"`, `percent="140"`}, {`>12<`, `>12 <`},
			{`one two</t></r>`, `one</t></r><proofErr/><r rsidR="1"><rPr><sz val="24"/></rPr><t> two</t></r>`},
			{`<tcPr/>`, `<tcPr><shd val="clear" fill="4f81bd"/></tcPr>`},
			{item("1", "second"), item("2", "second")}, {`<sectPr>`, `<p/><sectPr>`},
			{`" </instrText>`, `"</instrText></r><r><instrText> \h</instrText>`},
		},
		other: [][2]string{
			{`<ind `, `<bidi val="0"/><ind `}, {`<bidi/>`, `<bidi/><unheardOf/>`}, {`<t>one`, `<unheardOf/><t>one`}, {`<sz `, `<lang val="de-DE"/><sz `},
			{`example.org/a`, `example.org/b`}, {`>12<`, `>13<`}, {`4F81BD`, `FF0000`}, {`firstRow="1"`, `firstRow="0"`}, {`<t>12`, `<rPr><b val="0"/></rPr><t>12`},
			{`l="10000"`, `l="20000"`}, {`>360000<`, `>720000<`}, {`%1.`, `(%1)`}, {item("1", "second"), item("3", "second")},
			{`styleId="Old"`, `styleId="Old" type="numbering"`}, {`<pgSz `, `<headerReference type="even"/><pgSz `}, {`<ind `, `<sectPr/><ind `}, {`<tblLook `, `<tblInd w="9000"/><tblLook `},
			{`<sectPr>`, item("1", "") + `<sectPr>`}, {`<zoom `, `<documentProtection edit="readOnly"/><zoom `}, {`<pgSz `, `<pgNumType start="5"/><pgSz `},
		},
	}.check(t)
}

func TestAllOfAPPTXCounts(t *testing.T) {
	const accent = `<solidFill><srgbClr val="4F81BD"/></solidFill>`
	paperCase{
		format: "pptx",
		members: map[string]string{
			"_rels/.rels":           relationships("officeDocument", "main.xml"),
			"_rels/main.xml.rels":   relationships("slide", "slide.xml"),
			"_rels/slide.xml.rels":  relationships("slideLayout", "layout.xml"),
			"_rels/layout.xml.rels": relationships("slideMaster", "master.xml"),
			"_rels/master.xml.rels": relationships("theme", "theme.xml"),
			"main.xml":              `<presentation` + relationsPrefix + `><sldIdLst><sldId id="256" r:id="slide"/></sldIdLst></presentation>`,
			"layout.xml":            `<sldLayout/>`, "master.xml": `<sldMaster/>`,
			"theme.xml": `<theme><themeElements><clrScheme><lt1><srgbClr val="FFFFFF"/></lt1><accent1><srgbClr val="4F81BD"/></accent1></clrScheme><fmtScheme>` +
				`<fillStyleLst><solidFill><schemeClr val="phClr"/></solidFill></fillStyleLst>` +
				`<effectStyleLst><effectStyle><effectLst><outerShdw dist="25400"/></effectLst></effectStyle></effectStyleLst></fmtScheme></themeElements></theme>`,
			"slide.xml": `<sld><cSld><spTree><grpSp><grpSpPr><xfrm><ext cx="360000" cy="360000"/><chExt cx="360000" cy="360000"/></xfrm></grpSpPr>` +
				`<sp><spPr><xfrm><ext cx="360000" cy="1"/></xfrm></spPr><style><fillRef idx="1"><schemeClr val="accent1"/></fillRef><effectRef idx="1"/></style>` +
				`<txBody><bodyPr/><p><pPr><buChar char="•"/></pPr><r><t>point</t></r></p></txBody></sp></grpSp>` +
				`<graphicFrame><graphic><graphicData><tbl><tblPr firstRow="1"><tableStyleId>{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}</tableStyleId></tblPr>` +
				`<tr><tc><tcPr/></tc></tr></tbl></graphicData></graphic></graphicFrame></spTree></cSld></sld>`,
		},
		same: [][2]string{
			{`</spPr>`, accent + `</spPr>`}, {`</spPr>`, `<effectLst><outerShdw dist="2pt"/></effectLst></spPr>`}, {`<tcPr/>`, `<tcPr marL="91440">` + accent + `</tcPr>`},
			{`<bodyPr/>`, `<bodyPr wrap="square" lIns="90000" vert="horz"><noAutofit/></bodyPr>`}, {`id="256"`, `id="300"`},
			{`<t>`, `<rPr lang="en-US" dirty="0" b="0"/><t>`}, {`</p>`, `</p><p><pPr><buChar char="•"/></pPr></p>`},
		},
		other: [][2]string{
			{`</spPr>`, `<noFill/></spPr>`}, {`</spPr>`, `<effectLst/></spPr>`}, {`</spPr>`, `<sp3d z="9"/></spPr>`}, {`25400`, `99000`},
			{`<tcPr/>`, `<tcPr><solidFill><srgbClr val="FF0000"/></solidFill></tcPr>`}, {`<tcPr/>`, `<tcPr><lnT><noFill/></lnT></tcPr>`}, {`firstRow="1"`, ``},
			{`char="•"`, `char="x"`}, {`<bodyPr/>`, `<bodyPr vert="vert"/>`}, {`<chExt cx="360000"`, `<chExt cx="720000"`},
			{`val="accent1"/>`, `val="accent1"><satMod val="50000"/></schemeClr>`}, {`</cSld>`, `</cSld><unheardOf/>`},
		},
	}.check(t)
}

func TestAllOfAnODTCounts(t *testing.T) {
	paperCase{
		format: "odt",
		members: map[string]string{"content.xml": `<document-content><automatic-styles>` +
			`<style family="paragraph" name="P1"><paragraph-properties margin-left="1in"/><text-properties/></style>` +
			`<list-style name="L1"><list-level-style-number level="1" num-format="1" num-suffix="."/></list-style></automatic-styles><body><text>` +
			`<p style-name="P1">On <date fixed="true" date-value="2020-01-01">2020-01-01</date>, not <date date-value="2021-02-02">2021-02-02</date></p>` +
			`<table><table-row-group><table-row><table-cell><p>12</p></table-cell></table-row></table-row-group></table>` +
			`<list style-name="L1"><list-item><p>first</p></list-item><list-item><p>second</p></list-item></list></text></body></document-content>`},
		same: [][2]string{
			{`1in`, `2.54cm`}, {`"2021-02-02">2021-02-02`, `"2022-03-03">2022-03-03`}, {`<text-properties/>`, `<text-properties rsid="7" text-scale="100%"/>`},
			{`</list-item><list-item>`, `</list-item></list><list style-name="L1" continue-numbering="true"><list-item>`}, {`</list>`, `</list><p/>`},
		},
		other: [][2]string{
			{`>2020-01-01`, `>2020-01-02`}, {`<text-properties/>`, `<text-properties text-scale="10%"/>`}, {`>12<`, `>13<`}, {`num-suffix="."`, `num-suffix=")"`},
			{`</list-item><list-item>`, `</list-item></list><list style-name="L1"><list-item>`}, {`</list>`, `<list-item><p/></list-item></list>`},
			{`"1in"/>`, `"1in"><drop-cap lines="3"/></paragraph-properties>`}, {`</text>`, `<unheardOf/></text>`},
			{`<text-properties/>`, `<text-properties color="#000000" opacity="0%"/>`}, {`<text-properties/>`, `<text-properties opacity="100%"/>`},
		},
	}.check(t)
}

func TestAllOfAnAbiWordFileCounts(t *testing.T) {
	paperCase{
		format: "abiword",
		members: map[string]string{"": `<abiword version="3.0"><metadata><m key="abiword.generator">AbiWord</m></metadata>` +
			`<styles><s name="Title" props="font-weight:bold"/><s name="Unused" props="color:00ff00"/></styles>` +
			`<section xid="1" props="page-margin-left:1in"><p style="Title"><c>Rules</c></p><table><cell props="left-attach:0"><p>12</p></cell></table></section></abiword>`},
		same:  [][2]string{{`3.0`, `3.1`}, {`>AbiWord`, `>Other`}, {`00ff00`, `0000ff`}, {`xid="1"`, `xid="2"`}, {`<c>`, `<c props="font-weight:bold; lang:en-US">`}},
		other: [][2]string{{`:bold`, `:normal`}, {`<c>`, `<c props="font-weight:normal">`}, {`1in`, `3in`}, {`attach:0`, `attach:1`}, {`<c>`, `<c revision="-1">`}},
	}.check(t)
}

func TestAllOfAnXMLFileCounts(t *testing.T) {
	paperCase{
		format:  "xml",
		members: map[string]string{"": `<?xml version="1.0"?><xournal xmlns:a="one"><preview>AAAA</preview><page a:id="1" id="2">See <b>x</b> <i>y</i><preview/></page><a:end/></xournal>`},
		same:    [][2]string{{`AAAA`, `BBBB`}, {`<page`, "\n <!-- <?no?> --> <page"}, {`<a:end/>`, `<end xmlns="one"/>`}},
		other:   [][2]string{{`a:id="1"`, `a:id="3"`}, {`</b> <i>`, `</b><i>`}, {`<preview/>`, ``}, {`<a:end/>`, `<end/>`}, {`?><`, `?><?xml-stylesheet href="a.css"?><`}},
	}.check(t)
	paperCase{
		format:  "svg",
		members: map[string]string{"": `<svg><namedview zoom="1"><guide position="1,2"/></namedview><metadata><Work><creator><title>Ada</title></creator></Work></metadata><rect class="a"/></svg>`},
		same:    [][2]string{{`zoom="1"`, `zoom="2"`}, {`<Work>`, `<Work><format>image/svg+xml</format>`}},
		other:   [][2]string{{`1,2`, `1,9`}, {`Ada`, `Bo`}, {`class="a"`, `class="a" style="fill:black"`}},
	}.check(t)
}
