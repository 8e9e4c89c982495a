// Package released_test holds main to what earlier releases accepted and stored.
//
// The archives in testdata are never written again. Each has a commit's examples, and
// what `agentpack build //... --check agentpack.lock --update --out outputs` made of
// them with that commit's engine. Stored captures are tested in desktop/agentenv,
// registrations and receipts in e2e/skill, and caches in runner/cache.
package released_test

import (
	"archive/zip"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// unpackRelease returns a workspace whose examples/ folder is a module of its own.
func unpackRelease(t *testing.T) *testkit.Workspace {
	t.Helper()
	archive, err := zip.OpenReader("testdata/0425afd.zip")
	require.NoError(t, err)
	defer archive.Close()
	w := testkit.NewWorkspace(t, nil)
	require.NoError(t, os.CopyFS(w.Dir, archive))
	return w
}

func lockedDigests(t *testing.T, w *testkit.Workspace) map[string]string {
	t.Helper()
	var lock struct{ Digests map[string]string }
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, w.Path("agentpack.lock"))), &lock))
	require.Len(t, lock.Digests, 10)
	return lock.Digests
}

// exampleTask names a task and the folders of its seed, its solution and a near miss.
type exampleTask struct{ bundle, name, home, solution, nearMiss string }

var tasks = []exampleTask{
	{"envs/mousepad", "add-milk", "envs/mousepad/home", "envs/mousepad/add-milk", ""},
	{"envs/mousepad", "swap-bread", "envs/mousepad/home", "envs/mousepad/swap-bread", "envs/mousepad/near-swap-bread/kept-both"},
	recordedTask("abiword", "drop-plant-sale"), recordedTask("abiword", "move-meeting"),
	recordedTask("cherrytree", "add-flatbread"), recordedTask("cherrytree", "rename-pancakes"),
	recordedTask("gnumeric", "add-savings"), recordedTask("gnumeric", "raise-rent"),
}

func recordedTask(app, name string) exampleTask {
	folder := "apps/" + app
	return exampleTask{
		path.Join(folder, app), name, folder + "/home", path.Join(folder, "solutions", name), path.Join(folder, "near-misses", name, "near-"+name),
	}
}

// requireGrades grades the seed, the solution and the near miss of each task against the bundles in outputs.
func requireGrades(t *testing.T, w *testkit.Workspace, outputs string) {
	t.Helper()
	for _, task := range tasks {
		for home, wantStatus := range map[string]int{task.home: 1, task.solution: 0, task.nearMiss: 1} {
			if home == "" {
				continue
			}
			graded := testkit.Try(t, w.Agentpack("task", "grade", filepath.Join(outputs, task.bundle), "--task", task.name, "--home", filepath.Join("examples", home)))
			assert.Equal(t, wantStatus, graded.Status, "%s on %s: %s", task.name, home, graded.Stderr)
			assert.Contains(t, graded.Stdout, task.name+" scores ")
		}
	}
}

func TestTheReleasedExamplesStillBuildUnedited(t *testing.T) {
	t.Parallel()
	w := unpackRelease(t)
	built := testkit.RunBuild(t, w.Agentpack("-C", "examples", "build", "//...")).Digests()
	for label, digest := range lockedDigests(t, w) {
		require.Contains(t, built, label)
		// The other targets ship code of ours, so their digests move when that is mended.
		if strings.HasPrefix(label, "//mcp:") || label == "//skills:deploy_checklist" || label == "//skills:release_notes" {
			assert.Equal(t, digest, built[label], label)
		}
	}
	requireGrades(t, w, "examples/agentpack-bin")
}

func TestReleasedBundlesStillGrade(t *testing.T) {
	t.Parallel()
	requireGrades(t, unpackRelease(t), "outputs")
}

func TestAReleasedLockFileStillChecks(t *testing.T) {
	t.Parallel()
	w := unpackRelease(t)
	check := func(output, label string) int {
		return testkit.Try(t, w.Agentpack("digest", output, "--check", "agentpack.lock", "--label", label)).Status
	}
	assert.Zero(t, check("outputs/envs/mousepad", "//envs:mousepad"))
	assert.Zero(t, check("outputs/mcp/notes.mcpb", "//mcp:notes"))
	assert.NotZero(t, check("outputs/mcp/notes.mcpb", "//mcp:word_count"))
}

func TestReleasedArchivesAndSkillsStillOpen(t *testing.T) {
	t.Parallel()
	w := unpackRelease(t)
	for _, archive := range []string{"mcp/notes.mcpb", "mcp/word_count.mcpb", "skills/team_desktop.mcpb"} {
		testkit.Run(t, w.Agentpack("mcpb", "validate", "outputs/"+archive, "--allow-secrets", "nothing"))
	}
	home := t.TempDir()
	asUser := func(args ...string) string {
		cmd := w.Agentpack(args...)
		cmd.Env = testkit.ScratchEnviron(home)
		return testkit.Run(t, cmd).Stdout
	}
	for _, skill := range []string{"deploy-checklist", "release-notes", "team-instructions"} {
		asUser("skill", "register", "outputs/skills/"+skill)
		assert.Contains(t, asUser("skill", "status"), skill)
	}
	assert.Contains(t, asUser("session", "use", "--session", "conversation-1"), "- Leave formatting to the formatter.")
}
