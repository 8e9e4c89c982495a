package zipwrite

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// chunk is one part of a member that is larger than chunkSize.
type chunk struct {
	raw, packed   []byte
	input, output *buffer
	last          bool
}

// packLarge streams a member through the workers, a chunk at a time.
func (w *writer) packLarge(ctx context.Context, record *Record) error {
	reader, closer, err := openSection(record.Source, record.StreamSize)
	if err != nil {
		return err
	}
	defer closer.Close()
	record.Size, record.deflated = reader.Size(), !w.Store
	if record.Size <= chunkSize {
		return changedError(record.Member)
	}
	if w.Store {
		// Readers that stream need a stored member's checksum in its header.
		record.PackedSize = record.Size
		err := w.eachChunk(ctx, record, reader, func(part chunk) error {
			record.crc = crc32.Update(record.crc, crc32.IEEETable, part.raw)
			return nil
		})
		if err != nil {
			return err
		}
	}

	w.writeHeader(record)
	inspector := w.NewInspector()
	var crc uint32
	var done int64
	content := tree.Stream(func(raw io.Writer) error {
		return w.eachChunk(ctx, record, reader, func(part chunk) error {
			if done == 0 {
				record.looksExecutable = disk.LooksExecutable(part.raw)
			}
			done += int64(len(part.raw))
			crc = crc32.Update(crc, crc32.IEEETable, part.raw)
			_, _ = raw.Write(part.raw) // Neither a hash nor an inspector fails.
			if packed := w.out.offset - record.dataOffset + int64(len(part.packed)); done > maxRatio*packed {
				return writeStoredBlocks(&w.out, part)
			}
			_, err := w.out.Write(part.packed)
			return err
		})
	})
	if sum, known := record.Source.KnownSum(); known {
		content = content.Verified(sum, changedError(record.Member))
	}
	if err := content.Copy(inspector); err != nil {
		return err
	}
	if w.Store && crc != record.crc {
		return changedError(record.Member)
	}
	record.crc, record.Facts, record.PackedSize = crc, inspector.Finish(), w.out.offset-record.dataOffset
	w.writeDescriptor(record)
	return nil
}

func (w *writer) eachChunk(ctx context.Context, record *Record, reader *io.SectionReader, use func(chunk) error) error {
	count := int((record.Size + chunkSize - 1) / chunkSize)
	return inOrder(ctx, count, w.Workers,
		func(worker *worker, i int) (chunk, int, error) {
			start := int64(i) * chunkSize
			before := min(start, dictionarySize)
			part := chunk{input: buffers.Get().(*buffer), last: i == count-1}
			data := part.input[:before+min(chunkSize, record.Size-start)]
			if _, err := reader.ReadAt(data, start-before); errors.Is(err, io.EOF) {
				return part, 0, changedError(record.Member)
			} else if err != nil {
				return part, 0, err
			}
			part.raw, part.packed = data[before:], data[before:]
			if record.deflated {
				part.output = buffers.Get().(*buffer)
				packed := bytes.NewBuffer(part.output[:0])
				worker.deflate(packed, data[:before], part.raw, part.last)
				part.packed = packed.Bytes()
			}
			return part, chunkSize, nil
		},
		func(_ int, part chunk) error {
			defer buffers.Put(part.input)
			if part.output != nil {
				defer buffers.Put(part.output)
			}
			return use(part)
		})
}

// writeStoredBlocks puts a chunk into a Deflate stream uncompressed.
func writeStoredBlocks(out io.Writer, part chunk) error {
	for rest := part.raw; len(rest) > 0; {
		size := min(len(rest), max16)
		header := []byte{0}
		if part.last && size == len(rest) {
			header[0] = 1
		}
		_, _ = out.Write(le.AppendUint16(le.AppendUint16(header, uint16(size)), ^uint16(size)))
		if _, err := out.Write(rest[:size]); err != nil {
			return err
		}
		rest = rest[size:]
	}
	return nil
}

func openSection(source tree.Source, size int64) (*io.SectionReader, io.Closer, error) {
	if data, inMemory := source.Memory(); inMemory {
		return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), io.NopCloser(nil), nil
	}
	path, onDisk := source.DiskPath()
	if !onDisk {
		stream := newStreamReader(source, size)
		return io.NewSectionReader(stream, 0, size), stream, nil
	}
	file, err := tree.OpenFile(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return io.NewSectionReader(file, 0, info.Size()), file, nil
}
