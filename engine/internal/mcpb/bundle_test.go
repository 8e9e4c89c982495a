package mcpb

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

type files = map[string]string

var (
	elf   = "\x7fELF\x02\x01" + strings.Repeat("\x00", 12) + "\x3e" + strings.Repeat("\x00", 60)
	machO = "\xcf\xfa\xed\xfe\x0c\x00\x00\x01" + strings.Repeat("\x00", 60)
	intel = "\xcf\xfa\xed\xfe\x07\x00\x00\x01" + strings.Repeat("\x00", 60)
	pe    = "MZ" + strings.Repeat("\x00", 58) + "\x40\x00\x00\x00PE\x00\x00\x64\x86"
	token = "ghp_" + strings.Repeat("q7Zk2LmP9xWv", 3)
)

const (
	linuxOnly    = `"compatibility": {"platforms": ["linux"]}`
	binaryServer = `"server": {"entry_point": "bin/s"}`
	pythonServer = `"server": {"entry_point": "index.js", "type": "python"}`
)

func config(fields string) string { return `"server": {"mcp_config": {` + fields + `}}` }

// manifestWith is that of a Node server in index.js, with these fields laid over it.
func manifestWith(t testing.TB, fields string) []byte {
	var document, base map[string]any
	require.NoError(t, text.ParseJSON([]byte("{"+fields+"}"), &document))
	require.NoError(t, json.Unmarshal([]byte(
		`{"name": "n", "version": "1.0.0", "description": "d", "author": {"name": "a"}, "server": {"entry_point": "index.js"}}`), &base))
	manifest.Merge(document, base)
	composed, err := manifest.Compose(document, nil)
	require.NoError(t, err)
	return composed
}

type built struct {
	*action.Result
	bytes    []byte
	Warnings []string
}

func build(t testing.TB, fields string, content files, options Options) (built, error) {
	plan := new(tree.Plan)
	if _, given := content["index.js"]; !given {
		require.NoError(t, plan.Add("index.js", tree.Text(""), ""))
	}
	for path, text := range content {
		require.NoError(t, plan.Add(path, tree.Text(text).WithSum(tree.SumOf([]byte(text))), path))
	}
	options.Findings = cmp.Or(options.Findings, new(finding.List))
	result, err := Build(t.Context(), manifestWith(t, fields), plan, options)
	if err != nil {
		return built{}, errors.Join(err, options.Findings.Err())
	}
	archive, err := result.Artifact.File.Read(1 << 30)
	return built{result, archive, options.Findings.Warnings()}, errors.Join(err, options.Findings.Err())
}

func (b built) modes(t testing.TB) map[string]fs.FileMode {
	reader, err := zip.NewReader(bytes.NewReader(b.bytes), int64(len(b.bytes)))
	require.NoError(t, err)
	modes := map[string]fs.FileMode{}
	for _, member := range reader.File {
		modes[member.Name] = member.Mode()
	}
	return modes
}

type checkCase struct {
	fields  string
	files   files
	options Options
	fault   string
	warning string // with neither, the bundle must pass in silence
	finding string // the name that ends the line of the fault or warning
}

func runCases(t *testing.T, cases map[string]checkCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			result, err := build(t, c.fields, c.files, c.options)
			if c.finding != "" {
				assert.Regexp(t, regexp.QuoteMeta(c.fault+c.warning)+`.*\[`+c.finding+`\]`, fmt.Sprintln(err, strings.Join(result.Warnings, "\n")))
			}
			if c.fault != "" {
				require.ErrorContains(t, err, c.fault)
				return
			}
			require.NoError(t, err)
			if c.warning == "" {
				require.Empty(t, result.Warnings)
			}
			require.Contains(t, strings.Join(result.Warnings, "\n"), c.warning)
		})
	}
}

