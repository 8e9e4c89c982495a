package ignore

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMatch(t *testing.T) {
	rules, err := Parse([]byte("\ufeff# notes\r\n\r\n  src/  \r\n/top\r\n!keep.log\r\ndocs/**\r\n**/a/*.txt\r\n{x,y}\r\n[\r\n"))
	require.NoError(t, err)
	for path, want := range map[string]string{
		"a/b/src/":                          ".mcpbignore line 3 (src/)",
		"src":                               "",
		"TOP":                               ".mcpbignore line 4 (/top)",
		"a/top":                             "",
		"a/debug.LOG":                       "the built-in pattern *.log",
		"a/keep.log":                        "",
		"docs/":                             "",
		"docs/x":                            ".mcpbignore line 6 (docs/**)",
		"a/b.txt":                           ".mcpbignore line 7 (**/a/*.txt)",
		"x":                                 "",
		"{x,y}":                             ".mcpbignore line 8 ({x,y})",
		".env.local":                        "the built-in pattern .env*",
		"node_modules/.bin/":                "the built-in pattern node_modules/.bin",
		"a/node_modules/.bin/":              "",
		"index.js.map":                      "the built-in pattern *.map",
		"node_modules/array.prototype.map/": "",
	} {
		got := ""
		if rule := rules.Match(strings.CutSuffix(path, "/")); rule != nil {
			got = rule.String()
		}
		assert.Equal(t, want, got, path)
	}
}

func TestALineHoldsHoweverItWasSaved(t *testing.T) {
	for _, file := range []string{"# notes\rcaf\u00e9.txt\r", "# notes\ncafe\u0301.txt", "#\r\ncaf?.txt"} {
		rules, err := Parse([]byte(file))
		require.NoError(t, err)
		for _, path := range []string{"caf\u00e9.txt", "cafe\u0301.txt"} {
			require.NotNil(t, rules.Match(path, false), "%+q in %+q", path, file)
			assert.Equal(t, 2, rules.Match(path, false).Line)
		}
	}
}

func FuzzTheLastLineDecides(f *testing.F) {
	f.Add([]byte("a/**/[b-c]*\n!\\#x\n/"), "a/b")
	f.Fuzz(func(t *testing.T, file []byte, path string) {
		if rules, err := Parse(file); err == nil {
			rules.Match(path, true)
			require.Nil(t, append(rules, compile("!*", 1)).Match(path, false))
		}
	})
}
