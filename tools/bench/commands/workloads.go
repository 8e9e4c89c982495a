//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

const loads = `load("@rules_agentpack//rules:defs.bzl", "agent_marketplace", "agent_plugin", "desktop_app", "desktop_env", "desktop_task", "harbor_dataset", "mcpb_bundle", "skill_set")
`

const desktopTargets = `desktop_app(name = "app", command = ["mousepad"], home = glob(["home/**"]), package = "mousepad", strip_prefix = "home", window_class = "Mousepad")
desktop_task(name = "edit", prompt = "In Mousepad, make the change.", solution = glob(["solution/**"]), strip_prefix = "solution")
desktop_env(name = "env", env_name = "env", capture = ":app", tasks = [":edit"])
harbor_dataset(name = "dataset", envs = [":env"])
`

// Grading the seed, and comparing it with the solution, end with the status 1.
var documentSteps = []string{
	"build //:env # of `desktop_env`",
	"task draft ./home --solution solution",
	"task grade agentpack-bin/env --task edit --home home; test $? = 1",
	"diff ./home solution; test $? = 1",
	"review agentpack-bin/env --out ~/pages",
}

var workloads = []workload{
	{"files", 1000, writeFiles, slices.Concat(documentSteps, []string{
		"build //:dataset # of `harbor_dataset`",
		"build //... # with no change",
		"build //... --out ~/out # with `--out`",
		"query //...",
		"digest agentpack-bin/env",
		"clean",
		"build //... # from the cache",
		"cache verify",
	})},
	{"records", 10000, writeRecords, documentSteps},
	{"rows", 20000, writeRows, documentSteps},
	{"skills", 100, writeSkills, []string{
		"build //:skills # of `skill_set`",
		"build //:market # of `agent_plugin` and `agent_marketplace`",
		"skill register agentpack-bin/skills",
		"skill status",
		"skill gc",
	}},
	{"modules", 1000, writeServer, []string{
		"build //:server # of `mcpb_bundle`",
		"mcpb pack ./server ~/server.mcpb",
		"mcpb validate ~/server.mcpb",
		"mcpb info ~/server.mcpb",
		"mcpb sign ~/server.mcpb --self-signed",
		"mcpb verify ~/server.mcpb",
		"mcpb unsign ~/server.mcpb",
		"mcpb unpack ~/server.mcpb ~/unpacked",
	}},
}

type workspace string

func (w workspace) file(name, content string) {
	path := filepath.Join(string(w), name)
	measure.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	measure.Check(os.WriteFile(path, []byte(content), 0o644))
}

var vocabulary = strings.Fields("the of and order invoice river garden table letter number south paper window report travel market yellow seven engine bread")

// prose gives the same words for the same seed.
func prose(seed, count int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	words := make([]string, count)
	for i := range words {
		words[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

func writeFiles(w workspace, size int) string {
	for i := range size {
		w.file(fmt.Sprintf("home/Documents/box-%d/note-%d.txt", i/50, i), prose(i, 400)+"\n")
	}
	w.file("solution/Documents/box-0/note-0.txt", prose(0, 400)+"\nmilk\n")
	return desktopTargets
}

// writeEdited writes a document whose solution differs in the line at its middle.
func writeEdited(w workspace, name string, size int, line func(i int, note string) string, join func(lines []string) string) string {
	lines := make([]string, size)
	for i := range lines {
		lines[i] = line(i, prose(i, 4))
	}
	w.file("home/Documents/"+name, join(lines))
	lines[size/2] = line(size/2, "paid in full")
	w.file("solution/Documents/"+name, join(lines))
	return desktopTargets
}

func writeRecords(w workspace, size int) string {
	record := func(i int, note string) string {
		return fmt.Sprintf(`{"id": %d, "note": %q, "price": %d.5, "tags": ["a", "b"], "open": true}`, i, note, i%977)
	}
	return writeEdited(w, "orders.json", size, record, func(lines []string) string { return "[" + strings.Join(lines, ",\n") + "]\n" })
}

func writeRows(w workspace, size int) string {
	row := func(i int, note string) string { return fmt.Sprintf("%d,%s,%d.5,%d\n", i, note, i%977, i%13) }
	return writeEdited(w, "orders.csv", size, row, func(lines []string) string { return "id,note,price,count\n" + strings.Join(lines, "") })
}

func writeSkills(w workspace, size int) string {
	for i := range size {
		name := fmt.Sprint("skill-", i)
		w.file("library/"+name+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: Use for %s.\n---\n%s\nSee [more](more.md).\n", name, prose(i, 4), prose(i, 600)))
		w.file("library/"+name+"/more.md", prose(-i, 1500))
	}
	return `skill_set(name = "skills", srcs = glob(["library/**"]), strip_prefix = "library")
agent_plugin(name = "team", description = "How we work.", skills = [":skills"], version = "1.0.0")
agent_marketplace(name = "market", owner = "Example Team", plugins = [":team"])
`
}

func writeServer(w workspace, size int) string {
	var imports strings.Builder
	for i := range size {
		name := fmt.Sprintf("lib/part-%d/module-%d.mjs", i/50, i)
		w.file("server/"+name, strings.Repeat(fmt.Sprintf("console.error(%q);\n", prose(i, 30)), 20))
		fmt.Fprintf(&imports, "import %q;\n", "./"+name)
	}
	w.file("server/main.mjs", imports.String())
	w.file("server/manifest.json", `{"manifest_version": "0.3", "name": "server", "version": "1.0.0", "description": "A server.", "author": {"name": "Example Team"},
"server": {"type": "node", "entry_point": "main.mjs", "mcp_config": {"command": "node", "args": ["${__dirname}/main.mjs"]}}}`)
	return `mcpb_bundle(name = "server", srcs = glob(["server/**/*.mjs"]), manifest = "server/manifest.json", strip_prefix = "server")
`
}
