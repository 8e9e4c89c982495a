package document

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A property whose name starts with one of these counts only for the letters that it sets.
const (
	accentedScript = "accented "
	asianScript    = "Asian "
	complexScript  = "complex "
)

// scriptOf gives the test for the letters that a property sets. It is nil if that is all of them.
func scriptOf(property string) func(rune) bool {
	switch {
	case strings.HasPrefix(property, accentedScript):
		return func(r rune) bool { return r >= 0xc0 && r < 0x590 }
	case strings.HasPrefix(property, asianScript):
		return func(r rune) bool {
			return r >= 0x1100 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo)
		}
	case strings.HasPrefix(property, complexScript):
		return func(r rune) bool { return r >= 0x590 && r < 0x1100 || r >= 0x1780 && r < 0x1800 }
	}
	return nil
}

// lettersOnly turns all other characters into spaces, whose formatting does not count.
func lettersOnly(runs []run, isLetter func(rune) bool) []run {
	if !slices.ContainsFunc(runs, func(piece run) bool { return strings.ContainsFunc(piece.text, isLetter) }) {
		return nil
	}
	masked := slices.Clone(runs)
	for i := range masked {
		masked[i].text = strings.Map(func(r rune) rune {
			if isLetter(r) {
				return r
			}
			return ' '
		}, masked[i].text)
	}
	return masked
}

func (p Properties) withoutOtherScripts() Properties {
	maps.DeleteFunc(p, func(name, _ string) bool { return scriptOf(name) != nil })
	return p
}

// language is empty for the one that applications assume where a file names none.
func language(tag string) string { return unless(tag, "en-US") }
