package cache

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const blobBytes = 100_000

func newStore(t testing.TB) *Store {
	s, err := Locate(t.TempDir())
	require.NoError(t, err)
	return s
}

// putAged stores an entry with one blob per letter, last used age ago.
func putAged(t testing.TB, s *Store, letters string, age time.Duration) tree.Sum {
	entry := &Entry{Summary: Summary{Warnings: []string{letters}}, Report: []byte("{}")}
	for _, letter := range letters {
		content := bytes.Repeat([]byte{byte(letter)}, blobBytes)
		item := tree.Item{Path: string(letter), Sum: tree.SumOf(content), Size: blobBytes}
		entry.Files = append(entry.Files, File{Item: item, Content: tree.Bytes(content)})
	}
	key := tree.SumOf([]byte(letters))
	require.NoError(t, s.PutEntry(key, entry))
	require.NoError(t, os.Chtimes(s.path(actionArea, key), time.Time{}, time.Now().Add(-age)))
	return key
}

func TestEveryDamagedFrameIsAMiss(t *testing.T) {
	s := newStore(t)
	key, other := putAged(t, s, "a", 0), putAged(t, s, "b", 0)
	path := s.path(actionArea, key)
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, s.Entry(key).Warnings)
	missWith := func(content []byte) {
		require.NoError(t, os.WriteFile(path, content, 0o600))
		require.Nil(t, s.Entry(key))
	}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		missWith(flipped)
		missWith(whole[:i])
	}

	misplaced, err := os.ReadFile(s.path(actionArea, other))
	require.NoError(t, err)
	missWith(misplaced)

	newer := bytes.Replace(whole[:len(whole)-len(key)], []byte("store 1\n"), []byte("store 2\n"), 1)
	checksum := tree.SumOf(newer)
	missWith(append(newer, checksum[:]...))
}

func TestCollectKeepsTheRecentAndTheirBlobs(t *testing.T) {
	s := newStore(t)
	newest, middle := putAged(t, s, "ab", time.Minute), putAged(t, s, "bc", time.Hour)
	oldest := putAged(t, s, "d", 48*time.Hour)
	blobsAfter := func(limits Limits) int {
		done, err := s.Collect(t.Context(), limits)
		require.NoError(t, err)
		usage, err := s.Usage(t.Context())
		require.NoError(t, err)
		assert.Equal(t, usage.Bytes, done.KeptBytes)
		assert.LessOrEqual(t, usage.Bytes, limits.MaxBytes)
		found, err := s.Verify(t.Context())
		require.NoError(t, err)
		assert.Empty(t, found.Damaged)
		return usage.Blobs
	}
	assert.Equal(t, 3, blobsAfter(Limits{MaxBytes: 1 << 30, MaxAge: 24 * time.Hour}))
	assert.Nil(t, s.Entry(oldest))
	assert.Equal(t, 2, blobsAfter(Limits{MaxBytes: 2.5 * blobBytes, MaxAge: 24 * time.Hour}))
	assert.Nil(t, s.Entry(middle))
	assert.NotNil(t, s.Entry(newest))
	assert.Zero(t, blobsAfter(Limits{MaxAge: 24 * time.Hour}))
}

func TestVerifyRemovesADamagedBlobAndWhatNeedsIt(t *testing.T) {
	s := newStore(t)
	damaged, sound := putAged(t, s, "ab", 0), putAged(t, s, "b", 0)
	require.NoError(t, os.WriteFile(s.path(blobArea, s.Entry(damaged).Files[0].Sum), make([]byte, blobBytes), 0o600))
	found, err := s.Verify(t.Context())
	require.NoError(t, err)
	require.Len(t, found.Damaged, 2)
	assert.True(t, strings.HasPrefix(found.Damaged[0], "blobs/"))
	assert.Nil(t, s.Entry(damaged))
	assert.NotNil(t, s.Entry(sound))
}

// testdata/released was written by release 0425afd, which stored one of its two skills' files as parts of a blob.
func TestTheLastReleasesCacheIsSoundAndKeepsItsBlobs(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/released")))
	s, err := Locate(dir)
	require.NoError(t, err)
	found, err := s.Verify(t.Context())
	require.NoError(t, err)
	assert.Equal(t, Verification{Checked: 3, Damaged: []string{}}, found)

	blobs, _ := filepath.Glob(filepath.Join(s.Dir(), blobArea, "*", "*"))
	require.Len(t, blobs, 1)
	require.NoError(t, os.Chtimes(blobs[0], time.Time{}, time.Now().Add(-2*graceTime)))
	collected, err := s.Collect(t.Context(), Limits{MaxBytes: 1 << 20, MaxAge: time.Hour})
	require.NoError(t, err)
	assert.Zero(t, collected.RemovedFiles)
}

