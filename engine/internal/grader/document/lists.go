package document

import (
	"cmp"
	"strconv"
	"strings"
)

// maxListLevels is more than any format has.
const maxListLevels = 12

// listCounts has the last number at each level of a list, or 0 before the first.
type listCounts [maxListLevels]int

// note records an item, after which the deeper levels start again.
func (c *listCounts) note(level, number int) {
	c[level] = number
	clear(c[level+1:])
}

// numberer works out the numbers that the items of a document's lists show.
type numberer struct {
	lists map[any]*listCounts
	// all counts through every list, as a reader of the page does.
	all listCounts
}

// item counts an item of a list at a level from 0. first is the number with which the level starts,
// and restart is empty unless the item is given a number.
//
// The result is empty unless the number is not the one after the last item's. So it does not
// matter how lists are cut up and joined in the file, and a new item changes no other.
func (n *numberer) item(list any, level int, first, restart string) (startsAt string) {
	level = min(max(level, 0), maxListLevels-1)
	if n.lists == nil {
		n.lists = map[any]*listCounts{}
	}
	if n.lists[list] == nil {
		n.lists[list] = new(listCounts)
	}
	counts := n.lists[list]
	// Counts are kept one above the number, since a list may start at 0.
	count := counts[level] + 1
	if restart != "" || counts[level] == 0 {
		count = whole(cmp.Or(restart, first, "1")) + 1
	}
	follows := count == max(n.all[level], 1)+1
	counts.note(level, count)
	n.all.note(level, count)
	return when(!follows, strconv.Itoa(count-1))
}

// roundInFonts has the places at which fonts of symbols keep their round bullet.
var roundInFonts = map[string][]string{"\uf0b7": {"Symbol", "OpenSymbol", "StarSymbol"}, "\uf06c": {"Wingdings", "OpenSymbol", "StarSymbol"}}

// bullet is empty for the round one. font is empty if the file names none.
func bullet(character, font string) string {
	if fonts := roundInFonts[character]; fonts != nil && unless(strings.Trim(font, "'0123456789"), fonts...) == "" {
		return ""
	}
	return unless(character, "•", "●", "·")
}
