package testkit

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Database is the content of a SQLite file that sqlite3 makes from statements.
func Database(t testing.TB, statements string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "made.db")
	cmd := exec.Command(Program(t, "sqlite3"), "-bail", path)
	cmd.Stdin = strings.NewReader("pragma synchronous = off; begin;\n" + statements + ";\ncommit;")
	Run(t, cmd)
	return ReadFile(t, path)
}

// Zip is the content of an archive. Names and contents alternate.
func Zip(t testing.TB, members ...string) string {
	t.Helper()
	return zipWith(t, zip.Store, members)
}

// DeflatedZip is Zip with compressed members.
func DeflatedZip(t testing.TB, members ...string) string {
	t.Helper()
	return zipWith(t, zip.Deflate, members)
}

// Gzip is compressed content.
func Gzip(t testing.TB, content string) string {
	t.Helper()
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	_, err := packer.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	return out.String()
}

func zipWith(t testing.TB, method uint16, members []string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(members); i += 2 {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: members[i], Method: method})
		require.NoError(t, err)
		_, err = member.Write([]byte(members[i+1]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return out.String()
}
