package x11

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestStopEndsOurProcessesAndNoOthers(t *testing.T) {
	stranger := exec.Command("sleep", "600")
	testkit.Start(t, stranger)
	f := newFamily()
	start := func(r role, script string) *child {
		cmd := exec.Command("sh", "-c", script)
		cmd.Env = os.Environ()
		started, err := f.start(r, cmd)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, f.stop(r)) })
		return started
	}
	display := start(roleDisplay, "exec sleep 600")
	// One orphan calls setsid, and the other clears its environment.
	<-start(roleApp, "(setsid sleep 601 &); (env -i sleep 602 &)").exited

	var orphans []process
	testkit.WaitFor(t, "both orphans", func() bool {
		f.refresh()
		orphans = slices.DeleteFunc(f.members(roleApp), func(p process) bool { return p.words("cmdline")[0] != "sleep" })
		return len(orphans) == 2
	})
	require.NoError(t, f.stop(roleApp))
	for _, orphan := range orphans {
		_, alive := findProcess(orphan.pid)
		assert.False(t, alive)
	}
	_, alive := findProcess(stranger.Process.Pid)
	assert.True(t, alive)
	assert.False(t, display.hasExited())
}

func TestLastWordsMayArriveAfterTheExit(t *testing.T) {
	cmd := exec.Command("sh", "-c", "(sleep 0.05; echo no such file >&2) & exit 2")
	cmd.Env = os.Environ()
	started, err := newFamily().start(roleApp, cmd)
	require.NoError(t, err)
	<-started.exited
	assert.Equal(t, "; it wrote:\nno such file", started.stderrNote())
}
