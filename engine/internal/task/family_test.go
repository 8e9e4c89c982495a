package task

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/task/fill"
)

// newFamily keeps a fault for the proof, as a rule's task does.
func newFamily(t *testing.T, prompt, checks string, saved map[string]string, table string, solution files) *Task {
	t.Helper()
	var fields []map[string]any
	require.NoError(t, text.ParseJSON([]byte("["+checks+"]"), &fields))
	task := &Task{Label: "//:add"}
	if solution != nil {
		task.Solution = solution.plan()
	}
	if task.fault = task.makeFamily(saved, &tree.Entry{Source: tree.Text(table), Origin: "items.csv"}); task.fault == nil {
		task.fault = task.define("add", prompt, fields)
	}
	return task
}

func contentsOf(t *testing.T, entries []tree.Entry) files {
	t.Helper()
	all := files{}
	for _, entry := range entries {
		data, err := entry.Source.Read(1 << 20)
		require.NoError(t, err)
		all[entry.Path] = string(data)
	}
	return all
}

var (
	milk      = map[string]string{"item": "milk"}
	list      = files{"D/list.txt": "eggs\nbuttermilk\n"}
	milkAdded = files{"D/list.txt": "eggs\nbuttermilk\nmilk\n"}
)

func TestAFamilyHasATaskForEachRow(t *testing.T) {
	task := newFamily(t, "In Notes, add {item}; just milk, and no {{item}}.", "", milk, "name,item\nOat Milk,oat milk\nrice,rice\n", milkAdded)
	task.Cases = files{"wrong-twice/D/list.txt": "eggs\nbuttermilk\nmilk\nmilk\n", "right-crlf/D/list.txt": "eggs\r\nbuttermilk\r\nmilk\r\n"}.plan()
	task.Metadata = map[string]string{"tag": "{item}"}
	out, warnings, err := prove(t, envOf(list), task)
	require.NoError(t, err)
	assert.Empty(t, warnings)
	require.Len(t, out.Tasks, 2)
	oat, rice := out.Tasks[0], out.Tasks[1]
	assert.Equal(t, []string{"add-oat-milk", "add-rice", "add"}, []string{oat.Name, rice.Name, rice.Family})
	assert.Equal(t, "In Notes, add rice; just rice, and no {item}.", rice.Prompt)
	assert.Equal(t, map[string]string{"tag": "rice"}, rice.Report.Metadata)
	assert.Equal(t, []string{"right-crlf"}, rice.Report.RightCases)
	assert.False(t, rice.Start.IsOwn())
	assert.Equal(t, 1, rice.scoreOn(files{"D/list.txt": "eggs\nbuttermilk\nrice"}))
	assert.Equal(t, 0, rice.scoreOn(milkAdded))
	assert.Equal(t, 0, oat.scoreOn(files{"D/list.txt": "eggs\nbuttermilk\nrice"}))
}

func TestAValueOfTheSeedGivesEachVariantItsOwnStart(t *testing.T) {
	seed := files{"D/milk/price.txt": "milk costs 4\n", "D/other.txt": "tea\n", ".config/notes/size": "width=4\n"}
	task := newFamily(t, "In Notes, order {item}.", "", map[string]string{"item": "milk", "price": "4"}, "item,price\nrice,9\n", files{"D/order.txt": "4\n"})
	proved, _ := mustProve(t, envOf(seed), task)
	assert.Equal(t, "add-1", proved.Name)
	assert.Equal(t, files{"D/rice/price.txt": "rice costs 9\n"}, contentsOf(t, proved.Start.Files))
	assert.Equal(t, []string{"D/milk/price.txt", "D/milk"}, proved.Start.Deleted)
	start, err := proved.Start.Over(envOf(seed).Seed)
	require.NoError(t, err)
	assert.Equal(t, 1, proved.scoreOn(contentsOf(t, start.Files.Entries()).with(files{"D/order.txt": "9"})))
	assert.Equal(t, 0, proved.scoreOn(seed.with(files{"D/order.txt": "9"})))
}

