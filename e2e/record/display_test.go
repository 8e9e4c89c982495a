package record_test

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// Each run has a network namespace of its own and shares /tmp, as tests in Bazel's sandbox may.
func TestTwoHeadlessRunsDoNotShareADisplay(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	unshare := testkit.Program(t, "unshare")
	if exec.Command(unshare, "--map-root-user", "--net", "true").Run() != nil {
		testkit.Missing(t, "user namespaces")
	}
	var numbers []string
	var recorders []*running
	for _, output := range []string{"first", "second"} {
		cmd := a.command("capture", "record", "--executable", "mousepad", "--headless", "--output", output)
		cmd.Path, cmd.Args = unshare, append([]string{unshare, "--map-root-user", "--net"}, cmd.Args...)
		recorder := a.startCommand(cmd)
		numbers = append(numbers, regexp.MustCompile(`\d+$`).FindString(recorder.awaitLine("is open on the display")))
		recorders = append(recorders, recorder)
	}
	assert.NotEqual(t, numbers[0], numbers[1])
	for i, recorder := range recorders {
		assert.FileExists(t, "/tmp/.X"+numbers[i]+"-lock")
		recorder.send("stop")
		require.Zero(t, recorder.status())
		assert.NoFileExists(t, "/tmp/.X"+numbers[i]+"-lock")
	}
}
