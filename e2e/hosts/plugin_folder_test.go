//go:build linux

package hosts_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// echoServer answers its one tool with its arguments and a variable.
var echoServer = strings.Replace(serverWithSettings, `readFileSync(process.env.DATA) + " "`, `"ARGS " + process.argv.slice(2) + " KEY "`, 1)

// shelf is a folder for Claude Code. Its hook has no "#!" line, as a script for both cmd and sh has none.
var shelf = map[string]string{
	".claude-plugin/plugin.json": `{"name": "shelf", "description": "Books.", "author": {"name": "A"}}`,
	".mcp.json":                  `{"own": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js", "mine"]}}`,
	"server.js":                  echoServer,
	"hooks/hooks.json":           `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "\"${CLAUDE_PLUGIN_ROOT}/hooks/run.cmd\" FOLDER"}]}]}}`,
	"hooks/run.cmd":              ": both shells skip this\necho \"HOOK-OF-THE-$1\"\n",
	"commands/lend.md":           "---\ndescription: Lends a book.\n---\nLEND-$ARGUMENTS\n",
	"commands/count.md":          "---\ndescription: Counts the books.\n---\nCount.\n",
	"agents/clerk.md":            skillText("clerk", "", ""),
	"skills/shelve/SKILL.md":     skillText("shelve", "", ""),
}

func pluginWorkspace(t *testing.T, folder map[string]string, declarations string) *testkit.Workspace {
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": load + declarations + "\n" + `agent_marketplace(name = "market", owner = "Us", plugins = [":p"])`})
	testkit.WriteFiles(t, w.Path("src"), folder)
	return build(t, w)
}

func showOf(server string) *call { return &call{server: server, tool: "show", arguments: object{}} }

// approvals stands for a user who has approved the plugin's hooks and these tools.
func (u *user) approvals(tools ...string) []string {
	if u.host == codex {
		return []string{"--dangerously-bypass-hook-trust"}
	}
	return append([]string{"--allowedTools"}, tools...)
}

func TestHostsRunAWholePlugin(t *testing.T) {
	t.Parallel()
	w := pluginWorkspace(t, shelf, `OPTION = {"type": "string", "title": "T", "description": "d"}
mcpb_bundle(name = "vault", srcs = ["src/server.js"], strip_prefix = "src", entry_point = "server.js", author = "A", description = "d", version = "1.0.0",
    server_args = ["${user_config.room}"], server_env = {"VAULT_KEY": "${user_config.key}"},
    user_config = {"key": json.encode(OPTION | {"required": True, "sensitive": True}), "room": json.encode(OPTION | {"default": "hall"})})
agent_plugin(name = "p", srcs = glob(["src/**"]), strip_prefix = "src", servers = [":vault"],
    hooks = {"SessionStart": json.encode([{"hooks": [{"type": "command", "command": "echo HOOK-OF-THE-ATTRIBUTE"}]}])},
    lsp_servers = {"go": json.encode({"command": "gopls", "extensionToLanguage": {".go": "go"}})})`)
	var report struct{ Lacks map[string][]string }
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, w.Path("agentpack-bin/p.report.json"))), &report))
	const secret = "s3}c $ret"
	onBothHosts(t, func(t *testing.T, u *user) {
		room := "hall"
		if u.host == claudeCode {
			room, u.environment = "attic", []string{"VAULT_KEY=overruled"}
			u.run("plugin", "marketplace", "add", u.publish(w.Path("agentpack-bin/market")))
			u.run("plugin", "install", "shelf@market", "--config", "key="+secret, "--config", "room=attic")
			assert.NotContains(t, testkit.ReadFile(t, u.path(".claude/settings.json")), secret)
			assert.Regexp(t, `LSP servers \(1\) +go`, u.run("plugin", "details", "shelf"))
			assert.Contains(t, u.say("/shelf:lend Emma", calls()).context, "LEND-Emma")
		} else {
			u.environment = []string{"VAULT_KEY=" + secret}
			u.install(w.Path("agentpack-bin/market"), "shelf")
		}
		c := u.say("hi", calls(showOf("vault"), showOf("own")), u.approvals("mcp__plugin_shelf_vault__show", "mcp__plugin_shelf_own__show")...)
		assert.Contains(t, c.results[0], "ARGS "+room+" KEY "+secret)
		assert.Contains(t, c.results[1], "ARGS mine")
		for _, arrived := range []string{"HOOK-OF-THE-FOLDER", "HOOK-OF-THE-ATTRIBUTE", "shelf:shelve"} {
			assert.Contains(t, c.context, arrived)
		}
		for file, listed := range map[string]string{"agents/clerk.md": `shelf:clerk`, "commands/lend.md": `shelf:\S*lend`, "commands/count.md": `shelf:\S*count`} {
			isLacking := strings.Contains(strings.Join(report.Lacks[u.host], "\n"), file)
			assert.Equal(t, isLacking, find("("+listed+")", c.context) == "", "the report is right about %s", file)
		}
	})
	assert.Empty(t, report.Lacks[claudeCode])
}

