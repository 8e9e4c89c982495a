package dconf

import "strings"

// maxDepth is GLib's limit on nested containers.
const maxDepth = 128

const (
	numberKinds = "ynqiuxthd"
	stringKinds = "sog"
	basicKinds  = "b" + numberKinds + stringKinds
)

// gtype is a GVariant type. While a literal's type is inferred, it may also be
// of the kinds anyType, anyNumber and anyString.
type gtype struct {
	kind  byte     // the first character of the type string
	items []*gtype // of an array, maybe, tuple or dictionary entry
	align int
	size  int // zero unless all values have the same size
	// bare says that the literal names no type, so that "just" may be implied before it.
	bare bool
}

const (
	anyType   = '*'
	anyNumber = 'N'
	anyString = 'S'
)

func newType(kind byte, items ...*gtype) *gtype {
	t := &gtype{kind: kind, items: items, align: 1}
	switch kind {
	case 'b', 'y':
		t.size = 1
	case 'n', 'q':
		t.align, t.size = 2, 2
	case 'i', 'u', 'h':
		t.align, t.size = 4, 4
	case 'x', 't', 'd':
		t.align, t.size = 8, 8
	case 'v':
		t.align = 8
	case 'a', 'm':
		t.align = items[0].align
	case '(', '{':
		fixed, end := true, 0
		for _, item := range items {
			t.align, end = max(t.align, item.align), aligned(end, item.align)+item.size
			fixed = fixed && item.size > 0
		}
		if fixed {
			t.size = max(aligned(end, t.align), 1)
		}
	}
	return t
}

func aligned(offset, align int) int { return (offset + align - 1) &^ (align - 1) }

func (t *gtype) is(kinds string) bool { return strings.IndexByte(kinds, t.kind) >= 0 }

// cutType reads one type from the start of s. It returns nil if there is none.
func cutType(s string, depth int) (t *gtype, rest string) {
	if s == "" || depth > maxDepth {
		return nil, ""
	}
	kind, rest := s[0], s[1:]
	var items []*gtype
	more := func() bool {
		t, rest = cutType(rest, depth+1)
		items = append(items, t)
		return t != nil
	}
	ok := strings.IndexByte(basicKinds+"v", kind) >= 0
	switch kind {
	case 'a', 'm':
		ok = more()
	case '(':
		for !strings.HasPrefix(rest, ")") && more() {
		}
		rest, ok = strings.CutPrefix(rest, ")")
	case '{':
		if more() && t.is(basicKinds) && more() {
			rest, ok = strings.CutPrefix(rest, "}")
		}
	}
	if !ok {
		return nil, ""
	}
	return newType(kind, items...), rest
}

// parseType is nil unless s is exactly one type.
func parseType(s string) *gtype {
	if t, rest := cutType(s, 0); rest == "" {
		return t
	}
	return nil
}

func (t *gtype) String() string {
	var out strings.Builder
	out.WriteByte(t.kind)
	for _, item := range t.items {
		out.WriteString(item.String())
	}
	switch t.kind {
	case '(':
		out.WriteByte(')')
	case '{':
		out.WriteByte('}')
	}
	return out.String()
}

// keywords name the basic types in text.
var keywords = map[byte]string{
	'b': "boolean", 'y': "byte", 'n': "int16", 'q': "uint16", 'i': "int32", 'u': "uint32", 'x': "int64",
	't': "uint64", 'h': "handle", 'd': "double", 's': "string", 'o': "objectpath", 'g': "signature",
}
