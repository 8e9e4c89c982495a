package script

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyCodeImports(t *testing.T) {
	for source, want := range map[string]string{
		`import a, {b} from"a";import'b';export * from "c"; await import ( "d" )`:            "a b c d",
		`require("a"); __require('b'); require.resolve("c"); import.meta.resolve("d")`:       "a b c d",
		"#!/usr/bin/env node's\r\nrequire('a')":                                              "a",
		`// require("x")` + "\n" + `/* import("x") */ s = 'require("x")' + "\"require('x')"`: "",
		"`require('x') ${ {k: require('a')} } import 'x'`; require(`b`)":                     "a b",
		`s.replace(/["'/]/g, ""); n = a / b; require("a"); m = c / d`:                        "a",
		`Array.from("x"); Promise.resolve("x"); x = {from: "x"}`:                             "",
	} {
		found := Scan([]byte(source))
		assert.Equal(t, want, strings.Join(found.Imports, " "), source)
		assert.False(t, found.Computed, source)
	}
	for _, source := range []string{"require(name)", `import("./a/" + b)`, "import(`./a/${b}.js`)"} {
		assert.Equal(t, References{Computed: true}, References{Imports: Scan([]byte(source)).Imports, Computed: Scan([]byte(source)).Computed}, source)
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{"'\\", "`${", "/*", "x = /[", "}`"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		for _, imported := range Scan(source).Imports {
			assert.Contains(t, string(source), imported)
		}
	})
}
