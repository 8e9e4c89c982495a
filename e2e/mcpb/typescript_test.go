package mcpb_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// shelf is a server on the real SDK, whose tsconfig extends that of a development package.
func shelf(folder, lock string) files {
	project := files{
		"package.json": `{"name": "shelf", "version": "1.0.0", "description": "d", "author": "a", "type": "module", "bin": {"shelf": "dist/index.js"},
			"scripts": {"build": "tsc && chmod +x dist/*.js"},
			"dependencies": {"@modelcontextprotocol/sdk": "*", "zod": "*"}, "devDependencies": {"@tsconfig/node20": "*"}}`,
		"tsconfig.json": `{"extends": "@tsconfig/node20/tsconfig.json", "compilerOptions": {"outDir": "dist", "paths": {"~/*": ["./src/*"]}}, "include": ["src"]}`,
		"src/index.ts": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { count } from "~/books/count.js";
const server = new McpServer({ name: "shelf", version: "1.0.0" });
server.registerTool("count", { inputSchema: { shelf: z.string() } }, ({ shelf }) => ({ content: [{ type: "text", text: count(shelf) }] }));
await server.connect(new StdioServerTransport());`,
		"src/books/count.ts": `import { readFileSync } from "node:fs";
import books from "./books.json";
export const count = (shelf: string): string => books[shelf] + readFileSync(new URL("unit.md", import.meta.url), "utf8");`,
		"src/books/books.json": `{"top": 3}`, "src/books/unit.md": " books",
		"manifest.json": nodeManifest("dist/index.js", ""), ".mcpbignore": "/*\n!/dist\n!/node_modules\n!/package.json",
		"BUILD": `load("@rules_agentpack//rules:defs.bzl", "mcpb_bundle", "npm_packages", "typescript_build")
npm_packages(name = "deps", lock = "` + lock + `", package_json = "package.json")
npm_packages(name = "base", lock = "` + lock + `", package_json = "package.json", only = ["@tsconfig/node20"])
SOURCES = glob(["src/**"]) + ["package.json"]
typescript_build(name = "dist", srcs = SOURCES, tsconfig = "tsconfig.json", packages = [":base"])
mcpb_bundle(name = "b", srcs = [":dist", "package.json"], manifest = "manifest.json", packages = ":deps", default_excludes = True)
typescript_build(name = "one", srcs = SOURCES, tsconfig = "tsconfig.json", packages = [":deps", ":base"], single_file = "src/index.ts")
mcpb_bundle(name = "small", srcs = ["package.json"], files = {":one": "dist"}, manifest = "manifest.json")`,
	}
	placed := files{}
	for name, content := range project {
		placed[folder+"/"+name] = content
	}
	return placed
}

func TestATypeScriptServerAnswersFromEachLockInBothDrivers(t *testing.T) {
	t.Parallel()
	registry, w := serve(t, testkit.Peer(t, "tarballs"), testkit.Peer(t, "typescript")), testkit.NewWorkspace(t, nil).CopyExamples("mcp")
	mirror, digests := "NPM_CONFIG_REGISTRY="+registry.URL, files{}
	answers := func(bundle string) {
		assert.Equal(t, "3 books", callTool(t, unpacked(t, bundle), files{}, "count", files{"shelf": "top"}), bundle)
	}
	for _, with := range []installer{{name: "npm", lock: "package-lock.json"}, pnpm, yarn, yarn4, bun} {
		w.Write(shelf(with.name, with.lock))
		if with.name == "npm" {
			registry.npm(w.Path("npm"), "install", "--package-lock-only")
		} else {
			registry.install(t, with, w.Path(with.name))
			require.NoError(t, os.RemoveAll(w.Path(with.name, "node_modules")))
		}
		w.Write(files{with.name + "/dist/index.js": "stale", with.name + "/dist/removed.js": "stale"})
		packed := report(t, bare(ours(t, "pack", w.Path(with.name), filepath.Join(t.TempDir(), "a.mcpb"), "--from-lock", "--fail-on-warning"), w.CacheDir, mirror))
		answers(packed.Path)
		digests["//"+with.name+":b"] = packed.Digest
	}
	small := report(t, bare(ours(t, "pack", w.Path("npm"), filepath.Join(t.TempDir(), "a.mcpb"), "--from-lock", "--single-file"), w.CacheDir, mirror))
	answers(small.Path)
	assert.Less(t, small.Files, 10)
	digests["//npm:small"] = small.Digest
	digests["//mcp/units:units"] = pack(t, w.Path("mcp", "units"), "--from-lock").Digest

	targets := []string{"build"}
	for label := range maps.Keys(digests) {
		targets = append(targets, label)
	}
	assert.Equal(t, digests, testkit.RunBuild(t, bare(w.Agentpack(targets...), w.CacheDir, mirror)).Digests())
	assert.Equal(t, "1609.344 m", testkit.Run(t, script(t, "call_tool.mjs", unpacked(t, w.Path("agentpack-bin", "mcp", "units", "units.mcpb")),
		"{}", "to_metres", `{"amount": 1, "unit": "mile"}`)).Stdout)
	if !testkit.IsLongRun() {
		return // TestBazel holds the example to both drivers.
	}
	testkit.Run(t, w.StartBazel("9").Command(append(targets, "--action_env=PATH=/nowhere", "--action_env="+mirror)...))
	for label, built := range digests {
		assert.Equal(t, built, digest(t, w.Path("bazel-bin", strings.Replace(label[2:], ":", "/", 1)+".mcpb")), label)
	}
}

func TestAMemberOfTheWorkspaceIsCompiledToo(t *testing.T) {
	t.Parallel()
	const config = `{"extends": "@own/config/base.json", "compilerOptions": {"outDir": "lib"}}`
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, files{
		"package.json":        `{"workspaces": ["*"]}`,
		"config/package.json": `{"name": "@own/config", "version": "1.0.0"}`, "config/base.json": `{"compilerOptions": {"module": "commonjs"}}`,
		"shared/package.json":  `{"name": "@own/shared", "version": "1.0.0", "main": "lib/index.js"}`,
		"shared/tsconfig.json": config, "shared/src/index.ts": "export const word: string = 'shared'",
		"server/package.json":  `{"name": "server", "version": "1.0.0", "dependencies": {"@own/shared": "*"}}`,
		"server/tsconfig.json": config, "server/src/main.ts": "export { word } from '@own/shared'",
		"server/index.js": "module.exports = require('./lib/main').word", "server/manifest.json": nodeManifest("index.js", ""),
	})
	serve(t).npm(dir, "install", "--package-lock-only")
	assert.Equal(t, "\"shared\"\n", resolvedTree(t, unpacked(t, pack(t, filepath.Join(dir, "server"), "--from-lock").Path)))
}

func TestABuildThatDoesMoreThanCompileIsRefusedUnlessItWasRun(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil).CopyExamples("mcp")
	dir := w.Path("mcp", "units")
	packing := func(flags ...string) []string { return append([]string{"pack", dir, "--dry-run"}, flags...) }
	refused(t, ours(t, packing()...), "the entry point dist/index.js is not in the bundle")
	testkit.WriteFiles(t, dir, files{"package.json": strings.Replace(testkit.ReadFile(t, dir, "package.json"), `"tsc"`, `"node generate.js && tsc"`, 1)})
	const cause = "does more than compile: the script \"build\" of package.json runs `node generate.js`"
	refused(t, ours(t, packing("--from-lock")...), cause)
	refused(t, w.Agentpack("build", "//mcp/units"), cause)
	assert.Contains(t, testkit.Run(t, ours(t, packing("--from-lock", "--allow=build-does-more")...)).Stdout, "compiled   2 sources")

	testkit.WriteFiles(t, dir, files{"dist/index.js": "// By its own tools."})
	assert.Equal(t, "// By its own tools.", testkit.ReadFile(t, unpacked(t, pack(t, dir, "--from-lock").Path), "dist", "index.js"))
}
