package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEditKeepsTheRestOfAFile(t *testing.T) {
	const document = `{ "z": {"version": "0"},	"version" : "1", "a": { } }` + "\n"
	replaced, err := Apply([]byte(document), Edit{[]string{"version"}, `<"2>`})
	require.NoError(t, err)
	assert.Equal(t, `{ "z": {"version": "0"},	"version" : "<\"2>", "a": { } }`+"\n", string(replaced))

	added, err := Apply([]byte(document), Edit{[]string{"a", "b", "c"}, true}, Edit{[]string{"m"}, "x"})
	require.NoError(t, err)
	assert.Equal(t, `{
  "z": {
    "version": "0"
  },
  "version": "1",
  "a": {
    "b": {
      "c": true
    }
  },
  "m": "x"
}
`, string(added))
}
