package mcpb_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// units is the example in TypeScript as it is checked out, with no manifest.
func units(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "units")
	require.NoError(t, os.CopyFS(dir, os.DirFS(testkit.Path("examples", "mcp", "units"))))
	require.NoError(t, os.Remove(filepath.Join(dir, "manifest.json")))
	return dir
}

func TestInitDeclaresAKeyThatTheServerNeeds(t *testing.T) {
	t.Parallel()
	const key = "a-key-that-stays-here"
	dir := units(t)
	testkit.WriteFiles(t, dir, files{"src/index.ts": `if (process.env.UNITS_KEY !== "` + key + `") {
		console.error("UNITS_KEY is wrong:", process.env.UNITS_KEY); process.exit(1) }` + "\n" + testkit.ReadFile(t, dir, "src", "index.ts")})
	withKey := func(value string, args ...string) *exec.Cmd {
		cmd := in(dir, ours(t, args...))
		cmd.Env = append(os.Environ(), "UNITS_KEY="+value)
		return cmd
	}
	advice := testkit.Try(t, withKey(key, "init")).Stderr
	assert.Contains(t, advice, "add --secret UNITS_KEY")
	help := testkit.Run(t, ours(t, "init", "--help")).Stdout
	for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(advice, -1) {
		assert.Contains(t, help, flag+" ")
	}
	refused(t, withKey("another-long-key", "init", "--secret=UNITS_KEY"), "UNITS_KEY is wrong: ***")
	assert.NoFileExists(t, filepath.Join(dir, "manifest.json"))

	assert.Contains(t, testkit.Run(t, withKey(key, "init", "--secret=UNITS_KEY", "--env=MODE=stdio")).Stderr, "starting the server")
	assert.JSONEq(t, `{"manifest_version": "0.1", "name": "units", "version": "1.0.0", "description": "Converts lengths.", "author": {"name": "Example Team"},
		"server": {"type": "node", "entry_point": "dist/index.js",
			"mcp_config": {"command": "node", "args": ["${__dirname}/dist/index.js"], "env": {"MODE": "stdio", "UNITS_KEY": "${user_config.units_key}"}}},
		"user_config": {"units_key": {"type": "string", "title": "UNITS_KEY", "description": "The server gets this as UNITS_KEY.", "required": true, "sensitive": true}},
		"tools": [{"name": "to_metres", "description": "Give a length in metres"}]}`, testkit.ReadFile(t, dir, "manifest.json"))
	testkit.Run(t, official(t, "validate", dir))
	assert.NoDirExists(t, filepath.Join(dir, "dist"))
	testkit.Run(t, ours(t, "check", pack(t, dir, "--from-lock").Path, "--user-config=units_key="+key))
}

func TestInitCanWriteAManifestWithNoStart(t *testing.T) {
	t.Parallel()
	dir := units(t)
	testkit.Run(t, bare(ours(t, "init", dir, "--no-start"), t.TempDir()))
	testkit.Run(t, official(t, "validate", dir))
	testkit.Run(t, ours(t, "check", pack(t, dir, "--from-lock").Path, "--fail-on-warning"))
	testkit.Run(t, ours(t, "init", dir, "--update"))
	assert.Contains(t, testkit.ReadFile(t, dir, "manifest.json"), "to_metres")
}

func TestInitPromisesWhatTheLockServesAndPackNeedsNoFlag(t *testing.T) {
	t.Parallel()
	registry, dir, cache := serve(t, testkit.Peer(t, "wheels")), t.TempDir(), "--cache-dir="+t.TempDir()
	testkit.WriteFiles(t, dir, files{
		"pyproject.toml": "[project]\nname = 'Word.Count'\nversion = '1.0rc1'\nrequires-python = '>=3.10'\ndependencies = ['pydantic-core']\n" +
			"[build-system]\nrequires = []\nbuild-backend = 'none'",
		"server.py": "import importlib.metadata, pydantic_core\nassert importlib.metadata.version('word-count') == '1.0rc1'\n" +
			strings.ReplaceAll(testkit.ReadFile(t, testkit.Path("examples", "mcp", "word-count", "server.py")), "from __future__ import annotations", ""),
	})
	registry.uv(dir, "lock")
	local := func(args ...string) *exec.Cmd {
		cmd := in(dir, ours(t, append(args, cache)...))
		cmd.Env = []string{"PATH=" + testkit.Peer(t, "wheels/venv/bin")}
		return cmd
	}
	assert.Contains(t, testkit.Run(t, local("init")).Stderr, "leaving out darwin-x64")
	testkit.Run(t, official(t, "validate", dir))
	written := decode[struct {
		Compatibility struct{ Runtimes files }
		Meta          map[string]struct{ Platforms []string } `json:"_meta"`
	}](t, testkit.ReadFile(t, dir, "manifest.json"))
	version := registry.run(dir, testkit.Peer(t, "wheels/venv/bin/python"), "-c", "import sys; print('%d.%d.x' % sys.version_info[:2], end='')")
	assert.Equal(t, version, written.Compatibility.Runtimes["python"])
	assert.Equal(t, []string{"darwin-arm64", "linux-x64"}, written.Meta["io.github.agentpack"].Platforms)
	testkit.Run(t, local("pack", ".", "a.mcpb", "--from-lock"))
	testkit.Run(t, local("check", "a.mcpb"))
}

func TestInitNamesWhatItMadeUpAndCheckMissesTheTools(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "node")
	dir := notes(t, nil)
	require.NoError(t, os.Remove(filepath.Join(dir, "manifest.json")))
	testkit.WriteFiles(t, dir, files{"package.json": `{"name": "notes", "main": "server/index.mjs"}`})
	assert.Regexp(t, `version, which is now "0.1.0".*\[manifest-placeholder\]`, testkit.Run(t, ours(t, "init", dir, "--no-start", "--", ".")).Stderr)

	written := decode[map[string]any](t, testkit.ReadFile(t, dir, "manifest.json"))
	delete(written, "tools_generated")
	testkit.WriteFiles(t, dir, files{"manifest.json": encode(t, written)})
	assert.Regexp(t, `the manifest lists no tools.*\[tools-not-listed\]`, testkit.Run(t, ours(t, "check", pack(t, dir).Path)).Stderr)
}
