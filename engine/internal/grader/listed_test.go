package grader_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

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

// The views here have the limits of data/get, which small files reach.
func TestListedChecksGiveTheDocumentedVerdicts(t *testing.T) {
	files, views := new(tree.Plan), map[string]*view.Entry{}
	for name, content := range fixedFiles(t) {
		require.NoError(t, files.Add(name, tree.Text(content), name))
		views[name] = new(view.Read(files, name))
	}
	for line := range strings.Lines(testkit.ReadFile(t, "testdata/verdicts.txt")) {
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			fields := strings.Join(words[3:], " ")
			if fields != "" {
				fields = "," + fields
			}
			var c check.Check
			require.NoError(t, json.Unmarshal(fmt.Appendf(nil, `{"kind": %q, "file": %q%s}`, words[1], words[2], fields), &c), line)
			result := c.Decide(views[c.File])
			assert.EqualValues(t, words[0], result.Verdict, "%s saw %s", c.JSON(), result.Saw())
		}
	}
}
