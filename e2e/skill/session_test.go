//go:build unix

package skill_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// script runs a skill's own script in a Codex conversation, as SKILL.md says to.
func (u *user) script(skill, dir string, args ...string) *exec.Cmd {
	cmd := u.command("sh", append([]string{filepath.Join(skill, "scripts/session")}, args...)...)
	// The script must find its state folder by itself.
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "CODEX_THREAD_ID=thread-1", "XDG_STATE_HOME="+filepath.Join(u.home, "elsewhere"))
	return cmd
}

func TestRegisteredSkillOutlivesTheBuild(t *testing.T) {
	t.Parallel()
	u, w := newUser(t), examples(t)
	revision := "sha256:" + sum(testkit.ReadFile(t, w.Path(teamSkill, "agentpack-library.json")))
	assert.NotContains(t, testkit.ReadFile(t, w.Path(teamSkill, "SKILL.md")), "# Conduct")
	registration := u.json("skill", "register", w.Path(teamSkill))
	link := filepath.Join(u.home, ".agents/skills/team-instructions")
	assert.Subset(t, registration, object{
		"registered": true, "changed": true, "dry_run": false, "discovery_path": link,
		"implicit_invocation": false, "native_discovery": "unverified", "session_activation": "explicit-use-only",
	})
	require.NoError(t, os.RemoveAll(w.Dir))
	require.NoError(t, os.RemoveAll(w.CacheDir))

	session := func(dir string, args ...string) object {
		return parse(t, testkit.Run(t, u.script(link, dir, args...)).Stdout)
	}
	assert.Equal(t, object{
		"schema_version": 1.0, "host": "codex", "session_id": "thread-1", "enabled": false, "deliveries": []any{},
		"ever_delivered": false, "active_content_ref": nil, "clean_exclusion_requires_new_session": false,
		"native_activation": false, "host_loading": "unverified", "context_retracted": false, "latest_end_confirmed": false,
	}, session(u.home))

	want := teamText(t, "conduct", "review", "terminal")
	assert.Equal(t, object{
		"session_id": "thread-1", "content_ref": sum(want), "revision": revision, "instruction_characters": float64(len([]rune(want))),
		"unavailable": []any{}, "selection": []any{"review"}, "pages": 1.0, "selection_mode": "default", "delivery": "preview-only", "native_activation": false,
	}, session(u.home, "preview"))
	assert.Equal(t, object{
		"session_id": "thread-1", "content_ref": nil, "instruction_characters": 0.0, "selection_mode": "none",
		"delivery": "preview-only", "native_activation": false,
	}, session(u.home, "preview", "--no-instructions"))
	assert.NoDirExists(t, filepath.Join(u.state, "sessions/codex"))

	stale := testkit.Try(t, u.script(link, u.home, "use", "--expected-content-ref", sum("other")))
	assert.Equal(t, testkit.Result{Status: 2, Stderr: stale.Stderr}, stale)
	assert.NoFileExists(t, u.receipt("codex", "thread-1"))

	used := testkit.Run(t, u.script(link, u.home, "use", "--expected-content-ref", sum(want)))
	assert.Equal(t, want, used.Stdout)
	fields := parse(t, used.Stderr)
	assert.Subset(t, fields, object{"session_id": "thread-1", "content_ref": sum(want), "receipt_kept": true, "pages": 1.0})
	assert.Less(t, len(used.Stderr), 400, "little is added to the context")
	assert.FileExists(t, u.receipt("codex", "thread-1"))
	assert.Len(t, session(u.home, "use", "--json")["deliveries"], 2, "every use on Codex is a delivery")

	// A checkout that the build never saw, entered through a link.
	checkout := testkit.NewWorkspace(t, map[string]string{"skills/new/SKILL.md": ""})
	shortcut := filepath.Join(u.home, "shortcut")
	require.NoError(t, os.Symlink(checkout.Path("skills/new"), shortcut))
	inside := teamText(t, "authoring", "conduct", "writing")
	assert.Equal(t, inside, session(shortcut, "use", "--json", "--domains", " writing, ")["instruction_text"])
	assert.Equal(t, sum(inside), session(u.home, "preview", "--domains", "writing", "--cwd", "shortcut")["content_ref"])
	assert.Subset(t, session(checkout.Dir, "preview", "--domains", "writing"), object{
		"content_ref": sum(teamText(t, "conduct", "writing")), "selection_mode": "selected",
		"unavailable": []any{object{"ref": "skills/team/authoring.md", "reason": `it is for the project "skills", and the working directory is not inside that`}},
	})

	for _, args := range [][]string{{"use", "--no-instructions"}, {"off"}} {
		off := session(u.home, args...)
		assert.Subset(t, off, object{"enabled": false, "clean_exclusion_requires_new_session": true, "context_retracted": false})
		assert.Contains(t, off["message"], "cannot be taken back")
		assert.Len(t, off["deliveries"], 3)
	}
	assert.Equal(t, sum(want), u.json("session", "preview", "--session", "by-hand")["content_ref"], "the one registered library is the default")

	testkit.WriteFiles(t, link, map[string]string{"SKILL.md": "edited"})
	edited := testkit.Try(t, u.script(link, u.home, "use"))
	assert.Equal(t, 2, edited.Status)
	assert.Contains(t, edited.Stderr, "has been changed")
	status := u.json("skill", "status", "team-instructions")
	assert.Equal(t, false, status["registered"])
	assert.Contains(t, status["needs_action"].([]any)[0], "save your edits")
	assert.NotContains(t, status, "generation")
	assert.NotContains(t, status, "implicit_invocation")
	assert.Equal(t, object{"skills": []any{status}}, u.json("skill", "status"))
	assert.Contains(t, u.refusal("skill", "unregister", "team-instructions"), "is left alone")
	assert.Equal(t, "edited", testkit.ReadFile(t, link, "SKILL.md"))
}

