package zipwrite

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	// On Node packages, the next level takes 60% longer to save 1.4%.
	level = 6
	// dictionarySize is how far back Deflate can refer.
	dictionarySize = 32 << 10
)

// A buffer holds a chunk and its dictionary, or a chunk that Deflate made longer.
type buffer = [chunkSize + dictionarySize]byte

var (
	buffers     = sync.Pool{New: func() any { return new(buffer) }}
	compressors = sync.Pool{New: func() any {
		compressor, _ := flate.NewWriter(nil, level) // fails for an unknown level only
		return compressor
	}}
)

// worker is one goroutine's tools. They are made on first use, since a build
// that reuses nearly everything needs few of them.
type worker struct {
	input      *buffer
	output     bytes.Buffer
	compressor *flate.Writer
	inspector  Inspector
}

func (w *worker) release() {
	if w.input != nil {
		buffers.Put(w.input)
	}
	if w.compressor != nil {
		compressors.Put(w.compressor)
	}
}

// readSmall returns the content if it fits one chunk. It is valid until the next call.
func (w *worker) readSmall(source tree.Source) (data []byte, whole bool, err error) {
	if data, ok := source.Memory(); ok {
		return data, len(data) <= chunkSize, nil
	}
	reader, err := source.Open()
	if err != nil {
		return nil, false, err
	}
	defer reader.Close()
	if w.input == nil {
		w.input = buffers.Get().(*buffer)
	}
	for size := 0; size <= chunkSize; {
		n, err := reader.Read(w.input[size : chunkSize+1])
		size += n
		if errors.Is(err, io.EOF) {
			return w.input[:size], size <= chunkSize, nil
		} else if err != nil {
			return nil, false, err
		}
	}
	return nil, false, nil
}

func (w *worker) packSmall(data []byte, store bool) piece {
	_, _ = w.inspector.Write(data)
	content := Content{
		Size:            int64(len(data)),
		Facts:           w.inspector.Finish(),
		crc:             crc32.ChecksumIEEE(data),
		looksExecutable: disk.LooksExecutable(data),
	}
	if !store && len(data) > 0 {
		w.output.Reset()
		w.deflate(&w.output, nil, data, true)
		if size := w.output.Len(); size < len(data) && len(data) <= maxRatio*size {
			data, content.deflated = w.output.Bytes(), true
		}
	}
	content.PackedSize = int64(len(data))
	return piece{Content: content, data: bytes.Clone(data)}
}

// deflate compresses data, which follows dictionary. Unless it is the last, the
// output ends on a byte boundary, where the next chunk's can be joined on.
func (w *worker) deflate(out *bytes.Buffer, dictionary, data []byte, last bool) {
	if w.compressor == nil {
		w.compressor = compressors.Get().(*flate.Writer)
	}
	w.compressor.ResetDict(out, dictionary)
	// Writing to a bytes.Buffer cannot fail.
	_, _ = w.compressor.Write(data)
	if last {
		_ = w.compressor.Close()
	} else {
		_ = w.compressor.Flush()
	}
}
