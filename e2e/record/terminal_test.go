package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestAClockModesAndLinksGoFromARecordingToATest(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "xterm")
	a := newAuthor(t)
	const script = `set -eu
await-window
xdotool type 'cd ~/Documents; chmod 700 todo.txt; ln -s ~/Documents/todo.txt ~/Desktop/list; date "+created %F" >day.txt'
await-change ~/Documents/day.txt xdotool key Return
checkpoint tidy
`
	a.write(map[string]string{"tidy.sh": script})
	a.run("capture", "record", "--executable", "xterm", "--home", "start", "--headless", "--script", "tidy.sh", "--clock", "2021-05-04 08:00", "--output", "recording")
	a.run("capture", "import", "recording", "//term", "--package", "xterm", "--prompt", "tidy=In xterm, tidy up.")
	build := testkit.ReadFile(t, a.path("term/BUILD.bazel"))
	for _, line := range []string{`clock = "2021-05-04 08:00:00"`, `"Documents/todo.txt": "0700"`, `"Desktop/list": "~/Documents/todo.txt"`} {
		assert.Contains(t, build, line)
	}
	assert.Equal(t, "created 2021-05-04\n", testkit.ReadFile(t, a.path("term/solutions/tidy/Documents/day.txt")))

	a.write(map[string]string{"term/tidy.sh": script, "term/BUILD.bazel": `load("@rules_agentpack//rules:defs.bzl", "desktop_test")
` + build + `desktop_test(name = "test", env = ":term", scripts = {"tidy.sh": "tidy"})
`})
	a.run("test", "//term:test")
}
