package document

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// composed joins each letter with its accents. An é that is saved as two characters looks and means the same as one.
func composed(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return norm.NFC.String(text)
		}
	}
	return text
}

var characterRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` at [0-9]+-[0-9]+`) })

// compose applies composed to a whole tree. It writes only what changes, since other goroutines may be reading the nodes that are shared.
func compose(n *Node) {
	if value := composed(n.Value); value != n.Value {
		n.Format = withComposedRanges(n.Format, n.Value)
		n.Value = value
	}
	if formula := composed(n.Formula); formula != n.Formula {
		n.Formula = formula
	}
	var names map[string]bool
	for _, child := range n.Children {
		compose(child)
		name := composed(child.Name)
		if name == child.Name {
			continue
		}
		if names == nil {
			names = map[string]bool{}
			for _, sibling := range n.Children {
				names[sibling.Name] = true
			}
		}
		// A file may have both spellings as two keys, and one must not hide the other.
		if !names[name] {
			names[name] = true
			child.Name = name
		}
	}
}

// withComposedRanges renumbers the ranges of characters in the format of a text, such as "true at 3-7".
func withComposedRanges(format, text string) string {
	if !strings.Contains(format, " at ") {
		return format
	}
	// lengths has the composed length of each start of the text.
	lengths := []int{0}
	for text != "" {
		letter := text[:norm.NFC.NextBoundaryInString(text, true)]
		length := lengths[len(lengths)-1] + utf8.RuneCountInString(composed(letter))
		for range utf8.RuneCountInString(letter) {
			lengths = append(lengths, length)
		}
		text = text[len(letter):]
	}
	renumbered := func(number string) string { return strconv.Itoa(lengths[min(whole(number), len(lengths)-1)]) }
	return characterRange().ReplaceAllStringFunc(format, func(found string) string {
		first, last, _ := strings.Cut(strings.TrimPrefix(found, " at "), "-")
		return " at " + renumbered(first) + "-" + renumbered(last)
	})
}
