package unpack

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Compression is a way to compress one file.
type Compression struct {
	Name, Extension string

	fits func(head []byte) bool
	// copy writes the content, and stops with tree.ErrTooLarge once that is more than limit bytes.
	copy func(out io.Writer, data []byte, limit int64) (int64, error)
}

// maxWindow is the most that xz -9 and zstd --long ask a reader to remember.
const maxWindow = 128 << 20

var compressions = []Compression{
	{"gzip", ".gz", IsGzip, gunzipTo},
	{"xz", ".xz", startsWith("\xfd7zXZ\x00"), unxzTo},
	{"zstd", ".zst", startsWith("\x28\xb5\x2f\xfd"), func(out io.Writer, data []byte, limit int64) (int64, error) {
		content, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return 0, err
		}
		defer content.Close()
		return copyWithin(out, content, limit)
	}},
	{"bzip2", ".bz2", isBzip2, func(out io.Writer, data []byte, limit int64) (int64, error) {
		return copyWithin(out, bzip2.NewReader(bytes.NewReader(data)), limit)
	}},
}

func unxzTo(out io.Writer, data []byte, limit int64) (int64, error) {
	// The library allocates a window for each block, so a small file of very many would take minutes.
	// The header of each names its filter by these bytes, which compressed data has by chance once in 64 KiB.
	if blocks := bytes.Count(data, []byte("\x21\x01")); blocks > 256+len(data)>>15 {
		return 0, errors.New("xz: too many blocks")
	}
	content, err := xz.ReaderConfig{DictCap: maxWindow}.NewReader(bytes.NewReader(data))
	if err != nil {
		return 0, err
	}
	return copyWithin(out, content, limit)
}

func startsWith(magic string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

// isBzip2 also looks at the mark of the first block, since a text may start with "BZh".
func isBzip2(head []byte) bool {
	return len(head) >= 10 && string(head[:3]) == "BZh" && string(head[4:10]) == "1AY&SY"
}

func copyWithin(out io.Writer, content io.Reader, limit int64) (int64, error) {
	size, err := io.Copy(out, io.LimitReader(content, limit+1))
	if size > limit {
		return size, tree.ErrTooLarge
	}
	return size, err
}

// CompressionOf is nil for content that is not compressed.
func CompressionOf(head []byte) *Compression {
	for i := range compressions {
		if compressions[i].fits(head) {
			return &compressions[i]
		}
	}
	return nil
}

// Content decompresses a file. Past limit bytes of content, the error is tree.ErrTooLarge.
func (c *Compression) Content(data []byte, limit int) ([]byte, error) {
	// The first pass keeps nothing, so that a file which inflates too far costs no memory.
	size, err := c.copy(io.Discard, data, int64(limit))
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = c.copy(out, data, size)
	return out.Bytes(), err
}

// Head gives about length bytes from the start of the content, or as many as are sound.
func (c *Compression) Head(data []byte, length int) []byte {
	var head bytes.Buffer
	_, _ = c.copy(&head, data, int64(length))
	return head.Bytes()
}
