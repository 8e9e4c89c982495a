// Package unpack reads what is inside compressed files and archives, within limits.
package unpack

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/charmap"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// maxDepth is how many packed files, one inside another, Walk opens.
const maxDepth = 3

// MaxWalkBytes is how much Walk inflates of one file. It streams, so this bounds only its time.
const MaxWalkBytes = 8 << 30

const (
	zipLocal   = "PK\x03\x04"
	zipStored  = 0
	zipDeflate = 8
)

// IsGzip reports whether content that starts with head is a gzip file.
func IsGzip(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b\x08")) }

// Head returns the first bytes of some content, which tell its format.
func Head(source tree.Source, length int64) ([]byte, error) {
	reader, err := source.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(io.LimitReader(reader, length))
}

// IsPacked reports whether content that starts with head is a zip or gzip file with something in it.
func IsPacked(head []byte) bool { return IsGzip(head) || bytes.HasPrefix(head, []byte(zipLocal)) }

// Visitor hears of one piece of packed content, and must call copyTo once. The
// piece's name is "!/MEMBER" for each zip around it, so gzip adds nothing.
type Visitor func(name string, copyTo func(io.Writer))

// Walk shows visit what is compressed in a packed file, up to MaxWalkBytes in
// all, and reports whether that was everything. It is for searching: it streams,
// and so goes by a zip's member headers and not by its directory. A stored member
// is not visited, as its bytes are plain to see in the file itself.
func Walk(source tree.Source, visit Visitor) (whole bool, err error) {
	return walk(source, MaxWalkBytes, visit)
}

func walk(source tree.Source, room int64, visit Visitor) (whole bool, err error) {
	file, err := source.Open()
	if err != nil {
		return false, err
	}
	defer file.Close()
	u := unpacker{visit: visit, room: room}
	u.open(bufio.NewReaderSize(file, 32<<10), "", 0)
	return !u.missed, nil
}

type unpacker struct {
	visit  Visitor
	room   int64 // bytes that may still be inflated
	missed bool
}

// open looks into content, if it is packed.
func (u *unpacker) open(content *bufio.Reader, name string, depth int) {
	switch head, _ := content.Peek(len(zipLocal)); {
	case !IsPacked(head):
	case depth == maxDepth:
		u.missed = true
	case IsGzip(head):
		if inside, err := gzip.NewReader(content); err == nil {
			u.piece(inside, name, depth)
		} else {
			u.missed = true
		}
	default:
		for u.room >= 0 && skipTo(content, zipLocal) {
			u.member(content, name, depth)
		}
	}
}

// skipTo stops before the next signature, and reports whether there is one.
func skipTo(content *bufio.Reader, signature string) bool {
	for {
		window, _ := content.Peek(max(content.Buffered(), len(signature)))
		if len(window) < len(signature) {
			return false
		}
		if at := bytes.Index(window, []byte(signature)); at >= 0 {
			_, _ = content.Discard(at) // these bytes are buffered
			return true
		}
		_, _ = content.Discard(len(window) - len(signature) + 1)
	}
}

func (u *unpacker) member(archive *bufio.Reader, name string, depth int) {
	header := make([]byte, 30)
	_, err := io.ReadFull(archive, header)
	nameAndExtra := make([]byte, int(binary.LittleEndian.Uint16(header[26:]))+int(binary.LittleEndian.Uint16(header[28:])))
	if err == nil {
		_, err = io.ReadFull(archive, nameAndExtra)
	}
	name += "!/" + ZipName(nameAndExtra[:binary.LittleEndian.Uint16(header[26:])])
	const encrypted, sizeFollows = 1, 8
	flags, method, size := header[6], binary.LittleEndian.Uint16(header[8:]), binary.LittleEndian.Uint32(header[18:])
	sized := flags&sizeFollows == 0 && size != 0xffffffff
	switch {
	case err != nil, flags&encrypted != 0, method != zipStored && method != zipDeflate:
		u.missed = true
	case sized && size == 0:
	case method == zipDeflate:
		u.piece(flate.NewReader(archive), name, depth)
	case sized:
		stored := bufio.NewReader(io.LimitReader(archive, int64(size)))
		u.open(stored, name, depth+1)
		_, _ = io.Copy(io.Discard, stored) // a file that ends early hides nothing
	default:
		// The search for the next header goes through this content, and finds a zip's members too.
		head, _ := archive.Peek(len(zipLocal))
		u.missed = u.missed || IsGzip(head)
	}
}

func (u *unpacker) piece(content io.Reader, name string, depth int) {
	u.visit(name, func(out io.Writer) {
		inflated := bufio.NewReader(io.TeeReader(&metered{content, u}, out))
		u.open(inflated, name, depth+1)
		_, _ = io.Copy(io.Discard, inflated) // metered notes a failure
	})
}

// metered charges what it reads to an unpacker's room.
type metered struct {
	content io.Reader
	*unpacker
}

func (m *metered) Read(p []byte) (n int, err error) {
	if m.room >= 0 {
		n, err = m.content.Read(p)
		m.room -= int64(n)
	}
	if m.room < 0 {
		err = tree.ErrTooLarge
	}
	m.missed = m.missed || err != nil && !errors.Is(err, io.EOF)
	return n, err
}

// ZipName decodes the name of a zip member, which old tools write in code page 437.
// It ignores the UTF-8 flag, which many writers of UTF-8 names do not set.
func ZipName(raw []byte) string {
	if utf8.Valid(raw) {
		return string(raw)
	}
	name, _ := charmap.CodePage437.NewDecoder().Bytes(raw) // Every byte stands for a character.
	return string(name)
}
