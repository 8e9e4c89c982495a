package label

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// FuzzParse checks that a label reads back as itself, and never leads out of the repository.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a", ":a/b", "//a/b", "//:a", "@r", "@@r//a:b", "//a:../b", "//a/..:b", "a:b", "//", "@", ":@a", "."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l, err := Scope{Package: "here"}.Parse(text)
		if err != nil || l.Repo != "" {
			return
		}
		again, err := Scope{}.Parse(l.String())
		require.NoError(t, err)
		assert.Equal(t, l, again)
		assert.True(t, filepath.IsLocal(l.Path()), l.Path())
	})
}
