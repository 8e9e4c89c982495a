package secret

import (
	"bytes"
	"encoding/base64"
)

const privateKey = "a private key"

// isKeyFile recognises, by their start, the key formats that have no PEM armor.
func isKeyFile(data []byte) bool {
	if bytes.HasPrefix(data, []byte("PuTTY-User-Key-File-")) {
		return bytes.Contains(data, []byte("Private-Lines:"))
	}
	header, size := derSequence(data)
	if size != len(data) || size < 48 {
		return false
	}
	// The version and the next tag of PKCS #8, PKCS #1 and SEC 1.
	for _, start := range []string{"\x02\x01\x00\x30", "\x02\x01\x00\x02", "\x02\x01\x01\x04"} {
		if bytes.HasPrefix(data[header:], []byte(start)) {
			return true
		}
	}
	return false
}

// derSequence returns the header's and the whole size of the sequence that data starts.
func derSequence(data []byte) (header, size int) {
	switch {
	case len(data) < 4 || data[0] != 0x30:
		return 0, 0
	case data[1] < 0x80:
		return 2, 2 + int(data[1])
	case data[1] == 0x81:
		return 3, 3 + int(data[2])
	case data[1] == 0x82:
		return 4, 4 + int(data[2])<<8 + int(data[3])
	}
	return 0, 0
}

// findArmoredKey returns where a PEM or OpenPGP private key starts, or -1. The
// header alone proves nothing, since every TLS library and its manual spell it.
func findArmoredKey(data []byte) int {
	// The search is fastest when it starts with a rare letter.
	const mark = "VATE KEY"
	for from := 0; ; {
		found := bytes.Index(data[from:], []byte(mark))
		if found < 0 {
			return -1
		}
		at := from + found
		from = at + len(mark)
		before := data[max(at-32, 0):at]
		if !bytes.HasSuffix(before, []byte("PRI")) || !bytes.Contains(before, []byte("--BEGIN ")) {
			continue
		}
		rest := bytes.TrimPrefix(data[from:min(len(data), from+overlap-64)], []byte(" BLOCK"))
		if rest, ok := bytes.CutPrefix(rest, []byte("-----")); ok && isKeyBody(rest) {
			return at
		}
	}
}

func isKeyBody(text []byte) bool {
	digits, encrypted := armorDigits(text)
	key, err := base64.RawStdEncoding.AppendDecode(nil, digits[:len(digits)&^3])
	if err != nil || len(key) < 45 || variety(digits) < 16 {
		return false
	}
	if _, size := derSequence(key); size > 0 && !encrypted {
		// A manual shows a key's first lines only.
		return size <= len(key)+2
	}
	return len(key) >= 120
}

// armorDigits collects the Base64 that follows a header, also where it is written
// as string literals, an indented block or a comment.
func armorDigits(text []byte) (digits []byte, encrypted bool) {
	shortRuns := 0
	for i := 0; i < len(text) && shortRuns < 2; {
		start := i
		for i < len(text) && (isAlphanumeric(text[i]) || text[i] == '+' || text[i] == '/' || isEscapedSlash(text[i:])) {
			i++
		}
		run := text[start:i]
		switch {
		case len(digits) == 0 && isArmorField(text[start:]):
			encrypted = encrypted || bytes.HasPrefix(text[start:], []byte("DEK-Info"))
			for i < len(text) && text[i] != '\n' && text[i] != '\\' {
				i++
			}
		case string(run) == "+" || string(run) == "//" || string(run) == "b" && i < len(text) && text[i] == '"':
		case len(run) > 0:
			// Only a key's last line is short, whereas all words of prose are.
			if len(run) < 40 {
				shortRuns++
			}
			digits = append(digits, bytes.ReplaceAll(run, []byte{'\\'}, nil)...)
		case text[i] == '\\':
			for i < len(text) && text[i] == '\\' {
				i++
			}
			i++
		case bytes.IndexByte([]byte(" \t\r\n\"'`,#*>"), text[i]) >= 0:
			i++
		case bytes.HasPrefix(text[i:], []byte("...")):
			return nil, false
		default:
			return digits, encrypted
		}
	}
	return digits, encrypted
}

func isEscapedSlash(text []byte) bool { return bytes.HasPrefix(text, []byte(`\/`)) }

func isArmorField(text []byte) bool {
	for _, field := range []string{"Proc-Type:", "DEK-Info:", "Version:", "Comment:"} {
		if bytes.HasPrefix(text, []byte(field)) {
			return true
		}
	}
	return false
}
