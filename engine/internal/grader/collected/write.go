package collected

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Collect waits for late saves, and then writes the archive of a home's owned paths.
//
// It writes over destination + ".partial" and renames that. Whoever makes that file
// beforehand keeps room for the short archive which says that the agent filled the disk.
func Collect(home string, owned []string, quiet time.Duration, destination string) error {
	files := settled(home, owned, quiet)
	partial, err := os.OpenFile(destination+".partial", os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	members := files.pack
	if files.isOverfull() {
		members = refusal(fmt.Sprintf("it has more than %d files and folders", MaxEntries))
	}
	if err = overwrite(partial, members); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		err = overwrite(partial, refusal("its disk has no room left to collect it"))
	}
	if err := cmp.Or(err, partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), destination)
}

func refusal(reason string) func(*tar.Writer) error {
	return func(archive *tar.Writer) error {
		return archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "./", Mode: 0o755, PAXRecords: map[string]string{refusalRecord: reason}})
	}
}

func overwrite(file *os.File, members func(*tar.Writer) error) error {
	place := io.NewOffsetWriter(file, 0)
	lines := &lineWriter{Writer: bufio.NewWriterSize(place, 1<<16)}
	encoder := base64.NewEncoder(base64.StdEncoding, lines)
	compressor, _ := gzip.NewWriterLevel(encoder, gzip.BestSpeed) // Only an unknown level fails.
	archive := tar.NewWriter(compressor)
	if err := cmp.Or(members(archive), archive.Close(), compressor.Close(), encoder.Close(), lines.WriteByte('\n'), lines.Flush()); err != nil {
		return err
	}
	end, err := place.Seek(0, io.SeekCurrent)
	return cmp.Or(err, file.Truncate(end))
}

// lineWriter breaks text into lines, since a channel for text may hold each line in memory.
type lineWriter struct {
	*bufio.Writer
	column int
}

func (w *lineWriter) Write(text []byte) (int, error) {
	const width = 76
	for rest := text; len(rest) > 0; {
		if w.column == width {
			_ = w.WriteByte('\n') // The next write returns the same error.
			w.column = 0
		}
		count, err := w.Writer.Write(rest[:min(len(rest), width-w.column)])
		if err != nil {
			return 0, err
		}
		w.column += count
		rest = rest[count:]
	}
	return len(text), nil
}

// packer writes members, and keeps count of what the limits still allow.
type packer struct {
	archive             *tar.Writer
	home                string
	contentLeft, toHash int64
}

func (l listing) pack(archive *tar.Writer) error {
	p := packer{archive: archive, home: l.home, contentLeft: MaxContentBytes, toHash: MaxHashedBytes}
	contentSize := func(name string) int64 {
		if l.entries[name].mode.IsRegular() {
			return l.entries[name].size
		}
		return 0
	}
	// The smallest come first, so that a huge cache does not crowd out the documents.
	names := slices.SortedFunc(maps.Keys(l.entries), func(a, b string) int {
		return cmp.Or(cmp.Compare(contentSize(a), contentSize(b)), strings.Compare(a, b))
	})
	for _, name := range names {
		if err := p.add(name, l.onDisk(name), l.entries[name]); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) add(name, onDisk string, entry status) error {
	header := &tar.Header{Name: name, Mode: tarMode(entry.mode), PAXRecords: map[string]string{}}
	switch {
	case entry.mode.IsRegular():
		header.Typeflag = tar.TypeReg
		return p.addFile(header, onDisk)
	case entry.mode.IsDir():
		header.Typeflag, header.Name = tar.TypeDir, name+"/"
		if entry.unlisted != "" {
			header.PAXRecords[omittedRecord] = entry.unlisted
		}
	case entry.mode&fs.ModeSymlink != 0:
		header.Typeflag = tar.TypeSymlink
		held, _ := os.Readlink(onDisk) // A link that has just gone leads nowhere.
		header.Linkname = snapshot.TargetOf(held, p.home).In(snapshot.ComputerHome)
	default:
		header.Typeflag = tar.TypeFifo // A FIFO also stands for a socket, for which tar has no type.
	}
	return p.archive.WriteHeader(header)
}

func tarMode(mode fs.FileMode) int64 {
	bits := int64(mode.Perm())
	for flag, bit := range map[fs.FileMode]int64{fs.ModeSetuid: 0o4000, fs.ModeSetgid: 0o2000, fs.ModeSticky: 0o1000} {
		if mode&flag != 0 {
			bits |= bit
		}
	}
	return bits
}

func (p *packer) addFile(header *tar.Header, onDisk string) error {
	omit := func(reason string) error {
		header.PAXRecords[omittedRecord] = reason
		return p.archive.WriteHeader(header)
	}
	file, err := tree.OpenFile(onDisk)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return omit(reasonOf(err))
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return omit("it was replaced while it was collected")
	}
	size := info.Size()
	// A member's size comes before its content, so a file that shrinks meanwhile is filled up, as tar does.
	content := io.LimitReader(io.MultiReader(file, zeros{}), size)
	if size <= min(MaxFileBytes, p.contentLeft) {
		p.contentLeft -= size
		header.Size = size
		if err := p.archive.WriteHeader(header); err != nil {
			return err
		}
		_, err := io.Copy(p.archive, content)
		return err
	}
	if size <= p.toHash {
		p.toHash -= size
		sum := sha256.New()
		if _, err := io.Copy(sum, content); err != nil {
			return omit(reasonOf(err))
		}
		header.PAXRecords[sumRecord] = hex.EncodeToString(sum.Sum(nil))
	}
	return omit(fmt.Sprintf("its %d bytes are past the limit of %d MiB for a file or %d MiB for a home", size, MaxFileBytes>>20, MaxContentBytes>>20))
}

type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}