func TestEveryPathOfTheManifestMustShip(t *testing.T) {
	runCases(t, map[string]checkCase{
		"entry point":     {fields: `"server": {"entry_point": "main.js"}`, fault: "the entry point main.js is not in the bundle", finding: "entry-point-missing"},
		"outside":         {fields: `"server": {"entry_point": "../index.js"}`, fault: "must be a path inside the bundle"},
		"wrong prefix":    {fields: `"server": {"entry_point": "a.js"}`, files: files{"src/a.js": ""}, fault: "which has src/a.js; mend the path or strip_prefix"},
		"wrong case":      {fields: `"server": {"entry_point": "Index.js"}`, fault: "which has index.js"},
		"excluded":        {options: Options{Exclude: tree.Patterns{"*.js"}}, fault: "index.js is left out by exclude (*.js)"},
		"ignored":         {files: files{".mcpbignore": "*"}, options: Options{DefaultExcludes: true}, fault: "left out by .mcpbignore line 1 (*)"},
		"command":         {fields: config(`"command": "${__dirname}/run"`), fault: "the command run is not in the bundle", finding: "command-missing"},
		"unsplit command": {fields: config(`"command": "node index.js"`), fault: "move the rest to args"},
		"own command":     {fields: config(`"command": "/Users/me/bin/node"`), fault: "[command-in-home]"},
		"own script":      {fields: config(`"command": "node", "args": ["C:\\Users\\me\\a.js"]`), fault: "[command-in-home]"},
		"shared command":  {fields: config(`"command": "/home/linuxbrew/bin/node"`)},
		"environment":     {fields: config(`"command": "${__dirname}/v/bin/python"`), files: files{"v/bin/python": "", "v/pyvenv.cfg": ""}, fault: "[command-in-virtual-environment]"},
		"relative data":   {fields: config(`"args": ["c.json"]`), files: files{"c.json": ""}, warning: "[relative-path]"},
		"argument":        {fields: config(`"args": ["--config=${__dirname}${/}c.json"]`), fault: "names c.json, which is not in the bundle", finding: "argument-missing"},
		"one platform":    {fields: config(`"platform_overrides": {"win32": {"args": ["${__dirname}\\w.js"]}}`), fault: "names w.js"},
		"other platform":  {fields: linuxOnly + "," + config(`"platform_overrides": {"win32": {"args": ["${__dirname}/w.js"]}}`)},
		"relative script": {fields: config(`"command": "node", "args": ["main.js"]`), fault: "the argument main.js is not in the bundle"},
		"relative":        {fields: config(`"command": "node", "args": ["./index.js"]`), fault: "write ${__dirname}/index.js [relative-script]"},
		"after a cd":      {fields: config(`"command": "uv", "args": ["--directory", "${__dirname}", "run", "index.js"]`)},
		"shell script":    {fields: config(`"command": "sh", "args": ["-c", "cd ${__dirname} && node '${__dirname}/index.js' -v"]`)},
		"folders":         {fields: config(`"args": ["${__dirname}/a b"], "env": {"P": "${__dirname}/a b:${__dirname}"}`), files: files{"a b/c": ""}},
		"variable":        {fields: config(`"env": {"P": "${__dirname}/lib"}`), warning: "env.P names lib", finding: "env-path-missing"},
		"icon":            {fields: `"icon": "i.png"`, fault: "the icon i.png is not in the bundle", finding: "image-missing"},
		"icon type":       {fields: `"icon": "i.png"`, files: files{"i.png": "GIF89a"}, fault: "not a PNG"},
		"icon variable":   {fields: `"icon": "${__dirname}/i.png"`, fault: "without variables"},
		"good icon":       {fields: `"icon": "./i.png"`, files: files{"i.png": "\x89PNG\r\n\x1a\n"}},
		"icon address":    {fields: `"icon": "https://example.com/i.png"`, warning: "https://example.com/i.png is a URL", finding: "icon-is-url"},
		"icons":           {fields: `"icons": [{"src": "a.png", "size": "1x1"}]`, fault: "the icon a.png"},
		"screenshot":      {fields: `"screenshots": ["https://example.com/a.png", "b.png"]`, fault: "the screenshot b.png"},
		"locales":         {fields: `"localization": {"resources": "l/${locale}.json", "default_locale": "en"}`, fault: "no folder l", finding: "locales-missing"},
		"uv":              {fields: `"server": {"type": "uv"}`, fault: "pyproject.toml, which is not in the bundle"},
		"good uv":         {fields: `"server": {"type": "uv"}`, files: files{"pyproject.toml": ""}},
	})
}

