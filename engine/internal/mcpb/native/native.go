// Package native tells from its first bytes which system a binary is for.
package native

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
)

// HeadSize is how much of a file Identify wants to see.
const HeadSize = 1024

// Binary is machine code for one system. The zero value is any other file.
type Binary struct {
	Platform     string `json:"platform"` // linux, darwin or win32
	Architecture string `json:"architecture"`
}

func (b Binary) String() string { return b.Platform + " (" + b.Architecture + ")" }

var little, big = binary.LittleEndian, binary.BigEndian

// Identify reads an ELF, Mach-O or PE header.
func Identify(head []byte) Binary {
	if len(head) < 64 {
		return Binary{}
	}
	switch string(head[:4]) {
	case "\x7fELF":
		machine := little.Uint16(head[18:])
		if head[5] == 2 {
			machine = big.Uint16(head[18:])
		}
		return Binary{"linux", architecture(uint32(machine), 3, 62, 40, 183)}
	case "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe":
		return Binary{"darwin", machArchitecture(little.Uint32(head[4:]))}
	case "\xca\xfe\xba\xbe":
		return universal(head)
	}
	if at := int64(little.Uint32(head[60:])); bytes.HasPrefix(head, []byte("MZ")) &&
		at+6 <= int64(len(head)) && bytes.HasPrefix(head[at:], []byte("PE\x00\x00")) {
		return Binary{"win32", architecture(uint32(little.Uint16(head[at+4:])), 0x14c, 0x8664, 0x1c4, 0xaa64)}
	}
	return Binary{}
}

func universal(head []byte) Binary {
	const entrySize = 20
	// A Java class has the same magic, and its version, from 45 up, where the count is.
	count := big.Uint32(head[4:])
	if count == 0 || count > 8 || 8+int(count)*entrySize > len(head) {
		return Binary{}
	}
	var names []string
	for i := range count {
		names = append(names, machArchitecture(big.Uint32(head[8+i*entrySize:])))
	}
	return Binary{"darwin", strings.Join(names, "+")}
}

func machArchitecture(cpu uint32) string { return architecture(cpu, 7, 0x1000007, 12, 0x100000c) }

// architecture names a machine code, given the format's codes for the usual four.
func architecture(code, x86, x64, arm, arm64 uint32) string {
	switch code {
	case x86:
		return "x86"
	case x64:
		return "x64"
	case arm:
		return "arm"
	case arm64:
		return "arm64"
	}
	return fmt.Sprintf("machine %#x", code)
}
