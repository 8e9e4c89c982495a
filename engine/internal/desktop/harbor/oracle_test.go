package harbor_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestADatasetWhoseOracleWouldFailIsRefused(t *testing.T) {
	const list = "~/Documents/list.txt"
	recording := capturetest.New().Write(list, "a\nb\nc\n").Select(list)
	recording.Checkpoint("seed").Checkpoint("first").Write(list, "a\nmilk\nc\n").Checkpoint("second").Write(list, "a\nmilk\nc\ntea\n")
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": `
load("@rules_agentpack//rules:defs.bzl", "desktop_capture", "desktop_env", "desktop_task", "harbor_dataset")
desktop_capture(name = "capture", srcs = glob(["recording/**"]))
[desktop_task(name = name, prompt = "In sketch, edit.", allow = ["solution-holds-earlier-work"]) for name in ["first", "second"]]
desktop_env(name = "env", capture = ":capture", tasks = [":first", ":second"])
harbor_dataset(name = "dataset", envs = [":env"])
harbor_dataset(name = "allowed", envs = [":env"], allow = ["oracle-fails"])
`})
	require.NoError(t, os.CopyFS(w.Path("recording"), os.DirFS(recording.Save(t))))
	refused := testkit.Try(t, w.Agentpack("build", "//:dataset"))
	assert.Equal(t, 1, refused.Status)
	assert.Regexp(t, `sketch/second.*\[oracle-fails\]`, refused.Stderr)
	assert.NotContains(t, refused.Stderr, "sketch/first")
	testkit.Run(t, w.Agentpack("build", "//:allowed"))
}
