package harbor_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func checkAnswersAndProgress(t *testing.T) {
	w := trialsWorkspace(t, `
desktop_task(name = "right", prompt = "In Mousepad, how many things are on my list?", checks = [check.answer(2)])
desktop_task(name = "wrong", prompt = "In Mousepad, count the lines of my list.", checks = [check.answer(2)])
desktop_task(name = "fax", prompt = "In Mousepad, fax my list.", infeasible = True)
desktop_task(name = "half", prompt = "In Mousepad, add milk and tea.", files = {"both.txt": "Documents/todo.txt"})
desktop_env(name = "quiz", env_name = "quiz", capture = "//envs:mousepad_app", tasks = [":right", ":wrong", ":fax", ":half"], ready_timeout = 300)
harbor_dataset(name = "dataset", envs = [":quiz"], base_image = BASE, reward = "progress")`)
	w.Write(map[string]string{"both.txt": "eggs\nbread\nmilk\ntea\n"})
	dataset := buildDataset(t, w)
	prebuild(t, dataset)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	expect := func(name string, want map[string]float64, plays map[string][]action, options ...string) {
		jobs.Go(func() {
			t.Run(name, func(t *testing.T) {
				done := runHarbor(t, dataset, plays, options...)
				if assert.Equal(t, want, done.rewards, done.logs) && plays != nil {
					checkReview(t, dataset, filepath.Dir(done.folders["quiz/half"]))
				}
			})
		})
	}
	expect("the oracle answers", map[string]float64{"quiz/right": 1, "quiz/fax": 1}, nil, "-a", "oracle", "-i", "quiz--right", "-i", "quiz--fax")
	expect("nop does not refuse", map[string]float64{"quiz/fax": 0}, nil, "-a", "nop", "-i", "quiz--fax")
	expect("the model", map[string]float64{"quiz/right": 1, "quiz/wrong": 0, "quiz/half": 0.5}, map[string][]action{
		"how many":  {{"say": "Eggs and bread.\nANSWER: 2.0"}},
		"count the": {{"say": "ANSWER: 2 or 3"}},
		"milk and":  {click(512, 450), press("ctrl+End"), typing("milk\n"), press("ctrl+s")},
	}, "-a", "computer-1", "-m", "anthropic/claude-sonnet-4-6", "--base-url", "http://127.0.0.1:8765", "-x", "quiz--fax")
}

// checkReview grades the model's job again, and opens its pages.
func checkReview(t *testing.T, dataset, job string) {
	assert.Equal(t, "3 trials: 0 changed, 0 with an error\n", testkit.Run(t, testkit.Agentpack(t, "task", "grade", dataset, "--job", job)).Stdout)
	pages := t.TempDir()
	testkit.Run(t, testkit.Agentpack(t, "review", dataset, "--job", job, "--out", pages))
	browser := testkit.StartBrowser(t)
	browser.Open("file://" + pages + "/index.html")
	browser.Enter("select[name=outcome]", "solved by nobody")
	assert.Equal(t, "quiz/half|quiz/wrong", browser.Text("#tasks a"))
	browser.Follow("#tasks a")
	browser.Follow("#rollouts a")
	assert.Equal(t, "Reward 0.5, progress 50%.", browser.Text("#reward"))
	assert.Equal(t, `Documents/todo.txt|line 4|"tea"|nothing`, browser.Text(".differences td"))
	assert.Equal(t, "1024", browser.Eval("document.getElementById('screenshot').naturalWidth"))
	browser.Shoot("rollout")
	assert.Empty(t, browser.Errors)
}

// manifest is a dataset.toml and the tasks beside it, as Harbor's own code reads and hashes them.
type manifest struct {
	Listed map[string]string
	Tasks  map[string]struct {
		Digest   string
		Metadata map[string]string
		Memory   int
	}
}

func TestSplitsAreDatasetsThatHarborWouldPublish(t *testing.T) {
	t.Parallel()
	const note = "\"quoted\"\n[agent]"
	build := func(tasks int) map[string]manifest {
		w := testkit.NewWorkspace(t, map[string]string{"home/Documents/a.txt": "a\n", "BUILD": loadRules + fmt.Sprintf(`
NAMES = ["task-%%d" %% i for i in range(%d)]
[desktop_task(name = name, prompt = "In sketch, count.", checks = [check.answer(1)], metadata = {"a note": %q}) for name in NAMES]
desktop_app(name = "app", package = "sketch", command = ["sketch"], window_class = "Sketch", home = glob(["home/**"]), strip_prefix = "home")
desktop_env(name = "sketch", capture = ":app", tasks = NAMES)
harbor_dataset(name = "dataset", envs = [":sketch"], organization = "acme", splits = {"train": 75, "test": 25}, images = "registry.example.com/team")
`, tasks, note)})
		dataset := buildDataset(t, w)
		graded := testkit.Run(t, w.Agentpack("task", "grade", dataset, "--task", "task-3", "--home", "home", "--answer", "1.0"))
		assert.Contains(t, graded.Stdout, "scores 1")
		read := testkit.Run(t, isolated("--net", testkit.Peer(t, "harbor/bin/python"), "-B", testkit.Path("e2e/harbor/testdata/manifests.py"), dataset))
		var manifests map[string]manifest
		require.NoError(t, json.Unmarshal([]byte(read.Stdout), &manifests))
		return manifests
	}
	few := build(20)
	more := build(100)
	require.Len(t, more, 2)
	assert.InDelta(t, 25, len(more["acme/dataset-test"].Tasks), 12)
	assert.Equal(t, 100, len(more["acme/dataset-test"].Tasks)+len(more["acme/dataset-train"].Tasks))
	for name, split := range more {
		assert.Subset(t, split.Listed, few[name].Listed, "a new task moves no other, and changes none")
		assert.Len(t, split.Listed, len(split.Tasks))
		for task, read := range split.Tasks {
			assert.Equal(t, read.Digest, split.Listed[task], task)
			assert.Equal(t, map[string]string{"environment": "sketch", "a note": note}, read.Metadata)
			assert.Equal(t, 4096, read.Memory)
		}
	}
}
