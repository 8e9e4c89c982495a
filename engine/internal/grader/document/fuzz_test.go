package document_test

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var everything = document.Options{MaxPlaces: 100_000, Require: []string{"widths", "view", "metadata", "encoding", "line_ends"}}

// eachRealFile visits the documents that applications wrote for the examples and the tests.
func eachRealFile(f *testing.F, visit func(format string, data []byte)) {
	seen := map[string]int{}
	for _, folder := range []string{"examples/apps", "e2e/documents/testdata"} {
		files := os.DirFS(testkit.Path(folder))
		_ = fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
			data, err := fs.ReadFile(files, path)
			if formats := document.Detect(path, data, nil); err == nil && len(formats) > 0 && seen[formats[0]] < 2 {
				seen[formats[0]]++
				visit(formats[0], data)
			}
			return nil
		})
	}
}

// mustEnd holds that a reader gives a tree or a reason, and the same each time.
func mustEnd(t *testing.T, format string, data []byte) {
	first, err := document.Read(format, data, everything)
	second, again := document.Read(format, data, everything)
	require.Equal(t, err, again)
	if err == nil {
		require.Equal(t, first.Root, second.Root)
	}
}

// FuzzRead gives any bytes to any reader. Run it with: go test -fuzz FuzzRead ./engine/internal/grader/document
func FuzzRead(f *testing.F) {
	formats := slices.Sorted(maps.Keys(document.Formats))
	add := func(format string, data []byte) { f.Add(uint8(slices.Index(formats, format)), data) }
	eachRealFile(f, add)
	add("json", []byte(`{"a": [1, null, "b"]} // c`))
	add("tsv", []byte("a\t\"b\"\"\nc\"\n"))
	add("svg", []byte(`<svg><path id="path1" d="m1 2 3 4s1 1 2 2a1 1 0 011 1z" style="fill:#f00"/></svg>`))
	add("abiword", []byte(`<abiword><section><p>a<c props="font-weight:bold">b</c></p></section></abiword>`))
	add("gnumeric", []byte(`<Workbook><Sheet><Cells><Cell Row="0" Col="0" ExprID="1">=A2</Cell><Cell Row="1" Col="1" ExprID="1"/></Cells></Sheet></Workbook>`))
	add("pdf", []byte("%PDF-1\n1 0 obj<</Pages 2 0 R>>endobj 2 0 obj<</Kids[3 0 R]>>endobj 3 0 obj<</MediaBox[0 0 9 9]>>endobj /Root 1 0 R %%EOF"))
	f.Fuzz(func(t *testing.T, format uint8, data []byte) {
		document.Detect("file", data, nil)
		mustEnd(t, formats[int(format)%len(formats)], data)
	})
}

// FuzzMember changes one member of an office file, which a change to the zip's own bytes would hardly ever reach.
func FuzzMember(f *testing.F) {
	type sample struct {
		format  string
		members []string // Names and contents alternate.
	}
	var samples []sample
	eachRealFile(f, func(format string, data []byte) {
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		s := sample{format: format}
		for i, member := range archive.File {
			stream, err := member.Open()
			require.NoError(f, err)
			content, err := io.ReadAll(stream)
			require.NoError(f, err)
			if s.members = append(s.members, member.Name, string(content)); strings.HasSuffix(member.Name, ".xml") && !strings.Contains(member.Name, "Layout") {
				f.Add(uint8(len(samples)), uint8(i), string(content))
			}
		}
		samples = append(samples, s)
	})
	f.Fuzz(func(t *testing.T, file, member uint8, content string) {
		s := samples[int(file)%len(samples)]
		members := slices.Clone(s.members)
		members[2*(int(member)%(len(members)/2))+1] = content
		mustEnd(t, s.format, []byte(testkit.Zip(t, members...)))
	})
}