func TestBinariesMustFitThePlatforms(t *testing.T) {
	runCases(t, map[string]checkCase{
		"undeclared": {fields: binaryServer, files: files{"bin/s": elf}, fault: "built for linux (x64), but the manifest lists no platforms and so promises darwin too"},
		"wrong":      {fields: binaryServer + "," + linuxOnly, files: files{"bin/s": machO}, fault: "built for darwin (arm64), but the manifest lists linux", finding: "command-wrong-platform"},
		"right":      {fields: binaryServer + "," + linuxOnly, files: files{"bin/s": elf}},
		"one for each": {
			fields:  `"server": {"entry_point": "bin/s", "mcp_config": {"platform_overrides": {"darwin": {"command": "${__dirname}/bin/mac"}}}}`,
			files:   files{"bin/s": elf, "bin/mac": machO, "bin/s.exe": pe},
			warning: "the command bin/mac is built for arm64 but not for x64", finding: "cpu-missing",
		},
		"started by another": {fields: `"server": {"entry_point": "bin/s", "mcp_config": {"command": "env"}},` + linuxOnly, files: files{"bin/s": pe}, fault: "the entry point bin/s is built for win32"},
		"script on Windows":  {fields: binaryServer, files: files{"bin/s": "#!/bin/sh\n"}, fault: "which Windows cannot start"},
		"no program":         {fields: binaryServer + "," + linuxOnly, files: files{"bin/s": "echo"}, warning: "bin/s is neither a binary nor a #! script", finding: "command-not-a-program"},
		"script with CRLF":   {fields: binaryServer + "," + linuxOnly, files: files{"bin/s": "#!/bin/sh\r\n"}, fault: "save it with LF"},
		"wheels":             {fields: pythonServer, files: files{"lib/a/_a.abi3.so": elf}, fault: `use the server type "uv"`},
		"wheels for each":    {fields: pythonServer, files: files{"l/_a.so": elf, "m/_a.so": machO, "i/_a.so": intel, "w/_a.pyd": pe}},
		"one Python":         {fields: pythonServer + "," + linuxOnly, files: files{"_a.cpython-312-x86_64-linux-gnu.so": elf}, warning: "one version of Python only", finding: "extension-one-python"},
		"add-on":             {files: files{"node_modules/a/a.node": machO}, fault: "a has add-ons, but none is built for linux or win32"},
		"fitting add-on":     {fields: linuxOnly, files: files{"a.node": elf}, warning: "1 native add-on, such as a.node", finding: "native-addon"},
		"pooled add-ons":     {files: files{"node_modules/a/a.node": elf, "node_modules/b/b.node": pe}, fault: "a has add-ons, but none is built for darwin or win32"},
		"one CPU's add-on":   {fields: `"compatibility": {"platforms": ["darwin"]}`, files: files{"node_modules/@s/a-darwin-arm64/a.node": machO}, warning: "on darwin, @s/a is built for arm64 but not for x64"},
		"optional add-on": {
			files:   files{"package.json": `{"optionalDependencies": {"a": "1"}}`, "node_modules/a/package.json": "{}", "node_modules/a/a.node": machO},
			warning: "[optional-addon-missing-platform]",
		},
		"add-on in a package for one platform": {
			files: files{
				"package.json": `{"dependencies": {"a": "1"}}`, "node_modules/a/package.json": `{"optionalDependencies": {"a-linux-x64": "1"}}`,
				"node_modules/a-linux-x64/package.json": "{}", "node_modules/a-linux-x64/a.node": elf,
			},
			fault: "[addon-missing-platform]",
		},
		"pooled wheels": {
			fields: pythonServer + `, "compatibility": {"platforms": ["linux", "win32"]}`, files: files{"lib/core/c.abi3.so": elf, "lib/other/helper.dll": pe},
			fault: "lib/core/c.abi3.so is built for linux (x64) and nothing of its package for win32", finding: "extension-wrong-platform",
		},
		"modules named by system": {
			fields: pythonServer + `, "compatibility": {"platforms": ["linux", "win32"]}`,
			files:  files{"l/p/__init__.py": "", "l/p/_linux.so": elf, "l/p.libs/z.so": elf, "w/p/__init__.py": "", "w/p/_windows.pyd": pe},
		},
		"helper": {files: files{"node_modules/a/helper.exe": pe}},
	})
}

