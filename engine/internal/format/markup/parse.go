package markup

import (
	"fmt"
	"slices"
	"strings"
)

// Options says how Parse builds a tree.
type Options struct {
	// MaxElements bounds the elements that are held at once, and MaxDepth their nesting.
	MaxElements, MaxDepth int
	// Decoded says that the text was converted from its file's encoding, so that it may declare any.
	Decoded bool
	// Qualifier, if set, gives what to put before the local names of a namespace's attributes.
	// It lets Lookup tell apart two attributes of one element, such as id and r:id.
	Qualifier func(namespace string) string
	Visitors  []Visitor
}

// Visitor hears of each element of a name, as soon as that element has ended.
//
// Unless Keep is set, the element is then emptied and its descendants' memory is used again, so that a sheet's rows
// are never all held as XML. Visit may retain the element itself and any string, but no descendant.
// An emptied element counts as taken, so Visit must deal with all that it holds.
type Visitor struct {
	Name  string
	Visit func(*Element)
	Keep  bool
}

// Parse gives the root element.
func Parse(source string, options Options) (*Element, error) {
	scanner := NewScanner(source)
	if !options.Decoded && scanner.Encoding != "" && !strings.EqualFold(scanner.Encoding, "UTF-8") {
		return nil, fmt.Errorf("its XML declares the encoding %.40s, where UTF-8 is needed", scanner.Encoding)
	}
	top := new(Element)
	b := builder{Options: options, open: []*Element{top}}
	for {
		switch scanner.Next() {
		case Start:
			if b.held >= b.MaxElements {
				return nil, fmt.Errorf("it has more than %w of %d XML elements", ErrLimit, b.MaxElements)
			} else if scanner.Depth() > b.MaxDepth {
				return nil, fmt.Errorf("it is nested deeper than %w of %d levels", ErrLimit, b.MaxDepth)
			}
			b.start(scanner)
		case End:
			b.end()
		case Text:
			b.pieces = append(b.pieces, scanner.Text)
		case Remark:
		case Done:
			return top.At("*"), scanner.Err()
		}
	}
}

type builder struct {
	Options
	open   []*Element
	pieces []string // pieces is the text since the last tag.
	held   int
	spare  []*Element
}

func (b *builder) placeText(parent *Element) {
	if len(b.pieces) == 0 {
		return
	}
	text := b.pieces[0]
	if len(b.pieces) > 1 {
		text = strings.Join(b.pieces, "")
	}
	b.pieces = b.pieces[:0]
	if len(parent.children) == 0 {
		parent.text = text
	} else {
		parent.children[len(parent.children)-1].tail = text
	}
}

func (b *builder) start(scanner *Scanner) {
	parent, e := b.open[len(b.open)-1], b.newElement()
	b.placeText(parent)
	e.name, e.namespace = scanner.Name.Local, scanner.Name.Namespace
	if scanner.needsResolving {
		scanner.Attributes = b.qualified(scanner.Attributes)
	}
	if cap(e.attributes) >= len(scanner.Attributes) && len(scanner.Attributes) > 0 {
		// An element that is used again trades its list for the scanner's, so nothing is copied.
		e.attributes, scanner.Attributes = scanner.Attributes, e.attributes
	} else {
		e.attributes = append(e.attributes, scanner.Attributes...)
	}
	parent.children = append(parent.children, e)
	b.open = append(b.open, e)
}

// qualified drops the declarations of namespaces, and applies the Qualifier.
func (b *builder) qualified(attributes []Attribute) []Attribute {
	attributes = slices.DeleteFunc(attributes, func(a Attribute) bool { return a.Namespace == declarationNamespace })
	for i := range attributes {
		if attribute := &attributes[i]; attribute.Namespace != "" && b.Qualifier != nil {
			attribute.Local = b.Qualifier(attribute.Namespace) + attribute.Local
		}
	}
	return attributes
}

func (b *builder) newElement() *Element {
	b.held++
	if len(b.spare) == 0 {
		return new(Element)
	}
	e := b.spare[len(b.spare)-1]
	b.spare = b.spare[:len(b.spare)-1]
	return e
}

func (b *builder) end() {
	e := b.open[len(b.open)-1]
	b.placeText(e)
	b.open = b.open[:len(b.open)-1]
	for i := range b.Visitors {
		if visitor := &b.Visitors[i]; sameName(visitor.Name, e.name) {
			visitor.Visit(e)
			if !visitor.Keep {
				b.empty(e)
			}
		}
	}
}

// empty leaves an element its name and its place in the tree. The room of its lists goes to the next element.
func (b *builder) empty(e *Element) {
	b.releaseChildren(e)
	b.spare = append(b.spare, &Element{attributes: e.attributes[:0], children: e.children})
	e.attributes, e.children, e.text = nil, nil, ""
	e.Take()
}

// releaseChildren goes backwards, so that each element is next used at a like place, where its lists fit.
func (b *builder) releaseChildren(e *Element) {
	for i := len(e.children) - 1; i >= 0; i-- {
		child := e.children[i]
		b.releaseChildren(child)
		child.attributes, child.text, child.tail = child.attributes[:0], "", ""
		child.consumed = consumed{}
		b.spare = append(b.spare, child)
	}
	b.held -= len(e.children)
	e.children = e.children[:0]
}
