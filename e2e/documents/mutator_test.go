package documents_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// mutated has, for each family, the formats that its original is saved in and then changed at random.
var mutated = map[string][]string{
	"sheets": {".xlsx", ".ods", ".gnumeric"},
	"texts":  {".docx", ".odt"},
	"slides": {".pptx", ".odp"},
}

// TestNoChangeScoresForBeingUnread changes the files that match $AGENTPACK_MUTATE, if that is set, in place of its own.
func TestNoChangeScoresForBeingUnread(t *testing.T) {
	t.Parallel()
	if pattern := os.Getenv("AGENTPACK_MUTATE"); pattern != "" {
		files, err := filepath.Glob(pattern)
		require.NoError(t, err)
		mutate(t, files)
		return
	}
	for family, suffixes := range mutated {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			generate(t, "originals.py", folder, family)
			runScript(t, debianPython, "saved.py", append([]string{folder}, suffixes...))
			files, err := filepath.Glob(filepath.Join(folder, "*.*"))
			require.NoError(t, err)
			var documents []string
			for _, file := range files {
				if filepath.Ext(file) != ".png" {
					documents = append(documents, file)
				}
			}
			mutate(t, documents)
		})
	}
}

// mutate makes $AGENTPACK_MUTANTS changes to each file, if that is set.
func mutate(t *testing.T, files []string) {
	require.NotEmpty(t, files)
	count := 40
	if given, err := strconv.Atoi(os.Getenv("AGENTPACK_MUTANTS")); err == nil {
		count = given
	} else if testkit.IsLongRun() {
		count = 1000
	}
	w := testkit.NewWorkspace(t, nil)
	runScript(t, debianPython, "mutants.py", append([]string{w.Path("tasks"), "0", strconv.Itoa(count)}, files...))
	tasks, err := os.ReadDir(w.Path("tasks"))
	require.NoError(t, err)
	counts := map[string]int{}
	for _, task := range tasks {
		noteSurvivors(t, w, "tasks/"+task.Name(), counts)
	}
	runScript(t, debianPython, "survivors.py", []string{w.Path("tasks"), testkit.Path("engine", "internal", "grader", "document")})
	for _, task := range tasks {
		var verdicts map[string]string
		require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, w.Path("tasks", task.Name(), "verdicts.json"))), &verdicts))
		for name, verdict := range verdicts {
			if verdict != "noise" && verdict != "same meaning" {
				t.Errorf("%s: %s scores 1: %s", task.Name(), name, verdict)
				verdict = "unseen"
			}
			counts[verdict]++
		}
	}
	t.Logf("%d files: %v", len(files), counts)
	assert.Positive(t, counts["scores 0"])
}

// noteSurvivors writes down the mutants that score 1 even where the task turns off the default freedoms.
func noteSurvivors(t *testing.T, w *testkit.Workspace, pkg string, counts map[string]int) {
	var task about
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, w.Path(pkg, "about.json"))), &task))
	testkit.WriteFiles(t, w.Path(pkg), map[string]string{"BUILD": buildFile(t, w.Path(pkg), task)})
	out := t.TempDir()
	testkit.Run(t, w.Agentpack("build", "//"+pkg+":env", "--out", out))
	scores := func(variant string) map[string]int {
		var graded struct {
			Cases []struct {
				Case  string
				Score int
			}
		}
		printed := testkit.Try(t, w.Agentpack("task", "grade", filepath.Join(out, pkg, "env"), "--task", variant, "--cases", w.Path(pkg), "--json"))
		require.NoError(t, json.Unmarshal([]byte(printed.Stdout), &graded), printed.Stderr)
		byCase := map[string]int{}
		for _, c := range graded.Cases {
			byCase[c.Case] = c.Score
		}
		require.Equal(t, 1, byCase["right-rewritten"], pkg)
		return byCase
	}
	survivors, strict := []string{}, scores("strict")
	for name, score := range scores("plain") {
		switch {
		case !strings.HasPrefix(name, "mutant-"):
		case score == 0:
			counts["scores 0"]++
		case strict[name] == 0:
			counts["scores 0 with require"]++
		default:
			survivors = append(survivors, name)
		}
	}
	written, err := json.Marshal(survivors)
	require.NoError(t, err)
	testkit.WriteFiles(t, w.Path(pkg), map[string]string{"survivors.json": string(written)})
}
