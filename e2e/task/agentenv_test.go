// Package task_test builds tasks as a user does, and grades them with agentenv
// and a real application.
package task_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func buildMousepad(t *testing.T) string {
	t.Helper()
	w := testkit.NewWorkspace(t, nil).CopyExamples("envs")
	testkit.Run(t, w.Agentpack("build", "//envs:mousepad"))
	return w.Path("agentpack-bin", "envs", "mousepad")
}

// verification is what agentenv records of a verifier's run.
type verification struct {
	Error   string
	Score   float64
	Results []struct {
		ID, Description string
		Result, Settled bool
	}
}

// startGrader keeps one interpreter for several gradings, as agentenv takes seconds to import.
func startGrader(t *testing.T, bundle, task string) func(envURL string) verification {
	cmd := testkit.Python(t, t.TempDir(), "testdata/outcome.py", bundle, task)
	cmd.Stderr = t.Output()
	requests, err := cmd.StdinPipe()
	require.NoError(t, err)
	answers, err := cmd.StdoutPipe()
	require.NoError(t, err)
	testkit.Start(t, cmd)
	decoder := json.NewDecoder(answers)
	return func(envURL string) (got verification) {
		_, err := io.WriteString(requests, envURL+"\n")
		require.NoError(t, err)
		require.NoError(t, decoder.Decode(&got))
		return got
	}
}

func TestTheShippedVerifierGradesTheRealMousepad(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "mousepad")
	bundle, display := buildMousepad(t), testkit.StartDisplay(t)
	app := testkit.ServeBundle(t, bundle, display)
	gradeAt := startGrader(t, bundle, "add-milk")
	grade := func() verification { return gradeAt(app.EnvURL) }
	app.WaitReady()

	untouched := grade()
	require.Len(t, untouched.Results, 1, untouched.Error)
	assert.Zero(t, untouched.Score)
	assert.Regexp(t, `Documents/todo.txt, line 3: expected "milk"`, untouched.Results[0].Description)

	display.Focus("todo.txt")
	testkit.Run(t, display.Command("xdotool", "key", "ctrl+End", "m", "i", "l", "k", "ctrl+s"))
	testkit.WaitFor(t, "Mousepad to save", func() bool {
		saved, _ := os.ReadFile(filepath.Join(app.Home, "Documents", "todo.txt"))
		return strings.Contains(string(saved), "milk")
	})
	assert.Equal(t, 1.0, grade().Score)
	testkit.Run(t, testkit.Agentpack(t, "task", "grade", bundle, "--task", "add-milk", "--home", app.Home))

	app.Call("data/reset", nil)
	reset := grade()
	assert.Zero(t, reset.Score)
	require.Len(t, reset.Results, 1, reset.Error)
	assert.Equal(t, untouched.Results[0].Description, reset.Results[0].Description)

	// The app's own card has no children, like that of a computer without the app.
	assert.Contains(t, gradeAt(app.AppURL).Error, "serves no app named mousepad")
}

func TestAgentenvLoadsTheTaskAndEvalFiles(t *testing.T) {
	t.Parallel()
	bundle := filepath.Join(t.TempDir(), "bundle")
	require.NoError(t, os.CopyFS(bundle, os.DirFS(buildMousepad(t))))
	var got struct {
		Entries, Prompts map[string]string
		Evals            map[string][]string
		Problems         []string
	}
	require.NoError(t, json.Unmarshal([]byte(testkit.Run(t, testkit.Python(t, t.TempDir(), "testdata/load.py", bundle)).Stdout), &got))

	assert.Equal(t, "file", got.Entries["artifacts/add-milk-check"])
	assert.Equal(t, map[string][]string{"mousepad": {"add-milk", "swap-bread"}}, got.Evals)
	assert.Equal(t, `In Mousepad, replace "bread" with "crème fraîche" in my shopping list and save it.`, got.Prompts["swap-bread"])
	// 0.9.1364 predates computer apps. These are its only complaints, and a later release has none.
	if len(got.Problems) > 0 {
		assert.Equal(t, []string{
			"envs/mousepad: 'computer_app' is not a known env type",
			"tasks/add-milk.json: step 'end': 'end_computer_recording' is not a known step type",
			"tasks/add-milk.json: step 'record': 'start_computer_recording' is not a known step type",
			"tasks/swap-bread.json: step 'end': 'end_computer_recording' is not a known step type",
			"tasks/swap-bread.json: step 'record': 'start_computer_recording' is not a known step type",
		}, got.Problems)
	}
}
