package env_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestLinksSurviveBootAndReset(t *testing.T) {
	t.Parallel()
	bundle := buildApp(t, `window_class = "Sketch", links = {"Art/near": "a", "Art/broken": "b", "gallery": "~/Art", "short": "Art/a"}`, map[string]string{"home/Art/a": "seed"})
	app := testkit.ServeBundle(t, bundle, nil)
	for range 2 {
		for name, want := range map[string]string{"Art/near": "a", "Art/broken": "b", "gallery": app.Home + "/Art", "short": "Art/a"} {
			held, err := os.Readlink(filepath.Join(app.Home, name))
			require.NoError(t, err)
			require.Equal(t, want, held, name)
		}
		require.Equal(t, "seed", testkit.ReadFile(t, app.Home, "gallery/a"))
		require.NoError(t, os.Remove(filepath.Join(app.Home, "Art/near")))
		testkit.WriteFiles(t, app.Home, map[string]string{"Art/near/file": "the agent's", "short": "through the link"})
		app.Call("data/reset", nil)
	}
}

func clockWorkspace(t *testing.T, command []string, environment string) *testkit.Workspace {
	words, err := json.Marshal(command)
	require.NoError(t, err)
	return testkit.NewWorkspace(t, map[string]string{"home/Log/a.txt": "a\n", "BUILD": loadRules + `load("@rules_agentpack//rules:defs.bzl", "harbor_dataset")
desktop_app(name = "app", package = "log", command = ` + string(words) + `, window_class = "Log", home = glob(["home/**"]), strip_prefix = "home")
desktop_task(name = "note", prompt = "In log, note the day.", files = {"noted.txt": "Log/a.txt"})
desktop_env(name = "env", env_name = "log", capture = ":app", tasks = [":note"], ` + environment + `)
harbor_dataset(name = "dataset", envs = [":env"])`, "noted.txt": "a\nb\n"})
}

func TestTheShippedLaunchStartsTheClockAndWaitsStillEnd(t *testing.T) {
	t.Parallel()
	if found, _ := filepath.Glob("/usr/lib/*/faketime"); len(found) == 0 {
		testkit.Missing(t, "libfaketime")
	}
	// The second process must go on from the first's time. Python waits by the monotonic clock, in both of these ways.
	const waits = `import threading, time; threading.Event().wait(0.6); time.sleep(0.6); print(time.strftime("%F %H"), int(time.time()))`
	for _, day := range []string{"2019-03-09", "2090-11-30"} {
		w := clockWorkspace(t, []string{"sh", "-c", `date +%s; python3 -c "$0"; rm -f /dev/shm/*faketime_s*_$$`, waits}, `clock = "`+day+` 14:00"`)
		testkit.Run(t, w.Agentpack("build", "//..."))
		assert.Contains(t, testkit.ReadFile(t, w.Path("agentpack-bin/env/envs/log/log_app.py")), `Packages(apt=["log", "libfaketime"])`)
		context := w.Path("agentpack-bin/dataset/log--note/environment")
		assert.Equal(t, "log\nlibfaketime\n", testkit.ReadFile(t, context, "packages/application/names"))

		launch := exec.Command("timeout", "60", "sh", context+"/app/launch.sh")
		launch.Env = append(testkit.ScratchEnviron(t.TempDir()), "TZ=Asia/Tokyo")
		printed := testkit.Run(t, launch)
		seen := regexp.MustCompile(`^(\d+)\n` + day + ` 14 (\d+)\n$`).FindStringSubmatch(printed.Stdout)
		require.NotNil(t, seen, printed.Stdout+printed.Stderr)
		first, _ := strconv.Atoi(seen[1])
		second, _ := strconv.Atoi(seen[2])
		assert.Greater(t, second, first)
	}
}

func TestWhatAClockRefusesAndAllows(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ program, clock, noted, says string }{
		{"log", "2026-03-09", "created 2026-03-09", ""},
		{"log", "2026-03-09T09:00:00", "Modified: Mar 9, 2026", ""},
		{"log", "", "created 2026-03-09", "[solution-holds-time]"},
		{"log", "2026-03-09", "created 2026-03-10", "[solution-holds-time]"},
		{"log", "2026-03-09", "created 2026-03-09 09:01", "[solution-holds-time]"},
		{"log", "2026-03-09T09:00Z", "b", "with no time zone"},
		{"log", "2026-03-09 23:45", "b", "would be two days"},
		{"firefox-esr", "2026-03-09", "b", "hangs at its start"},
	} {
		w := clockWorkspace(t, []string{c.program}, `clock = "`+c.clock+`"`)
		w.Write(map[string]string{"noted.txt": "a\n" + c.noted + "\n"})
		built := testkit.Try(t, w.Agentpack("build", "//:env"))
		assert.Equal(t, c.says == "", built.Status == 0, "%v: %s", c, built.Stderr)
		assert.Contains(t, built.Stderr, c.says, c)
	}
}
