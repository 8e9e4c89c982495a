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

// The two halves keep scanners from taking this file for a leak.
const token = "ghp_" + "Zk3qW9vT1xLm8RbY4nHc7JdP2sFa6UeG0oXi"

func TestMistakesAreRefusedAtBuildTime(t *testing.T) {
	t.Parallel()
	library := func(attributes string) string {
		return `instructions(name = "item", ` + attributes + ")\n" + `instructions_skill(name = "demo", instructions = [":item"])`
	}
	const item = `instructions(name = "item", srcs = ["a.md"], domains = ["go"])` + "\n"
	cases := map[string][2]string{
		"name":       {`skill_bundle(name = "other", srcs = ["SKILL.md", "a.md"], fail_on_warning = True)`, `skill_name = "demo"`},
		"link":       {`skill_bundle(name = "demo", srcs = ["SKILL.md"])`, `SKILL.md: line 5 links to "a.md"`},
		"secret":     {`skill_bundle(name = "demo", srcs = ["SKILL.md", "a.md", "token.md"])`, "token.md holds a GitHub token on line 1"},
		"twins":      {`skill_bundle(name = "demo", srcs = ["SKILL.md", "a.md"], files = {"blank.md": "A.md"})`, "differ only in case"},
		"unselected": {library(`srcs = ["a.md"]`), "//unselected:item: nothing would ever select it"},
		"empty":      {library(`srcs = [], core = True`), "//empty:item: it has no files"},
		"blank":      {library(`srcs = ["blank.md"], core = True`), "blank/blank.md is blank"},
		"binary":     {library(`srcs = ["nul.md"], core = True`), "binary/nul.md holds a NUL"},
		"leak":       {library(`srcs = ["token.md"], core = True`), "leak/token.md holds a GitHub token"},
		"comma":      {library(`srcs = ["a.md"], domains = ["a,b"]`), `"a,b" cannot name a domain`},
		"reserved":   {library(`srcs = ["a.md"], domains = ["all"]`), `"all" already selects every domain`},
		"host":       {library(`srcs = ["a.md"], core = True, hosts = ["claude"]`), `hosts: "claude" is not a host`},
		"project":    {library(`srcs = ["a.md"], core = True, project = "//api"`), `project: the path "//api" must be relative`},
		"nowhere":    {library(`srcs = ["a.md"], core = True, project = "api", hosts = ["claude-desktop"]`), "no host would get it"},
		"marker":     {library(`srcs = ["a.md"], core = True, project_marker = "x"`), "project_marker needs a project"},
		"default":    {item + `instructions_mcpb(name = "b", instructions = [":item"], default_domains = ["rust"])`, `default_domains: there is no domain "rust"; choose from go, all`},
		"version":    {item + `instructions_mcpb(name = "b", instructions = [":item"], version = "banana")`, `"banana"`},
		"capital":    {item + `instructions_skill(name = "Team", instructions = [":item"])`, "rename the target or set skill_name"},
		"nothing":    {`instructions_skill(name = "s", instructions = [])`, "there is nothing to deliver"},
		"twice": {item + `instructions(name = "again", srcs = ["a.md"], core = True)
instructions_skill(name = "s", instructions = [":item", ":again"])`, "twice/a.md comes from both //twice:item and //twice:again"},
	}
	const allowed = `skill_bundle(name = "other", skill_name = "demo", srcs = ["SKILL.md", "token.md"], allow_secrets = ["token.md"], allow_missing_links = ["*.md"])
instructions(name = "item", srcs = ["token.md"], core = True, allow_secrets = ["allowed/token.md"])
instructions_skill(name = "s", instructions = [":item"], description = "true: \"x\"\n---\n# y")
instructions_mcpb(name = "b", instructions = [":item"])`
	w := testkit.NewWorkspace(t, nil)
	write := func(pkg, declarations string) {
		testkit.WriteFiles(t, w.Path(pkg), map[string]string{
			"BUILD": load + declarations, "SKILL.md": "---\nname: demo\ndescription: d\n---\n[a](a.md)\n",
			"a.md": "a", "blank.md": " \r\n", "nul.md": "a\x00", "token.md": token,
		})
	}
	write("allowed", allowed)
	build(t, w)
	assert.Equal(t, `true: "x" --- # y`, parse(t, testkit.ReadFile(t, w.Path("agentpack-bin/allowed/s.report.json")))["description"])

	for pkg, c := range cases {
		write(pkg, c[0])
	}
	result := testkit.Try(t, w.Agentpack("build", "--keep-going", "//..."))
	assert.Equal(t, 1, result.Status)
	assert.NotContains(t, result.Stderr, token)
	for pkg, c := range cases {
		assert.Contains(t, result.Stderr, c[1], pkg)
		outputs, _ := os.ReadDir(w.Path("agentpack-bin", pkg))
		assert.Empty(t, outputs, pkg)
	}
}

