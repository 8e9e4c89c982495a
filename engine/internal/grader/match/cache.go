package match

import (
	"encoding/binary"
	"encoding/json"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Source is the digest of the grader's source, which a program sets when it starts.
// A cache that another grader wrote may not fit what this one's readers give, and is not used.
var Source string

// minCachedPlaces is the size from which reading and marking a solution again takes longer than starting the grader.
const minCachedPlaces = 5_000

// cache spares the grader that built an expectation the reading of its large documents.
type cache struct {
	Grader string                 `json:"grader"`
	Files  map[string]*editedFile `json:"files"` // The key is the number of the solution, a slash and the path.
}

// treeWriter writes places in pre-order. Each text that tends to recur is written once, and then by its number.
type treeWriter struct {
	out     []byte
	numbers map[string]int
	places  int
}

func packTree(root *place) string {
	w := treeWriter{numbers: map[string]int{}}
	w.place(root)
	return pack(append(binary.AppendUvarint(nil, uint64(w.places)), w.out...))
}

func (w *treeWriter) number(n int) { w.out = binary.AppendUvarint(w.out, uint64(n)) }

func (w *treeWriter) text(s string) {
	w.number(len(s))
	w.out = append(w.out, s...)
}

func (w *treeWriter) recurring(s string) {
	number, isKnown := w.numbers[s]
	if !isKnown {
		number = len(w.numbers)
		w.numbers[s] = number
	}
	w.number(number)
	if !isKnown {
		w.text(s)
	}
}

func (w *treeWriter) place(p *place) {
	var marks []byte
	if p.marks != nil {
		marks, _ = json.Marshal(p.marks) // Marks hold only what JSON can.
	}
	for _, field := range [...]string{p.Kind, p.Name, p.Type, p.Format, string(marks)} {
		w.recurring(field)
	}
	w.text(p.Value)
	w.text(p.Formula)
	w.number(len(p.children))
	w.places++
	for _, child := range p.children {
		w.place(child)
	}
}

// treeReader reads what this very grader's treeWriter wrote, under a checksum. It makes all places in four allocations.
type treeReader struct {
	rest  string
	texts []string

	places       []place
	nodes        []document.Node
	placeLists   []*place
	nodeLists    []*document.Node
	decodedMarks map[string]*marks
}

func unpackTree(packed string) (*place, error) {
	var all strings.Builder
	if err := unpackTo(&all, packed); err != nil {
		return nil, err
	}
	r := treeReader{rest: all.String(), decodedMarks: map[string]*marks{}}
	count := r.number()
	r.places, r.nodes = make([]place, count), make([]document.Node, count)
	r.placeLists, r.nodeLists = make([]*place, count), make([]*document.Node, count)
	return r.place(), nil
}

func (r *treeReader) number() int {
	number, length := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	r.rest = r.rest[length:]
	return int(number)
}

func (r *treeReader) text() string {
	length := r.number()
	text := r.rest[:length]
	r.rest = r.rest[length:]
	return text
}

func (r *treeReader) recurring() string {
	number := r.number()
	if number == len(r.texts) {
		r.texts = append(r.texts, r.text())
	}
	return r.texts[number]
}

func (r *treeReader) marks() *marks {
	written := r.recurring()
	if written == "" {
		return nil
	}
	if r.decodedMarks[written] == nil {
		r.decodedMarks[written] = new(marks)
		_ = json.Unmarshal([]byte(written), r.decodedMarks[written])
	}
	return r.decodedMarks[written]
}

// take cuts the next count members off a slab.
func take[T any](slab *[]T, count int) []T {
	taken := (*slab)[:count:count]
	*slab = (*slab)[count:]
	return taken
}

func (r *treeReader) place() *place {
	p := &take(&r.places, 1)[0]
	p.Node = &take(&r.nodes, 1)[0]
	for _, field := range [...]*string{&p.Kind, &p.Name, &p.Type, &p.Format} {
		*field = r.recurring()
	}
	p.marks = r.marks()
	p.Value = r.text()
	p.Formula = r.text()
	count := r.number()
	p.children = take(&r.placeLists, count)
	p.Children = take(&r.nodeLists, count)[:0]
	for i := range count {
		p.children[i] = r.place()
		if p.children[i].marked().Presence != Absent {
			p.Children = append(p.Children, p.children[i].Node)
		}
	}
	return p
}