func TestALedgerKeepsEachWorkspacesStamps(t *testing.T) {
	s := newStore(t)
	stampOf := func(i int) *Stamp {
		return &Stamp{Summary: Summary{Warnings: []string{"w"}}, Outputs: []string{strconv.Itoa(i)}, Inputs: []Input{{Path: "in", Stat: Stat{Size: int64(i)}}}}
	}
	const outputs = 5 * ledgerPages
	// Two builds, so that the second must keep the first's stamps on the pages that it rewrites.
	for half := range 2 {
		ledger := s.Ledger("/a")
		for i := half; i < outputs; i += 2 {
			require.NoError(t, ledger.Put(strconv.Itoa(i), stampOf(i)))
		}
		require.NoError(t, ledger.Save())
	}
	same, other := s.Ledger("/a"), s.Ledger("/b")
	for i := range outputs {
		assert.Equal(t, stampOf(i), same.Stamp(strconv.Itoa(i)))
		assert.Nil(t, other.Stamp(strconv.Itoa(i)))
	}
	assert.Nil(t, same.Stamp("never built"))
	found, err := s.Verify(t.Context())
	require.NoError(t, err)
	assert.Empty(t, found.Damaged)
	assert.LessOrEqual(t, found.Checked, ledgerPages)
}

func TestAStampMayGrowLargeAndSmallAgain(t *testing.T) {
	s := newStore(t)
	for _, inputs := range []int{1, 5000, 6000, 2, 7000} {
		ledger := s.Ledger("/a")
		require.NoError(t, ledger.Put("out", &Stamp{Inputs: make([]Input, inputs)}))
		require.NoError(t, ledger.Save())
		assert.Len(t, s.Ledger("/a").Stamp("out").Inputs, inputs)
	}
}

func TestTheStoreIsPrivate(t *testing.T) {
	s := newStore(t)
	key := putAged(t, s, "a", 0)
	for _, path := range []string{s.Dir(), s.path(actionArea, key), s.path(blobArea, s.Entry(key).Files[0].Sum)} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
	}
}

// FuzzRecordFields gives the decoders fields that have a valid checksum.
func FuzzRecordFields(f *testing.F) {
	s := newStore(f)
	key := putAged(f, s, "a", 0)
	f.Add(readFrame(s.path(actionArea, key), key).data)
	f.Fuzz(func(t *testing.T, fields []byte) {
		for _, area := range []string{actionArea, stampArea} {
			e := newEncoder(key, len(fields))
			e.data = append(e.data, fields...)
			require.NoError(t, s.put(s.path(area, key), e.sealed()))
		}
		if entry := s.Entry(key); entry != nil {
			assert.LessOrEqual(t, len(entry.Files), len(fields))
		}
		assert.LessOrEqual(t, len(decodePage(&decoder{data: fields})), len(fields))
		if stamp := s.Stamp(key); stamp != nil {
			assert.LessOrEqual(t, len(stamp.Inputs), len(fields))
		}
	})
}

func TestAFileThatOthersNearlyShareIsStoredOnce(t *testing.T) {
	s := newStore(t)
	random := rand.New(rand.NewPCG(1, 2))
	code := make([]byte, 105_000) // This is the size of a spreadsheet task's verifier.
	for i := range code {
		code[i] = byte(random.IntN(2))
	}
	const entries = 200
	contents := map[tree.Sum][]byte{}
	for i := range entries {
		// The first is the model. The others differ in a passage, which may be empty or at an end.
		at := []int{0, len(code), random.IntN(len(code))}[i%3]
		content := slices.Concat(code[:at], make([]byte, random.IntN(3)*i), code[min(at+random.IntN(3)*i, len(code)):])
		item := tree.Item{Path: strconv.Itoa(i) + "/verify.py", Sum: tree.SumOf(content), Size: int64(len(content))}
		key := tree.SumOf([]byte(item.Path))
		contents[key] = content
		require.NoError(t, s.PutEntry(key, &Entry{Files: []File{{Item: item, Content: tree.Bytes(content)}}}))
	}
	_, err := s.Collect(t.Context(), Limits{MaxBytes: int64(len(code)) + entries*1000, MaxAge: time.Hour})
	require.NoError(t, err)
	for key, content := range contents {
		stored, err := s.Entry(key).Files[0].Content.Read(maxModelBytes)
		require.NoError(t, err)
		require.Equal(t, content, stored)
	}

	second := s.Entry(tree.SumOf([]byte("1/verify.py")))
	require.NoError(t, os.Truncate(s.path(blobArea, tree.SumOf(code)), 10))
	_, err = second.Files[0].Content.Read(maxModelBytes)
	assert.Error(t, err)
	assert.False(t, s.Intact(second))
	found, err := s.Verify(t.Context())
	require.NoError(t, err)
	assert.Len(t, found.Damaged, entries)
}
