package quote

import (
	"bytes"
	"encoding/json"
	"html"
	"os/exec"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var awkward = []string{
	"plain", "it's \"so\"", `"""`, "'''", "$(touch x) `id` $HOME", "two\nlines\r\n", `back\slash\`, "\x01\x7f\u0085\u2028\u202e😀é",
	"# head", "- item", "1. one", "12) two", "<script>&amp;", "[a](b) ![c](d) *e* _f_ ~~g~~", "``", " both ", "~", "a=b", "*", "===",
}

func TestStringInJSONAndTOML(t *testing.T) {
	var fromJSON []string
	require.NoError(t, json.Unmarshal([]byte(Strings(awkward)), &fromJSON))
	require.Equal(t, awkward, fromJSON)
	var fromTOML struct{ List []string }
	require.NoError(t, toml.Unmarshal([]byte("List = "+Strings(awkward)), &fromTOML))
	require.Equal(t, awkward, fromTOML.List)
}

func TestStringInPython(t *testing.T) {
	python := exec.Command(testkit.Program(t, "python3"), "-")
	python.Stdin = strings.NewReader("import json; print(json.dumps(" + Strings(awkward) + "))")
	var got []string
	require.NoError(t, json.Unmarshal([]byte(testkit.Run(t, python).Stdout), &got))
	require.Equal(t, awkward, got)
}

func TestShell(t *testing.T) {
	words, script := append([]string{""}, awkward...), `printf '%s\0'`
	for _, word := range words {
		script += " " + Shell(word)
	}
	require.Equal(t, strings.Join(words, "\x00")+"\x00", testkit.Run(t, exec.Command("sh", "-c", script)).Stdout)
}

// shown is the text of Markdown that must render as nothing but these tags around text.
func shown(t *testing.T, markdown, opening, closing string) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, goldmark.Convert([]byte(markdown), &out))
	inner := strings.TrimSuffix(strings.TrimPrefix(out.String(), opening), closing+"\n")
	require.NotContains(t, inner, "<", markdown)
	return html.UnescapeString(inner)
}

func TestMarkdown(t *testing.T) {
	for _, s := range awkward {
		require.Equal(t, Line(s), shown(t, Markdown(s), "<p>", "</p>"))
		want := s
		if strings.ContainsFunc(s, invisible) {
			want = String(s)
		}
		require.Equal(t, want, shown(t, "x "+Code(s), "<p>x <code>", "</code></p>"))
	}
}
