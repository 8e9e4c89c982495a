package harbor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// The mock model only types into the window that is open, so it earns 1 only from the variant's own file and command.
func TestAVariantWithItsOwnStart(t *testing.T) {
	if !testkit.IsLongRun() {
		t.Skip("it builds an image of its own; set AGENTPACK_LONG_TESTS=1")
	}
	t.Parallel()
	needBase(t)
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": loadRules + fmt.Sprintf("BASE = %q", baseImage) + `
desktop_env(name = "lists", env_name = "lists", capture = "//training:mousepad_app", tasks = ["//training:total"], ready_timeout = 300, settle_timeout = 2)
harbor_dataset(name = "dataset", envs = [":lists"], base_image = BASE, images = "localhost/team")
harbor_dataset(name = "unbuilt", envs = [":lists"], base_image = BASE)
`}).CopyExamples("training")
	makePublic(t, w, "training")
	dataset := buildDataset(t, w)
	pushImages(t, dataset)
	prompt := strings.TrimSpace(testkit.ReadFile(t, dataset, "lists--total-1/instruction.md"))
	plays := map[string][]action{prompt: {click(500, 600), press("ctrl+End"), typing("total 25"), press("ctrl+s")}}
	done := runHarbor(t, dataset, plays, "-a", "computer-1", "-m", "anthropic/claude-sonnet-4-6", "--base-url", "http://127.0.0.1:8765")
	require.Equal(t, map[string]float64{"lists/total-1": 1, "lists/total-2": 0}, done.rewards, done.logs)

	testkit.Run(t, w.Agentpack("build", "//:unbuilt"))
	unbuilt := w.Path("agentpack-bin/unbuilt")
	prebuild(t, unbuilt)
	done = runHarbor(t, unbuilt, plays, "-a", "computer-1", "-m", "anthropic/claude-sonnet-4-6", "--base-url", "http://127.0.0.1:8765")
	require.Equal(t, map[string]float64{"lists/total-1": 1, "lists/total-2": 0}, done.rewards, done.logs)
}
