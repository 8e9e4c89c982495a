//go:build linux

package hosts_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// publish replaces the user's copy of a marketplace, as a pull would.
func (u *user) publish(built string) string {
	folder := u.path("market")
	require.NoError(u.t, os.RemoveAll(folder))
	require.NoError(u.t, os.CopyFS(folder, os.DirFS(built)))
	return folder
}

// install takes a plugin from a marketplace's folder with the commands that the manual gives.
func (u *user) install(built, plugin string) {
	folder, id := u.publish(built), plugin+"@"+filepath.Base(built)
	switch u.host {
	case gemini:
		u.run("extensions", "install", filepath.Join(folder, "plugins", plugin), "--consent")
	case codex:
		u.run("plugin", "marketplace", "add", folder)
		u.run("plugin", "add", id)
	default:
		u.run("plugin", "marketplace", "add", folder)
		u.run("plugin", "install", id)
	}
}

// followServer does what the results of the instructions server say.
func followServer(c *conversation) *call {
	next := &call{server: "instructions", tool: "use", arguments: object{}}
	if len(c.results) == 0 {
		return next
	}
	next.arguments["session_id"] = find(`session_id: (\S+)`, c.results[0])
	if page := find(`(?m)^next_page: (\S+)$`, c.lastResult()); page != "" {
		next.arguments["page"] = page
	} else if marker := find(`(?m)^(agentpack end \w+)$`, c.lastResult()); marker != "" {
		next.tool, next.arguments["end_marker_seen"] = "status", marker
	} else {
		return nil
	}
	return next
}

func versionIn(t *testing.T, plugin string) string {
	return find(`"version": "(.*)"`, testkit.ReadFile(t, plugin, ".claude-plugin/plugin.json"))
}

func TestMarketplaceInstallsAndAnEditIsAnUpdate(t *testing.T) {
	t.Parallel()
	onBothHosts(t, func(t *testing.T, u *user) {
		w := examples(t, "plugins")
		market := w.Path("agentpack-bin/plugins/example")
		u.install(market, "incidents")
		onCall := calls(&call{server: "oncall", tool: "on_call", arguments: object{}})
		var approval []string
		if u.host == claudeCode {
			assert.NotContains(t, u.run("plugin", "validate", "--strict", market), "warning")
			approval = []string{"--allowedTools", "mcp__plugin_incidents_oncall__on_call"}
		}
		c := u.say("hi", onCall, approval...)
		assert.Contains(t, c.context, "- incidents:triage")
		assert.NotContains(t, c.context, "page-oncall")
		assert.NotContains(t, c.context, "incidents:instructions")
		assert.Contains(t, c.lastResult(), "On call: the platform rota")
		assert.Contains(t, u.say(invoke[u.host]+"incidents:page-oncall", calls()).context, "# Paging")

		c = u.say(invoke[u.host]+"incidents:instructions", followServer)
		assert.Contains(t, c.context, "MCP server `incidents-instructions`")
		assert.Contains(t, c.results[0], "- Restore the service first")
		id := find(`session_id: (\S+)`, c.results[0])
		assert.Regexp(t, `^[0-9a-f-]{36}$`, id, "the id is the host's own")
		assert.Subset(t, u.receiptOf(id), object{"host": u.host, "latest_end_confirmed": true})

		before := versionIn(t, market+"/plugins/incidents")
		w.Write(map[string]string{"plugins/conduct.md": longText(), "plugins/skills/triage/SKILL.md": skillText("triage", "", strings.Repeat("Edited. ", 2000)+"END")})
		u.publish(build(t, w).Path("agentpack-bin/plugins/example"))
		after := versionIn(t, market+"/plugins/incidents")
		require.NotEqual(t, before, after)
		if u.host == codex {
			assert.Contains(t, u.run("plugin", "add", "incidents@example"), after)
		} else {
			assert.Regexp(t, `updated from \Q`+before+`\E to \Q`+after, u.run("plugin", "update", "incidents@example"))
		}
		assert.Contains(t, u.say(invoke[u.host]+"incidents:triage", calls()).context, "Edited. END", "a long skill arrives whole")
		c = u.say(invoke[u.host]+"incidents:instructions", followServer)
		assert.Zero(t, c.missingLines(longText()))
		assert.Contains(t, c.lastResult(), "latest_end_confirmed: true")
	})
}

func TestGeminiInstallsThePlugin(t *testing.T) {
	t.Parallel()
	u, w := newUser(t, gemini), examples(t, "plugins")
	u.install(w.Path("agentpack-bin/plugins/example"), "incidents")
	w.Write(map[string]string{"plugins/conduct.md": longText()})
	u.publish(build(t, w).Path("agentpack-bin/plugins/example"))
	update := u.hostCommand("extensions", "update", "incidents")
	update.Stdin = strings.NewReader("y\n")
	updated := testkit.Run(t, update)
	assert.Contains(t, updated.Stdout+updated.Stderr, versionIn(t, w.Path("agentpack-bin/plugins/incidents")))

	c := u.say("hi", func(c *conversation) *call {
		if next := followServer(c); next != nil || strings.Contains(c.lastResult(), "On call") || len(c.results) > 20 {
			return next
		}
		return &call{server: "oncall", tool: "on_call", arguments: object{}}
	}, "--yolo")
	assert.Contains(t, c.context, "Rates how severe an incident is.")
	assert.Contains(t, c.results[0], "host: gemini-cli")
	assert.Zero(t, c.missingLines(longText()))
	assert.Contains(t, c.lastResult(), "On call: the platform rota")
}

