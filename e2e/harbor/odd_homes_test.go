package harbor_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const oddTargets = `
desktop_app(name = "app", package = "mousepad", command = ["mousepad"], window_class = "Mousepad",
    home = glob(["home/**"]), strip_prefix = "home", paths = ["Documents", ".cache/odd"])
NAMES = ["loop", "long", "sparse", "nested", "unrelated"]
[desktop_task(name = name, prompt = "In Mousepad, finish the job named %%s." %% name, solution = ["done/Documents/a.txt"], strip_prefix = "done",
    checks = [check.matches_solution()] + ([] if name == "unrelated" else [check.python("walk.py")])) for name in NAMES]
desktop_env(name = "odd", env_name = "odd", capture = ":app", tasks = NAMES, ready_timeout = 300, settle_timeout = 1)
harbor_dataset(name = "dataset", envs = [":odd"], base_image = %q)
`

func checkOddHomes(t *testing.T) {
	dataset := buildDataset(t, testkit.NewWorkspace(t, map[string]string{
		"BUILD":                loadRules + fmt.Sprintf(oddTargets, baseImage),
		"home/Documents/a.txt": "to do\n", "done/Documents/a.txt": "done\n",
		"walk.py": "def check(home):\n    return any(file.read_bytes() == b'done\\n' for file in home.rglob('*.txt')), 'the files'\n",
	}))
	prebuild(t, dataset)
	const start = `set -e; nest() { python3 -c "import os
os.chdir('$1')
for _ in range($3): os.mkdir('$2'); os.chdir('$2')"; }
`
	const finish = "; echo done >Documents/a.txt"
	const made = "; echo made"
	done := runHarbor(t, dataset, map[string]string{
		"named loop":   start + "rm -rf .config; ln -s .config ~/.config" + finish + made,
		"named long":   start + "nest Documents $(printf %0250d 0) 20" + made,
		"named sparse": start + "truncate -s 1T Documents/a.txt" + made,
		"named nested": start + "nest Documents d 1500" + made,
		"named unrelated": start + "mkdir -p .cache/odd; truncate -s 1T .cache/odd/sparse; nest .cache/odd d 2500; mkfifo .cache/odd/pipe; touch .cache/odd/$'\\377'" +
			finish + made,
	}, "-a", "shell_agent:Shell")
	require.Equal(t, map[string]float64{"odd/loop": 1, "odd/long": 0, "odd/sparse": 0, "odd/nested": 0, "odd/unrelated": 1}, done.rewards, done.logs)
	for _, folder := range done.folders {
		assert.Equal(t, "made\n", testkit.ReadFile(t, folder, "agent/shell.txt"))
	}
}
