package match_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// damaged stands for a progress of 0 with some damage.
const damaged = -1

func assess(t *testing.T, x *match.Expectation, home files) float64 {
	assessment, err := x.Assess(homeOf(t, home), 10)
	require.NoError(t, err)
	if len(assessment.Damage) > 0 {
		assert.Zero(t, assessment.Progress)
		assert.NotEmpty(t, assessment.Damage[0].File)
		return damaged
	}
	return assessment.Progress
}

func TestProgressIsTheShareOfTheChangesThatWereMade(t *testing.T) {
	type attempt struct {
		home     files
		progress float64
	}
	for name, c := range map[string]struct {
		seed, solution files
		attempts       []attempt
	}{
		"added lines": {txt("a\nb\n"), txt("a\nb\nmilk\ntea\n"), []attempt{
			{txt("a\r\nb"), 0}, {txt("a\nb\nmilk\n"), 0.5}, {txt("a\nb\ntea\n"), 0.5}, {txt("a\nb\nmilk\ntee\n"), 0.5}, {txt("milk\na\nb\ntea\n"), 0.5},
			{txt("a\nmilk\ntea\n"), damaged}, {txt("b\na\nmilk\n"), damaged}, {txt("a\nb\nmilk\ntea\nmore\n"), damaged}, {files{}, damaged},
			{files{"d/a.txt": "a\nb\nmilk\n", "d/stray": ""}, damaged},
		}},
		"removed lines": {txt("a\nb\nc\nd\n"), txt("a\nd\n"), []attempt{{txt("a\nc\nd\n"), 0.5}, {txt("a\n"), damaged}, {txt(""), damaged}}},
		"cells": {csv("x,1\ny,2\nz,3\nw,4\n"), csv("x,1,a\ny,2,b\nz,3,c\nw,4,d\n"), []attempt{
			{csv("x,1,a\ny,2\nz,3\nw,4\n"), 0.25}, {csv("x,1,a\ny,2,b\nz,3,c\nw,4,e\n"), 0.75}, {csv("x,1,a\ny,9,b\nz,3,c\nw,4,d\n"), damaged},
		}},
		"a new file": {txt("a"), files{"d/a.txt": "a", "d/b.json": `{"a": 1, "b": 2}`}, []attempt{
			{files{"d/a.txt": "a", "d/b.json": `{"a": 1}`}, 0.5}, {files{"d/a.txt": "a", "d/b.json": `{`}, 0},
		}},
		"a new order": {txt("c\nb\na\n"), txt("a\nb\nc\nd\n"), []attempt{{txt("a\nb\nc\n"), 0.5}, {txt("c\nb\na\nd\n"), 0.5}}},
		"moves": {files{"d/a": "\x001", "d/b": "\x002"}, files{"d/to/a": "\x001", "d/to/b": "\x002"}, []attempt{
			{files{"d/to/a": "\x001", "d/b": "\x002"}, 0.5}, {files{"d/to/a": "\x001", "d/a": "\x001", "d/b": "\x002"}, 0}, {files{"d/b": "\x002"}, damaged},
		}},
		"settings": {settings("[a]\nx=0\ny=0\nz=0\n"), settings("[a]\nx=1\ny=1\nz=0\n"), []attempt{{settings("[a]\nx=1\ny=0\nz=7\n"), 0.5}, {settings("[a]\nx=0\ny=0\nz=7\n"), 0}}},
	} {
		x := stored(t, c.seed, c.solution)
		for _, a := range append(c.attempts, attempt{c.seed, 0}, attempt{c.solution, 1}) {
			assert.InDelta(t, a.progress, assess(t, x, a.home), 1e-9, "%s: %q", name, a.home)
		}
	}
}

func TestProgressOfRandomEditsToATable(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// The larger table is graded from its cache.
	for _, rows := range []int{3, 8, 20, 40, 2000} {
		const edits = 8
		columns := 4
		places := random.Perm(rows * (columns - 1))
		write := func(edited []int, value string) files {
			cells := make([][]string, rows)
			for i := range cells {
				cells[i] = strings.Split(fmt.Sprintf("row%d,1,2,3", i), ",")
			}
			for _, place := range edited {
				cells[place%rows][1+place/rows] = value
			}
			return csv(table(rows, func(i int) string { return strings.Join(cells[i], ",") }))
		}
		x := stored(t, write(nil, ""), write(places[:edits], "done"))
		for made := range edits + 1 {
			assert.InDelta(t, float64(made)/edits, assess(t, x, write(places[:made], "done")), 1e-9, "%d of %d rows", made, rows)
			assert.InDelta(t, damaged, assess(t, x, write(append([]int{places[edits]}, places[:made]...), "done")), 0)
		}
	}
}
