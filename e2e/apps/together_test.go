package apps_test

import (
	"fmt"
	"maps"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const loadTogether = `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "desktop_service", "desktop_task", "desktop_test", "harbor_dataset")
def app(name, **attributes):
    desktop_app(name = name, **(dict(package = name, command = [name], window_class = name.title()) | attributes))
`

// togetherWorkspace has the service :notes, and the macro app, whose attributes have defaults.
func togetherWorkspace(t *testing.T, targets string, files map[string]string) *testkit.Workspace {
	t.Helper()
	all, service := testkit.NotesService()
	all["macros.bzl"] = loadTogether
	all["BUILD"] = strings.SplitAfter(loadTogether, "\n")[0] + `load(":macros.bzl", "app")` + "\n" + service + targets
	maps.Copy(all, map[string]string{"a.txt": "a\n", "b.txt": "b\n", "same.txt": "a\n"})
	maps.Copy(all, files)
	return testkit.NewWorkspace(t, all)
}

func TestTwoApplicationsAndAServiceAreStartedResetAndGraded(t *testing.T) {
	t.Parallel()
	needDesktop(t, "mousepad", "xprop")
	w := togetherWorkspace(t, fmt.Sprintf(`
app("mousepad", command = ["mousepad", "~/Documents/a.txt"], files = {"a.txt": "Documents/a.txt"},
    dconf = {"/org/xfce/mousepad/preferences/file/session-restore": "'never'"})
app("second", package = "mousepad", command = ["sh", "-c", %q], files = {"b.txt": "Work/b.txt"})
desktop_task(name = "all", prompt = "In Mousepad, do it all.",
    files = {"ab.txt": "Documents/a.txt", "same.txt": "Work/b.txt", "second.txt": "Services/notes/notes.txt"})
desktop_env(name = "env", capture = ":mousepad", other_apps = [":second"], services = [":notes"], tasks = [":all"], settle_timeout = 2, allow = ["not-for-agentenv"])
desktop_test(name = "test", env = ":env", scripts = {"all.sh": "all"}, fail_on_warning = True)
`, testkit.AskNotes("")+" && exec mousepad --disable-server --class=Second Work/b.txt"), map[string]string{"ab.txt": "a\nb", "second.txt": "first\nsecond\n", "all.sh": `set -e
await-window a.txt
xdotool key ctrl+End b
await-change ~/Documents/a.txt xdotool key ctrl+s
await-window b.txt
xdotool key ctrl+Home Delete a
await-change ~/Work/b.txt xdotool key ctrl+s
` + testkit.AskNotes("second") + "\n"})
	outcomes, result := runIsolatedTests(t, w, "//:test")
	require.Equal(t, "passed", outcomes["//:test"].Status, result.Stderr)
	assert.Contains(t, outcomes["//:test"].Log, "after the reset, all.sh scores 1")

	tried := testkit.Run(t, isolated(t, w.Agentpack("task", "try", "agentpack-bin/env", "--headless", "--script", "all.sh")))
	assert.Contains(t, tried.Stderr, "In Mousepad, do it all.")
	assert.Contains(t, tried.Stdout, "all scores 1")
}

func TestAServiceThatDoesNotStartSaysWhy(t *testing.T) {
	t.Parallel()
	needDesktop(t)
	w := togetherWorkspace(t, `
app("sh")
desktop_service(name = "broken", command = ["sh", "-c", "echo no database >&2; exit 3"], port = 8312)
desktop_env(name = "env", capture = ":sh", services = [":broken"])
desktop_test(name = "test", env = ":env")`, nil)
	outcomes, _ := runIsolatedTests(t, w, "//:test")
	assert.Regexp(t, `(?s)the service broken ended \(exit status 3\) before it opened 127.0.0.1:8312.*no database`, outcomes["//:test"].Log)
}

func TestPackagesJoinAndAgentenvSaysWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	w := togetherWorkspace(t, `
app("one", files = {"a.txt": "Documents/a.txt"})
app("two", files = {"same.txt": "Documents/a.txt", "b.txt": ".two/b"}, extra_packages = ["fonts=1.2"], dconf = {"/org/two/app/key": "1"}, architectures = ["arm64"])
desktop_task(name = "write", prompt = "In one, write b.", files = {"b.txt": "Documents/a.txt"})
desktop_env(name = "apps", env_name = "apps", capture = ":one", other_apps = [":two"], tasks = [":write"])
desktop_env(name = "site", env_name = "site", capture = ":one", other_apps = [":two"], services = [":notes"], tasks = [":write"])
harbor_dataset(name = "dataset", envs = [":site"])`, nil)
	testkit.Run(t, w.Agentpack("build", "--fail-on-warning", "//:apps", "//:dataset"))
	assert.FileExists(t, w.Path("agentpack-bin/apps/tasks/write.json"))
	class := testkit.ReadFile(t, w.Path("agentpack-bin/apps/envs/apps/apps_app.py"))
	for _, part := range []string{`apt=["one", "two", "fonts=1.2", "dconf-cli"]`, `"arch": ["arm64"]`, `paths=[".two", "Documents"]`} {
		assert.Contains(t, class, part)
	}
	assert.Equal(t, "one\ntwo\nfonts=1.2\npython3\n", testkit.ReadFile(t, w.Path("agentpack-bin/dataset/site--write/environment/packages/application/names")))

	assert.Contains(t, testkit.Run(t, w.Agentpack("build", "//:site")).Stderr, "[not-for-agentenv]")
	assert.NoFileExists(t, w.Path("agentpack-bin/site/tasks/write.json"))
	assert.Contains(t, testkit.ReadFile(t, w.Path("agentpack-bin/site/README.md")), "starts no service")
}

