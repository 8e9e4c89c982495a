package check_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

func TestParseExplainsWhatIsWrong(t *testing.T) {
	for fields, message := range map[string]string{
		`"kind": "line_present"`:           `there is no kind "line_present"`,
		`"id": "a"`:                        "`kind` is missing",
		`"kind": "file_present", "id": ""`: "`id` is empty",
		`"kind": "file_present", "id": "` + strings.Repeat("é", 65) + `"`: "longer than 64 characters",
		`"kind": "file_present", "file": "a/../b"`:                        `no empty, "." or ".." part`,
		`"kind": "file_present", "file": "~/a"`:                           `write "a"`,
		`"kind": "file_present", "lines": ["a"]`:                          "file_present has no field `lines`",
		`"kind": "lines_present", "line": ["a"]`:                          "no field `line`; its fields are `kind`, `id`, `file`, `lines`",
		`"kind": "lines_present", "lines": "a"`:                           "`lines` is \"a\"; make it a list of strings",
		`"kind": "lines_present", "lines": []`:                            "give 1 to 100",
		`"kind": "lines_present", "lines": [1]`:                           "`lines` holds 1",
		`"kind": "lines_absent", "lines": ["a", "a"]`:                     `has "a" twice`,
		`"kind": "line_count", "exact": "a\nb", "equals": 1`:              "holds a line break",
		`"kind": "line_count", "equals": 1`:                               "exactly one of `exact`, `contains`",
		`"kind": "line_count", "exact": "", "equals": 1, "at_most": 1`:    "exactly one of `equals`, `at_least`, `at_most`",
		`"kind": "line_count", "exact": "", "equals": 1.5`:                "`equals` is 1.5; make it a whole number",
		`"kind": "row_count", "table": "t", "at_most": -1`:                "`at_most` is -1",
		`"kind": "row_count", "table": "t", "where": {}, "equals": 1`:     "`where` is empty",
		`"kind": "value_absent", "pointer": ""`:                           "does not start with /",
		`"kind": "value_equals", "pointer": "/a"`:                         "`value` is missing",

		`"kind": "value_equals", "pointer": "/a", "value": "1", "tolerance": 1`:                "`value` a number",
		`"kind": "value_equals", "pointer": "/a", "value": 1, "tolerance": -1`:                 "must be 0 or more",
		`"kind": "value_equals", "pointer": "/a", "value": [9007199254740993]`:                 `{"integer": "9007199254740993"}`,
		`"kind": "text_contains", "pointer": "/a", "value": " ", "normalize_whitespace": true`: "is blank",
		`"kind": "member_count", "pointer": "", "matching": "[a]", "equals": 1`:                "no selector",
	} {
		var c check.Check
		assert.ErrorContains(t, json.Unmarshal([]byte(`{"file": "f", `+fields+`}`), &c), message, fields)
	}
}

func TestParseExplainsWhatIsWrongWithAFreedom(t *testing.T) {
	for free, message := range map[string]string{
		`"B2"`:                                "`free` holds \"B2\"; make it with one of the `free.*` functions",
		`{"kind": "any"}`:                     "there is no free.any; use at, value",
		`{"kind": "at", "address": ""}`:       "free.at: `address` is empty",
		`{"kind": "at", "address": 2}`:        "free.at: `address` is 2; make it a string",
		`{"kind": "files", "glob": "../a"}`:   `free.files: `,
		`{"kind": "numbers", "tolerance": 0}`: "free.numbers: `tolerance` is 0; make it more than 0",
		`{"kind": "value", "address": "A1"}`:  "give exactly one of `matches`, `between`, `one_of`, `colour`",

		`{"kind": "value", "address": "A1", "matches": "("}`:         "`matches` is no regular expression",
		`{"kind": "value", "address": "A1", "between": [2, 1]}`:      "`between` is [2,1]; make it the lowest number and the highest",
		`{"kind": "value", "address": "A1", "between": [1, "x", 2]}`: "`between` is [1,\"x\",2]",
		`{"kind": "value", "address": "A1", "one_of": []}`:           "`one_of` is []; make it a list of texts or numbers",
	} {
		var c check.Check
		assert.ErrorContains(t, json.Unmarshal([]byte(`{"kind": "matches_solution", "free": [`+free+`]}`), &c), message, free)
	}
	var c check.Check
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"kind": "matches_solution", "require": ["format"]}`), &c), "`require` has \"format\"; use any of [\"formatting\"")
}

func TestMentionsFindsWholeWordsInEveryString(t *testing.T) {
	names := []string{"/home/ada", "box"}
	for c, wanted := range map[*check.Check]string{
		{Kind: check.LinesPresent, Lines: []string{"inbox boxes /home/adam"}}:            "",
		{Kind: check.LinesPresent, Lines: []string{"inbox of ada@box."}}:                 "box",
		{Kind: check.ValueEquals, Value: []any{map[string]any{"file:///home/ada": nil}}}: "/home/ada",
		{Kind: check.ValueAbsent, Pointer: "/[path=~1home~1ada~1x]"}:                     "/home/ada",
		{Kind: check.FilePresent, ID: "box"}:                                             "",
	} {
		found, _ := c.Mentions(names)
		assert.Equal(t, wanted, found, c.JSON())
	}
}

func TestStarlarkUsesOnlyEscapesThatBazelKnows(t *testing.T) {
	value := map[string]any{"é": []any{"\"\\\r\x01", 1.5, true, nil}}
	assert.Equal(t, `{"é": ["\"\\\r\001", 1.5, True, None]}`, check.StarlarkValue(value))
}

// Whatever parses is written back as it was read, and can be decided on any file.
func FuzzCheck(f *testing.F) {
	f.Add(`{"kind": "value_equals", "file": "f", "pointer": "/a/[>b~1c=d]/e", "value": 1, "tolerance": 0}`, `{"a": [{"b": {"c": "d"}, "e": "1"}]}`)
	f.Add(`{"kind": "text_contains", "file": "f", "pointer": "/root/children/[>b@c=d]", "value": "x"}`, `<r><a><b c="d">x</b></a></r>`)
	f.Add(`{"kind": "member_count", "file": "f", "pointer": "", "matching": "[@a=][b=c]", "at_most": 0}`, `[{}]`)
	f.Add(`{"id": "a", "kind": "line_count", "file": "f", "contains": "", "equals": 1}`, "a\n")
	f.Add(`{"kind": "matches_solution", "path": "D/", "require": ["view"], "free": [{"kind": "value", "address": "A1", "between": [1, 2.5]}]}`, "")
	f.Fuzz(func(t *testing.T, encoded, content string) {
		var c, again check.Check
		if c.UnmarshalJSON([]byte(encoded)) != nil {
			return
		}
		require.NoError(t, again.UnmarshalJSON([]byte(c.JSON())))
		require.Equal(t, c, again)
		entry := viewOf("f", []byte(content))
		require.NotContains(t, c.Decide(&entry).Saw(), "(MISSING)")
		c.FindAbsence(&entry)
	})
}

// viewOf views data as a file with nothing beside it.
func viewOf(name string, data []byte) view.Entry {
	files := new(tree.Plan)
	_ = files.Add(name, tree.Bytes(data), name) // An empty plan has no clash.
	return view.Read(files, name)
}
