package scrub

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// shortestDistinctive is the length from which a match in a binary file is unlikely to be chance.
const shortestDistinctive = 5

// probe is the quick first look, which lets most files pass without being decoded.
type probe struct {
	needles []needle
	reach   int
	window  []byte

	head        []byte // the first bytes
	size        int64
	valuesOnly  bool // The text of a rule with valuesOnly occurs.
	mentions    bool // The text of some rule occurs, whatever surrounds it.
	distinctive bool // The text that occurs is too long to be there by chance.
	home        bool // The home's path occurs.
}

type needle struct {
	bytes                         []byte
	distinctive, valuesOnly, home bool
}

// encodings gives a text in UTF-8 and in both orders of UTF-16.
func encodings(text string) [][]byte {
	var little, big []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		little, big = binary.LittleEndian.AppendUint16(little, unit), binary.BigEndian.AppendUint16(big, unit)
	}
	return [][]byte{[]byte(text), little, big}
}

func needlesOf(rules []rule) []needle {
	var needles []needle
	for _, rule := range rules {
		for _, encoded := range encodings(rule.from) {
			needles = append(needles, needle{bytes: encoded, distinctive: len(rule.from) >= shortestDistinctive, valuesOnly: rule.valuesOnly})
		}
	}
	return needles
}

// homeNeedles finds the home's path in a binary file, where nothing shows how far a path goes.
func (id Identity) homeNeedles() (needles []needle) {
	home := id.home()
	if home == "" {
		return nil
	}
	// A home such as /root also starts /rootfs and ends </root>, and /home/us starts the computer's own.
	if strings.Count(home, "/") == 1 || strings.HasPrefix(ComputerHome, home) {
		home += "/"
	}
	for _, rule := range homeRules(home, "", nil) {
		for _, encoded := range encodings(rule.from) {
			needles = append(needles, needle{bytes: encoded, home: true})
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
	// The window joins the end of the previous chunk to the start of this one, for a match that spans both.
	p.window = append(p.window, chunk[:min(len(chunk), p.reach)]...)
	for _, needle := range p.needles {
		wouldAdd := !p.mentions && !needle.home || needle.distinctive && !p.distinctive || needle.valuesOnly && !p.valuesOnly || needle.home && p.mentions && !p.home
		if wouldAdd && (bytes.Contains(chunk, needle.bytes) || bytes.Contains(p.window, needle.bytes)) {
			p.mentions, p.distinctive, p.valuesOnly = true, p.distinctive || needle.distinctive, p.valuesOnly || needle.valuesOnly
			p.home = p.home || needle.home
		}
	}
	tail := p.window
	if len(chunk) > p.reach {
		tail = chunk
	}
	p.window = append(p.window[:0], tail[max(len(tail)-p.reach, 0):]...)
	return len(chunk), nil
}
