// Package signature signs bundles and verifies them. The signature block is
// declared as the zip's comment before it is signed, so that the file stays a
// strict zip and every byte in front of the block is covered.
package signature

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/files/zipwrite"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	blockStart = "MCPB_SIG_V1"
	blockEnd   = "MCPB_SIG_END"
	frameSize  = len(blockStart) + 4 + len(blockEnd)
	maxComment = 0xffff
)

// bundleFile is a zip file, split where its comment's length is. Markers are
// only looked for after that, never among the members.
type bundleFile struct {
	*os.File
	zipwrite.End
}

func open(path string) (*bundleFile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a folder or a special file; name an .mcpb file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	end, err := zipwrite.FindEnd(file, info.Size())
	if err != nil {
		return &bundleFile{File: file}, fmt.Errorf("%s: %w", path, err)
	}
	return &bundleFile{file, end}, nil
}

func (f *bundleFile) close() {
	if f != nil {
		_ = f.Close()
	}
}

// comment is what follows the zip's end without any signature block.
func (f *bundleFile) comment() []byte {
	comment, _, _ := bytes.Cut(f.Trailer, []byte(blockStart))
	return comment
}

// copyTo writes the zip with this declared comment length, and then trailer.
func (f *bundleFile) copyTo(out io.Writer, commentLength int, trailer []byte) error {
	if _, err := io.CopyBuffer(out, io.NewSectionReader(f, 0, f.Offset), make([]byte, 256<<10)); err != nil {
		return err
	}
	_, err := out.Write(append(binary.LittleEndian.AppendUint16(nil, uint16(commentLength)), trailer...))
	return err
}

func (f *bundleFile) digest(commentLength int, trailer []byte) ([]byte, error) {
	hash := sha256.New()
	err := f.copyTo(hash, commentLength, trailer)
	return hash.Sum(nil), err
}

// save writes the zip with this comment to dest. Where that is the file itself,
// it keeps its permissions and any link that leads to it.
func (f *bundleFile) save(ctx context.Context, dest string, comment []byte) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	inPlace := dest == f.Name()
	if inPlace && info.Mode()&0o200 == 0 {
		return fmt.Errorf("%s is read-only, as Bazel's outputs are; sign with --out, or work on a writable copy", dest)
	}
	if inPlace {
		if dest, err = filepath.EvalSymlinks(dest); err != nil {
			return err
		}
	}
	content := tree.Stream(func(out io.Writer) error {
		// Windows does not replace a file that is open.
		return errors.Join(f.copyTo(out, len(comment), comment), f.Close())
	})
	_, err = disk.Publish(ctx, tree.Artifact{File: content}, dest, disk.Options{Sync: true, Replace: true, Private: inPlace})
	if err == nil && inPlace {
		err = os.Chmod(dest, info.Mode().Perm())
	}
	return err
}

// frame pads a signature to a block of the size that was declared for it.
func frame(signature []byte, size int) []byte {
	block := binary.LittleEndian.AppendUint32([]byte(blockStart), uint32(len(signature)))
	block = append(append(block, signature...), make([]byte, size-frameSize-len(signature))...)
	return append(block, blockEnd...)
}

// unframe returns the signature in a block, which must hold nothing else but zeros.
func unframe(block []byte) ([]byte, bool) {
	body, ended := bytes.CutSuffix(block[len(blockStart):], []byte(blockEnd))
	if !ended || len(body) < 4 || uint64(binary.LittleEndian.Uint32(body)) > uint64(len(body)-4) {
		return nil, false
	}
	end := 4 + int(binary.LittleEndian.Uint32(body))
	return body[4:end], len(bytes.Trim(body[end:], "\x00")) == 0
}

// Remove takes every signature off a bundle, which gives back the bytes that
// were signed first. It reports whether there was one.
func Remove(ctx context.Context, path string) (bool, error) {
	file, err := open(path)
	defer file.close()
	if err != nil || len(file.comment()) == len(file.Trailer) {
		return false, err
	}
	return true, file.save(ctx, path, file.comment())
}
