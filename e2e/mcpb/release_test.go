package mcpb_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func programsProject(folder string) files {
	padding := strings.Repeat("\x00", 60)
	return files{
		folder + "/intel": "\xcf\xfa\xed\xfe\x07\x00\x00\x01" + padding, folder + "/apple": "\xcf\xfa\xed\xfe\x0c\x00\x00\x01" + padding,
		folder + "/windows": "MZ" + padding[2:] + "\x40\x00\x00\x00PE\x00\x00\x64\x86",
		folder + "/amd":     "#!/bin/sh\necho x86_64 \"$1\"", folder + "/arm": "#!/bin/sh\necho aarch64 \"$1\"",
		folder + "/BUILD": load + `mcpb_bundle(name = "tool", ` + fields + `fail_on_warning = True,
    binaries = {"intel": "darwin-x64", "apple": "darwin-arm64", "windows": "win32", "amd": "linux-x64", "arm": "linux-arm64"})
mcpb_bundle(name = "elsewhere", ` + fields + `binaries = {"windows": "win32"})
mcpb_test(name = "elsewhere_test", bundle = ":elsewhere")`,
	}
}

func TestOneAttributeGivesABinaryForEachPlatform(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, programsProject("p"))
	testkit.Run(t, w.Agentpack("build", "//p:all"))
	installed := requireEveryReaderAccepts(t, w.Path("agentpack-bin", "p", "tool.mcpb"))
	manifest := testkit.ReadFile(t, installed, "manifest.json")
	for _, command := range []string{"darwin/tool", "linux/tool", "win32/tool.exe"} {
		assert.Contains(t, manifest, `"command": "${__dirname}/server/`+command+`"`)
	}
	for _, cpu := range []string{"x64", "arm64"} {
		require.NoError(t, os.Chmod(filepath.Join(installed, "server", "linux-"+cpu, "tool"), 0o644))
	}
	machine := strings.TrimSpace(testkit.Run(t, exec.Command("uname", "-m")).Stdout)
	assert.Equal(t, machine+" two words\n", testkit.Run(t, exec.Command(filepath.Join(installed, "server", "linux", "tool"), "two words")).Stdout)

	refused(t, ours(t, "check", w.Path("agentpack-bin", "p", "elsewhere.mcpb")), "try it there")
	tested := testkit.Run(t, w.Agentpack("test", "//p:elsewhere_test"))
	assert.Contains(t, strings.ToLower(tested.Stdout+tested.Stderr), "skipped")

	for binaries, fault := range (files{
		`{"intel": "darwin-arm64", "apple": "darwin-x64"}`: "binaries has p/intel for darwin-arm64, but it is built for darwin (x64)",
		`{"intel": "macos"}`:                           `"macos" is not a platform`,
		`{"intel": "darwin", "apple": "darwin-arm64"}`: "nothing can choose",
		`{"intel": "darwin", "apple": "darwin"}`:       "exactly one file for darwin",
	}) {
		w.Write(files{"p/BUILD": load + `mcpb_bundle(name = "b", ` + fields + `binaries = ` + binaries + ")"})
		refused(t, w.Agentpack("build", "//p:b"), fault)
	}
}

