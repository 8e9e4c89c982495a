package view

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

var errDamagedGzip = errors.New("the gzip stream is damaged")

func (l Limits) gzipView(name string, data []byte) Entry {
	var entry Entry
	if content, err := l.gunzip(data); err != nil {
		entry = failed("", err.Error())
	} else {
		entry = l.ofContent(name, content)
		entry.measure("", "inflated bytes", len(content), l.inflationLimit(uint64(len(data))))
	}
	entry.Compression = Gzip
	return entry
}

func (l Limits) inflationLimit(compressed uint64) int {
	return int(min(min(compressed, uint64(l.InflatedBytes))*uint64(l.Inflation), uint64(l.InflatedBytes)))
}

// Gunzip joins the members of a gzip file, within the limits of a view. NUL
// padding may follow the last member.
func Gunzip(data []byte) ([]byte, error) { return DataGet.gunzip(data) }

func (l Limits) gunzip(data []byte) ([]byte, error) {
	var out bytes.Buffer
	limit := l.inflationLimit(uint64(len(data)))
	for {
		body, ok := afterGzipHeader(data)
		if !ok {
			return nil, errDamagedGzip
		}
		start := out.Len()
		trailer, err := inflate(&out, body, limit+1-start)
		if out.Len() > limit {
			return nil, fmt.Errorf("the gzip stream inflates to more than %d MiB or %d times its size", l.InflatedBytes>>20, l.Inflation)
		}
		member := out.Bytes()[start:]
		if err != nil || len(trailer) < 8 || u32(trailer) != uint64(crc32.ChecksumIEEE(member)) || u32(trailer[4:]) != uint64(len(member)) {
			return nil, errDamagedGzip
		}
		if data = trailer[8:]; len(bytes.TrimLeft(data, "\x00")) == 0 {
			return out.Bytes(), nil
		}
	}
}

// afterGzipHeader is here because compress/gzip and zlib disagree about long names and reserved flags.
func afterGzipHeader(data []byte) ([]byte, bool) {
	const headerCRC, extra, name, comment, reserved = 2, 4, 8, 16, 0xe0
	if len(data) < 12 || !unpack.IsGzip(data) || data[3]&reserved != 0 {
		return nil, false
	}
	flags, rest := data[3], data[10:]
	if flags&extra != 0 {
		rest = from(rest, 2+u16(rest))
	}
	for _, field := range []byte{name, comment} {
		if flags&field != 0 {
			_, rest, _ = bytes.Cut(rest, []byte{0})
		}
	}
	if flags&headerCRC != 0 {
		rest = from(rest, 2)
	}
	return rest, len(rest) > 0
}

// inflate appends at most limit bytes to out and returns what follows the stream.
func inflate(out *bytes.Buffer, stream []byte, limit int) ([]byte, error) {
	input := bytes.NewReader(stream)
	_, err := out.ReadFrom(io.LimitReader(flate.NewReader(input), int64(limit)))
	return stream[len(stream)-input.Len():], err
}

// from is data[offset:], or nothing when the offset lies outside.
func from(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }

func u16(data []byte) uint64 { return uint64(binary.LittleEndian.Uint16(data)) }
func u32(data []byte) uint64 { return uint64(binary.LittleEndian.Uint32(data)) }
func u64(data []byte) uint64 { return binary.LittleEndian.Uint64(data) }
