package task_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestADatasetHoldsALargeSeedOnceAndStillGradesItByMeaning(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	seed := map[string]string{"Documents/a.txt": "empty\n"}
	for i := range 500 {
		seed[fmt.Sprintf("Documents/notes/%d.txt", i)] = fmt.Sprintln(random.Perm(200))
	}
	w := testkit.NewWorkspace(t, map[string]string{"done/Documents/a.txt": "done\n", "BUILD": `
load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "desktop_task", "harbor_dataset")
desktop_app(name = "app", package = "sketch", command = ["sketch"], window_class = "Sketch", home = glob(["home/**"]), strip_prefix = "home")
desktop_task(name = "write", prompt = "In sketch, write done.", solution = ["done/Documents/a.txt"], strip_prefix = "done")
desktop_env(name = "sketch", capture = ":app", tasks = [":write"])
harbor_dataset(name = "plain", envs = [":sketch"])
harbor_dataset(name = "prebuilt", envs = [":sketch"], images = "registry.example.com/team")
`})
	testkit.WriteFiles(t, w.Path("home"), seed)
	testkit.Run(t, w.Agentpack("build", "//..."))

	right := maps.Clone(seed)
	right["Documents/a.txt"] = "done"
	right["Documents/notes/7.txt"] = strings.ReplaceAll(seed["Documents/notes/7.txt"], "\n", "\r\n")
	testkit.WriteFiles(t, w.Path("right"), right)
	right["Documents/notes/7.txt"] = "lost\n"
	testkit.WriteFiles(t, w.Path("wrong"), right)
	for _, dataset := range []string{"agentpack-bin/plain", "agentpack-bin/prebuilt"} {
		assert.Less(t, len(testkit.ReadFile(t, w.Path(dataset, "sketch--write/tests/verify.py"))), 20_000)
		assert.Contains(t, testkit.Run(t, w.Agentpack("task", "grade", dataset, "--home", "right")).Stdout, "scores 1")
		assert.Contains(t, testkit.Try(t, w.Agentpack("task", "grade", dataset, "--home", "wrong")).Stdout, "Documents/notes/7.txt, line 1")
	}

	require.NoError(t, os.RemoveAll(w.Path("agentpack-bin/prebuilt/images")))
	refused := testkit.Try(t, w.Agentpack("task", "grade", "agentpack-bin/prebuilt", "--home", "right"))
	assert.Contains(t, refused.Stderr, "grade it within its whole dataset")
}
