package verifier_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
	"github.com/agentpack/rules_agentpack/engine/internal/task/verifier"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// home is files on disk, which Go and Python each view for themselves.
type home struct {
	folder string
	views  map[string]*view.Entry
}

func newHome(t *testing.T, files map[string]string) *home {
	h := &home{folder: t.TempDir(), views: map[string]*view.Entry{}}
	testkit.WriteFiles(t, filepath.Join(h.folder, "home", "files"), files)
	plan, err := tree.ReadFolder(filepath.Join(h.folder, "home"))
	require.NoError(t, err)
	for _, path := range plan.Paths() {
		h.views[path] = new(view.Read(plan, path))
	}
	return h
}

func python(t *testing.T, into any, args ...string) {
	result := testkit.Run(t, exec.Command(testkit.Program(t, "python3"), append([]string{"-B"}, args...)...))
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), into))
}

// shippedVerdicts decides checks with the script that a bundle would hold.
func (h *home) shippedVerdicts(t *testing.T, checks []check.Check) []check.Verdict {
	source, err := verifier.Script(verifier.Task{Env: "app", Owned: []string{"files"}, Rubric: task.Rubric{Checks: checks}})
	require.NoError(t, err)
	script, _ := source.Memory()
	testkit.WriteFiles(t, h.folder, map[string]string{"verify.py": string(script)})
	var verdicts []check.Verdict
	python(t, &verdicts, "testdata/decide.py", h.folder)
	require.Len(t, verdicts, len(checks))
	return verdicts
}

// fixedFiles has each format whole, cut off at its limit, and unreadable.
func fixedFiles(t *testing.T) map[string]string {
	const sheet = `<?xml version="1.0"?><sheet><row id="a"><c v="1">One <b>two</b>
	 three</c><n> 7.50 </n></row><row id="b"><c v="2"/><c v="3">x/y</c></row></sheet>`
	longXML := `<sheet n="1"><first>a</first>` + strings.Repeat("<row/>", view.DataGet.XMLNodes) + "</sheet>"
	many := []string{"a.xml", sheet}
	for i := range view.DataGet.ZipEntries {
		many = append(many, fmt.Sprint(i), "")
	}
	tables := ""
	for i := range view.DataGet.Tables + 1 {
		tables += fmt.Sprintf("create table t%d(a);", i)
	}
	return map[string]string{
		"list.txt": "\ufeffeggs\r\nmilk\r\nmilk\r\noat milk\r\n",
		"long.txt": strings.Repeat("a\n", view.DataGet.Lines) + "last\n",
		"a.json": `{"beds": [{"id": "north", "n": 4, "at": {"x": "1"}}, {"id": "south", "n": 7, "kind": "x"}, {"id": "east", "kind": "x"}],
			"on": true, "none": null, "a/b~": 1, "[k=v]": 2, "price": "7.5", "fake": {"name": "p", "attributes": {}, "children": ["hi"]}}`,
		"list.json":    `[1, 2]`,
		"inexact.json": `{"n": 9007199254740993}`,
		"a.ini":        "[view]\nwrap=true\n",
		"a.xml":        sheet,
		"long.xml":     longXML,
		"a.bin":        "\x00\x01",
		"a.zip":        testkit.Zip(t, "d/a.xml", sheet, "long.xml", longXML, "pic", "\x00", "inner.zip", testkit.Zip(t, "x", ""), "n.json", "null"),
		"many.zip":     testkit.Zip(t, many...),
		"a.db": testkit.Database(t, `create table todo(id integer primary key, title, done, data);
			insert into todo values (1, 'rent', 0, x'01'), (2, 'tax', 1, null), (9007199254740993, 'tax', 1.5, null)`),
		"long.db": testkit.Database(t, `create table short(a); create table long(n);
			with recursive n(i) as (select 1 union all select i + 1 from n where i <= 500) insert into long select i from n`),
		"many.db": testkit.Database(t, tables),
	}
}

