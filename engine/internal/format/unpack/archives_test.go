package unpack

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// both writes a tar file and a zip file of pairs of a name and its content.
func both(t *testing.T, pairs ...string) (tarFile, zipFile string) {
	var tarred, zipped bytes.Buffer
	tarWriter, zipWriter := tar.NewWriter(&tarred), zip.NewWriter(&zipped)
	for i := 0; i < len(pairs); i += 2 {
		require.NoError(t, tarWriter.WriteHeader(&tar.Header{Name: pairs[i], Size: int64(len(pairs[i+1]))}))
		member, err := zipWriter.Create(pairs[i])
		require.NoError(t, err)
		_, _ = tarWriter.Write([]byte(pairs[i+1]))
		_, _ = member.Write([]byte(pairs[i+1]))
	}
	require.NoError(t, tarWriter.WriteHeader(&tar.Header{Name: "p/link", Typeflag: tar.TypeSymlink, Linkname: "a"}))
	require.NoError(t, tarWriter.Close())
	require.NoError(t, zipWriter.Close())
	tarFile, zipFile = filepath.Join(t.TempDir(), "a.tar"), filepath.Join(t.TempDir(), "a.zip")
	require.NoError(t, os.WriteFile(tarFile, tarred.Bytes(), 0o600))
	require.NoError(t, os.WriteFile(zipFile, zipped.Bytes(), 0o600))
	return tarFile, zipFile
}

func TestAnArchiveKeepsToItsFolderAndItsBudget(t *testing.T) {
	for fault, pairs := range map[string][]string{
		`"p/../../a" would land outside`: {"p/../../a", ""},
		`"/a" would land outside`:        {"/a", ""},
		`"..\\a" would land outside`:     {`..\a`, ""},
		"more than 10 bytes":             {"p/a", "123456", "p/b", "123456"},
	} {
		tarFile, zipFile := both(t, pairs...)
		_, _, err := (&Archives{MaxSize: 10}).Tarball(tarFile)
		assert.ErrorContains(t, err, fault)
		_, err = (&Archives{MaxSize: 10}).Zip(zipFile)
		assert.ErrorContains(t, err, fault)
	}
}

func TestWhatDoesNotFitInMemoryIsReadAgain(t *testing.T) {
	want, pairs := map[string]string{}, []string{"p/./0", "replaced by the later one"}
	for i, size := range []int{3, batchBytes + 1, 0, 7 << 20, 7 << 20, 7 << 20, 7 << 20, 5} {
		name := fmt.Sprint("p/", i*3%8)
		want[name] = strings.Repeat(fmt.Sprint(i), size)
		pairs = append(pairs, name, want[name])
	}
	tarFile, _ := both(t, pairs...)
	archives := &Archives{MaxSize: 1 << 30}
	archives.held.Store(heldBytes)
	members, special, err := archives.Tarball(tarFile)
	require.NoError(t, err)
	assert.Equal(t, []string{"p/link"}, special)
	require.Len(t, members, len(want))
	for _, member := range append(members, members...) {
		content, err := member.Source.Read(member.Size)
		require.NoError(t, err)
		assert.True(t, want[member.Path] == string(content), member.Path)
		assert.LessOrEqual(t, len(archives.recent), recentBatches)
	}
}
