package verifier_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/task/verifier"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func script(t *testing.T, checks ...check.Check) string {
	source, err := verifier.Script(grader.Task{Owned: []string{"files"}, SettleSeconds: 10, Rubric: grader.Rubric{Checks: checks}})
	require.NoError(t, err)
	content, _ := source.Memory()
	return string(content)
}

func saved(t *testing.T, script string) string {
	folder := t.TempDir()
	testkit.WriteFiles(t, folder, map[string]string{"verify.py": script})
	return filepath.Join(folder, "verify.py")
}

func python(t *testing.T, args ...string) *exec.Cmd {
	return exec.Command(testkit.Program(t, "python3"), append([]string{"-IB"}, args...)...)
}

func TestVerifierWaitsForSavesToSettle(t *testing.T) {
	t.Parallel()
	path := saved(t, script(t, check.Check{ID: "a", Kind: check.LinesPresent, File: "saved", Lines: []string{"milk"}}))
	got := testkit.Run(t, python(t, "testdata/settle.py", path, testkit.Engine(t))).Stdout
	assert.JSONEq(t, `{
		"done":                 {"verdict": "pass", "settled": true,  "cut": false, "at": 3},
		"idle":                 {"verdict": "fail", "settled": true,  "cut": false, "at": 10},
		"saved 8 s late":       {"verdict": "pass", "settled": true,  "cut": false, "at": 11},
		"a busy log":           {"verdict": "pass", "settled": true,  "cut": false, "at": 3},
		"never at rest":        {"verdict": "pass", "settled": false, "cut": false, "at": 25},
		"one failed call":      {"verdict": "pass", "settled": true,  "cut": false, "at": 3},
		"first calls fail":     {"verdict": "pass", "settled": true,  "cut": false, "at": 5},
		"all later calls fail": {"verdict": "pass", "settled": false, "cut": true,  "at": 25},

		"passes, then locked in a save": {"verdict": "pass",      "settled": true, "cut": false, "at": 4},
		"locked at first":               {"verdict": "pass",      "settled": true, "cut": false, "at": 3},
		"always locked":                 {"verdict": "undecided", "settled": true, "cut": false, "at": 10},
		"saved, then deleted":           {"verdict": "fail",      "settled": true, "cut": false, "at": 11},

		"no answer":            {"raised_at": 25}
	}`, got)
}

func TestAnyTextInACheckStaysText(t *testing.T) {
	lines := []string{`""")`, `'''`, `ends with \`, `""`, "tab\t\x01\x7f \u2028 é 😀 {} %s", `TASK: dict[str, Any] = json.loads(r"""`}
	c := check.Check{ID: `"`, Kind: check.LinesPresent, File: "files/odd.txt", Lines: lines}
	home := t.TempDir()
	testkit.WriteFiles(t, home, map[string]string{c.File: strings.Join(lines, "\n")})
	for _, newline := range []string{"\n", "\r\n"} {
		path := saved(t, strings.ReplaceAll(script(t, c), "\n", newline))
		read, err := grader.ReadTask(path)
		require.NoError(t, err)
		assert.Equal(t, []check.Check{c}, read.Checks)
		run := python(t, path, "--home", home)
		run.Env = append(testkit.ScratchEnviron(home), "AGENTPACK="+testkit.Engine(t))
		assert.Contains(t, testkit.Run(t, run).Stdout, "score 1")
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	newer := strings.Replace(script(t, check.Check{Kind: check.FilePresent, File: "a"}), `"version": 3`, `"version": 4, "checks": 7`, 1)
	_, err := grader.ReadTask(saved(t, newer))
	assert.ErrorContains(t, err, "it has format 4, and this agentpack grades formats up to 3")
	_, err = grader.ReadTask(saved(t, "print()"))
	assert.ErrorContains(t, err, "not a verifier that agentpack wrote")
}

func TestTheLauncherFindsAnEngineOrSaysHowToInstallOne(t *testing.T) {
	path := saved(t, script(t, check.Check{ID: "a", Kind: check.FileAbsent, File: "files/a"}))
	interpreter := strings.TrimSpace(testkit.Run(t, python(t, "-c", "import sys; print(sys.executable)")).Stdout)
	run := func(environment ...string) testkit.Result {
		cmd := exec.Command(interpreter, "-IBS", path, "--home", t.TempDir(), "--json")
		cmd.Env = environment
		return testkit.Try(t, cmd)
	}
	id := strings.TrimSpace(testkit.Run(t, testkit.Agentpack(t, "grader", "id")).Stdout)
	require.Regexp(t, `^sha256:[0-9a-f]{64}$`, id)
	assert.Contains(t, run("PATH="+filepath.Dir(testkit.Engine(t))).Stdout, `"grader": "`+id)

	missing := run("PATH=" + t.TempDir())
	assert.Equal(t, 2, missing.Status)
	assert.Contains(t, missing.Stderr, "-m pip install")
	mistyped := run("AGENTPACK=/no/engine", "PATH="+filepath.Dir(testkit.Engine(t)))
	assert.Equal(t, 2, mistyped.Status)
	assert.Contains(t, mistyped.Stderr, "/no/engine")
}
