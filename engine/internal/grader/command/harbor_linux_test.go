package command

import (
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

func TestAHomeThatTakesTooLongScoresZero(t *testing.T) {
	// Opening a pipe that nobody writes to never ends.
	archive := filepath.Join(t.TempDir(), "home.tar")
	require.NoError(t, syscall.Mkfifo(archive, 0o600))
	task := &grader.Task{Version: grader.Format, Rubric: grader.Rubric{Checks: []check.Check{{Kind: check.MatchesSolution}}}}
	grade, err := gradeInTime(t.Context(), task, archive, "", time.Millisecond)
	require.NoError(t, err)
	assert.Zero(t, grade.Score)
	assert.Contains(t, grade.Checks[0].Saw, "longer than the limit")
}
