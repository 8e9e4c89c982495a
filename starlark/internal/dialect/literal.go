package dialect

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

// literal gives a literal the value that Bazel's lexer gives it.
func (a *adapter) literal(e *syntax.Literal) {
	if e.Token == syntax.BYTES {
		a.refuse(e.TokenPos, "Bazel has no bytes literals; drop the b")
	}
	if e.Token == syntax.INT && len(e.Raw) > 1 && e.Raw[0] == '0' && !strings.Contains("xXoO", e.Raw[1:2]) {
		a.refuse(e.TokenPos, "Bazel does not read the number %s; write %v", e.Raw, e.Value)
	}
	if e.Token != syntax.STRING {
		return
	}
	// The scanner has put U+FFFD where Bazel keeps the bytes.
	if strings.Contains(e.Raw, "\uFFFD") && !utf8.Valid(a.source) {
		a.fail(e.TokenPos, NeedsBazel("a string is not valid UTF-8"))
	}
	raw := e.Raw[0] == 'r'
	if !raw {
		for rest := e.Raw; ; rest = rest[1:] {
			var found bool
			if _, rest, found = strings.Cut(rest, `\`); !found {
				break
			}
			if strings.Contains("xuU", rest[:1]) {
				a.refuse(e.TokenPos, `Bazel has no \%c escape; write the character itself, or \\ for a backslash`, rest[0])
			}
		}
	}
	if strings.Contains(e.Raw, "\n") && bytes.Contains(a.source, []byte("\r")) {
		e.Value = a.withLineEnds(e, raw)
	}
}

// withLineEnds is the value of a string of several lines, with the CRLF that
// the scanner made LF. Bazel keeps it, except after a backslash.
func (a *adapter) withLineEnds(e *syntax.Literal, raw bool) string {
	var source strings.Builder
	number := e.TokenPos.Line
	for text := range strings.Lines(e.Raw) {
		body, ended := strings.CutSuffix(text, "\n")
		escaped := (len(body)-len(strings.TrimRight(body, `\`)))%2 == 1
		switch {
		case !ended || escaped || !bytes.HasSuffix(a.line(number), []byte("\r")):
			source.WriteString(text)
		case raw:
			source.WriteString(body + "\r\n")
		default:
			source.WriteString(body + `\r` + "\n")
		}
		number++
	}
	if raw {
		quotes := (len(e.Raw) - len("r") - len(e.Value.(string))) / 2
		return source.String()[len("r")+quotes : source.Len()-quotes]
	}
	parsed, err := bzlOptions.ParseExpr("", source.String(), 0)
	if err != nil {
		a.fail(e.TokenPos, err)
		return ""
	}
	return parsed.(*syntax.Literal).Value.(string)
}
