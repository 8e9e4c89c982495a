package unpack

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Gunzip joins the members of a gzip file, after which NUL padding may follow.
// Past limit bytes of content, the error is tree.ErrTooLarge.
func Gunzip(data []byte, limit int) ([]byte, error) {
	return compressions[0].Content(data, limit)
}

func gunzipTo(out io.Writer, data []byte, limit int64) (size int64, err error) {
	input, member := bytes.NewReader(data), new(gzip.Reader)
	for {
		if err := member.Reset(input); err != nil {
			return size, err
		}
		member.Multistream(false)
		copied, err := io.Copy(out, io.LimitReader(member, limit+1-size))
		size += copied
		if size > limit {
			return size, tree.ErrTooLarge
		} else if err != nil || len(bytes.TrimLeft(data[len(data)-input.Len():], "\x00")) == 0 {
			return size, err
		}
	}
}

// OpenZipWithFolders reads the directory of a zip archive. The names in it are decoded by ZipName.
func OpenZipWithFolders(data []byte) (*zip.Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	// Nothing is written under a member's name, so no name is a danger.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	archive.RegisterDecompressor(zip.Deflate, func(stream io.Reader) io.ReadCloser { return flate.NewReader(bufio.NewReader(stream)) })
	for _, file := range archive.File {
		file.Name = ZipName([]byte(file.Name))
	}
	return archive, nil
}

// OpenZip lists the files of a zip archive in the order of its directory.
func OpenZip(data []byte) ([]*zip.File, error) {
	archive, err := OpenZipWithFolders(data)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(archive.File, func(file *zip.File) bool { return strings.HasSuffix(file.Name, "/") }), nil
}

// Unzip reads a member, and checks its size and checksum. The caller must first hold UncompressedSize64 to a limit.
func Unzip(member *zip.File) (string, error) {
	// No compressor doubles its input. The bound stops members that share one endless stream of empty blocks.
	if member.CompressedSize64 > 2*member.UncompressedSize64+1024 {
		return "", zip.ErrFormat
	}
	stream, err := member.Open()
	if err != nil {
		return "", err
	}
	defer stream.Close()
	var content strings.Builder
	content.Grow(int(member.UncompressedSize64))
	_, err = io.Copy(&content, stream)
	return content.String(), err
}
