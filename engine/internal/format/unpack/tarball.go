package unpack

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// A tarball can only be read from its start. What does not fit in memory is
// therefore read again in batches of files whose paths follow each other, which is
// the order in which they are packed. A larger file is streamed alone.
const (
	batchBytes    = 12 << 20
	recentBatches = 3
)

// tarFile is a member with its place in the tarball.
type tarFile struct {
	Member
	index int
	held  bool
}

// Tarball lists the files of a tar file, gzipped or not, by path. Of two with the
// same path, the later counts. It also names the links and devices, which it leaves out.
func (a *Archives) Tarball(file string) (members []Member, special []string, err error) {
	files := map[string]*tarFile{}
	err = scanTar(file, func(index int, header *tar.Header, content io.Reader) error {
		name, err := memberPath(header.Name)
		switch {
		case err != nil, header.Typeflag == tar.TypeDir, header.Typeflag == tar.TypeXGlobalHeader:
			return err
		case header.Typeflag != tar.TypeReg:
			special = append(special, name)
			return a.charge(0)
		}
		if err := a.charge(header.Size); err != nil {
			return err
		}
		found := &tarFile{Member: Member{Path: name, Size: header.Size}, index: index}
		files[name] = found
		// The checks of a bundle read every package.json before the packing starts.
		if header.Size <= batchBytes && a.held.Add(header.Size) <= heldBytes || path.Base(name) == "package.json" && header.Size < 64<<10 {
			data := make([]byte, header.Size)
			_, err = io.ReadFull(content, data)
			found.Source, found.held = tree.Bytes(data), true
		}
		return err
	})
	var current *batch
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch found := files[name]; {
		case found.held:
		case found.Size > batchBytes:
			found.Source = streamFromTar(file, found.index)
		default:
			if current == nil || current.size+found.Size > batchBytes {
				current = &batch{file: file, indexes: map[int]bool{}}
			}
			found.Source = a.addToBatch(current, found)
		}
		members = append(members, files[name].Member)
	}
	return members, special, err
}

var errScanned = errors.New("the rest of the tarball is not needed")

type gunzipper struct {
	buffer *bufio.Reader
	gzip   gzip.Reader
}

var gunzippers = sync.Pool{New: func() any { return &gunzipper{buffer: bufio.NewReaderSize(nil, 64<<10)} }}

func scanTar(file string, visit func(index int, header *tar.Header, content io.Reader) error) error {
	opened, err := os.Open(file)
	if err != nil {
		return err
	}
	defer opened.Close()
	tools := gunzippers.Get().(*gunzipper)
	defer gunzippers.Put(tools)
	tools.buffer.Reset(opened)
	var plain io.Reader = tools.buffer
	if head, _ := tools.buffer.Peek(3); IsGzip(head) {
		err, plain = tools.gzip.Reset(tools.buffer), &tools.gzip
	}
	archive := tar.NewReader(plain)
	for index := 0; err == nil; index++ {
		var header *tar.Header
		if header, err = archive.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("it is not a whole tarball: %w", err)
		}
		err = visit(index, header, archive)
	}
	if errors.Is(err, errScanned) {
		return nil
	}
	return err
}

func streamFromTar(file string, wanted int) tree.Source {
	return tree.Stream(func(out io.Writer) error {
		return scanTar(file, func(index int, _ *tar.Header, content io.Reader) error {
			if index != wanted {
				return nil
			}
			if _, err := io.Copy(out, content); err != nil {
				return err
			}
			return errScanned
		})
	})
}

// batch is some files of a tarball that are read together.
type batch struct {
	file    string
	indexes map[int]bool
	size    int64
	load    func() (map[int][]byte, error) // load is nil while the batch is not among the recent ones.
}

func (a *Archives) addToBatch(b *batch, file *tarFile) tree.Source {
	b.indexes[file.index], b.size = true, b.size+file.Size
	return tree.Stream(func(out io.Writer) error {
		contents, err := a.loader(b)()
		if err == nil {
			_, err = out.Write(contents[file.index])
		}
		return err
	})
}

func (a *Archives) loader(b *batch) func() (map[int][]byte, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.recent = append(slices.DeleteFunc(a.recent, func(other *batch) bool { return other == b }), b)
	if len(a.recent) > recentBatches {
		a.recent[0].load, a.recent = nil, a.recent[1:]
	}
	if b.load == nil {
		b.load = sync.OnceValues(b.read)
	}
	return b.load
}

func (b *batch) read() (map[int][]byte, error) {
	contents := map[int][]byte{}
	return contents, scanTar(b.file, func(index int, header *tar.Header, content io.Reader) error {
		if !b.indexes[index] {
			return nil
		}
		contents[index] = make([]byte, header.Size)
		if _, err := io.ReadFull(content, contents[index]); err != nil || len(contents) < len(b.indexes) {
			return err
		}
		return errScanned
	})
}
