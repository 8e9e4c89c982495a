//go:build linux

package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/internal/testkit/registry"
	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

const typeScriptBuildFile = `load("@rules_agentpack//rules:defs.bzl", "mcpb_bundle", "npm_packages", "typescript_build")

npm_packages(
    name = "deps",
    lock = "package-lock.json",
)

typescript_build(
    name = "dist",
    srcs = glob(["src/**"]) + ["package.json"],
    tsconfig = "tsconfig.json",
)

mcpb_bundle(
    name = "bundle",
    srcs = ["manifest.json", "package.json", ":dist"],
    default_excludes = True,
    packages = ":deps",
)
`

// toolSource is one tool of the server, with its number in the place of NN.
const toolSource = `import { readFile } from "node:fs/promises";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

interface Match { line: number; text: string }

function search(content: string, word: string, limit: number): Match[] {
  return content.split("\n").map((text, line) => ({ line, text })).filter((match) => match.text.includes(word)).slice(0, limit);
}

export function registerNN(server: McpServer): void {
  const inputSchema = { path: z.string(), word: z.string().describe("What to find"), limit: z.number().int().default(NN) };
  server.registerTool("search_NN", { description: "Search a file", inputSchema }, async ({ path, word, limit }) => ({
    content: search(await readFile(path, "utf8"), word, limit).map((match) => ({ type: "text" as const, text: match.line + ": " + match.text })),
  }));
}
`

// writeTypeScriptServer writes a server on the official SDK, with a file for each of its tools.
func writeTypeScriptServer(folder string) {
	const tools = 20
	files := map[string]string{
		"../MODULE.bazel": `bazel_dep(name = "rules_agentpack")` + "\n", "BUILD.bazel": typeScriptBuildFile, ".mcpbignore": "/src/\n/BUILD.bazel\n",
		"package.json": `{"name": "search", "version": "1.0.0", "type": "module", "scripts": {"build": "tsc"},
			"dependencies": {"@modelcontextprotocol/sdk": "*", "zod": "*"}, "devDependencies": {"typescript": "*", "@types/node": "*"}}`,
		"tsconfig.json": `{"compilerOptions": {"target": "es2022", "module": "node16", "outDir": "dist", "rootDir": "src", "strict": true, "skipLibCheck": true}}`,
		"manifest.json": `{"manifest_version": "0.2", "name": "search", "version": "1.0.0", "description": "Searches files.", "author": {"name": "Example Team"},
			"server": {"type": "node", "entry_point": "dist/index.js", "mcp_config": {"command": "node", "args": ["${__dirname}/dist/index.js"]}}, "tools_generated": true}`,
		"src/index.ts": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "search", version: "1.0.0" });
`,
	}
	for i := range tools {
		files[fmt.Sprintf("src/tools/%d.ts", i)] = strings.ReplaceAll(toolSource, "NN", fmt.Sprint(i))
		files["src/index.ts"] += fmt.Sprintf("import { register%d } from \"./tools/%[1]d.js\";\nregister%[1]d(server);\n", i)
	}
	files["src/index.ts"] += "await server.connect(new StdioServerTransport());\n"
	measure.Check(os.MkdirAll(filepath.Join(folder, "src", "tools"), 0o755))
	for name, content := range files {
		measure.Check(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
	}
}

// compareTypeScript times the way from a checkout in TypeScript to its archive, with nothing but the downloads cached.
func compareTypeScript(engine, official, workspace string, rounds int) {
	in := func(name string) string { return filepath.Join(workspace, name) }
	writeTypeScriptServer(in("server"))
	handler, err := registry.New(".peers/tarballs", ".peers/typescript")
	measure.Check(err)
	server := httptest.NewServer(handler)
	npm, ours := npmWith(workspace, server.URL), engineWith(engine, workspace)
	npm("install", "--omit-lockfile-registry-resolved=false")
	ours("mcpb", "pack", "server", "ours.mcpb", "--from-lock", "--registry", server.URL)
	server.Close()

	contenders := append([]*contender{{name: "`npm ci --offline`, `tsc`, `npm prune`, `mcpb pack`", run: func() measure.Sample {
		return total(npm("ci", "--offline"), measure.Run(in("server"), "node_modules/.bin/tsc"), npm("prune", "--offline", "--omit=dev", "--no-save"),
			measure.Run(workspace, official, "pack", "server", "official.mcpb"))
	}}}, oursFromLock(engine, workspace, "//server:bundle")...)
	for range rounds {
		for _, c := range contenders {
			measure.Check(os.RemoveAll(in("server/node_modules")))
			measure.Check(os.RemoveAll(in("server/dist")))
			c.samples = append(c.samples, c.run())
		}
	}
	requireSameMembers(in("ours.mcpb"), in("official.mcpb"))
	measure.Run(workspace, "cmp", "ours.mcpb", "agentpack-bin/server/bundle.mcpb")
	ours("mcpb", "check", "ours.mcpb")
	printFromLock(fmt.Sprintf("From TypeScript to %d files", len(members(in("ours.mcpb")))), contenders)
}
