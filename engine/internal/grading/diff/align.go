package diff

import (
	"slices"
	"sort"
)

// pair is the indexes of one member in two sequences.
type pair struct{ before, after int }

// align pairs equal members in rising order. Members that occur once on each
// side are the anchors, and each anchor takes in its equal neighbours. That
// takes n log n time, where the shortest edit script can take n squared.
func align(before, after []string) []pair {
	var pairs []pair
	i, j := 0, 0
	for _, anchor := range append(longestRising(uniquePairs(before, after)), pair{len(before), len(after)}) {
		for ; i < anchor.before && j < anchor.after && before[i] == after[j]; i, j = i+1, j+1 {
			pairs = append(pairs, pair{i, j})
		}
		start := anchor
		for start.before > i && start.after > j && before[start.before-1] == after[start.after-1] {
			start = pair{start.before - 1, start.after - 1}
		}
		for i, j = start.before, start.after; i <= anchor.before && i < len(before); i, j = i+1, j+1 {
			pairs = append(pairs, pair{i, j})
		}
	}
	return pairs
}

func uniquePairs(before, after []string) []pair {
	const repeated = -1
	positions := func(members []string) map[string]int {
		at := make(map[string]int, len(members))
		for i, member := range members {
			if _, seen := at[member]; seen {
				i = repeated
			}
			at[member] = i
		}
		return at
	}
	inBefore, inAfter := positions(before), positions(after)
	var pairs []pair
	for i, member := range before {
		if j, ok := inAfter[member]; ok && j != repeated && inBefore[member] != repeated {
			pairs = append(pairs, pair{i, j})
		}
	}
	return pairs
}

// longestRising is the longest subsequence in which after rises too.
func longestRising(pairs []pair) []pair {
	ends := []int{-1} // ends[n] is the last pair of the best run of length n
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		length := sort.Search(len(ends)-1, func(n int) bool { return pairs[ends[n+1]].after > p.after })
		previous[i] = ends[length]
		if length+1 == len(ends) {
			ends = append(ends, i)
		}
		ends[length+1] = i
	}
	var run []pair
	for i := ends[len(ends)-1]; i >= 0; i = previous[i] {
		run = append(run, pairs[i])
	}
	slices.Reverse(run)
	return run
}
