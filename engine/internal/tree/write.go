package tree

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Options says how an artifact reaches the disk.
type Options struct {
	Sync    bool // flush to the disk before returning
	Private bool // readable by the owner alone
	Replace bool // Publish may replace what is at the destination
}

func (o Options) mode(open fs.FileMode) fs.FileMode {
	if o.Private {
		return open & 0o700
	}
	return open
}

var executableMagic = [][]byte{
	[]byte("#!"), []byte("\x7fELF"),
	{0xfe, 0xed, 0xfa, 0xce}, {0xfe, 0xed, 0xfa, 0xcf}, {0xce, 0xfa, 0xed, 0xfe}, {0xcf, 0xfa, 0xed, 0xfe},
	{0xca, 0xfe, 0xba, 0xbe}, []byte("MZ\x90\x00"), []byte("MZx\x00"),
}

// LooksExecutable decides a file's mode from its first four bytes. Modes are
// never read from disk, because Bazel makes every output executable.
func LooksExecutable(head []byte) bool {
	return slices.ContainsFunc(executableMagic, func(magic []byte) bool { return bytes.HasPrefix(head, magic) })
}

// Write puts the artifact at dest, in place. dest must be absent, or an empty
// folder for a folder. Use Publish unless something else cleans up on failure.
func Write(ctx context.Context, artifact Artifact, dest string, options Options) (Listing, error) {
	folders := []string{}
	if artifact.Folder != nil {
		folders = append([]string{""}, artifact.Folder.Folders()...)
	}
	for _, folder := range folders {
		err := os.Mkdir(filepath.Join(dest, folder), options.mode(0o777))
		if err != nil && (folder != "" || !errors.Is(err, fs.ErrExist)) {
			return nil, err
		}
	}
	entries := artifact.Entries()
	listing := make(Listing, len(entries))
	for i, entry := range entries {
		var err error
		if listing[i], err = writeFile(ctx, entry, dest, options); err != nil {
			return nil, err
		}
	}
	if options.Sync {
		for _, folder := range folders {
			if err := syncFolder(filepath.Join(dest, folder)); err != nil {
				return nil, err
			}
		}
	}
	return listing, nil
}

func writeFile(ctx context.Context, entry Entry, dest string, options Options) (Item, error) {
	file, err := CreateFile(filepath.Join(dest, entry.Path), options.mode(0o666))
	if err != nil {
		return Item{}, err
	}
	sink := fileSink{ctx: ctx, file: file, hash: sha256.New()}
	err = entry.Source.Copy(&sink)
	if err == nil && LooksExecutable(sink.head) {
		err = makeExecutable(file)
	}
	if err == nil && options.Sync {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return Item{Path: entry.Path, Sum: Sum(sink.hash.Sum(nil)), Size: sink.size}, err
}

// makeExecutable lets whoever may read the file run it, which honours the umask.
func makeExecutable(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return file.Chmod(info.Mode() | info.Mode()&0o444>>2)
}

type fileSink struct {
	ctx  context.Context
	file *os.File
	hash hash.Hash
	head []byte
	size int64
}

func (s *fileSink) Write(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	s.head = append(s.head, p[:min(len(p), 4-len(s.head))]...)
	s.size += int64(len(p))
	if len(p) < 128<<10 {
		s.hash.Write(p)
		return s.file.Write(p)
	}
	// Hashing takes about as long as writing, so a large piece does both at once.
	var hashing sync.WaitGroup
	hashing.Go(func() { s.hash.Write(p) })
	defer hashing.Wait()
	return s.file.Write(p)
}
