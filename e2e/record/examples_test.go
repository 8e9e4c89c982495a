package record_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// The applications need not be installed: their own files are the solutions and near misses.
func TestRecordedExamplesGradeWhatTheirApplicationsSaved(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil).CopyExamples("apps")
	assert.NotContains(t, testkit.Run(t, w.Agentpack("build", "//apps/...")).Stderr, "warning")
	for _, name := range []string{"abiword", "cherrytree", "gnumeric"} {
		bundle := w.Path("agentpack-bin/apps", name, name)
		var report struct {
			Result struct {
				Tasks []struct {
					Name   string
					Strict bool
				}
			} `json:"normalized_result"`
		}
		require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, bundle+".report.json")), &report))
		require.Len(t, report.Result.Tasks, 2, name)
		for _, task := range report.Result.Tasks {
			assert.True(t, task.Strict, task.Name)
			homes, err := filepath.Glob(w.Path("apps", name, "near-misses/*/*"))
			require.NoError(t, err)
			solutions, err := filepath.Glob(w.Path("apps", name, "solutions/*"))
			require.NoError(t, err)
			homes = append(append(homes, solutions...), w.Path("apps", name, "home"))
			require.Len(t, homes, 5)
			for _, home := range homes {
				result := testkit.Try(t, w.Agentpack("--json", "task", "grade", bundle, "--task", task.Name, "--home", home))
				assert.Equal(t, filepath.Base(home) == task.Name, score(t, result.Stdout) == 1, "%s on %s", task.Name, home)
			}
		}
		assert.FileExists(t, w.Path("apps", name, "record.sh"))
	}
}