func TestAgentenvStartsEveryApplicationAgainAtAReset(t *testing.T) {
	t.Parallel()
	needDesktop(t, "xmessage", "xterm")
	w := togetherWorkspace(t, `
app("xterm", window_class = "XTerm", files = {"a.txt": "Documents/a.txt"})
app("xmessage", command = ["sh", "-c", "sleep 1; exec xmessage hello"])
desktop_env(name = "env", capture = ":xterm", other_apps = [":xmessage"])`, nil)
	testkit.Run(t, w.Agentpack("build", "//:env"))
	display := testkit.StartDisplay(t)
	served := testkit.ServeBundle(t, w.Path("agentpack-bin/env"), display)
	classes := func() *exec.Cmd {
		return display.Command("sh", "-c", `xprop -root _NET_CLIENT_LIST | grep -o '0x[0-9a-f]*' | xargs -n1 xprop WM_CLASS -id | cut -d'"' -f4`)
	}
	for range 2 {
		served.WaitReady()
		assert.Equal(t, "Xmessage\nXTerm\n", testkit.Run(t, classes()).Stdout)
		served.Call("data/reset", nil)
	}
}

func TestAClashAmongApplicationsAndServicesIsRefused(t *testing.T) {
	t.Parallel()
	const others, services = `other_apps = [":two"]`, `services = [":notes", ":two"]`
	for _, clash := range []struct{ target, attribute, said string }{
		{`app("two", files = {"b.txt": "Documents/a.txt"})`, others, `//:two: a.txt and b.txt both become ~/Documents/a.txt, and differ`},
		{`app("two", folders = ["Documents/a.txt"])`, others, `makes Documents/a.txt a file`},
		{`app("two", links = {"Documents/a.txt": "b.txt"})`, others, `has a file or a link at Documents/a.txt`},
		{`app("two", dconf = {"/org/one/app/key": "2"})`, others, `the dconf key /org/one/app/key to 2, and another application to 1`},
		{`app("two", window_class = "One")`, others, "`window_class` \"One\" too"},
		{`app("two", extra_packages = ["one=2"])`, others, `one=2 contradicts one=1`},
		{`app("two", architectures = ["arm64"])`, others, `runs only on ["arm64"]`},
		{`app("two", files = {"b.txt": "Services/b.txt"})`, others + `, services = [":notes"]`, `an application owns ~/Services`},
		{`desktop_service(name = "two", command = ["x"], port = 8311)`, services, "//:two: the service notes has the `port` 8311 too"},
		{`desktop_service(name = "two", command = ["x"], port = 80)`, services, "//:two: `port` is 80"},
		{`desktop_service(name = "two", command = ["x --y"], port = 8080)`, services, "no shell splits it"},
	} {
		w := togetherWorkspace(t, clash.target+`
app("one", package = "one=1", files = {"a.txt": "Documents/a.txt"}, dconf = {"/org/one/app/key": "1"}, architectures = ["amd64"])
desktop_env(name = "env", capture = ":one", `+clash.attribute+")", nil)
		result := testkit.Try(t, w.Agentpack("build", "//:env"))
		assert.NotZero(t, result.Status, clash.target)
		assert.Contains(t, result.Stderr, clash.said)
	}
}

func TestEveryApplicationAndServiceHasTheClock(t *testing.T) {
	t.Parallel()
	needDesktop(t, "xmessage", "mousepad")
	w := togetherWorkspace(t, `
ON_THE_DAY = ["sh", "-c", 'test $(date +%F) = 2021-05-04 && exec "$@"', "sh"]
app("mousepad", command = ON_THE_DAY + ["mousepad"], files = {"a.txt": "Documents/a.txt"})
app("xmessage", command = ON_THE_DAY + ["xmessage", "hello"])
desktop_service(name = "plain", command = ON_THE_DAY + ["python3", "-m", "http.server", "--bind", "127.0.0.1", "8313"], port = 8313)
desktop_env(name = "env", capture = ":mousepad", other_apps = [":xmessage"], services = [":plain"], clock = "2021-05-04", settle_timeout = 1)
desktop_test(name = "test", env = ":env")`, nil)
	outcomes, result := runIsolatedTests(t, w, "//:test")
	assert.Equal(t, "passed", outcomes["//:test"].Status, result.Stderr)
}
