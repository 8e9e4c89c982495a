//go:build unix

package skill_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestCorruptReceiptsArePreservedAndExplained(t *testing.T) {
	t.Parallel()
	u, w := newUser(t), examples(t)
	_, command := unpack(t, w.Path(teamBundle))
	desktop := u.startServer(command)
	session := object{"session_id": desktopID}
	codex := []string{"--session", desktopID, "--library", w.Path(teamSkill), "--json"}
	desktop.call("use", session)
	u.json(append([]string{"session", "use"}, codex...)...)

	attempts := map[string]func() []string{
		"codex": func() []string {
			return []string{u.refusal(append([]string{"session", "use"}, codex...)...), u.refusal("session", "off", "--session", desktopID)}
		},
		"claude-desktop": func() []string {
			return []string{
				desktop.refusal("use", session), desktop.refusal("off", session), desktop.refusal("status", session),
				u.refusal("session", "status", "--host", "claude-desktop", "--session", desktopID),
			}
		},
	}
	const damaged = "is damaged, and is left alone"
	for host, attempt := range attempts {
		path := u.receipt(host, desktopID)
		intact := testkit.ReadFile(t, path)
		replace := func(old, new string) string { return strings.Replace(intact, old, new, 1) }
		for content, want := range map[string]string{
			"":                     damaged,
			"null":                 damaged,
			intact[:len(intact)/2]: damaged,
			replace(`"enabled": true`, `"enabled": "yes"`):                    damaged,
			replace(`"enabled": true,`, ``):                                   damaged,
			replace(`"enabled"`, `"extra": 1, "enabled"`):                     damaged,
			replace(`"host": "`, `"host": "x`):                                damaged,
			replace(`"session_id": "desktop-0`, `"session_id": "desktop-1`):   damaged,
			replace(`"content_ref": "`, `"content_ref": "0`):                  damaged,
			replace(`"at": "`, `"at": "noon `):                                damaged,
			replace(`"cwd"`, `"end_marker": "x", "read": true, "cwd"`):        damaged,
			replace(`"schema_version": 1`, `"schema_version": 0`):             damaged,
			replace(`"schema_version": 1`, `"schema_version": 2, "extra": 1`): "a newer agentpack wrote it (format 2",
		} {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
			for _, message := range attempt() {
				assert.Contains(t, message, want, content)
				assert.Contains(t, message, path)
			}
			assert.Equal(t, content, testkit.ReadFile(t, path))
		}

		elsewhere := filepath.Join(u.home, host+".json")
		require.NoError(t, os.WriteFile(elsewhere, []byte(intact), 0o600))
		require.NoError(t, os.Remove(path))
		require.NoError(t, os.Symlink(elsewhere, path))
		for _, message := range attempt() {
			assert.Contains(t, message, "is not a regular file, and is left alone")
		}
		require.NoError(t, os.Rename(elsewhere, path))
	}

	snapshots, _ := filepath.Glob(filepath.Join(u.state, "sessions/*/snapshots/*.md"))
	require.Len(t, snapshots, 2)
	for _, snapshot := range snapshots {
		require.NoError(t, os.WriteFile(snapshot, []byte("edited"), 0o600))
	}
	assert.Contains(t, desktop.refusal("use", session), "has been changed, and is left alone")
	assert.Contains(t, u.refusal(append([]string{"session", "use"}, codex...)...), "has been changed, and is left alone")
}

func TestSessionIDCannotNameAPath(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	_, command := unpack(t, examples(t).Path(teamBundle))
	desktop := u.startServer(command)
	for _, id := range []string{
		"", "..", "../x", "a/../b", `a\b`, filepath.Join(u.home, "x"), ".hidden", "-flag", "é", strings.Repeat("a", 129),
		desktopID + "\n", desktopID + "/../x",
	} {
		assert.Contains(t, u.refusal("session", "off", "--session="+id), "is not a session id")
		assert.Contains(t, u.refusal("session", "status", "--host", "claude-desktop", "--session="+id), "is not a Claude Desktop session id")
		assert.Contains(t, desktop.refusal("use", object{"session_id": id}), "is not a session id")
	}
	fromEnvironment := u.agentpack("session", "off")
	fromEnvironment.Env = append(fromEnvironment.Env, "CODEX_THREAD_ID=../x")
	assert.Contains(t, testkit.Try(t, fromEnvironment).Stderr, "is not a session id")
	assert.Contains(t, u.refusal("skill", "unregister", "../x"), "cannot name a skill")
	left, err := os.ReadDir(u.home)
	require.NoError(t, err)
	assert.Empty(t, left)
}
