//go:build unix

package skill_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const (
	claudeManifest = ".claude-plugin/plugin.json"
	codexManifest  = ".codex-plugin/plugin.json"
)

func hookFor(command string) string {
	encoded, _ := json.Marshal(command)
	return `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": ` + string(encoded) + `}]}]}}`
}

// claudeFolder has a part of each kind.
var claudeFolder = map[string]string{
	claudeManifest: `{"name": "shelf", "version": "2.1", "description": "Books.", "license": "MIT", "author": {"name": "A", "email": "a@example.com"},
  "fromNextYear": {"limit": 12345678901234567890}}`,
	".mcp.json": `{"mcpServers": {
  "web": {"type": "http", "url": "https://example.com/mcp", "headers": {"Authorization": "Bearer ${SHELF_TOKEN}", "X-Team": "${TEAM:-}", "X-Kind": "a"}},
  "local": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/scripts/my server.js"], "env": {"KEY": "${KEY}", "LEVEL": "${LEVEL:-3}"}, "later": true},
  "old": {"type": "sse", "url": "https://example.com/sse"}}}`,
	".lsp.json":        `{"go": {"command": "gopls", "extensionToLanguage": {".go": "go"}}}`,
	"hooks/hooks.json": hookFor(`"${CLAUDE_PLUGIN_ROOT}/scripts/greet.sh" --loud`),
	"scripts/greet.sh": "#!/bin/sh\n", "scripts/my server.js": "", "README.md": "Read me.\n",
	"commands/lend.md":  "---\ndescription: Lends.\n---\nLend $ARGUMENTS with ${CLAUDE_PLUGIN_ROOT}/scripts/<name>.sh or **${CLAUDE_PLUGIN_ROOT}/README.md**.\n",
	"agents/clerk.md":   skillText("clerk", "See ${CLAUDE_PLUGIN_ROOT}/README.md."),
	"skills/a/SKILL.md": skillText("a", "[Read](../../README.md), and [run](${CLAUDE_PLUGIN_ROOT}/scripts/greet.sh)."),
}

const everyAttribute = `plugin_name = "mine", version = "3.0.0", homepage = "https://example.com/é", keywords = ["k"],
    commands = ["more.md"], agents = ["more.md"], files = {"more.md": "docs/more.md"},
    hooks = {"Stop": json.encode([{"hooks": [{"type": "command", "command": "a && b > c"}]}])},
    mcp_servers = {"old": json.encode({"command": "npx", "args": ["new"], "env": {"PIN": "${user_config.pin}"}})},
    lsp_servers = {"c": json.encode({"command": "clangd", "extensionToLanguage": {".c": "c"}})},
    user_config = {"pin": json.encode({"type": "string", "title": "PIN", "description": "d", "sensitive": True})},
    manifests = {"codex": json.encode({"interface": {"category": "Books"}, "license": None})},`

// writeFolder declares the plugin //PKG:t.
func writeFolder(t *testing.T, w *testkit.Workspace, pkg string, files map[string]string, attributes string) {
	testkit.WriteFiles(t, w.Path(pkg, "p"), files)
	w.Write(map[string]string{
		pkg + "/BUILD":   load + `agent_plugin(name = "t", srcs = glob(["p/**"]), strip_prefix = "p", ` + attributes + ")\n",
		pkg + "/more.md": skillText("more", ""),
	})
}

// buildFolder returns a reader of the plugin's files, and its report.
func buildFolder(t *testing.T, files map[string]string, attributes string) (func(string) string, object) {
	w := testkit.NewWorkspace(t, nil)
	writeFolder(t, w, "a", files, attributes)
	build(t, w)
	read := func(file string) string { return testkit.ReadFile(t, w.Path("agentpack-bin/a/t", file)) }
	return read, parse(t, read("../t.report.json"))
}

