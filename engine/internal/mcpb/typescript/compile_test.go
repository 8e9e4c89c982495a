package typescript

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

type files = map[string]string

const module = `{"type": "module"}`

func tsconfig(options string) string {
	return `{"compilerOptions": {"outDir": "dist", "types": [], "lib": ["es5"], ` + options + `}}`
}

// compile writes a project, and returns its folder and what Compile gives for the script.
func compile(t *testing.T, project files, script string) (string, *Output, error) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, project)
	found, _, err := Find(Folder{Path: filepath.Join(dir, "p")}, []string{script})
	if err != nil {
		return dir, nil, err
	}
	require.NotNil(t, found, "no tsconfig emits %s", script)
	require.Empty(t, found.Beyond())
	output, err := found.Compile(t.Context(), Options{})
	return filepath.Join(dir, "p"), output, err
}

func write(t *testing.T, dir string, plan *tree.Plan) {
	for _, entry := range plan.Entries() {
		content, err := entry.Source.Read(maxSourceSize)
		require.NoError(t, err)
		testkit.WriteFiles(t, dir, files{entry.Path: string(content)})
	}
}

func run(t *testing.T, dir, script string) string {
	return strings.TrimSpace(testkit.Run(t, exec.Command(testkit.Program(t, "node"), filepath.Join(dir, script))).Stdout)
}

var likeTsc = map[string]struct {
	script string
	files  files
}{
	"a chain of configs": {"build/main.js", files{
		"base.json":       "\ufeff{\r\n// A comment\r\n\"compilerOptions\": {\"module\": \"NodeNext\", \"target\": \"es2020\", \"types\": [],},} // The end",
		"out.json":        `{"compilerOptions": {"outDir": "${configDir}/build"}, "include": ["p/lib"], "exclude": ["**/*.test.ts"]}`,
		"p/tsconfig.json": `{"extends": ["../base", "../out.json"]}`, "p/package.json": module,
		"p/lib/main.ts": "#!/usr/bin/env node\r\nimport * as all from './all.js'; import old from './old.cjs';\r\n" +
			"class A { a = 'set' } class B extends A { a!: string }\r\n" +
			"const name = 'late';\r\nconsole.log(Object.keys(all), all.Kind.Big, old, new B().a, (await import(`./tools/${name}.js`)).default)",
		"p/lib/all.ts":   "export { Shape, Kind, area as size } from './inner.js';\nimport { Id } from './shape.js';\nexport { Id };\nexport { Stats, statSync } from 'node:fs';",
		"p/lib/inner.ts": "export * from './shape.js';",
		"p/lib/shape.ts": "export interface Shape {}\nexport type Id = string;\nexport enum Kind { Big = 3 }\nexport const area = 1;",
		"p/lib/old.cts":  "export = 'old';", "p/lib/tools/late.ts": "export default 'é';", "p/lib/a.test.ts": "import './gone.js'", "p/lib/ambient.d.ts": "", "p/other.ts": "",
	}},
	"CommonJS, with JSON above the sources": {"dist/src/index.js", files{
		"p/tsconfig.json": tsconfig(`"module": "commonjs", "target": "es2022", "resolveJsonModule": true, "esModuleInterop": true, "experimentalDecorators": true`),
		"p/package.json":  `{"version": "3.1.4"}`,
		"p/src/index.ts": "import own from '../package.json'; import path from 'path'; import b from './b'; import c = require('./c');\n" +
			"function mark(target: any, key: string) { console.log(key) }\nclass D { @mark e() {} }\n" +
			"import('./b').then((late) => console.log(own.version, path.basename(__dirname), b, c, late.default))",
		"p/src/b/index.ts": "export default 'b'", "p/src/c.ts": "export = 'c'",
	}},
	"the config that the build script names": {"out/index.mjs", files{
		"p/package.json": `{"scripts": {"prebuild": "rimraf out", "build": "tsc --noEmit && npm run emit", "emit": "tsc -p build.json --outDir out"}}`,
		"p/build.json":   `{"compilerOptions": {"module": "node16", "allowJs": true, "types": []}, "files": ["src/index.mts"]}`,
		"p/src/index.mts": "import a = require('./a.cjs'); import b from './b.js';\nconst mark = (f: any, c: any) => console.log(c.name);\n" +
			"class C { @mark d() {} }\nconsole.log(a, b.b)",
		"p/src/a.cjs": "module.exports = 'a'", "p/src/b.js": "export const b = 'b'", "p/src/unused.ts": "",
	}},
}

