package match

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// maxAdvised is the most differences for which single freedoms are offered.
const maxAdvised = 20

// Loosening gives the freedoms under which a home would pass, or nil if it knows none.
// It tries the narrow and general ones first, and offers only what it has seen work.
func Loosening(in Inputs, x *Expectation, home *Home) []check.Freedom {
	found, _ := x.Compare(home, maxAdvised)
	var orders, singles []check.Freedom
	distance := 0.0
	for _, d := range found {
		single := check.Freedom{Kind: freeAt, Address: d.Address, File: d.File}
		if d.Address == "" {
			single = check.Freedom{Kind: check.FreeFiles, Glob: d.File}
		} else if d.values != nil {
			single.Kind, single.OneOf = freeValue, []any{d.values[0], d.values[1]}
			own, comparable := numberDistance(d.values[0], d.values[1])
			if distance = max(distance, own); !comparable {
				distance = math.Inf(1)
			}
		}
		singles = append(singles, single)
	}
	if len(found) > 0 && found[0].Address != "" {
		address := found[0].Address
		sheet := address[:strings.Index(address, "!")+1]
		addresses := []string{sheet + "2:", sheet + "1:"}
		for end := len(address); end > 0; {
			end = max(strings.LastIndexAny(address[:end], "/,"), 0)
			addresses = append(addresses, address[:end])
		}
		for _, address := range addresses {
			orders = append(orders, check.Freedom{Kind: check.FreeOrder, Address: address, File: found[0].File})
		}
	}
	var candidates [][]check.Freedom
	if 0 < distance && distance < 1 {
		tolerance, _ := strconv.ParseFloat("1e"+strconv.Itoa(int(math.Ceil(math.Log10(distance)))), 64)
		candidates = append(candidates, []check.Freedom{{Kind: freeNumbers, Tolerance: tolerance / 2}}, []check.Freedom{{Kind: freeNumbers, Tolerance: tolerance}})
	}
	candidates = append(slices.AppendSeq(candidates, slices.Chunk(orders, 1)), singles)
	declared := in.Check.Free
	for _, added := range candidates {
		in.Check.Free = slices.Concat(declared, added)
		if loosened, _, err := Expect(in); err == nil && passes(loosened, home) && !passes(loosened, in.Seed) {
			return added
		}
	}
	return nil
}

func passes(x *Expectation, home *Home) bool {
	found, err := x.Compare(home, 1)
	return err == nil && len(found) == 0
}

// Rejecting names the values of `require` under which a home would fail.
func Rejecting(in Inputs, home *Home) (names []string) {
	declared := in.Check.Require
	for _, name := range check.Requirements {
		in.Check.Require = append(slices.Clone(declared), name)
		if x, _, err := Expect(in); err == nil && !passes(x, home) {
			names = append(names, name)
		}
	}
	return names
}

// Size counts the cells, lines or values of a file. It is 0 for one that cannot be read.
func (h *Home) Size(name string) (count int) {
	if _, read, err := h.detect(name, nil); err == nil && read != nil {
		unmarked(read.Root).walk(nil, false, func(p *place, _ *address, _ bool) {
			if p.Kind != "part" && (p.Value != "" || p.Formula != "") {
				count++
			}
		})
	}
	return count
}
