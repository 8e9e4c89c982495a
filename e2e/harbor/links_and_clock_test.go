package harbor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestAnImageHasItsLinksAndItsClock(t *testing.T) {
	t.Parallel()
	if !testkit.IsLongRun() {
		t.Skip("it builds one more image; set AGENTPACK_LONG_TESTS=1")
	}
	needBase(t)
	w := trialsWorkspace(t, `
load("@rules_agentpack//rules:defs.bzl", "free")
desktop_app(name = "app", package = "mousepad", window_class = "Mousepad", files = {"a.txt": "Work/a.txt"},
    command = ["sh", "-c", "date +%F >Work/day.txt; exec mousepad"], links = {"Work/kept": "~/Work/a.txt", "Work/folder": "."})
desktop_task(name = "tidy", prompt = "In Mousepad, tidy up.", deletes = ["Work/folder"], links = {"Work/new": "a.txt"}, modes = {"Work/a.txt": "0700"},
    checks = [check.python("day.py"), check.matches_solution(free = [free.files("Work/day.txt")])])
desktop_env(name = "day", env_name = "day", capture = ":app", tasks = [":tidy"], clock = "2021-05-04", ready_timeout = 300)
harbor_dataset(name = "dataset", envs = [":day"], base_image = BASE)`)
	w.Write(map[string]string{"a.txt": "a\n", "day.py": "def check(home):\n    day = (home / 'Work/day.txt').read_text()\n    return day == '2021-05-04\\n', day\n"})
	dataset := buildDataset(t, w)
	prebuild(t, dataset)
	done := runHarbor(t, dataset, nil, "-a", "oracle")
	assert.Equal(t, map[string]float64{"day/tidy": 1}, done.rewards, done.logs)
}
