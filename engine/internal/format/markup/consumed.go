package markup

import (
	"iter"
	"strings"
)

// consumed records what an element has handed out, so that a caller can later find what nobody has looked at.
//
// Lookup and Get consume an attribute, and Text, Tail and Content consume text. To find an element
// by its name, as At, All, First and Anywhere do, consumes the fact that it is there, and no more.
type consumed struct {
	// attributeBits has a bit for each of the first 64 attributes. Any after those are never consumed.
	attributeBits              uint64
	hasGivenText, hasGivenTail bool
	isKnown, isTaken           bool
}

// Know consumes the fact that the element is there, for a caller that goes through Children by their names.
func (e *Element) Know() *Element {
	if e != nil {
		e.isKnown = true
	}
	return e
}

// Take says that the element is dealt with, and all that is below it.
func (e *Element) Take() *Element {
	if e != nil {
		e.isTaken = true
	}
	return e
}

// IsTaken reports whether Take was called on this very element.
func (e *Element) IsTaken() bool { return e != nil && e.isTaken }

// IsTouched reports whether anything of the element itself was consumed.
func (e *Element) IsTouched() bool {
	return e.isKnown || e.isTaken || e.attributeBits != 0 || e.hasGivenText && e.text != ""
}

// Peek is Get for a caller that keeps less than the value says. It leaves the attribute unconsumed.
func (e *Element) Peek(name string) string {
	if e == nil {
		return ""
	}
	before := e.attributeBits
	value := e.Get(name)
	e.attributeBits = before
	return value
}

// UnreadAttributes gives the local name and the value of each attribute that was not consumed.
func (e *Element) UnreadAttributes() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := range e.Attributes() {
			if e.attributeBits&(1<<i) == 0 && !yield(e.attributes[i].Local, e.attributes[i].Value) {
				return
			}
		}
	}
}

// UnreadText is the text directly within the element that was not consumed. Mere indentation is left out.
func (e *Element) UnreadText() string {
	var out strings.Builder
	if !e.hasGivenText && !isSpace(e.text) {
		out.WriteString(e.text)
	}
	for _, child := range e.children {
		if !child.hasGivenTail && !isSpace(child.tail) {
			out.WriteString(child.tail)
		}
	}
	return out.String()
}

// IsConsumed is a quick test that nothing is left at or below the element.
func (e *Element) IsConsumed() bool {
	if len(e.attributes) > 64 || e.attributeBits != 1<<len(e.attributes)-1 || !e.hasGivenText && !isSpace(e.text) {
		return false
	}
	for _, child := range e.children {
		isRead := child.isTaken || child.IsTouched() && child.IsConsumed()
		if !isRead || !child.hasGivenTail && !isSpace(child.tail) {
			return false
		}
	}
	return true
}

func isSpace(text string) bool {
	for i := range len(text) {
		if text[i] > ' ' {
			return false
		}
	}
	return true
}
