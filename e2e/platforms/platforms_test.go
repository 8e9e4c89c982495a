// Package platforms_test holds the engines for other platforms to the bytes of this one.
package platforms_test

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const lockedBuild = `load("@rules_agentpack//rules:defs.bzl", "mcpb_bundle", "npm_packages", "python_packages")

npm_packages(name = "deps", lock = "package-lock.json", archives = glob(["vendor/*.tgz"]))
python_packages(name = "wheels", lock = "requirements.txt", archives = glob(["vendor/*.whl"]), python_version = "3.11")

[mcpb_bundle(name = name, srcs = [entry], entry_point = entry, packages = packages, author = "Zoë", description = "Voilà 日本", version = "1.0.0")
 for name, entry, packages in [("node", "index.js", ":deps"), ("python", "server.py", ":wheels")]]
`

// largeTask has a document so large that its verifier holds a parsed form of it, marked with the grader's digest.
const largeTask = `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "desktop_task")

desktop_app(name = "app", package = "list", command = ["list"], window_class = "List", home = ["home/Documents/t.csv"], strip_prefix = "home")
desktop_task(name = "add", prompt = "In list, add a row.", solution = ["solved/Documents/t.csv"], strip_prefix = "solved")
desktop_env(name = "env", capture = ":app", tasks = [":add"])
`

const npmLock = `{"name": "server", "lockfileVersion": 3, "packages": {
  "": {"name": "server", "dependencies": {"ms": %[1]q}},
  "node_modules/ms": {"version": %[1]q, "integrity": "sha512-%[2]s"}}}`

// peerArchive finds a published package among the peers.
func peerArchive(t *testing.T, folder, pattern string) (name, version, content string) {
	found, _ := filepath.Glob(filepath.Join(testkit.Peer(t, folder), pattern))
	require.NotEmpty(t, found, pattern)
	name = filepath.Base(found[0])
	return name, regexp.MustCompile(`\d+(\.\d+)+`).FindString(name), testkit.ReadFile(t, found[0])
}

// newWorkspace has the examples, and bundles from lock files, which the examples cannot build offline.
func newWorkspace(t *testing.T) *testkit.Workspace {
	tarballName, tarballVersion, tarball := peerArchive(t, "tarballs", "ms-*.tgz")
	wheelName, wheelVersion, wheel := peerArchive(t, "wheels", "idna-*.whl")
	integrity := sha512.Sum512([]byte(tarball))
	table := strings.Repeat("Zoë,0.1,1e21\n", 3000)
	return testkit.NewWorkspace(t, map[string]string{
		"large/BUILD": largeTask, "large/home/Documents/t.csv": table, "large/solved/Documents/t.csv": table + "Bo,1,2\n",
		"large/right/Documents/t.csv": table + "\"Bo\",1,2", "large/wrong/Documents/t.csv": table + "Bo,2,1\n",
		"locked/BUILD": lockedBuild, "locked/index.js": "require('ms');\n", "locked/server.py": "import idna\n",
		"locked/vendor/" + tarballName: tarball, "locked/vendor/" + wheelName: wheel,
		"locked/package-lock.json": fmt.Sprintf(npmLock, tarballVersion, base64.StdEncoding.EncodeToString(integrity[:])),
		"locked/requirements.txt":  fmt.Sprintf("idna==%s --hash=sha256:%x\n", wheelVersion, sha256.Sum256([]byte(wheel))),
	}).CopyExamples()
}

// requireEveryRule fails when a rule that builds an artifact has no target among those compared.
func requireEveryRule(t *testing.T, w *testkit.Workspace, built testkit.BuildReport) {
	var listed struct {
		Targets []struct{ Label, Kind string }
	}
	require.NoError(t, json.Unmarshal([]byte(testkit.Run(t, w.Agentpack("query", "--json", "//...")).Stdout), &listed))
	var kinds []string
	for _, target := range listed.Targets {
		if built.Digests()[target.Label] != "" {
			kinds = append(kinds, target.Kind)
		}
	}
	assert.Subset(t, kinds, []string{
		"agent_marketplace", "agent_plugin", "desktop_env", "harbor_dataset", "instructions_mcpb", "instructions_skill",
		"mcpb_bundle", "npm_packages", "python_packages", "skill_bundle", "skill_set",
	})
}

func TestOtherPlatformsBuildTheSameBytes(t *testing.T) {
	build := []string{"build", "--offline", "//...", "--out", "dist"}
	native := newWorkspace(t)
	want := testkit.RunBuild(t, native.Agentpack(build...))
	requireEveryRule(t, native, want)
	grader := strings.TrimSpace(testkit.Run(t, native.Agentpack("grader", "id")).Stdout)
	require.Contains(t, testkit.ReadFile(t, native.Path("dist/large/env/artifacts/add-check/verify.py")), grader)

	engines := map[string]func(t *testing.T) func(args ...string) *exec.Cmd{
		"windows_amd64": func(t *testing.T) func(...string) *exec.Cmd { return testkit.StartWine(t).Agentpack },
		"linux_arm64": func(t *testing.T) func(...string) *exec.Cmd {
			qemu, start := testkit.Program(t, "qemu-aarch64"), []string{testkit.EngineFor(t, "linux", "arm64"), "--cache-dir=" + t.TempDir()}
			return func(args ...string) *exec.Cmd { return exec.Command(qemu, append(start, args...)...) }
		},
	}
	for platform, start := range engines {
		t.Run(platform, func(t *testing.T) {
			t.Parallel()
			w, engine := newWorkspace(t), start(t)
			run := func(args ...string) *exec.Cmd {
				cmd := engine(args...)
				cmd.Dir = w.Dir
				return cmd
			}
			require.Contains(t, testkit.Run(t, run("version")).Stdout, " "+platform)
			assert.Equal(t, want.Digests(), testkit.RunBuild(t, run(build...)).Digests())
			// The list covers the reports too, and another program checks it against the files.
			assert.Equal(t, strings.Split(testkit.ReadFile(t, native.Path("dist/SHA256SUMS")), "\n"), strings.Split(testkit.ReadFile(t, w.Path("dist/SHA256SUMS")), "\n"))
			check := exec.Command("sha256sum", "--check", "--quiet", "SHA256SUMS")
			check.Dir = w.Path("dist")
			testkit.Run(t, check)

			for home, status := range map[string]int{"large/right": 0, "large/wrong": 1} {
				grade := []string{"task", "grade", "dist/large/env", "--home", home, "--json"}
				graded := testkit.Try(t, run(grade...))
				assert.Equal(t, status, graded.Status, graded.Stderr)
				assert.Equal(t, testkit.Try(t, native.Agentpack(grade...)).Stdout, graded.Stdout)
			}

			again := testkit.RunBuild(t, run("build", "--offline", "//..."))
			assert.Zero(t, again.Built+again.Restored)
			// Wine 8 lacks the call with which Go removes a folder, so `clean` cannot do this.
			require.NoError(t, os.RemoveAll(w.Path("agentpack-bin")))
			restored := testkit.RunBuild(t, run("build", "--offline", "//..."))
			assert.Zero(t, restored.Built)
			assert.Equal(t, want.Digests(), restored.Digests())
		})
	}
}
