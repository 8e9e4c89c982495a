package apps_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// mousepadMacro declares a Mousepad environment with one task, and its test. Each use changes one thing.
const mousepadMacro = `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task", "desktop_test")

NO_RESTORE = {"/org/xfce/mousepad/preferences/file/session-restore": "'never'"}

def mousepad(name, before = "true", opens = "Documents/todo.txt", window_class = "Mousepad", dconf = NO_RESTORE,
             script = "milk.sh", lines = ["milk"], python = None, ready = 60, settle = 1, **test):
    desktop_app(
        name = name + "_app", package = "mousepad", window_class = window_class, dconf = dconf,
        command = ["sh", "-c", before + "; exec mousepad " + opens],
        home = ["home/Documents/todo.txt"], strip_prefix = "home", folders = ["Documents/Empty"],
    )
    desktop_task(
        name = name + "_task", task_name = "milk", prompt = "In Mousepad, add milk to my list.",
        checks = [check.lines_present("Documents/todo.txt", lines = lines)] + ([check.python(python)] if python else []),
        solution = ["done/Documents/todo.txt"], strip_prefix = "done", volatile = ["Documents/Empty"],
    )
    desktop_env(name = name + "_env", env_name = "mousepad", capture = name + "_app", tasks = [name + "_task"], ready_timeout = ready, settle_timeout = settle)
    desktop_test(name = name, env = name + "_env", scripts = {script: "milk"} if script else {}, **test)
`

const addMilk = "set -e\nawait-window todo.txt\nxdotool key ctrl+End type milk\nxdotool key ctrl+s\nawait-no-window '^\\*'\n"

func mousepadWorkspace(t *testing.T, targets string) *testkit.Workspace {
	needDesktop(t, "mousepad")
	return testkit.NewWorkspace(t, map[string]string{
		"mousepad.bzl":            mousepadMacro,
		"BUILD.bazel":             `load(":mousepad.bzl", "mousepad")` + "\n" + targets,
		"home/Documents/todo.txt": "see /home/user/Documents\neggs\n",
		"done/Documents/todo.txt": "see /home/user/Documents\neggs\nmilk\n",
		"milk.sh":                 addMilk,
	})
}

func TestAFaultyEnvironmentFailsWithItsCauseAndAScreenshot(t *testing.T) {
	t.Parallel()
	w := mousepadWorkspace(t, `
mousepad("wrong_class", window_class = "mousepad", ready = 15)
mousepad("unsolvable", opens = "Desktop/todo.txt", before = "touch Desktop/todo.txt")
mousepad("solves_itself", before = "echo milk >> Documents/todo.txt")
mousepad("recovery_dialog", dconf = {}, script = "unsaved.sh", ready = 15)
mousepad("stays_solved", before = "cp .backup Documents/todo.txt", script = "backup.sh")
mousepad("solvable_once", before = "f=Desktop/todo.txt; mkdir .used && f=Documents/todo.txt; touch $f", opens = "$f")
mousepad("failing_script", script = "fails.sh")
mousepad("python_refuses", python = "picky.py")
`)
	w.Write(map[string]string{
		"unsaved.sh": addMilk + "xdotool type jam\nawait-window '^\\*'\n",
		"backup.sh":  addMilk + "cp ~/Documents/todo.txt ~/.backup\n",
		"picky.py":   "def check(home):\n    return False, 'the list ends with ' + (home / 'Documents/todo.txt').read_text().split()[-1]\n",
		"fails.sh":   "echo no such menu\nexit 3\n",
	})
	outcomes, result := runTests(t, w, "//:all", "--jobs", "4")
	assert.Equal(t, 1, result.Status)
	for name, says := range map[string][]string{
		"wrong_class":     {`on the seed, the application did not become ready`, `no window of the class "mousepad"`, `(class "Mousepad")`, "`window_class`"},
		"unsolvable":      {"ok  left idle", `on the seed, milk.sh scores 0 for the task "milk"`, "Documents/todo.txt: expected"},
		"solves_itself":   {`on the seed, the task "milk" scores 1 although nobody has done it`},
		"recovery_dialog": {"ok  on the seed, unsaved.sh scores 1", "after a reset, the application did not become ready", "not in the taskbar"},
		"stays_solved":    {`after a reset, the task "milk" scores 1`, "`paths`"},
		"solvable_once":   {"ok  after a reset it is ready again", "after the reset, milk.sh scores 0", "passed before the reset"},
		"python_refuses":  {"milk.sh scores 0", "the list ends with milk"},
		"failing_script":  {"no such menu", "fails.sh failed (exit status 3)"},
	} {
		t.Run(name, func(t *testing.T) {
			test, screenshot := outcomes["//:"+name], w.Path("agentpack-bin", name+".outputs", "failure.png")
			assert.Equal(t, "failed", test.Status)
			for _, words := range append(says, "Screenshot: "+screenshot) {
				assert.Contains(t, test.Log, words)
				assert.Contains(t, result.Stderr, words)
			}
			assertShowsAWindow(t, testkit.ReadFile(t, screenshot))
		})
	}
}

