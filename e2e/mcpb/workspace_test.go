package mcpb_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func skillNamed(name string) string {
	return "---\nname: " + name + "\ndescription: Does it. Use it when asked.\n---\n\nDo it.\n"
}

// plainFolder has these files, and is no workspace yet.
func plainFolder(t *testing.T, content files) *testkit.Workspace {
	w := testkit.NewWorkspace(t, nil)
	for _, name := range []string{"MODULE.bazel", "WORKSPACE", ".bazelignore"} {
		require.NoError(t, os.Remove(w.Path(name)))
	}
	w.Write(content)
	return w
}

func TestInitMakesAWorkspaceThatBothDriversBuild(t *testing.T) {
	t.Parallel()
	w := plainFolder(t, nil)
	testkit.Run(t, w.Agentpack("init"))
	assert.Subset(t, slices.Collect(maps.Keys(testkit.RunBuild(t, w.Agentpack("build", "//...", "--fail-on-warning")).Digests())),
		[]string{"//example:mousepad", "//example:dataset", "//example:greeter", "//example:team"})
	testkit.Run(t, ours(t, "check", w.Path("agentpack-bin/example/greeter.mcpb")))
	testkit.Run(t, w.Agentpack("init", "--rules-from", testkit.Path()))
	bazel := w.StartBazel("9")
	testkit.Run(t, bazel.Command("build", "//..."))

	wheels := publishWheels(t, files{"pure-1.0": ""})
	registry := serve(t, publish(t, smallPackages), wheels)
	w.Write(files{
		".claude-plugin/marketplace.json": `{"name": "acme", "owner": {"name": "Acme"}, "plugins": [
			{"name": "acme", "source": "./plugins/acme"},
			{"name": "lsp", "description": "C.", "source": "./plugins/lsp", "lspServers": {"c": {"command": "clangd", "extensionToLanguage": {".c": "c"}}}}]}`,
		"plugins/acme/.claude-plugin/plugin.json": `{"name": "acme", "description": "Ours."}`,
		"plugins/acme/skills/inner/SKILL.md":      skillNamed("inner"),
		"plugins/lsp/README.md":                   "C",
		"skills/one/SKILL.md":                     skillNamed("one"),
		"skills/one/private.txt":                  "mine",
		"skills/more/two/SKILL.md":                skillNamed("two"),
		"tools/alone/SKILL.md":                    skillNamed("alone"),
		"extension/manifest.json":                 `{"manifest_version": 3, "name": "a browser's"}`,
		"ts/package.json":                         `{"name": "ts", "version": "1.0.0", "type": "module", "bin": "dist/index.js", "dependencies": {"mcp": "npm:x@1"}}`,
		"ts/tsconfig.json":                        `{"compilerOptions": {"outDir": "dist", "module": "nodenext"}}`,
		"ts/src/index.ts":                         "import 'mcp'\nconst n: number = 1\nconsole.error(n)\n",
		"mono/package.json":                       `{"workspaces": ["member"]}`,
		"mono/member/package.json":                `{"name": "member", "version": "1.0.0", "dependencies": {"y": "1"}}`,
		"mono/member/index.js":                    "require('y')",
		"mono/member/manifest.json":               nodeManifest("index.js", ""),
		"py/.python-version":                      "3.12\n",
		"py/main.py":                              "import pure\n",
		"py/requirements.txt":                     fmt.Sprintf("pure==1.0 --hash=sha256:%x\n", sha256.Sum256([]byte(testkit.ReadFile(t, wheels, "pure-1.0-py3-none-any.whl")))),
		"py/manifest.json": `{"manifest_version": "0.3", "name": "py", "version": "1.0.0", "description": "d", "author": {"name": "a"},
			"server": {"type": "python", "entry_point": "main.py", "mcp_config": {"command": "python3", "args": ["${__dirname}/main.py"]}}}`,
		".gitignore": testkit.ReadFile(t, w.Path(".gitignore")) + "private.txt\n",
	})
	testkit.Run(t, exec.Command("git", "init", "--quiet", w.Dir))
	registry.npm(w.Path("ts"), "install")
	registry.npm(w.Path("mono"), "install", "--package-lock-only")
	indexes := []string{"NPM_CONFIG_REGISTRY=" + registry.URL, "UV_DEFAULT_INDEX=" + registry.URL + "/simple"}
	agentpack := func(args ...string) *exec.Cmd {
		cmd := w.Agentpack(args...)
		cmd.Env = append(cmd.Env, indexes...)
		return cmd
	}
	assert.Equal(t, 1, testkit.Try(t, agentpack("init", "--check")).Status)
	assert.NoFileExists(t, w.Path("BUILD.bazel"))
	assert.NoFileExists(t, w.Path("ts/manifest.json"))
	testkit.Run(t, agentpack("init"))
	digests := testkit.RunBuild(t, agentpack("build", "//...")).Digests()
	testkit.Run(t, agentpack("init", "--check"))
	assert.Subset(t, slices.Collect(maps.Keys(digests)), []string{"//:acme", "//:acme-plugin", "//:lsp", "//:skills", "//:alone", "//:ts", "//:s", "//:py"})
	assert.FileExists(t, w.Path("agentpack-bin/skills/two/SKILL.md"))
	assert.NoFileExists(t, w.Path("agentpack-bin/skills/one/private.txt"))
	for label, folder := range (files{"//:ts": "ts", "//:s": "mono/member", "//:py": "py"}) {
		packed := filepath.Join(t.TempDir(), "packed.mcpb")
		testkit.Run(t, agentpack("mcpb", "pack", folder, packed, "--from-lock"))
		assert.Equal(t, digest(t, packed), digests[label], label)
	}

	testkit.Run(t, bazel.Command("build", "//...", "--output_groups=+digest", "--action_env="+indexes[0], "--action_env="+indexes[1]))
	for label, want := range digests {
		assert.Equal(t, want, strings.TrimSpace(testkit.ReadFile(t, w.Path("bazel-bin", strings.Replace(label, ":", "/", 1)+".digest"))), label)
	}
}

