package collected_test

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/collected"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func shell(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	cmd := exec.Command("bash", append([]string{"-ec", script, "bash"}, args...)...)
	cmd.Dir = dir
	return testkit.Run(t, cmd).Stdout
}

// collect returns the archive of the home that a script makes.
func collect(t *testing.T, script string) string {
	t.Helper()
	home, archive := t.TempDir(), filepath.Join(t.TempDir(), "home.tar")
	shell(t, home, "mkdir Documents; "+script)
	require.NoError(t, collected.Collect(home, []string{"Documents", "Documents/inner", "Work/notes"}, 0, archive))
	return archive
}

func open(t *testing.T, path string) *collected.Archive {
	t.Helper()
	archive, err := collected.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, archive.Close()) })
	return archive
}

func content(t *testing.T, archive *collected.Archive, name string) (string, error) {
	t.Helper()
	file, has := archive.Home.Files.Get(name)
	require.True(t, has, name)
	data, err := file.Source.Read(1 << 20)
	return string(data), err
}

const ordinaryHome = `printf 'caf\351\0' >Documents/né.bin; chmod 640 Documents/né.bin; mkdir -m 750 Documents/inner
ln -s ../elsewhere Documents/link; echo no >unowned`

func TestAHomeArrivesAsItWas(t *testing.T) {
	path := collect(t, ordinaryHome)
	assert.Regexp(t, `^([A-Za-z0-9+/=]{1,76}\n)+$`, testkit.ReadFile(t, path))
	assert.Equal(t, "caf\xe9\x00", shell(t, ".", `base64 -d "$1" | tar -xzO Documents/né.bin`, path))

	plain := t.TempDir()
	shell(t, plain, "mkdir Documents; "+ordinaryHome+"; python3 -m tarfile -c home.tar Documents; sed 's/$/\\r/' \"$1\" >crlf", path)
	for _, path := range []string{path, plain + "/crlf", plain + "/home.tar"} {
		archive := open(t, path)
		data, err := content(t, archive, "Documents/né.bin")
		require.NoError(t, err)
		assert.Equal(t, "caf\xe9\x00", data)
		assert.Equal(t, 1, archive.Home.Files.Len())
		assert.Equal(t, []string{"Documents", "Documents/inner"}, archive.Home.Folders)
		assert.Equal(t, []string{"Documents/link"}, archive.Home.Others)
		assert.Equal(t, collected.Entry{Mode: 0o640}, archive.Entries["Documents/né.bin"])
		assert.Equal(t, collected.Entry{Mode: fs.ModeDir | 0o750}, archive.Entries["Documents/inner"])
		assert.Equal(t, "../elsewhere", archive.Entries["Documents/link"].Link)
	}
}

func TestOddHomes(t *testing.T) {
	archive := open(t, collect(t, `echo kept >Documents/a.txt; ln -s .config .config; mkdir real; echo x >real/notes; ln -s real Work
mkfifo Documents/pipe; touch Documents/$'\377' Documents/$'a\nb'; truncate -s 1T Documents/sparse; truncate -s 257M Documents/film
python3 -c 'import os
os.chdir("Documents")
for _ in range(2500): os.mkdir("d"); os.chdir("d")'`))
	deepest := "Documents" + strings.Repeat("/d", (collected.MaxPathBytes-len("Documents"))/2)
	assert.ElementsMatch(t, []string{".config", "Work", "Documents/pipe", "Documents/\xff", "Documents/a\nb", deepest}, archive.Home.Others)

	data, err := content(t, archive, "Documents/a.txt")
	require.NoError(t, err)
	assert.Equal(t, "kept\n", data)
	_, err = content(t, archive, "Documents/sparse")
	require.ErrorContains(t, err, "its 1099511627776 bytes are past the limit")
	film, _ := archive.Home.Files.Get("Documents/film")
	sum, err := film.Source.Sum()
	require.NoError(t, err)
	assert.Equal(t, shell(t, ".", "head -c 257M /dev/zero | sha256sum"), sum.Hex()+"  -\n")
}

func TestTooManyFiles(t *testing.T) {
	if !testkit.IsLongRun() {
		t.Skip("it makes 200,000 files; set AGENTPACK_LONG_TESTS=1")
	}
	_, err := collected.Open(collect(t, "cd Documents; seq 200001 | xargs touch"))
	assert.ErrorIs(t, err, collected.ErrBeyondLimits)
}

func TestDamageIsAnError(t *testing.T) {
	whole := []byte(testkit.ReadFile(t, collect(t, "seq 3000 >Documents/a.txt")))
	plain := shell(t, t.TempDir(), `printf 'caf\351' >a; tar -c a`)
	damaged := [][]byte{nil, bytes.ToValidUTF8([]byte(plain), []byte("\ufffd"))}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		// The start is gzip's header and the end may be padding, neither of which has content.
		at := 16 + random.IntN(len(whole)-24)
		if whole[at] != '\n' {
			changed := bytes.Clone(whole)
			changed[at] ^= 1
			damaged = append(damaged, whole[:at], changed, append(bytes.Clone(whole[:at]), whole[at+1:]...))
		}
	}
	path := filepath.Join(t.TempDir(), "home.tar")
	for _, data := range damaged {
		require.NoError(t, os.WriteFile(path, data, 0o644))
		_, err := collected.Open(path)
		require.ErrorContains(t, err, "is damaged")
	}
}
