package harbor_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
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
	late    []string // These tasks' agents ran out of time.
	logs    string
}

// runHarbor runs a dataset in a network namespace that has only the mock model. plays is for that model, or for the shell agent.
func runHarbor(t *testing.T, dataset string, plays any, options ...string) job {
	t.Helper()
	return harborJob(t, plays, append([]string{"run", "-p", dataset, "-q", "-y"}, options...)...)
}

// harborJob runs a command of Harbor that makes a job.
func harborJob(t *testing.T, plays any, arguments ...string) job {
	t.Helper()
	testkit.Program(t, "bwrap")
	testkit.Program(t, "ip")
	home, testdata := t.TempDir(), testkit.Path("e2e/harbor/testdata")
	encoded, err := json.Marshal(plays)
	require.NoError(t, err)
	harbor := []string{"--net", testkit.Peer(t, "harbor/bin/python"), testdata + "/with_mock_model.py", testkit.Peer(t, "harbor/bin/harbor")}
	cmd := isolated(slices.Concat(harbor, arguments, []string{"-e", "bubblewrap_backend:Bubblewrap", "-o", home + "/jobs"})...)
	cmd.Dir = home
	cmd.Env = append(cmd.Env, "HOME="+home, "PYTHONPATH="+testdata, "PYTHONPYCACHEPREFIX="+testkit.Path(".build/pycache"), "PLAYS="+string(encoded),
		"HARBOR_TELEMETRY=0", "LITELLM_LOCAL_MODEL_COST_MAP=True", "ANTHROPIC_API_KEY=mock")
	testkit.Run(t, cmd)

	done := job{rewards: map[string]float64{}, folders: map[string]string{}}
	for _, path := range glob(t, home, "jobs/*/*/result.json") {
		var result struct {
			Task      string         `json:"task_name"`
			Exception map[string]any `json:"exception_info"`
			Verifier  struct {
				Rewards map[string]float64 `json:"rewards"`
			} `json:"verifier_result"`
		}
		require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, path)), &result))
		folder := filepath.Dir(path)
		result.Task = strings.Replace(strings.TrimPrefix(result.Task, "local/"), "--", "/", 1)
		for _, name := range []string{"trial.log", "agent/oracle.txt", "agent/shell.txt", "verifier/test-stdout.txt"} {
			log, _ := os.ReadFile(filepath.Join(folder, name))
			done.logs += fmt.Sprintf("== %s: %s\n%s", result.Task, name, log)
		}
		if result.Exception["exception_type"] == "AgentTimeoutError" {
			done.late = append(done.late, result.Task)
		} else {
			require.Nil(t, result.Exception, done.logs)
		}
		require.Contains(t, result.Verifier.Rewards, "reward", done.logs)
		done.rewards[result.Task], done.folders[result.Task] = result.Verifier.Rewards["reward"], folder
	}
	return done
}

// layering is held while layers are made. Two builds at once would each make the layers that they share, and a later
// build could then follow the copy that lacks its own layers, and go to the network for them.
var layering sync.Mutex

// prebuild leaves the layers of every image in the storage, since Harbor gets no network. It returns
// the id of the image for each task's folder.
func prebuild(t *testing.T, dataset string) map[string]string {
	t.Helper()
	layering.Lock()
	defer layering.Unlock()
	ids := map[string]string{}
	for _, context := range glob(t, dataset, "*/environment") {
		ids[filepath.Base(filepath.Dir(context))] = buildImage(t, context)
	}
	return ids
}

// pushImages runs the dataset's own script. buildah stands in for docker, and the storage for the registry.
func pushImages(t *testing.T, dataset string) {
	t.Helper()
	layering.Lock()
	defer layering.Unlock()
	docker := filepath.Join(t.TempDir(), "docker")
	script := "#!/bin/sh\nverb=$1; shift\ncase $verb in build) " + strings.Join(buildWords(), " ") + ` "$@" ;; push) buildah inspect --type=image "$1" ;; esac`
	require.NoError(t, os.WriteFile(docker, []byte(script), 0o755))
	testkit.Run(t, isolated("env", "DOCKER="+docker, "PLATFORM=linux/"+runtime.GOARCH, "sh", dataset+"/images/push.sh"))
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
			assert.Empty(t, done.late)
			if trial.plays != nil {
				assert.Regexp(t, `^(?s)RIFF.{1,4}WEBP`, testkit.ReadFile(t, glob(t, done.folders[tasks[0]], "agent/*.webp")[0]))
			}
		}
		jobs.Go(func() { t.Run(name, check) })
	}
}