func TestAVersionReplacesTheManifestsAndReachesServerJSON(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, files{"BUILD": load + `mcpb_bundle(name = "b", srcs = glob(["mcp/notes/server/**"]), strip_prefix = "mcp/notes",
		manifest = "mcp/notes/manifest.json", version = "2.0.0")`}).CopyExamples("mcp")
	require.NoError(t, os.Remove(w.Path("mcp", "BUILD.bazel")))
	bundle := pack(t, w.Path("mcp", "notes"), "--version=2.0.0")
	assert.Equal(t, bundle.Digest, testkit.RunBuild(t, w.Agentpack("build", "//:b")).Targets[0].Digest)
	assert.Equal(t, strings.Replace(testkit.ReadFile(t, w.Path("mcp", "notes", "manifest.json")), `"1.0.0"`, `"2.0.0"`, 1),
		testkit.ReadFile(t, unpacked(t, bundle.Path), "manifest.json"))

	write := func(flags ...string) *exec.Cmd {
		return in(w.Dir, ours(t, append([]string{"server-json", bundle.Path, "--url=https://github.com/me/notes/releases/download/v{version}/notes.mcpb"}, flags...)...))
	}
	refused(t, write(), "give one such as io.github.USER/SERVER with --name")
	refused(t, write("--name=com.example/notes", "--description="+strings.Repeat("é", 101)), "has 101 characters")
	assert.NoFileExists(t, w.Path("server.json"))
	w.Write(files{"server.json": `{"name": "com.example/notes", "title": "Mine", "description": "Kept.", "version": "1.0.0", "_meta": {},
		"packages": [{"registryType": "npm", "identifier": "notes"}, {"registryType": "mcpb", "identifier": "https://github.com/me/notes/releases/download/v1.0.0/notes.mcpb"}]}`})
	for range 2 {
		testkit.Run(t, write())
	}
	assert.JSONEq(t, fmt.Sprintf(`{"$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
		"name": "com.example/notes", "title": "Mine", "description": "Kept.", "version": "2.0.0", "_meta": {},
		"packages": [{"registryType": "npm", "identifier": "notes"},
		{"registryType": "mcpb", "identifier": "https://github.com/me/notes/releases/download/v2.0.0/notes.mcpb", "fileSha256": "%x", "transport": {"type": "stdio"}}]}`,
		sha256.Sum256([]byte(testkit.ReadFile(t, bundle.Path)))), testkit.ReadFile(t, w.Path("server.json")))
}

const promptServer = `#!/usr/bin/env node
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { z } = require("zod");
const server = new McpServer({ name: "s", version: "1.0.0" });
const say = (text) => ({ messages: [{ role: "user", content: { type: "text", text } }] });
server.registerTool("t", { description: "A <tool>" }, () => ({ content: [] }));
server.registerPrompt("recap", { argsSchema: { topic: z.string() } }, ({ topic }) => say("Recap " + topic));
if (process.argv[2]) server.registerPrompt("pick", { argsSchema: { one: z.enum(["a"]) } }, () => say("a"));
server.connect(new StdioServerTransport());
`

func TestInitWritesAManifestThatCheckHoldsTheServerTo(t *testing.T) {
	t.Parallel()
	registry, dir, cache := serve(t, testkit.Peer(t, "tarballs")), t.TempDir(), "--cache-dir="+t.TempDir()
	testkit.WriteFiles(t, dir, files{"cli.js": promptServer, "package.json": `{"name": "@me/s", "version": "1.2.3", "description": "d", "license": "MIT",
		"author": "Zoë <z@example.com> (https://example.com)", "bin": {"s": "./cli.js"}, "engines": {"node": ">=18"}, "dependencies": {"@modelcontextprotocol/sdk": "*"}}`})
	registry.npm(dir, "install", "--package-lock-only")
	testkit.Run(t, ours(t, "init", dir, cache))
	written := testkit.ReadFile(t, dir, "manifest.json")
	assert.JSONEq(t, `{"manifest_version": "0.1", "name": "me-s", "version": "1.2.3", "description": "d", "license": "MIT",
		"author": {"name": "Zoë", "email": "z@example.com"}, "compatibility": {"runtimes": {"node": ">=18"}},
		"server": {"type": "node", "entry_point": "cli.js", "mcp_config": {"command": "node", "args": ["${__dirname}/cli.js"]}},
		"tools": [{"name": "t", "description": "A <tool>"}], "prompts": [{"name": "recap", "arguments": ["topic"], "text": "Recap ${arguments.topic}"}]}`, written)
	testkit.Run(t, official(t, "validate", dir))
	refused(t, ours(t, "init", dir), "renew its tools and prompts with --update")

	check := func(manifest string, flags ...string) *exec.Cmd {
		testkit.WriteFiles(t, dir, files{"manifest.json": manifest})
		return ours(t, append([]string{"check", pack(t, dir, "--from-lock", "--no-compress", cache).Path}, flags...)...)
	}
	assert.Contains(t, testkit.Run(t, check(written, "--fail-on-warning")).Stdout, "recap (prompt)")
	refused(t, check(strings.Replace(written, "Recap $", "Summarise $", 1)), "[prompt-text-differs]")
	renamed := testkit.Try(t, check(strings.Replace(written, `"recap"`, `"gone"`, 1)))
	assert.Regexp(t, `(?s)the server lacks: gone.*the manifest lacks: recap.*\[prompts-differ\]`, renamed.Stderr)

	require.NoError(t, os.Symlink(testkit.Peer(t, "npm/node_modules"), filepath.Join(dir, "node_modules")))
	testkit.Run(t, ours(t, "init", dir, "--update"))
	assert.Equal(t, written, testkit.ReadFile(t, dir, "manifest.json"))
	require.NoError(t, os.Remove(filepath.Join(dir, "manifest.json")))
	assert.Regexp(t, `(?s)the prompt "pick" is not listed.*\[prompt-not-read\]`, testkit.Run(t, in(dir, ours(t, "init", "--", "--stdio"))).Stderr)
	assert.Regexp(t, `"\$\{__dirname\}/cli.js",\s+"--stdio"\s+\]`, testkit.ReadFile(t, dir, "manifest.json"))
	assert.Contains(t, testkit.ReadFile(t, dir, "manifest.json"), `"prompts_generated": true`)
}