func TestUnregisteredCopyUsesTheEngineOnPath(t *testing.T) {
	t.Parallel()
	u, skill := newUser(t), examples(t).Path(teamSkill)
	cmd := u.script(skill, u.home, "use", "--host", "claude-code")
	cmd.Env = append(cmd.Env, "PATH=/usr/bin:/bin:"+filepath.Dir(testkit.Engine(t)))
	used := testkit.Run(t, cmd)
	assert.Equal(t, teamText(t, "conduct", "review", "terminal"), used.Stdout)
	assert.Regexp(t, `^claude-code-[0-9a-f]{32}$`, parse(t, used.Stderr)["session_id"])
}

func TestMistakesExitWithTwo(t *testing.T) {
	t.Parallel()
	u, skill := newUser(t), examples(t).Path(teamSkill)
	use := func(flags ...string) []string {
		return append([]string{"session", "use", "--library", skill, "--session", desktopID}, flags...)
	}
	for want, args := range map[string][]string{
		`no domain "rust"; choose from review, writing, all`: use("--domains", "review,rust"),
		"--domains names no domain":                          use("--domains", " , "),
		"none of the others can be":                          use("--domains", "review", "--no-instructions"),
		"is not a folder; name one with --cwd":               use("--cwd", "absent"),
		`"cursor" is not a host`:                             use("--host", "cursor"),
		"pass --host once":                                   use("--host", "codex", "--host", "claude-code"),
		`"2" is not a page of this text`:                     use("--page", "2"),
		"leave out --cwd":                                    use("--host", "claude-desktop", "--cwd", "."),
		"name the output of an instructions_skill":           use("--library", u.home),
		"no intact instructions skill is registered":         {"session", "preview", "--session", "a"},
		"CODEX_THREAD_ID is not set":                         {"session", "status"},
		"pass --session with the session_id":                 {"session", "off", "--host", "claude-code"},
		"claude-desktop has no skills folder":                {"skill", "register", skill + "/../release-notes", "--host", "codex,claude-desktop"},
		"pass --host codex":                                  {"skill", "register", skill, "--host", "gemini-cli"},
		"absent is not a folder":                             {"skill", "register", "absent"},
		"there is no SKILL.md":                               {"skill", "register", u.home},
	} {
		assert.Contains(t, u.refusal(args...), want)
	}
	assert.NoDirExists(t, u.state)
}