func TestNamesMustFitEveryFileSystem(t *testing.T) {
	runCases(t, map[string]checkCase{
		"case":            {files: files{"a/README": "", "a/Readme": ""}, fault: `"a/README" and "a/Readme" differ only in case`},
		"form":            {files: files{"caf\u00e9": "", "cafe\u0301": ""}, fault: `"cafe\u0301" and "caf\u00e9"`},
		"file and folder": {files: files{"Lib": "", "lib/a/b": ""}, fault: `"Lib" and "lib/"`},
		"folders merge":   {files: files{"Lib/a": "", "lib/b": "", "console.js": "", "com10": "", "__proto__": ""}},
		"device":          {files: files{"a/b": "", "a/Aux.d/c": ""}, fault: `Windows cannot hold "a/Aux.d", since AUX names a device`},
		"character":       {files: files{"a/b?": ""}, fault: `it has '?' in it`},
		"last dot":        {files: files{"a./b": ""}, fault: "ends in a dot"},
		"long":            {files: files{strings.Repeat("é", 128): ""}, fault: "over 255 bytes"},
		"Linux only":      {fields: linuxOnly, files: files{"a": "", "A": "", "nul": "", "ab:c": ""}},
		"drive":           {fields: linuxOnly, files: files{"a:b": ""}, fault: "reads as a drive letter"},
		"environment":     {files: files{".venv/pyvenv.cfg": ""}, warning: ".venv/ is a virtual environment", finding: "virtual-environment"},
		"bytecode":        {files: files{"__pycache__/a.pyc": ""}, warning: "leave out __pycache__"},
	})
}

func TestSecretsAreRefused(t *testing.T) {
	runCases(t, map[string]checkCase{
		"content":       {files: files{"c.js": "\n" + token}, fault: "c.js holds a GitHub token on line 2; leave the file out, or list it in allow_secrets"},
		"large file":    {files: files{"c.js": strings.Repeat(" ", 1<<20-9) + token}, fault: "c.js holds a GitHub token"},
		"name":          {files: files{"prod.env": ""}, fault: "prod.env looks like an environment file"},
		"in manifest":   {fields: config(`"env": {"T": "` + token + `"}`), fault: "manifest.json holds a GitHub token"},
		"in an address": {files: files{"uv.toml": "\nindex-url = 'https://sam:" + "pw@packages.example'"}, fault: "uv.toml holds an address with a password on line 2"},
		"gzipped":       {files: files{"c.gz": testkit.Gzip(t, token)}, fault: "c.gz holds a GitHub token"},
		"cut short":     {files: files{"c.gz": testkit.Gzip(t, "some text")[:15]}, warning: "c.gz is damaged", finding: "secret-search-incomplete"},
		"allowed":       {files: files{"test/c.js": token}, options: Options{AllowSecrets: tree.Patterns{"test"}}},
	})
}

func TestADevelopersSettingsDoNotShip(t *testing.T) {
	for _, name := range []string{".mcp.json", ".claude/settings.local.json", "app/.cursor/mcp.json", ".vscode/launch.json", "CLAUDE.local.md", ".yarnrc.yml"} {
		content := files{name: "{}", ".claude/skills/a/SKILL.md": "", "settings.json": ""}
		_, err := build(t, "", content, Options{})
		assert.ErrorContains(t, err, "[developer-settings]", name)
		result, err := build(t, "", content, Options{DefaultExcludes: true})
		require.NoError(t, err)
		assert.NotContains(t, result.modes(t), name)
		assert.Len(t, result.modes(t), 4)
		_, err = build(t, "", files{"node_modules/a/" + name: "{}"}, Options{})
		assert.NoError(t, err, "that of a published package is public")
	}
}

func TestSettingsThatCannotReachTheServerAreRefused(t *testing.T) {
	option := func(fields string) string {
		return `"user_config": {"k": {"type": "string", "title": "t", "description": "d", ` + fields + `}},`
	}
	const env, override = `"env": {"K": "${user_config.k}"}`, `, "platform_overrides": {"win32": {"env": {"OTHER": `
	runCases(t, map[string]checkCase{
		"a list":      {fields: option(`"multiple": true`) + config(env), fault: "[list-stays-literal]"},
		"a default":   {fields: option(`"default": "a$$b"`) + config(env), fault: "[default-garbled]"},
		"an override": {fields: option(`"required": true`) + config(env+override+`"1"}}}`), fault: "[override-drops-setting]"},
		"renamed":     {fields: option(`"required": true`) + config(env+override+`"${user_config.k}"}}}`), warning: "[override-drops-env]"},
	})
}

