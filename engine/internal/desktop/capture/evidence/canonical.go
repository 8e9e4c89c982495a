package evidence

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// appendCanonical serialises a parsed tree as RFC 8785 has it.
func appendCanonical(out []byte, value any) []byte {
	switch value := value.(type) {
	case bool:
		return strconv.AppendBool(out, value)
	case float64:
		if value == 0 {
			return append(out, '0') // also for -0
		}
		// encoding/json spells a finite number as ECMAScript does.
		number, _ := json.Marshal(value)
		return append(out, number...)
	case string:
		return appendString(out, value)
	case []any:
		out = append(out, '[')
		for i, item := range value {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendCanonical(out, item)
		}
		return append(out, ']')
	case object:
		out = append(out, '{')
		names := make([]string, 0, 16)
		for name := range value {
			names = append(names, name)
		}
		slices.SortFunc(names, CompareUTF16)
		for i, name := range names {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendCanonical(append(appendString(out, name), ':'), value[name])
		}
		return append(out, '}')
	}
	return append(out, "null"...)
}

func appendString(out []byte, s string) []byte {
	out = append(out, '"')
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case c == 0xed && i+2 < len(s) && s[i+1] >= 0xa0: // a lone surrogate
			out = fmt.Appendf(out, `\u%04x`, 0xd000|int(s[i+1]&0x3f)<<6|int(s[i+2]&0x3f))
			i += 2
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c >= ' ':
			out = append(out, c)
		default:
			if short := strings.IndexByte("\b\f\n\r\t", c); short >= 0 {
				out = append(out, '\\', "bfnrt"[short])
			} else {
				out = fmt.Appendf(out, `\u%04x`, c)
			}
		}
	}
	return append(out, '"')
}

// CompareUTF16 orders strings as JavaScript does, by UTF-16 code unit.
func CompareUTF16(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(utf16Rank(a[i]), utf16Rank(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}

// utf16Rank moves the lead bytes of U+E000 to U+FFFF behind those of the higher
// planes, whose surrogates sort first. Nothing else differs from byte order.
func utf16Rank(b byte) int {
	if b == 0xee || b == 0xef {
		return int(b) + 0x100
	}
	return int(b)
}
