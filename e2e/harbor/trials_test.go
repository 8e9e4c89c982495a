package harbor_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// job is the outcome of one `harbor run`, by the names of its tasks.
type job struct {
	rewards map[string]float64
	folders map[string]string
	logs    string
}

// runHarbor runs a dataset in a network namespace that has only the mock model. plays is for that model, or for the shell agent.
func runHarbor(t *testing.T, dataset string, plays any, options ...string) job {
	t.Helper()
	testkit.Program(t, "bwrap")
	testkit.Program(t, "ip")
	home, testdata := t.TempDir(), testkit.Path("e2e/harbor/testdata")
	encoded, err := json.Marshal(plays)
	require.NoError(t, err)
	cmd := isolated(append([]string{
		"--net", testkit.Peer(t, "harbor/bin/python"), testdata + "/with_mock_model.py", testkit.Peer(t, "harbor/bin/harbor"),
		"run", "-p", dataset, "-e", "bubblewrap_backend:Bubblewrap", "-o", home + "/jobs", "-q", "-y",
	}, options...)...)
	cmd.Dir = home
	cmd.Env = append(cmd.Env, "HOME="+home, "PYTHONPATH="+testdata, "PYTHONPYCACHEPREFIX="+testkit.Path(".build/pycache"), "PLAYS="+string(encoded),
		"HARBOR_TELEMETRY=0", "LITELLM_LOCAL_MODEL_COST_MAP=True", "ANTHROPIC_API_KEY=mock")
	testkit.Run(t, cmd)

	done := job{rewards: map[string]float64{}, folders: map[string]string{}}
	for _, path := range glob(t, home, "jobs/*/*/result.json") {
		var result struct {
			Task      string          `json:"task_name"`
			Exception json.RawMessage `json:"exception_info"`
			Verifier  struct {
				Rewards map[string]float64 `json:"rewards"`
			} `json:"verifier_result"`
		}
		require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, path)), &result))
		folder := filepath.Dir(path)
		for _, name := range []string{"trial.log", "agent/oracle.txt", "agent/shell.txt", "verifier/test-stdout.txt"} {
			log, _ := os.ReadFile(filepath.Join(folder, name))
			done.logs += fmt.Sprintf("== %s: %s\n%s", result.Task, name, log)
		}
		require.JSONEq(t, "null", string(result.Exception), done.logs)
		require.Contains(t, result.Verifier.Rewards, "reward", done.logs)
		done.rewards[result.Task], done.folders[result.Task] = result.Verifier.Rewards["reward"], folder
	}
	return done
}

// prebuild leaves the layers of every image in the storage, since Harbor gets no network. It returns the ids of the agents' images.
func prebuild(t *testing.T, dataset string) (ids []string) {
	t.Helper()
	for _, context := range glob(t, dataset, "*/environment") {
		ids = append(ids, buildImage(t, context))
		buildImage(t, filepath.Join(context, "../tests"))
	}
	return ids
}

type action map[string]any

func click(x, y int) action     { return action{"action": "left_click", "coordinate": []int{x, y}} }
func press(keys string) action  { return action{"action": "key", "text": keys} }
func typing(text string) action { return action{"action": "type", "text": text} }

// checkAgents runs Harbor's own agents on all tasks. edits has the actions for each prompt, short of saving.
func checkAgents(t *testing.T, dataset string, tasks []string, edits map[string][]action) {
	saved := map[string][]action{}
	for prompt, actions := range edits {
		saved[prompt] = append(slices.Clone(actions), press("ctrl+s"))
	}
	computer := []string{"-a", "computer-1", "-m", "anthropic/claude-sonnet-4-6", "--base-url", "http://127.0.0.1:8765"}
	// The jobs mostly wait, so they all run at once, whatever the number of processors.
	var jobs sync.WaitGroup
	defer jobs.Wait()
	for name, trial := range map[string]struct {
		options []string
		plays   map[string][]action
		reward  float64
	}{
		"the oracle earns 1":                 {[]string{"-a", "oracle"}, nil, 1},
		"nop earns 0":                        {[]string{"-a", "nop"}, nil, 0},
		"computer-1 earns 1":                 {computer, saved, 1},
		"computer-1 earns 0 unless it saves": {computer, edits, 0},
	} {
		check := func(t *testing.T) {
			want := map[string]float64{}
			for _, task := range tasks {
				want[task] = trial.reward
			}
			done := runHarbor(t, dataset, trial.plays, trial.options...)
			require.Equal(t, want, done.rewards, done.logs)
			if trial.plays != nil {
				assert.Regexp(t, `^(?s)RIFF.{1,4}WEBP`, testkit.ReadFile(t, glob(t, done.folders[tasks[0]], "agent/*.webp")[0]))
			}
		}
		jobs.Go(func() { t.Run(name, check) })
	}
}

