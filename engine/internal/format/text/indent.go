package text

import "bytes"

// indent lays out what encoding/json wrote, as json.Indent would with two
// spaces. It is several times faster, since it need not check the syntax again.
func indent(compact []byte) []byte {
	out := make([]byte, 0, len(compact)*3/2+64)
	depth := 0
	newLine := func() {
		out = append(out, '\n')
		for range depth {
			out = append(out, ' ', ' ')
		}
	}
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; c {
		case '"':
			end := i + stringLength(compact[i:])
			out, i = append(out, compact[i:end]...), end-1
		case '{', '[':
			out = append(out, c)
			if next := compact[i+1]; next == '}' || next == ']' {
				out, i = append(out, next), i+1
			} else {
				depth++
				newLine()
			}
		case '}', ']':
			depth--
			newLine()
			out = append(out, c)
		case ',':
			out = append(out, c)
			newLine()
		case ':':
			out = append(out, c, ' ')
		default:
			out = append(out, c)
		}
	}
	return out
}

// stringLength measures the JSON string that data starts with, quotes included.
func stringLength(data []byte) int {
	for end := 1; ; {
		end += bytes.IndexByte(data[end:], '"') + 1
		backslashes := 0
		for data[end-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return end
		}
	}
}
