package manifest

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

const minimal = `{"manifest_version": "0.3", "name": "n", "version": "1.0.0", "description": "d", "author": {"name": "a"},
"server": {"type": "node", "entry_point": "i.js", "mcp_config": {"command": "node"}}}`

func decode(t testing.TB, encoded string) (document map[string]any) {
	require.NoError(t, text.ParseJSON([]byte(encoded), &document))
	return document
}

// with is the minimal manifest with these fields laid over it.
func with(t testing.TB, fields string) []byte {
	document := decode(t, "{"+fields+"}")
	Merge(document, decode(t, minimal))
	encoded, err := json.Marshal(document)
	require.NoError(t, err)
	return encoded
}

func config(fields string) string { return `"server": {"mcp_config": {` + fields + `}}` }

func option(fields string) string {
	return `"user_config": {"k": {"title": "t", "description": "d", ` + fields + `}}`
}

func check(t testing.TB, fields string) ([]string, error) {
	m, err := Parse(with(t, fields))
	if err != nil {
		return nil, err
	}
	var list finding.List
	m.Check(&list)
	return list.Warnings(), errors.Join(list.Faults(), list.Err())
}

func TestFaults(t *testing.T) {
	for fields, fault := range map[string]string{
		`"custom": 1`:                                                  `"custom" is not a manifest field, and hosts refuse it; mend the name, or move custom data to "_meta"`,
		`"Name": "x"`:                                                  `"Name" is not a manifest field`,
		`"compatibility": {"other": "1"}`:                              "compatibility.other is not a manifest field",
		`"manifest_version": 0.3`:                                      "manifest_version must be a string, not 0.3",
		`"manifest_version": "0.5"`:                                    `"0.5" is not one of 0.1, 0.2, 0.3, 0.4; "0.1" fits`,
		`"dxt_version": "0.2"`:                                         "disagree",
		`"manifest_version": "0.1", "privacy_policies": []`:            `privacy_policies is not part of manifest_version "0.1"; raise that to "0.2"`,
		`"manifest_version": "0.2", "_meta": {}`:                       `raise that to "0.3"`,
		`"server": {"type": "uv"}`:                                     `raise that to "0.4"`,
		`"repository": "https://example.com"`:                          "repository must be an object with type, url",
		`"homepage": "example.com"`:                                    "homepage must be a URL",
		`"author": {"email": "a@b"}`:                                   "author.email must be an email address",
		`"icon": null`:                                                 "icon must be a string, not null",
		`"tools": [{}]`:                                                "tools[0].name is missing",
		`"tools": [{"name": "a"}, {"name": "a"}]`:                      `"a" is empty or repeated`,
		`"name": " "`:                                                  "name is empty",
		`"version": "banana"`:                                          `"banana" is not a semantic version`,
		`"version": "1.0"`:                                             "[version-not-semantic]",
		`"version": "2024.03.31.01"`:                                   "[version-not-semantic]",
		`"prompts": [{"name": "p", "text": "${arguments.x}"}]`:         `add "x" to its arguments`,
		config(`"args": ["${__dirnam}/i.js"]`):                         "mcp_config.args uses ${__dirnam}, which no host defines",
		config(`"args": ["${__dirname/i.js"]`):                         "never closed",
		config(`"env": {"A": "${user_config.k}"}`):                     `mcp_config.env.A uses ${user_config.k}, but user_config has no "k"`,
		config(`"platform_overrides": {"windows": {}}`):                "platform_overrides.windows would never apply",
		config(`"platform_overrides": {"win32": {"command": "${X}"}}`): "platform_overrides.win32.command uses ${X}",
		option(`"type": "number", "default": "5"`):                     "is not a number [default-does-not-fit]",
		option(`"type": "number", "min": 2, "max": 1`):                 "min 2 above max 1",
		option(`"type": "number", "min": 2, "default": 1`):             "is outside min and max",
		option(`"type": "string", "default": ["a"]`):                   "set `multiple`",
		option(`"type": "file", "default": "${TEMP}"`):                 "uses ${TEMP}, which no host defines [variable-undefined]",
	} {
		_, err := check(t, fields)
		assert.ErrorContains(t, err, fault, fields)
	}
}

func TestEachSubstitutionTrapIsWarnedOf(t *testing.T) {
	inEnv, whole := ", "+config(`"env": {"A": "${user_config.k}"}`), ", "+config(`"args": ["${user_config.k}"]`)
	for fields, warning := range map[string]string{
		config(`"env": {"A": "1"}, "platform_overrides": {"win32": {"env": {"B": "2"}}}`):                             "replaces the whole env, so A is unset",
		option(`"type": "string", "required": true, "default": "x"`):                                                  `does not start on its default.*\[required-with-default\]`,
		option(`"type": "string"`) + inEnv:                                                                            `as that literal text when left unset.*\[setting-stays-literal\]`,
		option(`"type": "string", "default": ""`) + whole:                                                             "stays literal as a whole argument",
		option(`"type": "directory", "default": "${HOME}/x"`):                                                         `pass on unexpanded.*\[default-has-variable\]`,
		config(`"command": "python"`):                                                                                 `the server type "uv".*\[command-bare-python\]`,
		`"user_config": {"k": {"type": "string", "title": "Password", "description": "d", "required": true}}` + inEnv: `hosts garble a value.*\[setting-garbled\]`,

		`"version": "1.0.0-rc.1+7"`:                                          "",
		option(`"type": "string", "default": ""`) + inEnv:                    "",
		option(`"type": "string", "required": true`) + inEnv:                 "",
		option(`"type": "file", "required": true, "multiple": true`) + whole: "",
		config(`"args": ["${HOME}${/}a${pathSeparator}", "$PATH"]`):          "",
	} {
		warnings, err := check(t, fields)
		require.NoError(t, err, fields)
		if warning == "" {
			assert.Empty(t, warnings, fields)
		} else if assert.Len(t, warnings, 1, fields) {
			assert.Regexp(t, warning, warnings[0])
		}
	}
}

