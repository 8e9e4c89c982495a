package document_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

func TestDrawingsAreReadAsXMLSpecifies(t *testing.T) {
	for source, fault := range map[string]string{
		`<svg><use xlink:href="#a"/></svg>`:                 "a prefix without a namespace",
		`<svg><rect fill="red" fill="blue"/></svg>`:         "a repeated attribute",
		`<!-- drawn by hand --><?xml version="1.0"?><svg/>`: "a misplaced or malformed XML declaration",
	} {
		_, err := document.Read("svg", []byte(source), document.Options{})
		assert.ErrorContains(t, err, fault)
	}
	byDefault, err := document.Read("svg", []byte(`<!DOCTYPE svg [<!ATTLIST rect fill CDATA "red">]><svg><rect/></svg>`), document.Options{})
	require.NoError(t, err)
	spelt, err := document.Read("svg", []byte(`<svg><rect fill="red"/></svg>`), document.Options{})
	require.NoError(t, err)
	assert.Equal(t, spelt.Root, byDefault.Root)
}

func TestDetectGoesByNameAndContent(t *testing.T) {
	for _, c := range []struct {
		name, content string
		formats       []string
	}{
		{"a.csv", "a,b;c\n", []string{"csv", "text"}},
		{"a.CSV", "a;b;1,5\n", []string{"csv;", "text"}},
		{"a.csv", "a\tb\n", []string{"tsv", "text"}},
		{"a.txt", "{}", []string{"text"}},
		{"a.svg", "<!-- c --><svg/>", []string{"svg", "text"}},
		{".config/app/state", "[a][b]\nk=v\n", []string{"ini", "text"}},
		{".config/app/state", "// c\n{}", []string{"json", "text"}},
		{".bashrc", "ls\n[ -z x ]\nls\nls\n", []string{"text"}},
		{"a.xlsx", "PK\x03\x04", []string{"zip"}},
		{"a.txt", "\x00", nil},
	} {
		assert.Equal(t, c.formats, document.Detect(c.name, []byte(c.content), nil), "%s %q", c.name, c.content)
	}
	assert.Equal(t, []string{"text"}, document.Detect("a.json", []byte("{}"), []string{"comments"}))
}

// BenchmarkRead reads the file that $AGENTPACK_BENCH_FILE names.
func BenchmarkRead(b *testing.B) {
	name := os.Getenv("AGENTPACK_BENCH_FILE")
	data, err := os.ReadFile(name)
	if err != nil {
		b.Skip("set AGENTPACK_BENCH_FILE to a document")
	}
	for b.Loop() {
		_, err = document.Read(document.Detect(name, data, nil)[0], data, document.Options{})
		require.NoError(b, err)
	}
}
