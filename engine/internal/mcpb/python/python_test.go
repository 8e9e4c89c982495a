package python

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var python312 = Version{minor: 12}

// askPip evaluates an expression with pip's own copy of the packaging library. Its input is called given.
func askPip[T any](t *testing.T, expression string, given any) (answer T) {
	encoded, err := json.Marshal(given)
	require.NoError(t, err)
	program := "import json, sys\nfrom pip._vendor.packaging import markers, tags\ngiven = json.loads(sys.argv[1])\nprint(json.dumps(" + expression + "))"
	require.NoError(t, json.Unmarshal([]byte(testkit.Run(t, exec.Command(testkit.Peer(t, "wheels/venv/bin/python"), "-c", program, string(encoded))).Stdout), &answer))
	return answer
}

func TestMarkersHoldAsForPip(t *testing.T) {
	markers := []string{
		`sys_platform == 'win32' or os_name=="posix" and platform_machine != "x86_64"`, `(sys_platform == 'win32' or os_name=="posix") and platform_machine != "x86_64"`,
		`'linux' in sys_platform`, `platform_machine not in 'arm64 aarch64'`, `platform_python_implementation != 'PyPy' and platform_system == "Darwin"`, `os.name == 'nt'`,
	}
	for _, variable := range []string{"python_version", "python_full_version"} {
		for _, operator := range []string{"==", "!=", "<", "<=", ">", ">=", "~="} {
			for _, version := range []string{"3.9", "3.12", "3.12.0", "3.12.1", "3.13", "3.12.0rc1", "2.7"} {
				markers = append(markers, variable+" "+operator+" '"+version+"'")
			}
		}
		markers = append(markers, variable+" == '3.12.*'", variable+" != '3.1.*'", "'3.9' < "+variable)
	}
	for _, platform := range lock.All {
		e := newEnvironment(python312, platform)
		for i, want := range askPip[[]bool](t, "[markers.Marker(m).evaluate(given[1]) for m in given[0]]", []any{markers, e.values}) {
			got, err := e.holds(markers[i])
			require.NoError(t, err)
			assert.Equal(t, want, got, "%s on %s", markers[i], platform)
		}
	}
	for _, broken := range []string{"os_name ==", "nonsense == '1'", "(os_name == 'nt'", "os_name = 'nt'"} {
		_, err := newEnvironment(python312, "linux-x64").holds(broken)
		assert.ErrorContains(t, err, "cannot be read")
	}
}

func named(tags ...string) (wheels []wheel) {
	for _, tag := range tags {
		wheels = append(wheels, wheel{name: "p-1.0-" + tag + ".whl"})
	}
	return wheels
}

func TestInterpretersAndABIsRankAsForPip(t *testing.T) {
	preferred := askPip[[]string](t, `[str(t) for t in [*tags.cpython_tags((3, 12), ["cp312"], given), *tags.compatible_tags((3, 12), "cp312", given)]]`, []string{"win_amd64"})
	unfit := []string{"cp313-abi3-win_amd64", "cp311-cp311-win_amd64", "cp312-cp312t-win_amd64", "pp312-none-any", "py2-none-any", "py313-none-any", "cp312-cp312-win32"}
	for i := range len(preferred) + 1 {
		best, found := bestWheel(named(append(unfit, preferred[i:]...)...), python312, "win32-x64")
		if require.Equal(t, i < len(preferred), found); found {
			assert.Equal(t, named(preferred[i])[0], best)
		}
	}
}

func TestTheWheelForTheOldestSystemIsTaken(t *testing.T) {
	wheels := named("cp312-cp312-macosx_14_0_arm64", "cp312-cp312-macosx_11_0_arm64", "cp312-cp312-macosx_10_13_universal2", "cp312-cp312-musllinux_1_2_aarch64",
		"cp312-cp312-manylinux_2_28_x86_64", "cp312-cp312-manylinux2014_x86_64.manylinux_2_17_x86_64", "py2.py3-none-any")
	for platform, want := range map[lock.Platform]int{"darwin-arm64": 1, "darwin-x64": 2, "linux-x64": 5, "linux-arm64": 6} {
		best, _ := bestWheel(wheels, python312, platform)
		assert.Equal(t, wheels[want], best, platform)
	}
}

