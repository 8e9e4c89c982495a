package zipwrite

import (
	"bytes"
	"errors"
	"io"
)

const (
	endSize     = 22
	locatorSize = 20
	// maxTail covers the longest comment and what tools append after it.
	maxTail = 256 << 10
)

// ErrNotZip reports a file without a zip directory.
var ErrNotZip = errors.New("it is not a zip file, or it is truncated")

// End is the last record of a zip file and what follows it.
type End struct {
	Offset        int64 // of the two bytes that give the comment's length
	CommentLength int   // as declared there
	Trailer       []byte
}

// FindEnd locates the record by its fit with the directory, not by its mark
// alone, which a comment or a stored zip file may also hold.
func FindEnd(file io.ReaderAt, size int64) (End, error) {
	base := max(size-maxTail, 0)
	tail := make([]byte, size-base)
	if n, err := file.ReadAt(tail, base); n < len(tail) {
		return End{}, err
	}
	for limit := len(tail) - endSize + len(endMark); limit > 0; {
		at := bytes.LastIndex(tail[:limit], []byte(endMark))
		if at < 0 {
			break
		}
		record := tail[at:]
		directoryEnd := int64(le.Uint32(record[12:])) + int64(le.Uint32(record[16:]))
		if directoryEnd == base+int64(at) || at >= locatorSize && bytes.HasPrefix(tail[at-locatorSize:], []byte(locatorMark)) {
			return End{
				Offset:        base + int64(at) + endSize - 2,
				CommentLength: int(le.Uint16(record[endSize-2:])),
				Trailer:       record[endSize:],
			}, nil
		}
		limit = at
	}
	return End{}, ErrNotZip
}
