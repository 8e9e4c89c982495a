package document

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

// element is a piece of XML. Names have no prefix, except as localName says.
// Every method takes nil for an element that is not there.
type element struct {
	tag        string
	attributes []xml.Attr
	text, tail string // before the first child, and after the element's end
	children   []*element
}

// localName keeps the two prefixes without which an element's attributes would clash.
func localName(name xml.Name) string {
	switch {
	case strings.HasSuffix(name.Space, "/relationships"):
		return "r:" + name.Local
	case strings.HasSuffix(name.Space, "calcext:1.0"):
		return "calcext:" + name.Local
	}
	return name.Local
}

// parseXML gives the root. streamed maps tags to what is done with each such
// element once it is complete. After that the element is emptied, so that a
// sheet's rows never are in memory as XML all at once.
func parseXML(source io.Reader, streamed map[string]func(*element)) *element {
	decoder := xml.NewDecoder(source)
	top := new(element)
	open, heldBefore, held := []*element{top}, []int{0}, 0
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && len(top.children) == 1 && strings.Trim(top.text+top.children[0].tail, " \t\r\n\ufeff") == "" {
			return top.children[0]
		} else if err != nil {
			fail("it is not well-formed XML, or is damaged")
		}
		current := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := newElement(token)
			if held++; held > MaxElements {
				fail("it has more than the limit of %d XML elements", MaxElements)
			}
			checkDepth(len(open))
			current.children = append(current.children, child)
			open, heldBefore = append(open, child), append(heldBefore, held)
		case xml.EndElement:
			if visit := streamed[current.tag]; visit != nil {
				visit(current)
				*current, held = element{tag: current.tag}, heldBefore[len(open)-1]
			}
			open, heldBefore = open[:len(open)-1], heldBefore[:len(open)-1]
		case xml.CharData:
			if len(current.children) == 0 {
				current.text += string(token)
			} else {
				current.children[len(current.children)-1].tail += string(token)
			}
		case xml.Directive:
			if bytes.Contains(token, []byte("<!ENTITY")) {
				fail("it defines XML entities")
			}
		}
	}
}

func newElement(start xml.StartElement) *element {
	e := &element{tag: start.Name.Local, attributes: start.Attr[:0]}
	for _, attribute := range start.Attr {
		if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
			e.attributes = append(e.attributes, xml.Attr{Name: xml.Name{Local: localName(attribute.Name)}, Value: oneLine(attribute.Value)})
		}
	}
	return e
}

// oneLine treats an attribute's white space as XML demands, which encoding/xml does not.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || r == '\r' {
			return ' '
		}
		return r
	}, text)
}

func (e *element) lookup(name string) (string, bool) {
	if e != nil {
		for _, attribute := range slices.Backward(e.attributes) {
			if attribute.Name.Local == name {
				return attribute.Value, true
			}
		}
	}
	return "", false
}

func (e *element) get(name string) string {
	value, _ := e.lookup(name)
	return value
}

func (e *element) properties() Properties {
	all := Properties{}
	if e != nil {
		for _, attribute := range e.attributes {
			all[attribute.Name.Local] = attribute.Value
		}
	}
	return all
}

// all lists the elements at a path of tags, in which "*" is any tag.
func (e *element) all(path string) []*element {
	if e == nil {
		return nil
	}
	tag, rest, deeper := strings.Cut(path, "/")
	var found []*element
	for _, child := range e.children {
		if tag != "*" && child.tag != tag {
			continue
		} else if deeper {
			found = append(found, child.all(rest)...)
		} else {
			found = append(found, child)
		}
	}
	return found
}

// at is the first element at a path.
func (e *element) at(path string) *element { return pick(e.all(path), 0) }

// val is the attribute in which Office formats keep a single value.
func (e *element) val(path string) string { return e.at(path).get("val") }

// anywhere lists the elements with a tag, at or below e.
func (e *element) anywhere(tag string) []*element {
	if e == nil {
		return nil
	}
	var found []*element
	if e.tag == tag {
		found = append(found, e)
	}
	for _, child := range e.children {
		found = append(found, child.anywhere(tag)...)
	}
	return found
}

func (e *element) first(tag string) *element { return pick(e.anywhere(tag), 0) }

func (e *element) name() string {
	if e == nil {
		return ""
	}
	return e.tag
}

// content is all the text below e.
func (e *element) content() string {
	if e == nil {
		return ""
	} else if len(e.children) == 0 {
		return e.text
	}
	var out strings.Builder
	out.WriteString(e.text)
	for _, child := range e.children {
		out.WriteString(child.content() + child.tail)
	}
	return out.String()
}

func contents(elements []*element, separator string) string {
	texts := make([]string, len(elements))
	for i, e := range elements {
		texts[i] = e.content()
	}
	return strings.Join(texts, separator)
}

// byAttribute indexes elements. Of two with one value, the later counts.
func byAttribute(elements []*element, name string) map[string]*element {
	index := map[string]*element{}
	for _, e := range elements {
		index[e.get(name)] = e
	}
	return index
}