func TestHostsRunAFolderThatWasWrittenForCodex(t *testing.T) {
	t.Parallel()
	w := pluginWorkspace(t, map[string]string{
		".codex-plugin/plugin.json": `{"name": "shelf", "version": "0.1.0", "skills": "./ours/", "mcpServers": "./.mcp.json", "hooks": "./h.json", "interface": {"displayName": "Shelf"}}`,
		".mcp.json":                 `{"mcpServers": {"own": {"command": "node", "args": ["./mcp/server.js"], "cwd": ".", "env_vars": ["VAULT_KEY"]}}}`,
		"h.json":                    `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "cat \"$PLUGIN_ROOT/hello.txt\""}]}]}}`,
		"mcp/server.js":             echoServer, "hello.txt": "FROM-THE-HOOK", "ours/group/shelve/SKILL.md": skillText("shelve", "", ""),
	}, `agent_plugin(name = "p", srcs = glob(["src/**"]), strip_prefix = "src")`)
	onBothHosts(t, func(t *testing.T, u *user) {
		u.install(w.Path("agentpack-bin/market"), "shelf")
		u.environment = []string{"VAULT_KEY=from-the-user"}
		c := u.say("hi", calls(showOf("own")), u.approvals("mcp__plugin_shelf_own__show")...)
		assert.Contains(t, c.lastResult(), "KEY from-the-user")
		assert.Contains(t, c.context, "shelf:shelve")
		assert.Contains(t, c.context, "FROM-THE-HOOK")
	})
}

func TestClaudeCodeKeepsASkillAtTheTopOfAPlugin(t *testing.T) {
	t.Parallel()
	w := pluginWorkspace(t, map[string]string{"top/SKILL.md": skillText("first", "", ""), "more/second/SKILL.md": skillText("second", "", "")},
		`skill_set(name = "more", srcs = glob(["src/more/**"]), strip_prefix = "src/more")
agent_plugin(name = "p", srcs = glob(["src/top/**"]), strip_prefix = "src/top", skills = [":more"])`)
	assert.Contains(t, newUser(t, claudeCode).run("--plugin-dir", w.Path("agentpack-bin/p"), "plugin", "details", "p"), "Skills (2)")
}

func TestHostsInstallAnExternalPluginAtItsCommit(t *testing.T) {
	t.Parallel()
	repository := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.Command(testkit.Program(t, "git"), append([]string{"-c", "user.name=A", "-c", "user.email=a@example.com"}, args...)...)
		cmd.Dir, cmd.Env = repository, testkit.ScratchEnviron(t.TempDir())
		return strings.TrimSpace(testkit.Run(t, cmd).Stdout)
	}
	commit := func(skill string) string {
		testkit.WriteFiles(t, repository, map[string]string{
			".claude-plugin/plugin.json": `{"name": "top"}`, "skills/" + skill + "/SKILL.md": skillText(skill, "", ""),
			"in/.claude-plugin/plugin.json": `{"name": "p"}`, "in/skills/" + skill + "/SKILL.md": skillText(skill, "", ""),
		})
		git("add", "--all")
		git("commit", "--message", skill)
		return git("rev-parse", "HEAD")
	}
	git("init")
	source := `repository = "file://` + repository + `", commit = "` + commit("pinned") + `"`
	commit("later")
	w := build(t, testkit.NewWorkspace(t, map[string]string{"BUILD": load + `external_plugin(name = "p", path = "in", ` + source + `)
external_plugin(name = "top", ` + source + `)
agent_marketplace(name = "market", owner = "Us", plugins = [":p", ":top"])`}))
	onBothHosts(t, func(t *testing.T, u *user) {
		u.install(w.Path("agentpack-bin/market"), "p")
		u.install(w.Path("agentpack-bin/market"), "top")
		c := u.say("hi", calls())
		assert.Contains(t, c.context, "- p:pinned")
		assert.Contains(t, c.context, "top:pinned")
		assert.NotContains(t, c.context, "p:later")
	})
}
