package verifier_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/task/verifier"
)

func gradeWithPython(t *testing.T, body string) (grader.Grade, error) {
	source, err := verifier.Script(grader.Task{Rubric: grader.Rubric{
		Checks:  []check.Check{{ID: "own", Kind: check.Python, Script: "-judge.py"}},
		Scripts: map[string]string{"-judge.py": "import os, subprocess, threading, time\ndef check(home):\n    " + body},
	}})
	require.NoError(t, err)
	content, _ := source.Memory()
	read, err := grader.ReadTask(saved(t, string(content)))
	require.NoError(t, err)
	return read.GradeFolder(t.Context(), t.TempDir(), "")
}

func TestHoweverAPythonCheckEndsThereIsAVerdict(t *testing.T) {
	for body, wanted := range map[string]string{
		"os._exit(0)": "^undecided that it ended with no answer",
		"os.write(1, b'{}\\n'); return True, 'quiet'":                                "^pass quiet$",
		"threading.Thread(target=time.sleep, args=[600]).start(); return False, 'x'": "^fail x$",
		"return False, 'a' * 10**7 + '\\udcff'":                                      "^fail a{1000}a{1000}$",
	} {
		grade, err := gradeWithPython(t, body)
		require.NoError(t, err)
		assert.Regexp(t, wanted, string(grade.Checks[0].Verdict)+" "+grade.Checks[0].Saw)
	}
}

func TestAPythonCheckThatNeverEndsScoresZero(t *testing.T) {
	defer func(limit time.Duration) { grader.PythonCheckTime = limit }(grader.PythonCheckTime)
	grader.PythonCheckTime = time.Second
	grade, err := gradeWithPython(t, "time.sleep(600)")
	require.NoError(t, err)
	assert.Zero(t, grade.Score)
	assert.Equal(t, "that it ran for longer than the limit of 1 s", grade.Checks[0].Saw)
}

func TestAPythonThatDoesNotRunIsAnErrorAndNoScore(t *testing.T) {
	for _, interpreter := range []string{"false", "no-such-python"} {
		t.Setenv("AGENTPACK_PYTHON", interpreter)
		_, err := gradeWithPython(t, "return True, ''")
		assert.ErrorContains(t, err, "needs Python 3.10 or later")
	}
}

func TestNoProgramOutlivesThePythonCheckThatStartedIt(t *testing.T) {
	grade, err := gradeWithPython(t, "return True, str(__import__('subprocess').Popen(['sleep', '600'], stdout=-3, stderr=-3).pid)")
	require.NoError(t, err)
	require.Regexp(t, "^[0-9]+$", grade.Checks[0].Saw)
	assert.Eventually(t, func() bool {
		// A process that has ended has no command line, also while nobody has collected it.
		commandLine, _ := os.ReadFile("/proc/" + grade.Checks[0].Saw + "/cmdline")
		return len(commandLine) == 0
	}, time.Minute, 10*time.Millisecond)
}
