package starlark

import (
	"strconv"
	"sync"

	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
)

// Lines flattens a graph without errors, for a cache. Each list comes after its length.
func (g *Graph) Lines() []string {
	size := 0
	for _, a := range g.Actions {
		size += len(a.Args) + len(a.Inputs) + len(a.Outputs) + 6
	}
	uses := g.uses()
	lines := make([]string, 0, size+10*len(g.Targets)+4*len(uses)+64)
	count := func(n int) { lines = append(lines, strconv.Itoa(n)) }
	lists := func(lists ...[]string) {
		for _, list := range lists {
			count(len(list))
			lines = append(lines, list...)
		}
	}
	lines = append(lines, flags(g.printed))
	lists(g.Notices, g.patterns)
	count(len(g.Actions))
	for _, a := range g.Actions {
		lines = append(lines, a.Label, a.Mnemonic, a.Progress)
		lists(a.Args, a.Inputs, a.Outputs)
	}
	count(len(g.Targets))
	for _, t := range g.Targets {
		lines = append(lines, t.Label, flags(t.Named, t.Test, t.isPart))
		lists(t.Files, t.validations, t.parts)
	}
	count(len(g.Skipped))
	for _, p := range g.Skipped {
		lines = append(lines, p.Label, p.Message, flags(p.foreign))
	}
	count(len(uses))
	for unit, used := range uses {
		lines = append(lines, string(unit))
		count(len(used))
		for _, other := range used {
			lines = append(lines, string(other))
		}
	}
	return lines
}

// flags packs a few bools into one digit.
func flags(values ...bool) string {
	n := 0
	for i, value := range values {
		if value {
			n |= 1 << i
		}
	}
	return strconv.Itoa(n)
}

// GraphOfLines is the reverse of Lines. It trusts that this very program wrote them.
func GraphOfLines(lines []string) *Graph {
	take := func(n int) (taken []string) {
		if n > 0 {
			taken, lines = lines[:n:n], lines[n:]
		}
		return taken
	}
	line := func() string { return take(1)[0] }
	count := func() int {
		n, _ := strconv.Atoi(line())
		return n
	}
	list := func() []string { return take(count()) }
	g := &Graph{printed: count() != 0, Notices: list(), patterns: list(), Actions: make([]Action, count())}
	for i := range g.Actions {
		g.Actions[i] = Action{Label: line(), Mnemonic: line(), Progress: line(), Args: list(), Inputs: list(), Outputs: list()}
	}
	g.Targets = make([]Analyzed, count())
	for i := range g.Targets {
		label, bits := line(), count()
		g.Targets[i] = Analyzed{Label: label, Named: bits&1 != 0, Test: bits&2 != 0, isPart: bits&4 != 0, Files: list(), validations: list(), parts: list()}
	}
	for range count() {
		g.Skipped = append(g.Skipped, Problem{Label: line(), Message: line(), foreign: count() != 0})
	}
	// A build with nothing to evaluate never asks for the rest.
	g.uses = sync.OnceValue(func() map[loading.Unit][]loading.Unit {
		units := count()
		uses := make(map[loading.Unit][]loading.Unit, units)
		for range units {
			unit, used := loading.Unit(line()), []loading.Unit(nil)
			for _, other := range list() {
				used = append(used, loading.Unit(other))
			}
			uses[unit] = used
		}
		return uses
	})
	return g
}
