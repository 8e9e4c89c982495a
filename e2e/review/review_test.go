// Package review_test opens the pages of `agentpack review` in Chromium. e2e/harbor does so for a real job.
package review_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const loadRules = `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task", "harbor_dataset")` + "\n"

func TestThePagesOfTheExamples(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": loadRules + `harbor_dataset(name = "dataset", envs = ["//apps/calc", "//apps/gimp", "//apps/writer"])`})
	for _, app := range []string{"apps/calc", "apps/gimp", "apps/writer"} {
		build := testkit.ReadFile(t, w.CopyExamples(app).Path(app, "BUILD.bazel"))
		if !strings.Contains(build, "default_visibility") {
			build = strings.Replace(build, "\n\n", "\n\npackage(default_visibility = [\"//visibility:public\"])\n\n", 1)
		}
		// Calc and Writer would both be named after LibreOffice.
		w.Write(map[string]string{app + "/BUILD.bazel": strings.Replace(build, "desktop_env(", fmt.Sprintf("desktop_env(env_name = %q,", filepath.Base(app)), 1)})
	}
	testkit.Run(t, w.Agentpack("build", "//:dataset", "//apps/calc"))
	testkit.Run(t, w.Agentpack("review", "agentpack-bin/dataset", "--out", "pages"))
	testkit.Run(t, w.Agentpack("review", "agentpack-bin/apps/calc/calc", "--out", "bundle-pages"))

	browser := testkit.StartBrowser(t)
	find := func(pages, words string) {
		browser.Open("file://" + w.Path(pages, "index.html"))
		browser.Enter("#search", words)
		require.Regexp(t, `^1 of \d+ tasks`, browser.Text("#count"))
		browser.Follow("#tasks a")
	}
	browser.Open("file://" + w.Path("pages/index.html"))
	assert.Empty(t, browser.Text(".private"))
	browser.Enter("select[name=environment]", "gimp")
	assert.Equal(t, "gimp/add-layer|gimp/mirror-house|gimp/more-undo", browser.Text("#tasks a"))

	for _, pages := range []string{"pages", "bundle-pages"} {
		find(pages, "so-2417 QUANTITY")
		assert.Contains(t, browser.Text(".sides > :last-child .grid td.changed"), "36")
		assert.Contains(t, browser.Eval("document.querySelector('.changes').textContent"), "Orders!F118")
		assert.Contains(t, browser.Text(".sides > :last-child .grid td"), "SO-2417|2025-03-14|")
		assert.Contains(t, browser.Text("#free"), "is read as")
	}
	browser.Shoot("sheet")
	find("pages", "Harlow")
	assert.Contains(t, browser.Text(".text td.changed:nth-child(2)"), "Harlow Joinery")
	assert.Contains(t, browser.Text(".text td.changed:nth-child(3)"), "Marlow Woodwork")
	browser.Shoot("document")
	find("pages", "mirror")
	assert.Equal(t, "3", browser.Eval("[...document.images].filter(picture => picture.naturalWidth > 0).length"))
	browser.Shoot("picture")
	assert.Empty(t, browser.Errors)
}

const markup = `<script>document.title = "ran"</script><img src="x" onerror="document.title = 'ran'">`

// sketch has a dataset, and writes trials as Harbor lays them out.
type sketch struct {
	*testkit.Workspace
	t *testing.T
}

func newSketch(t *testing.T) sketch {
	w := testkit.NewWorkspace(t, map[string]string{
		"home/Documents/list.txt": "eggs\n", "home/Documents/a.svg": `<svg xmlns="http://www.w3.org/2000/svg"/>`, "done/Documents/list.txt": "eggs\nmilk\ntea\n",
		"BUILD": loadRules + `
desktop_app(name = "app", package = "sketch", command = ["sketch"], window_class = "Sketch", home = glob(["home/**"]), strip_prefix = "home")
desktop_task(name = "add", prompt = "In sketch, add <b>milk</b> and tea.", solution = glob(["done/**"]), strip_prefix = "done", metadata = {"level": "easy"},
    cases = glob(["cases/**"], allow_empty = True), cases_strip_prefix = "cases")
desktop_task(name = "listed", prompt = "In sketch, add milk.", solution = glob(["done/**"]), strip_prefix = "done", checks = [check.lines_present("Documents/list.txt", lines = ["milk"])])
desktop_env(name = "sketch", capture = ":app", tasks = [":add", ":listed"])
harbor_dataset(name = "dataset", envs = [":sketch"])`,
	})
	testkit.Run(t, w.Agentpack("build", "//:dataset"))
	return sketch{w, t}
}

// trial leaves no home if changes is nil.
func (s sketch) trial(name, result string, changes map[string]string) {
	task, _, _ := strings.Cut(name, "__")
	s.Write(map[string]string{
		"job/" + name + "/trial.log": "", "job/" + name + "/agent/final_answer.txt": markup + "\nANSWER: " + markup,
		"job/" + name + "/result.json": fmt.Sprintf(`{"task_name": "local/sketch--%s", %s}`, task, result),
	})
	if changes == nil {
		return
	}
	home, archive := s.t.TempDir(), s.Path("job", name, "artifacts/var/lib/agentpack/home.tar")
	require.NoError(s.t, os.CopyFS(home, os.DirFS(s.Path("home"))))
	require.NoError(s.t, os.MkdirAll(filepath.Dir(archive), 0o700))
	testkit.WriteFiles(s.t, home, changes)
	testkit.WriteFiles(s.t, home, map[string]string{"app.json": `{"paths": ["Documents"]}`})
	testkit.Run(s.t, s.Agentpack("grader", "collect", filepath.Join(home, "app.json"), home, archive))
}

