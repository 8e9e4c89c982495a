package match

import (
	"slices"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// The cache holds no decoded pixels or samples. A grader decodes the solution's file again, and only if the agent's has other bytes.

// signalNodes lists the pictures and sounds at and below a node, in order.
func signalNodes(n *document.Node) (found []*document.Node) {
	if n.Type == document.Picture || n.Type == document.Sound {
		found = append(found, n)
	}
	for _, child := range n.Children {
		found = append(found, signalNodes(child)...)
	}
	return found
}

func (p *place) signalNodes() (found []*document.Node) {
	if p.Type == document.Picture || p.Type == document.Sound {
		found = append(found, p.Node)
	}
	for _, child := range p.children {
		found = append(found, child.signalNodes()...)
	}
	return found
}

// noteSignals reports whether the marked tree can be cached, which it cannot if it has other pictures than the solution's file.
func (e *editedFile) noteSignals(solution *document.Node) bool {
	own := e.root.signalNodes()
	e.HasSignals = own != nil
	return own == nil || slices.EqualFunc(own, signalNodes(solution), func(a, b *document.Node) bool { return a.Value == b.Value })
}

// decodeWhenNeeded gives the pictures and sounds of a cached tree their signals. It returns what decodes them at once.
func (p *planner) decodeWhenNeeded(root *place, end *Home, name, format string) (decode func()) {
	decoded := sync.OnceValue(func() []*document.Node {
		p.lateReads.Lock()
		defer p.lateReads.Unlock()
		read, err := end.read(name, format, document.Options{Require: p.require})
		if err != nil {
			return nil
		}
		return signalNodes(read.Root)
	})
	for i, n := range root.signalNodes() {
		n.Signal = &document.Signal{Load: func() *document.Signal {
			if nodes := decoded(); i < len(nodes) {
				return nodes[i].Signal
			}
			return nil
		}}
	}
	return func() { decoded() }
}
