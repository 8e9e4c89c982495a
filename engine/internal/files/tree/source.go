// Package tree is the one file plan, the one digest and the one publisher.
// Every artifact is described as a plan first and written by this package.
package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
)

// ErrTooLarge reports content beyond the limit given to Source.Read.
var ErrTooLarge = errors.New("too large")

// Source is content that can be read any number of times. The zero value is an
// empty file.
type Source struct {
	path  string
	data  []byte
	write func(io.Writer) error
	sum   *Sum
	held  bool // data is what path or write gave
}

// Bytes is content held in memory.
func Bytes(data []byte) Source { return Source{data: data} }

// Text is a string as content.
func Text(s string) Source { return Source{data: []byte(s)} }

// File is the content of a file on disk. Links are followed, since Bazel hands
// over every input as one.
func File(path string) Source { return Source{path: path} }

// Stream is content made on demand. write must give the same bytes each time.
func Stream(write func(io.Writer) error) Source { return Source{write: write} }

// WithSum records the content's SHA-256, which the caller vouches for.
func (s Source) WithSum(sum Sum) Source {
	s.sum = &sum
	return s
}

// Held returns the content read into memory and hashed, so that later uses cost
// neither again. It fails as Read does.
func (s Source) Held(limit int64) (_ Source, err error) {
	if s.data, err = s.Read(limit); err != nil {
		return Source{}, err
	}
	s.held = true
	return s.WithSum(SumOf(s.data)), nil
}

// KnownSum returns the SHA-256 when it can be had without reading.
func (s Source) KnownSum() (Sum, bool) {
	if s.sum == nil {
		return Sum{}, false
	}
	return *s.sum, true
}

// KnownSize returns the length when it can be had without reading.
func (s Source) KnownSize() (int64, bool) {
	if data, ok := s.Memory(); ok {
		return int64(len(data)), true
	}
	if s.path == "" {
		return 0, false
	}
	info, err := os.Stat(s.path)
	if err != nil {
		return 0, false
	}
	return info.Size(), true
}

// DiskPath returns the file behind a source made by File.
func (s Source) DiskPath() (string, bool) { return s.path, s.path != "" }

// Memory returns the bytes behind a source made by Bytes, Text or Held.
func (s Source) Memory() ([]byte, bool) { return s.data, s.held || s.path == "" && s.write == nil }

// Open starts reading the content.
func (s Source) Open() (io.ReadCloser, error) {
	switch {
	case s.held:
	case s.path != "":
		return OpenFile(s.path)
	case s.write != nil:
		reader, writer := io.Pipe()
		go func() { _ = writer.CloseWithError(s.write(writer)) }()
		return reader, nil
	}
	return io.NopCloser(bytes.NewReader(s.data)), nil
}

var copyBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// Copy streams the content to w.
func (s Source) Copy(w io.Writer) error {
	if data, ok := s.Memory(); ok {
		_, err := w.Write(data)
		return err
	}
	if s.write != nil {
		return s.write(w)
	}
	source, err := openFile(s.path)
	if err != nil {
		return err
	}
	if dest, ok := w.(*os.File); ok {
		from := asOSFile(source)
		defer from.Close()
		_, err := dest.ReadFrom(from) // within the kernel, where the system can
		return err
	}
	defer source.Close()
	buffer := copyBuffers.Get().(*[128 << 10]byte)
	defer copyBuffers.Put(buffer)
	// The wrappers hide ReadFrom and WriteTo, which would allocate their own buffer.
	_, err = io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{source}, buffer[:])
	return err
}

// Read returns the whole content, which the caller must not change, or
// ErrTooLarge when it is longer than limit bytes.
func (s Source) Read(limit int64) (data []byte, err error) {
	data, inMemory := s.Memory()
	switch {
	case inMemory:
	case s.write != nil:
		buffer := boundedBuffer{limit: limit}
		err = s.write(&buffer)
		data = buffer.data
	default:
		data, err = readFile(s.path, limit)
	}
	if int64(len(data)) > limit || errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%w: over the limit of %d bytes", ErrTooLarge, limit)
	}
	return data, err
}

// readFile stops once it has more than limit bytes, since a file can grow meanwhile.
func readFile(path string, limit int64) ([]byte, error) {
	source, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	size, err := sizeOf(source)
	if err != nil {
		return nil, err
	} else if size > limit {
		return nil, ErrTooLarge
	}
	data := make([]byte, 0, size+1) // with room to find the end
	for err == nil && int64(len(data)) <= limit {
		var n int
		data = slices.Grow(data, 1)
		n, err = source.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data, err
}

// Sum returns the content's SHA-256.
func (s Source) Sum() (Sum, error) {
	if s.sum != nil {
		return *s.sum, nil
	}
	return s.CopyAndSum(io.Discard)
}

type boundedBuffer struct {
	data  []byte
	limit int64
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if int64(len(b.data)+len(p)) > b.limit {
		return 0, ErrTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
