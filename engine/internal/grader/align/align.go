// Package align pairs the members of two sequences, so that one that was inserted does not shift the rest.
package align

import (
	"slices"
	"sort"
)

// Pair is the indexes of one member in two sequences.
type Pair struct{ Before, After int }

// Equal pairs equal members in rising order. Members that occur once on each
// side are the anchors, and each anchor takes in its equal neighbours. That
// takes n log n time, where the shortest edit script can take n squared.
func Equal[T comparable](before, after []T) []Pair {
	pairs := make([]Pair, 0, min(len(before), len(after)))
	i, j := 0, 0
	for _, anchor := range append(anchors(before, after), Pair{len(before), len(after)}) {
		for ; i < anchor.Before && j < anchor.After && before[i] == after[j]; i, j = i+1, j+1 {
			pairs = append(pairs, Pair{i, j})
		}
		start := anchor
		for start.Before > i && start.After > j && before[start.Before-1] == after[start.After-1] {
			start = Pair{start.Before - 1, start.After - 1}
		}
		for i, j = start.Before, start.After; i <= anchor.Before && i < len(before); i, j = i+1, j+1 {
			pairs = append(pairs, Pair{i, j})
		}
	}
	return pairs
}

// anchors looks only between the equal starts and the equal ends, which most edits leave short.
func anchors[T comparable](before, after []T) []Pair {
	start, end, shorter := 0, 0, min(len(before), len(after))
	for start < shorter && before[start] == after[start] {
		start++
	}
	for start+end < shorter && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	found := longestRising(uniquePairs(before[start:len(before)-end], after[start:len(after)-end]))
	for i, p := range found {
		found[i] = Pair{start + p.Before, start + p.After}
	}
	return found
}

func uniquePairs[T comparable](before, after []T) []Pair {
	const repeated = -1
	positions := func(members []T) map[T]int {
		at := make(map[T]int, len(members))
		for i, member := range members {
			if _, seen := at[member]; seen {
				i = repeated
			}
			at[member] = i
		}
		return at
	}
	inBefore, inAfter := positions(before), positions(after)
	var pairs []Pair
	for i, member := range before {
		if j, ok := inAfter[member]; ok && j != repeated && inBefore[member] != repeated {
			pairs = append(pairs, Pair{i, j})
		}
	}
	return pairs
}

// longestRising is the longest subsequence in which after rises too.
func longestRising(pairs []Pair) []Pair {
	ends := []int{-1} // ends[n] is the last pair of the best run of length n
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		length := sort.Search(len(ends)-1, func(n int) bool { return pairs[ends[n+1]].After > p.After })
		previous[i] = ends[length]
		if length+1 == len(ends) {
			ends = append(ends, i)
		}
		ends[length+1] = i
	}
	var run []Pair
	for i := ends[len(ends)-1]; i >= 0; i = previous[i] {
		run = append(run, pairs[i])
	}
	slices.Reverse(run)
	return run
}
