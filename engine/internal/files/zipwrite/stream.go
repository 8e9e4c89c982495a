package zipwrite

import (
	"io"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// streamReader lets the workers read chunks of content that can only be read from
// its start. Chunks are handed out in order, so each worker can wait for its turn.
type streamReader struct {
	source tree.Source
	size   int64

	mutex  sync.Mutex
	moved  *sync.Cond
	reader io.ReadCloser
	offset int64
	tail   []byte // The dictionary of the next chunk.
	err    error
}

func newStreamReader(source tree.Source, size int64) *streamReader {
	s := &streamReader{source: source, size: size}
	s.moved = sync.NewCond(&s.mutex)
	return s
}

// ReadAt reads the first chunk, or a later one with its dictionary before it. After
// the last chunk, the content can be read again.
func (s *streamReader) ReadAt(p []byte, offset int64) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer s.moved.Broadcast()
	for s.err == nil && offset+int64(len(s.tail)) != s.offset {
		s.moved.Wait()
	}
	if s.err == nil && s.reader == nil {
		s.reader, s.err = s.source.Open()
	}
	if s.err == nil {
		_, s.err = io.ReadFull(s.reader, p[copy(p, s.tail):])
	}
	if s.err != nil {
		return 0, s.err
	}
	s.offset, s.tail = offset+int64(len(p)), append(s.tail[:0], p[max(len(p)-dictionarySize, 0):]...)
	if s.offset == s.size {
		// A source may report a fault only at its end.
		_, s.err = io.Copy(io.Discard, s.reader)
		_ = s.Close()
		s.reader, s.offset, s.tail = nil, 0, nil
	}
	return len(p), s.err
}

func (s *streamReader) Close() error {
	if s.reader == nil {
		return nil
	}
	return s.reader.Close()
}
