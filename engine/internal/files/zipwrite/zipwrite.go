// Package zipwrite writes zip files whose bytes depend on the members alone: not
// on the clock, the CPU, the number of workers or what could be reused.
package zipwrite

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"runtime"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	// chunkSize is how much is compressed at once. It shapes the output.
	chunkSize = 1 << 20
	// maxRatio keeps members from looking like zip bombs to their installer.
	maxRatio = 50
	// maxWorkers bounds memory on machines with many cores.
	maxWorkers = 8
)

// Member is a file to pack.
type Member struct {
	Path       string
	Source     tree.Source
	Executable bool // even if its first bytes do not say so
	// StreamSize must give the length of a source that is made on demand, so that a
	// large one can be packed without being held in memory. Other sources need none.
	StreamSize int64
}

// Inspector sees each member's content as it is read, which spares checks a
// second reading.
type Inspector interface {
	io.Writer
	// Finish describes the content written since the last call.
	Finish() string
}

// Options says how to pack. Only Store changes the bytes.
type Options struct {
	Store        bool             // do not compress
	Workers      int              // 0 means one for each core
	NewInspector func() Inspector // NewInspector must be set.

	// An earlier archive and the Index of its records, to copy members from.
	PreviousPath  string
	PreviousIndex []byte
}

// Content is what packing found out about a member's bytes, whatever its path.
type Content struct {
	Size, PackedSize int64
	Facts            string // from the Inspector

	crc             uint32
	deflated        bool
	looksExecutable bool
}

// Record is a packed member.
type Record struct {
	*Member
	Content

	headerOffset, dataOffset int64
}

// piece is a member as a worker prepares it.
type piece struct {
	Content
	data     []byte
	large    bool
	previous *indexed
}

type writer struct {
	Options
	out      countingWriter
	previous *previous
}

func newWriter(out io.Writer, options Options) *writer {
	if options.Workers <= 0 {
		options.Workers = min(runtime.GOMAXPROCS(0), maxWorkers)
	}
	return &writer{Options: options, out: countingWriter{Writer: bufio.NewWriterSize(out, 256<<10)}, previous: openPrevious(options)}
}

// Write packs the members in the order given, and returns their records and the archive's size.
func Write(ctx context.Context, out io.Writer, members []Member, options Options) ([]Record, int64, error) {
	w := newWriter(out, options)
	defer w.previous.close()

	records := make([]Record, len(members))
	err := inOrder(ctx, len(members), w.Workers,
		func(worker *worker, i int) (piece, int, error) {
			prepared, err := w.prepare(worker, &members[i])
			return prepared, len(prepared.data), err
		},
		func(i int, prepared piece) error {
			records[i] = Record{Member: &members[i], Content: prepared.Content}
			return w.emit(ctx, &records[i], prepared)
		})
	if err != nil {
		return nil, 0, err
	}
	w.writeDirectory(records)
	return records, w.out.offset, w.out.Flush()
}

func (w *writer) prepare(worker *worker, member *Member) (piece, error) {
	if len(member.Path) > max16 {
		return piece{}, fmt.Errorf("the path %.60q... is longer than a zip file can hold", member.Path)
	}
	if found := w.previous.find(member.Source); found != nil {
		return piece{Content: found.Content, previous: found}, nil
	}
	if member.StreamSize > chunkSize {
		return piece{large: true}, nil
	}
	data, whole, err := worker.readSmall(member.Source)
	if err != nil || !whole {
		return piece{large: true}, err
	}
	if sum, known := member.Source.KnownSum(); known && sum != tree.SumOf(data) {
		return piece{}, changedError(member)
	}
	if worker.inspector == nil {
		worker.inspector = w.NewInspector()
	}
	return worker.packSmall(data, w.Store), nil
}

func (w *writer) emit(ctx context.Context, record *Record, prepared piece) error {
	if prepared.large {
		return w.packLarge(ctx, record)
	}
	w.writeHeader(record)
	var err error
	if prepared.previous != nil {
		err = w.previous.copy(&w.out, prepared.previous)
	} else {
		_, err = w.out.Write(prepared.data)
	}
	w.writeDescriptor(record)
	return err
}

func changedError(member *Member) error {
	return fmt.Errorf("%s changed while it was being packed; try again", member.Path)
}

// countingWriter knows the offset. As with any bufio.Writer, an error sticks
// until Flush, so headers are written unchecked.
type countingWriter struct {
	*bufio.Writer
	offset int64
}

func (c *countingWriter) Write(p []byte) (int, error) {
	c.offset += int64(len(p))
	return c.Writer.Write(p)
}
