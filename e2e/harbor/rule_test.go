package harbor_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const recordedTargets = `
desktop_capture(name = "capture", srcs = glob(["recording/**"]))
desktop_task(name = "water", prompt = "In Mousepad, water \"<the> plants\" & voilà.", solution = ["watered/Documents/note.txt"], strip_prefix = "watered")
desktop_task(name = "as-recorded", prompt = "In Mousepad, do as I did.")
desktop_env(name = "recorded", capture = ":capture", tasks = [":as-recorded", ":water"], env_name = "recorded")
`

func copyRecording(t *testing.T, w *testkit.Workspace) {
	t.Helper()
	require.NoError(t, os.CopyFS(w.Path("recording"), os.DirFS(testkit.Path("engine/internal/desktop/capture/testdata/mousepad-capture"))))
}

func TestBothDriversGiveOneDigest(t *testing.T) {
	t.Parallel()
	files := sketchFiles(`package = "sketch=1.0"`, "", "")
	files["BUILD"] += recordedTargets + `harbor_dataset(name = "private", envs = [":sketch", ":recorded"])
harbor_dataset(name = "prebuilt", envs = [":sketch"], images = "registry.example.com/team", go_proxy = "https://go.example.com|direct")`
	files["watered/Documents/note.txt"] = "watered\n"
	w := testkit.NewWorkspace(t, files).CopyExamples("envs")
	copyRecording(t, w)
	targets := []string{"//:dataset", "//:private", "//envs:dataset", "//:prebuilt"}

	built := testkit.RunBuild(t, w.Agentpack(append([]string{"build"}, targets...)...))
	bazel := w.StartBazel("9")
	testkit.Run(t, bazel.Command(append([]string{"build"}, targets...)...))
	require.Len(t, built.Digests(), len(targets))
	for label, digest := range built.Digests() {
		path := strings.Trim(strings.Replace(label, ":", "/", 1), "/")
		assert.Equal(t, digest+"\n", testkit.Run(t, testkit.Agentpack(t, "digest", w.Path("bazel-bin", path))).Stdout, label)
		assert.Equal(t, testkit.ReadFile(t, w.Path("agentpack-bin", path+".report.json")), testkit.ReadFile(t, w.Path("bazel-bin", path+".report.json")))
	}

	t.Run("one private environment makes the dataset private", func(t *testing.T) {
		for _, target := range built.Targets {
			assert.Equal(t, target.Label == "//:private", target.Private, target.Label)
		}
		assert.Regexp(t, `ExecutionInfo: .*no-cache: 1, no-remote: 1`, testkit.Run(t, bazel.Command("aquery", "mnemonic(AgentpackHarbor, //:private)")).Stdout)
		assert.NotContains(t, testkit.Run(t, bazel.Command("aquery", "//:dataset")).Stdout, "no-remote")
		readme := testkit.ReadFile(t, w.Path("agentpack-bin/private/README.md"))
		assert.Contains(t, readme, "holds private data")
		assert.Contains(t, readme, "it was recorded with")
		for path, mode := range map[string]string{"private/sketch--draw": "no-network", "dataset/sketch--draw": "public"} {
			type network struct {
				Mode string `toml:"network_mode"`
			}
			var config struct {
				Environment network
				Verifier    struct{ Environment network }
			}
			_, err := toml.DecodeFile(w.Path("agentpack-bin", path, "task.toml"), &config)
			require.NoError(t, err)
			assert.Equal(t, []string{mode, mode}, []string{config.Environment.Mode, config.Verifier.Environment.Mode})
		}
	})
}

func TestOnlyTheGraderAndTheOracleGetTheSolution(t *testing.T) {
	t.Parallel()
	files := sketchFiles(`package = "sketch"`, "", "")
	files["BUILD"] = strings.Replace(files["BUILD"], `strip_prefix = "drawn"`,
		`strip_prefix = "drawn", folders = ["Documents/zebra-folder"], dconf = {"/org/example/sketch/zebra-key": "'zebra-value'"}`, 1)
	files["drawn/Documents/a.txt"] = "zebra-line\n"
	found := exec.Command("grep", "-rl", "zebra", ".")
	found.Dir = filepath.Join(buildDataset(t, testkit.NewWorkspace(t, files)), "sketch--draw")
	assert.ElementsMatch(t, []string{"./solution/change.json", "./solution/file-1", "./tests/verify.py"}, strings.Fields(testkit.Run(t, found).Stdout))
}

