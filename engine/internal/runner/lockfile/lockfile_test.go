package lockfile_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/lockfile"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// version1 is a released format: it must stay readable as it is.
const version1 = `{
  "format_version": 1,
  "digests": {
    "//a:b": "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
  }
}
`

func read(t *testing.T, content string) (*lockfile.File, string, error) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"x.lock": content})
	file, err := lockfile.Read(filepath.Join(dir, "x.lock"))
	return file, dir, err
}

func TestVersion1RoundTrips(t *testing.T) {
	for _, saved := range []string{version1, "\ufeff" + strings.ReplaceAll(version1, "\n", "\r\n")} {
		file, dir, err := read(t, saved)
		require.NoError(t, err)
		assert.NoError(t, file.Check("//a:b", tree.SumOf(nil)))
		assert.ErrorContains(t, file.Check("//a:b", tree.SumOf([]byte("x"))), "x.lock pins sha256:e3b0")
		assert.ErrorContains(t, file.Check("//a:c", tree.SumOf(nil)), "has no digest")
		require.NoError(t, lockfile.Update(t.Context(), filepath.Join(dir, "x.lock"), func(map[string]string) {}))
		assert.Equal(t, version1, testkit.ReadFile(t, dir, "x.lock"))
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for content, message := range map[string]string{
		`{"format_version": 2, "pins": []}`:                 "format version 2",
		`{"lockfileVersion": 3}`:                            "not ours",
		"<<<<<<< HEAD\n" + version1:                         "line 1: invalid JSON",
		`{"format_version": 1, "digests": {"//a:b": "42"}}`: `//a:b: "42" is not a SHA-256`,
	} {
		_, _, err := read(t, content)
		assert.ErrorContains(t, err, message)
	}
}
