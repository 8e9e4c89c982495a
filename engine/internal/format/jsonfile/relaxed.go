package jsonfile

import "strings"

// WithoutComments removes the comments and trailing commas that editors allow in settings.
func WithoutComments(text string) string {
	return dropOutsideStrings(dropOutsideStrings(text, commentLength), trailingCommaLength)
}

// dropOutsideStrings removes, at each place outside a string, as many bytes as unwanted counts there.
func dropOutsideStrings(text string, unwanted func(rest string) int) string {
	var kept strings.Builder
	kept.Grow(len(text))
	inString := false
	for at := 0; at < len(text); {
		size := 1
		if text[at] == '"' {
			inString = !inString
		} else if inString && text[at] == '\\' {
			size = min(2, len(text)-at)
		} else if !inString {
			if dropped := unwanted(text[at:]); dropped > 0 {
				at += dropped
				continue
			}
		}
		kept.WriteString(text[at : at+size])
		at += size
	}
	return kept.String()
}

func commentLength(rest string) int {
	if strings.HasPrefix(rest, "//") {
		line, _, _ := strings.Cut(rest, "\n")
		return len(line)
	} else if body, opens := strings.CutPrefix(rest, "/*"); opens {
		_, after, _ := strings.Cut(body, "*/")
		return len(rest) - len(after)
	}
	return 0
}

func trailingCommaLength(rest string) int {
	if after, isComma := strings.CutPrefix(rest, ","); isComma {
		if after = strings.TrimLeft(after, " \t\r\n"); strings.HasPrefix(after, "]") || strings.HasPrefix(after, "}") {
			return 1
		}
	}
	return 0
}
