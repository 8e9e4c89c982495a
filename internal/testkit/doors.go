package testkit

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Grade is what every door says of a home.
type Grade struct {
	Score  int
	Grader string
	Checks []struct{ ID, File, Verdict, Expected, Saw string }
}

var buildGrader = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command("go", "build", "-trimpath", "-o", Path(".build", "agentpack-grader"), "./engine/internal/grader/cmd/agentpack-grader")
	cmd.Dir, cmd.Env = root(), append(os.Environ(), "CGO_ENABLED=0")
	return cmd.CombinedOutput()
})

// GraderProgram is the agentpack-grader of a Harbor image, built from this checkout.
func GraderProgram(t testing.TB) string {
	t.Helper()
	output, err := buildGrader()
	require.NoError(t, err, "%s", output)
	return Path(".build", "agentpack-grader")
}

// WithPackage prepares a run of Python that can import this checkout's package agentpack, with its engine.
func WithPackage(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Program(t, "python3"), args...)
	cmd.Env = append(ScratchEnviron(t.TempDir()), "PYTHONPATH="+Path("python"), "AGENTPACK="+Engine(t))
	return cmd
}

// Collect packs a home as a Harbor trial of a bundle's application would, with no wait for late saves.
func Collect(t testing.TB, bundle, home string) (archive string) {
	t.Helper()
	folder, _, _ := BundleClass(t, bundle)
	var app struct {
		Paths []string `json:"paths"`
	}
	require.NoError(t, json.Unmarshal([]byte(ReadFile(t, folder, "app.json")), &app))
	manifest, err := json.Marshal(app)
	require.NoError(t, err)
	scratch := t.TempDir()
	WriteFiles(t, scratch, map[string]string{"app.json": string(manifest)})
	archive = filepath.Join(scratch, "home.tar")
	Run(t, exec.Command(GraderProgram(t), "collect", filepath.Join(scratch, "app.json"), home, archive))
	return archive
}

// GradeThroughEveryDoor gives, for each home, the grade of each door by the door's name.
// The dataset has the bundle's environment, and is for Harbor's door.
func GradeThroughEveryDoor(t testing.TB, bundle, dataset, task string, homes ...string) map[string]map[string]Grade {
	t.Helper()
	env, _, _ := BundleClass(t, bundle)
	script := filepath.Join(dataset, filepath.Base(env)+"--"+task, "tests", "verify.py")
	parse := func(printed, context string) (grade Grade) {
		require.NoError(t, json.Unmarshal([]byte(printed), &grade), context)
		return grade
	}
	var grades map[string]map[string]Grade
	inPython := Run(t, WithPackage(t, append([]string{Path("internal", "testkit", "python", "doors.py"), bundle, task}, homes...)...))
	require.NoError(t, json.Unmarshal([]byte(inPython.Stdout), &grades))
	for _, home := range homes {
		graded := Try(t, Agentpack(t, "task", "grade", bundle, "--task", task, "--home", home, "--json"))
		grades[home]["task grade"] = parse(graded.Stdout, graded.Stderr)

		logs := t.TempDir()
		Run(t, exec.Command(GraderProgram(t), "harbor", script, Collect(t, bundle, home), logs))
		trial := parse(ReadFile(t, logs, "verdicts.json"), home)
		var reward struct{ Reward float64 }
		require.NoError(t, json.Unmarshal([]byte(ReadFile(t, logs, "reward.json")), &reward))
		require.EqualValues(t, trial.Score, reward.Reward)
		grades[home]["Harbor"] = trial
		require.Len(t, grades[home], 5)
	}
	return grades
}
