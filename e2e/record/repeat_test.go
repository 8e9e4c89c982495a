package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestASecondRunThatFailsKeepsTheFirstAndItsRepeats(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	a.write(map[string]string{"record.sh": `set -e
echo "milk $$" >>~/` + todo + `
checkpoint add-milk
echo tea >>~/` + todo + `
mkdir only-once
checkpoint add-tea
`})
	recorded := a.run(recordMousepad("--home", "start", "--headless", "--script", "record.sh")...)
	assert.Regexp(t, `(?s)only-once.*did not repeat "add-tea".*\[repeat-failed\]`, recorded.Stderr)
	_, checkpoints := a.recording()
	assert.Equal(t, []string{"baseline", "add-milk", "add-tea", "repeat-add-milk", "stop", "exit"}, checkpoints)

	a.run("capture", "import", "recording", "//pad", "--package", "mousepad", "--prompt", "add-milk="+prompt)
	a.run("build", "//pad")
	a.write(map[string]string{"other/" + todo: "eggs\nbread\nmilk 1\n"})
	assert.Equal(t, 1, score(t, a.run("--json", "task", "grade", "agentpack-bin/pad/pad", "--task", "add-milk", "--home", "other").Stdout))

	// The last checkpoint is still the end of the first run.
	a.run("capture", "export", "recording", "ended", "--package", "mousepad", "--seed-checkpoint", "exit")
	assert.Equal(t, testkit.ReadFile(t, a.path("pad/solutions/add-tea/"+todo)), testkit.ReadFile(t, a.path("ended/envs/mousepad/seed/"+todo)))
}
