package disk

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// Options says how an artifact reaches the disk.
type Options struct {
	Sync    bool // flush to the disk before returning
	Private bool // readable by the owner alone
	Replace bool // Publish may replace what is at the destination
	// LinkCopies makes large files with one source hard links. It suits only what nobody edits in place.
	LinkCopies bool
	// IsCleared says that the caller has removed abandoned stages from the folder, which Publish would otherwise list.
	IsCleared bool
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
func Write(ctx context.Context, artifact tree.Artifact, dest string, options Options) (tree.Listing, error) {
	if artifact.Folder == nil {
		item, err := writeFile(ctx, dest, artifact.File, options)
		return tree.Listing{item}, err
	}
	if err := os.Mkdir(dest, options.mode(0o777)); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	folders := artifact.Folder.Folders()
	for _, name := range folders {
		if err := os.Mkdir(filepath.Join(dest, name), options.mode(0o777)); err != nil {
			return nil, err
		}
	}
	listing := make(tree.Listing, artifact.Folder.Len())
	written := originals{}
	unsynced := options
	unsynced.Sync = false
	for i, entry := range artifact.Entries() {
		var err error
		if listing[i], err = written.linkOrWrite(ctx, filepath.Join(dest, entry.Path), entry.Source, unsynced); err != nil {
			return nil, err
		}
		listing[i].Path = entry.Path
	}
	if options.Sync {
		return listing, syncTree(dest, listing, append(folders, ""))
	}
	return listing, nil
}

// syncTree flushes many files at once, so that the file system can serve them with one commit of its journal.
func syncTree(root string, files tree.Listing, folders []string) error {
	const atOnce = 64
	return parallel.Try(len(files)+len(folders), atOnce, func(i int) error {
		if i >= len(files) {
			return SyncFolder(filepath.Join(root, folders[i-len(files)]))
		}
		// Windows flushes only a file that is open for writing.
		file, err := os.OpenFile(filepath.Join(root, files[i].Path), os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(file.Sync(), file.Close())
	})
}

func writeFile(ctx context.Context, path string, content tree.Source, options Options) (tree.Item, error) {
	if err := ctx.Err(); err != nil {
		return tree.Item{}, err
	}
	if data, inMemory := content.Memory(); inMemory && !options.Sync && !LooksExecutable(data) {
		sum, _ := content.Sum() // Content in memory cannot fail to be read.
		return tree.Item{Sum: sum, Size: int64(len(data))}, writeNew(path, data, options.mode(0o666))
	}
	dest, err := CreateFile(path, options.mode(0o666))
	if err != nil {
		return tree.Item{}, err
	}
	item, head, err := fill(ctx, dest, content)
	if err == nil && LooksExecutable(head) {
		err = makeExecutable(dest)
	}
	if err == nil && options.Sync {
		err = dest.Sync()
	}
	return item, cmp.Or(err, dest.Close())
}

// makeExecutable lets whoever may read the file run it, which honours the umask.
func makeExecutable(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return file.Chmod(info.Mode() | info.Mode()&0o444>>2)
}

// fill writes the content, and returns its sum, its size and how it starts.
func fill(ctx context.Context, dest *os.File, content tree.Source) (item tree.Item, head []byte, err error) {
	sink := fileSink{ctx: ctx, file: dest, hash: sha256.New()}
	err = content.Copy(&sink)
	return tree.Item{Sum: tree.Sum(sink.hash.Sum(nil)), Size: sink.size}, sink.head, err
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
	s.hash.Write(p)
	return s.file.Write(p)
}