func TestChecksAndAnswersGetTheValues(t *testing.T) {
	checks := `{"kind": "answer", "number": "{total}"}, {"kind": "value_equals", "file": "D/a.json", "pointer": "/milk", "value": 42}`
	task := newFamily(t, "In Notes, count the {item}.", checks, map[string]string{"item": "milk", "total": "42"}, "item,total\na/b,7.5\n", files{"D/a.json": `{"milk": 42}`})
	proved, _ := mustProve(t, envOf(files{"D/a.json": "{}"}), task)
	assert.Equal(t, "ANSWER: 7.5", strings.TrimSpace(proved.RightReply()))
	assert.Contains(t, proved.Checks[1].JSON(), `"pointer": "/a~1b", "value": 7.5`)
}

func TestFaultsOfAFamilySayWhere(t *testing.T) {
	numbers := files{"D/a.json": `{"price": 4}`}
	for name, c := range map[string]struct {
		prompt, checks string
		saved          map[string]string
		table          string
		solution       files
		want           string
	}{
		"found nowhere":   {"{item}", "", map[string]string{"item": "Milk"}, "item\nrice\n", milkAdded, `"Milk", is no whole word.*D/list.txt.*\[parameter-not-found\]`},
		"unknown name":    {"{itme}", "", milk, "item\nrice\n", milkAdded, `the prompt has \{itme\}`},
		"respelt day":     {"{day}", "", map[string]string{"day": "2024-03-31"}, "day\n1/4/2024\n", milkAdded, `line 2: day is "1/4/2024"`},
		"twins":           {"x", "", map[string]string{"a": "4", "b": "4.0"}, "a,b\n1,2\n", numbers, "a and b are both"},
		"no number":       {"{p}", "", map[string]string{"p": "4"}, "p\n5\nmany\n", numbers, `add-2 \(items.csv, line 3\): src/D/a.json: p is "many"`},
		"nothing to know": {"Add it.", "", milk, "item\nrice\ntea\n", milkAdded, "lines 2 and 3 have the same prompt"},
		"done already":    {"{item}", "", milk, "item\ntea\neggs\n", files{"D/list.txt": "milk\nbuttermilk\n"}, `add-2 \(items.csv, line 3\).*does not differ from the seed`},
		"leaves a folder": {"{item}", "", milk, "item\n../x\n", files{"D/milk.txt": "new"}, `line 2\): ~/D/milk.txt would become`},
		"overlap": {
			"{p}", `{"kind": "matches_solution", "free": [{"kind": "numbers", "tolerance": 0.5}]}`, map[string]string{"p": "4"}, "p\n5\n9\n5.2\n", numbers,
			`add-1 .*The solution of add-3.*\[variants-overlap\]`,
		},
	} {
		_, _, err := prove(t, envOf(list.with(files{"D/a.json": `{"price": 1}`})), newFamily(t, c.prompt, c.checks, c.saved, c.table, c.solution))
		require.Error(t, err, name)
		assert.Regexp(t, c.want, err.Error(), name)
	}
}

func TestALargeFamilyFindsNearAnswersAndReportsOnce(t *testing.T) {
	table := "item\n"
	for i := range 200 {
		table += fmt.Sprintf("item %03d\n", i)
	}
	contains := `{"kind": "text_contains", "file": "D/a.xml", "pointer": "/root", "value": "{item}"}`
	env, solution := envOf(files{"D/a.xml": "<note>none</note>"}), files{"D/a.xml": "<note>milk</note>"}
	out, warnings, err := prove(t, env, newFamily(t, "Add {item}.", contains, milk, strings.Replace(table, "\n", ",,note\n", 1), solution))
	require.NoError(t, err)
	assert.Contains(t, warnings, `the columns "note", which`)
	assert.Len(t, out.Tasks, 200)
	assert.Equal(t, "Add item 199.", out.Tasks[199].Prompt)
	assert.Equal(t, 1, strings.Count(warnings, "[checks-leave-open]"), warnings)
	assert.Len(t, out.Limitations, 2)

	_, _, err = prove(t, env, newFamily(t, "Add {item}.", contains, milk, table+"tea\nblack tea\nrice\nwild rice\n", solution))
	require.Error(t, err)
	assert.Equal(t, 1, strings.Count(err.Error(), "[variants-overlap]"), err)
	assert.Contains(t, err.Error(), "black tea")
}

