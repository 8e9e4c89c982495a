package mcpb_test

import (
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

const compiledServer = `import pydantic_core._pydantic_core as compiled
from mcp.server.fastmcp import FastMCP

server = FastMCP("s")


@server.tool()
def where() -> str:
    return compiled.__file__


server.run()
`

// peerPython is the version for which the peers have wheels.
func peerPython(t *testing.T) string {
	return strings.TrimSpace(testkit.Run(t, exec.Command(testkit.Peer(t, "wheels/venv/bin/python"), "-c", "import sys; print('%d.%d' % sys.version_info[:2])")).Stdout)
}

// pythonProject is a server on the official SDK, locked by uv for the three platforms whose wheels the peers have.
func pythonProject(t *testing.T, registry *loopback, w *testkit.Workspace) (version string) {
	version = peerPython(t)
	w.Write(files{
		"py/server.py": compiledServer,
		"py/pyproject.toml": `[project]
name = "s"
version = "1.2"
requires-python = "==` + version + `.*"
dependencies = ["mcp"]
[tool.uv]
environments = ["sys_platform == 'linux'", "sys_platform == 'darwin'", "sys_platform == 'win32'"]
`,
		"py/BUILD": loadPackages + `LOCKS = {"uv": "uv.lock", "pylock": "pylock.toml", "requirements": "requirements.txt"}
[python_packages(name = name + "_wheels", lock = lock, python_version = "` + version + `", platforms = ["darwin-arm64", "linux-x64", "win32"])
 for name, lock in LOCKS.items()]
[mcpb_bundle(name = name, srcs = ["server.py"], packages = name + "_wheels", bundle_name = "s", author = "a", description = "d",
    entry_point = "server.py", tools = {"where": ""}, version_from = "pyproject.toml") for name in LOCKS]
mcpb_test(name = "uv_test", bundle = ":uv")`,
	})
	registry.uv(w.Path("py"), "lock")
	registry.uv(w.Path("py"), "export", "--output-file=pylock.toml")
	registry.uv(w.Path("py"), "export", "--output-file=requirements.txt")
	return version
}

func TestAPythonServerWithCompiledWheelsBuildsFromItsLock(t *testing.T) {
	t.Parallel()
	registry, w := serve(t, testkit.Peer(t, "wheels")), testkit.NewWorkspace(t, nil)
	version := pythonProject(t, registry, w)

	refused(t, bare(w.Agentpack("build", "//py:requirements"), w.CacheDir), "no index is set")
	built := testkit.RunBuild(t, bare(w.Agentpack("build", "//py:uv", "//py:pylock", "//py:requirements"), w.CacheDir, "PIP_INDEX_URL="+registry.URL+"/simple")).Digests()
	assert.Equal(t, built["//py:uv"], built["//py:pylock"])
	assert.Equal(t, built["//py:uv"], built["//py:requirements"])

	bundle := w.Path("agentpack-bin", "py", "uv.mcpb")
	installed := unpacked(t, bundle)
	// uv writes notes of its own, and scripts that name its interpreter.
	notes := []string{"/.lock", "/bin/", "/INSTALLER", "/RECORD", "/REQUESTED"}
	for platform, triple := range (files{"linux-x64": "x86_64-manylinux_2_28", "darwin-arm64": "aarch64-apple-darwin", "win32-x64": "windows"}) {
		target, ours := fastScratch(t), contents(t, filepath.Join(installed, "lib", "any", "site-packages"), notes...)
		registry.uv(w.Path("py"), "pip", "install", "--link-mode=copy", "--requirements=requirements.txt", "--target="+target, "--python-platform="+triple)
		for name, content := range contents(t, filepath.Join(installed, "lib", platform, "site-packages"), notes...) {
			ours[name] = content
		}
		requireSameFiles(t, contents(t, target, notes...), ours)
	}
	assert.Contains(t, callTool(t, installed, files{}, "where", files{}), filepath.Join(installed, "lib", "linux-x64", "site-packages", "pydantic_core"))
	assert.Contains(t, testkit.Run(t, ours(t, "check", bundle)).Stdout, "offers 1 tool")
	assert.Contains(t, testkit.ReadFile(t, installed, "manifest.json"), `"python": "`+version+`.x"`)
	testkit.Run(t, official(t, "validate", installed))

	registry.Close()
	w.Write(files{
		"py/manifest.json": testkit.ReadFile(t, installed, "manifest.json"), "py/.python-version": version + "\r\n", "py/.venv/pyvenv.cfg": "",
		"py/.mcpbignore": "/*\n!/server.py\n!/lib\n!/lib/**",
	})
	packing := []string{"pack", "--dry-run", "--from-lock", "--platform=darwin-arm64", "--platform=linux-x64", "--platform=win32", "--offline"}
	for cache, flags := range map[string][]string{
		w.CacheDir:  {"--lock=requirements.txt"},
		t.TempDir(): {"--lock=requirements.txt", "--archives", w.Path("agentpack-bin", "py", "uv_wheels")},
	} {
		assert.Equal(t, built["//py:uv"], report(t, in(w.Path("py"), bare(ours(t, append(packing, flags...)...), cache))).Digest)
	}
	failed := testkit.Try(t, in(w.Path("py"), bare(ours(t, "pack", "--from-lock", "--offline"), w.CacheDir)))
	assert.Equal(t, 1, failed.Status)
	assert.Regexp(t, `on darwin-x64, linux-arm64, pydantic-core \S+ has no wheel for Python `+regexp.QuoteMeta(version), failed.Stderr)
}

// packagedProject is laid out as by `uv init --package`. Its server is the example's, which starts at once.
func packagedProject(t *testing.T, dependencies string) files {
	return files{
		"pyproject.toml": `[project]
name = "Word_Count"
version = "1.0"
description = "d"
authors = [{name = "a"}]
requires-python = "==` + peerPython(t) + `.*"
dependencies = [` + dependencies + `]
scripts = {other = "absent:main", Word_Count = "words:server.main"}
[tool.uv]
environments = ["sys_platform == 'linux'", "sys_platform == 'darwin'", "sys_platform == 'win32'"]
`,
		".python-version":       "# Pinned.\r\ncpython@" + peerPython(t) + "\r\n",
		"src/words/__init__.py": "import pydantic_core\nfrom . import server\n",
		"src/words/__main__.py": "from .server import main\nmain()\n",
		"src/words/server.py":   testkit.ReadFile(t, testkit.Path("examples", "mcp", "word-count", "server.py")),
	}
}

func TestAPackagedPythonProjectGoesFromItsLockToABundle(t *testing.T) {
	t.Parallel()
	registry, dir, cache := serve(t, testkit.Peer(t, "wheels")), filepath.Join(t.TempDir(), "Zoë's project"), "--cache-dir="+t.TempDir()
	const dependencies = `"Pydantic_Core <99, >= 02", "PyJWT[Crypto] ; os_name == 'none'"`
	testkit.WriteFiles(t, dir, packagedProject(t, dependencies))
	registry.uv(dir, "lock")
	local := func(args ...string) *exec.Cmd {
		cmd := in(dir, ours(t, append(args, cache)...))
		cmd.Env = []string{"PATH=" + testkit.Peer(t, "wheels/venv/bin")}
		return cmd
	}
	for _, flags := range [][]string{{"--entry-point=src/words/__main__.py"}, {"--platform=linux"}} {
		require.NoError(t, os.RemoveAll(filepath.Join(dir, "manifest.json")))
		assert.Contains(t, testkit.Run(t, local(append([]string{"init", "--from-lock"}, flags...)...)).Stdout, "with 1 tool")
	}
	testkit.Run(t, official(t, "validate", dir))
	refused(t, local("pack", "--from-lock", "--platform=linux"), "among those that have every package: linux-x64 [")
	packing := []string{"pack", ".", "a.mcpb", "--from-lock", "--fail-on-warning", "--allow=extension-one-python"}
	testkit.Run(t, local(packing...))
	installed := unpacked(t, filepath.Join(dir, "a.mcpb"))
	assert.Equal(t, "1 words\nto: 1", callTool(t, installed, files{}, "count_words", files{"text": "To"}))

	testkit.WriteFiles(t, dir, packagedProject(t, strings.Replace(dependencies, "<99", "<2", 1)))
	refused(t, local(packing...), "[lock-out-of-date]")

	// Without its compiled module, the server fails as it does where that cannot load.
	require.NoError(t, os.RemoveAll(filepath.Join(installed, "lib", "linux-x64")))
	for wheels, fault := range (files{
		`{"only_python": "3.1", "platforms": ["linux-x64"]}`: "its wheels load in Python 3.1 only, and the command starts Python " + peerPython(t),
		`{"only_python": "", "platforms": ["linux-arm64"]}`:  "wheels are for linux-arm64, and this machine is linux-x64; try it there",
	}) {
		testkit.WriteFiles(t, installed, files{"lib/wheels.json": wheels})
		refused(t, local("check", pack(t, installed, "--allow=missing-dependency").Path), fault)
	}
}

func TestRequirementsOfOneSystemLackWhatAnotherNeeds(t *testing.T) {
	t.Parallel()
	registry, w := serve(t, testkit.Peer(t, "wheels")), testkit.NewWorkspace(t, files{"requirements.in": "mcp", "server.py": "", "BUILD": loadPackages +
		`python_packages(name = "wheels", lock = "requirements.txt", python_version = "` + peerPython(t) + `", platforms = ["linux-x64", "win32"])
mcpb_bundle(name = "b", srcs = ["server.py"], packages = ":wheels", ` + fields + `entry_point = "server.py", platforms = ["linux", "win32"])`})
	registry.uv(w.Dir, "pip", "compile", "--generate-hashes", "requirements.in", "--output-file=requirements.txt")
	failed := testkit.Try(t, bare(w.Agentpack("build", "//:b"), w.CacheDir, "PIP_INDEX_URL="+registry.URL+"/simple"))
	assert.Equal(t, 1, failed.Status)
	assert.Regexp(t, `on win32-x64, the package mcp \S+ depends on pywin32, .*\[missing-dependency\]`, failed.Stderr)
	assert.NotContains(t, failed.Stderr, "linux-x64")
}

func TestBazelGivesTheSameDigestsFromLocks(t *testing.T) {
	t.Parallel()
	registry := serve(t, testkit.Peer(t, "wheels"), testkit.Peer(t, "tarballs"), publish(t, smallPackages))
	w := testkit.NewWorkspace(t, filesystemProject(t, "fs"))
	w.Write(workspaceProject("mono"))
	w.Write(programsProject("programs"))
	pythonProject(t, registry, w)
	registry.npm(w.Path("fs"), "install", "--package-lock-only", "--omit-lockfile-registry-resolved")
	registry.npm(w.Path("mono"), "install", "--package-lock-only")

	targets, mirror := []string{"//fs:all", "//mono:all", "//py:uv", "//py:uv_wheels", "//programs:all"}, "NPM_CONFIG_REGISTRY="+registry.URL
	bazel := w.StartBazel("9")
	flags := []string{"test", "--strategy=AgentpackDownload=sandboxed", "--strategy=AgentpackMcpb=sandboxed", "--sandbox_default_allow_network=false",
		"--action_env=PATH=/nowhere", "--action_env=" + mirror, "--test_output=all", "//py:uv_test"}
	tested := testkit.Run(t, bazel.Command(append(flags, targets...)...))
	assert.Contains(t, tested.Stdout+tested.Stderr, "SKIPPED: the bundle is for win32")
	assert.Contains(t, testkit.ReadFile(t, w.Path("bazel-testlogs", "programs", "elsewhere_test", "test.xml")), "<skipped")

	built := testkit.RunBuild(t, bare(w.Agentpack(append([]string{"build"}, targets...)...), w.CacheDir, mirror))
	assert.Len(t, built.Targets, 8)
	for _, target := range built.Targets {
		assert.Equal(t, target.Digest, digest(t, w.Path(strings.Replace(target.Path, "agentpack-bin", "bazel-bin", 1))), target.Label)
	}
}
