package scrub

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// shortestTellingHost keeps random bytes from being taken for a host name.
const shortestTellingHost = 5

// probe is the quick first look, which lets most files pass without being decoded.
type probe struct {
	needles []needle
	reach   int
	window  []byte

	head     []byte // the first bytes
	size     int64
	host     bool // a rule occurs that must know values from names
	mentions bool // some rule's text occurs, whatever surrounds it
	telling  bool // and it is too long to be there by chance
}

type needle struct {
	bytes         []byte
	telling, host bool
}

func needlesOf(rules []rule) []needle {
	var needles []needle
	for _, rule := range rules {
		var little, big []byte
		for _, unit := range utf16.Encode([]rune(rule.from)) {
			little, big = binary.LittleEndian.AppendUint16(little, unit), binary.BigEndian.AppendUint16(big, unit)
		}
		for _, encoded := range [][]byte{[]byte(rule.from), little, big} {
			needles = append(needles, needle{encoded, len(rule.from) >= shortestTellingHost, rule.valuesOnly})
		}
	}
	return needles
}

func newProbe(needles []needle) *probe {
	p := &probe{needles: needles}
	for _, needle := range needles {
		p.reach = max(p.reach, len(needle.bytes))
	}
	return p
}

func (p *probe) Write(chunk []byte) (int, error) {
	p.head = append(p.head, chunk[:min(len(chunk), gzipHeaderSize-len(p.head))]...)
	p.size += int64(len(chunk))
	// The window spans the seam with the previous chunk.
	p.window = append(p.window, chunk[:min(len(chunk), p.reach)]...)
	for _, needle := range p.needles {
		news := !p.mentions || needle.telling && !p.telling || needle.host && !p.host
		if news && (bytes.Contains(chunk, needle.bytes) || bytes.Contains(p.window, needle.bytes)) {
			p.mentions, p.telling, p.host = true, p.telling || needle.telling, p.host || needle.host
		}
	}
	tail := p.window
	if len(chunk) > p.reach {
		tail = chunk
	}
	p.window = append(p.window[:0], tail[max(len(tail)-p.reach, 0):]...)
	return len(chunk), nil
}
