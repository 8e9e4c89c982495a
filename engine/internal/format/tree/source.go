// Package tree is the one file plan and the one digest. Every artifact is described
// as a plan first, which package disk then writes. A home that is graded is a plan too.
package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"sync"
	"syscall"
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
	far   *remote
}

// remote is what can be learned of content on another computer without fetching it.
type remote struct {
	size int64
	sum  func() (Sum, error)
}

// Bytes is content held in memory.
func Bytes(data []byte) Source { return Source{data: data} }

// Text is a string as content.
func Text(s string) Source { return Source{data: []byte(s)} }

// Shared is Text for content that many artifacts hold. It is hashed once, here.
func Shared(s string) Source {
	data := []byte(s)
	return Bytes(data).WithSum(SumOf(data))
}

// File is the content of a file on disk. Links are followed, since Bazel hands
// over every input as one.
func File(path string) Source { return Source{path: path} }

// ReadEarlier is File for a caller that has read the file already. It is not read again.
func ReadEarlier(path string, content []byte) Source { return Source{path: path, data: content} }

// Stream is content made on demand. write must give the same bytes each time.
func Stream(write func(io.Writer) error) Source { return Source{write: write} }

// Remote is Stream for content that is dear to fetch. Its size is known, and sum gives its SHA-256.
func Remote(size int64, write func(io.Writer) error, sum func() (Sum, error)) Source {
	return Source{write: write, far: &remote{size, sum}}
}

// WithSum returns the same content with its SHA-256, which is believed without a check.
func (s Source) WithSum(sum Sum) Source {
	s.sum = &sum
	return s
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
	if s.far != nil {
		return s.far.size, true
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

// Memory returns the bytes behind a source made by Bytes, Text or ReadEarlier.
func (s Source) Memory() ([]byte, bool) {
	return s.data, s.data != nil || s.path == "" && s.write == nil
}

// OpenFile is os.Open, but does not wait for a writer if the path has become a named pipe.
func OpenFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Open starts reading the content.
func (s Source) Open() (io.ReadCloser, error) {
	switch {
	case s.path != "" && s.data == nil:
		return OpenFile(s.path)
	case s.write != nil:
		reader, writer := io.Pipe()
		go func() {
			// Nobody could recover from a panic here, so the reader gets it as an error.
			defer func() {
				if cause := recover(); cause != nil {
					_ = writer.CloseWithError(fmt.Errorf("internal error; please report it: %v\n%s", cause, debug.Stack()))
				}
			}()
			_ = writer.CloseWithError(s.write(writer))
		}()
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
	source, err := OpenFile(s.path)
	if err != nil {
		return err
	}
	defer source.Close()
	if dest, ok := w.(*os.File); ok {
		_, err := dest.ReadFrom(source) // This copies within the kernel, where the system can.
		return err
	}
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
	case s.far != nil && s.far.size > limit:
		err = ErrTooLarge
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
	source, err := OpenFile(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return nil, err
	} else if info.Size() > limit {
		return nil, ErrTooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(source, min(limit, math.MaxInt64-1)+1))
	return content.Bytes(), err
}

// Sum returns the content's SHA-256.
func (s Source) Sum() (Sum, error) {
	if s.sum != nil {
		return *s.sum, nil
	} else if data, ok := s.Memory(); ok {
		return SumOf(data), nil
	} else if s.far != nil {
		return s.far.sum()
	}
	return s.CopyAndSum(io.Discard)
}

// SameContent reports whether two sources hold the same bytes.
func SameContent(a, b Source) (bool, error) {
	first, err := a.Sum()
	second, otherErr := b.Sum()
	return first == second, cmp.Or(err, otherErr)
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