func TestNodePackagesMustResolve(t *testing.T) {
	const needsB = `{"dependencies": {"b": "1"}}`
	pnpm := files{
		"node_modules/a/package.json":                        needsB,
		"node_modules/.pnpm/a@1/node_modules/a/package.json": needsB,
		"node_modules/.pnpm/a@1/node_modules/b/package.json": "{}",
	}
	runCases(t, map[string]checkCase{
		"pnpm":           {files: pnpm, fault: "node_modules/a/package.json would not find b; take the packages from the lock file, or install with `pnpm install --prod --config.node-linker=hoisted`"},
		"store left out": {files: pnpm, options: Options{Exclude: tree.Patterns{"node_modules/.pnpm"}}, fault: "shows a pnpm layout", finding: "pnpm-links"},
		"pnpm resolves":  {files: files{"node_modules/a/package.json": "{}", "node_modules/.pnpm/a@1/node_modules/a/package.json": "{}"}, warning: "packed more than once", finding: "pnpm-duplicates"},
		"hoisted":        {files: files{"node_modules/a/package.json": needsB, "node_modules/b/package.json": "{}", "node_modules/.pnpm/lock.yaml": ""}},
		"missing":        {files: files{"node_modules/@s/a/package.json": needsB}, fault: "node_modules/@s/a/package.json depends on b"},
		"not installed":  {files: files{"package.json": needsB, "index.js": "import b from 'b/x.js'"}, fault: "package.json depends on b"},
		"imported further in": {
			files:   files{"package.json": needsB, "index.js": "require('./app')", "app.js": "require('b')", "node_modules/b/package.json": "{}", ".mcpbignore": "node_modules/"},
			options: Options{DefaultExcludes: true}, fault: "depends on b, which is left out by .mcpbignore line 1 (node_modules/); keep it in [missing-dependency]",
		},
		"optional":        {files: files{"package.json": `{"dependencies": {"b": "1"}, "optionalDependencies": {"b": "1"}}`, "index.js": "require('b')"}},
		"only talked of":  {files: files{"package.json": needsB, "index.js": `/** @type {import("b")} */ x.code = 'require("b")'`, "test.js": "require('b')"}},
		"for development": {files: files{"package.json": `{"devDependencies": {"b": "1"}}`, "index.js": "f = () => import('b')"}, warning: "[dev-dependency-imported]"},
		"bundled in":      {files: files{"package.json": needsB}},
		"ignore line":     {files: files{".mcpbignore": "src/", "node_modules/a/src/a.js": ""}, options: Options{DefaultExcludes: true}, warning: "line 1 (src/) also leaves out 1 path of dependencies", finding: "mcpbignore-hits-dependency"},
		"anchored line":   {files: files{".mcpbignore": "/src/", "src/a": "", "node_modules/a/src/a.js": ""}, options: Options{DefaultExcludes: true}},
		"unused exclude":  {files: files{"a/b.log": ""}, options: Options{Exclude: tree.Patterns{"*.log"}}, warning: `exclude has "*.log", which matches no file`, finding: "exclude-unused"},
		"used excludes":   {files: files{"a/b.log": ""}, options: Options{Exclude: tree.Patterns{"a", "**/*.log"}}},
		"unused ignore":   {files: files{".mcpbignore": ""}, warning: "set default_excludes", finding: "mcpbignore-not-applied"},
	})
}

func TestWhatTheServerImportsMustShip(t *testing.T) {
	const module, node18 = `{"type": "module", "name": "self", "devDependencies": {"dev": "1"}}`, `"compatibility": {"runtimes": {"node": ">=18"}}`
	runCases(t, map[string]checkCase{
		"at every start":    {files: files{"index.js": "require('./a')", "a.js": "\nconst pad = require('left-pad')"}, fault: "a.js:2 imports left-pad, which is neither"},
		"for development":   {files: files{"package.json": module, "index.js": "import 'dev'"}, fault: "move it to dependencies [import-missing]"},
		"a file":            {files: files{"package.json": module, "index.js": "import './lib/a.js'"}, fault: "imports ./lib/a.js, which is not in the bundle"},
		"in a tool":         {files: files{"index.js": "serve(() => require('left-pad')(1))"}, warning: "index.js:1 imports left-pad, which is neither"},
		"from a lazy file":  {files: files{"package.json": module, "index.js": "f = () => import('./a.js')", "a.js": "import 'b'"}, warning: "[import-not-shipped]"},
		"caught":            {files: files{"index.js": "try { require('bufferutil') } catch {}"}},
		"built in and own":  {files: files{"package.json": module, "index.js": "import 'fs'; import 'node:test'; import 'self/a'; import '#a'"}},
		"no type":           {fields: node18, files: files{"index.js": "import 'fs'"}, warning: "the manifest promises Node >=18", finding: "module-type-missing"},
		"a Node that tells": {fields: `"compatibility": {"runtimes": {"node": "^20.19 || >=22.12"}}`, files: files{"index.js": "import 'fs'"}},
		"the wrong type":    {files: files{"package.json": `{"type": "commonjs"}`, "index.js": "import 'fs'"}, fault: "[module-type-wrong]"},
	})
}

