package task

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// maxAdvised is the most differences for which single freedoms are offered.
const maxAdvised = 20

// loosening gives the freedoms under which a home would pass, or nil if it knows none.
// It tries the narrow and general ones first, and offers only what it has seen work.
func loosening(in match.Inputs, x *match.Expectation, home *match.Home) []check.Freedom {
	found, _ := x.Compare(home, maxAdvised)
	var orders, singles []check.Freedom
	distance := 0.0
	for _, d := range found {
		single := check.Freedom{Kind: check.FreeAt, Address: d.Address, File: d.File}
		if d.Address == "" {
			single = check.Freedom{Kind: check.FreeFiles, Glob: d.File}
		} else if d.Values != nil {
			single.Kind, single.OneOf = check.FreeValue, []any{d.Values[0], d.Values[1]}
			own, comparable := d.Distance()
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
		candidates = append(candidates, []check.Freedom{{Kind: check.FreeNumbers, Tolerance: tolerance / 2}}, []check.Freedom{{Kind: check.FreeNumbers, Tolerance: tolerance}})
	}
	candidates = append(slices.AppendSeq(candidates, slices.Chunk(orders, 1)), singles)
	declared := in.Check.Free
	for _, added := range candidates {
		in.Check.Free = slices.Concat(declared, added)
		if loosened, account, err := match.Expect(in); err == nil && misfit(account) == nil && passes(loosened, home) && !passes(loosened, in.Seed) {
			return added
		}
	}
	return nil
}

func passes(x *match.Expectation, home *match.Home) bool {
	found, err := x.Compare(home, 1)
	return err == nil && len(found) == 0
}

// rejecting names the values of `require` under which a home would fail.
func rejecting(in match.Inputs, home *match.Home) (names []string) {
	declared := in.Check.Require
	for _, name := range check.Requirements {
		in.Check.Require = append(slices.Clone(declared), name)
		if x, _, err := match.Expect(in); err == nil && !passes(x, home) {
			names = append(names, name)
		}
	}
	return names
}
