package mcpb_test

import (
	"archive/zip"
	"bytes"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// publishWheels makes a folder of small wheels, from NAME-VERSION and perhaps tags to more lines of METADATA.
func publishWheels(t *testing.T, wheels files) string {
	folder := t.TempDir()
	for stem, metadata := range wheels {
		parts := strings.SplitN(stem, "-", 3)
		name, version, tags := parts[0], parts[1], append(parts, "py3-none-any")[2]
		info := name + "-" + version + ".dist-info/"
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for path, content := range (files{
			name + ".py": "", info + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n" + metadata + "\n",
			info + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: " + tags + "\n", info + "RECORD": "",
		}) {
			member, err := archive.Create(path)
			require.NoError(t, err)
			_, err = member.Write([]byte(content))
			require.NoError(t, err)
		}
		require.NoError(t, archive.Close())
		testkit.WriteFiles(t, folder, files{name + "-" + version + "-" + tags + ".whl": packed.String()})
	}
	return folder
}

func pythonManifest(runtimes string) string {
	return `{"manifest_version": "0.3", "name": "s", "version": "1.0.0", "description": "d", "author": {"name": "a"},
		"compatibility": {"platforms": ["linux"], "runtimes": {` + runtimes + `}},
		"server": {"type": "python", "entry_point": "server.py", "mcp_config": {"command": "python3", "args": ["${__dirname}/server.py"]}}}`
}

func (l *loopback) poetry(dir string, args ...string) {
	l.t.Helper()
	cmd := in(dir, exec.Command(testkit.Peer(l.t, "poetry/bin/poetry"), append(args, "--no-interaction")...))
	cmd.Env = []string{
		"PATH=" + testkit.Peer(l.t, "poetry/bin"), "HOME=" + l.home, "POETRY_KEYRING_ENABLED=false",
		"POETRY_VIRTUALENVS_IN_PROJECT=true", "POETRY_VIRTUALENVS_OPTIONS_NO_PIP=true",
	}
	testkit.Run(l.t, cmd)
}

// distributions names the .dist-info folders in the folders that match a pattern.
func distributions(t *testing.T, pattern string) (names []string) {
	found, err := filepath.Glob(filepath.Join(pattern, "site-packages", "*.dist-info"))
	require.NoError(t, err)
	for _, folder := range found {
		names = append(names, strings.TrimSuffix(filepath.Base(folder), ".dist-info"))
	}
	return names
}

var poetryWheels = files{
	"web-1.0": "Requires-Dist: split\nRequires-Dist: colours; sys_platform == 'win32'\nRequires-Dist: crypto; extra == 'secure'\nRequires-Dist: unasked; extra == 'other'\n" +
		"Provides-Extra: secure\nProvides-Extra: other",
	"split-1.0": "", "split-2.0": "", "colours-1.0": "", "crypto-1.0": "", "unasked-1.0": "", "speed-1.0": "", "linter-1.0": "", "backport-1.0": "",
}

func poetryProject(index, version, folder string) files {
	return files{
		folder + "/server.py": "", folder + "/manifest.json": pythonManifest(""), folder + "/.mcpbignore": "/*\n!/server.py\n!/lib\n!/lib/**",
		folder + "/pyproject.toml": `[tool.poetry]
name = "s"
package-mode = false
source = [{name = "the-team", url = "` + index + `/simple"}]
extras = {fast = ["speed"]}
group.dev.dependencies = {linter = "*"}
[tool.poetry.dependencies]
python = "^3.8"
web = {version = "^1", extras = ["secure"]}
split = [{version = "<2", platform = "linux"}, {version = ">=2", markers = "sys_platform != 'linux'"}]
speed = {version = "*", optional = true}
backport = {version = "*", python = "<3.9"}
`,
		folder + "/BUILD": loadPackages + `python_packages(name = "wheels", lock = "poetry.lock", pyproject = "pyproject.toml", python_version = "` + version + `", extras = ["fast"])
mcpb_bundle(name = "b", srcs = ["server.py"], manifest = "manifest.json", packages = ":wheels")`,
	}
}

func TestPoetrysLockGivesWhatPoetryInstalls(t *testing.T) {
	t.Parallel()
	registry, version := serve(t, publishWheels(t, poetryWheels)), peerPython(t)
	w := testkit.NewWorkspace(t, poetryProject(registry.URL, version, "py"))
	dir, bundle := w.Path("py"), filepath.Join(t.TempDir(), "a.mcpb")
	packing := func(flags ...string) *exec.Cmd {
		return bare(ours(t, append([]string{"pack", dir, bundle, "--from-lock", "--python-version", version}, flags...)...), w.CacheDir)
	}
	registry.poetry(dir, "lock")
	current := testkit.ReadFile(t, dir, "poetry.lock")
	// Poetry 1 wrote neither of these for a package, and its installer follows the dependencies instead.
	older := regexp.MustCompile(`(?m)^(groups|markers) = .*\n`).ReplaceAllString(strings.Replace(current, `lock-version = "2.1"`, `lock-version = "2.0"`, 1), "")
	for _, lock := range []string{older, current} {
		testkit.WriteFiles(t, dir, files{"poetry.lock": lock, "manifest.json": strings.Replace(pythonManifest(""), `"linux"`, `"win32"`, 1)})
		testkit.Run(t, packing())
		assert.ElementsMatch(t, []string{"web-1.0", "split-2.0", "colours-1.0", "crypto-1.0"}, distributions(t, unpacked(t, bundle)+"/lib/*"))

		testkit.WriteFiles(t, dir, files{"manifest.json": pythonManifest("")})
		registry.poetry(dir, "sync", "--only=main", "--extras=fast")
		testkit.Run(t, packing("--extra=fast"))
		require.Len(t, distributions(t, dir+"/.venv/lib/*"), 4)
		assert.ElementsMatch(t, distributions(t, dir+"/.venv/lib/*"), distributions(t, unpacked(t, bundle)+"/lib/*"))
	}
	assert.Equal(t, digest(t, bundle), testkit.RunBuild(t, bare(w.Agentpack("build", "//py:b"), w.CacheDir)).Digests()["//py:b"])

	registry.requireLogin(files{"/": "Basic dTpw"})
	refused(t, bare(packing(), t.TempDir()), "401 Unauthorized")
	testkit.Run(t, bare(packing("--extra=fast"), t.TempDir(), "POETRY_HTTP_BASIC_THE_TEAM_USERNAME=u", "POETRY_HTTP_BASIC_THE_TEAM_PASSWORD=p"))

	testkit.WriteFiles(t, dir, files{"pyproject.toml": strings.Replace(testkit.ReadFile(t, dir, "pyproject.toml"), `"^1"`, `"^2"`, 1)})
	refused(t, packing(), "[lock-out-of-date]")
}

func TestABundlePromisesOnlyThePythonThatWasResolved(t *testing.T) {
	t.Parallel()
	registry := serve(t, publishWheels(t, files{
		"pure-1.0": "", "audio-1.0": "", "tied-1.0-cp312-cp312-manylinux2014_x86_64": "", "stable-1.0-cp311-abi3-manylinux2014_x86_64": "",
		"sound-1.0": "Requires-Dist: audio; python_version >= '3.13'", "capped-1.0": "Requires-Python: >=3.11,<3.14", "late-1.0": "Requires-Python: >=3.13",
		"patchy-1.0": "Requires-Dist: audio; python_full_version >= '3.12.4'", "backed-1.0": "Requires-Dist: audio; python_full_version < '3.12.3'",
	}))
	cache := t.TempDir()
	for _, c := range []struct{ dependency, lock, written, want string }{
		{"pure", "uv.lock", "", ">=3.12"},
		{"pure", "uv.lock", ">=3.10 <4", ">=3.10 <4"},
		{"pure", "uv.lock", ">=3.8", ">=3.10"},
		{"tied", "uv.lock", ">=3.10", "3.12.x"},
		{"stable", "uv.lock", ">=3.10", ">=3.11"},
		{"sound", "uv.lock", "", "3.12.x"},
		{"sound", "uv.lock", ">=3.10", ">=3.10 <3.13"},
		{"patchy", "uv.lock", "", ">=3.12 <3.12.4"},
		{"backed", "uv.lock", "", "3.12.x"},
		{"sound", "requirements.txt", ">=3.12", "3.12.x"},
		{"capped", "requirements.txt", ">=3.10", ">=3.11 <3.14"},
		{"tied", "requirements.txt", ">=3.13", "[python-not-served]"},
		{"late", "requirements.txt", "", "[late-1.0-py3-none-any.whl is for Python >=3.13]"},
	} {
		dir, bundle := t.TempDir(), filepath.Join(t.TempDir(), "a.mcpb")
		project := files{"server.py": "", "manifest.json": pythonManifest("")}
		if c.written != "" {
			project["manifest.json"] = pythonManifest(`"python": "` + c.written + `"`)
		}
		project["pyproject.toml"] = "[project]\nname = 's'\nversion = '1.0.0'\nrequires-python = '>=3.10'\ndependencies = ['" + c.dependency + "']"
		testkit.WriteFiles(t, dir, project)
		if c.lock == "uv.lock" {
			registry.uv(dir, "lock")
		} else {
			resolvedFor := map[bool]string{true: "3.13", false: "3.12"}[c.dependency == "late"]
			registry.uv(dir, "pip", "compile", "pyproject.toml", "--generate-hashes", "--output-file=requirements.txt", "--python-version="+resolvedFor, "--python-platform=linux")
		}
		packing := bare(ours(t, "pack", dir, bundle, "--from-lock", "--python-version=3.12", "--platform=linux-x64", "--registry", registry.URL+"/simple"), cache)
		if strings.HasPrefix(c.want, "[") {
			refused(t, packing, strings.Trim(c.want, "[]"))
			continue
		}
		warnings := strings.Join(report(t, packing).Warnings, "\n")
		packed := decode[struct{ Compatibility struct{ Runtimes files } }](t, testkit.ReadFile(t, unpacked(t, bundle), "manifest.json"))
		assert.Equal(t, c.want, packed.Compatibility.Runtimes["python"], c)
		assert.Equal(t, c.written != "" && c.written != c.want, strings.Contains(warnings, "[python-narrowed]"), c)
	}
}
