package unpack

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/flate"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	maxMembers = 1_000_000
	// heldBytes is how much of all tarballs stays in memory from the first reading.
	heldBytes = 48 << 20
)

// Member is a file of an archive. Its path stays within the folder that it is unpacked in.
type Member struct {
	Path   string
	Size   int64
	Source tree.Source
}

// Archives lists the members of archives on disk, within one budget of size and
// one of memory, and writes nothing. Its methods may be called from several goroutines.
type Archives struct {
	MaxSize int64

	size, members, held atomic.Int64

	mutex  sync.Mutex
	recent []*batch // The batches that are in memory, the last used at the end.
}

func (a *Archives) charge(size int64) error {
	if size < 0 || size > a.MaxSize || a.size.Add(size) > a.MaxSize {
		return fmt.Errorf("over the size budget: the archives unpack to more than %d bytes", a.MaxSize)
	}
	if a.members.Add(1) > maxMembers {
		return fmt.Errorf("the archives have more than %d files", maxMembers)
	}
	return nil
}

func memberPath(written string) (string, error) {
	name := strings.ReplaceAll(written, `\`, "/")
	if strings.HasPrefix(name, "/") || strings.Contains("/"+name+"/", "/../") {
		return "", fmt.Errorf("the member %q would land outside the folder that it is unpacked in", written)
	}
	return path.Clean(name), nil
}

// Zip lists the files of a zip file. Each is inflated when it is read.
func (a *Archives) Zip(file string) ([]Member, error) {
	archive, err := zip.OpenReader(file)
	if archive == nil {
		return nil, err
	}
	defer archive.Close()
	var members []Member
	for _, entry := range archive.File {
		if strings.HasSuffix(entry.Name, "/") {
			continue
		}
		name, err := memberPath(entry.Name)
		if err != nil {
			return nil, err
		}
		if entry.Method != zip.Store && entry.Method != zip.Deflate {
			return nil, fmt.Errorf("the member %q is neither stored nor deflated", name)
		}
		size := int64(entry.UncompressedSize64)
		offset, err := entry.DataOffset()
		if err := errors.Join(err, a.charge(size)); err != nil {
			return nil, err
		}
		members = append(members, Member{name, size, tree.Stream(func(out io.Writer) error { return copyZipped(out, file, offset, entry) })})
	}
	return members, nil
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// copyZipped opens the file anew, so that no descriptor outlives a reading.
func copyZipped(out io.Writer, file string, offset int64, entry *zip.File) error {
	archive, err := os.Open(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	var content io.Reader = io.NewSectionReader(archive, offset, int64(entry.CompressedSize64))
	if entry.Method == zip.Deflate {
		inflater := inflaters.Get().(io.Reader)
		defer inflaters.Put(inflater)
		if err := inflater.(flate.Resetter).Reset(content, nil); err != nil {
			return err
		}
		content = inflater
	}
	// The declared size is what was charged to the budget.
	if _, err := io.CopyN(out, content, int64(entry.UncompressedSize64)); err != nil {
		return fmt.Errorf("the member %q of %s: %w", entry.Name, file, err)
	}
	if more, _ := io.CopyN(io.Discard, content, 1); more > 0 {
		return fmt.Errorf("the member %q of %s is longer than it declares", entry.Name, file)
	}
	return nil
}
