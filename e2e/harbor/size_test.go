package harbor_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const seedBytes = 20_000_000

// largeSeedWorkspace has a dataset of many tasks on one large seed.
func largeSeedWorkspace(t *testing.T, tasks int, attributes string) *testkit.Workspace {
	t.Helper()
	film := make([]byte, seedBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(film)
	files := map[string]string{"home/Documents/film.bin": string(film), "home/Documents/a.txt": "empty\n", "BUILD": loadRules + fmt.Sprintf(`
NAMES = ["task-%%d" %% i for i in range(%d)]
[desktop_task(name = name, prompt = "In sketch, write %%s." %% name, solution = [name + "/Documents/a.txt"], strip_prefix = name) for name in NAMES]
desktop_app(name = "app", package = "sketch", command = ["sketch"], window_class = "Sketch", home = glob(["home/**"]), strip_prefix = "home")
desktop_env(name = "sketch", capture = ":app", tasks = NAMES)
harbor_dataset(name = "dataset", envs = [":sketch"], %s)
`, tasks, attributes)}
	for i := range tasks {
		files[fmt.Sprintf("task-%d/Documents/a.txt", i)] = fmt.Sprintf("task-%d\n", i)
	}
	return testkit.NewWorkspace(t, files)
}

// diskUsage is what du counts with these options, in bytes.
func diskUsage(t *testing.T, arguments ...string) int {
	t.Helper()
	words := strings.Fields(testkit.Run(t, exec.Command("du", append([]string{"-sc", "--block-size=1"}, arguments...)...)).Stdout)
	total, err := strconv.Atoi(words[len(words)-2])
	require.NoError(t, err)
	return total
}

func TestAThousandTasksOnAPrebuiltImage(t *testing.T) {
	t.Parallel()
	w := largeSeedWorkspace(t, 1000, `images = "registry.example.com/team/"`)
	dataset := buildDataset(t, w)
	used := diskUsage(t, "--count-links", dataset+"/")
	t.Logf("the dataset takes %d bytes", used)
	assert.Less(t, used, 80_000_000)

	var config struct {
		Environment struct {
			Image string `toml:"docker_image"`
		}
	}
	_, err := toml.DecodeFile(dataset+"/sketch--task-999/task.toml", &config)
	require.NoError(t, err)
	digest := strings.TrimSpace(testkit.Run(t, testkit.Agentpack(t, "digest", dataset+"/images/sketch")).Stdout)
	assert.Equal(t, "registry.example.com/team/sketch:"+strings.TrimPrefix(digest, "sha256:"), config.Environment.Image)
}

func TestTasksShareTheirContextOnTheDisk(t *testing.T) {
	t.Parallel()
	const tasks = 8
	w := largeSeedWorkspace(t, tasks, "")
	built := testkit.Run(t, w.Agentpack("build", "//:dataset"))
	dataset := w.Path("agentpack-bin/dataset")
	assert.Less(t, diskUsage(t, dataset+"/"), 2*seedBytes)

	var report struct {
		Upload int `json:"upload_bytes"`
	}
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, dataset+".report.json")), &report))
	assert.InEpsilon(t, diskUsage(t, append([]string{"--count-links", "--apparent-size"}, glob(t, dataset, "*/environment")...)...), report.Upload, 0.01)
	assert.Regexp(t, `A hosted back end uploads 1\d\d MB`, built.Stdout+built.Stderr)

	require.NoError(t, os.RemoveAll(dataset))
	testkit.Run(t, w.Agentpack("build", "//:dataset", "--out", "dist"))
	assert.Less(t, diskUsage(t, dataset+"/"), 2*seedBytes, "as the cache restores it")
	assert.Less(t, diskUsage(t, w.Path("dist")), 2*seedBytes)
}
