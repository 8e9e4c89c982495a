package document

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

var testNoise = noiseOf(officeNoise, []noiseRow{{"cursor p/view@zoom b@val=0 @id view? item[name] depth=3 part:cache", "They are made up for the test."}})

func testReading() *reading {
	return &reading{Options: Options{MaxPlaces: MaxPlaces}, limits: xmlLimits}
}

func TestResidueIsWhatNobodyAskedFor(t *testing.T) {
	for source, want := range map[string]string{
		`<p><jc val="left"/></p>`:                        "",
		`<p id="7"><cursor at="3"/><view zoom="2"/></p>`: "",
		`<p><b val="false"/><depth>3</depth></p>`:        "",
		`<p><b/></p>`:                                            "<p/b>=present",
		`<p><grid><b val="0"/></grid></p>`:                       "<p/grid>=present",
		`<p on="true"><jc val="left" last=""/>text</p>`:          "<p on>=1\n<p/jc last>=\"\"\n<p>=text",
		`<p><a x="1"/><a id="1"><cursor/></a><a x="2.50"/></p>`:  "<p/a x>=1\n<p/a[2]>=present\n<p/a[3] x>=2.5",
		`<p><item name="b">2</item><item name="a" w="1in"/></p>`: "<p/a w>=72.0pt\n<p/b>=2",
		`<p><box><view zoom="2"/></box><jc val="a"/><jc/></p>`:   "<p/box/view zoom>=2\n<p/jc>=present",
	} {
		r := testReading()
		root := r.parseXML(source, markup.Options{})
		root.At("jc").Get("val")
		if got := r.residue(testNoise(), nil, root).Pack(); got != want {
			t.Errorf("%s leaves %q, want %q", source, got, want)
		}
	}
}

func zipOf(t *testing.T, members map[string]string) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for name, content := range members {
		member, err := writer.Create(name)
		if err == nil {
			_, err = member.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestUnreadPartsCountByContentAndNotByName(t *testing.T) {
	rest := func(name, macro, cache string) string {
		a := testReading().open(zipOf(t, map[string]string{
			"_rels/.rels": `<Relationships><Relationship Id="a" Type="x/main" Target="main.xml"/></Relationships>`,
			"main.xml":    `<main/>`,
			"_rels/main.xml.rels": `<Relationships><Relationship Id="` + name + `" Type="x/macro" Target="` + name + `"/>` +
				`<Relationship Id="c" Type="x/cache" Target="cache.xml"/><Relationship Id="d" Type="x/back" Target="main.xml"/></Relationships>`,
			name: macro, "cache.xml": cache,
		}))
		a.required("main.xml")
		return a.rest(testNoise()).Format
	}
	first := rest("m1.xml", `<m a="1" b="2"/>`, "1")
	if other := rest("m2.xml", `<m b="2"  a="1"></m>`, "2"); other != first {
		t.Errorf("another save leaves %q, want %q", other, first)
	}
	if rest("m1.xml", `<m a="1" b="3"/>`, "1") == first {
		t.Errorf("a changed part leaves %q too", first)
	}
}