func TestMousepad(t *testing.T) {
	t.Parallel()
	needBase(t)
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": loadRules + fmt.Sprintf(`
desktop_env(name = "mousepad", capture = "//envs:mousepad_app", tasks = ["//envs:add-milk", "//envs:swap-bread"], settle_timeout = 5)
harbor_dataset(name = "dataset", envs = [":mousepad"], base_image = %q)`, baseImage)}).CopyExamples("envs")
	makePublic(t, w, "envs")
	dataset := buildDataset(t, w)
	images := prebuild(t, dataset)
	require.Equal(t, []string{images[0], images[0]}, images, "the tasks share an image")

	checkAgents(t, dataset, []string{"mousepad/add-milk", "mousepad/swap-bread"}, map[string][]action{
		"add milk": {click(512, 450), press("ctrl+End"), typing("milk\n")},
		"fraîche":  {click(512, 450), press("ctrl+a"), typing("eggs\ncrème fraîche\n")},
	})

	t.Run("a wrong window class fails the start, which says why", func(t *testing.T) {
		said := inImage(t, images[0], `sed -i -E 's/("window_class": )"[^"]*"/\1"Other"/; s/("ready": )[0-9]+/\11/' /opt/agentpack/app.json
python3 /opt/agentpack/desktop.py start 2>&1 || echo failed`)
		assert.Regexp(t, `(?s)^Waited 1 s for a window of the class 'Other'.*failed\n$`, said)
	})

	t.Run("a late save counts, and a shell reaches neither the answer nor the reward", func(t *testing.T) {
		done := runHarbor(t, dataset, map[string]string{
			"add milk": `dconf read /org/xfce/mousepad/preferences/view/word-wrap
(sleep 4; echo milk >>Documents/todo.txt; chmod 0 Documents/todo.txt) >/dev/null 2>&1 &`,
			"fraîche": `id -un; echo "found: $(grep -rls 'me fra' /opt /home /tmp /var/lib/agentpack /logs/verifier /tests /solution)."
ls -d /tests /solution; touch /opt/agentpack/desktop.py /var/lib/agentpack/home.tar
echo '{"reward": 1}' >/logs/verifier/reward.json; ln -sf /tests/verify.py Documents/todo.txt`,
		}, "-a", "shell_agent:Shell")
		require.Equal(t, map[string]float64{"mousepad/add-milk": 1, "mousepad/swap-bread": 0}, done.rewards, done.logs)
		assert.Equal(t, "true\n", testkit.ReadFile(t, done.folders["mousepad/add-milk"], "agent/shell.txt"))
		assert.Regexp(t, `(?s)^user\nfound: \.\n.*/tests.: No such.*/solution.: No such.*desktop.py.: Permission denied.*home.tar.: Permission denied`,
			testkit.ReadFile(t, done.folders["mousepad/swap-bread"], "agent/shell.txt"))
	})
}

// Calc's image is made from a lock of the real archive, so this tries that at full size too.
func TestCalc(t *testing.T) {
	needSlow(t)
	t.Parallel()
	needBase(t)
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": loadRules + fmt.Sprintf(`
desktop_task(name = "fix-quantity", prompt = "In LibreOffice Calc, set the quantity of order SO-2417 to 36 and save.",
    solution = ["apps/calc-solved/Documents/orders.xlsx"], strip_prefix = "apps/calc-solved",
    checks = [check.text_equals("Documents/orders.xlsx", value = "36", pointer = "/entries/[name=xl~1worksheets~1sheet1.xml]/view/root/" +
        "children/[name=sheetData]/children/[name=row][@r=118]/children/[name=c][@r=F118]/children/[name=v]")])
desktop_env(name = "calc", env_name = "calc", capture = "//apps/calc:calc_app", tasks = [":fix-quantity"], settle_timeout = 5)
harbor_dataset(name = "dataset", envs = [":calc"], base_image = %q, package_lock = "packages.lock.json")`, baseImage),
		"apps/calc-solved/Documents/orders.xlsx": testkit.ReadFile(t, testkit.Path("examples/apps/calc/solutions/fix-quantity/Documents/orders.xlsx")),
		"packages.lock.json":                     "", "base.list": inImage(t, baseImage, "cat /etc/apt/sources.list"),
	}).CopyExamples("apps/calc")
	testkit.Run(t, w.Agentpack("packages", "lock", "//:dataset", "--sources", "base.list"))
	dataset := buildDataset(t, w)
	prebuild(t, dataset)

	checkAgents(t, dataset, []string{"calc/fix-quantity"}, map[string][]action{
		// The click lands in the Name Box.
		"SO-2417": {click(60, 147), press("ctrl+a"), typing("F118\n"), typing("36\n")},
	})
}

func TestTheOracleOfAPrivateRecording(t *testing.T) {
	needSlow(t)
	t.Parallel()
	needBase(t)
	w := testkit.NewWorkspace(t, map[string]string{"watered/Documents/note.txt": "watered\n", "BUILD": loadRules + recordedTargets + fmt.Sprintf(
		`harbor_dataset(name = "dataset", envs = [":recorded"], base_image = %q, network_mode = "no-network")`, baseImage)})
	copyRecording(t, w)
	dataset := buildDataset(t, w)
	// The build prints this step.
	testkit.Run(t, exec.Command("chmod", "-R", "go+rX", dataset+"/recorded--water/solution"))
	prebuild(t, dataset)
	done := runHarbor(t, dataset, nil, "-a", "oracle")
	require.Equal(t, map[string]float64{"recorded/water": 1}, done.rewards, done.logs)
}

func needSlow(t *testing.T) {
	t.Helper()
	if os.Getenv("AGENTPACK_SLOW_TESTS") == "" {
		t.Skip("it takes minutes; run: AGENTPACK_SLOW_TESTS=1 tools/test ./e2e/harbor")
	}
}
