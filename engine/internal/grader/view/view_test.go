package view

import (
	"archive/zip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

type example struct{ name, content, format, view string }

func element(name, attributes, children string) string {
	return `{"name":"` + name + `","attributes":{` + attributes + `},"children":[` + children + `]}`
}

func document(root string) string { return `{"truncated":false,"root":` + root + `}` }

// examples give a view as JSON, or part of an error after "!", or nothing when only the format matters.
var examples = []example{
	{"empty", "", Text, `{"lines":[],"line_count":0,"truncated":false}`},
	{"breaks", "\ufeffa\r\nb\rc\n\nd\r", Text, `{"lines":["a","b\rc","","d\r"],"line_count":4,"truncated":false}`},
	{"le", inUTF16("é😀\r\n", false), Text, `{"lines":["é😀"],"line_count":1,"truncated":false}`},
	{"be", inUTF16(`{"a":1}`, true), JSON, `{"a":1}`},
	{"utf16-nul", inUTF16("a\x00", false), Binary, `null`},
	{"utf16-half", "\xff\xfe\x3d\xd8a\x00", Binary, ""},
	{"latin1", "caf\xe9", Binary, ""},
	{"early-nul", strings.Repeat("a", 8191) + "\x00", Binary, ""},
	{"late-nul", strings.Repeat("a", 8192) + "\x00", Text, ""},
	{"dconf", "GVariant\x00and more", Binary, ""},

	{"null.JSON", "null", JSON, `null`},
	{"scalar", "12", Text, ""},
	{"lines.json", "{}\n{}\n", Text, ""},
	{"nan.json", "[[NaN]]", Text, ""},
	{"twice", `{"a":1,"a":2}`, JSON, `{"a":2}`},
	{"halves", `["\ud800","\\ud800","\ud83d\ude00","\ud800\ud83d\ude00"]`, JSON, `["\ufffd","\\ud800","😀","\ufffd😀"]`},
	{"exact", `[9007199254740991,1.50,1e21,0.1,5e-324,0e9,1E+2]`, JSON, `[9007199254740991,1.5,1e21,0.1,5e-324,0,100]`},
	{"unsafe", `[9007199254740992]`, JSON, "!the number 9007199254740992 cannot"},
	{"whole", `[1e20]`, JSON, "!1e20"},
	{"minus-zero", `[-0.0]`, JSON, "!-0.0"},
	{"digits", `[0.10000000000000001]`, JSON, "!0.10000000000000001"},
	{"overflow", `[1e999]`, JSON, "!1e999"},
	{"underflow", `[1e-999]`, JSON, "!1e-999"},
	{"long", "[" + strings.Repeat("9", 5000) + "]", JSON, "!999"},
	{"colours.log", strings.Repeat("[info] \x1b[0m\n", 600), Text, ""},

	{"ini", "top=1\n# c\n; c\n [a] \n k = v \r\n[e]\n[a]\nx=1\nx=\t2=3\n", KeyFile,
		`{"groups":{"":{"top":"1"},"a":{"k":"v ","x":"2=3"},"e":{}}}`},
	{"json-like", "[1]\n", JSON, `[1]`},
	{"no-group", "a=1\n", Text, ""},
	{"no-key", "[a]\n=1\n", Text, ""},
	{"next-line", "[a]\n\u0085\n", Text, ""},
	{"ini.xml", "[a]\nb=1\n", Text, ""},

	{"names", `<t:a xmlns:t="u" t:b="1&#10;2` + "\r\n" + `3"/>`, XML, document(element("t:a", `"xmlns:t":"u","t:b":"1\n2 3"`, ""))},
	{"split", "<a>x<!--c-->y<?p q?>&lt;\r\n<![CDATA[<&]]></a>", XML, document(element("a", "", `"x","y","<\n","<&"`))},
	{"indent", "<a>\n <b> </b>\n</a>", XML, document(element("a", "", element("b", "", `" "`)))},
	{"mixed", "<a> <b/>x</a>", XML, document(element("a", "", `" ",`+element("b", "", "")+`,"x"`))},
	{"preserve", `<a xml:space="preserve"><b xml:space=""> <c/></b></a>`, XML,
		document(element("a", `"xml:space":"preserve"`, element("b", `"xml:space":""`, `" ",`+element("c", "", ""))))},
	{"doctype", `<!DOCTYPE a PUBLIC "p" 'a.dtd'><a/>`, XML,
		`{"doctype":{"name":"a","public_id":"p","system_id":"a.dtd"},"truncated":false,"root":` + element("a", "", "") + `}`},
	{"subset", `<!DOCTYPE a [<!ENTITY b "c">]><a/>`, Text, ""},
	{"entity", `<!DOCTYPE a SYSTEM "a.dtd"><a b="&c;"/>`, Text, ""},
	{"prefix", `<a><b xmlns:t="u"/><t:c/></a>`, Text, ""},
	{"two-prefixes", `<t:u:a xmlns:t="u"/>`, Text, ""},
	{"empty-prefix.xml", `<:a/>`, Text, ""},
	{"only-prefix", `<t: xmlns:t="u"/>`, Text, ""},
	{"digit-after-prefix", `<a xmlns:t="u" t:1=""/>`, Text, ""},
	{"empty-namespace", `<a xmlns:t=""/>`, Text, ""},
	{"reserved-prefixes", `<a xmlns:xml="u" xmlns:xmlns="v"/>`, Text, ""},
	{"one-namespace-twice", `<a xmlns:s="u" xmlns:t="u" s:b="1" t:b="2"/>`, Text, ""},
	{"prefixed-instruction", `<?xml:stylesheet href="a.xsl"?><a/>`, Text, ""},
	{"default", `<!DOCTYPE a [<!ATTLIST a b CDATA "c">]><a/>`, XML,
		`{"doctype":{"name":"a","public_id":null,"system_id":null},"truncated":false,"root":` + element("a", `"b":"c"`, "") + `}`},
	{"two-roots", `<a/><a/>`, Text, ""},
	{"comment-first.svg", `<!--c--><a/>`, XML, ""},
	{"comment-first", `<!--c--><a/>`, Text, ""},

	{"members.json", gzipped("[1,") + gzipped("2]") + "\x00\x00", JSON, `[1,2]`},
	{"twice.gz", gzipped(gzipped("a")), Binary, ""},
	{"cut.gz", gzipped("abc")[:20], "", "!damaged"},
	{"trailing.gz", gzipped("abc") + "x", "", "!damaged"},
	{"db.gz", gzipped("SQLite format 3\x00"), SQLite, "!not read"},
	{"cut.zip", "PK\x03\x04", Zip, "!damaged"},
	{"short", "PK\x05\x06", Text, ""},
	{"empty.zip", "PK\x05\x06" + strings.Repeat("\x00", 18), Zip, `{"entries":[],"entry_count":0,"truncated":false}`},
	{"cut.db", "SQLite format 3\x00", SQLite, "!damaged"},
}

func TestExamplesInGoAndPython(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, e := range examples {
		files[e.name] = e.content
	}
	entries, _ := agree(t, files)
	for _, e := range examples {
		entry := entries[e.name]
		assert.Equal(t, e.format, entry.Format, e.name)
		if reason, fails := strings.CutPrefix(e.view, "!"); fails {
			assert.Contains(t, entry.Error, reason, e.name)
		} else if e.view != "" {
			assert.Empty(t, entry.Error, e.name)
			assert.JSONEq(t, e.view, asJSON(entry.View), e.name)
		}
	}
	assert.JSONEq(t, `{"format":"json","view":[1,2],"truncated":false,"compression":"gzip"}`, asJSON(entries["members.json"].Record()))
	assert.JSONEq(t, `{"format":null,"view":null,"error":"the gzip stream is damaged","compression":"gzip"}`, asJSON(entries["cut.gz"].Record()))
}

func TestZipMembers(t *testing.T) {
	t.Parallel()
	refused := map[string]string{
		"encrypted":   rawZip(t, "a", func(h *zip.FileHeader) { h.Flags = 1 }),
		"method 12":   rawZip(t, "a", func(h *zip.FileHeader) { h.Method = 12 }),
		"16 MiB":      rawZip(t, "a", func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 40 }),
		"100 times":   zipped(t, "m", strings.Repeat("a", 1<<20)),
		"is damaged":  rawZip(t, "a", func(h *zip.FileHeader) { h.CRC32++ }),
		"damaged":     rawZip(t, "a", func(h *zip.FileHeader) { h.UncompressedSize64++ }),
		"an archive":  zipped(t, "m", zipped(t, "n", "a")),
		"a database":  zipped(t, "m", "SQLite format 3\x00"),
		"not refused": rawZip(t, "a", func(h *zip.FileHeader) { h.Name = "caf\x82" }),
	}
	entries, _ := agree(t, refused)
	assert.JSONEq(t, `{"name":"café","size":1,"format":"text","view":{"lines":["a"],"line_count":1,"truncated":false},"view_error":null,
		"sha256":"ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"}`, asJSON(at(entries["not refused"].View, "entries", 0)))
	delete(entries, "not refused")
	for reason, entry := range entries {
		member := at(entry.View, "entries", 0)
		assert.Contains(t, at(member, "view_error"), reason)
		assert.Equal(t, strings.HasPrefix(reason, "a"), at(member, "sha256") != nil, reason)
	}
}

