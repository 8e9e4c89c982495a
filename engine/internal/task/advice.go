package task

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// The most differences for which single freedoms are offered, and the longest value that advice repeats.
const maxAdvised, maxAdvisedLength = 20, 200

// loosening gives the freedoms under which a right home would pass, or nil if it knows none that are safe.
// It tries the narrow and general ones first.
func (p *proof) loosening(c check.Check, home *match.Home) []check.Freedom {
	found, _ := p.rubric.Expectations[c.ID].Compare(home, maxAdvised)
	if len(found) == 0 {
		return nil
	}
	for _, added := range slices.Concat(tolerancesFor(found), ordersFor(found[0]), singlesFor(found)) {
		if loosened := p.loosened(c, added); loosened != nil && passes(loosened, home) {
			return added
		}
	}
	return nil
}

// loosened gives a check's expectation with more freedoms, or nil if the seed or a wrong case would then pass it.
func (p *proof) loosened(c check.Check, added []check.Freedom) *match.Expectation {
	before, _, err := match.Expect(p.inputs(c))
	c.Free = slices.Concat(c.Free, added)
	after, account, otherErr := match.Expect(p.inputs(c))
	if err != nil || otherErr != nil || misfit(account) != nil {
		return nil
	}
	for _, wrong := range append(p.statesOf(Wrong, Idle), p.seed) {
		if passes(after, wrong.Home) && !passes(before, wrong.Home) {
			return nil
		}
	}
	return after
}

func tolerancesFor(found []match.Difference) [][]check.Freedom {
	distance := 0.0
	for _, d := range found {
		own, isNumeric := d.Distance()
		if distance = max(distance, own); !isNumeric || distance >= 1 {
			return nil
		}
	}
	if distance == 0 {
		return nil
	}
	tolerance, _ := strconv.ParseFloat("1e"+strconv.Itoa(int(math.Ceil(math.Log10(distance)))), 64)
	return [][]check.Freedom{{{Kind: check.FreeNumbers, Tolerance: tolerance / 2}}, {{Kind: check.FreeNumbers, Tolerance: tolerance}}}
}

func ordersFor(first match.Difference) (candidates [][]check.Freedom) {
	if first.Address == "" {
		return nil
	}
	sheet := first.Address[:strings.Index(first.Address, "!")+1]
	addresses := []string{sheet + "2:", sheet + "1:"}
	for end := len(first.Address); end > 0; {
		end = max(strings.LastIndexAny(first.Address[:end], "/,"), 0)
		addresses = append(addresses, first.Address[:end])
	}
	for _, address := range addresses {
		candidates = append(candidates, []check.Freedom{{Kind: check.FreeOrder, Address: address, File: first.File}})
	}
	return candidates
}

// singlesFor lets each extra thing appear, and each look be either way. It offers nothing for content that differs.
// Choices that are listed one by one would also pass every mixture of them, such as two names that were swapped,
// and a date or an id that differed once will differ again.
func singlesFor(found []match.Difference) [][]check.Freedom {
	var singles []check.Freedom
	for _, d := range found {
		single := check.Freedom{Kind: check.FreeValue, Address: d.Address, File: d.File}
		switch {
		case strings.Contains(d.File+d.Address, "*"):
			// A freedom would read the star as a wildcard, and so free its neighbours too.
			return nil
		case d.Expected == "nothing" && d.Address == "":
			single = check.Freedom{Kind: check.FreeFiles, Glob: d.File}
		case d.Expected == "nothing":
			single.Kind = check.FreeAt
		case d.Property == "" || d.Values == nil || len(d.Values[0]+d.Values[1]) > maxAdvisedLength:
			return nil
		case match.ColourOf(d.Values) != "":
			single.Colour = match.ColourOf(d.Values)
		default:
			single.OneOf = []any{d.Values[0], d.Values[1]}
		}
		singles = append(singles, single)
	}
	return [][]check.Freedom{singles}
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
