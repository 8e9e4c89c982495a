package markup

import "strings"

// Element is an element with all its attributes, text and children. Declarations of namespaces, comments and
// processing instructions are not kept.
//
// Its methods are the only way into it. They find things by local names, and take nil for an element that is not there.
// They also note what they hand out, as consumed.go describes, so a tree is not for two goroutines at once.
type Element struct {
	name, namespace string
	attributes      []Attribute
	text, tail      string
	children        []*Element
	consumed
}

// Group is a nameless parent for elements that belong to a tree already.
func Group(children ...*Element) *Element { return &Element{children: children} }

// Name is the local name.
func (e *Element) Name() string {
	if e == nil {
		return ""
	}
	return e.name
}

// Namespace is empty for an element that is in none.
func (e *Element) Namespace() string {
	if e == nil {
		return ""
	}
	return e.namespace
}

// Attributes lists every attribute in the order of the document, and consumes none.
func (e *Element) Attributes() []Attribute {
	if e == nil {
		return nil
	}
	return e.attributes
}

// Lookup finds an attribute. Of two with one local name, it finds the later.
func (e *Element) Lookup(name string) (string, bool) {
	if e != nil {
		for i := len(e.attributes) - 1; i >= 0; i-- {
			if sameName(e.attributes[i].Local, name) {
				e.attributeBits |= 1 << i
				return e.attributes[i].Value, true
			}
		}
	}
	return "", false
}

// Get is Lookup, with an empty value for an attribute that is not there.
func (e *Element) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// Text is the text before the first child.
func (e *Element) Text() string {
	if e == nil {
		return ""
	}
	e.hasGivenText = true
	return e.text
}

// Tail is the text between the element's end and the next tag.
func (e *Element) Tail() string {
	if e == nil {
		return ""
	}
	e.hasGivenTail = true
	return e.tail
}

// Content is all the text below the element.
func (e *Element) Content() string {
	if len(e.Children()) == 0 {
		return e.Text()
	}
	var out strings.Builder
	e.writeContent(&out)
	return out.String()
}

func (e *Element) writeContent(out *strings.Builder) {
	out.WriteString(e.Text())
	for _, child := range e.children {
		child.writeContent(out)
		out.WriteString(child.Tail())
	}
}

// Children lists the elements directly below, and consumes none.
func (e *Element) Children() []*Element {
	if e == nil {
		return nil
	}
	return e.children
}

// All lists the elements at a path of names, such as "fonts/font", in which "*" is any name.
func (e *Element) All(path string) (found []*Element) {
	e.atPath(path, func(match *Element) bool {
		found = append(found, match)
		return true
	})
	return found
}

// At is the first element at a path.
func (e *Element) At(path string) (found *Element) {
	e.atPath(path, func(match *Element) bool {
		found = match
		return false
	})
	return found
}

// atPath visits the elements at a path for as long as visit returns true, and returns what visit last did.
func (e *Element) atPath(path string, visit func(*Element) bool) bool {
	name, rest, isDeeper := strings.Cut(path, "/")
	for _, child := range e.Children() {
		if name != "*" && child.name != name {
			continue
		}
		child.isKnown = child.isKnown || name != "*"
		if isDeeper && !child.atPath(rest, visit) || !isDeeper && !visit(child) {
			return false
		}
	}
	return true
}

// Anywhere lists the elements of a name, at or below the element.
func (e *Element) Anywhere(name string) (found []*Element) {
	e.atAnyDepth(name, func(match *Element) bool {
		found = append(found, match)
		return true
	})
	return found
}

// First is the first of Anywhere.
func (e *Element) First(name string) (found *Element) {
	e.atAnyDepth(name, func(match *Element) bool {
		found = match
		return false
	})
	return found
}

func (e *Element) atAnyDepth(name string, visit func(*Element) bool) bool {
	if e != nil && e.name == name && !visit(e.Know()) {
		return false
	}
	for _, child := range e.Children() {
		if !child.atAnyDepth(name, visit) {
			return false
		}
	}
	return true
}
