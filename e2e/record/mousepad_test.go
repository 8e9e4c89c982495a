package record_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func addLine(line string) string {
	return "await-window todo.txt\nxdotool key ctrl+End type " + line + "\nxdotool key Return\nawait-change ~/" + todo + " xdotool key ctrl+s\n"
}

const (
	quit     = "xdotool key ctrl+q\nawait-no-window\n"
	wordWrap = "/org/xfce/mousepad/preferences/view/word-wrap"
)

func filesBelow(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = testkit.ReadFile(t, dir, path)
		}
		return err
	}))
	return files
}

func score(t *testing.T, stdout string) int {
	var grade struct{ Score *int }
	require.NoError(t, json.Unmarshal([]byte(stdout), &grade), stdout)
	require.NotNil(t, grade.Score, stdout)
	return *grade.Score
}

func TestFromAnInstalledApplicationToAGrade(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	testkit.WriteFiles(t, a.home, map[string]string{"diary.txt": "private"})
	a.write(map[string]string{
		"start/.config/Mousepad/last.conf": "[last]\nfolder=/home/user/Documents\n",
		// The first run leaves settings, which the seed then has.
		"record.sh": "set -e\ngrep -q \"$HOME/Documents\" ~/.config/Mousepad/last.conf\nawait-window todo.txt\n" +
			"dconf write " + wordWrap + " true\n" + quit + "checkpoint seed\nrewind\n" +
			addLine("milk") + "checkpoint add-milk\nrewind\n" + addLine("silk") + "checkpoint near-add-milk\n",
		// As an editor on Windows saves it.
		"right.sh": "\uFEFF" + strings.ReplaceAll("#!/bin/sh\nset -e\ndconf read "+wordWrap+" | grep -q true\n"+
			addLine("milk")+quit, "\n", "\r\n"),
		"wrong.sh": "set -e\n" + addLine("milk") + "checkpoint halfway\nrewind\n" + addLine("cheese"),
	})

	a.run(recordMousepad("--home", "start", "--headless", "--script", "record.sh")...)
	recorded, checkpoints := a.recording()
	assert.Equal(t, []string{"baseline", "seed", "add-milk", "near-add-milk", "repeat-add-milk", "stop", "exit"}, checkpoints)
	assert.Equal(t, "agentpack-desktop", recorded.Provider.ID)
	assert.Equal(t, "mousepad", recorded.Result.Application.Package.Name)
	assert.Equal(t, "Mousepad", recorded.Result.Session.WindowMatch.Class)
	assert.True(t, recorded.Result.Session.Cleanup.Verified)
	assert.Equal(t, map[string]string{"diary.txt": "private"}, filesBelow(t, a.home), "the real home stays as it was")
	assert.NotContains(t, testkit.ReadFile(t, a.path("recording/capture.json")), "diary")

	importing := []string{"capture", "import", "recording", "//envs:mousepad", "--package", "mousepad", "--prompt", "add-milk=" + prompt}
	a.run(importing...)
	imported := filesBelow(t, a.path("envs"))
	assert.Equal(t, "eggs\nbread\nmilk\n", imported["mousepad/solutions/add-milk/"+todo])
	assert.Equal(t, "eggs\nbread\nsilk\n", imported["mousepad/cases/add-milk/wrong-add-milk/"+todo])
	assert.Equal(t, "eggs\nbread\nmilk\n", imported["mousepad/cases/add-milk/repeat-add-milk/"+todo])
	assert.Contains(t, imported["mousepad/home/.config/Mousepad/last.conf"], "/home/user/Documents")
	for name, content := range imported {
		assert.NotContains(t, content, a.temp, name)
	}
	assert.Equal(t, "nothing to change\n", a.run(importing...).Stdout)

	a.write(map[string]string{"BUILD.bazel": `load("@rules_agentpack//rules:defs.bzl", "desktop_capture", "desktop_env")
desktop_capture(name = "capture", srcs = glob(["recording/**"]), package = "mousepad", seed_checkpoint = "seed")
desktop_env(name = "recorded", capture = ":capture")
`})
	a.run("build", "//envs:mousepad", "//:recorded")

	t.Run("the recording and its imported form ship the same seed, packages and launch", func(t *testing.T) {
		fromRecording := filesBelow(t, a.path("agentpack-bin/recorded/envs/mousepad"))
		assert.Equal(t, "eggs\nbread\n", fromRecording["seed/"+todo])
		assert.Contains(t, fromRecording["app.json"], "word-wrap")
		assert.Contains(t, fromRecording["mousepad_app.py"], `"mousepad"`)
		assert.Equal(t, fromRecording, filesBelow(t, a.path("agentpack-bin/envs/mousepad/envs/mousepad")))
	})

	trying := []string{"--json", "task", "try", "agentpack-bin/envs/mousepad", "--task", "add-milk"}
	t.Run("the right edit scores 1", func(t *testing.T) {
		result := a.in(t).run(append(trying, "--headless", "--script", "right.sh")...)
		assert.Contains(t, result.Stderr, prompt)
		assert.Equal(t, 1, score(t, result.Stdout))
	})
	t.Run("a wrong edit scores 0", func(t *testing.T) {
		result := a.in(t).try(append(trying, "--headless", "--script", "wrong.sh")...)
		assert.Contains(t, result.Stderr, "checkpoint halfway: score 1")
		assert.Equal(t, 0, score(t, result.Stdout))
		assert.Equal(t, 1, result.Status)
	})
	t.Run("without a script, closing the window grades", func(t *testing.T) {
		display := testkit.StartDisplay(t)
		trial := a.in(t, "DISPLAY="+display.Name).start(trying...)
		require.NoError(t, trial.stdin.Close())
		trial.awaitLine("Close the application's window")
		display.Focus("todo.txt")
		testkit.Run(t, display.Command("xdotool", "key", "ctrl+End", "type", "milk"))
		testkit.Run(t, display.Command("xdotool", "key", "ctrl+s", "ctrl+q"))
		assert.Zero(t, trial.status())
		assert.Equal(t, 1, score(t, trial.stdout.String()))
	})
}

