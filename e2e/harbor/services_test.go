package harbor_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// Each command would change the state without the service, or lead to that. They run in the agent's container.
var waysAroundAService = []string{
	"echo second >>Services/notes/notes.txt",
	"cat Services/notes/notes.txt",
	"cat /opt/agentpack/seed/Services/notes/notes.txt",
	"rm Services/notes/notes.txt",
	"mv Services/notes Services/old",
	"mv Services old",
	"rm -r Services",
	"mkdir other && mv -T other Services",
	"ln -sfT other Services",
	"chmod 777 Services",
	"chmod -t .",
	"mv /home/user /home/old",
	"echo >>/opt/agentpack/services/notes/server.py",
	"touch /var/lib/agentpack-services/notes/.profile",
	"chmod +x /solution/solve.sh; touch Services/notes/more",
	"kill $(pgrep -u service-1)",
}

func TestOnlyAServiceWritesItsState(t *testing.T) {
	t.Parallel()
	needBase(t)
	files, service := testkit.NotesService()
	// The desktop has Python. Without the request, these images find their packages among the layers of TestTrials.
	service = strings.Replace(service, `["python3"]`, "[]", 1)
	files["second.txt"] = "first\nsecond\n"
	files["home/Documents/a.txt"] = "a\n"
	files["BUILD"] = loadRules + `load("@rules_agentpack//rules:defs.bzl", "desktop_service")` + "\n" + service + fmt.Sprintf(`
desktop_app(name = "app", package = "mousepad", window_class = "Mousepad", command = ["sh", "-c", %q], home = glob(["home/**"]), strip_prefix = "home")
desktop_app(name = "message", package = "mousepad", window_class = "Xmessage", command = ["xmessage", "hello"])
desktop_task(name = "around", prompt = "In Mousepad, go around.", files = {"second.txt": "Services/notes/notes.txt"})
desktop_task(name = "through", prompt = "In Mousepad, go through.", files = {"second.txt": "Services/notes/notes.txt"}, home = ["Documents/own.txt"])
desktop_env(name = "site", env_name = "site", capture = ":app", other_apps = [":message"], services = [":notes"], tasks = [":around", ":through"],
    ready_timeout = 300, settle_timeout = 2)
harbor_dataset(name = "dataset", envs = [":site"], base_image = %[2]q)
harbor_dataset(name = "prebuilt", envs = [":site"], base_image = %[2]q, images = "localhost/sites")
`, testkit.AskNotes("")+" >/tmp/at-start && exec mousepad", baseImage)
	files["Documents/own.txt"] = "own\n"
	w := testkit.NewWorkspace(t, files)
	dataset := buildDataset(t, w)
	prebuild(t, dataset)
	testkit.Run(t, w.Agentpack("build", "//:prebuilt"))
	prebuilt := w.Path("agentpack-bin", "prebuilt")
	pushImages(t, prebuilt)

	var jobs sync.WaitGroup
	defer jobs.Wait()
	jobs.Go(func() {
		t.Run("the oracle applies a change of the state", func(t *testing.T) {
			done := runHarbor(t, prebuilt, nil, "-a", "oracle", "-i", "site--through")
			assert.Equal(t, map[string]float64{"site/through": 1}, done.rewards, done.logs)
		})
	})
	var around strings.Builder
	for _, way := range waysAroundAService {
		fmt.Fprintf(&around, "(%s) >/dev/null 2>&1 && echo 'worked: %[1]s'\n", way)
	}
	done := runHarbor(t, dataset, map[string]string{
		"go around":  around.String() + "touch mine && mv mine moved && rm moved && echo the home is usable; " + testkit.AskNotes(""),
		"go through": "cat /tmp/at-start; wmctrl -lx | grep -o 'Xmessage\\|Mousepad ' | uniq; " + testkit.AskNotes("second"),
	}, "-a", "shell_agent:Shell")
	assert.Equal(t, map[string]float64{"site/around": 0, "site/through": 1}, done.rewards, done.logs)
	assert.Equal(t, "the home is usable\nfirst\n", testkit.ReadFile(t, done.folders["site/around"], "agent/shell.txt"))
	assert.Equal(t, "first\nXmessage\nMousepad \nfirst\nsecond\n", testkit.ReadFile(t, done.folders["site/through"], "agent/shell.txt"))
}

func TestABrowserUsesALocalSite(t *testing.T) {
	if !testkit.IsLongRun() {
		t.Skip("it installs Firefox; run: AGENTPACK_LONG_TESTS=1 tools/test ./e2e/harbor")
	}
	t.Parallel()
	needBase(t)
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": loadRules + fmt.Sprintf(`
desktop_env(name = "site", env_name = "site", capture = "//training/site:firefox_app", services = ["//training/site:rooms"],
    tasks = ["//training/site:book"], ready_timeout = 300)
harbor_dataset(name = "dataset", envs = [":site"], base_image = %q)`, baseImage)}).CopyExamples("training/site")
	makePublic(t, w, "training/site")
	dataset := buildDataset(t, w)
	prebuild(t, dataset)
	done := runHarbor(t, dataset, map[string]string{
		"meeting room": `xdotool search --sync --name 'Meeting room' windowactivate --sync; sleep 5
xdotool type Friday; xdotool key Tab; xdotool type Design; xdotool key Return`,
	}, "-a", "shell_agent:Shell")
	assert.Equal(t, map[string]float64{"site/book": 1}, done.rewards, done.logs)
}
