//go:build unix

package skill_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const pluginParts = `skill_set(name = "set", srcs = glob(["set/**"]), strip_prefix = "set")
skill_bundle(name = "one", skill_name = "a", srcs = glob(["set/ops/a/**"]), strip_prefix = "set/ops/a", allow_missing_links = ["b/**"])
instructions(name = "text", srcs = ["text.md"], core = True)
OPTION = {"type": "string", "title": "T", "description": "d"}
[mcpb_bundle(name = name, bundle_name = "srv", srcs = ["s.js", "text.md"], entry_point = "s.js", author = "A", description = "d", version = "1.0.0",
    server_args = more.get("server_args"), user_config = more.get("user_config"), platforms = more.get("platforms"), executables = more.get("executables"))
 for name, more in {
    "srv": {},
    "srv2": {},
    "required": {"server_args": ["${user_config.x}"], "user_config": {"x": json.encode(OPTION | {"required": True})}},
    "homely": {"server_args": ["${user_config.x}"], "user_config": {"x": json.encode(OPTION | {"default": "${HOME}/x"})}},
    "secret": {"server_args": ["${user_config.x}"], "user_config": {"x": json.encode(OPTION | {"required": True, "sensitive": True})}},
    "mac": {"platforms": ["darwin"]},
    "modes": {"executables": ["text.md"]},
}.items()]
`

func writePluginParts(w *testkit.Workspace, pkg, declarations string) {
	w.Write(map[string]string{
		pkg + "/BUILD": load + pluginParts + declarations, pkg + "/text.md": "Text.", pkg + "/s.js": "",
		pkg + "/set/ops/a/SKILL.md": skillText("a", "[b](../b/SKILL.md)"), pkg + "/set/b/SKILL.md": skillText("b", ""), pkg + "/set/b/run": "#!/bin/sh\n",
		pkg + "/odd/twin/a/SKILL.md": skillText("a", ""), pkg + "/odd/twin/more/A/SKILL.md": skillText("z", ""),
		pkg + "/odd/alias/x/SKILL.md": skillText("x", ""), pkg + "/odd/alias/y/SKILL.md": skillText("x", ""),
		pkg + "/odd/link/a/SKILL.md": skillText("a", "[b](../b/gone.md)"), pkg + "/odd/link/b/SKILL.md": skillText("b", ""),
		pkg + "/odd/stray/a/SKILL.md": skillText("a", ""), pkg + "/odd/stray/README.md": "",
		pkg + "/odd/taken/instructions/SKILL.md": skillText("instructions", ""), pkg + "/odd/broken/a/SKILL.md": "no front matter",
	})
}

