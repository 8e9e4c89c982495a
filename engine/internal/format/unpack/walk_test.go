package unpack

import (
	"archive/zip"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func unpacked(t *testing.T, content string) (map[string]string, bool) {
	pieces := map[string]string{}
	whole, err := Walk(tree.Text(content), func(name string, copyTo func(io.Writer)) {
		var piece strings.Builder
		copyTo(&piece)
		pieces[name] = piece.String()
	})
	require.NoError(t, err)
	return pieces, whole
}

func TestWalkSeesWhatArchiveZipInflates(t *testing.T) {
	for _, name := range []string{"letter.docx", "letter.odt", "prices.ods", "prices.xlsx", "zip64.zip"} {
		content := testkit.ReadFile(t, filepath.Join("../../grader/view/testdata/real", name))
		archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
		require.NoError(t, err)
		want := map[string]string{}
		for _, member := range archive.File {
			if member.Method == zip.Deflate {
				inflated, err := fs.ReadFile(archive, member.Name)
				require.NoError(t, err)
				want["!/"+member.Name] = string(inflated)
			}
		}
		pieces, whole := unpacked(t, content)
		assert.True(t, whole, name)
		assert.Equal(t, want, pieces, name)
	}
}

func TestWalkSaysWhatItMissed(t *testing.T) {
	inner := testkit.DeflatedZip(t, "b", "text")
	for name, content := range map[string]string{"!/a!/b": testkit.DeflatedZip(t, "a", testkit.Gzip(t, inner)), "!/b": testkit.Zip(t, "a", inner)} {
		pieces, whole := unpacked(t, content)
		assert.True(t, whole)
		assert.Equal(t, "text", pieces[name])
	}
	for name, content := range map[string]string{
		"encrypted":   testkit.ReadFile(t, "../../grader/view/testdata/real/encrypted.zip"),
		"cut":         inner[:33],
		"too deep":    testkit.Gzip(t, testkit.Gzip(t, testkit.Gzip(t, inner))),
		"too large":   strings.Repeat(testkit.Gzip(t, strings.Repeat("a", 1<<20)), 3),
		"stored gzip": testkit.Zip(t, "a", testkit.Gzip(t, "text")),
	} {
		whole, err := walk(tree.Text(content), 2<<20, func(_ string, copyTo func(io.Writer)) { copyTo(io.Discard) })
		require.NoError(t, err)
		assert.False(t, whole, name)
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(testkit.DeflatedZip(f, "a", testkit.Gzip(f, testkit.Zip(f, "b", "text"))))
	f.Add(testkit.ReadFile(f, "../../grader/view/testdata/real/zip64.zip"))
	f.Fuzz(func(t *testing.T, content string) {
		if pieces, whole := unpacked(t, content); !IsPacked([]byte(content)) {
			require.True(t, whole && len(pieces) == 0)
		}
	})
}