func encoded(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func TestAFolderForClaudeCodeIsKeptWholeAndTranslated(t *testing.T) {
	t.Parallel()
	read, report := buildFolder(t, claudeFolder, "")
	for file, content := range claudeFolder {
		if file != claudeManifest {
			assert.Equal(t, content, read(file), file)
		}
	}
	version := report["version"].(string)
	assert.Regexp(t, `^2\.1\+[0-9a-f]{12}$`, version)
	assert.JSONEq(t, strings.Replace(claudeFolder[claudeManifest], "2.1", version, 1), read(claudeManifest))
	assert.Contains(t, read(claudeManifest), "12345678901234567890")
	assert.Subset(t, parse(t, read(codexManifest)), object{"name": "shelf", "version": version, "license": "MIT", "mcpServers": "./codex.mcp.json"})
	assert.JSONEq(t, `{"mcpServers": {
  "web": {"type": "http", "url": "https://example.com/mcp", "bearer_token_env_var": "SHELF_TOKEN", "env_http_headers": {"X-Team": "TEAM"}, "http_headers": {"X-Kind": "a"}},
  "local": {"command": "node", "args": ["./scripts/my server.js"], "cwd": ".", "env_vars": ["KEY"], "env": {"LEVEL": "3"}, "later": true}}}`, read("codex.mcp.json"))
	assert.Contains(t, read("gemini-extension.json"), "${extensionPath}/scripts/my server.js")
	lacks := report["lacks"].(object)
	assert.Empty(t, lacks["claude-code"])
	assert.Equal(t, []any{
		"the LSP server go", "the command commands/lend.md", "the server old: it has no transport of the type sse", "the subagent agents/clerk.md",
		`the user's variable LEVEL, in place of which the server local gets "3"`,
	}, lacks["codex"])
	assert.Contains(t, lacks["gemini-cli"], "the hook SessionStart")
}

func TestAFolderForCodexIsTranslated(t *testing.T) {
	t.Parallel()
	const servers = `{"mcpServers": {"local": {"command": "node", "args": ["mcp/s.mjs", "--stdio"], "cwd": ".", "env_vars": ["KEY"]},
  "web": {"url": "https://example.com/mcp", "bearer_token_env_var": "PAT"}}}`
	read, report := buildFolder(t, map[string]string{
		codexManifest: "\ufeff" + `{"name": "shelf", "skills": "./skills/", "apps": "./.app.json", "hooks": "./h.json", "interface": {"displayName": "Shelf"}}`,
		".app.json":   "{}", ".mcp.json": servers, "mcp/s.mjs": "", "h.json": hookFor("node ${PLUGIN_ROOT}/mcp/s.mjs"),
		"skills/group/a/SKILL.md": skillText("a", ""), "skills/group/a/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
	}, "")
	assert.Equal(t, servers, read(".mcp.json"))
	assert.NotContains(t, parse(t, read(codexManifest)), "mcpServers")
	claude := parse(t, read(claudeManifest))
	assert.Subset(t, claude, object{"name": "shelf", "displayName": "Shelf", "skills": "./skills/group/a/"})
	assert.JSONEq(t, `{"local": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/mcp/s.mjs", "--stdio"], "cwd": "${CLAUDE_PLUGIN_ROOT}", "env": {"KEY": "${KEY:-}"}},
  "web": {"type": "http", "url": "https://example.com/mcp", "headers": {"Authorization": "Bearer ${PAT}"}}}`, encoded(claude["mcpServers"]))
	assert.JSONEq(t, hookFor("node ${CLAUDE_PLUGIN_ROOT}/mcp/s.mjs"), encoded(object{"hooks": claude["hooks"]}))
	assert.Contains(t, read("skills/group/a/SKILL.md"), "disable-model-invocation: true")
	assert.Equal(t, []any{"the apps of ChatGPT"}, report["lacks"].(object)["claude-code"])
	assert.Len(t, report["changed"], 2)
}

func TestAttributesAddEachKindOfPart(t *testing.T) {
	t.Parallel()
	read, report := buildFolder(t, claudeFolder, everyAttribute)
	assert.Subset(t, report, object{
		"name": "mine", "commands": []any{"commands/lend.md", "commands/more.md"}, "agents": []any{"agents/clerk.md", "agents/more.md"},
		"hooks": []any{"SessionStart", "Stop"}, "options": []any{"pin"},
	})
	assert.Contains(t, read("docs/more.md"), "name: more")
	claude, codex := parse(t, read(claudeManifest)), parse(t, read(codexManifest))
	assert.Subset(t, claude, object{"name": "mine", "homepage": "https://example.com/é", "keywords": []any{"k"}, "license": "MIT"})
	assert.Contains(t, claude["lspServers"], "c")
	assert.Contains(t, claude["mcpServers"], "old")
	assert.Equal(t, object{"category": "Books"}, codex["interface"])
	assert.NotContains(t, codex, "license")
	assert.Len(t, codex["hooks"], 2, "Codex takes these in place of hooks/hooks.json")
	assert.JSONEq(t, `{"command": "npx", "args": ["new"], "env": {}, "env_vars": ["PIN"]}`, encoded(parse(t, read("codex.mcp.json"))["mcpServers"].(object)["old"]))
}

func TestMistakesInAPluginsFolderAreRefused(t *testing.T) {
	t.Parallel()
	const missing, notLoaded = "[plugin-path-missing]", "[plugin-not-loaded]"
	manifest := func(fields string) string { return `{"name": "p", ` + fields + `}` }
	w := testkit.NewWorkspace(t, nil)
	cases := map[string][3]string{
		"hook":      {"hooks/hooks.json", hookFor(`cat "$CLAUDE_PLUGIN_ROOT"/here.py ${CLAUDE_PLUGIN_ROOT}/gone.sh`), missing},
		"server":    {".mcp.json", `{"s": {"command": "node", "args": ["--config=${CLAUDE_PLUGIN_ROOT}/gone.json"]}}`, missing},
		"relative":  {".mcp.json", `{"s": {"command": "node", "args": ["./gone.js"], "cwd": "."}}`, missing},
		"skill":     {"skills/a/SKILL.md", skillText("a", "Run `${CLAUDE_PLUGIN_ROOT}/scripts/shelve.sh`."), missing},
		"command":   {"commands/c.md", "Read ${CLAUDE_PLUGIN_ROOT}/../here.py now.", missing},
		"subagent":  {"agents/a.md", "Read ${CLAUDE_PLUGIN_ROOT}/Here.py.", missing},
		"declared":  {claudeManifest, manifest(`"commands": "./gone"`), missing},
		"bare":      {claudeManifest, manifest(`"commands": "here.py"`), notLoaded},
		"author":    {claudeManifest, manifest(`"author": "Me"`), notLoaded},
		"option":    {claudeManifest, manifest(`"userConfig": {"a": {"type": "string"}}`), notLoaded},
		"default":   {claudeManifest, manifest(`"userConfig": {"a": {"type": "string", "title": "", "description": "", "sensitive": true, "default": "hunter2"}}`), "[plugin-secret-written]"},
		"by-name":   {claudeManifest, manifest(`"commands": {"c": {"source": "./gone.md"}}`), missing},
		"events":    {"hooks/hooks.json", `{"Stop": []}`, notLoaded},
		"handlers":  {"hooks/hooks.json", `{"hooks": {"Stop": [{"type": "command", "command": "a"}]}}`, notLoaded},
		"unknown":   {".mcp.json", `{"s": {"command": "a", "args": ["${user_config.gone}"]}}`, notLoaded},
		"entry":     {".mcp.json", `{"mcpServers": {"s": 3}}`, notLoaded},
		"language":  {".lsp.json", `{"go": {"command": "gopls"}}`, notLoaded},
		"mode":      {"hooks/hooks.json", hookFor("${CLAUDE_PLUGIN_ROOT}/here.py"), "[plugin-cannot-start]"},
		"program":   {".mcp.json", `{"s": {"command": "${CLAUDE_PLUGIN_ROOT}/here.py"}}`, "[plugin-cannot-start]"},
		"password":  {".mcp.json", `{"s": {"command": "a", "env": {"DB_PASSWORD": "hunter2"}}}`, "[plugin-secret-written]"},
		"token":     {"notes.txt", token, "holds a GitHub token"},
		"front":     {"skills/a/SKILL.md", "No front matter.", "[skill-not-loaded]"},
		"spelling":  {"skills/a/skill.md", skillText("a", ""), "[skill-not-loaded]"},
		"link":      {"skills/a/SKILL.md", skillText("a", "[x](../../gone.md)"), "[skill-link-missing]"},
		"json":      {claudeManifest, "{\n\"name\": \"p\",\n}", claudeManifest + ": line 3"},
		"deeper":    {"inner/" + claudeManifest, `{"name": "p"}`, `end strip_prefix with "inner"`},
		"spaces":    {claudeManifest, `{"name": "My Plugin"}`, "cannot name a plugin"},
		"long-name": {".mcp.json", `{"` + strings.Repeat("s", 50) + `": {"command": "a"}}`, "[plugin-tool-name-long]"},
	}
	for pkg, c := range cases {
		writeFolder(t, w, pkg, map[string]string{"here.py": "", c[0]: c[1]}, "fail_on_warning = True")
		result := testkit.Try(t, w.Agentpack("build", "//"+pkg+":t"))
		assert.Equal(t, 1, result.Status, pkg)
		assert.Contains(t, result.Stderr, c[2], pkg)
		assert.NotContains(t, result.Stderr, "hunter2")
	}
	writeFolder(t, w, "hook", nil, `allow_missing_links = ["gone.sh"]`)
	testkit.Run(t, w.Agentpack("build", "//hook:t"))

	writeFolder(t, w, "open", map[string]string{
		"plugin.json":       `{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "p"}`,
		"skills/a/SKILL.md": skillText("a", strings.Repeat("Long. ", 1500)),
	}, "")
	assert.Contains(t, testkit.Try(t, w.Agentpack("build", "//open:t")).Stderr, "[plugin-skill-cut]")
}

func TestOptionsOfBundlesAreAskedFor(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{
		"s.js": "", "a/SKILL.md": skillText("a", "Run `${CLAUDE_PLUGIN_ROOT}/scripts/shelve.sh`."),
		"BUILD": load + `OPTION = {"type": "string", "title": "T", "description": "Ask."}
[mcpb_bundle(name = name, srcs = ["s.js"], entry_point = "s.js", author = "A", description = "d", version = "1.0.0",
    server_args = ["${user_config.key}", "${user_config.many}"], tools = {"list_overdue_books_by_branch": "d"},
    user_config = {"key": json.encode(OPTION | {"required": True, "sensitive": True}), "many": json.encode(OPTION | {"multiple": True, "default": ["a", "b"]})})
 for name in ["library-catalogue", "two"]]
agent_plugin(name = "city-library-tools", servers = [":library-catalogue", ":two"])
skill_bundle(name = "a", srcs = ["a/SKILL.md"], strip_prefix = "a")
agent_plugin(name = "rootless", skills = [":a"])`,
	})
	warnings := testkit.Run(t, w.Agentpack("build", "//:city-library-tools")).Stderr
	assert.Regexp(t, `with 78 characters.*\[plugin-tool-name-long\]`, warnings)
	assert.NotContains(t, warnings, `"library-catalogue.key"`, "nothing advises writing a secret into the plugin")
	const asked = `{"type": "string", "title": "T", "description": "Ask.", "required": true, "sensitive": true}`
	assert.JSONEq(t, `{"key": `+asked+`, "two_key": `+asked+`}`,
		encoded(parse(t, testkit.ReadFile(t, w.Path("agentpack-bin/city-library-tools", claudeManifest)))["userConfig"]))
	assert.Equal(t, []any{"${CLAUDE_PLUGIN_ROOT}/servers/two/s.js", "${user_config.two_key}", "a", "b"},
		parse(t, testkit.ReadFile(t, w.Path("agentpack-bin/city-library-tools/.mcp.json")))["mcpServers"].(object)["two"].(object)["args"])
	assert.Contains(t, testkit.Try(t, w.Agentpack("build", "//:rootless")).Stderr, "[plugin-path-missing]")
}

func TestABundleThatStartsOtherwiseOnOneSystem(t *testing.T) {
	t.Parallel()
	for override, want := range map[string]string{`{"command": "nodejs"}`: "[plugin-server-platform]", `{"args": ["${__dirname}/s.js", "-w"]}`: "[plugin-cannot-start]"} {
		w := testkit.NewWorkspace(t, map[string]string{
			"BUILD": load + `agent_plugin(name = "t", servers = ["s.mcpb"])`,
			"s.mcpb": testkit.Zip(t, "s.js", "", "manifest.json", `{"manifest_version": "0.2", "name": "s", "version": "1.0.0", "description": "d", "author": {"name": "A"},
  "server": {"type": "node", "entry_point": "s.js", "mcp_config": {"command": "node", "args": ["${__dirname}/s.js"], "platform_overrides": {"win32": `+override+`}}}}`),
		})
		result := testkit.Try(t, w.Agentpack("build", "//:t"))
		assert.Contains(t, result.Stderr, want)
		assert.Equal(t, want == "[plugin-cannot-start]", result.Status != 0)
	}
}