func TestTheFilesAndTheirBehaviourAreThoseOfTsc(t *testing.T) {
	tool := t.TempDir()
	testkit.Run(t, exec.Command("tar", "-xzf", testkit.Peer(t, "typescript/typescript-5.9.3.tgz"), "-C", tool))
	for name, c := range likeTsc {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, output, err := compile(t, c.files, c.script)
			require.NoError(t, err)
			tsc := exec.Command(testkit.Program(t, "node"), filepath.Join(tool, "package", "bin", "tsc"), "--noCheck")
			if tsc.Dir = dir; c.files["p/build.json"] != "" {
				tsc.Args = append(tsc.Args, "-p", "build.json", "--outDir", "out")
			}
			testkit.Try(t, tsc)
			expected := run(t, dir, c.script)
			require.Equal(t, Folder{Path: dir}.Below(output.Folder), output.Files.Paths())
			write(t, dir, output.Files)
			assert.Equal(t, expected, run(t, dir, c.script))
		})
	}
}

func TestImportsThatOnlyABundlerWouldFindRunInNode(t *testing.T) {
	dir, output, err := compile(t, files{
		"p/tsconfig.json": tsconfig(`"module": "esnext", "rootDir": "src", "baseUrl": ".", "paths": {"@/*": ["nowhere/*", "src/*"], "@/deep/*": ["src/lib/*"]}`),
		"p/package.json":  `{"type": "module", "version": "2.0.0"}`,
		"p/src/index.ts": `import { a } from "@/lib"; import { b } from "@/deep/b"; export { b as again } from "@/deep/b";
			import { version } from "../package.json"; import data from "src/data.json" assert { type: "json" }; import words from "./words.txt";
			console.log(a, b, version, data, words, (await import("./lib/b.ts")).b, 'from "@/lib"')`,
		"p/src/lib/index.ts": `export { b as a } from "./b"`, "p/src/lib/b.ts": "export const b: number = 'types are not checked'.length",
		"p/src/data.json": "[1]", "p/src/words.txt": "w",
	}, "dist/index.js")
	require.NoError(t, err)
	write(t, dir, output.Files)
	assert.Equal(t, `21 21 2.0.0 [ 1 ] w 21 from "@/lib"`, run(t, dir, "dist/index.js"))
}

func TestTheFilesThatTheCodeLoadsAreCarried(t *testing.T) {
	const build = `mkdir -p dist/more && shx cp -r docs dist/ && cp a.txt dist/b.txt && cp -R pages/*.html dist/more; copyfiles -u 1 \"x/**/*.sql\" dist`
	_, output, err := compile(t, files{
		"p/tsconfig.json": tsconfig(`"module": "es2022"`), "p/package.json": `{"scripts": {"build": "tsc && ` + build + `"}}`,
		"p/index.ts": `read(join(__dirname, "prompts", "a.md")); read(new URL("./data/", import.meta.url))`, "p/other.ts": `log("private")`,
		"p/prompts/a.md": "", "p/prompts/b.md": "", "p/data/deep/c.csv": "", "p/private/keys.json": "", "p/README.md": "",
		"p/docs/in/d.md": "", "p/a.txt": "", "p/pages/e.html": "", "p/pages/f.css": "", "p/x/y/g.sql": "",
	}, "dist/index.js")
	require.NoError(t, err)
	assert.Equal(t, strings.Fields("dist/b.txt dist/data/deep/c.csv dist/docs/in/d.md dist/index.js dist/more/e.html dist/other.js dist/prompts/a.md dist/y/g.sql"), output.Files.Paths())
}

func TestErrorsNameTheFileAndTheLine(t *testing.T) {
	for fault, project := range map[string]files{
		`src/a.ts:2:11: Unexpected ";"`:                       {"p/src/a.ts": "\r\nconst a = ;"},
		`src/a.ts:3: "./gone.js" is not among the files`:      {"p/src/a.ts": "\n\nimport './gone.js'"},
		`src/a.ts:1: only scripts, .json`:                     {"p/src/a.ts": "import './a.css'", "p/src/a.css": ""},
		`src/a.ts:2:1: Calling "e" will crash at run-time`:    {"p/src/a.ts": "import * as e from 'express';\ne()"},
		`tsconfig.json: line 2, column 1`:                     {"p/tsconfig.json": "{\n]"},
		`tsconfig.json extends itself`:                        {"p/tsconfig.json": `{"extends": "./tsconfig.json"}`},
		`tsconfig.json extends ../base.json, which is not`:    {"p/tsconfig.json": `{"extends": "../base.json"}`},
		`other/b.ts is not below src, the rootDir`:            {"p/other/b.ts": ""},
		`has the module kind "amd"`:                           {"p/tsconfig.json": tsconfig(`"module": "AMD"`)},
		`the build script of package.json copies gone, which`: {"p/package.json": `{"scripts": {"build": "tsc && cp gone dist"}}`},
	} {
		whole := files{"p/tsconfig.json": tsconfig(`"module": "commonjs", "rootDir": "src"`), "p/src/index.ts": ""}
		maps.Copy(whole, project)
		_, _, err := compile(t, whole, "dist/index.js")
		assert.ErrorContains(t, err, fault)
	}
}

