package match

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// place is a node of the solution, and what the build has found out about it.
// Its own children count, and not those of the node. It always matches its node.
type place struct {
	*document.Node
	children []*place
	marks    *marks // marks is nil for a place that the task leaves as it was.
}

// The keys of marks.Also that are not properties.
const (
	valueKey   = ""
	formulaKey = "="
)

type marks struct {
	New      bool                `json:"new,omitempty"`     // The task adds it, with all that is below.
	Changed  bool                `json:"changed,omitempty"` // The task changes its value or formula.
	Exact    bool                `json:"exact,omitempty"`   // No other formula will do.
	Fresh    []int               `json:"fresh,omitempty"`   // Fresh holds the first and last characters that were typed.
	Also     map[string][]string `json:"also,omitempty"`    // Also holds other correct values, by property.
	Presence Presence            `json:"presence,omitempty"`
	// These are the task's other changes here: the properties that it sets, the fingerprints of the parts that it removes, and a new order.
	Set       []string `json:"set,omitempty"`
	Removed   []uint64 `json:"removed,omitempty"`
	Reordered bool     `json:"reordered,omitempty"`
	// ResizedFrom is the size of a column or a row before the task resized it.
	ResizedFrom *float64 `json:"resized_from,omitempty"`

	// restless is set if a mere save gives it a value that is neither the seed's nor the solution's.
	restless bool

	// These say what differed when the solution was repeated: words by their index, all from the first of those on, properties, or the name.
	VaryingWords      []int    `json:"varying_words,omitempty"`
	VariesToEnd       bool     `json:"varies_to_end,omitempty"`
	VaryingProperties []string `json:"varying_properties,omitempty"`
	AnyName           bool     `json:"any_name,omitempty"`

	// Open is set in an application's own file, where what is not listed below this place may be anything.
	Open bool `json:"open,omitempty"`
	// Position is its number among the siblings of its kind, where those are not all listed.
	Position int `json:"position,omitempty"`
	// Unordered has ranges of the nameless children, by index, whose order is free.
	Unordered [][2]int `json:"unordered,omitempty"`
}

var noMarks marks

func (p *place) marked() *marks {
	if p.marks == nil {
		return &noMarks
	}
	return p.marks
}

// mark gives the marks in order to change them.
func (p *place) mark() *marks {
	if p.marks == nil {
		p.marks = new(marks)
	}
	return p.marks
}

func unmarked(n *document.Node) *place {
	p := &place{Node: n}
	p.addUnmarkedChildren()
	return p
}

func (p *place) addUnmarkedChildren() {
	slab := make([]place, len(p.Children))
	p.children = make([]*place, len(slab))
	for i, child := range p.Children {
		p.children[i] = &slab[i]
		slab[i].Node = child
		slab[i].addUnmarkedChildren()
	}
}

// walk visits p and all below it. isNew says whether the task adds the place.
func (p *place) walk(at *address, isNew bool, visit func(p *place, at *address, isNew bool)) {
	isNew = isNew || p.marked().New
	visit(p, at, isNew)
	for i, position := range positionsOf(p.children) {
		p.children[i].walk(at.of(p.children[i].Node, position), isNew, visit)
	}
}

// walkTouched is walk for a visitor that looks only for marks. It passes over the parts that have none.
func (p *place) walkTouched(at *address, isNew bool, visit func(p *place, at *address, isNew bool)) {
	isNew = isNew || p.marked().New
	visit(p, at, isNew)
	for i, position := range positionsOf(p.children) {
		if child := p.children[i]; isNew || child.isTouched() {
			child.walkTouched(at.of(child.Node, position), isNew, visit)
		}
	}
}

func (p *place) isTouched() bool {
	return p.marks != nil || slices.ContainsFunc(p.children, (*place).isTouched)
}
