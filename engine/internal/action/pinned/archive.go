package pinned

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

const (
	maxMembers       = 1_000_000
	maxUnpackedBytes = 16 << 30
	maxLinkBytes     = 4096
)

var errTooLarge = fmt.Errorf("it unpacks to over the limit of %d GiB or of %d files", maxUnpackedBytes>>30, maxMembers)

// member is a file in the scratch file, a link, or a device or pipe.
type member struct {
	offset, size int64
	link         string // link is relative to the link's folder.
	isSpecial    bool
}

// archive is one that has been read. unpack.Archives would need no scratch file, but it knows
// no link's target, and reads a large tarball again for every few megabytes.
type archive struct {
	members map[string]member // Of two with one path, the later counts.
	scratch *os.File
	size    int64
}

func readArchive(ctx context.Context, file string) (*archive, error) {
	opened, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	a := &archive{members: map[string]member{}}
	if a.scratch, err = os.CreateTemp("", "agentpack-archive-"); err != nil {
		return nil, err
	}
	// Where the system allows this, not even a killed build leaves the file behind.
	_ = os.Remove(a.scratch.Name())
	content := bufio.NewReaderSize(opened, 64<<10)
	if head, _ := content.Peek(4); string(head) == "PK\x03\x04" {
		err = a.readZip(ctx, file)
	} else {
		err = a.readTarball(ctx, content)
	}
	if err != nil {
		a.close()
		return nil, err
	}
	return a, nil
}

func (a *archive) close() {
	_ = a.scratch.Close()
	_ = os.Remove(a.scratch.Name())
}

func decompress(content *bufio.Reader) (io.Reader, error) {
	switch head, _ := content.Peek(6); {
	case unpack.IsGzip(head):
		return gzip.NewReader(content)
	case bytes.HasPrefix(head, []byte("BZh")):
		return bzip2.NewReader(content), nil
	case bytes.HasPrefix(head, []byte("\xfd7zXZ")):
		return xz.NewReader(content)
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		// A decoder without concurrency starts no goroutine, and so needs no closing.
		return zstd.NewReader(content, zstd.WithDecoderConcurrency(1))
	}
	return content, nil
}

func (a *archive) readTarball(ctx context.Context, content *bufio.Reader) error {
	const unreadable = "it is neither a zip nor a whole tarball, plain or in gzip, bzip2, xz or zstd: %w"
	plain, err := decompress(content)
	if err != nil {
		return fmt.Errorf(unreadable, err)
	}
	for members := tar.NewReader(plain); ctx.Err() == nil; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf(unreadable, err)
		}
		switch header.Typeflag {
		case tar.TypeDir, tar.TypeXGlobalHeader:
		case tar.TypeReg, tar.TypeGNUSparse:
			err = a.addFile(header.Name, header.Size, members)
		case tar.TypeSymlink:
			err = a.add(header.Name, member{link: header.Linkname})
		case tar.TypeLink:
			first, found := a.members[path.Clean(header.Linkname)]
			first.isSpecial = first.isSpecial || !found
			err = a.add(header.Name, first)
		default:
			err = a.add(header.Name, member{isSpecial: true})
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (a *archive) readZip(ctx context.Context, file string) error {
	members, err := zip.OpenReader(file)
	if members == nil {
		return err
	}
	defer members.Close()
	for _, entry := range members.File {
		if err := errors.Join(ctx.Err(), a.addZipped(entry)); err != nil {
			return err
		}
	}
	return nil
}

func (a *archive) addZipped(entry *zip.File) error {
	name := strings.ReplaceAll(unpack.ZipName([]byte(entry.Name)), `\`, "/")
	// The Finder keeps its own notes on each file below __MACOSX.
	if strings.HasSuffix(name, "/") || tree.Within(name, "__MACOSX") {
		return nil
	}
	content, err := entry.Open()
	if err != nil {
		return fmt.Errorf("the member %q: %w", name, err)
	}
	defer content.Close()
	if entry.Mode()&fs.ModeSymlink == 0 {
		return a.addFile(name, int64(entry.UncompressedSize64), content)
	}
	target, err := io.ReadAll(io.LimitReader(content, maxLinkBytes))
	return errors.Join(err, a.add(name, member{link: string(target)}))
}

func (a *archive) addFile(name string, size int64, content io.Reader) error {
	if size < 0 || size > maxUnpackedBytes-a.size {
		return errTooLarge
	}
	// Both readers fail on content that differs from the declared size.
	if _, err := io.Copy(a.scratch, content); err != nil {
		return fmt.Errorf("the member %q: %w", name, err)
	}
	file := member{offset: a.size, size: size}
	a.size += size
	return a.add(name, file)
}

func (a *archive) add(name string, added member) error {
	if path.IsAbs(name) || strings.Contains("/"+name+"/", "/../") {
		return fmt.Errorf("the member %q would land outside the folder; use an archive whose paths are relative", name)
	}
	if len(a.members) == maxMembers {
		return errTooLarge
	}
	a.members[path.Clean(name)] = added
	return nil
}

func (a *archive) source(file member) tree.Source {
	return tree.Stream(func(out io.Writer) error {
		_, err := io.Copy(out, io.NewSectionReader(a.scratch, file.offset, file.size))
		return err
	})
}