func TestABuildThatDoesMoreIsKnown(t *testing.T) {
	for line, other := range map[string]string{
		`rm -rf dist && NODE_ENV=production npx tsc -b && tsc-alias && node -e \"require('fs').chmodSync('dist/a.js', '755')\"`: "",
		"run-s clean build && pnpm clean":                   "",
		"tsup --dts":                                        "tsup --dts",
		"yarn generate && tsc":                              "node scripts/generate.js",
		"pnpm --filter ui build && tsc":                     "pnpm --filter ui build",
		"echo 1 > src/version.ts; tsc":                      "echo 1 > src/version.ts",
		`tsc && node -e \"require('fs').cpSync('a', 'b')\"`: "node -e require('fs').cpSync('a', 'b')",
	} {
		dir := t.TempDir()
		testkit.WriteFiles(t, dir, files{"package.json": `{"scripts": {"clean": "rimraf dist", "generate": "node scripts/generate.js", "build": "` + line + `"}}`})
		if steps := OtherSteps(Folder{Path: dir}); other == "" {
			assert.Empty(t, steps, line)
		} else if assert.Len(t, steps, 1, line) {
			assert.Contains(t, steps[0], "`"+other+"`")
		}
	}
}

func TestOneFileRunsWithOnlyThePackagesThatNeedTheirFolder(t *testing.T) {
	for _, kind := range []string{"module", "commonjs"} {
		place := map[string]string{"module": "new URL('text.md', import.meta.url)", "commonjs": "__dirname + '/text.md'"}[kind]
		dir, output, err := compile(t, files{
			"p/tsconfig.json": tsconfig(`"module": "node16"`), "p/package.json": `{"type": "` + kind + `"}`,
			"p/src/index.ts":                "#!/usr/bin/env node\nimport plain from 'plain'; import { text } from './lib/a.js'; console.log(plain, text)",
			"p/src/lib/a.ts":                "import fs from 'fs'; export const text = fs.readFileSync(" + place + ", 'utf8')",
			"p/src/lib/text.md":             "own",
			"p/node_modules/plain/index.js": "module.exports = require('path').basename('/' + require('placed'))", "p/node_modules/plain/LICENSE": "The terms",
			"p/node_modules/placed/index.js":     "module.exports = require('fs').readFileSync(__dirname + '/word.txt') + require('below')",
			"p/node_modules/placed/package.json": `{"dependencies": {"below": "1"}}`, "p/node_modules/placed/word.txt": "placed",
			"p/node_modules/below/index.js": "module.exports = '!'", "p/node_modules/unused/index.js": "",
			"p/node_modules/plain/package.json": "{}", "p/node_modules/below/package.json": "{}",
		}, "dist/index.js")
		require.NoError(t, err)
		write(t, dir, output.Files)
		whole, err := tree.ReadFolder(dir)
		require.NoError(t, err)
		options := SingleFile{EntryPoint: "dist/index.js", PackagesIn: "dist"}
		inlined, err := Inline(t.Context(), whole, options)
		require.NoError(t, err)
		applied, err := inlined.Apply(whole, options)
		require.NoError(t, err)
		alone := filepath.Join(t.TempDir(), "alone")
		_, err = disk.Publish(t.Context(), tree.Artifact{Folder: applied}, alone, disk.Options{})
		require.NoError(t, err)

		assert.Equal(t, "placed! own", run(t, alone, "dist/index.js"))
		assert.Equal(t, []string{"node_modules/below", "node_modules/placed"}, inlined.Kept)
		assert.False(t, slices.Contains(applied.Paths(), "dist/lib/a.js"))
		assert.Contains(t, testkit.ReadFile(t, alone, "dist", LicensesName), "The terms")
		assert.NotContains(t, string(inlined.Code), "agentpack-typescript-")
	}
}

func TestAServerWithAWorkerIsNotMadeOneFile(t *testing.T) {
	plan := new(tree.Plan)
	require.NoError(t, plan.Add("dist/a.mjs", tree.Text(`new Worker(new URL("./worker.mjs", import.meta.url))`), ""))
	require.NoError(t, plan.Add("dist/worker.mjs", tree.Text(`import "p"`), ""))
	_, err := Inline(t.Context(), plan, SingleFile{EntryPoint: "dist/a.mjs"})
	assert.ErrorContains(t, err, "names dist/worker.mjs by its path")
}
