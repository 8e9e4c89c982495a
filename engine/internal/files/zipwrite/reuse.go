package zipwrite

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// An index is its header and then, for each content: the SHA-256; offset, size
// and packed size in 8 bytes each; CRC, flags and the length of the facts in 4
// bytes each; the facts.
const (
	indexEntrySize = len(tree.Sum{}) + 3*8 + 3*4

	indexDeflated   = 1
	indexExecutable = 2
)

func indexHeader(store bool) []byte { return fmt.Appendf(nil, "zip index 1 store=%t\n", store) }

// Index describes an archive so that a later Write can copy from it. It covers
// the members whose source knew its SHA-256.
func Index(records []Record, options Options) []byte {
	index := append(make([]byte, 0, 64+len(records)*indexEntrySize), indexHeader(options.Store)...)
	for i := range records {
		record := &records[i]
		sum, known := record.Source.KnownSum()
		if !known {
			continue
		}
		var flags uint32
		if record.deflated {
			flags |= indexDeflated
		}
		if record.looksExecutable {
			flags |= indexExecutable
		}
		index = append64(append(index, sum[:]...), record.dataOffset, record.Size, record.PackedSize)
		index = append(append32(index, record.crc, flags, uint32(len(record.Facts))), record.Facts...)
	}
	return index
}

type indexed struct {
	Content
	offset int64
}

// parseIndex returns nil for an index that is damaged or was made with other options.
func parseIndex(index []byte, store bool, archiveSize int64) map[tree.Sum]*indexed {
	index, ok := bytes.CutPrefix(index, indexHeader(store))
	if !ok {
		return nil
	}
	entries := make([]indexed, len(index)/indexEntrySize)
	contents := make(map[tree.Sum]*indexed, len(entries))
	for i := 0; len(index) > 0; i++ {
		if len(index) < indexEntrySize {
			return nil
		}
		sum, fields, rest := tree.Sum(index), index[len(tree.Sum{}):], index[indexEntrySize:]
		offset, packed, flags, facts := le.Uint64(fields), le.Uint64(fields[16:]), le.Uint32(fields[28:]), le.Uint32(fields[32:])
		if uint64(facts) > uint64(len(rest)) || offset > uint64(archiveSize) || packed > uint64(archiveSize)-offset {
			return nil
		}
		entries[i] = indexed{offset: int64(offset), Content: Content{
			Size: int64(le.Uint64(fields[8:])), PackedSize: int64(packed), Facts: string(rest[:facts]),
			crc: le.Uint32(fields[24:]), deflated: flags&indexDeflated != 0, looksExecutable: flags&indexExecutable != 0,
		}}
		// Of equal contents the first is kept, so that which one is read is predictable.
		if contents[sum] == nil {
			contents[sum] = &entries[i]
		}
		index = rest[facts:]
	}
	return contents
}

// previous is an earlier archive. A nil one holds nothing.
type previous struct {
	file     *os.File
	contents map[tree.Sum]*indexed

	// Members are mostly wanted in their old order, so one read serves many.
	window       []byte
	windowOffset int64
	single       []byte
}

const readAhead = 256 << 10

func openPrevious(options Options) *previous {
	if options.PreviousPath == "" {
		return nil
	}
	file, err := tree.OpenFile(options.PreviousPath)
	if err != nil {
		return nil
	}
	p := &previous{file: file, window: make([]byte, 0, readAhead), single: make([]byte, readAhead)}
	if info, err := file.Stat(); err == nil {
		p.contents = parseIndex(options.PreviousIndex, options.Store, info.Size())
	}
	return p
}

func (p *previous) close() {
	if p != nil {
		_ = p.file.Close()
	}
}

func (p *previous) find(source tree.Source) *indexed {
	sum, known := source.KnownSum()
	if p == nil || !known {
		return nil
	}
	return p.contents[sum]
}

func (p *previous) copy(out io.Writer, content *indexed) error {
	for at, end := content.offset, content.offset+content.PackedSize; at < end; {
		data, err := p.read(at, int(min(end-at, readAhead)))
		if err != nil {
			return fmt.Errorf("reading the previous archive %s: %w", p.file.Name(), err)
		}
		if _, err := out.Write(data); err != nil {
			return err
		}
		at += int64(len(data))
	}
	return nil
}

func (p *previous) read(offset int64, size int) ([]byte, error) {
	if offset < p.windowOffset {
		// A repeated content lies behind; the members after it do not.
		_, err := p.file.ReadAt(p.single[:size], offset)
		return p.single[:size], err
	}
	if offset+int64(size) > p.windowOffset+int64(len(p.window)) {
		n, err := p.file.ReadAt(p.window[:readAhead], offset)
		if n < size {
			return nil, err
		}
		p.window, p.windowOffset = p.window[:n], offset
	}
	return p.window[offset-p.windowOffset:][:size], nil
}
