package task

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestAdviceIsOnlyWhatIsSafe(t *testing.T) {
	seed := files{"D/a.csv": "name,sum\n"}
	advise := func(solution string, cases files) string {
		_, _, err := prove(t, envOf(seed), withCases(t, files{"D/a.csv": "name,sum\n" + solution}, cases))
		require.ErrorContains(t, err, "is right, and scores 0")
		return err.Error()
	}
	right := func(rows string) files { return files{"right-1/D/a.csv": "name,sum\n" + rows} }
	assert.Contains(t, advise("a,1.25\n", right("a,1.253\n")), "free.numbers(tolerance = 0.005)")
	assert.Contains(t, advise("a,1\nb,2\n", right("b,2\na,1\n")), `free.order("2:"`)
	for name, message := range map[string]string{
		"a wrong case would pass": advise("a,1.25\n", right("a,1.253\n").with(files{"wrong-1/D/a.csv": "name,sum\na,1.254\n"})),
		"swapped names would":     advise("Cafe,1\nGrocer,2\n", right("Grocer,3\nCafe,4\n")),
		"a day":                   advise("a,739970\n", right("a,739971\n")),
		"a long value":            advise(strings.Repeat("ab", 15_000)+"\n", right(strings.Repeat("cd", 15_000)+"\n")),
	} {
		assert.NotContains(t, message, "free.", name)
		assert.Less(t, len(message), 1500, name)
	}
}

func workbookWith(t *testing.T, cells string) files {
	return files{"D/a.gnumeric": testkit.Gzip(t, `<gnm:Workbook xmlns:gnm="http://www.gnumeric.org/v10.dtd"><gnm:Sheets><gnm:Sheet><gnm:Name>Sales</gnm:Name><gnm:Cells>`+
		`<gnm:Cell Row="0" Col="0" ValueType="50">#N/A</gnm:Cell>`+cells+`</gnm:Cells></gnm:Sheet></gnm:Sheets></gnm:Workbook>`)}
}

func TestASolutionThatAddsErrorCellsIsRefused(t *testing.T) {
	env := envOf(workbookWith(t, ""))
	_, _, err := prove(t, env, newTask(t, "a", "", workbookWith(t, `<gnm:Cell Row="1" Col="1" ValueType="50">#REF!</gnm:Cell>`)))
	require.ErrorContains(t, err, "[solution-adds-errors]")
	assert.ErrorContains(t, err, `at "Sales!B2 (#REF!)", so`)
	mustProve(t, env, newTask(t, "a", "", workbookWith(t, `<gnm:Cell Row="1" Col="1" ValueType="60">#HASHTAG!</gnm:Cell>`)))
}

func TestAFreedomWithAMistypedSheetIsNamed(t *testing.T) {
	warningsFor := func(address string) string {
		checks := `{"kind": "matches_solution", "free": [{"kind": "at", "address": "` + address + `"}]}`
		_, warnings := mustProve(t, envOf(workbookWith(t, "")), newTask(t, "a", checks, workbookWith(t, `<gnm:Cell Row="1" Col="1" ValueType="40">1</gnm:Cell>`)))
		return warnings
	}
	assert.Contains(t, warningsFor("Sails!F:G"), `The sheets are ["Sales"]. [freedom-unused]`)
	assert.Empty(t, warningsFor("'Sales'!F:G"))
}

func TestAFileThatIsAlmostThePromptsIsRefused(t *testing.T) {
	for _, c := range []struct {
		prompt, file string
		isRefused    bool
	}{
		{"In Notes, write D/harvest.txt.", "D/harvets.txt", true},
		{`In Notes, save it as "Q1 report.txt"`, "D/q1 report.txt", true},
		{"In Notes, write D/harvest.txt.", "D/harvest.txt", false},
		{"In Notes, copy list.txt and number the copy.", "D/list2.txt", false},
		{"In Notes, write part-1.txt and then part-2.txt.", "D/part-2.txt", false},
		{"In Notes, list the harvests.", "D/harvest", false},
	} {
		task := newTask(t, "a", "", files{c.file: "x"})
		task.Prompt = c.prompt
		_, _, err := prove(t, envOf(listSeed), task)
		assert.Equal(t, c.isRefused, err != nil && strings.Contains(err.Error(), "[solution-misnamed]"), "%s: %v", c.prompt, err)
	}
}