func TestWindowsCheckoutBuildsTheSameBytes(t *testing.T) {
	t.Parallel()
	clean, saved := testkit.NewWorkspace(t, nil).CopyExamples("skills"), testkit.NewWorkspace(t, nil).CopyExamples("skills")
	for _, pattern := range []string{"skills/*/*.md", "skills/*/*/*"} {
		files, _ := filepath.Glob(saved.Path(pattern))
		require.NotEmpty(t, files)
		for _, file := range files {
			require.NoError(t, os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(testkit.ReadFile(t, file), "\n", "\r\n")), 0o644))
		}
	}
	assert.Equal(t, testkit.RunBuild(t, clean.Agentpack("build", "//...")).Digests(), testkit.RunBuild(t, saved.Agentpack("build", "//...")).Digests())
}

func TestBazelBuildsTheSameAndRegisters(t *testing.T) {
	t.Parallel()
	u, w := newUser(t), testkit.NewWorkspace(t, nil).CopyExamples("skills", "plugins")
	publisher := newPublisher(t, linksWithin)
	vendor := publisher.target("vendor", "t.tar.gz", `strip_prefix = "tools-1.0"`)
	w.Write(map[string]string{".bazelignore": "agentpack-bin\n", "third/BUILD": loadPinned + vendor + pinnedUsers})
	writeFolder(t, w, "whole", claudeFolder, everyAttribute+`)
external_plugin(name = "e", repository = "https://example.com/é.git", commit = "a" * 40)
agent_marketplace(name = "market", owner = "<Us>", plugins = [":t", ":e"]`)
	targets := []string{"//skills/...", "//plugins/...", "//third/...", "//whole/...", "//third:one.zip", "//third:set.zips"}
	testkit.Run(t, w.Agentpack(append([]string{"build"}, targets...)...))
	bazel := w.StartBazel("9")
	testkit.Run(t, bazel.Command(append([]string{"build", "--output_groups=+digest,+report"}, targets...)...))
	for _, target := range []string{
		"skills/release_notes", "skills/deploy_checklist", "skills/team_instructions", "skills/team_desktop",
		"plugins/incident_skills", "plugins/incidents", "plugins/example", "whole/t", "whole/market",
		"third/vendor", "third/set", "third/one", "third/one.zip", "third/set.zips", "third/plugin", "third/server", "third/env",
	} {
		for _, suffix := range []string{".digest", ".report.json"} {
			assert.Equal(t, testkit.ReadFile(t, w.Path("agentpack-bin", target+suffix)), testkit.ReadFile(t, w.Path("bazel-bin", target+suffix)))
		}
	}

	// Given the cache of downloads, another action on the archive needs no server.
	downloads := t.TempDir()
	again := func(prefix string) {
		w.Write(map[string]string{"again/BUILD": loadPinned + publisher.target("v", "t.tar.gz", `strip_prefix = "tools-1.0/`+prefix+`"`)})
		testkit.Run(t, bazel.Command("build", "//again:v", "--action_env=AGENTPACK_CACHE_DIR="+downloads, "--sandbox_writable_path="+downloads))
	}
	again("server")
	publisher.server.Close()
	again("home")
	assert.FileExists(t, w.Path("bazel-bin/again/v/Documents/todo.txt"))

	// Bazel needs the real home for its caches, so the target's command is saved and run apart.
	register := func(target string) object {
		script := filepath.Join(t.TempDir(), "run")
		testkit.Run(t, bazel.Command("run", "--script_path="+script, target+".register"))
		return parse(t, testkit.Run(t, u.command(script, "--host", "claude-code", "--state-dir", u.state)).Stdout)
	}
	notes := register("//skills:release_notes")
	assert.Equal(t, testkit.ReadFile(t, w.Path("bazel-bin/skills/release_notes.digest")), notes["skill_digest"].(string)+"\n")
	for file, want := range map[string]os.FileMode{"SKILL.md": 0o600, "scripts/changes.sh": 0o700} {
		info, err := os.Stat(filepath.Join(u.home, ".claude/skills/release-notes", file))
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode(), file)
	}
	assert.Equal(t, u.json("skill", "register", w.Path("agentpack-bin/skills/release-notes"), "--dry-run", "--host", "claude-code")["planned_generation"],
		notes["generation"], "both drivers' outputs come from one repository")
	assert.Len(t, register("//plugins:incident_skills")["skills"], 2)
	link := register("//skills:team_instructions")["discovery_path"].(string)

	testkit.Run(t, bazel.Command("clean", "--expunge"))
	assert.Equal(t, teamText(t, "conduct", "review", "terminal"), testkit.Run(t, u.script(link, u.home, "use", "--host", "claude-code")).Stdout)
}
