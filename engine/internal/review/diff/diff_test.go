package diff

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// explain writes files, compares a with b, and returns the findings as lines.
func explain(t *testing.T, files map[string]string, a, b string) string {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, files)
	report, err := Compare(t.Context(), filepath.Join(dir, a), filepath.Join(dir, b))
	require.NoError(t, err)
	require.Equal(t, report.A.Digest == report.B.Digest, report.Equal)
	var lines []string
	for _, difference := range report.Differences {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s [%s] %s", difference.Kind, difference.Path, difference.Detail)))
		for _, change := range difference.Changes {
			lines = append(lines, change.String())
		}
	}
	return strings.Join(lines, "\n")
}

func gzipped(content, name string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	writer.Name = name
	_, _ = io.WriteString(writer, content)
	_ = writer.Close()
	return out.String()
}

func TestFilesThroughTheirViews(t *testing.T) {
	long, wide := strings.Repeat("a\n", 40_000), strings.Repeat("w", 200)
	for _, c := range []struct{ a, b, want string }{
		{"same", "same", ""},
		{"a\nb\nc\nd\n", "new\na\nB\nc\n", "changed [f] text\n+ /lines/0: \"new\"\n~ /lines/2: \"b\" -> \"B\"\n- /lines/3: \"d\""},
		{wide + "1", wide + "2", "changed [f] text\n~ /lines/0: ..." + wide[:30] + `1" -> ...` + wide[:30] + `2"`},
		{`{"a/b":[1],"gone":null}`, `{"a/b":{},"\u001b":0}`, "changed [f] json\n+ \"/\\x1b\": 0\n~ /a~1b: [1] -> {}\n- /gone: null"},
		{"[g]\nk=1\n", "[g]\nk=2\n", "changed [f] keyfile\n~ /groups/g/k: \"1\" -> \"2\""},
		{`<a><b c="1"/></a>`, `<a><b c="2"/></a>`, "changed [f] xml\n~ /a[1]/b[1]/@c: \"1\" -> \"2\""},
		{testkit.Database(t, "CREATE TABLE t AS VALUES (1), (2);"), testkit.Database(t, "CREATE TABLE t AS VALUES (2);"),
			"changed [f] sqlite\n- /tables/t/rows/0: [1]"},
		{"a\nb\n", "a\nb\r\n", "bytes [f] only the line endings differ; first at byte 4, line 2"},
		{"a", "\ufeffa", "bytes [f] only the encoding or byte order mark differs; first at byte 1, line 1"},
		{"a", "a\n", "bytes [f] only the final line break differs; first at byte 2, line 1"},
		{gzipped("a", "x"), gzipped("a", "y"), "bytes [f] only the gzip header or compression differs; first at byte 11, line 1"},
		{`[1.0]`, `[1]`, "bytes [f] the json views are equal, so the difference is in spacing, order, spelling or comments; first at byte 3, line 1"},
		{long + "b", long + "c", "changed [f] text\n~ line 40001: \"b\" -> \"c\""},
		{"\x00a", "\x00b", "changed [f] binary; first at byte 2, line 1"},
		{"{}", "{", "format [f] json -> text; first at byte 2, line 1"},
		{"[0]", "[-0]", "changed [f] json\n~ /0: 0 -> -0"},
		{"[-0]", "[ -0]", "changed [f] no view of the first: the number -0 cannot be read exactly as a double; first at byte 2, line 1"},
	} {
		assert.Equal(t, c.want, explain(t, map[string]string{"a/f": c.a, "b/f": c.b}, "a", "b"))
	}
}

