package match

import "github.com/agentpack/rules_agentpack/engine/internal/grader/document"

// Homes gives the seed and the task's own solution as the expectation keeps them, for showing them to people.
// A file of which only the bytes count is listed, and cannot be read.
func (x *Expectation) Homes() (seed, solution *Home, err error) {
	in, err := x.inputs()
	if err != nil {
		return nil, nil, err
	}
	return in.Seed, in.Solutions[0], nil
}

// Document reads a file in the format that grading would pick. It is nil for one that has none.
// It shares what it can with like, which may be nil.
func (h *Home) Document(name string, like *document.Node) (format string, root *document.Node, err error) {
	format, read, err := h.detect(name, document.Options{Like: like})
	if read == nil {
		return "", nil, err
	}
	return format, read.Root, nil
}

// Differing lists the files, and the dconf keys as one file, whose bytes differ between two homes.
func Differing(a, b *Home) (names []string) {
	for _, name := range allNames(a, b) {
		if !sameFile(a, b, name) {
			names = append(names, name)
		}
	}
	return names
}

// Has reports whether there is a file of this name.
func (h *Home) Has(name string) bool { return h.has(name) }

// Partners finds, for each child of after, the index of the child of before that it was, or else -1.
func Partners(before, after *document.Node) []int { return pairChildren(before, after) }

// Positions numbers the nameless children of each kind from 1, as addresses do.
func Positions(parent *document.Node) []int { return positions(parent.Children) }

// Show says what a node holds, as a verdict does. The node may be nil.
func Show(n *document.Node) string { return show(n) }