func TestASoundEnvironmentPassesAndItsWarningsCanBeMadeErrors(t *testing.T) {
	t.Parallel()
	w := mousepadWorkspace(t, `
mousepad("saves_late", script = "late.sh", settle = 8, before = "(until rm .saved; do sleep 0.2; done; sleep 3; echo milk >> Documents/todo.txt) 2>/dev/null & true")
mousepad("restored", script = "untidy.sh", lines = ["milk", "see /home/user/Documents"], data = ["milk.sh"])
mousepad("dialog", script = None, before = "printf '\\377' > Desktop/odd.txt", opens = "Documents/todo.txt Desktop/odd.txt")
mousepad("strict", script = None, fail_on_warning = True)
mousepad("allowed", script = None, fail_on_warning = True, allow = ["task-not-scripted"])
`)
	w.Write(map[string]string{
		"late.sh": "touch ~/.saved\n",
		// The second run passes only if the reset has undone all that the first did to what is owned.
		"untidy.sh": `set -ex
ours=/org/xfce/mousepad/preferences
test "$(dconf read $ours/file/session-restore)" = "'never'"
test -z "$(dconf read $ours/view/word-wrap)"
test ! -e ~/Documents/stray.txt
rmdir ~/Documents/Empty
grep -q "see $HOME/Documents" ~/Documents/todo.txt
test ! -e ~/.ran || test "$(dconf read /org/example/other/key)" = 1
. ./milk.sh
dconf write $ours/view/word-wrap true
dconf write $ours/file/session-restore "'saved'"
dconf write /org/example/other/key 1
touch ~/Documents/stray.txt ~/.ran
`,
	})
	outcomes, result := runTests(t, w, "//:all", "--jobs", "4")
	for name, status := range map[string]string{"saves_late": "passed", "restored": "passed", "dialog": "passed", "strict": "failed", "allowed": "passed"} {
		assert.Equal(t, status, outcomes["//:"+name].Status, "%s: %s", name, outcomes["//:"+name].Log)
	}
	assert.Contains(t, outcomes["//:restored"].Log, "ok  after the reset, untidy.sh scores 1")
	assert.NoDirExists(t, w.Path("agentpack-bin/restored.outputs"))
	assert.Contains(t, outcomes["//:strict"].Log, `No script solves "milk"`)
	assert.Regexp(t, `warning: //:dialog: The application opens the dialog .*\[dialog-at-start\]`, result.Stderr)
	assertShowsAWindow(t, testkit.ReadFile(t, w.Path("agentpack-bin/dialog.outputs/dialog.png")))
}

