package text

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomString(random *rand.Rand) (s string) {
	parts := []string{`"`, `\`, `{`, `}`, `[`, `]`, `,`, `:`, " ", "\n", "<", "é", "\u2028", "\xff", "a"}
	for range random.IntN(5) {
		s += parts[random.IntN(len(parts))]
	}
	return s
}

func randomValue(random *rand.Rand, depth int) any {
	list, object := []any{}, map[string]any{}
	for range random.IntN(4) * min(depth, 1) {
		member := randomValue(random, depth-1)
		list, object[randomString(random)] = append(list, member), member
	}
	values := []any{list, list, object, object, randomString(random), nil, true, -1.5e30, json.RawMessage("{ \"a\" :\n[ ] }")}
	return values[random.IntN(len(values))]
}

func TestJSONIsLaidOutAsTheStandardLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		value := randomValue(random, 3)
		var want bytes.Buffer
		encoder := json.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		require.NoError(t, encoder.Encode(value))
		got, err := JSON(value)
		require.NoError(t, err)
		require.Equal(t, want.String(), string(got))
	}
}
