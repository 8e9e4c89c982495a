package zipwrite

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// prose compresses about as well as source code does.
func prose(seed byte, size int) []byte {
	words := strings.Fields("const let function return import export if else await value error => { } ( ) ; null")
	var text []byte
	for _, choice := range noise(seed, size) {
		if text = fmt.Appendf(text, "%s%c", words[int(choice)%len(words)], " \n."[choice%3]); len(text) >= size {
			break
		}
	}
	return text[:size]
}

func contents() map[string][]byte {
	files := map[string][]byte{
		"empty":        {},
		"noise":        noise(1, 5000),
		"zeros":        make([]byte, 200_000),
		"script":       []byte("#!/bin/sh\n"),
		"naïve/日本語":    prose(2, 300),
		"large/chunk":  prose(3, chunkSize),
		"large/over":   prose(4, chunkSize+1),
		"large/mixed":  bytes.Join([][]byte{[]byte("\x7fELF"), prose(5, chunkSize), noise(6, chunkSize), make([]byte, chunkSize)}, nil),
		"large/zeros":  make([]byte, 6*chunkSize),
		"small/repeat": prose(7, 7*37),
	}
	for i := range 200 {
		files[fmt.Sprintf("small/%03d", i)] = prose(byte(i), i*37)
	}
	return files
}

// onDisk makes sorted members that know their sums, as those of `agentpack build` do.
func onDisk(t *testing.T, files map[string][]byte) []Member {
	dir, plan := t.TempDir(), new(tree.Plan)
	for name, content := range files {
		path := filepath.Join(dir, fmt.Sprint(plan.Len()))
		require.NoError(t, os.WriteFile(path, content, 0o600))
		require.NoError(t, plan.Add(name, tree.File(path).WithSum(tree.SumOf(content)), name))
	}
	var members []Member
	for _, entry := range plan.Entries() {
		members = append(members, Member{Path: entry.Path, Source: entry.Source, Executable: entry.Path == "noise"})
	}
	return members
}

type sizeInspector int

func newSizeInspector() Inspector { return new(sizeInspector) }

func (s *sizeInspector) Write(p []byte) (int, error) { *s += sizeInspector(len(p)); return len(p), nil }
func (s *sizeInspector) Finish() string              { defer func() { *s = 0 }(); return fmt.Sprint(int(*s)) }

func pack(t *testing.T, members []Member, options Options) ([]byte, []Record) {
	options.NewInspector = newSizeInspector
	var out bytes.Buffer
	records, size, err := Write(t.Context(), &out, members, options)
	require.NoError(t, err)
	require.EqualValues(t, out.Len(), size)
	for _, record := range records {
		require.Equal(t, fmt.Sprint(record.Size), record.Facts, record.Path)
	}
	return out.Bytes(), records
}

func TestMembersReadBackWithFixedTimesModesAndRatios(t *testing.T) {
	files := contents()
	members := onDisk(t, files)
	for _, store := range []bool{false, true} {
		packed, _ := pack(t, members, Options{Store: store})
		reader, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
		require.NoError(t, err)
		require.Len(t, reader.File, len(files))
		for _, member := range reader.File {
			content, err := fs.ReadFile(reader, member.Name)
			require.NoError(t, err)
			assert.True(t, bytes.Equal(files[member.Name], content), member.Name)
			assert.Equal(t, time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC), member.Modified)
			assert.False(t, member.NonUTF8)
			assert.LessOrEqual(t, member.UncompressedSize64, maxRatio*member.CompressedSize64, member.Name)

			mode, method := fs.FileMode(0o644), zip.Deflate
			switch member.Name {
			case "noise", "script", "large/mixed":
				mode = 0o755
			}
			if store || member.Name == "zeros" || member.Name == "noise" {
				method = zip.Store
			}
			assert.Equal(t, mode, member.Mode(), member.Name)
			if len(content) > 1000 {
				assert.Equal(t, method, member.Method, member.Name)
			}
		}
	}
}

func TestBytesDoNotDependOnWorkers(t *testing.T) {
	members := onDisk(t, contents())
	for _, workers := range []int{1, 2, 7} {
		packed, _ := pack(t, members, Options{Workers: workers})
		// A change here changes every user's digests.
		assert.Equal(t, "e285c6eb6373de5cbf9e58e2782f4d002a88f0370dd1788218e36a979f3face9", tree.SumOf(packed).Hex(), "%d workers", workers)
	}
}