func reward(value int) string {
	return fmt.Sprintf(`"verifier_result": {"rewards": {"reward": %d}}`, value)
}

func list(lines string) map[string]string { return map[string]string{"Documents/list.txt": lines} }

func TestAJobIsGradedAgainAndShown(t *testing.T) {
	t.Parallel()
	s := newSketch(t)
	s.trial("add__A", reward(0), list("eggs\nMilk\ntea\n"))
	s.trial("add__B", reward(1), list("eggs\nMilk\ntea\n"))
	s.trial("add__C", reward(0), map[string]string{"Documents/a.svg": `<svg xmlns="http://www.w3.org/2000/svg">` + strings.Replace(markup, `'">`, `'"/>`, 1) + `</svg>`})
	s.trial("add__D", `"exception_info": {"exception_type": "SandboxError", "exception_message": "no room"}`, nil)
	s.trial("listed__E", reward(1), list("milk\n"))

	graded := testkit.Try(t, s.Agentpack("task", "grade", "agentpack-bin/dataset", "--job", "job"))
	assert.Equal(t, 1, graded.Status)
	assert.Regexp(t, `^changed  add__B: 1 -> 0\n.*line 2: expected "milk", saw "Milk"\nerror    add__D: no home was collected \(SandboxError: no room\)\n5 trials: 1 changed, 1 with an error\n$`, graded.Stdout)

	testkit.Run(t, s.Agentpack("review", "agentpack-bin/dataset", "--job", "job", "--out", "pages"))
	browser, index := testkit.StartBrowser(t), "file://"+s.Path("pages/index.html")
	browser.Open(index)
	assert.Contains(t, browser.Text("#totals"), "1 of 4 graded rollouts pass (25%)")
	assert.Equal(t, `sketch/add|2 of 3|Documents/list.txt, line 2|"milk"|"Milk"`, browser.Text("#places td"))
	assert.Contains(t, browser.Text("#errors"), "add__D")
	for selector, want := range map[[2]string]string{
		{"outcome", "solved by nobody"}: "sketch/add", {"outcome", "solved by everybody"}: "sketch/listed",
		{"metadata", "level: easy"}: "sketch/add", {"finding", "checks-leave-open"}: "sketch/listed",
	} {
		browser.Open(index + "?" + selector[1])
		browser.Enter("select[name="+selector[0]+"]", selector[1])
		assert.Equal(t, want, browser.Text("#tasks a"), selector)
	}
	browser.Open("file://" + s.Path("pages/tasks/sketch--listed.html"))
	assert.Equal(t, "milk|tea", browser.Text(".text td.added"))

	browser.Open("file://" + s.Path("pages/tasks/sketch--add.html"))
	assert.Contains(t, browser.Text(".prompt"), "<b>milk</b>")
	browser.Follow("#rollouts tr:nth-child(4) a")
	assert.Contains(t, browser.Text("#damage"), "Documents/a.svg")
	assert.Contains(t, browser.Text("#answer"), markup)
	assert.Equal(t, "add__C 0", browser.Eval("document.title + ' ' + document.querySelectorAll('script, svg, img').length"))
	assert.Empty(t, browser.Errors)
}

func TestARolloutIsKeptAsACase(t *testing.T) {
	t.Parallel()
	s := newSketch(t)
	s.trial("add__A", reward(0), list("eggs\nMilk\ntea\n"))
	testkit.Run(t, s.Agentpack("task", "keep", "agentpack-bin/dataset", "job/add__A", "--out", "cases/wrong-a"))
	assert.Equal(t, "eggs\nMilk\ntea\n", testkit.ReadFile(t, s.Path("cases/wrong-a/Documents/list.txt")))
	assert.NoFileExists(t, s.Path("cases/wrong-a/Documents/a.svg"))
	testkit.Run(t, s.Agentpack("build", "//:dataset"))
	testkit.Run(t, s.Agentpack("task", "keep", "agentpack-bin/dataset", "job/add__A", "--out", "cases/right-a"))
	assert.Contains(t, testkit.Try(t, s.Agentpack("build", "//:dataset")).Stderr, `"right-a" is right, and scores 0`)
}

func TestOnlyAnEarlierReviewIsReplacedAndPrivatePagesSaySo(t *testing.T) {
	t.Parallel()
	s := newSketch(t)
	review := func() testkit.Result {
		return testkit.Try(t, s.Agentpack("review", "agentpack-bin/dataset", "--out", "pages"))
	}
	require.Zero(t, review().Status)
	report := "agentpack-bin/dataset.report.json"
	s.Write(map[string]string{report: strings.Replace(testkit.ReadFile(t, s.Path(report)), `"private": false`, `"private": true`, 1)})
	assert.Contains(t, review().Stderr, "private")
	assert.Contains(t, testkit.ReadFile(t, s.Path("pages/tasks/sketch--add.html")), "Do not publish them")
	info, err := os.Stat(s.Path("pages"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())

	s.Write(map[string]string{"pages/tasks/notes.txt": "mine"})
	assert.Contains(t, review().Stderr, "notes.txt is in the way")
	assert.FileExists(t, s.Path("pages/tasks/notes.txt"))
}

func TestDiffUsesTheDocumentsAddresses(t *testing.T) {
	t.Parallel()
	differing := func(pattern string) string {
		files, err := filepath.Glob(testkit.Path("e2e/documents/testdata/samples", pattern))
		require.NoError(t, err)
		require.Len(t, files, 1, pattern)
		return testkit.Try(t, testkit.Agentpack(t, "diff", strings.Replace(files[0], "/solution/", "/seed/", 1), files[0])).Stdout
	}
	assert.Regexp(t, `~ slide 2, background: \S+ -> #[0-9a-f]{6}`, differing("purple-slide/solution/*/*.pptx"))
}
