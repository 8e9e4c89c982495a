package diff

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/files/zipwrite"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// MaxArchiveDepth is how many archives within one another are opened.
const MaxArchiveDepth = 3

const signatureMark = "MCPB_SIG_V1"

type zipFile struct {
	members map[string]*zip.File
	order   []string
	trailer []byte // the comment, and whatever follows it
	close   func()
}

// openZip returns nil for a file that is no sound zip archive.
func openZip(source tree.Source) (*zipFile, error) {
	opened, size, closeFile, err := randomAccess(source)
	if opened == nil {
		return nil, err
	}
	var start [2]byte
	var end zipwrite.End
	var reader *zip.Reader
	if _, err = opened.ReadAt(start[:], 0); err == nil && string(start[:]) == "PK" {
		if end, err = zipwrite.FindEnd(opened, size); err == nil {
			reader, _ = zip.NewReader(opened, size)
		}
	}
	if reader == nil {
		closeFile()
		return nil, nil
	}
	z := &zipFile{members: map[string]*zip.File{}, trailer: end.Trailer, close: closeFile}
	occurrences := map[string]int{}
	for _, member := range reader.File {
		name := member.Name
		if occurrences[name]++; occurrences[name] > 1 {
			name = fmt.Sprintf("%s (occurrence %d)", name, occurrences[name])
		}
		z.members[name], z.order = member, append(z.order, name)
	}
	return z, nil
}

// randomAccess returns nil for content that is not on disk and too large to hold.
func randomAccess(source tree.Source) (reader io.ReaderAt, size int64, done func(), err error) {
	path, onDisk := source.DiskPath()
	if !onDisk {
		data, err := source.Read(view.MaxFileBytes)
		if errors.Is(err, tree.ErrTooLarge) {
			return nil, 0, nil, nil
		} else if err != nil {
			return nil, 0, nil, err
		}
		return bytes.NewReader(data), int64(len(data)), func() {}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, nil, err
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, 0, nil, err
	}
	return opened, info.Size(), func() { _ = opened.Close() }, nil
}

// archives reports whether both files are zip archives, and if so compares them.
func (d *differ) archives(path string, before, after tree.Source) (bool, error) {
	if d.depth == MaxArchiveDepth {
		return false, nil
	}
	a, err := openZip(before)
	if a == nil {
		return false, err
	}
	defer a.close()
	b, err := openZip(after)
	if b == nil {
		return false, err
	}
	defer b.close()
	d.depth++
	defer func() { d.depth-- }()

	found := len(d.found)
	if err := d.members(path, a, b); err != nil {
		return true, err
	}
	d.order(path, a, b)
	d.trailers(path, a.trailer, b.trailer)
	if len(d.found) == found {
		var where string
		where, err = firstDifference(before, after)
		d.add(path, Layout, "the members are equal, but their headers or padding are not; %s", where)
	}
	return true, err
}

// headerFacts are the parts of a member's header that have a kind of their own.
var headerFacts = [...]struct {
	kind Kind
	of   func(*zip.File) string
}{
	{Time, func(f *zip.File) string { return f.Modified.Format(time.RFC3339) }},
	{Mode, func(f *zip.File) string { return f.Mode().String() }},
	{Comment, func(f *zip.File) string { return fmt.Sprintf("%.60q", f.Comment) }},
}

func (d *differ) members(path string, before, after *zipFile) error {
	if path != "" {
		path += MemberSeparator
	}
	for _, name := range union(before.order, after.order) {
		if err := d.ctx.Err(); err != nil {
			return err
		}
		a, b := before.members[name], after.members[name]
		switch {
		case a == nil:
			d.add(path+name, Added, "")
		case b == nil:
			d.add(path+name, Removed, "")
		default:
			if err := d.member(path+name, a, b); err != nil && d.ctx.Err() == nil {
				d.add(path+name, Changed, "it cannot be unpacked: %v", err)
			}
			for _, fact := range headerFacts {
				if was, is := fact.of(a), fact.of(b); was != is {
					d.add(path+name, fact.kind, "%s -> %s", was, is)
				}
			}
		}
	}
	return d.ctx.Err()
}

func (d *differ) member(path string, a, b *zip.File) error {
	if a.CRC32 == b.CRC32 && a.UncompressedSize64 == b.UncompressedSize64 {
		// Most members are stored alike, and need no unpacking.
		if same, err := tree.SameContent(stored(a), stored(b)); err != nil || same && a.Method == b.Method {
			return err
		}
	}
	if same, err := tree.SameContent(d.content(a), d.content(b)); err != nil {
		return err
	} else if !same {
		return d.file(path, alone(a.Name, d.content(a)), alone(b.Name, d.content(b)))
	}
	d.add(path, Compression, "%s -> %s", packing(a), packing(b))
	return nil
}

func packing(member *zip.File) string {
	if member.Method == zip.Store {
		return "stored"
	}
	return fmt.Sprintf("deflated to %d byte%s", member.CompressedSize64, text.Plural(int(member.CompressedSize64)))
}

func stored(member *zip.File) tree.Source {
	return tree.Stream(func(w io.Writer) error {
		raw, err := member.OpenRaw()
		if err == nil {
			_, err = io.Copy(w, raw)
		}
		return err
	})
}

func (d *differ) content(member *zip.File) tree.Source {
	return tree.Stream(func(w io.Writer) error {
		unpacked, err := member.Open()
		if err != nil {
			return err
		}
		defer unpacked.Close()
		_, err = io.Copy(interruptible{d.ctx, w}, unpacked)
		return err
	})
}

type interruptible struct {
	ctx context.Context
	io.Writer
}

func (w interruptible) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.Writer.Write(p)
}

func (d *differ) order(path string, before, after *zipFile) {
	shared := func(of, with *zipFile) []string {
		return slices.DeleteFunc(slices.Clone(of.order), func(name string) bool { return with.members[name] == nil })
	}
	a, b := shared(before, after), shared(after, before)
	for i := range a {
		if a[i] != b[i] {
			d.add(path, Order, "%q comes before %q in the first, and after it in the second", a[i], b[i])
			return
		}
	}
}

func (d *differ) trailers(path string, before, after []byte) {
	commentA, blockA, signedA := bytes.Cut(before, []byte(signatureMark))
	commentB, blockB, signedB := bytes.Cut(after, []byte(signatureMark))
	if !bytes.Equal(commentA, commentB) {
		d.add(path, Comment, "%.60q -> %.60q", commentA, commentB)
	}
	describe := func(block []byte, signed bool) string {
		if !signed {
			return "unsigned"
		}
		return fmt.Sprintf("signed (block %.4x)", sha256.Sum256(block))
	}
	if signedA != signedB || !bytes.Equal(blockA, blockB) {
		d.add(path, Signature, "%s -> %s", describe(blockA, signedA), describe(blockB, signedB))
	}
}
