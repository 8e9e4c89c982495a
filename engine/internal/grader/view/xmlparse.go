package view

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// encoding/xml will not do here: it accepts much that is not well formed, does
// not normalise attribute values, and hides which text was a CDATA section.

var (
	errMalformedXML = errors.New("not well-formed XML")
	errXMLTooDeep   = errors.New("XML nested too deeply")
)

const xmlSpace = " \t\r\n"

var xmlDeclaration = sync.OnceValue(func() *regexp.Regexp {
	field := func(name, value string) string {
		return `[ \t\n]+` + name + `[ \t\n]*=[ \t\n]*(?:"(?:` + value + `)"|'(?:` + value + `)')`
	}
	return regexp.MustCompile(`^<\?xml` + field("version", `1\.[0-9]+`) +
		`(?:` + field("encoding", `[A-Za-z][A-Za-z0-9._-]*`) + `)?(?:` + field("standalone", "yes|no") + `)?[ \t\n]*\?>`)
})

type xmlAttribute struct{ name, value string }

type xmlTag struct {
	name     string
	declared []string // namespace prefixes
}

// xmlParser methods consume from rest and report whether it was well formed.
type xmlParser struct {
	rest       string
	tree       *xmlTree
	open       []xmlTag
	prefixes   map[string]int // how many open elements declare each
	attributes []xmlAttribute // reused from tag to tag
}

// parseXML feeds the root element to tree, and returns the view of the DOCTYPE if there is one.
func parseXML(content string, tree *xmlTree) (doctype map[string]any, err error) {
	if strings.ContainsFunc(content, func(r rune) bool { return !isXMLChar(r) }) {
		return nil, errMalformedXML
	}
	content = strings.ReplaceAll(strings.ReplaceAll(content, "\r\n", "\n"), "\r", "\n")
	p := xmlParser{rest: content, tree: tree, prefixes: map[string]int{"xml": 1}}
	if end := strings.Index(content, "?>"); end >= 0 && strings.HasPrefix(content, "<?xml") {
		p.take(xmlDeclaration().FindString(content[:end+2]))
	}
	ok := p.outsideRoot()
	if ok && p.take("<!DOCTYPE") {
		doctype, ok = p.doctype()
		ok = ok && p.outsideRoot()
	}
	ok = ok && p.take("<") && p.startTag()
	for ok && len(p.open) > 0 {
		if len(p.open) > MaxXMLNesting {
			return nil, errXMLTooDeep
		}
		ok = p.node()
	}
	if !ok || !p.outsideRoot() || p.rest != "" {
		return nil, errMalformedXML
	}
	return doctype, nil
}