func TestRowsAreReadAsPeopleSaveThem(t *testing.T) {
	parameters, err := fill.NewParameters(map[string]string{"item": "milk", "price": "4.5"})
	require.NoError(t, err)
	for _, table := range []string{
		"item,price\ncrème,1.5\n5\" nails,2",
		"\ufeffItem , Price\r\n\r\ncrème, 1.5\r\n \"5\"\" nails\",2\r\n,\r\n",
		"price;item;\r1,5;cr\xe8me;\r2;5\" nails;\r",
		"sep=;\nitem;price\ncre\u0300me;1,5\n\"5\"\" nails\";2\n",
		"\"item\"\t\"price\"\ncrème\t1.5\n5\" nails\t2\n",
	} {
		rows, _, err := readRows([]byte(table), "add", parameters)
		require.NoError(t, err, table)
		assert.Equal(t, []fill.Values{{"crème", "1.5"}, {`5" nails`, "2"}}, []fill.Values{rows[0].values, rows[1].values}, table)
		assert.Len(t, rows, 2)
	}
	for table, want := range map[string]string{
		"":                                    "it is empty",
		"item,price\n":                        "no row",
		"item\na\n":                           "no column for the parameter price",
		"item,price\na,1\nb,c,2\n":            "line 3: it has 3 cells",
		"item,price\na,\n":                    "line 2: price is empty",
		"price,item\n1,\"a\n2,b\n":            "line 2",
		"name,item,price\nx,a,1\nX,b,2\n":     "lines 2 and 3 are both named add-x",
		"name,item,price\n,a,1\n":             "line 2: the name",
		"item,price\n\"a\x07\",1\n":           "control character",
		"PK\x03\x04\x00\x00 a whole workbook": "save it as CSV",
	} {
		_, _, err := readRows([]byte(table), "add", parameters)
		assert.ErrorContains(t, err, want, table)
	}
}

func TestATaskStartsFromItsOwnHome(t *testing.T) {
	task := newTask(t, "sign", "", files{"D/letter.txt": "Hello\nAda\n"})
	task.Home = files{"D/letter.txt": "Hello\n", "D/list.txt.deleted": ""}.plan()
	proved, _ := mustProve(t, envOf(list), task)
	assert.Equal(t, []string{"D/list.txt"}, proved.Start.Deleted)
	assert.Equal(t, 1, proved.scoreOn(files{"D/letter.txt": "Hello\nAda"}))
	assert.Equal(t, 0, proved.scoreOn(list.with(files{"D/letter.txt": "Hello\nAda"})))

	task.Home = files{"Elsewhere/letter.txt": "Hello\n"}.plan()
	_, _, err := prove(t, envOf(list), task)
	assert.ErrorContains(t, err, "home_strip_prefix")
}

func TestARecordedTaskMayBeAFamily(t *testing.T) {
	env := recording("start", "a\nb\n", "first", "A\nb\n", "add", "A\nb\nmilk\n", "near-add", "A\nb\nmilk\nmilk\n")
	out, _, err := prove(t, env, endingAt(t, "first", ""), newFamily(t, "In Notes, add {item}.", "", milk, "item\ntea\nrice\n", nil))
	require.NoError(t, err)
	rice := out.Tasks[2]
	assert.Equal(t, "near-add", rice.Report.NearMisses[0].Name)
	assert.Equal(t, 1, rice.scoreOn(files{"D/f": "a\nb\nrice\n"}))
	assert.Equal(t, 0, rice.scoreOn(files{"D/f": "A\nb\nrice\n"}))
}

func TestAPythonCheckReadsItsValues(t *testing.T) {
	withScript := func(script string) *Task {
		task := &Task{Label: "//:add", Scripts: map[string]string{"g.py": script}, Solution: milkAdded.plan()}
		require.NoError(t, task.makeFamily(milk, &tree.Entry{Source: tree.Text("item\n\"a \"\"b\"\"\"\n")}))
		require.NoError(t, task.define("add", "{item}", []map[string]any{{"kind": "python", "script": "g.py"}}))
		return task
	}
	proved, _ := mustProve(t, envOf(list), withScript("def check(home):\n    return PARAMETERS['item'], ''\n"))
	assert.Contains(t, proved.Scripts["g.py"], `PARAMETERS = {"item": "a \"b\""}`)
	_, _, err := prove(t, envOf(list), withScript("def check(home):\n    return 'milk', ''\n"))
	assert.ErrorContains(t, err, `read PARAMETERS["item"]`)
}
