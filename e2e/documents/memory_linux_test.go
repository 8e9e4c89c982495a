package documents_test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const hugeFilesBuild = `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task")
desktop_app(name = "app", package = "mousepad", command = ["mousepad"], window_class = "Mousepad", home = glob(["seed/**"]), strip_prefix = "seed", paths = ["D"])
desktop_task(name = "whole", prompt = "Change one to two.", solution = glob(["solution/**"]), strip_prefix = "solution")
desktop_task(name = "listed", prompt = "Change one to two.", solution = glob(["solution/**"]), strip_prefix = "solution", checks = [
    check.lines_present("D/a.csv", lines = ["two"]),
    check.value_equals("D/a.json", pointer = "/a", value = "two"),
])
desktop_env(name = "env", capture = ":app", tasks = [":whole", ":listed"])
`

func TestHugeFilesGetAVerdictInAGibibyte(t *testing.T) {
	t.Parallel()
	solution := map[string]string{"D/a.csv": "two\n", "D/a.json": `{"a": "two"}`}
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": hugeFilesBuild, "seed/D/a.csv": "one\n", "seed/D/a.json": `{"a": "one"}`})
	testkit.WriteFiles(t, w.Path("solution"), solution)
	out := t.TempDir()
	testkit.Run(t, w.Agentpack("build", "//:env", "--out", out))

	for _, c := range []struct {
		name, start, repeated, end string
		megabytes                  int
	}{
		{"D/a.csv", `"`, `""`, `"`, 100},
		{"D/a.csv", "", `"",`, "", 100},
		{"D/a.json", `{"a": "`, `\"`, `"}`, 100},
		// A listed check reads no more than 64 MiB of JSON, and the comment has it read a second time.
		{"D/a.json", `/**/{"a": "`, `\n`, `"}`, 60},
	} {
		home := t.TempDir()
		testkit.WriteFiles(t, home, solution)
		// The file is written in pieces, because a child's peak memory includes that of its parent.
		file, err := os.Create(home + "/" + c.name)
		require.NoError(t, err)
		megabyte := strings.Repeat(c.repeated, 1_000_000/len(c.repeated))
		for _, piece := range slices.Concat([]string{c.start}, slices.Repeat([]string{megabyte}, c.megabytes), []string{c.end}) {
			_, err = file.WriteString(piece)
			require.NoError(t, err)
		}
		require.NoError(t, file.Close())

		for _, task := range []string{"whole", "listed"} {
			cmd := w.Agentpack("task", "grade", out+"/env", "--task", task, "--home", home)
			cmd.Env = append(cmd.Environ(), "GOGC=")
			assert.Contains(t, testkit.Try(t, cmd).Stdout, "scores 0", "%s on %s", task, c.repeated)
			peakMiB := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
			t.Logf("%s on %s: %d MiB", task, c.repeated, peakMiB)
			assert.Less(t, int(peakMiB), 1024, "%s on %s", task, c.repeated)
		}
		require.NoError(t, os.RemoveAll(home))
	}
}
