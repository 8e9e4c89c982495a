//go:build unix

package skill_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const privateSettings = `{"env": {"SHELF_PASSWORD": "not-a-real-password"}}`

func TestADevelopersSettingsDoNotShip(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{
		"BUILD": load + `skill_bundle(name = "a", srcs = glob(["p/skills/a/**"]), strip_prefix = "p/skills/a")
skill_set(name = "set", srcs = glob(["p/skills/**"]), strip_prefix = "p/skills")
agent_plugin(name = "plugin", srcs = glob(["p/**"]), strip_prefix = "p")`,
		"p/skills/a/SKILL.md":           skillText("a", ""),
		"p/skills/a/.npmrc":             "fund=false\n",
		"p/skills/a/template/.mcp.json": `{"mcpServers": {"s": {"command": "s", "env": {"API_KEY": "<your key>", "TOKEN": "${TOKEN}"}}}}`,
	})
	digests := func() (all []string) {
		build(t, w)
		for _, target := range []string{"a", "set", "plugin"} {
			all = append(all, testkit.ReadFile(t, w.Path("agentpack-bin", target+".digest")))
		}
		return all
	}
	clean := digests()
	assert.FileExists(t, w.Path("agentpack-bin/a/template/.mcp.json"))
	assert.FileExists(t, w.Path("agentpack-bin/a/.npmrc"))

	private := []any{".claude/notes.local.md", ".claude/settings.local.json", ".cursor/mcp.json", ".envrc", ".mcp.json", "CLAUDE.local.md", "deep/.claude/settings.local.json"}
	for _, file := range private {
		w.Write(map[string]string{"p/skills/a/" + file.(string): privateSettings})
	}
	w.Write(map[string]string{"p/.claude/settings.local.json": privateSettings, "p/.codex/config.toml": privateSettings})
	assert.Equal(t, clean, digests())
	assert.Equal(t, private, parse(t, testkit.ReadFile(t, w.Path("agentpack-bin/a.report.json")))["left_out"])

	for file, want := range map[string]string{"template/.mcp.json": "[developer-settings]", ".claude/.credentials.json": "looks like a credentials file"} {
		w.Write(map[string]string{"p/skills/a/" + file: privateSettings})
		for _, target := range []string{"//:a", "//:set", "//:plugin"} {
			result := testkit.Try(t, w.Agentpack("build", target))
			assert.Equal(t, 1, result.Status)
			assert.Contains(t, result.Stderr, want)
			assert.NotContains(t, result.Stderr, "not-a-real-password")
		}
	}
}