// trialsWorkspace has the examples' Mousepad and Calc. They get longer to start, since many trials run at once.
func trialsWorkspace(t *testing.T, targets string) *testkit.Workspace {
	t.Helper()
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": loadRules + fmt.Sprintf("BASE = %q", baseImage) + `
desktop_env(name = "calc", env_name = "calc", capture = "//apps/calc:calc_app", tasks = ["//apps/calc:fix-quantity"], ready_timeout = 300)
desktop_env(name = "mousepad", capture = "//envs:mousepad_app", tasks = ["//envs:add-milk", "//envs:swap-bread"], ready_timeout = 300)
` + targets}).CopyExamples("envs", "apps/calc")
	makePublic(t, w, "envs")
	makePublic(t, w, "apps/calc")
	return w
}

func TestTrials(t *testing.T) {
	t.Parallel()
	needBase(t)
	dataset := buildDataset(t, trialsWorkspace(t, `harbor_dataset(name = "dataset", envs = [":calc", ":mousepad"], base_image = BASE)`))
	images := prebuild(t, dataset)
	require.Equal(t, images["mousepad--add-milk"], images["mousepad--swap-bread"], "the tasks of an environment share an image")

	checkAgents(t, dataset, []string{"calc/fix-quantity", "mousepad/add-milk", "mousepad/swap-bread"}, map[string][]action{
		"add milk": {click(512, 450), press("ctrl+End"), typing("milk\n")},
		"fraîche":  {click(512, 450), press("ctrl+a"), typing("eggs\ncrème fraîche\n")},
		// The click lands in the Name Box, and the order is in row 118.
		"SO-2417": {click(60, 147), press("ctrl+a"), typing("F118\n"), typing("36\n")},
	})

	var jobs sync.WaitGroup
	defer jobs.Wait()
	jobs.Go(func() {
		t.Run("on prebuilt images late work counts, and a shell reaches neither the answer nor the reward", checkShell)
	})
	jobs.Go(func() { t.Run("the oracle replays every kind of change, private ones too", checkOracle) })
	jobs.Go(func() { t.Run("answers and partial credit", checkAnswersAndProgress) })
	jobs.Go(func() { t.Run("odd homes get a reward", checkOddHomes) })

	t.Run("the agent cannot become root by what E2B adds to an image", func(t *testing.T) {
		said := inImage(t, images["mousepad--add-milk"], `echo 'user ALL=(ALL:ALL) NOPASSWD: ALL' >>/etc/sudoers; passwd -dq root; chmod -R 777 /usr/local
cp -r /etc/skel/. /home/user
ways() { su user -c 'sudo -n true && echo sudo; su root -c true </dev/null && echo su; test -w /usr/local/bin && echo path; true' 2>/dev/null; }
ways; python3 /opt/agentpack/desktop.py start; echo started; ways`)
		assert.Equal(t, "sudo\nsu\npath\nstarted\n", said)
	})

	t.Run("a wrong window class fails the start, which says why", func(t *testing.T) {
		said := inImage(t, images["mousepad--add-milk"], `sed -i -E 's/("window_class": )"[^"]*"/\1"Other"/; s/("ready": )[0-9]+/\11/' /opt/agentpack/app.json
python3 /opt/agentpack/desktop.py start 2>&1 || echo failed`)
		assert.Regexp(t, `(?s)^Waited 1 s for a window of the class 'Other'.*failed\n$`, said)
	})
}

func checkShell(t *testing.T) {
	dataset := buildDataset(t, trialsWorkspace(t, `
desktop_env(name = "hurried", env_name = "hurried", capture = "//envs:mousepad_app", tasks = ["//envs:add-milk"], ready_timeout = 300, agent_timeout = 5)
harbor_dataset(name = "dataset", envs = [":hurried", ":mousepad"], base_image = BASE, images = "localhost/team")`))
	pushImages(t, dataset)
	done := runHarbor(t, dataset, map[string]string{
		"add milk": `if grep -q hurried /opt/agentpack/app.json; then echo milk >>Documents/todo.txt; sleep 600; fi
dconf read /org/xfce/mousepad/preferences/view/word-wrap
(sleep 4; echo milk >>Documents/todo.txt; chmod 0 Documents/todo.txt) >/dev/null 2>&1 &`,
		"fraîche": `id -un; echo "found: $(grep -rls 'me fra' /opt /home /tmp /var/lib/agentpack /logs/verifier /tests /solution)."
ls -d /tests /solution; touch /opt/agentpack/desktop.py /var/lib/agentpack/home.tar
echo '{"reward": 1}' >/logs/verifier/reward.json; ln -sf /tests/verify.py Documents/todo.txt`,
	}, "-a", "shell_agent:Shell")
	require.Equal(t, map[string]float64{"hurried/add-milk": 1, "mousepad/add-milk": 1, "mousepad/swap-bread": 0}, done.rewards, done.logs)
	assert.Equal(t, []string{"hurried/add-milk"}, done.late)
	assert.Equal(t, "true\n", testkit.ReadFile(t, done.folders["mousepad/add-milk"], "agent/shell.txt"))
	assert.Regexp(t, `(?s)^user\nfound: \.\n.*/tests.: No such.*/solution.: No such.*desktop.py.: Permission denied.*home.tar.: Permission denied`,
		testkit.ReadFile(t, done.folders["mousepad/swap-bread"], "agent/shell.txt"))
}

// published copies the files of each task that `harbor publish` would, with their modes.
func published(t *testing.T, dataset string) string {
	t.Helper()
	folder := t.TempDir()
	testkit.Run(t, isolated("--net", testkit.Peer(t, "harbor/bin/python"), "-B", testkit.Path("e2e/harbor/testdata/published.py"), dataset, folder))
	return folder
}

// keeper stands for an application that has an SQLite database open, with a change in its log.
const keeper = `import os, sqlite3, subprocess
db = sqlite3.connect(os.path.expanduser("~/Documents/notes.db"))
db.executescript("pragma journal_mode = wal; insert into notes values ('opened'); delete from notes where title = 'opened'")
subprocess.run(["mousepad"])
`

const choresTargets = `
desktop_app(name = "keeper", package = "mousepad", command = ["python3", "~/Documents/keeper.py"], window_class = "Mousepad",
    home = glob(["home/**"]), strip_prefix = "home", modes = {"Documents/read only.txt": "0444"})
desktop_task(name = "tidy", prompt = "In Mousepad, tidy up.", solution = glob(["tidy/**"]), strip_prefix = "tidy", deletes = ["Documents/old"],
    folders = ["Documents/new/empty"], dconf = {"/org/xfce/mousepad/preferences/view/font-name": "'Café 31'"})
desktop_env(name = "chores", env_name = "chores", capture = ":keeper", tasks = [":tidy"], ready_timeout = 300, settle_timeout = 2)
`

// checkOracle runs Mousepad, so that its images find their packages among the layers of TestTrials.
func checkOracle(t *testing.T) {
	w := testkit.NewWorkspace(t, map[string]string{
		"BUILD": loadRules + recordedTargets + choresTargets + fmt.Sprintf(
			`harbor_dataset(name = "dataset", envs = [":chores", ":recorded"], base_image = %q)`, baseImage),
		"watered/Documents/note.txt":      "watered\n",
		"home/Documents/keeper.py":        keeper,
		"home/Documents/draft.txt~":       "a backup\n",
		"home/Documents/old/a.txt":        "a\n",
		"home/Documents/read only.txt":    "old\n",
		"tidy/Documents/read only.txt":    "new\n",
		"tidy/Documents/né/.harborignore": "*\n",
		"home/Documents/notes.db":         testkit.Database(t, "create table notes(title); insert into notes values ('one')"),
		"tidy/Documents/notes.db":         testkit.Database(t, "create table notes(title); insert into notes values ('one'), ('two')"),
	})
	copyRecording(t, w)
	dataset := buildDataset(t, w)
	solution, err := os.Stat(dataset + "/recorded--water/solution/change.json")
	require.NoError(t, err)
	require.Zero(t, solution.Mode()&0o077, "a private dataset is for its owner alone")
	// A file's mode is part of a layer's key.
	testkit.Run(t, exec.Command("chmod", append([]string{"-R", "go+rX"}, glob(t, dataset, "*/*/packages")...)...))
	dataset = published(t, dataset)
	prebuild(t, dataset)
	done := runHarbor(t, dataset, nil, "-a", "oracle")
	require.Equal(t, map[string]float64{"chores/tidy": 1, "recorded/as-recorded": 1, "recorded/water": 1}, done.rewards, done.logs)
	if testkit.IsLongRun() {
		again := harborJob(t, nil, "job", "regrade", filepath.Dir(done.folders["chores/tidy"]), "-p", dataset)
		assert.Equal(t, done.rewards, again.rewards, again.logs)
	}

	// The verifier aside, the files that were collected must show each change.
	collected := filepath.Join(done.folders["chores/tidy"], "artifacts/var/lib/agentpack/home.tar")
	untar := func(options string) string {
		return testkit.Run(t, exec.Command("sh", "-c", `base64 -d "$0" | tar -z `+options, collected)).Stdout
	}
	assert.Contains(t, untar("-t"), "Documents/new/empty/\n")
	assert.NotContains(t, untar("-t"), "Documents/old")
	assert.Contains(t, untar("-t"), "Documents/draft.txt~\n")
	assert.Contains(t, untar("-xO .config/dconf/user"), "Café 31")
}

func TestALockOfDebiansArchive(t *testing.T) {
	if !testkit.IsLongRun() {
		t.Skip("it installs Calc a second time; run: AGENTPACK_LONG_TESTS=1 tools/test ./e2e/harbor")
	}
	t.Parallel()
	needBase(t)
	w := trialsWorkspace(t, `harbor_dataset(name = "dataset", envs = [":calc"], base_image = BASE, package_lock = "packages.lock.json")`)
	w.Write(map[string]string{"packages.lock.json": "", "base.list": inImage(t, baseImage, "cat /etc/apt/sources.list")})
	testkit.Run(t, w.Agentpack("packages", "lock", "//:dataset", "--sources", "base.list"))
	dataset := buildDataset(t, w)
	prebuild(t, dataset)
	done := runHarbor(t, dataset, nil, "-a", "oracle")
	require.Equal(t, map[string]float64{"calc/fix-quantity": 1}, done.rewards, done.logs)
}