// The server is a program of the bundle, which finds a file by a variable and gets a key from its user.
const serverWithSettings = `#!/usr/bin/env node
const { readFileSync } = require("node:fs");
const text = readFileSync(process.env.DATA) + " " + process.env.VAULT_KEY;
const results = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "vault", version: "1" } },
  "tools/list": { tools: [{ name: "show", description: "d", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
  "tools/call": { content: [{ type: "text", text }] },
};
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
`

func TestPluginServesEachHostItsOwnSettingsAndText(t *testing.T) {
	t.Parallel()
	w := build(t, testkit.NewWorkspace(t, map[string]string{
		"vault": serverWithSettings, "data.txt": "from-the-bundle",
		"codex.md": "Only for codex.", "claude-code.md": "Only for claude-code.", "here.md": "In this project.", "api.md": "In the API.",
		"BUILD": load + `mcpb_bundle(name = "v", bundle_name = "vault", srcs = ["vault", "data.txt"], entry_point = "vault", server_type = "binary",
    author = "A", description = "d", version = "1.0.0", platforms = ["linux"],
    server_env = {"DATA": "${__dirname}/data.txt", "VAULT_KEY": "${user_config.key}"},
    user_config = {"key": json.encode({"type": "string", "title": "Key", "description": "d", "required": True, "sensitive": True})})
[instructions(name = host, srcs = [host + ".md"], core = True, hosts = [host]) for host in ["codex", "claude-code"]]
instructions(name = "here", srcs = ["here.md"], core = True, project = ".")
instructions(name = "api", srcs = ["api.md"], core = True, project = "api")
agent_plugin(name = "team", servers = [":v"], instructions = [":codex", ":claude-code", ":here", ":api"])
agent_marketplace(name = "our_market", owner = "Us", plugins = [":team"])`,
	}))
	onBothHosts(t, func(t *testing.T, u *user) {
		u.install(w.Path("agentpack-bin/our_market"), "team")
		u.environment = []string{"VAULT_KEY=from-the-user"}
		var approval []string
		if u.host == claudeCode {
			approval = []string{"--allowedTools", "mcp__plugin_team_vault__show"}
		}
		c := u.say(invoke[u.host]+"team:instructions", calls(
			&call{server: "instructions", tool: "use", arguments: object{}}, &call{server: "vault", tool: "show", arguments: object{}},
		), approval...)
		assert.Contains(t, c.results[0], "\n\nOnly for "+u.host+".\n\nIn this project.\n\nagentpack end")
		assert.Contains(t, c.results[0], `api.md (it is for the project "api", and the working directory is not inside that)`)
		assert.Contains(t, c.results[1], "from-the-bundle from-the-user")
	})
}

func TestPluginStartsAPythonBundleWithItsDefaults(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{
		"mcp/word-count/server.py": testkit.ReadFile(t, testkit.Path("examples/mcp/word-count/server.py")),
		"mcp/BUILD": load + `mcpb_bundle(name = "words", srcs = ["word-count/server.py"], strip_prefix = "word-count", entry_point = "server.py",
    author = "A", description = "d", version = "1.0.0", server_args = ["--top=${user_config.top}"],
    user_config = {"top": json.encode({"type": "number", "title": "Top", "description": "d", "default": 1})})
agent_plugin(name = "team", servers = [":words"])
agent_marketplace(name = "market", owner = "Us", plugins = [":team"])`,
	})
	build(t, w)
	onBothHosts(t, func(t *testing.T, u *user) {
		u.install(w.Path("agentpack-bin/mcp/market"), "team")
		approval := []string{"--allowedTools", "mcp__plugin_team_words__count_words"}
		if u.host == codex {
			approval = []string{"--config", `plugins.team@market.mcp_servers.words.default_tools_approval_mode="approve"`}
		}
		c := u.say("hi", calls(&call{server: "words", tool: "count_words", arguments: object{"text": "plum pear plum"}}), approval...)
		assert.Contains(t, c.lastResult(), "plum")
		assert.NotContains(t, c.lastResult(), "pear")
	})
}

func TestClaudeCodeRefusesTheNamesThatTheBuildDoes(t *testing.T) {
	t.Parallel()
	u := newUser(t, claudeCode)
	for _, name := range []string{
		"agent-skills", "anthropic-marketplace", "anthropic-plugins", "claude-code-marketplace", "claude-code-plugins", "claude-plugins-official",
	} {
		w := testkit.NewWorkspace(t, map[string]string{
			"BUILD":                           load + `agent_marketplace(name = "` + name + `", owner = "Us", plugins = [])`,
			".claude-plugin/marketplace.json": `{"name": "` + name + `", "owner": {"name": "Us"}, "plugins": []}`,
		})
		assert.Contains(t, testkit.Try(t, w.Agentpack("build", "//...")).Stderr, "keeps the name")
		added := testkit.Try(t, u.hostCommand("plugin", "marketplace", "add", w.Dir))
		assert.Contains(t, added.Stdout+added.Stderr, "reserved", name)
	}
}
