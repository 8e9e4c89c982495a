package environment

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var token = "ghp_" + "Zq7Lw2Xr9Tb4Nv6Kc1Hm8Yd3Fs5Gj0PaUe2R"

func planOf(t *testing.T, namesAndContents ...string) *tree.Plan {
	plan := new(tree.Plan)
	for i := 0; i < len(namesAndContents); i += 2 {
		require.NoError(t, plan.Add(namesAndContents[i], tree.Text(namesAndContents[i+1]), namesAndContents[i]))
	}
	return plan
}

// refusalOf builds an environment of a declared application, and gives what would stop the build.
func refusalOf(t *testing.T, seed *tree.Plan, allowSecrets tree.Patterns, tasks ...*task.Task) error {
	findings := new(finding.List)
	spec := app.Spec{
		Spec: apt.Spec{Package: "notes"}, Launch: app.Launch{Command: []string{"notes"}, WindowClass: "Notes"},
		OriginalHome: "/home/ada", AllowSecrets: allowSecrets, Findings: findings,
	}
	a, err := app.Declare(t.Context(), spec, seed, nil)
	if err != nil {
		return err
	}
	_, err = New(t.Context(), a, Options{Tasks: tasks, Findings: findings})
	require.NoError(t, err)
	return findings.Err()
}

func plainTask(t *testing.T) *task.Task {
	return &task.Task{
		Label: "//:add", Name: "add", Prompt: "Add milk in Notes.", Solution: planOf(t, "D/list.txt", "milk\n"),
		Checks: []check.Check{{ID: "all", Kind: check.MatchesSolution}},
	}
}

func TestATokenAnywhereInATaskIsRefused(t *testing.T) {
	for name, plant := range map[string]func(*task.Task){
		"D/list.txt": func(k *task.Task) { k.Solution = planOf(t, "D/list.txt", "milk\n"+token) },
		"D/new.docx!/word/document.x": func(k *task.Task) {
			k.Solution = planOf(t, "D/new.docx", testkit.DeflatedZip(t, "word/document.x", strings.Repeat("a ", 99)+token))
		},
		"D/other.txt":         func(k *task.Task) { k.Cases = planOf(t, "alternative-a/D/other.txt", token) },
		"dconf/org/notes/key": func(k *task.Task) { k.Dconf = map[string]string{"/org/notes/key": "'" + token + "'"} },
		"tasks/add/prompt":    func(k *task.Task) { k.Prompt += " Sign in with " + token + "." },
		"tasks/add/listed": func(k *task.Task) {
			k.Checks = append(k.Checks, check.Check{ID: "listed", Kind: check.LinesAbsent, File: "D/list.txt", Lines: []string{token}})
		},
		"tasks/add/script": func(k *task.Task) {
			k.Checks = append(k.Checks, check.Check{ID: "script", Kind: check.Python, Script: "grade.py"})
			k.Scripts = map[string]string{"grade.py": "KEY = '" + token + "'\ndef check(home): ..."}
		},
	} {
		t.Run(name, func(t *testing.T) {
			seed, leaking := planOf(t, "D/list.txt", "eggs\n"), plainTask(t)
			plant(leaking)
			err := refusalOf(t, seed, nil, leaking)
			require.ErrorContains(t, err, "//:add: "+name)
			assert.ErrorContains(t, err, "[task-secret]")
			assert.NotContains(t, err.Error(), token)

			assert.NoError(t, refusalOf(t, seed, tree.Patterns{name}, leaking))
			leaking.Policy.Allow = []string{"task-secret"}
			assert.NoError(t, refusalOf(t, seed, nil, leaking))
		})
	}
}

func TestATokenInAPrivateSeedIsRefused(t *testing.T) {
	recording := capturetest.New().Write(".config/sketch/rc", "token="+token).Capture(t)
	findings := new(finding.List)
	_, err := app.FromCapture(t.Context(), recording, app.CaptureSpec{Findings: findings})
	require.NoError(t, err)
	assert.ErrorContains(t, findings.Err(), "[private-seed-secret]")
}

func TestATokenDeepInALargeZipIsRefused(t *testing.T) {
	archive := testkit.DeflatedZip(t, "filler", strings.Repeat("a line\n", 10<<20), "late.txt", strings.Repeat("a ", 99)+token)
	assert.ErrorContains(t, refusalOf(t, planOf(t, "D/large.zip", archive), nil), "D/large.zip!/late.txt holds a GitHub token")
}

func TestAHomePathThatCannotBeReplacedIsRefused(t *testing.T) {
	database := func(path string) string {
		return testkit.Database(t, "create table recent(path, title); insert into recent values ('"+path+"', 'x')")
	}
	assert.NoError(t, refusalOf(t, planOf(t, "D/a.db", database("/home/user/a.txt")), nil))
	assert.ErrorContains(t, refusalOf(t, planOf(t, "D/a.db", database("/home/ada/a.txt")), nil), "[seed-not-scrubbed]")

	leaking := plainTask(t)
	leaking.Solution = planOf(t, "D/a.db", database("/home/ada/a.txt"))
	assert.ErrorContains(t, refusalOf(t, planOf(t, "D/list.txt", "eggs\n"), nil, leaking), "[seed-not-scrubbed]")
}
