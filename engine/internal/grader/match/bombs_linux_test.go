package match_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// memoryCapKiB bounds the verifier's address space, and all that the build's side allocates.
const memoryCapKiB = 600 << 10

func spreadsheet(t *testing.T, rows string) string {
	return testkit.DeflatedZip(t, "mimetype", "application/vnd.oasis.opendocument.spreadsheet", "content.xml",
		`<document-content><body><spreadsheet><table name="S">`+rows+`</table></spreadsheet></body></document-content>`)
}

func workbook(t *testing.T, writeRows func(io.Writer)) string {
	relation := func(kind, target string) string {
		return `<Relationships><Relationship Id="r" Type="x/` + kind + `" Target="` + target + `"/></Relationships>`
	}
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, member := range [][2]string{
		{"[Content_Types].xml", "spreadsheetml.worksheet+xml"}, {"_rels/.rels", relation("officeDocument", "book.xml")},
		{"book.xml", `<workbook xmlns:r="x/relationships"><sheets><sheet name="S" r:id="r"/></sheets></workbook>`},
		{"_rels/book.xml.rels", relation("worksheet", "sheet.xml")}, {"sheet.xml", "<worksheet><sheetData>"},
	} {
		out, err := archive.Create(member[0])
		require.NoError(t, err)
		_, _ = io.WriteString(out, member[1])
		if member[0] == "sheet.xml" {
			writeRows(out)
			_, _ = io.WriteString(out, "</sheetData></worksheet>")
		}
	}
	require.NoError(t, archive.Close())
	return data.String()
}

func repeated(text string, times int) func(io.Writer) {
	return func(out io.Writer) {
		const batch = 1024
		for range times / batch {
			_, _ = io.WriteString(out, strings.Repeat(text, batch))
		}
		_, _ = io.WriteString(out, strings.Repeat(text, times%batch))
	}
}

func TestBombsAndDamageGetAVerdictWithAReason(t *testing.T) {
	const cell = `<table-cell value-type="float" value="1"`
	sheet, book := spreadsheet(t, "<table-row>"+cell+"/></table-row>"), workbook(t, repeated("<row><c><v>1</v></c></row>", 1))
	var picture, zeros bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 9, 9))))
	vast := bytes.Clone(picture.Bytes())
	copy(vast[16:], "\x00\x00\xea\x60\x00\x00\xea\x60")
	binary.BigEndian.PutUint32(vast[29:], crc32.ChecksumIEEE(vast[12:29]))
	compressor, _ := gzip.NewWriterLevel(&zeros, gzip.BestSpeed)
	repeated(strings.Repeat(" ", 1024), 200<<10)(compressor)
	require.NoError(t, compressor.Close())
	database := testkit.Database(t, "CREATE TABLE t(a); INSERT INTO t VALUES (1);")
	s := scenario{seed: files{
		"d/a.ods": sheet, "d/a.xlsx": book, "d/a.json": "{}", "d/a.xml": "<a/>", "d/a.txt": "a\n", "d/a.db": database,
	}, solution: files{"d/a.png": picture.String()}}
	script := s.script(t)

	for _, c := range []struct{ name, content, saw string }{
		{"d/a.xlsx", workbook(t, repeated(strings.Repeat(" ", 1024), 200<<10)), "inflates to more than the limit of 128 MiB"},
		{"d/a.xlsx", workbook(t, repeated("<row/>", 3_000_000)), "more than the limit of 1000000 XML elements"},
		{"d/a.xlsx", workbook(t, repeated(`<row r="1000000000"><c><v>1</v></c></row>`, 1)), "more than the limit of"},
		{"d/a.xlsx", book[:len(book)/2], "not a zip archive, or is damaged"},
		{"d/a.ods", spreadsheet(t, `<table-row number-rows-repeated="1000000">`+cell+` number-columns-repeated="1000000"/></table-row>`), "more than the limit of"},
		{"d/a.ods", spreadsheet(t, "<table-row>"+cell+`/></table-row><table-row number-rows-repeated="1048575"><table-cell number-columns-repeated="16384"/></table-row>`), "no difference"},
		{"d/a.ods", spreadsheet(t, "<table-row>"), "not well-formed XML"},
		{"d/a.txt", zeros.String(), "inflates to more than the limit of 128 MiB"},
		{"d/a.txt", strings.Repeat("\n", 20<<20), "more than the limit of"},
		{"d/a.json", strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "nested deeper than the limit of 100 levels"},
		{"d/a.json", strings.Repeat("/* ", 1<<20), "not JSON"},
		{"d/a.json", strings.Repeat(`\"`, 1<<20), "not JSON"},
		{"d/a.xml", `<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>`, "defines XML entities"},
		{"d/a.xml", strings.Repeat("<a>", 1<<20), "nested deeper than the limit of 100 levels"},
		{"d/a.db", database[:100] + strings.Repeat("\xff", len(database)-100), "not a SQLite database, or is damaged"},
		{"d/a.png", string(vast), "60000 x 60000 pixels, which is more than the limit"},
		{"d/a.png", picture.String()[:50], "not a PNG picture, or is damaged"},
	} {
		change := files{"d/a.png": picture.String()}
		change[c.name] = c.content
		home := s.home(t, change)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		require.Contains(t, grade(t, script, home).Checks[0].Saw, c.saw)
		runtime.ReadMemStats(&after)
		require.Less(t, (after.TotalAlloc-before.TotalAlloc)>>10, uint64(memoryCapKiB), c.saw)
	}
}