func TestArchivesDifferInOneRespect(t *testing.T) {
	build := func(edit func(headers []*zip.FileHeader, archive *zip.Writer)) string {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		headers := []*zip.FileHeader{{Name: "x"}, {Name: "y"}}
		for _, header := range headers {
			header.Modified = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
			header.SetMode(0o644)
		}
		edit(headers, archive)
		for _, header := range headers {
			member, err := archive.CreateHeader(header)
			require.NoError(t, err)
			_, _ = io.WriteString(member, "content")
		}
		require.NoError(t, archive.Close())
		return out.String()
	}
	plain := build(func([]*zip.FileHeader, *zip.Writer) {})
	for want, edit := range map[string]func([]*zip.FileHeader, *zip.Writer){
		`^order \[\] "x" comes before "y" in the first.*$`:          func(h []*zip.FileHeader, _ *zip.Writer) { h[0], h[1] = h[1], h[0] },
		`^time \[y\] 2020-01-01T00:00:00Z -> 2020-01-01T01:00:00Z$`: func(h []*zip.FileHeader, _ *zip.Writer) { h[1].Modified = h[1].Modified.Add(time.Hour) },
		`^mode \[x\] -rw-r--r-- -> -rwxr-xr-x$`:                     func(h []*zip.FileHeader, _ *zip.Writer) { h[0].SetMode(0o755) },
		`^compression \[x\] stored -> deflated to \d+ bytes$`:       func(h []*zip.FileHeader, _ *zip.Writer) { h[0].Method = zip.Deflate },
		`^comment \[\] "" -> "hello"$`:                              func(_ []*zip.FileHeader, w *zip.Writer) { _ = w.SetComment("hello") },
		`^layout \[\] the members are equal.*$`:                     func(h []*zip.FileHeader, _ *zip.Writer) { h[0].Extra = []byte{0xfe, 0xca, 0, 0} },
		`^added \[x \(occurrence 2\)\]\nremoved \[y\]$`:             func(h []*zip.FileHeader, _ *zip.Writer) { h[1].Name = "x" },
	} {
		assert.Regexp(t, want, explain(t, map[string]string{"a": plain, "b": build(edit)}, "a", "b"))
	}
	damaged := strings.Replace(plain, "content", "contest", 1)
	assert.Equal(t, "changed [x] it cannot be unpacked: zip: checksum error", explain(t, map[string]string{"a": plain, "b": damaged}, "a", "b"))
}

func TestFoldersAndNestedArchives(t *testing.T) {
	document := func(word string) string { return testkit.Zip(t, "content.xml", "<p>"+word+"</p>") }
	files := map[string]string{
		"a/old": "", "a/doc.odt": document("one"), "b/new": "", "b/doc.odt": document("two"),
		"a.zip": testkit.Zip(t, "old", "", "doc.odt", document("one")),
	}
	want := "changed [doc.odt!/content.xml] xml\n~ /p[1]: \"one\" -> \"two\"\nadded [new]\nremoved [old]"
	assert.Equal(t, want, explain(t, files, "a", "b"))
	assert.Equal(t, "format [] file -> folder\n"+want, explain(t, files, "a.zip", "b"))
	assert.Equal(t, "format [] folder -> file", explain(t, files, "a", "a.zip"))

	changes := Views(viewOf("a", []byte(document("one"))), viewOf("a", []byte(document("two"))))
	assert.Equal(t, []Change{{Kind: Changed, Pointer: "/entries/0/view/root/children/0", Before: "one", After: "two"}}, changes)
}

func TestRowsThatDifferOnlyInTheWAL(t *testing.T) {
	dir := t.TempDir()
	for _, statements := range [][]string{{"PRAGMA journal_mode = WAL; CREATE TABLE t(a);"}, {".dbconfig no_ckpt_on_close on", "INSERT INTO t VALUES (7);"}} {
		testkit.Run(t, exec.Command(testkit.Program(t, "sqlite3"), append([]string{filepath.Join(dir, "db")}, statements...)...))
	}
	database := testkit.ReadFile(t, dir, "db")
	files := map[string]string{"a/db": database, "b/db": database, "b/db-wal": testkit.ReadFile(t, dir, "db-wal")}
	assert.Equal(t, "changed [db] sqlite, through its -wal file\n+ /tables/t/rows/0: [7]\nadded [db-wal]", explain(t, files, "a", "b"))
}

// viewOf views data as a file with nothing beside it.
func viewOf(name string, data []byte) view.Entry {
	files := new(tree.Plan)
	_ = files.Add(name, tree.Bytes(data), name) // An empty plan has no clash.
	return view.Read(files, name)
}