func TestAManifestShipsTheSameHoweverItWasSaved(t *testing.T) {
	crlf := strings.ReplaceAll(minimal, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	for _, saved := range []string{minimal, "\ufeff" + crlf, wide} {
		m, err := Parse([]byte(saved))
		require.NoError(t, err)
		assert.Equal(t, minimal, string(m.Text))
	}
}

func TestComposeFillsInTheLowestVersionAndTheCommand(t *testing.T) {
	for _, c := range []struct{ fields, format, words string }{
		{`"server": {"entry_point": "a.mjs", "mcp_config": {"args": ["-v"]}}`, "0.1", "node ${__dirname}/a.mjs -v"},
		{`"server": {"entry_point": "a.py"}, "privacy_policies": []`, "0.2", "python3 ${__dirname}/a.py"},
		{`"server": {"entry_point": "bin/a"}, "_meta": {}`, "0.3", "${__dirname}/bin/a"},
		{`"server": {"entry_point": "a.py", "type": "uv"}`, "0.4", "uv run --directory ${__dirname} ${__dirname}/a.py"},
		{`"server": {"entry_point": "a.js", "mcp_config": {"command": "bun"}}, "manifest_version": "0.3"`, "0.3", "bun"},
	} {
		composed, err := Compose(decode(t, `{"name": "n", "version": "1.0.0", "description": "d", "author": {"name": "a"}, `+c.fields+"}"), nil)
		require.NoError(t, err)
		m, err := Parse(composed)
		require.NoError(t, err)
		launch := m.LaunchOn(Linux)
		assert.Equal(t, c.format, m.Format)
		assert.Equal(t, c.words, strings.Join(append([]string{launch.Command}, launch.Args...), " "))
	}
}

func TestComposeHasOneSpelling(t *testing.T) {
	composed, err := Compose(decode(t, `{"user_config": {"a": {"max": 1e+06, "min": 1.0}, "z": {}}, "name": "\u003c\"é"}`), []string{"z", "a"})
	require.NoError(t, err)
	assert.Equal(t, `{"manifest_version":"0.1","name":"<\"é","user_config":{"z":{},"a":{"min":1,"max":1000000}}}`,
		strings.Join(strings.Fields(string(composed)), ""))
}

func TestExpand(t *testing.T) {
	m, err := Parse(with(t, `"user_config": {
		"many": {"type": "file", "title": "t", "description": "d", "multiple": true, "required": true},
		"n": {"type": "number", "title": "t", "description": "d", "default": 1000000},
		"empty": {"type": "string", "title": "t", "description": "d", "default": ""},
		"unset": {"type": "string", "title": "t", "description": "d"}},`+config(`"env": {"GONE": "1"},
		"args": ["${user_config.many}", "x${user_config.many}", "-n${user_config.n}", "${user_config.empty}", "${user_config.unset}"],
		"platform_overrides": {"linux": {"env": {"E": "${user_config.empty}${HOME}"}}}`)))
	require.NoError(t, err)
	expand := func(settings map[string][]string) (Launch, error) {
		return m.Expand(m.LaunchOn(Linux), map[string]string{"HOME": "/h"}, settings)
	}
	for _, many := range [][]string{{"a", "${HOME}"}, {`["a", "${HOME}"]`}} {
		launch, err := expand(map[string][]string{"many": many})
		require.NoError(t, err)
		assert.Equal(t, Launch{
			Command: "node", Env: map[string]string{"E": "/h"},
			Args: []string{"a", "/h", "x${user_config.many}", "-n1000000", "${user_config.empty}", "${user_config.unset}"},
		}, launch)
	}
	_, err = expand(map[string][]string{"typo": {"1"}, "n": {"1", "2"}})
	for _, fault := range []string{`no user_config "typo"`, `"many" is required`, `"n" takes one value`} {
		assert.ErrorContains(t, err, fault)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(with(f, option(`"type": "string", "default": ["${HOME}"], "multiple": true`)+", "+config(`"args": ["${user_config.k}"]`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			return
		}
		m.Check(new(finding.List))
		_, _ = m.Expand(m.LaunchOn(Linux), nil, nil)
		again, err := Parse(m.Text)
		require.NoError(t, err)
		require.Equal(t, m.Server, again.Server)
	})
}