func TestAnInterruptedTestKeepsAScreenshotAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	w := mousepadWorkspace(t, `mousepad("hangs", script = "hangs.sh")`)
	w.Write(map[string]string{"hangs.sh": "await-window\nsleep 600 &\necho $! $(xdotool getactivewindow getwindowpid) > pids.new\nmv pids.new pids\nwait\n"})
	cmd := w.Agentpack("test", "//:hangs")
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Signal(os.Interrupt) })
	testkit.WaitFor(t, "the script", func() bool {
		_, err := os.Stat(w.Path("pids"))
		return err == nil
	})
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	assert.Equal(t, 130, cmd.ProcessState.ExitCode())

	assert.Contains(t, testkit.ReadFile(t, w.Path("agentpack-bin/hangs.log")), "stopped while hangs.sh was running")
	assertShowsAWindow(t, testkit.ReadFile(t, w.Path("agentpack-bin/hangs.outputs/failure.png")))
	pids := strings.Fields(testkit.ReadFile(t, w.Path("pids")))
	require.Len(t, pids, 2)
	for _, pid := range pids {
		// A process that has ended has no command line, even before it is reaped.
		running, _ := os.ReadFile("/proc/" + pid + "/cmdline")
		assert.Empty(t, string(running))
	}
}

func TestMistakesAreFoundBeforeTheApplicationStarts(t *testing.T) {
	t.Parallel()
	w := mousepadWorkspace(t, `mousepad("sound")`)
	testkit.Run(t, w.Agentpack("build", "//:sound_env"))
	for says, args := range map[string][]string{
		`the task "cream", but the environment's tasks are ["milk"]`: {"agentpack-bin/sound_env", "cream", "milk.sh"},
		"cannot read the script":                                     {"agentpack-bin/sound_env", "milk", "gone.sh"},
		`"milk.sh" has no partner`:                                   {"agentpack-bin/sound_env", "milk.sh"},
		"home is not a bundle":                                       {"home"},
	} {
		result := testkit.Try(t, w.Agentpack(append([]string{"task", "test"}, args...)...))
		assert.NotZero(t, result.Status)
		assert.Contains(t, result.Stderr, says)
		assert.NotContains(t, result.Stderr, "Screenshot")
	}
}

func TestADamagedVerifierIsNotTakenForAScoreOfZero(t *testing.T) {
	t.Parallel()
	w := mousepadWorkspace(t, `mousepad("sound")`)
	testkit.Run(t, w.Agentpack("build", "//:sound_env", "--out", "dist"))
	w.Write(map[string]string{"dist/sound_env/artifacts/milk-check/verify.py": "raise RuntimeError('broken')\n"})
	result := testkit.Try(t, w.Agentpack("task", "test", "dist/sound_env", "--screenshots", "shots"))
	assert.Equal(t, 1, result.Status)
	assert.Contains(t, result.Stderr, "not a verifier that agentpack wrote")
	assert.NotContains(t, result.Stdout, "scores 0")
}

func TestBazelRunsTheSameTests(t *testing.T) {
	t.Parallel()
	w := mousepadWorkspace(t, `mousepad("failing", script = "fails.sh", data = ["milk.sh"])`).CopyExamples("envs")
	w.Write(map[string]string{"fails.sh": "cat milk.sh && exit 3\n"})
	result := testkit.Try(t, w.StartBazel("9").Command("test", "--test_output=all", "--nozip_undeclared_test_outputs", "//envs:mousepad_test", "//:failing"))
	said := result.Stdout + result.Stderr
	assert.Regexp(t, `//envs:mousepad_test +PASSED`, said)
	assert.Contains(t, said, "ok  after the reset, swap-bread.sh scores 1")
	assert.Regexp(t, `//:failing +FAILED`, said)
	assert.Contains(t, said, "fails.sh failed (exit status 3)")

	assertShowsAWindow(t, testkit.ReadFile(t, w.Path("bazel-testlogs/failing/test.outputs/failure.png")))
}
