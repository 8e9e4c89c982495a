package text_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

type named struct {
	Name string `json:"name"`
}

func TestParseJSONReadsFilesAsPeopleSaveThem(t *testing.T) {
	for _, saved := range []string{
		`{"name":"é"}`, "\xef\xbb\xbf{\r\n\"name\":\"é\"}\r\n",
		"\xff\xfe{\x00\"\x00n\x00a\x00m\x00e\x00\"\x00:\x00\"\x00\xe9\x00\"\x00}\x00",
		"\xfe\xff\x00{\x00\"\x00n\x00a\x00m\x00e\x00\"\x00:\x00\"\x00\xe9\x00\"\x00}",
	} {
		var got named
		require.NoError(t, text.ParseJSON([]byte(saved), &got))
		assert.Equal(t, "é", got.Name)
	}
}

func TestParseJSONExplainsMistakes(t *testing.T) {
	for saved, message := range map[string]string{
		"":                    "empty",
		`{"name":`:            "truncated",
		"{\n\"name\":\"a\",}": "line 2: invalid JSON",
		"{\n\n\"name\":1}":    `line 3: "name" cannot be a JSON number`,
		`[]`:                  "cannot be a JSON array",
		`{"nam":""}`:          `unknown field "nam"`,
		`{} {}`:               "more text follows",
		"{\"name\":\"\xe9\"}": "save it as UTF-8",
	} {
		assert.ErrorContains(t, text.ParseJSON([]byte(saved), new(named)), message)
	}
}

func TestJSONLeavesMarkupAlone(t *testing.T) {
	encoded, err := text.JSON(named{Name: "<é&>"})
	require.NoError(t, err)
	assert.Equal(t, "{\n  \"name\": \"<é&>\"\n}\n", string(encoded))
}
