package cache

import (
	"os"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
)

// Small files travel inside their entry, up to a budget: creating a file costs far more
// than writing some kilobytes does. But one that several entries have is worth a blob.
const (
	inlineFileBytes  = 60 << 10
	inlineEntryBytes = 1 << 20
	minSharedBytes   = 4 << 10
)

// Summary is what a build tells its user about an artifact.
type Summary struct {
	Digest   tree.Sum
	Private  bool
	Warnings []string
	NextStep string
}

func (s *Summary) encode(e *encoder) {
	e.sum(s.Digest)
	e.bool(s.Private)
	e.strings(s.Warnings)
	e.string(s.NextStep)
}

func decodeSummary(d *decoder) Summary {
	return Summary{Digest: d.sum(), Private: d.bool(), Warnings: d.strings(), NextStep: d.string()}
}

// Entry is the result of one action.
type Entry struct {
	Summary
	Files  []File
	Report []byte
	Notes  []byte

	blobs []tree.Item // what Files need; known of an entry that was read
}

// File is one file of an entry's artifact. Content read from a store is not
// verified yet: whoever copies it compares the sum.
type File struct {
	tree.Item
	Content tree.Source
}

// Artifact is the entry's files as a folder or a single file.
func (e *Entry) Artifact() (tree.Artifact, error) {
	if len(e.Files) == 1 && e.Files[0].Path == "" {
		return tree.Artifact{File: e.Files[0].Content}, nil
	}
	plan := new(tree.Plan)
	for _, file := range e.Files {
		if err := plan.Add(file.Path, file.Content, "the cache"); err != nil {
			return tree.Artifact{}, err
		}
	}
	return tree.Artifact{Folder: plan}, nil
}

// How a file of an entry is stored.
const (
	asBlob = iota
	asInline
	asRetired // Earlier engines stored some files as parts of a blob.
)

// PutEntry stores an action's result, blobs first.
func (s *Store) PutEntry(key tree.Sum, entry *Entry) error {
	inline, size := s.chooseInline(entry.Files)
	e := newEncoder(key, len(entry.Report)+len(entry.Notes)+size+4<<10)
	entry.encode(e)
	e.bytes(entry.Report)
	e.bytes(entry.Notes)
	e.count(len(entry.Files))
	for i, file := range entry.Files {
		e.string(file.Path)
		e.sum(file.Sum)
		e.int(file.Size)
		if err := s.putContent(e, file, inline[i]); err != nil {
			return err
		}
	}
	return s.put(s.path(actionArea, key), e.sealed())
}

// chooseInline says of each file whether it travels inside its entry, and adds up those that do.
func (s *Store) chooseInline(files []File) (inline []bool, size int) {
	inline = make([]bool, len(files))
	for i, file := range files {
		if inline[i] = file.Size <= int64(min(inlineFileBytes, inlineEntryBytes-size)) && !s.isShared(file); inline[i] {
			size += int(file.Size)
		}
	}
	return inline, size
}

func (s *Store) putContent(e *encoder, file File, inline bool) error {
	if !inline {
		e.int(asBlob)
		return s.putBlob(file)
	}
	content, err := file.Content.Read(file.Size)
	if err != nil {
		return err
	}
	e.int(asInline)
	e.bytes(content)
	return nil
}

// isShared reports whether this process has stored the same content before.
func (s *Store) isShared(file File) bool {
	if file.Size < minSharedBytes {
		return false
	}
	_, seen := s.seen.LoadOrStore(file.Sum, nil)
	return seen
}

func (s *Store) putBlob(file File) error {
	if _, done := s.kept.Load(file.Sum); done {
		return nil
	}
	path := s.path(blobArea, file.Sum)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() == file.Size {
		touch(path)
	} else if err := s.put(path, file.Content); err != nil {
		return err
	}
	s.kept.Store(file.Sum, nil)
	return nil
}

// Entry returns the result stored under key, or nil.
func (s *Store) Entry(key tree.Sum) *Entry {
	d := readFrame(s.path(actionArea, key), key)
	if d == nil {
		return nil
	}
	entry := &Entry{Summary: decodeSummary(d), Report: d.bytes(), Notes: d.bytes(), Files: make([]File, d.count())}
	for i := range entry.Files {
		file := &entry.Files[i]
		file.Item = tree.Item{Path: d.string(), Sum: d.sum(), Size: d.int()}
		switch d.int() {
		case asBlob:
			file.Content = s.refer(entry, file.Item)
		case asInline:
			file.Content = tree.Bytes(d.bytes())
		case asRetired:
			// No key of this engine leads here. The fields are read so that Verify and Collect know the blob.
			file.Content = s.refer(entry, tree.Item{Sum: d.sum(), Size: d.int()})
			_, _, _ = d.int(), d.int(), d.bytes()
		default:
			return nil
		}
	}
	if !d.whole() {
		return nil
	}
	return entry
}

// refer returns the content of a blob, and notes that the entry needs it.
func (s *Store) refer(entry *Entry, blob tree.Item) tree.Source {
	entry.blobs = append(entry.blobs, blob)
	return tree.File(s.path(blobArea, blob.Sum))
}

// MarkUsed keeps an entry from being collected as old.
func (s *Store) MarkUsed(key tree.Sum) { touch(s.path(actionArea, key)) }

func touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }

// Intact reports whether each blob of the entry has its sum. A damaged one is
// removed, so that the next put writes it anew.
func (s *Store) Intact(entry *Entry) bool {
	intact := true
	for _, blob := range entry.blobs {
		if !s.blobIsSound(blob.Sum) {
			s.kept.Delete(blob.Sum)
			_ = os.RemoveAll(s.path(blobArea, blob.Sum))
			intact = false
		}
	}
	return intact
}

func (s *Store) blobIsSound(name tree.Sum) bool {
	sum, err := tree.File(s.path(blobArea, name)).Sum()
	return err == nil && sum == name
}