func FuzzOf(f *testing.F) {
	for _, e := range examples {
		f.Add(e.name, []byte(e.content))
	}
	f.Add("a.zip", []byte(zipped(f, "a.xml", "<a>b</a>", "b", "c")))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		entry, kind := viewOf(name, data), sniff.Of(name, data)
		require.NotEmpty(t, asJSON(entry.Record()))
		require.Equal(t, kind.Compression, entry.Compression)
		if entry.Format != "" && kind.Format != Dconf {
			require.Equal(t, kind.Format, entry.Format)
		}
	})
}

func BenchmarkSmallFiles(b *testing.B) {
	for name, content := range map[string]string{
		Text:    strings.Repeat("a line of text\n", 40),
		KeyFile: "[group]\n" + strings.Repeat("key=some value\n", 40),
		JSON:    "[" + strings.Repeat(`{"id":"a","n":1.5},`, 40) + "0]",
		XML:     `<?xml version="1.0"?><a>` + strings.Repeat(`<b c="d">text</b>`, 40) + "</a>",
		SQLite:  testkit.Database(b, "CREATE TABLE t(a); INSERT INTO t SELECT value FROM generate_series(1, 40);"),
	} {
		b.Run(name, func(b *testing.B) {
			for data := []byte(content); b.Loop(); {
				viewOf(name, data)
			}
		})
	}
}

// viewOf views data as a file with nothing beside it.
func viewOf(name string, data []byte) Entry {
	files := new(tree.Plan)
	_ = files.Add(name, tree.Bytes(data), name) // An empty plan has no clash.
	return Read(files, name)
}
