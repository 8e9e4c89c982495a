package worker

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPanicFailsItsOwnRequestAlone(t *testing.T) {
	var out strings.Builder
	requests := strings.NewReader(`{"requestId": 1, "arguments": []} {"requestId": 2, "arguments": ["fine"]}`)
	require.NoError(t, Serve(t.Context(), requests, &out, func(_ context.Context, arguments []string, _ string) (string, bool) {
		return arguments[0], true
	}))
	answers := map[int]response{}
	for line := range strings.Lines(out.String()) {
		var answer response
		require.NoError(t, json.Unmarshal([]byte(line), &answer))
		answers[answer.RequestID] = answer
	}
	assert.Equal(t, 1, answers[1].ExitCode)
	assert.Contains(t, answers[1].Output, "index out of range")
	assert.Equal(t, response{Output: "fine", RequestID: 2}, answers[2])
}