func TestMistakesInSetsAndPluginsAreRefused(t *testing.T) {
	t.Parallel()
	set := func(folder, more string) string {
		return `skill_set(name = "t", srcs = glob(["` + folder + `/**"]), strip_prefix = "` + folder + `", ` + more + ")\n"
	}
	plugin := func(attributes string) string { return `agent_plugin(name = "t", ` + attributes + ")\n" }
	external := func(attributes string) string {
		return `external_plugin(name = "e", ` + attributes + ")\n" + `agent_marketplace(name = "t", owner = "O", plugins = [":e"])`
	}
	const two = `[agent_plugin(name = name, plugin_name = plugin, servers = [":srv"]) for name, plugin in {"p": "p", "q": "p", "r": "r"}.items()]` + "\n"
	w := testkit.NewWorkspace(t, nil)
	for pkg, c := range map[string][2]string{
		"twin":     {set("odd/twin", ""), `a skill named "A" comes from both a and more/A`},
		"alias":    {set("odd/alias", ""), `a skill named "x" comes from both x and y`},
		"link":     {set("odd/link", ""), `a: SKILL.md: line 5 links to "../b/gone.md", which is not in the set`},
		"stray":    {set("odd/stray", "fail_on_warning = True"), `are left out: "README.md"; move them into a skill, or out of srcs [skill-set-stray-file]`},
		"broken":   {set("odd/broken", ""), "a: SKILL.md: it must start with front matter"},
		"single":   {set("set/b", ""), "this is one skill; use skill_bundle"},
		"typo":     {set("set", `explicit_only = ["deplyo"]`), `explicit_only: "deplyo" matches no skill`},
		"empty":    {plugin(""), "the plugin is empty"},
		"name":     {plugin(`skills = [":set"], plugin_name = "My Team"`), `"My Team" cannot name a plugin`},
		"version":  {plugin(`skills = [":set"], version = "1.0"`), `"1.0" is not a semantic version`},
		"domains":  {plugin(`skills = [":set"], default_domains = ["a"]`), "and there are none"},
		"skills":   {plugin(`skills = [":set", ":one"]`), `a skill named "a" comes from both //skills:set and //skills:one`},
		"servers":  {plugin(`servers = [":srv", ":srv2"]`), `a server named "srv" comes from both //servers:srv and //servers:srv2`},
		"taken":    {`skill_set(name = "s", srcs = glob(["odd/taken/**"]))` + "\n" + plugin(`skills = [":s"], instructions = [":text"]`), "and the plugin's instructions"},
		"engine":   {`instructions_skill(name = "s", instructions = [":text"])` + "\n" + plugin(`skills = [":s"]`), "//engine:s needs agentpack"},
		"required": {plugin(`servers = [":required"], fail_on_warning = True`), "Codex will not have the server srv: it needs ${T_X}"},
		"home":     {plugin(`servers = [":homely"], fail_on_warning = True`), "Codex will not have the server srv: it needs ${HOME}"},
		"dropped":  {plugin(`servers = [":homely"], fail_on_warning = True`), "[plugin-server-left-out]"},
		"silent": {`instructions(name = "i", srcs = ["text.md"], domains = ["go"])
instructions_skill(name = "t", instructions = [":i"], fail_on_warning = True)`, "or core = True on some instructions [instructions-no-default]"},
		"secret":  {plugin(`servers = [":secret"], server_config = {"srv.x": "hunter2"}`), "[plugin-secret-written]"},
		"server":  {plugin(`servers = [":srv"], server_config = {"other.x": "1"}`), `"other.x" starts with the name of no server`},
		"option":  {plugin(`servers = [":srv"], server_config = {"srv.y": "1"}`), `no user_config "y"`},
		"token":   {plugin(`servers = [":required"], server_config = {"srv.x": "` + token + `"}`), "holds a GitHub token"},
		"mac":     {plugin(`servers = [":mac"], fail_on_warning = True`), "//mac:mac does not run on linux"},
		"modes":   {plugin(`servers = [":modes"], fail_on_warning = True`), "text.md will not be executable in the plugin; start it with a #! line [plugin-mode-lost]"},
		"plugins": {two + `agent_marketplace(name = "t", owner = "O", plugins = [":p", ":q"])`, `a plugin named "p" comes from both //plugins:p and //plugins:q`},
		"shared":  {two + `agent_marketplace(name = "t", owner = "O", plugins = [":p", ":r"], fail_on_warning = True)`, `have a server named "srv", so a Codex user of both gets only one; rename it, or keep it in one plugin [plugin-server-twice]`},
		"clash": {two + `agent_plugin(name = "s", mcp_servers = {"srv": json.encode({"command": "other"})})
agent_marketplace(name = "t", owner = "O", plugins = [":p", ":s"])`, "[plugin-server-clash]"},
		"branch":   {external(`repository = "https://example.com/a.git", commit = "main"`), `//branch:e: commit is "main"`},
		"unpinned": {external(`repository = "https://example.com/a.git"`), `needs the attribute "commit"`},
		"password": {external(`repository = "https://me:hunter2@example.com/a.git", commit = "a" * 40`), "has a user or a password"},
		"short":    {external(`repository = "acme/tools", commit = "a" * 40`), "is no address of Git"},
		"above":    {external(`repository = "git@example.com:a.git", commit = "a" * 40, path = "../x"`), "path:"},
		"owner":    {two + `agent_marketplace(name = "t", owner = " ", plugins = [":p"])`, "owner is blank"},
	} {
		writePluginParts(w, pkg, c[0])
		result := testkit.Try(t, w.Agentpack("build", "//"+pkg+":t"))
		assert.Equal(t, 1, result.Status, pkg)
		assert.Contains(t, result.Stderr, c[1], pkg)
		assert.NotContains(t, result.Stderr, "hunter2")
		assert.NoDirExists(t, w.Path("agentpack-bin", pkg, "t"))
	}
}

func TestPluginVersionFollowsItsContent(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	version := func(pkg, attributes string, edits map[string]string) string {
		writePluginParts(w, pkg, `agent_plugin(name = "t", skills = [":set"], servers = [":srv"], instructions = [":text"], `+attributes+")")
		testkit.WriteFiles(t, w.Path(pkg), edits)
		testkit.Run(t, w.Agentpack("build", "//"+pkg+":t"))
		versions := map[any]bool{}
		for _, manifest := range []string{"t/.claude-plugin/plugin.json", "t/.codex-plugin/plugin.json", "t/gemini-extension.json"} {
			versions[parse(t, testkit.ReadFile(t, w.Path("agentpack-bin", pkg, manifest)))["version"]] = true
		}
		reported := parse(t, testkit.ReadFile(t, w.Path("agentpack-bin", pkg, "t.report.json")))["version"]
		require.Equal(t, map[any]bool{reported: true}, versions)
		return reported.(string)
	}
	plain := version("p", "", nil)
	assert.Regexp(t, `^1\.0\.0\+[0-9a-f]{12}$`, plain)
	assert.Regexp(t, `^2\.0\.0-rc\.1\+b7\.[0-9a-f]{12}$`, version("p", `version = "2.0.0-rc.1+b7"`, nil))
	assert.NotEqual(t, plain, version("p", `description = "New."`, nil))
	for _, file := range []string{"text.md", "s.js", "set/b/run"} {
		assert.NotEqual(t, plain, version("p", "", map[string]string{file: "// edited"}), file)
	}
	assert.Equal(t, plain, version("p", "", nil))

	folder := w.Path("agentpack-bin/p/t")
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		assert.True(t, entry.IsDir() || entry.Type().IsRegular(), "hosts drop links: %s", path)
		return err
	}))
	script, err := os.Stat(filepath.Join(folder, "skills/b/run"))
	require.NoError(t, err)
	assert.NotZero(t, script.Mode()&0o100)
	assert.NoFileExists(t, filepath.Join(folder, "plugin.json"), "with it, Codex cuts long skills")
}
