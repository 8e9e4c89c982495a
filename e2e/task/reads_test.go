package task_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// serveList serves an application whose task is to add a line to Documents/list.txt, and to delete Documents/old/list.txt.
func serveList(t *testing.T) (*testkit.ServedApp, func(envURL string) verification) {
	t.Helper()
	w := testkit.NewWorkspace(t, map[string]string{
		"home/Documents/list.txt": "eggs\n", "solved/Documents/list.txt": "eggs\nmilk\n", "home/Documents/old/list.txt": "tea\n",
		"BUILD": `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task")
desktop_app(name = "app", package = "list", command = ["list"], window_class = "List", home = glob(["home/**"]), strip_prefix = "home")
desktop_task(name = "milk", prompt = "In list, add milk.", solution = glob(["solved/**"]), strip_prefix = "solved", deletes = ["Documents/old/list.txt"],
    checks = [check.line_count("Documents/list.txt", exact = "milk", equals = 1), check.file_absent("Documents/old/list.txt")])
desktop_env(name = "env", capture = ":app", tasks = [":milk"], settle_timeout = 1)`,
	})
	testkit.Run(t, w.Agentpack("build", "//:env"))
	bundle := w.Path("agentpack-bin", "env")
	return testkit.ServeBundle(t, bundle, nil), startGrader(t, bundle, "milk")
}

func TestAnUnreadableFileGetsAScore(t *testing.T) {
	t.Parallel()
	if os.Getuid() == 0 {
		// Root reads any file. The user of this namespace owns root's files, and has none of root's powers.
		testkit.Run(t, exec.Command(testkit.Program(t, "unshare"), "--map-user=1000", "--map-group=1000", os.Args[0], "-test.run=^"+t.Name()+"$"))
		return
	}
	app, grade := serveList(t)
	documents := filepath.Join(app.Home, "Documents")
	testkit.WriteFiles(t, documents, map[string]string{"list.txt": "eggs\nmilk\n", "closed.txt": "a"})
	require.NoError(t, os.Chmod(filepath.Join(documents, "closed.txt"), 0))
	require.NoError(t, os.Mkdir(filepath.Join(documents, "closed"), 0))
	_, err := os.ReadFile(filepath.Join(documents, "closed.txt"))
	require.ErrorIs(t, err, os.ErrPermission)

	old := filepath.Join(documents, "old")
	for _, mode := range []os.FileMode{0, 0o400} {
		require.NoError(t, os.Chmod(old, mode))
		hidden := grade(app.EnvURL)
		require.Len(t, hidden.Results, 2, hidden.Error)
		assert.False(t, hidden.Results[1].Result, "a file in a folder of mode %o is not deleted", mode)
	}
	require.NoError(t, os.Chmod(old, 0o700))
	require.NoError(t, os.RemoveAll(old))

	unchecked := grade(app.EnvURL)
	assert.Equal(t, 1.0, unchecked.Score, unchecked)
	assert.Regexp(t, `closed\.txt.*Permission denied`, string(app.Call("data/get", nil)))

	require.NoError(t, os.Chmod(filepath.Join(documents, "list.txt"), 0))
	checked := grade(app.EnvURL)
	require.Len(t, checked.Results, 2, checked.Error)
	assert.Zero(t, checked.Score)
	assert.Contains(t, checked.Results[0].Description, "permission denied")
}

