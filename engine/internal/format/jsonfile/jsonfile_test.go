package jsonfile

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzDecodeAgainstEncodingJSON(f *testing.F) {
	for _, text := range []string{
		`-1.50E+2`, ` [ ] `, `{"a": [true, false, null, {}], "a\\": "\"\ud83d\ude00\ud800", "": 0, "": [[1e999]]}`, `[1,]`, `"a\`, `[}`, ``,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const maxDepth = 50
		measures := Survey(text, maxDepth)
		if measures.Depth > maxDepth || !utf8.ValidString(text) {
			return
		}
		require.Equal(t, json.Valid([]byte(text)), measures.IsJSON)
		if measures.IsJSON {
			var wanted any
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			require.NoError(t, decoder.Decode(&wanted))
			require.Equal(t, wanted, Decode(text, Conversions{Number: func(literal string) any { return json.Number(literal) }}))
		}
	})
}