func TestInitAgainAddsWhatIsNewAndKeepsEdits(t *testing.T) {
	t.Parallel()
	catalogue := `{"name": "m", "owner": {"name": "o"}, "plugins": [{"name": "a", "source": "./a"}, {"name": "b", "source": "./b"}]}`
	w := plainFolder(t, files{
		".gitignore": "*.tmp\r\nagentpack-bin/", ".claude-plugin/marketplace.json": catalogue,
		"a/.claude-plugin/plugin.json": `{"name": "a", "description": "d"}`, "x/SKILL.md": skillNamed("x"),
	})
	testkit.Run(t, w.Agentpack("init"))
	assert.Equal(t, "*.tmp\r\nagentpack-bin/\r\n/bazel-*\r\n", testkit.ReadFile(t, w.Path(".gitignore")))
	renamed := strings.NewReplacer(`name = "a",`, `name = "mine",  # Ours.`, `":a"`, `":mine"`).Replace(testkit.ReadFile(t, w.Path("BUILD.bazel")))
	w.Write(files{
		"BUILD.bazel": renamed + "\n# agentpack:skip drafts\n", "drafts/y/SKILL.md": "unfinished",
		"b/.claude-plugin/plugin.json": `{"name": "b", "description": "d"}`,
		"z/SKILL.md":                   skillNamed("z"), "z/scripts/BUILD": "",
	})
	again := testkit.Run(t, w.Agentpack("init"))
	assert.Contains(t, again.Stderr, "z/scripts, which has a BUILD file")
	assert.Equal(t, 1, strings.Count(again.Stdout, " //:"), again.Stdout)
	assert.Contains(t, testkit.ReadFile(t, w.Path("BUILD.bazel")), `name = "mine",  # Ours.`)
	assert.Len(t, testkit.RunBuild(t, w.Agentpack("build", "//...")).Digests(), 4)
	assert.DirExists(t, w.Path("agentpack-bin/m/plugins/a"))
	assert.DirExists(t, w.Path("agentpack-bin/m/plugins/b"))
}

func TestInitWritesNothingWhenItFails(t *testing.T) {
	t.Parallel()
	for message, content := range map[string]files{
		"syntax error":     {"BUILD": "oops(", "x/SKILL.md": skillNamed("x")},
		"add --rules-from": {"MODULE.bazel": `module(name = "theirs")`, "x/SKILL.md": skillNamed("x")},
	} {
		w := plainFolder(t, content)
		refused(t, w.Agentpack("init", "--example"), message)
		assert.Equal(t, content, contents(t, w.Dir))
	}
}