// The import in docs/recording.md sets one key, without which Mousepad would show only an offer to restore the edit.
func TestAnImportedApplicationIsReadyAfterAResetWithUnsavedWork(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	a.run("capture", "import", testkit.Path("engine/internal/desktop/capture/testdata/mousepad-capture"), "//envs:mousepad", "--shareable",
		"--dconf", "/org/xfce/mousepad/preferences/file/session-restore='never'")
	a.run("build", "//envs:mousepad")
	display := testkit.StartDisplay(t)
	app := testkit.ServeBundle(t, a.path("agentpack-bin/envs/mousepad"), display)
	app.WaitReady()
	display.Focus("todo.txt")
	testkit.Run(t, display.Command("xdotool", "type", "milk"))
	display.Focus(`^\*.*todo.txt`)
	app.Call("data/reset", nil)
	app.WaitReady()
	display.Focus(`^[^*]*todo.txt`)
}

func TestRecordingARealHomeFromTypedCommands(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	display := testkit.StartDisplay(t)
	a.env = append(a.env, "DISPLAY="+display.Name)
	testkit.WriteFiles(t, a.home, map[string]string{todo: "eggs\nbread\n", "Templates/list.txt": "a template", "diary.txt": "private"})
	other := display.Command("xev", "-name", "My bank")
	testkit.Start(t, other)
	display.Focus("My bank")

	recorder := a.start(recordMousepad("--json", "--real-home", "--state-path", "~/Templates")...)
	recorder.awaitLine(`"event":"window_open"`)
	second := a.try("capture", "record", "--executable", "mousepad", "--output", "second")
	assert.Contains(t, second.Stderr, "is already open on the display")

	display.Focus("todo.txt")
	testkit.Run(t, display.Command("xdotool", "key", "ctrl+End", "type", "milk"))
	testkit.Run(t, display.Command("xdotool", "key", "ctrl+s"))
	testkit.WaitFor(t, "the save", func() bool {
		content, _ := os.ReadFile(filepath.Join(a.home, todo))
		return strings.Contains(string(content), "milk")
	})
	recorder.send("checkpoint Add milk")
	assert.Contains(t, recorder.awaitLine(`"name":"Add milk"`), `"changed":["`+todo)
	for _, line := range []string{"Add milk", "checkpoint exit", "rewind"} {
		recorder.send(line)
		recorder.awaitLine(`"event":"refused"`)
	}
	recorder.send("stop")
	require.Zero(t, recorder.status())

	recorded, checkpoints := a.recording()
	assert.Equal(t, []string{"baseline", "Add milk", "stop", "exit"}, checkpoints)
	assert.Equal(t, "stop_requested", recorded.Result.Session.EndReason)
	for name, content := range filesBelow(t, a.path("recording")) {
		assert.NotEqual(t, "private", content, name)
		assert.NotContains(t, content, "My bank", name)
	}
	info, err := os.Stat(a.path("recording"))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode().Perm())
	display.Focus("My bank")

	importing := []string{"capture", "import", "recording", "//envs:mousepad", "--package", "mousepad"}
	assert.Contains(t, a.try(importing...).Stderr, "--shareable")
	assert.NoFileExists(t, a.path("MODULE.bazel"))
	a.run(append(importing, "--shareable")...)
	assert.FileExists(t, a.path("envs/mousepad/home/Templates/list.txt"))
	assert.FileExists(t, a.path("envs/mousepad/solutions/add-milk/"+todo))
}
