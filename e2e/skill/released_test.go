//go:build unix

package skill_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// releasedUser has the state that 0425afd left, moved to a new home. That commit's engine is too
// large to keep, so its copy is gone. It also returns that commit's outputs.
func releasedUser(t *testing.T) (u *user, outputs string) {
	archive, err := zip.OpenReader(testkit.Path("e2e/released/testdata/0425afd.zip"))
	require.NoError(t, err)
	defer archive.Close()
	skills, err := fs.Sub(archive, "outputs/skills")
	require.NoError(t, err)
	u, outputs = newUser(t), t.TempDir()
	require.NoError(t, os.CopyFS(outputs, skills))

	relocate := strings.NewReplacer("HOME/.local/state/agentpack", u.state, "HOME", u.home)
	for _, file := range txtar.Parse([]byte(testkit.ReadFile(t, "testdata/0425afd.txtar"))).Files {
		content := relocate.Replace(string(file.Data))
		entry, staged := parse(t, content), filepath.Join(u.state, "generations/new")
		if entry["session_id"] != nil {
			testkit.WriteFiles(t, u.state, map[string]string{"sessions/codex/" + file.Name + ".json": content})
			continue
		}
		require.NoError(t, os.CopyFS(filepath.Join(staged, file.Name), os.DirFS(filepath.Join(outputs, file.Name))))
		testkit.WriteFiles(t, staged, map[string]string{"registration.json": content})
		if engine, ok := entry["engine"].(string); ok {
			testkit.WriteFiles(t, staged, map[string]string{"engine.sha256": engine + "\n"})
		}
		digest := testkit.Run(t, u.command(testkit.Engine(t), "digest", staged)).Stdout
		generation, folder := filepath.Join(u.state, "generations", digest[len("sha256:"):len(digest)-1]), entry["skills_folder"].(string)
		require.NoError(t, os.Rename(staged, generation))
		require.NoError(t, os.MkdirAll(folder, 0o755))
		require.NoError(t, os.Symlink(filepath.Join(generation, file.Name), filepath.Join(folder, file.Name)))
	}
	return u, outputs
}

func TestReleasedRegistrationsAndReceiptsStillOpen(t *testing.T) {
	t.Parallel()
	u, outputs := releasedUser(t)
	assert.Subset(t, u.json("skill", "status", "deploy-checklist", "--host", "claude-code"), object{"registered": true, "implicit_invocation": false})
	assert.Equal(t, true, u.json("skill", "status", "team-instructions")["registered"])
	assert.Empty(t, u.json("skill", "gc")["removed_generations"])
	assert.Subset(t, u.json("session", "status", "--session", "thread-1"), object{"enabled": true, "latest_end_confirmed": false})

	_, command := unpack(t, examples(t).Path(teamBundle))
	codex := u.startServer(command).as("codex-mcp-client")
	used := codex.call("use", object{"session_id": "thread-1"})
	assert.Contains(t, used.field("library"), "registered at")

	link := u.json("skill", "register", "--refresh", filepath.Join(outputs, "team-instructions"))["discovery_path"].(string)
	assert.Equal(t, used.instructions(), testkit.Run(t, u.script(link, u.home, "use", "--host", "codex")).Stdout, "the released script runs this engine")
	assert.Len(t, u.json("session", "off", "--session", "thread-1")["deliveries"], 3)
	assert.Equal(t, true, u.json("skill", "unregister", "deploy-checklist", "--host", "claude-code")["changed"])
}

func TestReleasedBundleAndThisEngineShareAReceipt(t *testing.T) {
	t.Parallel()
	u, outputs := releasedUser(t)
	_, command := unpack(t, filepath.Join(outputs, "team_desktop.mcpb"))
	released := u.startServer(command)
	marker := released.call("use", object{"session_id": desktopID}).marker()
	flags := []string{"--host", "claude-desktop", "--session", desktopID}
	assert.Equal(t, true, u.json(append([]string{"session", "status", "--end-marker-seen", marker}, flags...)...)["latest_end_confirmed"])
	u.json(append([]string{"session", "use", "--json", "--domains", "all"}, flags...)...)
	assert.Equal(t, "2", released.call("status", object{"session_id": desktopID}).field("deliveries"))
}
