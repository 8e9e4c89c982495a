package parity_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// outcome is what a case is pinned to.
type outcome string

const (
	same      outcome = "same"    // both build, with the same digests
	refused   outcome = "refused" // both refuse
	bazelOnly outcome = "bazel"   // Bazel builds, and we say to use it
)

// parityCase is a folder of the workspace. In its files and patterns, CASE stands for the folder's name.
type parityCase struct {
	name, story string
	want        outcome
	message     string // a part of what we print
	newestOnly  bool   // Bazel 7 refuses what 9 builds, or the reverse
	alone       bool   // it ends a build of Bazel's in spite of --keep_going
	build       string // the patterns; //CASE:t by default
	files       map[string]string
}

func (c parityCase) patterns() []string {
	if c.build == "" {
		return []string{"//" + c.name + ":t"}
	}
	return strings.Fields(strings.ReplaceAll(c.build, "CASE", c.name))
}

// prelude starts a file that starts with "+".
const prelude = `load("//kit:kit.bzl", "files", "text")` + "\n"

// write makes the case's files. A name such as "a -> b" makes a link.
func (c parityCase) write(t *testing.T, w *testkit.Workspace) {
	t.Helper()
	for name, content := range c.files {
		if link, target, isLink := strings.Cut(name, " -> "); isLink {
			require.NoError(t, os.MkdirAll(filepath.Dir(w.Path(c.name, link)), 0o755))
			require.NoError(t, os.Symlink(target, w.Path(c.name, link)))
			continue
		}
		if rest, ok := strings.CutPrefix(content, "+"); ok {
			content = prelude + rest
		}
		if content == "" && !strings.Contains(name, "BUILD") {
			content = name
		}
		w.Write(map[string]string{c.name + "/" + name: strings.ReplaceAll(content, "CASE", c.name)})
	}
}

// pin reads an outcome as the files in testdata spell it: a "9" after it sets newestOnly.
func (c *parityCase) pin(t *testing.T, word string) {
	t.Helper()
	word, c.newestOnly = strings.CutSuffix(word, "9")
	c.want = outcome(word)
	require.Contains(t, []outcome{same, refused, bazelOnly}, c.want, c.name)
}

func sharedFiles(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, file := range txtar.Parse([]byte(testkit.ReadFile(t, "testdata", "shared.txtar"))).Files {
		files[file.Name] = string(file.Data)
	}
	for _, name := range []string{"MODULE.bazel", "WORKSPACE"} {
		files[name] = strings.ReplaceAll(files[name], "CHECKOUT", testkit.Path())
	}
	return files
}

// expressionCases reads expressions.txt. A case puts the value of an expression
// into a bundle. The expressions that all agree on share one, since an action takes time.
func expressionCases(t *testing.T) (cases []parityCase) {
	t.Helper()
	add := func(name, word, expression string) {
		c := parityCase{name: name, story: expression, files: map[string]string{
			"value.bzl":   "VALUE = (" + expression + ")\n",
			"BUILD.bazel": "+load(':value.bzl', 'VALUE')\ntext(VALUE)\n",
		}}
		c.pin(t, word)
		cases = append(cases, c)
	}
	var agreed strings.Builder
	for i, line := range strings.Split(testkit.ReadFile(t, "testdata", "expressions.txt"), "\n") {
		switch word, expression, _ := strings.Cut(line, " "); word {
		case "", "#":
		case string(same):
			agreed.WriteString("(" + expression + "),\n")
		default:
			add(fmt.Sprintf("expression_line_%d", i+1), word, expression)
		}
	}
	add("expressions", string(same), agreed.String())
	return cases
}

// fileCases reads testdata/*.cases. A case starts with "=== name outcome message", which may
// be followed by the lines "alone" and "build: patterns". The rest is a txtar
// archive whose comment is BUILD.bazel.
func fileCases(t *testing.T) (cases []parityCase) {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.cases")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		for _, section := range strings.Split(testkit.ReadFile(t, path), "\n=== ")[1:] {
			header, body, _ := strings.Cut(section, "\n")
			words := strings.SplitN(header+" ", " ", 3)
			c := parityCase{name: words[0], story: path}
			c.message = strings.ReplaceAll(strings.TrimSpace(words[2]), "CASE", c.name)
			c.pin(t, words[1])
			body, c.alone = strings.CutPrefix(body, "alone\n")
			if rest, ok := strings.CutPrefix(body, "build: "); ok {
				c.build, body, _ = strings.Cut(rest, "\n")
			}
			archive := txtar.Parse([]byte(body))
			c.files = map[string]string{"BUILD.bazel": "+" + string(archive.Comment)}
			for _, file := range archive.Files {
				c.files[file.Name] = string(file.Data)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

// byteCases are those whose bytes or file names an editor or Git would not keep.
func byteCases() []parityCase {
	build := func(content string) map[string]string { return map[string]string{"BUILD.bazel": content} }
	named := func(name string) map[string]string {
		return map[string]string{"BUILD.bazel": `+files(glob(["d/**"]))`, "d/" + name: "x"}
	}
	return []parityCase{
		{name: "crlf", want: same, files: build("+text([\r\n'''a\r\nb\nc\\\r\nd\\\\\r\n''',\r\n r'''e\r\nf\\\r\ng''', 'h\\\r\ni'])\r\n")},
		{name: "crlf_in_a_prompt", want: same, files: build("+text(1, prompt = '''\r\n Voilà,\r\n voilà''')\r\n")},
		{name: "lone_cr", want: bazelOnly, files: build("+text('''a\rb''')")},
		{name: "bom", want: refused, message: "byte order mark", files: build("\ufeff" + prelude + "text(1)")},
		{name: "latin1_comment", want: same, files: build("+text(1) # caf\xe9")},
		{name: "latin1_string", want: bazelOnly, files: build("+text(len('caf\xe9'))")},
		{name: "form_feed", want: refused, files: build("+\f\ntext(1)")},
		{name: "tab_between_words", want: same, files: build("+text(\n\t1,\t\n)")},
		{name: "tab_indent", want: refused, message: "tabs", files: map[string]string{
			"BUILD.bazel": "+load(':m.bzl', 'f')\ntext(f())", "m.bzl": "def f():\n\treturn 1\n",
		}},
		{name: "name_with_colon", want: refused, message: `cannot hold ":"`, files: named("a:b")},
		{name: "name_with_backslash", want: refused, message: "cannot hold", files: named(`a\b`)},
		{name: "name_with_newline", want: refused, message: "cannot hold", files: named("a\nb")},
		{name: "name_with_quotes", want: same, files: named(`a"b'c $(d) #e`)},
	}
}
