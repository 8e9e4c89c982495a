package cache

import (
	"os"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Small files travel inside their entry, up to a budget: creating a file costs far more
// than writing some kilobytes does.
const (
	inlineFileBytes  = 60 << 10
	inlineEntryBytes = 1 << 20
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
	asVariant
)

// PutEntry stores an action's result, blobs first.
func (s *Store) PutEntry(key tree.Sum, entry *Entry) error {
	e := newEncoder(key, len(entry.Report)+len(entry.Notes)+8<<10)
	entry.encode(e)
	e.bytes(entry.Report)
	e.bytes(entry.Notes)
	e.count(len(entry.Files))
	limit := len(e.data) + inlineEntryBytes
	for _, file := range entry.Files {
		e.string(file.Path)
		e.sum(file.Sum)
		e.int(file.Size)
		if err := s.putContent(e, file, int64(min(inlineFileBytes, limit-len(e.data)))); err != nil {
			return err
		}
	}
	return s.put(s.path(actionArea, key), e.sealed())
}

// putContent stores a file within its entry, if it, or its variant, takes no more than room.
func (s *Store) putContent(e *encoder, file File, room int64) error {
	if model, v, found := s.models.match(file); found && int64(len(v.own)) <= room {
		e.int(asVariant)
		v.encode(e)
		return s.putBlob(model)
	}
	if file.Size > room {
		e.int(asBlob)
		return s.putBlob(file)
	}
	content, err := file.Content.Read(file.Size)
	e.int(asInline)
	e.bytes(content)
	return err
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
		case asVariant:
			v := decodeVariant(d)
			file.Content = v.content(s.refer(entry, v.model))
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
