package match

import (
	"maps"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Shelved gives the expectation without its plan, which holds whole documents. Compare would make that again.
func (x *Expectation) Shelved() *Expectation {
	return &Expectation{stored: x.stored, Contents: x.Contents, unpacked: x.unpacked, shared: x.shared}
}

// AllContents is Contents, with the files that were left to be packed when the expectation is written.
func (x *Expectation) AllContents() (map[string]string, error) {
	all := maps.Clone(x.Contents)
	for sum, source := range x.unpacked {
		data, err := source.Read(document.MaxFileBytes)
		if err != nil {
			return nil, err
		}
		all[sum] = pack(data)
	}
	return all, nil
}

// packLater reports whether a file was left for AllContents. A file of the environment's seed is not, since all tasks share its packed form.
func (x *Expectation) packLater(home *Home, name, sum string) bool {
	if x.unpacked == nil || home.Seed == nil || home.size(name) > document.MaxFileBytes {
		return false
	}
	file, _ := home.Files.Get(name)
	x.unpacked[sum] = file.Source
	return true
}

// unpackedWithout leaves out what a shared seed holds.
func (x *Expectation) unpackedWithout(seed *SharedSeed) map[string]tree.Source {
	own := maps.Clone(x.unpacked)
	maps.DeleteFunc(own, func(sum string, _ tree.Source) bool { return seed.holds[sum] != "" })
	return own
}