func TestASecretInASolution(t *testing.T) {
	t.Parallel()
	key := filepath.Join(t.TempDir(), "key")
	testkit.Run(t, exec.Command(testkit.Program(t, "openssl"), "genpkey", "-algorithm", "ed25519", "-out", key))
	secret := testkit.ReadFile(t, key)
	build := func(app, target string) testkit.Result {
		files := sketchFiles(app, "", "")
		files["BUILD"] = strings.Replace(files["BUILD"], `strip_prefix = "drawn"`,
			fmt.Sprintf(`strip_prefix = "drawn", dconf = {"/org/example/sketch/key": %q}`, strconv.Quote(secret)), 1)
		files["BUILD"] += recordedTargets + `harbor_dataset(name = "private", envs = [":recorded"])`
		files["drawn/Documents/a.txt"], files["watered/Documents/note.txt"] = secret, secret
		w := testkit.NewWorkspace(t, files)
		copyRecording(t, w)
		return testkit.Try(t, w.Agentpack("build", target))
	}

	refused := build(`package = "sketch"`, "//:dataset")
	assert.Equal(t, 1, refused.Status)
	assert.Regexp(t, "(?s)//:draw.*Documents/a.txt.*`allow_secrets`.*dconf/org/example/sketch/key", refused.Stderr)
	allowed := build(`package = "sketch", allow_secrets = ["Documents/a.txt", "dconf/org/example/sketch/key"]`, "//:dataset")
	assert.Zero(t, allowed.Status, allowed.Stderr)
	private := build(`package = "sketch"`, "//:private")
	assert.Equal(t, 1, private.Status)
	assert.Regexp(t, `Documents/note.txt.*\[private-solution-secret\]`, private.Stderr)
}

func TestTimeoutsReachTheTask(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, sketchFiles(`package = "sketch"`, "agent_timeout = 4000, ready_timeout = 300, settle_timeout = 200", ""))
	type timed struct {
		Timeout int `toml:"timeout_sec"`
	}
	var config struct {
		Agent       timed
		Environment struct{ Healthcheck timed }
		Verifier    struct{ Collect []timed }
	}
	_, err := toml.Decode(testkit.ReadFile(t, buildDataset(t, w), "sketch--draw/task.toml"), &config)
	require.NoError(t, err)
	assert.Equal(t, 4000, config.Agent.Timeout)
	assert.Greater(t, config.Environment.Healthcheck.Timeout, 300)
	assert.Greater(t, config.Verifier.Collect[0].Timeout, 3*200)
}

func TestSnapStubsAreRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		app, dataset string
		status       int
	}{
		{`package = "firefox"`, "", 1},
		{`package = "sketch", extra_packages = ["thunderbird"]`, "", 1},
		{`package = "thunderbird"`, `base_image = "ubuntu:22.04"`, 0},
		{`package = "chromium"`, `base_image = "debian:12"`, 0},
	} {
		result := testkit.Try(t, testkit.NewWorkspace(t, sketchFiles(c.app, "", c.dataset)).Agentpack("build", "//:dataset"))
		assert.Equal(t, c.status, result.Status, result.Stderr)
		assert.Equal(t, c.status == 1, strings.Contains(result.Stderr, "[package-is-snap]"), result.Stderr)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	const lock = `{"format_version": 1, "architecture": "amd64", "images": {}, "packages": {"sketch=1": {"repository": "file:/debs", "path": "PATH", "sha256": "SUM"}}}`
	w := testkit.NewWorkspace(t, nil)
	for name, path := range map[string]string{"stale.json": "pool/a.deb", "broken.json": `a.deb\nother`} {
		w.Write(map[string]string{name: "\ufeff" + strings.NewReplacer("PATH", path, "SUM", strings.Repeat("ab", 32)).Replace(lock)})
	}
	for attributes, want := range map[string]string{
		`envs = [":sketch"], base_image = "debian\nRUN true"`:                          "name an image as FROM does",
		`envs = [":sketch"], go_image = "golang AS x"`:                                 "`go_image` is",
		`envs = [":sketch"], go_proxy = "direct,https://ada:pw@go.example.com"`:        "holds a user name or password",
		`envs = [":sketch"], go_proxy = "https://go.example.com/\nRUN true"`:           "is not a valid URL",
		`envs = [":sketch"], images = "https://registry.example.com/team"`:             "with no scheme",
		`envs = [":sketch", ":twin"]`:                                                  `//:sketch and //:twin are both named "sketch"`,
		`envs = [":twin"]`:                                                             "`envs` has no tasks",
		`envs = [":sketch", ":idle"], fail_on_warning = True`:                          "//:idle has no tasks, so it is left out [env-without-tasks]",
		`envs = [":sketch"], package_mirrors = {"a": "b"}`:                             "add `package_lock`",
		`envs = [":sketch"], package_lock = "home/Documents/a.txt"`:                    "cannot use home/Documents/a.txt as `package_lock`",
		`envs = [":sketch"], package_lock = "broken.json"`:                             "its repository or path is no part of a URL",
		`envs = [":sketch"], package_lock = "stale.json"`:                              "[base-image-not-pinned]",
		`envs = [":sketch"], package_lock = "stale.json", base_image = "a@sha256:0"`:   "it was not there when the lock was made",
		`envs = [":sketch"], package_lock = "stale.json", package_mirrors = {"a": ""}`: "the lock's repositories are",
	} {
		files := sketchFiles(`package = "sketch"`, "", "")
		files["BUILD"] += `desktop_env(name = "twin", capture = ":app")
desktop_env(name = "idle", capture = ":app", env_name = "idle")
harbor_dataset(name = "wrong", ` + attributes + ")\n"
		w.Write(files)
		result := testkit.Try(t, w.Agentpack("build", "//:wrong"))
		assert.Equal(t, 1, result.Status, attributes)
		assert.Contains(t, result.Stderr, want)
	}
}