func TestUVMustBeAbleToBuildTheProject(t *testing.T) {
	const uv, project = `"server": {"type": "uv"}`, "[project]\nname = 'n'\nreadme = 'README.md'\n"
	const built = project + "license = {file = 'LICENSE'}\n[build-system]\nrequires = ['hatchling']"
	runCases(t, map[string]checkCase{
		"README": {
			fields: uv, files: files{"pyproject.toml": built, "README.md": "", "LICENSE": "", ".mcpbignore": "*.md"}, options: Options{DefaultExcludes: true},
			fault: "names README.md, which is left out by .mcpbignore line 1 (*.md)",
		},
		"license":     {fields: uv, files: files{"pyproject.toml": built, "README.md": ""}, fault: "names LICENSE", finding: "project-file-missing"},
		"whole":       {fields: uv, files: files{"pyproject.toml": built, "README.md": "", "LICENSE": ""}},
		"packages":    {fields: uv, files: files{"pyproject.toml": project, "server/lib/a.py": ""}, warning: "leave out server/lib/", finding: "uv-with-packages"},
		"never built": {fields: uv, files: files{"pyproject.toml": project}},
		"wrong type":  {fields: `"server": {"type": "python", "mcp_config": {"command": "uv"}}`, warning: "[python-type-with-uv]"},
	})
}

func TestNothingIsLeftOutUnaskedOrUnnamed(t *testing.T) {
	content := files{
		"package.json":                                   `{"dependencies": {"run": "1"}, "devDependencies": {"dev": "1", "both": "1", "used": "1"}}`,
		"index.js":                                       "require('used')",
		"node_modules/used/package.json":                 "{}",
		"node_modules/run/package.json":                  `{"peerDependencies": {"both": "1"}}`,
		"node_modules/run/big.js":                        strings.Repeat("x", 100) + elf + token[4:] + machO,
		"node_modules/both/package.json":                 "{}",
		"node_modules/dev/package.json":                  `{"dependencies": {"@s/deep": "1", "kept": "1"}}`,
		"node_modules/dev/node_modules/own/package.json": `{"dependencies": {"@s/deep": "1"}}`,
		"node_modules/@s/deep/package.json":              "{}",
		"node_modules/unasked/package.json":              `{"dependencies": {"kept": "1"}}`,
		"node_modules/kept/package.json":                 "{}",
		"node_modules/a.map/index.js":                    "",
		"index.js.map":                                   "",
		"notes.txt":                                      "",
	}
	all, err := build(t, "", content, Options{})
	require.NoError(t, err)
	assert.Len(t, all.modes(t), len(content)+1)
	assert.Regexp(t, `only devDependencies lead to 2 packed packages.*\[dev-dependencies-packed\]`, all.Warnings[0])

	some, err := build(t, "", content, Options{DefaultExcludes: true, PruneDevDependencies: true, Exclude: tree.Patterns{"*.txt"}})
	require.NoError(t, err)
	assert.Len(t, some.modes(t), len(content)+1-5)
	report := some.Report().(*Report)
	assert.Empty(t, report.Warnings)
	assert.Equal(t, []LeftOut{
		{"exclude (*.txt)", []string{"notes.txt"}},
		{"the built-in pattern *.map", []string{"index.js.map"}},
		{"the pruning of devDependencies", []string{"node_modules/@s/deep/", "node_modules/dev/"}},
	}, report.LeftOut)
	assert.Equal(t, "node_modules/run", report.Packages[0].Path)
	assert.Equal(t, 2, report.Packages[0].Files)

	byCommand, err := build(t, "", content, Options{PruneDevDependencies: true, commandLine: true})
	require.NoError(t, err)
	assert.Regexp(t, `left out 2 packages .*\[dev-dependencies-pruned\]`, byCommand.Warnings)
}

