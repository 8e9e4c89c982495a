package apps_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// The script opens nothing itself, and adds up what its environment gives it.
func TestTryStartsAVariantFromItsOwnHome(t *testing.T) {
	t.Parallel()
	needDesktop(t, "mousepad")
	w := testkit.NewWorkspace(t, nil).CopyExamples("training")
	testkit.Run(t, w.Agentpack("build", "//training:lists"))
	tried := testkit.Run(t, w.Agentpack("task", "try", "agentpack-bin/training/lists", "--task", "total", "--headless", "--script", "training/scripts/total.sh"))
	assert.Contains(t, tried.Stdout, "total-1 scores 1")
}
