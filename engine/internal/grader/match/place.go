package match

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// place is a node of the solution, and what the build has found out about it.
// Its own children count, and not those of the node.
type place struct {
	*document.Node
	children []*place
	marks    *marks // It is nil for a place that the task leaves as it was.
}

// The keys of marks.Also that are not properties.
const (
	valueKey   = ""
	formulaKey = "="
)

type marks struct {
	New      bool                `json:"new,omitempty"`      // The task adds it, with all that is below.
	Changed  bool                `json:"changed,omitempty"`  // The task changes its value or formula.
	Exact    bool                `json:"exact,omitempty"`    // No other formula will do.
	Volatile bool                `json:"volatile,omitempty"` // Its value differs after every save.
	Fresh    []int               `json:"fresh,omitempty"`    // These are the first and last characters that were typed.
	Also     map[string][]string `json:"also,omitempty"`     // These are other correct values, by property.
	Presence Presence            `json:"presence,omitempty"`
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
	p := &place{Node: n, children: make([]*place, len(n.Children))}
	for i, child := range n.Children {
		p.children[i] = unmarked(child)
	}
	return p
}

// walk visits p and all below it. isNew says whether the task adds the place.
func (p *place) walk(at *address, isNew bool, visit func(p *place, at *address, isNew bool)) {
	isNew = isNew || p.marked().New
	visit(p, at, isNew)
	for i, position := range positionsOf(p.children) {
		p.children[i].walk(at.of(p.children[i].Node, position), isNew, visit)
	}
}

// A compressor is large, and a monorepo has thousands of small documents.
var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

// encoded is a tree as it ships: JSON arrays, compressed, in base64.
type encoded struct {
	key, text string
	tree      *place
}

func encode(root *place) encoded {
	var compressed bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&compressed)
	out := bufio.NewWriter(compressor)
	root.write(out)
	// Writing to memory cannot fail.
	_, _ = out.Flush(), compressor.Close()
	return encoded{tree.SumOf(compressed.Bytes()).Hex()[:16], base64.StdEncoding.EncodeToString(compressed.Bytes()), root}
}

func (p *place) write(out *bufio.Writer) {
	fields, _ := json.Marshal([6]string{p.Kind, p.Name, p.Type, p.Value, p.Formula, p.Format})
	_, _ = out.Write(append(fields[:len(fields)-1], ",["...))
	for i, child := range p.children {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		child.write(out)
	}
	_ = out.WriteByte(']')
	if p.marks != nil {
		written, _ := json.Marshal(p.marks)
		_, _ = out.WriteString("," + string(written))
	}
	_ = out.WriteByte(']')
}

// UnmarshalJSON reads what write wrote.
func (p *place) UnmarshalJSON(data []byte) error {
	p.Node = new(document.Node)
	err := json.Unmarshal(data, &[]any{&p.Kind, &p.Name, &p.Type, &p.Value, &p.Formula, &p.Format, &p.children, &p.marks})
	p.Children = nodesOf(p.children)
	return err
}

func (x *Expectation) add(e encoded) string {
	x.Documents[e.key], x.trees[e.key] = e.text, e.tree
	return e.key
}

func (x *Expectation) tree(key string) (*place, error) {
	if x.trees[key] != nil {
		return x.trees[key], nil
	}
	root := new(place)
	stream, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(x.Documents[key])))
	if err != nil || json.NewDecoder(stream).Decode(root) != nil {
		return nil, errors.New("the verifier's copy of the solution is damaged; build the bundle again")
	}
	if x.trees == nil {
		x.trees = map[string]*place{}
	}
	x.trees[key] = root
	return root, nil
}