func TestTheCommandIsExecutableWhateverItHolds(t *testing.T) {
	result, err := build(t, binaryServer, files{"bin/s": "text", "tool": "", "script": "#!/bin/sh"}, Options{Executables: tree.Patterns{"tool", "typo"}})
	require.NoError(t, err)
	assert.Equal(t, map[string]fs.FileMode{"bin/s": 0o755, "tool": 0o755, "script": 0o755, "index.js": 0o644, "manifest.json": 0o644}, result.modes(t))
	assert.Contains(t, result.Warnings, `executables has "typo", which matches no file of the bundle [executable-unused]`)
}

func TestAReusedMemberIsJudgedLikeAFreshOne(t *testing.T) {
	content := files{"c.js": token, "bin/s": elf, "a.node": elf, "__pycache__/a.pyc": ""}
	allowed := Options{AllowSecrets: tree.Patterns{"c.js"}}
	first, err := build(t, binaryServer+","+linuxOnly, content, allowed)
	require.NoError(t, err)
	previous := &action.Previous{Artifact: filepath.Join(t.TempDir(), "old.mcpb"), Notes: first.Notes()}
	require.NoError(t, os.WriteFile(previous.Artifact, first.bytes, 0o600))
	allowed.Previous = func() *action.Previous { return previous }

	second, err := build(t, binaryServer+","+linuxOnly, content, allowed)
	require.NoError(t, err)
	assert.Equal(t, first.bytes, second.bytes)
	assert.Equal(t, first.Warnings, second.Warnings)
	assert.Equal(t, first.Report(), second.Report())

	content["nul"] = ""
	_, err = build(t, binaryServer, content, Options{Previous: allowed.Previous})
	for _, fault := range []string{"c.js holds a GitHub token", "bin/s is built for linux", "NUL names a device"} {
		assert.ErrorContains(t, err, fault)
	}
}

func TestAFileThatChangedSinceItWasHashedIsRefused(t *testing.T) {
	for _, changed := range []string{"a.txt", "index.js", "package.json", ".mcpbignore", "i.png"} {
		plan := new(tree.Plan)
		for path, content := range (files{"a.txt": "", "index.js": "", "package.json": "{}", ".mcpbignore": "", "i.png": "\x89PNG\r\n\x1a\n"}) {
			sum := tree.SumOf([]byte(content))
			if path == changed {
				content += " "
			}
			require.NoError(t, plan.Add(path, tree.Text(content).WithSum(sum), path))
		}
		result, err := Build(t.Context(), manifestWith(t, `"icon": "i.png"`), plan, Options{DefaultExcludes: true, Findings: new(finding.List)})
		if changed == "a.txt" {
			require.NoError(t, err)
			_, err = result.Artifact.List()
		}
		assert.ErrorContains(t, err, changed+" changed while")
	}
}

func TestPruningKeepsWhatTheServerImportsAtAnyDepth(t *testing.T) {
	for name, content := range map[string]files{
		"another file":   {"index.js": "require('./lib/a.js')", "lib/a.js": "export * from '../b'", "b/index.js": "await import(`p/sub`)"},
		"a worker":       {"index.js": "new Worker(new URL('w.js', import.meta.url))", "w.js": "require('p')"},
		"a plugin":       {"index.js": "pino({transport: {target: 'p'}})"},
		"a folder":       {"index.js": "for (const f of names) require('./tools/' + f)", "tools/a.js": "require('p')"},
		"a large script": {"index.js": strings.Repeat("x();\n", 100_000) + "__require('p')"},
		"a package": {
			"index.js": "import 'q/x'", "node_modules/q/package.json": `{"exports": {"./*": {"import": "./esm/*.js"}}}`, "node_modules/q/esm/x.js": "import 'p'",
		},
	} {
		content["package.json"] = `{"devDependencies": {"p": "1", "unused": "1"}}`
		content["node_modules/p/package.json"], content["node_modules/unused/package.json"] = "{}", "{}"
		result, err := build(t, "", content, Options{PruneDevDependencies: true})
		require.NoError(t, err, name)
		assert.Contains(t, result.modes(t), "node_modules/p/package.json", name)
		assert.NotContains(t, result.modes(t), "node_modules/unused/package.json", name)
	}
}