func TestCheckHidesThePackagesOfThisMachinesPython(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, files{
		"server.py":      testkit.ReadFile(t, testkit.Path("examples", "mcp", "word-count", "server.py")) + "\n",
		"main.py":        "import pip, runpy, os\nrunpy.run_path(os.path.dirname(__file__) + '/server.py', run_name='__main__')",
		"pyproject.toml": "[project]\nname = 'w'\nversion = '1.0'\ndescription = 'd'\nauthors = [{name = 'a'}]\nrequires-python = '>=3.9,<4'",
	})
	withPip := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Env = append(os.Environ(), "PATH="+testkit.Peer(t, "wheels/venv/bin")+":"+os.Getenv("PATH"))
		return cmd
	}
	testkit.Run(t, withPip(ours(t, "init", dir, "--entry-point=main.py", "--fail-on-warning")))
	bundle := pack(t, dir).Path
	refused(t, withPip(ours(t, "check", bundle)), "No module named 'pip'")
	refused(t, withPip(ours(t, "check", bundle)), "[host-packages]")
	testkit.Run(t, withPip(ours(t, "check", bundle, "--allow=host-packages")))
}

func TestRangesAreJudgedAsByNpmsSemver(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	tarballs, err := filepath.Glob(filepath.Join(testkit.Peer(t, "tarballs"), "semver-*.tgz"))
	require.NoError(t, err)
	testkit.Run(t, exec.Command("tar", "-xzf", tarballs[0], "-C", folder))
	ranges := []string{">=3.10,<3.15", ">=3.10 <3.15", ">= 3.8", "~=3.10", "==3.12", "!=3.9", "3.12.x", "^18 || >=20.1.0-rc.1", "1.0 - 2", "*", "v18", "18+", "latest", ">=3.08", "1.2.3.4", "~>1.2"}
	valid := decode[[]bool](t, testkit.Run(t, in(folder, exec.Command(testkit.Program(t, "node"), "-p",
		`JSON.stringify(`+encode(t, ranges)+`.map((range) => require("./package").validRange(range) !== null))`))).Stdout)
	for i, written := range ranges {
		testkit.WriteFiles(t, folder, files{"manifest.json": nodeManifest("i.js", `"compatibility": {"claude_desktop": "`+written+`"}, `)})
		assert.Equal(t, valid[i], testkit.Try(t, ours(t, "validate", folder, "--fail-on-warning")).Status == 0, written)
	}
}
