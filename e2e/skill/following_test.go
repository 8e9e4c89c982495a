//go:build unix

package skill_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestInstalledBundleFollowsTheRegisteredText(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	_, command := unpack(t, libraryOf(t, map[string]string{"old": "As built."}).Path("agentpack-bin/b.mcpb"))
	desktop := u.startServer(command)
	expect := func(text, library string) {
		t.Helper()
		used := desktop.call("use", object{})
		assert.Equal(t, text+"\n", used.instructions())
		assert.Contains(t, used.field("library"), library)
	}
	expect("As built.", "built in, because no skill s is registered")

	var link string
	for _, host := range []string{"claude-desktop", "claude-code", "codex"} {
		built := libraryOf(t, map[string]string{"new": "For " + host}).Path("agentpack-bin/s")
		link = u.json("skill", "register", built, "--host", host, "--allow", "skill-from-other-repository")["discovery_path"].(string)
		expect("For "+host, "registered at "+link)
		assert.Equal(t, sum("For "+host+"\n"), u.json("session", "preview", "--host", "claude-desktop")["content_ref"])
	}
	assert.Equal(t, "new", desktop.call("preview", object{"domains": []string{"new"}}).field("domains"))

	testkit.WriteFiles(t, link, map[string]string{".DS_Store": "x"})
	expect("For codex", "registered at")
	testkit.WriteFiles(t, link, map[string]string{"SKILL.md": "edited"})
	expect("As built.", "built in, because "+link+" cannot be used: it has been changed")
	require.NoError(t, os.Remove(link))
	expect("For claude-code", "registered at")
}

func TestServerGivesEachClientWhatTheEngineDoes(t *testing.T) {
	t.Parallel()
	u, w := newUser(t), examples(t)
	_, command := unpack(t, w.Path(teamBundle))
	for _, cwd := range []string{w.Dir, w.Path("skills/team"), filepath.Dir(w.Dir)} {
		code := u.startServer(command, "CLAUDE_PROJECT_DIR="+cwd, "CLAUDE_CODE_SESSION_ID=own-id").as("claude-code")
		used := code.call("use", object{"domains": []string{"all"}})
		assert.Equal(t, []string{"own-id", "claude-code"}, []string{used.field("session_id"), used.field("host")})

		preview := u.agentpack("session", "preview", "--library", w.Path(teamSkill), "--domains", "all", "--cwd", cwd)
		preview.Env = append(preview.Env, "CLAUDE_CODE_SESSION_ID=own-id")
		assert.Subset(t, parse(t, testkit.Run(t, preview).Stdout), object{"session_id": "own-id", "content_ref": sum(used.instructions())})
		assert.Equal(t, cwd == w.Path("skills/team"), used.field("unavailable") == "")
	}
	assert.Len(t, u.json("session", "status", "--host", "claude-code", "--session", "own-id")["deliveries"], 3)

	codex := u.startServer(command).as("codex-mcp-client")
	assert.Contains(t, codex.call("preview", object{"domains": []string{"all"}}).field("unavailable"), "the host did not tell its working directory")
	for _, id := range []string{"../x", "", "NUL"} {
		assert.Contains(t, codex.refusal("off", object{"session_id": id}), "is not a session id")
	}
}