func TestWhatAProjectDeclaresIsHeldToTheBundle(t *testing.T) {
	const python, project = `"server": {"entry_point": "m.py"}`, "[project]\nname = 'n'\nversion = '1.0'\ndependencies = ['Some-Lib>=1']"
	runCases(t, map[string]checkCase{
		"drift":         {files: files{"package.json": `{"version": "1.0.7"}`}, warning: "has the version 1.0.0, but package.json has 1.0.7", finding: "version-drift"},
		"given":         {files: files{"package.json": `{"version": "1.0.7"}`}, options: Options{Version: "1.0.7"}},
		"given wrongly": {options: Options{Version: "1.0"}, fault: "[version-not-semantic]"},
		"Python drift":  {files: files{"pyproject.toml": "[project]\nversion = '1.0rc1'"}, warning: "pyproject.toml has 1.0.0-rc.1"},
		"requirement":   {fields: python, files: files{"pyproject.toml": project, "m.py": "import some_lib"}, fault: "depends on some_lib and m.py imports it"},
		"installed":     {fields: python, files: files{"pyproject.toml": project, "m.py": "import some_lib", "lib/some_lib/__init__.py": ""}},
		"range":         {fields: `"compatibility": {"runtimes": {"python": ">=3.10,<3.15"}}`, warning: `write ">=3.10 <3.15" [range-not-semver]`},
		"unused entry":  {fields: `"server": {"entry_point": "dist/cli.js", "mcp_config": {"command": "npx", "args": ["-y", "x"]}}`, warning: "[entry-point-unused]"},
		"screenshots":   {fields: `"screenshots": ["shots/"]`, files: files{"shots/a.png": ""}, warning: "[screenshot-is-folder]"},
	})
}

func TestWhatAWorkingFolderCollectsIsNamedOrLeftOut(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("ab", 32) + "\nsize 12345\n"
	runCases(t, map[string]checkCase{
		"git":          {files: files{".git/config": ""}, fault: ".git belongs to version control"},
		"a submodule":  {files: files{"sub/.git": ""}, fault: "sub/.git belongs to version control"},
		"by default":   {files: files{".git/config": "", "a/.hg/b": "", "node_modules/.package-lock.json": ""}, options: Options{DefaultExcludes: true}},
		"npm's state":  {files: files{"node_modules/.package-lock.json": ""}, warning: "[installer-leftover]"},
		"pip's script": {files: files{"lib/bin/x": "#!/opt/python3\nsys.argv[0] = re.sub()"}, warning: "lib/bin/ has scripts that pip wrote"},
		"own script":   {files: files{"bin/x": "#!/bin/sh\n"}},
		"uv": {
			fields: `"server": {"type": "uv"}`, files: files{"pyproject.toml": "", ".venv/pyvenv.cfg": ""},
			warning: "leave it out (add it to `exclude`), since the host makes its own",
		},
		"pointer":          {files: files{"model.bin": pointer}, fault: "model.bin is a Git LFS pointer"},
		"excluded pointer": {files: files{"model.bin": pointer}, options: Options{Exclude: tree.Patterns{"*.bin"}}},
		"a bundle":         {files: files{"last.mcpb": ""}, fault: "last.mcpb is a bundle"},
		"an output":        {files: files{"dist/SHA256SUMS": "00  b.report.json\n"}, fault: "[output-as-input]"},
	})
}

func TestAFileOver512MiBIsWarnedOf(t *testing.T) {
	plan, findings := new(tree.Plan), new(finding.List)
	require.NoError(t, plan.Add("index.js", tree.Text(""), ""))
	model := filepath.Join(t.TempDir(), "model.bin")
	require.NoError(t, os.WriteFile(model, nil, 0o600))
	require.NoError(t, os.Truncate(model, 512<<20+1))
	require.NoError(t, plan.Add("model.bin", tree.File(model), ""))
	result, err := Build(t.Context(), manifestWith(t, ""), plan, Options{Findings: findings})
	require.NoError(t, err)
	require.NoError(t, result.Artifact.File.Copy(io.Discard))
	assert.Regexp(t, `model.bin is over 512 MiB.*\[member-too-large\]`, findings.Warnings())
}
