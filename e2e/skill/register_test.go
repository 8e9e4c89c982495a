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

func skillText(name, body string) string {
	return "---\nname: " + name + "\ndescription: d\n---\n" + body
}

// each lists one field of every skill in a result.
func each(result object, field string) (values []any) {
	for _, entry := range result["skills"].([]any) {
		values = append(values, entry.(object)[field])
	}
	return values
}

func TestASetIsRegisteredOnSeveralHostsOrNotAtAll(t *testing.T) {
	t.Parallel()
	u, set := newUser(t), t.TempDir()
	testkit.WriteFiles(t, set, map[string]string{"a/SKILL.md": skillText("a", ""), "b/SKILL.md": skillText("b", "")})
	register := []string{"skill", "register", set, "--host", "codex", "--host", "claude-code"}
	testkit.WriteFiles(t, u.home, map[string]string{".claude/skills/b/SKILL.md": "mine"})
	assert.Contains(t, u.refusal(register...), "is a folder that agentpack did not make")
	assert.NoDirExists(t, filepath.Join(u.home, ".agents"))
	assert.NoDirExists(t, u.state)

	require.NoError(t, os.RemoveAll(filepath.Join(u.home, ".claude")))
	result := u.json(register...)
	assert.Equal(t, []any{"a", "b", "a", "b"}, each(result, "name"))
	assert.Equal(t, []any{"codex", "codex", "claude-code", "claude-code"}, each(result, "host"))
	assert.Equal(t, []any{true, true}, each(u.json("skill", "status", "b", "--host", "codex,claude-code"), "registered"))

	testkit.WriteFiles(t, set, map[string]string{"b/SKILL.md": skillText("b", "edited")})
	assert.Equal(t, []any{false, true, false, true}, each(u.json(register...), "changed"))
	assert.Len(t, each(u.json("skill", "unregister", "a", "b", "--host", "codex", "--host", "claude-code"), "changed"), 4)
	assert.Empty(t, u.json("skill", "status")["skills"])
}

func TestASkillOfAnotherRepositoryIsNotReplacedInSilence(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	git := func(dir string, args ...string) {
		testkit.Run(t, u.command(testkit.Program(t, "git"), append([]string{"-C", dir, "-c", "user.name=A", "-c", "user.email=a@example.com"}, args...)...))
	}
	checkout := func(remote, body string) string {
		dir := t.TempDir()
		testkit.WriteFiles(t, dir, map[string]string{"SKILL.md": skillText("review", body)})
		git(dir, "init")
		if remote != "" {
			git(dir, "remote", "add", "origin", remote)
		}
		return dir
	}
	body := func() string { return testkit.ReadFile(t, u.home, ".agents/skills/review/SKILL.md") }

	assert.Equal(t, "example.com/acme/web", u.json("skill", "register", checkout("https://ann:hunter2@example.com/acme/web.git", "one"))["repository"])
	for _, clone := range []string{"git@example.com:acme/web.git", "ssh://git@example.com:2222/Acme/web/"} {
		assert.Equal(t, true, u.json("skill", "register", checkout(clone, clone))["changed"], clone)
	}
	ours, other := body(), checkout("git@example.com:acme/api.git", "other")
	refusal := u.refusal("skill", "register", other)
	assert.Contains(t, refusal, "came from example.com/acme/web, and this one comes from example.com/acme/api")
	assert.Contains(t, refusal, "[skill-from-other-repository]")
	assert.Len(t, u.json("skill", "register", "--refresh", other)["needs_action"], 1)
	assert.Equal(t, false, u.json("skill", "register", checkout("", "ssh://git@example.com:2222/Acme/web/"))["changed"], "the same skill is no conflict")
	assert.Equal(t, ours, body())

	local := checkout("", "local")
	u.json("skill", "register", local, "--allow", "skill-from-other-repository")
	worktree := filepath.Join(t.TempDir(), "branch")
	git(local, "commit", "--allow-empty", "-m", "start")
	git(local, "worktree", "add", worktree)
	testkit.WriteFiles(t, worktree, map[string]string{"SKILL.md": skillText("review", "on a branch")})
	u.json("skill", "register", worktree)
	assert.Contains(t, body(), "on a branch")
	u.refusal("skill", "register", checkout("", "unrelated"))
}

func TestGarbageCollectionKeepsWhatIsUsedOrEdited(t *testing.T) {
	t.Parallel()
	u, w := newUser(t), examples(t)
	assert.Empty(t, u.json("skill", "gc")["removed_generations"])
	assert.NoDirExists(t, u.state)

	register := func(body string, environment ...string) string {
		w.Write(map[string]string{"demo/SKILL.md": skillText("demo", body)})
		cmd := u.agentpack("skill", "register", w.Path("demo"), "--host", "claude-code")
		cmd.Env = append(cmd.Env, environment...)
		return parse(t, testkit.Run(t, cmd).Stdout)["generation"].(string)
	}
	old, edited, current := register("old"), register("edited"), register("current")
	elsewhere := register("elsewhere", "CLAUDE_CONFIG_DIR="+filepath.Join(u.home, "work"))
	testkit.WriteFiles(t, edited, map[string]string{"demo/notes.md": "unsaved"})
	team := u.json("skill", "register", w.Path(teamSkill))
	link := team["discovery_path"].(string)

	assert.Equal(t, []any{old}, u.json("skill", "gc", "--dry-run")["removed_generations"])
	assert.DirExists(t, old)
	collected := u.json("skill", "gc")
	assert.Subset(t, collected, object{"removed_generations": []any{old}, "removed_engines": []any{}})
	assert.Contains(t, collected["needs_action"].([]any)[0], edited+" has been changed")
	assert.Regexp(t, `has been changed.*\[skill-needs-action\]`, testkit.Run(t, u.agentpack("skill", "gc")).Stderr)
	assert.NoDirExists(t, old)
	testkit.Run(t, u.script(link, u.home, "use"))

	u.json("skill", "unregister", "team-instructions")
	collected = u.json("skill", "gc")
	assert.Equal(t, []any{team["generation"]}, collected["removed_generations"])
	assert.Greater(t, collected["freed_bytes"], 1e6)
	left, _ := filepath.Glob(filepath.Join(u.state, "[eg]*/*"))
	assert.ElementsMatch(t, []string{edited, current, elsewhere}, left)
	assert.FileExists(t, u.receipt("codex", "thread-1"))
}