func TestBothEvaluatorsGiveTheDocumentedVerdicts(t *testing.T) {
	h := newHome(t, fixedFiles(t))
	var checks []check.Check
	var wanted []check.Verdict
	for line := range strings.Lines(testkit.ReadFile(t, "testdata/verdicts.txt")) {
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			fields := strings.Join(append([]string{""}, words[3:]...), " ")
			if fields != "" {
				fields = "," + fields
			}
			var c check.Check
			require.NoError(t, json.Unmarshal(fmt.Appendf(nil, `{"kind": %q, "file": "files/%s"%s}`, words[1], words[2], fields), &c), line)
			checks, wanted = append(checks, c), append(wanted, check.Verdict(words[0]))
		}
	}
	for i, shipped := range h.shippedVerdicts(t, checks) {
		result := checks[i].Decide(h.views[checks[i].File])
		assert.Equal(t, wanted[i], result.Verdict, "Go: %s saw %s", checks[i].JSON(), result.Saw())
		assert.Equal(t, wanted[i], shipped, "Python: %s", checks[i].JSON())
	}
}

func TestVerifierWaitsForSavesToSettle(t *testing.T) {
	h := newHome(t, map[string]string{"a": ""})
	source, err := verifier.Script(verifier.Task{SettleSeconds: 10, Rubric: task.Rubric{Checks: []check.Check{{Kind: check.FilePresent, File: "saved"}}}})
	require.NoError(t, err)
	script, _ := source.Memory()
	testkit.WriteFiles(t, h.folder, map[string]string{"verify.py": string(script)})
	var got json.RawMessage
	python(t, &got, "testdata/settle.py", filepath.Join(h.folder, "verify.py"))
	assert.JSONEq(t, `{
		"done":                 {"verdict": "pass", "settled": true,  "cut": false, "at": 3},
		"idle":                 {"verdict": "fail", "settled": true,  "cut": false, "at": 10},
		"saved 8 s late":       {"verdict": "pass", "settled": true,  "cut": false, "at": 11},
		"a busy log":           {"verdict": "pass", "settled": true,  "cut": false, "at": 3},
		"never at rest":        {"verdict": "pass", "settled": false, "cut": false, "at": 25},
		"one failed call":      {"verdict": "pass", "settled": true,  "cut": false, "at": 3},
		"first calls fail":     {"verdict": "pass", "settled": true,  "cut": false, "at": 5},
		"all later calls fail": {"verdict": "pass", "settled": false, "cut": true,  "at": 25},

		"passes, then locked in a save": {"verdict": "pass",      "settled": true, "cut": false, "at": 4},
		"locked at first":               {"verdict": "pass",      "settled": true, "cut": false, "at": 3},
		"always locked":                 {"verdict": "undecided", "settled": true, "cut": false, "at": 10},
		"saved, then deleted":           {"verdict": "fail",      "settled": true, "cut": false, "at": 11},

		"no answer":            {"raised_at": 25}
	}`, string(got))
}

func TestAnyTextInACheckStaysText(t *testing.T) {
	lines := []string{`""")`, `'''`, `ends with \`, `""`, "tab\t\x01\x7f \u2028 é 😀 {} %s", `TASK: dict[str, Any] = json.loads(r"""`}
	checks := []check.Check{{ID: `"`, Kind: check.LinesPresent, File: "files/odd.txt", Lines: lines}}
	h := newHome(t, map[string]string{"odd.txt": strings.Join(lines, "\n")})
	assert.Equal(t, []check.Verdict{check.Pass}, h.shippedVerdicts(t, checks))

	script := testkit.ReadFile(t, h.folder, "verify.py")
	for _, saved := range []string{script, strings.ReplaceAll(script, "\n", "\r\n")} {
		read, err := verifier.Read(saved)
		require.NoError(t, err)
		assert.Equal(t, checks, read.Checks)
	}
	_, err := verifier.Read(strings.Replace(script, `"version": 2`, `"version": 3`, 1))
	assert.ErrorContains(t, err, "it has format 3")
	_, err = verifier.Read("print()")
	assert.ErrorContains(t, err, "not a verifier that agentpack wrote")
}

func TestEachScriptCarriesItsOwnSum(t *testing.T) {
	for _, env := range []string{"first", "second", strings.Repeat("long", 100), "first"} {
		source, err := verifier.Script(verifier.Task{Env: env})
		require.NoError(t, err)
		script, _ := source.Memory()
		sum, known := source.KnownSum()
		assert.True(t, known)
		assert.EqualValues(t, sha256.Sum256(script), sum)
	}
}
