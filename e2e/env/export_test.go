package env_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const (
	loadRules = `load("@rules_agentpack//rules:defs.bzl", "apt_source", "desktop_app", "desktop_capture", "desktop_env", "desktop_task", "package_url")` + "\n"
	// The content of Documents/todo.txt at the sample's baseline.
	seedContent = "content/9bd581ac78113b0c4c0bf9518ce23dda97d1d3c96e94bd2a945488fece7d82fc"

	waterTask = `{"name": "water", "prompt": "In Mousepad, add watering the plants to my list.", "checks": [
		{"kind": "lines_present", "file": "Documents/todo.txt", "lines": ["water the plants", "book the café & send the plan to user@localhost"]}]}`
	recordedTargets = `
desktop_capture(name = "capture", srcs = glob(["recording/**"]))
desktop_task(name = "water", src = "water.json")
desktop_env(name = "recorded", capture = ":capture", tasks = [":water"])
`
)

// withSample is a workspace whose //:recorded is made from the sample capture.
func withSample(t *testing.T) *testkit.Workspace {
	t.Helper()
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": loadRules + recordedTargets, "water.json": waterTask})
	require.NoError(t, os.CopyFS(w.Path("recording"), os.DirFS(testkit.Path("engine/internal/desktop/capture/testdata/mousepad-capture"))))
	return w
}

func digestOf(t *testing.T, path string) string {
	t.Helper()
	return strings.TrimSpace(testkit.Run(t, testkit.Agentpack(t, "digest", path)).Stdout)
}

func TestExportAndTheRuleGiveOneBundle(t *testing.T) {
	t.Parallel()
	w := withSample(t)
	built := testkit.RunBuild(t, w.Agentpack("build", "//:recorded")).Targets[0]
	require.True(t, built.Private)

	record := testkit.ReadFile(t, w.Path("recording", "capture.json"))
	for name, saved := range map[string]string{"plain": record, "windows": "\ufeff" + strings.ReplaceAll(record, "\n", "\r\n")} {
		w.Write(map[string]string{"recording/capture.json": saved})
		require.NoError(t, os.Mkdir(w.Path(name), 0o755), "an empty folder will do")
		report := testkit.Run(t, w.Agentpack("--json", "capture", "export", "recording", name, "--task", "water.json")).Stdout
		require.Equal(t, built.Digest, digestOf(t, w.Path(name)))
		require.Equal(t, testkit.ReadFile(t, w.Path("agentpack-bin", "recorded.report.json")), report)
	}

	again := testkit.Try(t, w.Agentpack("capture", "export", "recording", "plain"))
	require.Equal(t, 1, again.Status)
	require.Contains(t, again.Stderr, "name a new or empty one")
	require.Equal(t, built.Digest, digestOf(t, w.Path("plain")))
}

func TestExportFlags(t *testing.T) {
	t.Parallel()
	w := withSample(t)
	printed := testkit.Run(t, w.Agentpack("--json", "capture", "export", "recording", "out", "--name", "pad", "--shareable",
		"--package", "mousepad-ng", "--extra-package", "gjs", "--exclude", ".config", "--seed-checkpoint", "exit")).Stdout
	var report struct {
		Result struct {
			Private  bool
			Packages []string
			Seed     []string `json:"seed_files"`
		} `json:"normalized_result"`
	}
	require.NoError(t, json.Unmarshal([]byte(printed), &report))
	require.False(t, report.Result.Private)
	require.Equal(t, []string{"mousepad-ng", "gjs"}, report.Result.Packages)
	require.Equal(t, []string{"Documents/todo.txt"}, report.Result.Seed)
	require.Contains(t, testkit.ReadFile(t, w.Path("out/envs/pad/seed/Documents/todo.txt")), "water the plants")

	for flags, status := range map[string]int{
		"--task water.json --task-end water=baseline":  1,
		"--task water.json --end-checkpoint baseline":  1,
		"--task water.json --task-start water=nowhere": 1,
		"--task water.json --task-end fire=exit":       2,
		"--strict":                                     2,
		"--package-url https://files.example.com/a":    1,
	} {
		result := testkit.Try(t, w.Agentpack(append([]string{"capture", "export", "recording", "refused"}, strings.Fields(flags)...)...))
		require.Equal(t, status, result.Status, "%s: %s", flags, result.Stderr)
		require.NoDirExists(t, w.Path("refused"))
	}
}

func TestABadCaptureGetsAClearErrorAndLeavesNothing(t *testing.T) {
	t.Parallel()
	replace := func(old, new string) func(string) string {
		return func(content string) string { return strings.Replace(content, old, new, 1) }
	}
	for _, test := range []struct {
		file   string
		damage func(string) string // nil removes the file
		want   string
	}{
		{"capture.json", func(s string) string { return s[:len(s)/2] }, "it may be truncated"},
		{"capture.json", func(string) string { return "" }, "it is empty"},
		{"capture.json", replace(`"mousepad"`, `"notepad"`), "edited or damaged"},
		{"capture.json", replace(`"evidence_format": 2`, `"evidence_format": 3`), "only format 2"},
		{"capture.json", replace("capture_desktop_application", "other"), `its operation is "other"`},
		{"capture.json", nil, "capture.json"},
		{seedContent, replace("milk", "silk"), "Documents/todo.txt: "},
		{seedContent, func(s string) string { return s[:9] }, "the capture is damaged"},
		{seedContent, nil, "is missing"},
	} {
		w := withSample(t)
		if file := "recording/" + test.file; test.damage == nil {
			require.NoError(t, os.Remove(w.Path(file)))
		} else {
			w.Write(map[string]string{file: test.damage(testkit.ReadFile(t, w.Path(file)))})
		}
		parent := t.TempDir()
		exported := testkit.Try(t, w.Agentpack("capture", "export", "recording", filepath.Join(parent, "new", "bundle")))
		built := testkit.Try(t, w.Agentpack("build", "//:recorded"))
		for _, result := range []testkit.Result{exported, built} {
			require.Equal(t, 1, result.Status)
			require.Contains(t, result.Stderr, test.want)
		}
		require.Contains(t, built.Stderr, "//:capture")
		require.NoDirExists(t, w.Path("agentpack-bin", "recorded"))
		left, err := os.ReadDir(parent)
		require.NoError(t, err)
		require.Empty(t, left)
	}
}
