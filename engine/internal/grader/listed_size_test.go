package grader_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// assertVerdicts grades the file D/<name>. Each line is a verdict, a kind
// and the check's other fields. It returns what the last check saw.
func assertVerdicts(t *testing.T, name, content string, lines ...string) string {
	t.Helper()
	var rubric grader.Rubric
	for _, line := range lines {
		words := strings.SplitN(line, " ", 3)
		var c check.Check
		require.NoError(t, json.Unmarshal(fmt.Appendf(nil, `{"id": "a", "file": "D/%s", "kind": %q%s}`, name, words[1], strings.Join(append([]string{""}, words[2:]...), ",")), &c), line)
		rubric.Checks = append(rubric.Checks, c)
	}
	folder := t.TempDir()
	testkit.WriteFiles(t, folder, map[string]string{"D/" + name: content})
	grade, err := (&grader.Task{Owned: []string{"D"}, Rubric: rubric}).GradeFolder(t.Context(), folder, "")
	require.NoError(t, err)
	for i, line := range lines {
		assert.Equal(t, strings.Fields(line)[0], string(grade.Checks[i].Verdict), "%s saw %s", line, grade.Checks[i].Saw)
	}
	return grade.Checks[len(lines)-1].Saw
}

func numbered(format string, count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i+1)
	}
	return out.String()
}

func TestListedChecksReadDocumentsOfRealSize(t *testing.T) {
	t.Run("100,000 lines", func(t *testing.T) {
		t.Parallel()
		assertVerdicts(t, "f.txt", numbered("item %d\r\n", 100_000),
			`pass file_present`, `fail file_absent`,
			`pass lines_present "lines": ["item 100000"]`, `fail lines_present "lines": ["item 100001"]`,
			`pass lines_absent "lines": ["item 0"]`, `fail lines_absent "lines": ["item 100000"]`,
			`pass line_count "contains": "item", "equals": 100000`, `fail line_count "contains": "", "at_most": 99999`)
	})
	t.Run("100,000 rows", func(t *testing.T) {
		t.Parallel()
		assertVerdicts(t, "f.db", testkit.Database(t, `create table t(id integer primary key, title);
			with recursive n(i) as (select 1 union all select i + 1 from n where i < 100000) insert into t select i, 'item ' || i from n`),
			`pass row_present "table": "t", "where": {"title": "item 100000"}`, `fail row_present "table": "t", "where": {"id": 100001}`,
			`pass row_absent "table": "t", "where": {"id": 0}`, `fail row_absent "table": "t", "where": {"id": 100000}`,
			`pass row_count "table": "t", "equals": 100000`, `fail row_count "table": "t", "at_most": 99999`)
	})
	t.Run("20 MB of JSON", func(t *testing.T) {
		t.Parallel()
		content := `{"items": [` + numbered(`{"id": "i%d", "n": %[1]d, "note": "`+strings.Repeat("é word", 25)+`"},`, 100_000) + `{"id": "last", "n": 0.5}]}`
		require.Greater(t, len(content), 20_000_000)
		assertVerdicts(t, "f.json", content,
			`pass value_equals "pointer": "/items/[id=last]/n", "value": 0.5`, `fail value_equals "pointer": "/items/99999/n", "value": 99999`,
			`pass value_absent "pointer": "/items/[id=i0]"`, `fail value_absent "pointer": "/items/[id=i100000]"`,
			`pass member_count "pointer": "/items", "equals": 100001`, `fail member_count "pointer": "/items", "matching": "[id=last]", "equals": 0`)
	})
	t.Run("200,000 cells", func(t *testing.T) {
		t.Parallel()
		folder := t.TempDir()
		testkit.WriteFiles(t, folder, map[string]string{"f.csv": numbered(strings.Repeat("%[1]d,", 9)+"%[1]d.5\n", 20_000)})
		convert := exec.Command(testkit.Program(t, "ssconvert"), "f.csv", "f.xlsx")
		convert.Dir, convert.Env = folder, append(testkit.ScratchEnviron(folder), "LC_ALL=C.UTF-8")
		testkit.Run(t, convert)
		const rows = `"pointer": "/entries/[name=xl~1worksheets~1sheet1.xml]/view/root/children/[name=sheetData]/children`
		const last = rows + `/[@r=20000]/children/[@r=J20000]"`
		assertVerdicts(t, "f.xlsx", testkit.ReadFile(t, folder, "f.xlsx"),
			`pass text_equals `+last+`, "value": "20000.5", "normalize_whitespace": true`, `fail text_equals `+last+`, "value": "20000"`,
			`pass text_contains `+last+`, "value": "0.5"`, `fail text_contains `+last+`, "value": "19999"`,
			`pass value_equals `+last+`, "value": 20000, "tolerance": 1`, `pass value_absent `+rows+`/[@r=20001]"`,
			`pass member_count `+rows+`", "matching": "[name=row]", "equals": 20000`)
	})
}

func TestPastALimitTheVerdictNamesIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ content, check, limit string }{
		"f.txt":  {strings.Repeat("\n", 2_000_000) + "a", `lines_present "lines": ["a"]`, "2,000,000 lines"},
		"f.xml":  {strings.Repeat("<a>", 210) + strings.Repeat("</a>", 210), `text_equals "pointer": "/root", "value": ""`, "200 XML levels"},
		"f.db":   {testkit.Database(t, numbered("create table t%d(a);", 1001)), `row_absent "table": "x", "where": {"a": 1}`, "1,000 tables"},
		"f.json": {`{"a": "` + strings.Repeat("a", 64<<20) + `"}`, `value_absent "pointer": "/b"`, "64 MiB"},
	} {
		assert.Contains(t, assertVerdicts(t, name, c.content, "undecided "+c.check), c.limit)
	}
}

func TestOneOddityLeavesAFileReadable(t *testing.T) {
	t.Parallel()
	assertVerdicts(t, "latin.txt", "caf\xe9\nmilk\n", `pass lines_present "lines": ["café", "milk"]`, `fail lines_absent "lines": ["milk"]`, `pass line_count "contains": "", "equals": 2`)
	assertVerdicts(t, "latin.json", "{\"a\": \"caf\xe9\", \"b\": \"thé\"}", `pass value_equals "pointer": "/a", "value": "café"`, `pass value_equals "pointer": "/b", "value": "thé"`)
	assertVerdicts(t, "latin.xml", "<r><p>caf\xe9</p></r>", `pass text_equals "pointer": "/root", "value": "café"`, `fail text_contains "pointer": "/root", "value": "tea"`)
	assertVerdicts(t, "latin.ini", "[a]\nname=caf\xe9\n", `pass value_equals "pointer": "/groups/a/name", "value": "café"`)
	assertVerdicts(t, "latin.db", testkit.Database(t, "create table t(a); insert into t values ('milk'), (cast(x'636166e9' as text))"),
		`pass row_present "table": "t", "where": {"a": "milk"}`, `pass row_count "table": "t", "equals": 2`, `fail row_absent "table": "t", "where": {"a": "milk"}`)
	assertVerdicts(t, "id.json", `{"id": 1234567890123456789, "l": [1, 2], "s": "1234567890123456789"}`,
		`pass value_equals "pointer": "/id", "value": {"integer": "1234567890123456789"}`, `fail value_equals "pointer": "/id", "value": {"integer": "1234567890123456788"}`,
		`pass value_equals "pointer": "/s", "value": "1234567890123456789"`, `pass member_count "pointer": "/l", "equals": 2`)
	assertVerdicts(t, "zero.json", `{"x": -0.0, "y": 1.5}`, `pass value_equals "pointer": "/x", "value": 0`, `pass value_equals "pointer": "/y", "value": 1.5`, `fail value_absent "pointer": "/y"`)
	assertVerdicts(t, "comments.json", "// mine\n{\"u\": \"a//b\", /* c */ \"l\": [1,],}", `pass value_equals "pointer": "/u", "value": "a//b"`, `pass member_count "pointer": "/l", "equals": 1`)
	assertVerdicts(t, "bare.ini", "[a]\r\nskip-locking\r\nwrap=true\r\n",
		`pass value_equals "pointer": "/groups/a/wrap", "value": "true"`, `fail value_absent "pointer": "/groups/a/skip-locking"`, `pass lines_present "lines": ["skip-locking"]`)
}
