package document

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/dconf"
)

func (r *reading) dconf(data []byte) []*Node {
	keys, err := dconf.Keys(data)
	if err != nil {
		fail("it is not a dconf database, or is damaged")
	}
	r.spend(len(keys))
	return OfDconf(keys).Children
}

// OfDconf is the document of settings that are given as GVariant text, by their full keys.
func OfDconf(keys map[string]string) *Node {
	nodes := map[string]*Node{}
	for key, value := range keys {
		plain := plainVariant(value)
		nodes[key] = &Node{Kind: "key", Name: key, Type: typeOf(plain), Value: plain}
	}
	return &Node{Kind: "document", Children: named(nodes)}
}

var variantToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)b?'(?:[^'\\]|\\.)*'|b?"(?:[^"\\]|\\.)*"|@\S+|[\w.+-]+|,\s*\)|\S`)
})

// plainVariant spells a value in one way: without types, escapes or spaces.
func plainVariant(text string) string {
	var out strings.Builder
	for _, token := range variantToken().FindAllString(text, -1) {
		integer, notInteger := strconv.ParseInt(token, 0, 64)
		number, notNumber := strconv.ParseFloat(token, 64)
		quoted := strings.TrimPrefix(token, "b")
		switch {
		case len(quoted) > 1 && (quoted[0] == '\'' || quoted[0] == '"'):
			out.WriteString("'" + unescaped(quoted[1:len(quoted)-1]) + "'")
		case notInteger == nil:
			out.WriteString(strconv.FormatInt(integer, 10))
		case notNumber == nil && strings.Contains(token, "."):
			out.WriteString(strconv.FormatFloat(number, 'g', 15, 64))
		case token[0] == ',':
			out.WriteString(token[len(token)-1:])
		case token[0] == '@' || token[0] >= 'a' && token[0] <= 'z' && token != "true" && token != "false" && token != "nothing":
		default:
			out.WriteString(token)
		}
	}
	return out.String()
}

func unescaped(text string) string {
	var out strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, 0)
		if err != nil {
			// A backslash before any other character stands for that character.
			r, rest = rune(text[1]), text[2:]
		}
		out.WriteRune(r)
		text = rest
	}
	return out.String()
}