func (p *xmlParser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

// through consumes up to and including end, and returns what came before it.
func (p *xmlParser) through(end string) (before string, ok bool) {
	before, p.rest, ok = strings.Cut(p.rest, end)
	return before, ok
}

func (p *xmlParser) space() bool {
	n := 0
	for n < len(p.rest) && p.rest[n] <= ' ' { // other control characters were refused at the start
		n++
	}
	p.rest = p.rest[n:]
	return n > 0
}

func (p *xmlParser) quoted() (string, bool) {
	if p.take(`"`) {
		return p.through(`"`)
	}
	if p.take("'") {
		return p.through("'")
	}
	return "", false
}

// name consumes a name with at most one prefix, and returns "" if there is none.
func (p *xmlParser) name() string {
	n := localNameLength(p.rest)
	if n > 0 && strings.HasPrefix(p.rest[n:], ":") {
		if local := localNameLength(p.rest[n+1:]); local > 0 {
			n += 1 + local
		}
	}
	name := p.rest[:n]
	p.rest = p.rest[n:]
	return name
}

func (p *xmlParser) outsideRoot() bool {
	for ok := true; ok; {
		p.space()
		switch {
		case p.take("<!--"):
			ok = p.comment()
		case p.take("<?"):
			ok = p.instruction()
		default:
			return true
		}
	}
	return false
}

func (p *xmlParser) comment() bool {
	_, ok := p.through("--")
	return ok && p.take(">")
}

func (p *xmlParser) instruction() bool {
	target := p.name()
	if target == "" || strings.EqualFold(target, "xml") || !strings.HasPrefix(p.rest, "?>") && !p.space() {
		return false
	}
	_, ok := p.through("?>")
	return ok
}

// doctype has no rule for an internal subset, so nothing can define an entity.
func (p *xmlParser) doctype() (map[string]any, bool) {
	spaced := p.space()
	name := p.name()
	doctype := map[string]any{"name": name, "public_id": nil, "system_id": nil}
	identifier := func(field string) (ok bool) {
		if p.space() {
			doctype[field], ok = p.quoted()
		}
		return ok
	}
	ok := spaced && name != ""
	if p.space() {
		if p.take("PUBLIC") {
			ok = ok && identifier("public_id") && identifier("system_id")
		} else if p.take("SYSTEM") {
			ok = ok && identifier("system_id")
		}
		p.space()
	}
	return doctype, ok && p.take(">")
}

func (p *xmlParser) node() bool {
	switch {
	case p.take("</"):
		name := p.name()
		p.space()
		ok := name == p.open[len(p.open)-1].name && p.take(">")
		p.closeElement()
		return ok
	case p.take("<!--"):
		p.tree.admit()
		return p.comment()
	case p.take("<?"):
		p.tree.admit()
		return p.instruction()
	case p.take("<![CDATA["):
		content, ok := p.through("]]>")
		p.tree.text(content)
		return ok
	case p.take("<"):
		return p.startTag()
	}
	end := strings.IndexByte(p.rest, '<')
	if end < 0 || strings.Contains(p.rest[:end], "]]>") {
		return false
	}
	content, ok := resolveReferences(p.rest[:end])
	p.rest = p.rest[end:]
	p.tree.text(content)
	return ok
}

func (p *xmlParser) startTag() bool {
	tag := xmlTag{name: p.name()}
	p.attributes = p.attributes[:0]
	for p.space() && localNameLength(p.rest) > 0 {
		attribute, ok := p.attribute()
		if !ok {
			return false
		}
		if prefix, ok := strings.CutPrefix(attribute.name, "xmlns:"); ok && attribute.value != "" {
			tag.declared = append(tag.declared, prefix)
			p.prefixes[prefix]++
		}
		p.attributes = append(p.attributes, attribute)
	}
	empty := p.take("/")
	if tag.name == "" || !p.take(">") || !p.inScope(tag.name) {
		return false
	}
	seen := make(map[string]bool, len(p.attributes))
	for _, attribute := range p.attributes {
		declares := strings.HasPrefix(attribute.name, "xmlns:") && attribute.value != ""
		if seen[attribute.name] || !declares && !p.inScope(attribute.name) {
			return false
		}
		seen[attribute.name] = true
	}
	p.open = append(p.open, tag)
	p.tree.start(tag.name, p.attributes)
	if empty {
		p.closeElement()
	}
	return true
}

func (p *xmlParser) attribute() (xmlAttribute, bool) {
	name := p.name()
	p.space()
	assigned := p.take("=")
	p.space()
	raw, closed := p.quoted()
	value, resolved := resolveReferences(strings.ReplaceAll(strings.ReplaceAll(raw, "\n", " "), "\t", " "))
	return xmlAttribute{name, value}, assigned && closed && resolved && !strings.Contains(raw, "<")
}

func (p *xmlParser) inScope(name string) bool {
	prefix, _, prefixed := strings.Cut(name, ":")
	return !prefixed || p.prefixes[prefix] > 0
}

func (p *xmlParser) closeElement() {
	for _, prefix := range p.open[len(p.open)-1].declared {
		p.prefixes[prefix]--
	}
	p.open = p.open[:len(p.open)-1]
	p.tree.end()
}

func resolveReferences(raw string) (string, bool) {
	if !strings.Contains(raw, "&") {
		return raw, true
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(raw, "&")
		out.WriteString(before)
		if !found {
			return out.String(), true
		}
		reference, after, closed := strings.Cut(after, ";")
		r := referencedRune(reference)
		if !closed || !isXMLChar(r) {
			return "", false
		}
		out.WriteRune(r)
		raw = after
	}
}

var xmlEntities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "apos": '\'', "quot": '"'}

// referencedRune is NUL, which XML forbids, for a reference that means nothing.
func referencedRune(reference string) rune {
	if r, isEntity := xmlEntities[reference]; isEntity {
		return r
	}
	digits, numeric := strings.CutPrefix(reference, "#")
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 31)
	if !numeric || err != nil {
		return 0
	}
	return rune(code)
}

func isXMLChar(r rune) bool {
	if r < ' ' {
		return r == '\t' || r == '\n' || r == '\r'
	}
	return utf8.ValidRune(r) && r != 0xfffe && r != 0xffff
}

// localNameLength measures the name, without colons, at the start of s.
func localNameLength(s string) int {
	for i, r := range s {
		if !isNameStart(r) && (i == 0 || !isNameRest(r)) {
			return i
		}
	}
	return len(s)
}

// isNameStart and isNameRest follow the fifth edition of XML 1.0.
func isNameStart(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || r == '_'
	}
	return 0xc0 <= r && r <= 0x2ff && r != 0xd7 && r != 0xf7 || 0x370 <= r && r <= 0x1fff && r != 0x37e ||
		r == 0x200c || r == 0x200d || 0x2070 <= r && r <= 0x218f || 0x2c00 <= r && r <= 0x2fef ||
		0x3001 <= r && r <= 0xd7ff || 0xf900 <= r && r <= 0xfdcf || 0xfdf0 <= r && r <= 0xfffd ||
		0x10000 <= r && r <= 0xeffff
}

func isNameRest(r rune) bool {
	return '0' <= r && r <= '9' || r == '-' || r == '.' || r == 0xb7 || 0x300 <= r && r <= 0x36f || r == 0x203f || r == 0x2040
}