func TestAgentenvGradesAWholeHomeAndAPythonCheck(t *testing.T) {
	t.Parallel()
	build := solvedTask(`deletes = ["Documents/old.txt"], folders = ["Documents/Été"], checks = [check.matches_solution(), check.python("judge.py")]`)
	w := testkit.NewWorkspace(t, map[string]string{
		"home/Documents/f.csv": "n,s\nAnn,1\n", "home/Documents/old.txt": "old", "solved/Documents/f.csv": "n,s\nAnn,2\n",
		"judge.py":    "def check(home):\n    return (home / 'Documents' / 'Été').is_dir(), 'the folders'\n",
		"BUILD.bazel": strings.Replace(build, `capture = ":app",`, `capture = ":app", settle_timeout = 1,`, 1),
	})
	testkit.Run(t, w.Agentpack("build", "//:editor"))
	bundle := w.Path("agentpack-bin", "editor")
	app, gradeAt := testkit.ServeBundle(t, bundle, nil), startGrader(t, bundle, "change")
	passing := func() (results []bool) {
		graded := gradeAt(app.EnvURL)
		require.Empty(t, graded.Error)
		for _, result := range graded.Results {
			results = append(results, result.Result)
		}
		assert.Equal(t, !slices.Contains(results, false), graded.Score == 1, graded)
		return results
	}
	documents := filepath.Join(app.Home, "Documents")
	testkit.WriteFiles(t, documents, map[string]string{"f.csv": "\"n\",\"s\"\r\n\"Ann\",2\r\n", ".~lock.f.csv#": "x"})
	require.NoError(t, os.Mkdir(filepath.Join(documents, "Été"), 0o700))
	assert.Equal(t, []bool{false, true}, passing(), "the old file is still there")
	require.NoError(t, os.Remove(filepath.Join(documents, "old.txt")))
	assert.Equal(t, []bool{true, true}, passing())
	app.Call("data/reset", nil)
	assert.Equal(t, []bool{false, false}, passing())
}

func TestAgentenvGradesADconfKeyAndAResetUndoesIt(t *testing.T) {
	t.Parallel()
	build := solvedTask(`dconf = {"/org/example/editor/theme": "'déjà'"}`)
	w := testkit.NewWorkspace(t, map[string]string{
		"home/Documents/f": "a", "BUILD.bazel": strings.Replace(build, `capture = ":app",`, `capture = ":app", settle_timeout = 1,`, 1),
	})
	testkit.Run(t, w.Agentpack("build", "//:editor", "--fail-on-warning"))
	bundle := w.Path("agentpack-bin", "editor")
	assert.Contains(t, testkit.Declare(t, bundle).OS.Linux.Install.Packages.Apt, "dconf-cli", "a reset needs it")
	app, gradeAt := testkit.ServeBundle(t, bundle, nil), startGrader(t, bundle, "change")

	change := exec.Command(testkit.Program(t, "dbus-run-session"), "--", testkit.Program(t, "dconf"), "write", "/org/example/editor/theme", "'déjà'")
	change.Env = append(testkit.ScratchEnviron(app.Home), "LC_ALL=C.UTF-8")
	testkit.Run(t, change)
	done := gradeAt(app.EnvURL)
	assert.Equal(t, 1.0, done.Score, done)

	app.Call("data/reset", nil)
	reset := gradeAt(app.EnvURL)
	require.Len(t, reset.Results, 1, reset.Error)
	assert.Zero(t, reset.Score)
	assert.Contains(t, reset.Results[0].Description, "/org/example/editor/theme")
}

// countedBody adds the size of an answer to a total.
type countedBody struct {
	io.ReadCloser
	total *atomic.Int64
}

func (b countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.total.Add(int64(n))
	return n, err
}

func TestOnlyTheCheckedFileTravelsAndOnlyOnce(t *testing.T) {
	t.Parallel()
	app, grade := serveList(t)
	computer, err := url.Parse(app.EnvURL)
	require.NoError(t, err)
	var sent atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(computer)
	proxy.ModifyResponse = func(response *http.Response) error {
		response.Body = countedBody{response.Body, &sent}
		return nil
	}
	front := httptest.NewServer(proxy)
	defer front.Close()

	// The list comes in several pieces, and only the last has the line that counts.
	list := strings.Repeat(strings.Repeat("e", 1023)+"\n", 5<<10) + "milk\n"
	documents := filepath.Join(app.Home, "Documents")
	testkit.WriteFiles(t, documents, map[string]string{"list.txt": list, "film.mkv": ""})
	require.NoError(t, os.Truncate(filepath.Join(documents, "film.mkv"), 200<<20))
	require.NoError(t, os.RemoveAll(filepath.Join(documents, "old")))
	graded := grade(front.URL)
	assert.Equal(t, 1.0, graded.Score, graded)
	assert.InEpsilon(t, len(list)*4/3, sent.Swap(0), 0.1, "base64 adds a third")

	require.NoError(t, os.Truncate(filepath.Join(documents, "list.txt"), 300<<20))
	tooLarge := grade(front.URL)
	require.Len(t, tooLarge.Results, 2, tooLarge.Error)
	assert.Contains(t, tooLarge.Results[0].Description, "larger than 256 MiB")
	assert.Less(t, sent.Load(), int64(1<<20))
}
