package record_test

import (
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestCtrlCKeepsTheCheckpointsAndStopsOnlyOurProcesses(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	display := testkit.StartDisplay(t)
	others := display.Command("mousepad")
	others.Env = display.Environ(t.TempDir())
	testkit.Start(t, others)
	a.write(map[string]string{"wait.sh": "(setsid sleep 600 &)\ncheckpoint first\necho waiting\nsleep 600\n"})

	recorder := a.start(recordMousepad("--home", "start", "--headless", "--script", "wait.sh")...)
	recorder.awaitLine("waiting")
	require.NoError(t, recorder.Process.Signal(os.Interrupt))
	assert.Equal(t, 130, recorder.status())

	recorded, checkpoints := a.recording()
	assert.Equal(t, "cancelled", recorded.Result.Session.EndReason)
	assert.Equal(t, []string{"baseline", "first"}, checkpoints)
	display.Focus("Mousepad")
}

func TestTheTimeLimitEndsARecording(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	// The shell's own ~ is understood, since --home has the file.
	recorder := a.start("capture", "record", "--executable", "mousepad", "--argument", filepath.Join(a.home, todo),
		"--home", "start", "--headless", "--max-duration", "300ms", "--output", "recording")
	recorder.awaitLine("--max-duration raises it")
	require.Zero(t, recorder.status())
	_, checkpoints := a.recording()
	assert.Equal(t, []string{"baseline", "time-limit", "exit"}, checkpoints)
	assert.NotContains(t, testkit.ReadFile(t, a.path("recording/capture.json")), a.home)
}

func TestAFailedRecordingSaysWhyAndLeavesNothing(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	a.write(map[string]string{"python.sh": "#!/no/such/python\n", "notes.txt": ""})
	require.NoError(t, os.Mkdir(a.path("empty"), 0o755))
	for _, c := range []struct {
		args, env string
		status    int
		says      []string
	}{
		{"--executable mousepad", "", 1, []string{"DISPLAY is not set", "--headless"}},
		{"--executable mousepad", "DISPLAY=nonsense", 1, []string{"cannot open the display nonsense"}},
		{"--executable mousepad --headless", "PATH=" + a.path("empty"), 1, []string{"apt install dbus", "apt install xvfb", "apt install openbox"}},
		{"--executable no-such-editor --headless", "", 1, []string{`"no-such-editor" is not on PATH`}},
		{"--desktop-entry mousepad", "", 1, []string{"did you mean org.xfce.mousepad"}},
		{"--executable ls --argument /no/such/file --headless", "", 1, []string{"before it opened a window", "No such file"}},
		{"--executable mousepad --script python.sh", "", 1, []string{"needs /no/such/python"}},
		{"--executable mousepad --headless --argument " + a.home + "/diary.txt", "", 1, []string{"is in your real home", "'~/diary.txt'"}},
		{"--executable mousepad --headless --argument notes.txt", "", 1, []string{"starts in another folder"}},
		{"--executable mousepad --headless --package-file notes.txt", "", 1, []string{"--package-file"}},
		{"--executable mousepad --output start", "", 1, []string{"start exists and is not an empty folder"}},
		{"--executable mousepad --home start --real-home", "", 2, []string{"real-home"}},
		{"--executable mousepad --exclude=", "", 2, []string{"not empty"}},
		{"", "", 2, []string{"desktop-entry"}},
	} {
		cmd := a.command(append([]string{"capture", "record", "--output", "recording"}, strings.Fields(c.args)...)...)
		cmd.Env = append(cmd.Env, strings.Fields(c.env)...)
		result := testkit.Try(t, cmd)
		assert.Equal(t, c.status, result.Status, c.args)
		for _, words := range c.says {
			assert.Contains(t, result.Stderr, words, c.args)
		}
		assert.NoDirExists(t, a.path("recording"), c.args)
		a.assertNothingIsLeft()
	}
}

func TestTryNamesThePackageOfAMissingApplication(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	a.write(map[string]string{"MODULE.bazel": "", "done/" + todo: "milk\n", "BUILD.bazel": `
load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task")
desktop_app(name = "app", command = ["no-such-pad"], package = "pad", window_class = "Pad", home = glob(["start/**"]), strip_prefix = "start")
desktop_task(name = "milk", prompt = "Pad", solution = glob(["done/**"]), strip_prefix = "done",
    checks = [check.lines_present("Documents/todo.txt", lines = ["milk"])])
desktop_env(name = "pad", capture = ":app", tasks = [":milk"])
`})
	a.run("build", "//:pad")
	result := a.try("task", "try", "agentpack-bin/pad", "--headless")
	assert.Equal(t, 1, result.Status)
	assert.Contains(t, result.Stderr, `"no-such-pad" is not on PATH; install it (on Ubuntu: apt install pad)`)
}

// coloursIn counts the colours in the top left corner of a screenshot, and in all of it.
func coloursIn(t *testing.T, file string) (corner, all int) {
	picture, err := png.Decode(strings.NewReader(testkit.ReadFile(t, file)))
	require.NoError(t, err)
	require.Equal(t, "(1280,800)", picture.Bounds().Max.String())
	count := func(width, height int) int {
		seen := map[any]bool{}
		for i := range width * height {
			seen[picture.At(i%width, i/width)] = true
		}
		return len(seen)
	}
	return count(100, 100), count(1280, 800)
}

func TestAFailingScriptKeepsItsCheckpointsAndLeavesAScreenshot(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	display := testkit.StartDisplay(t)
	a.env = append(a.env, "DISPLAY="+display.Name)
	testkit.Start(t, display.Command("xev", "-name", "My bank", "-geometry", "200x200+0+0"))
	display.Focus("My bank")
	a.write(map[string]string{"fails.sh": "set -e\n" + addLine("milk") +
		"checkpoint add-milk\nxdotool getactivewindow windowmove 400 200\ncheckpoint add-milk\n"})

	result := a.try(recordMousepad("--home", "start", "--script", "fails.sh")...)
	assert.Equal(t, 1, result.Status)
	for _, words := range []string{`a checkpoint "add-milk" already`, "fails.sh failed", "Screenshot: recording/failure.png", "[recording-cut-short]"} {
		assert.Contains(t, result.Stderr, words)
	}
	_, checkpoints := a.recording()
	assert.Equal(t, []string{"baseline", "add-milk"}, checkpoints)
	corner, all := coloursIn(t, a.path("recording/failure.png"))
	assert.Equal(t, 1, corner, "the other program's window is hidden")
	assert.Greater(t, all, 20, "Mousepad's window is shown")

	a.run("capture", "import", "recording", "//envs:mousepad", "--package", "mousepad", "--prompt", "add-milk="+prompt)
	assert.Equal(t, "eggs\nbread\nmilk\n", testkit.ReadFile(t, a.path("envs/mousepad/solutions/add-milk/"+todo)))
}
