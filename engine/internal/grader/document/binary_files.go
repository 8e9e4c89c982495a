package document

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file has what the readers of pictures, sounds and other binary formats share.

// Signal is the decoded content of a Picture or a Sound, by which two with other digests may still be close.
// It is never stored.
type Signal struct {
	// Cells has four bytes for each square of CellSize pixels, in rows of Width cells. The bytes are the luma
	// and the two chromas of the square when it lies on white, and its opacity.
	Cells []byte
	Width int
	// Samples has a sound at 16 bits, with its channels in turn.
	Samples []int16
	// Load, if it is set, gives the real signal, which was not decoded because it may not be needed.
	Load func() *Signal `json:"-"`
}

// fields reads the fields of a binary file in turn. It refuses a file that ends too early.
type fields struct {
	rest  []byte
	order binary.ByteOrder
}

func bigEndian(data []byte) *fields { return &fields{data, binary.BigEndian} }

func littleEndian(data []byte) *fields { return &fields{data, binary.LittleEndian} }

func (f *fields) take(length int) []byte {
	if length < 0 || length > len(f.rest) {
		fail("it is cut short, or is damaged")
	}
	taken := f.rest[:length]
	f.rest = f.rest[length:]
	return taken
}

// from gives a reader that starts further on, and leaves this one where it is.
func (f *fields) from(offset int) *fields {
	moved := *f
	moved.take(offset)
	return &moved
}

func (f *fields) u8() int  { return int(f.take(1)[0]) }
func (f *fields) u16() int { return int(f.order.Uint16(f.take(2))) }
func (f *fields) u32() int { return int(f.order.Uint32(f.take(4))) }
func (f *fields) u64() int { return int(f.order.Uint64(f.take(8))) }

// eachRIFFChunk visits the chunks of a WebP or WAV file, or of a list in one.
func (r *reading) eachRIFFChunk(chunks []byte, visit func(name string, content []byte)) {
	for in := littleEndian(chunks); len(in.rest) > 0; {
		r.spend(1)
		name, length := string(in.take(4)), in.u32()
		// A program that writes a sound to a pipe cannot go back to fill in its length.
		if name == "data" {
			length = min(length, len(in.rest))
		}
		visit(name, in.take(length))
		in.take(min(length%2, len(in.rest)))
	}
}

// isRIFF recognises a RIFF file of one form.
func isRIFF(form string) func([]byte) bool {
	return func(data []byte) bool {
		return len(data) >= 12 && string(data[:4]) == "RIFF" && string(data[8:12]) == form
	}
}

// riffBody gives the chunks of a RIFF file and what follows them.
func riffBody(data []byte, form string) (chunks, after []byte) {
	if !isRIFF(form)(data) {
		fail("it is not a %s file", form)
	}
	end := min(max(8+littleEndian(data[4:]).u32(), 12), len(data))
	return data[12:end], data[end:]
}

// facts collects the named parts of a file. A name may be given several values.
type facts map[string][]string

func (f facts) add(name, value string) {
	if value != "" {
		f[name] = append(f[name], value)
	}
}

// addResidue keeps bytes whose meaning is not read, so that they are compared as they stand.
func (f facts) addResidue(name string, content []byte) {
	const longestShown = 200
	shown := string(content)
	if shown == "" || len(shown) > longestShown || !utf8.ValidString(shown) || strings.ContainsFunc(shown, unicode.IsControl) {
		shown = digest(content)
	}
	f.add(strings.ToValidUTF8(name, "?"), shown)
}

// addTrailer keeps what follows the end of a file's content, unless it is only padding.
func (f facts) addTrailer(after []byte) {
	if len(bytes.Trim(after, "\x00")) > 0 {
		f.addResidue("bytes after the end", after)
	}
}

func (f facts) nodes() []*Node {
	nodes := map[string]*Node{}
	for name, values := range f {
		nodes[name] = fact(name, strings.Join(values, "\n"))
	}
	return named(nodes)
}

// addOrKeep lets read add the meaning of a piece of metadata. Real files often have malformed metadata,
// which is then compared as it stands.
func (f facts) addOrKeep(name string, content []byte, read func()) {
	if err := attempt(read); err != nil && IsPastLimit(err) {
		fail("%w", err)
	} else if err != nil {
		f.addResidue(name, content)
	}
}

// decoded calls a library's decoder. Some panic on a damaged file, which is a refusal like their errors.
func decoded[T any](refusal string, decode func() (T, error)) T {
	var result T
	isSound := func() bool {
		defer func() { _ = recover() }()
		var err error
		result, err = decode()
		return err == nil
	}
	if !isSound() {
		fail("%s", refusal)
	}
	return result
}

// isAmong looks for a name in a list that is written as words.
func isAmong(name, list string) bool { return slices.Contains(strings.Fields(list), name) }
