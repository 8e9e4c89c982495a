package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// A frame is the header, the name it is filed under, its fields, and the
// SHA-256 of all that. The name keeps a misplaced frame from being believed.
var frameHeader = fmt.Appendf(nil, "agentpack store %d\n", Version)

// maxFrameBytes is far above the frame of a million files.
const maxFrameBytes = 1 << 30

// encoder writes a frame's fields. encoding/gob and JSON cost more to decode
// than everything else that an unchanged target needs.
type encoder struct{ data []byte }

func newEncoder(name tree.Sum, capacity int) *encoder {
	return &encoder{data: append(append(make([]byte, 0, capacity+128), frameHeader...), name[:]...)}
}

func (e *encoder) int(n int64)    { e.data = binary.AppendVarint(e.data, n) }
func (e *encoder) count(n int)    { e.int(int64(n)) }
func (e *encoder) sum(s tree.Sum) { e.data = append(e.data, s[:]...) }

func (e *encoder) bytes(b []byte) {
	e.count(len(b))
	e.data = append(e.data, b...)
}

func (e *encoder) string(s string) {
	e.count(len(s))
	e.data = append(e.data, s...)
}

func (e *encoder) strings(list []string) {
	e.count(len(list))
	for _, s := range list {
		e.string(s)
	}
}

func (e *encoder) bool(b bool) {
	if b {
		e.int(1)
	} else {
		e.int(0)
	}
}

func (e *encoder) sealed() tree.Source {
	e.sum(tree.SumOf(e.data))
	return tree.Bytes(e.data)
}

// decoder reads fields back. Past the end it gives zero values and sets failed.
type decoder struct {
	data   []byte
	failed bool
}

// readFrame returns a decoder for the fields, or nil when the frame is missing or damaged.
func readFrame(path string, name tree.Sum) *decoder {
	data, err := tree.File(path).Read(maxFrameBytes)
	if err != nil || len(data) < sha256.Size {
		return nil
	}
	body, checksum := data[:len(data)-sha256.Size], data[len(data)-sha256.Size:]
	fields, ours := bytes.CutPrefix(body, frameHeader)
	d := &decoder{data: fields}
	if !ours || tree.SumOf(body) != tree.Sum(checksum) || d.sum() != name {
		return nil
	}
	return d
}

func (d *decoder) int() int64 {
	n, width := binary.Varint(d.data)
	if width <= 0 {
		d.failed = true
		return 0
	}
	d.data = d.data[width:]
	return n
}

// count reads a length, which cannot be more than the bytes that are left.
func (d *decoder) count() int {
	n := d.int()
	if n < 0 || n > int64(len(d.data)) {
		d.failed = true
		return 0
	}
	return int(n)
}

func (d *decoder) bytes() []byte {
	n := d.count()
	field := d.data[:n:n]
	d.data = d.data[n:]
	return field
}

func (d *decoder) sum() (sum tree.Sum) {
	n := copy(sum[:], d.data)
	d.data, d.failed = d.data[n:], d.failed || n < len(sum)
	return sum
}

func (d *decoder) strings() []string {
	list := make([]string, d.count())
	for i := range list {
		list[i] = d.string()
	}
	return list
}

func (d *decoder) string() string { return string(d.bytes()) }
func (d *decoder) bool() bool     { return d.int() != 0 }
func (d *decoder) whole() bool    { return !d.failed && len(d.data) == 0 }
