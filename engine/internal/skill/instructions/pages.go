package instructions

import (
	"strings"
	"unicode/utf8"
)

// PageBytes is the most text in one result. Claude Code shows 30,000 characters of a command's
// output, Codex about 40,000 bytes, and Claude Desktop is reported to show 49,152.
const PageBytes = 24_000

// Pages cuts the text where a line ends, or else between two characters. The pages add up
// to the text. server/pages.mjs cuts at the same places.
func (s *Snapshot) Pages() []string {
	var pages []string
	rest := s.Text
	for len(rest) > PageBytes {
		end := strings.LastIndexByte(rest[:PageBytes], '\n') + 1
		if end == 0 {
			for end = PageBytes; end > PageBytes-utf8.UTFMax && !utf8.RuneStart(rest[end]); {
				end--
			}
		}
		pages, rest = append(pages, rest[:end]), rest[end:]
	}
	return append(pages, rest)
}
