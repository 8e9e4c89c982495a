// Package documents_test grades documents that other programs wrote and damaged.
//
// The scripts in testdata share no code with the product. Each writes tasks, and a task is a
// folder of whole homes: seed, solution, right-* and wrong-*. Every home must score what its name
// says.
package documents_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// about is a task's about.json.
type about struct {
	Prompt string
	// Variants has, for each way to declare the task, more attributes of desktop_task in Starlark.
	// They may refer to the folder given, which is no home.
	Variants map[string]string
	// Cases names the folder of the homes to grade, if the seed and the solution are not among them.
	Cases string
}

func filesBelow(t *testing.T, folder string) (names []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func buildFile(t *testing.T, folder string, task about) string {
	t.Helper()
	seed, solution := filesBelow(t, filepath.Join(folder, "seed")), filesBelow(t, filepath.Join(folder, "solution"))
	var owned, deleted, labels []string
	for _, name := range slices.Concat(seed, solution) {
		steps := strings.Split(name, "/")
		if !slices.Contains(solution, name) {
			deleted = append(deleted, name)
		}
		if steps[0] != ".config" {
			owned = append(owned, steps[0])
		} else if steps[1] != "dconf" {
			owned = append(owned, ".config/"+steps[1])
		}
	}
	list := func(items []string) []byte {
		written, _ := json.Marshal(append([]string{}, slices.Compact(slices.Sorted(slices.Values(items)))...))
		return written
	}
	text := fmt.Sprintf(`load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task", "free", "harbor_dataset")
harbor_dataset(name = "dataset", envs = [":env"])
desktop_app(name = "app", package = "mousepad", command = ["mousepad"], window_class = "Mousepad", home = glob(["seed/**"]), strip_prefix = "seed", paths = %s)
`, list(owned))
	for name, attributes := range task.Variants {
		labels = append(labels, ":"+name)
		text += fmt.Sprintf("desktop_task(name = %q, prompt = %q, solution = glob([\"solution/**\"]), strip_prefix = \"solution\", deletes = %s, %s)\n",
			name, task.Prompt, list(deleted), attributes)
	}
	return text + fmt.Sprintf("desktop_env(name = \"env\", capture = \":app\", tasks = %s)\n", list(labels))
}

// furtherCheck is given the grade of each home of one task, by the home's path.
type furtherCheck func(t *testing.T, bundle, task string, graded map[string]testkit.Grade)

// everyDoorAgrees wants the same verdicts in the same words, from a grader of the same name.
func everyDoorAgrees(t *testing.T, bundle, task string, graded map[string]testkit.Grade) {
	dataset := filepath.Join(filepath.Dir(bundle), "dataset")
	for home, doors := range testkit.GradeThroughEveryDoor(t, bundle, dataset, task, slices.Collect(maps.Keys(graded))...) {
		for door, grade := range doors {
			assert.Equal(t, graded[home], grade, "%s: %s on %s", task, door, filepath.Base(home))
		}
	}
}

// judgeAll makes a subtest of each task in the workspace's folder tasks.
func judgeAll(t *testing.T, w *testkit.Workspace, further ...furtherCheck) {
	t.Helper()
	tasks, err := os.ReadDir(w.Path("tasks"))
	require.NoError(t, err)
	require.NotEmpty(t, tasks)
	for _, entry := range tasks {
		t.Run(entry.Name(), func(t *testing.T) { judge(t, w, "tasks/"+entry.Name(), further) })
	}
}

func judge(t *testing.T, w *testkit.Workspace, pkg string, further []furtherCheck) {
	var task about
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, w.Path(pkg, "about.json"))), &task))
	if task.Variants == nil {
		task.Variants = map[string]string{"plain": ""}
	}
	testkit.WriteFiles(t, w.Path(pkg), map[string]string{"BUILD": buildFile(t, w.Path(pkg), task)})
	out := t.TempDir()
	targets := ":env"
	if len(further) > 0 {
		targets = ":all"
	}
	testkit.Run(t, w.Agentpack("build", "//"+pkg+targets, "--out", out))
	bundle, cases := filepath.Join(out, pkg, "env"), w.Path(pkg, task.Cases)

	for variant := range task.Variants {
		var engine struct {
			Cases []struct {
				Case     string
				Expected *int
				testkit.Grade
			}
		}
		printed := testkit.Try(t, w.Agentpack("task", "grade", bundle, "--task", variant, "--cases", cases, "--json"))
		require.NoError(t, json.Unmarshal([]byte(printed.Stdout), &engine), printed.Stderr)

		scores, graded := map[int]bool{}, map[string]testkit.Grade{}
		for _, c := range engine.Cases {
			if c.Expected == nil {
				continue
			}
			if scores[c.Score] = true; c.Score != *c.Expected {
				t.Errorf("%s: %s scores %d: %s", variant, c.Case, c.Score, c.Checks[0].Saw)
			}
			graded[filepath.Join(cases, c.Case)] = c.Grade
		}
		assert.Len(t, scores, 2, "%s needs a home that passes and one that fails", variant)
		for _, check := range further {
			check(t, bundle, variant, graded)
		}
	}
}

func script(name string) string { return testkit.Path("e2e", "documents", "testdata", name) }
