package view

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"hash/crc32"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

type pythonResult struct {
	State map[string]map[string]any
}

// inPython runs the bundle's reader, with $AGENTPACK_TEST_PYTHON if that names another interpreter.
func inPython(t *testing.T, home string, paths ...string) pythonResult {
	t.Helper()
	python := os.Getenv("AGENTPACK_TEST_PYTHON")
	if python == "" {
		python = testkit.Program(t, "python3")
	}
	printed := testkit.Run(t, exec.Command(python, append([]string{"-B", "testdata/read_state.py", home}, paths...)...))
	var result pythonResult
	require.NoError(t, json.Unmarshal([]byte(printed.Stdout), &result))
	return result
}

// agree requires that Go and Python give each file the same record, and returns Go's entries.
func agree(t *testing.T, files map[string]string) (map[string]Entry, pythonResult) {
	t.Helper()
	home := t.TempDir()
	testkit.WriteFiles(t, home+"/owned", files)
	plan, err := tree.ReadFolder(home + "/owned")
	require.NoError(t, err)
	python := inPython(t, home, "owned")
	require.Len(t, python.State, len(files))
	entries, faults := map[string]Entry{}, 0
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entries[name] = Read(plan, name)
		if inGo := entries[name].Record(); !reflect.DeepEqual(inGo, python.State["owned/"+name]) {
			t.Errorf("%s: %.400q\n    Go: %.600s\nPython: %.600s", name, files[name], asJSON(inGo), asJSON(python.State["owned/"+name]))
			faults++
			require.Less(t, faults, 8)
		}
	}
	after, err := tree.ReadFolder(home + "/owned")
	require.NoError(t, err)
	require.Equal(t, plan.Paths(), after.Paths(), "reading must leave nothing behind")
	return entries, python
}

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func gzipped(content string) string {
	var out bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	writer.Name = "name"
	_, _ = io.WriteString(writer, content)
	_ = writer.Close()
	return out.String()
}

func inUTF16(content string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + content)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

// zipped deflates members, whose names and contents alternate.
func zipped(t testing.TB, members ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for i := 0; i < len(members); i += 2 {
		member, err := archive.Create(members[i])
		require.NoError(t, err)
		_, _ = io.WriteString(member, members[i+1])
	}
	require.NoError(t, archive.Close())
	return out.String()
}

// rawZip stores one member, under a header that edit may falsify.
func rawZip(t testing.TB, content string, edit func(*zip.FileHeader)) string {
	size := uint64(len(content))
	header := &zip.FileHeader{Name: "m", CRC32: crc32.ChecksumIEEE([]byte(content)), CompressedSize64: size, UncompressedSize64: size}
	edit(header)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	member, err := archive.CreateRaw(header)
	require.NoError(t, err)
	_, _ = io.WriteString(member, content)
	require.NoError(t, archive.Close())
	return out.String()
}

// sparseNoise is binary, and deflates to about a thirtieth.
func sparseNoise(size int) string {
	random, data := rand.New(rand.NewPCG(1, 1)), make([]byte, size)
	for i := 1; i < size; i += 128 {
		data[i] = byte(random.Uint32())
	}
	return string(data)
}

// holdDatabase runs statements in a sqlite3 that stays open until the test ends.
func holdDatabase(t *testing.T, path, statements string) {
	t.Helper()
	cmd := exec.Command(testkit.Program(t, "sqlite3"), "-bail", path)
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	_, err = io.WriteString(input, statements+"\nSELECT 'held';\n")
	require.NoError(t, err)
	for lines := bufio.NewScanner(output); lines.Text() != "held"; {
		require.True(t, lines.Scan(), "sqlite3 refused %s", statements)
	}
}

// at walks a view by keys and indexes.
func at(value any, steps ...any) any {
	for _, step := range steps {
		if index, ok := step.(int); ok {
			value = value.([]any)[index]
		} else {
			value = value.(map[string]any)[step.(string)]
		}
	}
	return value
}
