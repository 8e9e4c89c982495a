package deb

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const control = `Package: sketch
Version: 1:2.0~rc1-3
Architecture: amd64
Maintainer: Example <packages@example.com>
Pre-Depends: dpkg (>= 1.19)
Depends: libgtk-3-0 (>= 3.24) | libgtk-4-1,
 python3:any, libstdc++6(>=12)
Description: draws
 Depends: not a field
`

var compressions = []string{"none", "gzip", "xz", "zstd"}

func build(t testing.TB, compression string) []byte {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"root/DEBIAN/control": control, "root/usr/share/sketch/a": "a"})
	require.NoError(t, os.Chmod(filepath.Join(dir, "root/DEBIAN"), 0o755))
	file := filepath.Join(dir, "sketch.deb")
	testkit.Run(t, exec.Command(testkit.Program(t, "dpkg-deb"), "--root-owner-group", "-Z"+compression, "--build", filepath.Join(dir, "root"), file))
	return []byte(testkit.ReadFile(t, file))
}

func TestReadsWhatDpkgDebBuilds(t *testing.T) {
	for _, compression := range compressions {
		data := build(t, compression)
		pkg, err := Read(tree.Bytes(data))
		require.NoError(t, err, compression)
		assert.Equal(t, Package{
			Name: "sketch", Version: "1:2.0~rc1-3", Architecture: "amd64", PreDepends: []string{"dpkg (>= 1.19)"},
			Depends: []string{"libgtk-3-0 (>= 3.24) | libgtk-4-1", "python3:any", "libstdc++6(>=12)"},
			Sum:     tree.SumOf(data),
		}, pkg, compression)
		for size := 30; size < len(data)-1; size += 97 {
			_, err := Read(tree.Bytes(data[:size]))
			assert.ErrorIs(t, err, errTruncated, "%s cut to %d", compression, size)
		}
	}
}

// ar makes an archive from alternating names and contents.
func ar(members ...string) string {
	archive := "!<arch>\n"
	for i := 0; i < len(members); i += 2 {
		archive += fmt.Sprintf("%-48s%-10d`\n%s%s", members[i], len(members[i+1]), members[i+1], "\n"[:len(members[i+1])%2])
	}
	return archive
}

func withControlFile(t *testing.T, name, content string) string {
	var out bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	files := tar.NewWriter(packer)
	require.NoError(t, files.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
	_, err := files.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, files.Close())
	require.NoError(t, packer.Close())
	return ar("debian-binary/", "2.0\n", "_signature", "odd", "control.tar.gz/", out.String(), "data.tar", "")
}

// xzWithAHugeSecondWindow has a harmless block, and then one that asks for 4 GiB.
func xzWithAHugeSecondWindow(t *testing.T) string {
	var out bytes.Buffer
	packer, err := xz.WriterConfig{BlockSize: 100}.NewWriter(&out)
	require.NoError(t, err)
	_, err = packer.Write(make([]byte, 200))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	header := out.Bytes()[bytes.LastIndex(out.Bytes(), []byte("\x02\x00\x21\x01")):]
	require.Less(t, len(header), out.Len()-12, "that is not the first block")
	header[4] = 40
	binary.LittleEndian.PutUint32(header[8:], crc32.ChecksumIEEE(header[:8]))
	return out.String()
}

func TestRefusals(t *testing.T) {
	pkg, err := Read(tree.Text(withControlFile(t, "control", strings.ReplaceAll(control, "\n", "\r\n"))))
	require.NoError(t, err)
	assert.Equal(t, "libstdc++6(>=12)", pkg.Depends[2])

	for want, content := range map[string]string{
		"not a Debian package": "<html>403</html>",
		"not in format 2":      ar("debian-binary", "3.0\n"),
		"expects another":      ar("debian-binary", "2.0\n", "data.tar", ""),
		"gz, xz or zst":        ar("debian-binary", "2.0\n", "control.tar.bz2", "x"),
		"128 MiB of memory":    ar("debian-binary", "2.0\n", "control.tar.xz", xzWithAHugeSecondWindow(t)),
		"of memory to unpack":  ar("debian-binary", "2.0\n", "control.tar.zst", "\x28\xb5\x2f\xfd\x00\x90\x01\x00\x00"),
		"no control file":      withControlFile(t, "./md5sums", ""),
		"limit of 64 MiB":      withControlFile(t, "./bomb", strings.Repeat("\x00", MaxControlArchiveBytes)),
		"limit of 1 MiB":       withControlFile(t, "./control", strings.Repeat(" ", MaxControlBytes+1)),
		"as its Version":       withControlFile(t, "./control", "Package: aa\n"),
		"repeated line":        withControlFile(t, "./control", control+"package: other\n"),
		"package name":         withControlFile(t, "./control", strings.Replace(control, "python3:any", "$(reboot)", 1)),
	} {
		_, err := Read(tree.Text(content))
		assert.ErrorContains(t, err, want)
	}
}

func TestRelations(t *testing.T) {
	relations := Relations("aa (>= 1) | bb, cc:any,\n g++(<<2), aa|dd, ee [amd64],")
	require.NoError(t, CheckRelations(relations))
	var names []string
	for _, relation := range relations {
		names = append(names, NameIn(relation))
	}
	assert.Equal(t, []string{"aa", "cc", "g++", "aa", "ee"}, names)
	for _, relation := range []string{"", "a", "-y", "aa=1", "aa/noble", "a_b", "aa (>= 1), bb", "aa; rm"} {
		assert.Error(t, CheckRelations([]string{relation}), relation)
	}
}

func FuzzRead(f *testing.F) {
	for _, compression := range compressions {
		f.Add(build(f, compression))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if pkg, err := Read(tree.Bytes(data)); err == nil {
			require.NoError(t, CheckName(pkg.Name))
			require.Equal(t, tree.SumOf(data), pkg.Sum)
		}
	})
}