func TestReuseGivesTheBytesOfACleanBuildWithoutOpeningFiles(t *testing.T) {
	files := contents()
	before, records := pack(t, onDisk(t, files), Options{})
	reuse := Options{PreviousPath: filepath.Join(t.TempDir(), "old.zip"), PreviousIndex: Index(records, Options{})}
	require.NoError(t, os.WriteFile(reuse.PreviousPath, before, 0o600))

	files["small/100"], files["a-moved"] = []byte("edited"), files["small/199"]
	delete(files, "small/199")
	members := onDisk(t, files)
	clean, _ := pack(t, members, Options{})

	stored, _ := pack(t, members, Options{Store: true})
	again, _ := pack(t, members, Options{Store: true, PreviousPath: reuse.PreviousPath, PreviousIndex: reuse.PreviousIndex})
	assert.True(t, bytes.Equal(stored, again), "deflated members were reused in a stored archive")
	again, _ = pack(t, members, Options{PreviousPath: reuse.PreviousPath, PreviousIndex: reuse.PreviousIndex[:len(reuse.PreviousIndex)-1]})
	assert.True(t, bytes.Equal(clean, again), "a damaged index was used")

	for _, member := range members {
		if path, _ := member.Source.DiskPath(); member.Path != "small/100" {
			require.NoError(t, os.Remove(path))
		}
	}
	again, _ = pack(t, members, reuse)
	assert.True(t, bytes.Equal(clean, again))
}

type fullDisk struct{}

var errFull = errors.New("full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestFailures(t *testing.T) {
	write := func(ctx context.Context, out io.Writer, sources ...tree.Source) error {
		members := make([]Member, len(sources))
		for i, source := range sources {
			members[i] = Member{Path: fmt.Sprint("m", i), Source: source}
		}
		_, _, err := Write(ctx, out, members, Options{NewInspector: newSizeInspector})
		return err
	}
	small, large := tree.Text("a"), tree.Bytes(noise(1, 2*chunkSize))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, source := range []tree.Source{small, large} {
		assert.ErrorIs(t, write(t.Context(), fullDisk{}, source), errFull)
		assert.ErrorIs(t, write(cancelled, io.Discard, source), context.Canceled)
		assert.ErrorContains(t, write(t.Context(), io.Discard, small, source.WithSum(tree.Sum{1})), "m1 changed while")
	}
	assert.ErrorIs(t, write(t.Context(), io.Discard, small, tree.File(filepath.Join(t.TempDir(), "absent"))), fs.ErrNotExist)
}

// sparse is a file in which runs of zeros take no room and no time.
type sparse struct{ *os.File }

var zeros [chunkSize]byte

func (s sparse) Write(p []byte) (int, error) {
	if len(p) <= len(zeros) && bytes.Equal(p, zeros[:len(p)]) {
		_, err := s.Seek(int64(len(p)), io.SeekCurrent)
		return len(p), err
	}
	return s.File.Write(p)
}

func TestZip64SizesAndOffsets(t *testing.T) {
	const size = 5 << 30
	file, err := os.Create(filepath.Join(t.TempDir(), "wide.zip"))
	require.NoError(t, err)
	defer file.Close()
	w := newWriter(sparse{file}, Options{NewInspector: newSizeInspector})
	records := []Record{
		{Member: &Member{Path: "stored"}, Content: Content{Size: size, PackedSize: size}},
		{Member: &Member{Path: "streamed"}, Content: Content{Size: size, PackedSize: chunkSize, deflated: true}},
	}
	for i := range records {
		w.writeHeader(&records[i])
		for range records[i].PackedSize / chunkSize {
			_, _ = w.out.Write(zeros[:])
		}
		w.writeDescriptor(&records[i])
	}
	records = append(records, Record{Member: &Member{Path: "far"}})
	last, err := w.prepare(new(worker), &Member{Source: tree.Text("beyond 4 GiB")})
	require.NoError(t, err)
	records[2].Content = last.Content
	require.NoError(t, w.emit(t.Context(), &records[2], last))
	w.writeDirectory(records)
	require.NoError(t, w.out.Flush())

	reader, err := zip.NewReader(file, w.out.offset)
	require.NoError(t, err)
	for i, member := range reader.File {
		offset, err := member.DataOffset()
		require.NoError(t, err)
		assert.Equal(t, []int64{records[i].dataOffset, records[i].Size, records[i].PackedSize},
			[]int64{offset, int64(member.UncompressedSize64), int64(member.CompressedSize64)})
	}
	content, err := fs.ReadFile(reader, "far")
	require.NoError(t, err)
	assert.Equal(t, "beyond 4 GiB", string(content))
	end, err := FindEnd(file, w.out.offset)
	require.NoError(t, err)
	assert.Equal(t, w.out.offset-2, end.Offset)
}

func FuzzFindEndAndIndex(f *testing.F) {
	var out bytes.Buffer
	records, _, _ := Write(context.Background(), &out, []Member{{Path: "a", Source: tree.Text("").WithSum(tree.SumOf(nil))}}, Options{NewInspector: newSizeInspector})
	f.Add(out.Bytes())
	f.Add(Index(records, Options{}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if end, err := FindEnd(bytes.NewReader(data), int64(len(data))); err == nil {
			require.Equal(t, data[end.Offset+2:], end.Trailer)
		}
		for _, content := range parseIndex(data, false, 100) {
			require.LessOrEqual(t, content.offset+content.PackedSize, int64(100))
		}
	})
}
