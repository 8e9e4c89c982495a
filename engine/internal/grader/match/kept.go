package match

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// keptHome is a home as an expectation stores it. Any but the seed lists only the files in which it differs from the seed.
type keptHome struct {
	Files   map[string]string `json:"files"` // Files maps a path to its SHA-256, which is empty for a file that was deleted.
	Folders []string          `json:"folders,omitempty"`
	Dconf   map[string]string `json:"dconf,omitzero"`
	Unknown map[string]string `json:"unknown,omitempty"`
	Earlier *keptHome         `json:"earlier,omitempty"`

	Links map[string]snapshot.Target `json:"links,omitempty"`
	Modes map[string]fs.FileMode     `json:"modes,omitempty"` // Modes has only the paths whose modes a solution names.
}

// homeFile names a file of one home.
type homeFile struct {
	home *Home
	name string
}

// keep notes that the plan rests on the meaning of a file, so that the expectation must hold its content.
func (p *planner) keep(name string, homes ...*Home) {
	for _, home := range homes {
		if home != nil {
			p.kept = append(p.kept, homeFile{home, name}, homeFile{home, name + walSuffix})
		}
	}
}

// expectation stores what the plan was made from.
func (p *planner) expectation() (*Expectation, error) {
	x := &Expectation{Contents: p.trees, plan: p.plan, stored: stored{
		Path: p.Check.File, Require: p.Check.Require, Free: p.Check.Free, Owned: p.Owned, Deletes: p.Deletes, Recorded: p.Recorded, Only: p.Only,
		OnlyModesAndLinks: p.OnlyModesAndLinks,
	}}
	if p.IsOneOfMany {
		x.unpacked = map[string]tree.Source{}
	}
	var err error
	if x.Seed, err = x.store(p.Seed, nil); err != nil {
		return nil, err
	}
	if x.Idle, err = x.store(p.Idle, x.Seed); err != nil {
		return nil, err
	}
	store := func(home *Home) (*keptHome, error) { return x.store(home, x.Seed) }
	if x.Ends, err = mapAll(p.Solutions, store); err != nil {
		return nil, err
	}
	if x.Repeats, err = mapAll(p.Repeats, store); err != nil {
		return nil, err
	}
	p.keepModes(x)
	for _, file := range p.kept {
		if err := x.storeContent(file.home, file.name); err != nil {
			return nil, err
		}
	}
	if len(p.cached) > 0 {
		x.Cache = &cache{Grader: Source, Files: p.cached}
	}
	p.largestBytes = x.LargestBytes
	return x, nil
}

func (x *Expectation) store(home *Home, seed *keptHome) (*keptHome, error) {
	if home == nil {
		return nil, nil
	}
	kept := &keptHome{Files: map[string]string{}, Folders: home.Folders, Dconf: home.Dconf, Unknown: home.Unknown, Links: home.Links}
	for _, name := range home.Files.Paths() {
		sum, err := home.ownSum(name)
		if err != nil {
			return nil, err
		}
		kept.Files[name] = sum
		if seed == nil || seed.Files[name] != sum {
			if size := home.size(name); size > document.MaxFileBytes {
				x.LargestBytes = max(x.LargestBytes, size)
			}
		}
	}
	if seed == nil {
		return kept, nil
	}
	kept.Files = difference(seed.Files, kept.Files)
	var err error
	kept.Earlier, err = x.store(home.Earlier, seed)
	return kept, err
}

func (x *Expectation) storeContent(home *Home, name string) error {
	sum, err := home.ownSum(name)
	if err != nil || sum == "" || x.Contents[sum] != "" {
		return err
	}
	// All tasks of an environment share its seed, which packs each file once.
	for home.Seed != nil && sameFile(home, home.Seed, name) {
		home = home.Seed
	}
	if x.packLater(home, name, sum) {
		return nil
	}
	if home.packed[name] == "" {
		data, err := home.content(name)
		if errors.Is(err, errTooLarge) {
			return nil
		} else if err != nil {
			return err
		}
		if home.packed == nil {
			home.packed = map[string]string{}
		}
		home.packed[name] = pack(data)
	}
	x.Contents[sum] = home.packed[name]
	return nil
}

