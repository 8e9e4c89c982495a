package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
)

// Sum is a SHA-256.
type Sum [sha256.Size]byte

// SumOf hashes data.
func SumOf(data []byte) Sum { return sha256.Sum256(data) }

// ParseSum reads 64 lowercase hex digits, with or without "sha256:" before them.
func ParseSum(s string) (Sum, error) {
	digits := strings.TrimPrefix(s, "sha256:")
	raw, err := hex.DecodeString(digits)
	if err != nil || len(raw) != sha256.Size || digits != strings.ToLower(digits) {
		return Sum{}, fmt.Errorf("%q is not a SHA-256; it must be 64 lowercase hex digits", s)
	}
	return Sum(raw), nil
}

// Hex is the sum as sha256sum prints it.
func (s Sum) Hex() string { return hex.EncodeToString(s[:]) }

// String is the sum as a digest: "sha256:<hex>".
func (s Sum) String() string { return "sha256:" + s.Hex() }

// Item is one written or hashed file.
type Item struct {
	Path string // empty when the artifact is this one file
	Sum  Sum
	Size int64 // known only when it was written
}

// Listing is the files of an artifact, sorted by path bytes.
type Listing []Item

// Lines is the listing as sha256sum prints it.
func (l Listing) Lines() []byte {
	lines := make([]byte, 0, len(l)*128)
	for _, item := range l {
		lines = hex.AppendEncode(lines, item.Sum[:])
		lines = append(append(append(lines, "  "...), item.Path...), '\n')
	}
	return lines
}

// IsFile reports whether the artifact is a single file and not a folder.
func (l Listing) IsFile() bool { return len(l) == 1 && l[0].Path == "" }

// Digest identifies the artifact: a file's own SHA-256, or that of a folder's Lines.
func (l Listing) Digest() Sum {
	if l.IsFile() {
		return l[0].Sum
	}
	return SumOf(l.Lines())
}

// Artifact is a folder, or a single file when Folder is nil.
type Artifact struct {
	Folder *Plan
	File   Source
}

// Open describes the folder or file at path.
func Open(path string) (Artifact, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return Artifact{}, err
	case info.IsDir():
		plan, err := ReadFolder(path)
		return Artifact{Folder: plan}, err
	case !info.Mode().IsRegular():
		return Artifact{}, fmt.Errorf("%s is neither a regular file nor a folder", path)
	}
	return Artifact{File: File(path)}, nil
}

// Entries lists the files; a single file has the empty path.
func (a Artifact) Entries() []Entry {
	if a.Folder == nil {
		return []Entry{{Source: a.File}}
	}
	return a.Folder.Entries()
}

// List hashes the artifact without writing it.
func (a Artifact) List() (Listing, error) {
	entries := a.Entries()
	listing := make(Listing, len(entries))
	for i, entry := range entries {
		sum, err := entry.Source.Sum()
		if err != nil {
			return nil, err
		}
		listing[i] = Item{Path: entry.Path, Sum: sum}
	}
	return listing, nil
}

// DigestOf is the digest of the folder or file at path.
func DigestOf(path string) (Sum, error) {
	artifact, err := Open(path)
	if err != nil {
		return Sum{}, err
	}
	listing, err := artifact.List()
	return listing.Digest(), err
}
