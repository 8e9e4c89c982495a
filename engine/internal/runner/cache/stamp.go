package cache

import "github.com/agentpack/rules_agentpack/engine/internal/format/tree"

// Stamp is what a workspace last built for one target, and from what. It lets
// a build of an unchanged target get by on stat calls.
type Stamp struct {
	Summary
	Engine, Arguments, Key tree.Sum

	Inputs      []Input
	Outputs     []string // the artifact's files and folders, relative to it
	OutputStats tree.Sum // of all outputs, as they were left
}

// Input is a source file as it was when it was hashed.
type Input struct {
	Path string
	Stat Stat
	Sum  tree.Sum
	// Settled says that the file was old enough then for any later edit to change Stat.
	Settled bool
}

// Stat is what shows that a file was touched. Times are in nanoseconds.
type Stat struct{ Size, Modified, Changed, Inode, Mode int64 }

// PutStamp stores a stamp as a frame of its own.
func (s *Store) PutStamp(name tree.Sum, stamp *Stamp) error {
	e := newEncoder(name, stamp.roughSize())
	stamp.encode(e)
	return s.put(s.path(stampArea, name), e.sealed())
}

// Stamp returns the stamp that was put as name, or nil.
func (s *Store) Stamp(name tree.Sum) *Stamp {
	return decodeStamp(readFrame(s.path(stampArea, name), name))
}

// roughSize is mostly a little more than encode needs.
func (stamp *Stamp) roughSize() int {
	size := 256
	for _, output := range stamp.Outputs {
		size += len(output) + 3
	}
	for i := range stamp.Inputs {
		size += len(stamp.Inputs[i].Path) + 72
	}
	return size
}

func (stamp *Stamp) encode(e *encoder) {
	stamp.Summary.encode(e)
	for _, sum := range []tree.Sum{stamp.Engine, stamp.Arguments, stamp.Key, stamp.OutputStats} {
		e.sum(sum)
	}
	e.strings(stamp.Outputs)
	e.count(len(stamp.Inputs))
	for _, input := range stamp.Inputs {
		e.string(input.Path)
		for _, n := range input.Stat.Fields() {
			e.int(n)
		}
		e.sum(input.Sum)
		e.bool(input.Settled)
	}
}

// Fields lists the values in the order of their declaration.
func (s Stat) Fields() [5]int64 { return [5]int64{s.Size, s.Modified, s.Changed, s.Inode, s.Mode} }

func decodeStamp(d *decoder) *Stamp {
	if d == nil {
		return nil
	}
	stamp := &Stamp{
		Summary: decodeSummary(d), Engine: d.sum(), Arguments: d.sum(), Key: d.sum(), OutputStats: d.sum(),
		Outputs: d.strings(), Inputs: make([]Input, d.count()),
	}
	for i := range stamp.Inputs {
		stamp.Inputs[i] = Input{
			Path: d.string(), Stat: Stat{d.int(), d.int(), d.int(), d.int(), d.int()}, Sum: d.sum(), Settled: d.bool(),
		}
	}
	if !d.whole() {
		return nil
	}
	return stamp
}
