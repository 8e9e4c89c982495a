//go:build linux

package main

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

var serverWorkloads = []workload{
	{"modules", 1000, writeServer, []string{
		"build //:server # of `mcpb_bundle`",
		"build //:dist # of `typescript_build`",
		"mcpb pack ./server ~/server.mcpb",
		"mcpb validate ~/server.mcpb",
		"mcpb info ~/server.mcpb",
		"mcpb sign ~/server.mcpb --self-signed",
		"mcpb verify ~/server.mcpb",
		"mcpb server-json ~/server.mcpb --name com.example/server --url https://github.com/example/server/releases/download/v1/server.mcpb",
		"mcpb unsign ~/server.mcpb",
		"mcpb unpack ~/server.mcpb ~/unpacked",
	}},
	{"locked packages", 50, writeLocks, []string{
		"build //:tarballs # of `npm_packages`",
		"build //:wheels # of `python_packages`",
		"mcpb init ./python --entry-point server.py --server-type python --author Team --lock python/requirements.txt --python-version 3.11 --archives archives",
		"test //:server_test # of `mcpb_test`, with its build",
		"mcpb check agentpack-bin/server.mcpb",
	}},
}

func writeServer(w workspace, size int) string {
	var imports strings.Builder
	for i := range size {
		name, code := fmt.Sprintf("lib/part-%d/module-%d", i/50, i), strings.Repeat(fmt.Sprintf("console.error(%q);\n", prose(i, 30)), 20)
		w.file("server/"+name+".mjs", code)
		w.file("src/"+name+".mts", "export const count: number = 1;\n"+code)
		fmt.Fprintf(&imports, "import %q;\n", "./"+name+".mjs")
	}
	w.file("server/main.mjs", imports.String())
	w.file("src/main.mts", imports.String())
	w.file("tsconfig.json", `{"compilerOptions": {"module": "node16", "rootDir": "src", "outDir": "dist"}}`)
	w.file("server/manifest.json", `{"manifest_version": "0.3", "name": "server", "version": "1.0.0", "description": "A server.", "author": {"name": "Example Team"},
"server": {"type": "node", "entry_point": "main.mjs", "mcp_config": {"command": "node", "args": ["${__dirname}/main.mjs"]}}}`)
	return `mcpb_bundle(name = "server", srcs = glob(["server/**/*.mjs"]), manifest = "server/manifest.json", strip_prefix = "server")
typescript_build(name = "dist", srcs = glob(["src/**"]), tsconfig = "tsconfig.json")
`
}

// writeLocks writes packages of twenty files each, for npm and for Python, and the examples' Python server.
func writeLocks(w workspace, size int) string {
	versions, locked, requirements := map[string]string{}, map[string]any{}, ""
	for i := range size {
		name := fmt.Sprint("part", i)
		forNode := map[string]string{"package/package.json": fmt.Sprintf(`{"name": %q, "version": "1.0.0"}`, name)}
		forPython := map[string]string{
			name + "-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0.0\n",
			name + "-1.0.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		}
		for j := range 20 {
			forNode[fmt.Sprintf("package/file%d.js", j)] = fmt.Sprintf("exports.text = %q;\n", prose(i*j, 500))
			forPython[fmt.Sprintf("%s/file%d.py", name, j)] = fmt.Sprintf("TEXT = %q\n", prose(i*j, 500))
		}
		archive, wheel := tarball(forNode), zipped(forPython)
		w.file("archives/"+name+"-1.0.0.tgz", string(archive))
		w.file("archives/"+name+"-1.0.0-py3-none-any.whl", string(wheel))
		sum := sha512.Sum512(archive)
		versions[name] = "1.0.0"
		locked["node_modules/"+name] = map[string]string{"version": "1.0.0", "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
		requirements += fmt.Sprintf("%s==1.0.0 --hash=sha256:%x\n", name, sha256.Sum256(wheel))
	}
	locked[""] = map[string]any{"dependencies": versions}
	lock, err := json.Marshal(map[string]any{"lockfileVersion": 3, "packages": locked})
	measure.Check(err)
	w.file("package-lock.json", string(lock))
	server, err := os.ReadFile("examples/mcp/word-count/server.py")
	measure.Check(err)
	w.file("python/server.py", string(server))
	w.file("python/requirements.txt", requirements)
	w.file("python/pyproject.toml", "[project]\nname = 'words'\nversion = '1.0.0'\ndescription = 'Counts words.'\n")
	return `npm_packages(name = "tarballs", lock = "package-lock.json", archives = glob(["archives/*.tgz"]))
python_packages(name = "wheels", lock = "python/requirements.txt", python_version = "3.11", archives = glob(["archives/*.whl"]))
mcpb_bundle(name = "server", srcs = ["python/server.py"], manifest = "python/manifest.json", packages = ":wheels", strip_prefix = "python")
mcpb_test(name = "server_test", bundle = ":server")
`
}
