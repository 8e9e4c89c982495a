package view_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var sample = testkit.Path("engine", "internal", "desktop", "capture", "testdata", "mousepad-capture")

func TestInspectShowsRolesAndChanges(t *testing.T) {
	printed := testkit.Run(t, testkit.Agentpack(t, "capture", "inspect", sample)).Stdout
	assert.Regexp(t, `Documents/todo.txt +document +text +yes +named_in_window_title, selected_path`, printed)
	assert.Contains(t, printed, "  modified  Documents/todo.txt\n      + /lines/3: \"water the plants\"\n")

	var report struct {
		Owned []string `json:"owned_paths"`
		Files []struct {
			Versions []struct {
				View struct{ Lines []string }
			}
		}
	}
	printed = testkit.Run(t, testkit.Agentpack(t, "--json", "capture", "inspect", sample, "--file", "Documents")).Stdout
	require.NoError(t, json.Unmarshal([]byte(printed), &report))
	assert.Equal(t, []string{".config/Mousepad", "Documents"}, report.Owned)
	require.Len(t, report.Files, 1)
	assert.Contains(t, report.Files[0].Versions[1].View.Lines, "water the plants")
}

func TestDiffOfBundlesAndItsExitStatus(t *testing.T) {
	dir := t.TempDir()
	run := func(args ...string) testkit.Result {
		return testkit.Try(t, testkit.Agentpack(t, append([]string{"-C", dir}, args...)...))
	}
	require.Zero(t, run("capture", "export", sample, "a").Status)
	require.Zero(t, run("capture", "export", sample, "b", "--seed-checkpoint", "exit").Status)

	assert.Zero(t, run("diff", "a", "a").Status)
	different := run("diff", "a", "b")
	assert.Equal(t, 1, different.Status)
	assert.Contains(t, different.Stdout, "seed/Documents/todo.txt: text\n    + /lines/3: \"water the plants\"\n")
	assert.Contains(t, run("--json", "diff", "a", "b").Stdout, `"pointer": "/lines/3"`)
	missing := run("diff", "a", "absent")
	assert.Equal(t, 2, missing.Status)
	assert.Contains(t, missing.Stderr, "absent")
}

func TestDiffTellsThatOnlyTheSignatureDiffers(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{
		"server/index.js": "",
		"server/manifest.json": `{"manifest_version": "0.3", "name": "echo", "version": "1.0.0", "description": "Echoes", "author": {"name": "Example"},
			"server": {"type": "node", "entry_point": "index.js", "mcp_config": {"command": "node", "args": ["${__dirname}/index.js"]}}}`,
	})
	for _, args := range [][]string{{"pack", "server", "a.mcpb"}, {"pack", "server", "b.mcpb"}, {"sign", "b.mcpb", "--self-signed"}} {
		cmd := testkit.Agentpack(t, append([]string{"-C", dir, "mcpb"}, args...)...)
		cmd.Env = append(cmd.Environ(), "HOME="+dir, "XDG_CONFIG_HOME="+dir, "AGENTPACK_CACHE_DIR="+filepath.Join(dir, "cache"))
		testkit.Run(t, cmd)
	}
	printed := testkit.Try(t, testkit.Agentpack(t, "-C", dir, "diff", "a.mcpb", "b.mcpb")).Stdout
	assert.Regexp(t, `^--- .*\n\+\+\+ .*\nsignature +\(whole\): unsigned -> signed \(block [0-9a-f]{8}\)\n$`, printed)
}