// inputs gives back what the expectation was made from.
func (x *Expectation) inputs() (Inputs, error) {
	in := Inputs{
		Check: check.Check{Kind: check.MatchesSolution, File: x.Path, Require: x.Require, Free: x.Free},
		Owned: x.Owned, Deletes: x.Deletes, Recorded: x.Recorded, Only: x.Only, OnlyModesAndLinks: x.OnlyModesAndLinks,
	}
	if x.Seed == nil || len(x.Ends) == 0 || slices.Contains(x.Ends, nil) || x.SharedSeed != "" && x.shared == nil {
		return in, ErrDamaged
	}
	var err error
	if in.Seed, err = x.restore(x.Seed, nil); err != nil {
		return in, err
	}
	if in.Idle, err = x.restore(x.Idle, in.Seed); err != nil {
		return in, err
	}
	restore := func(kept *keptHome) (*Home, error) { return x.restore(kept, in.Seed) }
	if in.Solutions, err = mapAll(x.Ends, restore); err != nil {
		return in, err
	}
	in.Repeats, err = mapAll(x.Repeats, restore)
	return in, err
}

func mapAll[From, To any](members []From, convert func(From) (To, error)) (all []To, err error) {
	for _, member := range members {
		converted, err := convert(member)
		if err != nil {
			return nil, err
		}
		all = append(all, converted)
	}
	return all, nil
}

func (x *Expectation) restore(kept *keptHome, seed *Home) (*Home, error) {
	if kept == nil {
		return nil, nil
	}
	sums := map[string]string{}
	if x.shared != nil {
		maps.Copy(sums, x.shared.sums)
	}
	maps.Copy(sums, x.Seed.Files)
	maps.Copy(sums, kept.Files)
	files := tree.NewPlan(len(sums))
	for name, digits := range sums {
		if digits == "" {
			continue
		}
		sum, err := tree.ParseSum(digits)
		if err != nil || files.Add(name, x.source(sum), name) != nil {
			return nil, ErrDamaged
		}
	}
	earlier, err := x.restore(kept.Earlier, seed)
	home := snapshot.Home{Files: files, Folders: kept.Folders, Links: kept.Links, Modes: kept.Modes, Dconf: kept.Dconf, Unknown: kept.Unknown}
	return &Home{Home: home, Seed: seed, Earlier: earlier}, err
}

// errNotKept stands for the content of a file of which only the bytes count.
var errNotKept = errors.New("only its digest was kept")

func (x *Expectation) source(sum tree.Sum) tree.Source {
	if x.shared != nil && x.shared.holds[sum.Hex()] != "" {
		file, _ := x.shared.files.Get(x.shared.holds[sum.Hex()])
		return file.Source.WithSum(sum)
	}
	if source, isUnpacked := x.unpacked[sum.Hex()]; isUnpacked {
		return source.WithSum(sum)
	}
	return tree.Stream(func(w io.Writer) error {
		packed, isKept := x.Contents[sum.Hex()]
		if !isKept {
			return errNotKept
		}
		return unpackTo(w, packed)
	}).WithSum(sum)
}

// A compressor is large, and a monorepo has thousands of small documents.
var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

// pack compresses data into text that JSON can hold as it is.
func pack(data []byte) string {
	var compressed bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&compressed)
	// Writing to memory cannot fail.
	_, _ = compressor.Write(data)
	_ = compressor.Close()
	return base64.StdEncoding.EncodeToString(compressed.Bytes())
}

func unpackTo(w io.Writer, packed string) error {
	compressed, err := base64.StdEncoding.DecodeString(packed)
	if err != nil {
		return ErrDamaged
	}
	stream, err := zlib.NewReader(bytes.NewReader(compressed))
	if err == nil {
		_, err = io.Copy(w, stream)
	}
	if err != nil && !errors.Is(err, tree.ErrTooLarge) {
		return ErrDamaged
	}
	return err
}
