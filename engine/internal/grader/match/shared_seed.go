package match

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// minSharedBytes is the room from which a seed is worth leaving out. Below it, a task stands alone.
const minSharedBytes = 16 << 10

// SharedSeed is an environment's seed that an artifact holds once, beside all of its tasks.
type SharedSeed struct {
	files  *tree.Plan
	sums   map[string]string // The sums are keyed by path.
	holds  map[string]string // holds maps a sum to a path that has it.
	digest string
}

// NewSharedSeed hashes the files.
func NewSharedSeed(files *tree.Plan) (*SharedSeed, error) {
	listing, err := tree.Artifact{Folder: files}.List()
	if err != nil {
		return nil, err
	}
	seed := &SharedSeed{files: files, sums: map[string]string{}, holds: map[string]string{}, digest: listing.Digest().Hex()}
	for _, item := range listing {
		seed.sums[item.Path] = item.Sum.Hex()
		seed.holds[item.Sum.Hex()] = item.Path
	}
	return seed, nil
}

// Without gives the expectation without what the shared seed holds, if that saves much room.
// Whoever reads it must then call UseSeed.
func (x *Expectation) Without(seed *SharedSeed) *Expectation {
	own := *x.Seed
	own.Files = difference(seed.sums, x.Seed.Files)
	lean := &Expectation{stored: x.stored, Contents: maps.Clone(x.Contents), unpacked: x.unpackedWithout(seed)}
	lean.Seed = &own
	lean.SharedSeed = seed.digest
	const bytesOfEntry = 100
	saved := bytesOfEntry * (len(x.Seed.Files) - len(own.Files))
	for sum, packed := range x.Contents {
		if seed.holds[sum] != "" {
			saved += len(packed)
			delete(lean.Contents, sum)
		}
	}
	if saved < minSharedBytes {
		return x
	}
	return lean
}

// UseSeed gives an expectation that was stored Without a seed the one among these that it needs.
func (x *Expectation) UseSeed(candidates []*SharedSeed) error {
	at := slices.IndexFunc(candidates, func(seed *SharedSeed) bool { return seed.digest == x.SharedSeed })
	if at < 0 {
		return fmt.Errorf("the seed with the digest %s is not there", x.SharedSeed)
	}
	x.shared = candidates[at]
	return nil
}

// difference maps the paths at which two listings differ to the second's sum, which is empty for a file that it lacks.
func difference(before, after map[string]string) map[string]string {
	changed := maps.Clone(after)
	maps.DeleteFunc(changed, func(name, sum string) bool { return before[name] == sum })
	for name := range before {
		if after[name] == "" {
			changed[name] = ""
		}
	}
	return changed
}
