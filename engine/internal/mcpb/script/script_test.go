package script

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func scanOne(name, source string) References { return Scan([]File{{name, []byte(source)}}, "")[0] }

func TestOnlyCodeImports(t *testing.T) {
	// A ! marks an import that is certain, and a ? one whose failure is caught.
	for source, want := range map[string]string{
		`import a, {b} from"a";import'b';export * from "c"; await import ( "d" )`:            "a! b! c! d",
		`require("a"); __require('b'); require.resolve("c"); import.meta.resolve("d")`:       "a! b c d",
		"#!/usr/bin/env node's\r\nconst { a } = require('a')\u2028\rx = () => require('b')":  "a! b",
		`// require("x")` + "\n" + `/* import("x") */ s = 'require("x")' + "\"require('x')"`: "",
		"`require('x') ${ {k: require('a')} } import 'x'`; require(`b`)":                     "a b",
		`if (x) /"/.test(s); n = a / b; require("a"); m = c / d`:                             "a",
		`Array.from("x"); Promise.resolve("x"); x = {from: "x"}`:                             "",
		"\ufeffimport 'fs'; import 'node:sqlite'; import 'fs/promises'; import 'é'":          "é!",
		"try {\nrequire('a')\n} catch {}\nimport('b').catch(() => {})":                       "a? b?",
		"const require = createRequire(import.meta.url);\nconst a = require('a')":            "a!",
	} {
		found := scanOne("a.js", source)
		var names []string
		for _, imported := range found.Imports {
			assert.Equal(t, imported.Specifier, source[imported.Start+1:imported.End-1])
			names = append(names, imported.Specifier+map[bool]string{true: "!"}[imported.Certain]+map[bool]string{true: "?"}[imported.Handled])
		}
		assert.Equal(t, want, strings.Join(names, " "), source)
		assert.False(t, found.Computed, source)
	}
	for _, source := range []string{"require(name)", `import("./a/" + b)`, "import(`./a/${b}.js`)", "import(`../../${b}`)", "try { import(a) } catch {}"} {
		assert.Equal(t, References{Computed: true}, scanOne("a.js", source), source)
	}
	assert.Empty(t, scanOne("a.ts", `import { T } from "a"; import type U from "b"; let t: T<U>`).Imports)
}

func TestLargeFilesKeepTheirOwnImports(t *testing.T) {
	var files []File
	names := []string{"a", "b", "c", "d", "e"}
	for _, name := range names {
		files = append(files, File{name + ".js", []byte("import '" + name + "' //" + strings.Repeat(" ", 1<<20))})
	}
	var imported []string
	for _, found := range Scan(files, "") {
		imported = append(imported, found.Imports[0].Specifier)
	}
	assert.Equal(t, names, imported)
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{"'\\", "import 'a'\r`${", "require('a') /*", "x = /[", "\xff\nimport 'a'"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		for _, imported := range scanOne("a.js", string(source)).Imports {
			assert.LessOrEqual(t, imported.End, len(source))
		}
	})
}

func TestASurveyFindsTheSameImportsAsAScan(t *testing.T) {
	source := `import "./a.js"; import b from "b"; import "fs"; export * from "../c.json" with {type: "json"}; import("./a.js")`
	found := Survey([]File{{"a.js", []byte(source)}})[0]
	assert.True(t, found.IsModule)
	assert.Equal(t, []Import{
		{Specifier: "./a.js", IsStatement: true, Certain: true},
		{Specifier: "../c.json", IsStatement: true, Certain: true, HasAttributes: true},
		{Specifier: "b", Line: 1, Start: 31, End: 34, IsStatement: true, Certain: true},
		{Specifier: "./a.js", Line: 1, Start: 103, End: 111},
	}, found.Imports)
}