func TestWhatALockNeedsAndWhatItCannotGive(t *testing.T) {
	hash := "sha256:" + strings.Repeat("a", 64)
	uvPackage := func(name, rest string) string {
		return "[[package]]\nname = '" + name + "'\nversion = '1'\nwheels = [{url = 'http://i.test/" + name + "-1-py3-none-any.whl', hash = '" + hash + "'}]\n" + rest + "\n"
	}
	workspace := "version = 1\nrequires-python = '>=3.10'\n" +
		uvPackage("root", "source = {virtual = '.'}\ndependencies = [{name = 'a', extra = ['more']}, {name = 'w', marker = \"os_name == 'nt'\"}]\n"+
			"optional-dependencies = {fast = [{name = 'c'}]}\ndev-dependencies = {dev = [{name = 'member'}]}") +
		uvPackage("member", "source = {editable = 'packages/m'}\ndependencies = [{name = 'c'}]") +
		uvPackage("user", "source = {editable = 'packages/u'}\ndependencies = [{name = 'member'}]") +
		uvPackage("a", "optional-dependencies = {more = [{name = 'b'}], unasked = [{name = 'c'}]}") + uvPackage("b", "") + uvPackage("c", "") + uvPackage("w", "")
	for _, c := range []struct{ lock, workspace, extra, want string }{
		{lock: workspace, want: "a b."},
		{lock: workspace, extra: "Fast", want: "a b c."},
		{lock: workspace, workspace: "packages/m", want: "c."},
		{lock: workspace, extra: "slow", want: `root has no extra "slow"; it has: "fast"`},
		{lock: workspace, workspace: "user", want: "member 1 is source code in packages/m"},
		{lock: workspace, workspace: "user", want: "[local-package]"},
		{lock: strings.Replace(workspace, "3.10", "3.13", 1), want: "it is for Python >=3.13, not 3.12"},
		{lock: strings.ReplaceAll(workspace, hash, ""), want: "a 1 has no hash for a-1-py3-none-any.whl"},
		{lock: strings.Replace(workspace, "name = 'b'\n", "name = 'b'\nsource = {git = 'g'}\n", 1), want: "b 1 comes from version control"},
		{lock: "lock-version = '1.0'\n[[packages]]\nname = 'a'\nversion = '1'\nsdist = {url = 'a.tar.gz'}", want: "a 1 has no wheel for Python 3.12"},
		{lock: "\ufeff# c\r\n-e .\r\nA[x] @ http://i.test/a-1-py3-none-any.whl \\\r\n  --hash=" + hash + " # via\r\nw==1 ; os_name == 'nt' --hash=" + hash, want: "a."},
		{lock: "# c\ra @ http://i.test/a-1-py3-none-any.whl --hash=" + hash + "\r", want: "a."},
		{lock: "# A failed export.\n", want: "it lists no package"},
		{lock: "[[package]]\nname = 'a'\n[package.dependencies]\nb = '*'\n[metadata]\nlock-version = '2.1'", want: "name that file in `pyproject`"},
		{lock: "[metadata]\nlock_version = '4.5.0'", want: "pdm export"},
		{lock: "a==1", want: "a 1 has no --hash"},
		{lock: "a>=1", want: `"a>=1" is not pinned`},
		{lock: "a @ git+https://i.test/a", want: "a comes from version control"},
		{lock: "-r more.txt", want: "the option -r"},
	} {
		findings, index := new(finding.List), &Index{Client: download.NewClient(t.Context(), download.Access{})}
		set, err := Select(t.Context(), []byte(c.lock), Options{
			Python: python312, Platforms: []lock.Platform{"linux-x64"}, Workspace: c.workspace, Extras: strings.Fields(c.extra), Index: index, Files: lock.Inputs{}, Findings: findings,
		})
		if err == nil {
			err = findings.Err()
		}
		if err != nil {
			assert.ErrorContains(t, err, c.want)
			continue
		}
		var words []string
		for _, p := range set.Packages {
			words = append(words, p.Name)
		}
		for _, gap := range set.Gaps {
			words = append(words, gap.Problem)
		}
		assert.Equal(t, strings.TrimSuffix(c.want, "."), strings.Join(words, " "))
	}
}

func TestAPluginThatDependsOnItsPoetryProjectNeedsNoEntryForIt(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"pyproject.toml": "[tool.poetry]\nname = 'The_Tool'\ndependencies = {plugin = '*'}"})
	content := "[[package]]\nname = 'plugin'\nversion = '1'\nfiles = [{file = 'plugin-1-py3-none-any.whl', hash = 'sha256:" + strings.Repeat("a", 64) + "'}]\n" +
		"dependencies = {the-tool = '>=1'}\n[metadata]\nlock-version = '2.0'"
	set, err := Select(t.Context(), []byte(content), Options{Python: python312, Platforms: lock.All, Files: lock.Folder(dir), Findings: new(finding.List)})
	require.NoError(t, err)
	assert.Len(t, set.Packages, 1)
}
