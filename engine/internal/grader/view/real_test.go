package view

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// testdata/make-real shows which program wrote each file.
func TestFilesOfRealProgramsInGoAndPython(t *testing.T) {
	t.Parallel()
	want := map[string]struct{ format, holds string }{
		"prices.ods":      {Zip, `"children":["café \u0026 crème"],"name":"text:p"`},
		"prices.xlsx":     {Zip, `"children":["2.5"],"name":"v"`},
		"prices.gnumeric": {XML, `"children":["2.5"],"name":"gnm:Cell"`},
		"letter.odt":      {Zip, `Dear \u003creader\u003e,`},
		"letter.docx":     {Zip, `"children":["Dear \u003creader\u003e,"],"name":"w:t"`},
		"letter.abw":      {XML, `"doctype":{"name":"abiword"`},
		"graph.svg":       {XML, `"children":["seed-\u003eend"],"name":"title"`},
		"gtk-settings":    {KeyFile, `"window-size":"(800, 600)"`},
		"zip64.zip":       {Zip, `"lines":["Dear \u003creader\u003e,"]`},
		"encrypted.zip":   {Zip, `"the member is encrypted"`},
	}
	files := map[string]string{}
	for name := range want {
		files[name] = testkit.ReadFile(t, "testdata", "real", name)
	}
	entries, _ := agree(t, files)
	for name, entry := range entries {
		require.Equal(t, want[name].format, entry.Format, name)
		assert.Contains(t, asJSON(entry.View), want[name].holds, name)
	}
	assert.Equal(t, Gzip, entries["prices.gnumeric"].Compression)
}
