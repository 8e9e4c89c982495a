package unpack

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Gunzip joins the members of a gzip file, after which NUL padding may follow.
// Past limit bytes of content, the error is tree.ErrTooLarge.
func Gunzip(data []byte, limit int) ([]byte, error) {
	// The first pass keeps nothing, so that a file which inflates too far costs no memory.
	size, err := gunzipTo(io.Discard, data, int64(limit))
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = gunzipTo(out, data, size)
	return out.Bytes(), err
}

// GunzipHead gives about length bytes from the start of a gzip file's content, or as many as are sound.
func GunzipHead(data []byte, length int) []byte {
	var head bytes.Buffer
	_, _ = gunzipTo(&head, data, int64(length))
	return head.Bytes()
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

// OpenZip lists the files of a zip archive in the order of its directory. Their names are decoded by ZipName.
func OpenZip(data []byte) ([]*zip.File, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	// Nothing is written under a member's name, so no name is a danger.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	archive.RegisterDecompressor(zip.Deflate, func(stream io.Reader) io.ReadCloser { return flate.NewReader(bufio.NewReader(stream)) })
	var files []*zip.File
	for _, file := range archive.File {
		if !strings.HasSuffix(file.Name, "/") {
			file.Name = ZipName([]byte(file.Name))
			files = append(files, file)
		}
	}
	return files, nil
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
