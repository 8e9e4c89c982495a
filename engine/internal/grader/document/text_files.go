package document

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/lenient"
)

// text decodes a file, and gives the facts about it that are required.
func (r *reading) text(data []byte) (string, []*Node) {
	text, encoding := lenient.Text(data)
	switch encoding {
	case "":
		fail("it is not text")
	case lenient.Latin1:
		r.Remarks = append(r.Remarks, "its bytes that are not UTF-8 are read as Latin-1")
	}
	var facts []*Node
	if r.requires("encoding") {
		facts = append(facts, fact("encoding", encoding))
	}
	if r.requires("line_ends") {
		pairs := strings.Count(text, "\r\n")
		ends := words(when(pairs > 0, "CRLF"), when(strings.Count(text, "\n") > pairs, "LF"), when(strings.Count(text, "\r") > pairs, "CR"),
			when(!strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\r"), "none at the end"))
		facts = append(facts, fact("line ends", ends))
	}
	return withLF(text), facts
}

func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func (r *reading) lines(data []byte) []*Node {
	text, facts := r.text(data)
	r.spend(strings.Count(text, "\n"))
	var lines []*Node
	for _, line := range splitLines(text) {
		lines = append(lines, &Node{Kind: Line, Value: line})
	}
	return append(r.withoutBlankEnd(lines), facts...)
}

// numeral leaves out such as 007, +49 and 12e4, which are not just numbers.
var numeral = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-][0-9]+)?$`)
})

func typeOf(text string) string {
	return when(text != "" && text[0] <= '9' && numeral().MatchString(text), Number)
}

func separatedBy(separator byte) func(*reading, []byte) []*Node {
	return func(r *reading, data []byte) []*Node {
		text, facts := r.text(data)
		r.spend(strings.Count(text, "\n") + strings.Count(text, string(separator)))
		var rows []*Node
		for text != "" {
			row := &Node{Kind: Row}
			for column, more := 1, true; more; column++ {
				var field string
				if field, text = nextField(text, separator); field != "" {
					row.Children = append(row.Children, &Node{Kind: Cell, Name: ColumnName(column), Type: typeOf(field), Value: field})
				}
				more = text != "" && text[0] == separator
				text = text[min(1, len(text)):]
			}
			rows = append(rows, row)
		}
		return append(r.withoutBlankEnd(rows), facts...)
	}
}

// nextField reads up to a separator or a line's end. A field whose quotes are
// not closed there is taken as it stands; libraries differ on what to do with one.
func nextField(text string, separator byte) (field, rest string) {
	for at := 1; strings.HasPrefix(text, `"`) && at < len(text); at++ {
		if text[at] != '"' {
			continue
		}
		if at++; at == len(text) || text[at] == separator || text[at] == '\n' {
			return strings.ReplaceAll(text[1:at-1], `""`, `"`), text[at:]
		} else if text[at] != '"' {
			break
		}
	}
	end := strings.IndexAny(text, string(separator)+"\n")
	if end < 0 {
		return text, ""
	}
	return text[:end], text[end:]
}

func isGroup(line string) bool { return len(line) > 2 && line[0] == '[' && line[len(line)-1] == ']' }

func (r *reading) ini(data []byte) []*Node {
	text, facts := r.text(data)
	r.spend(strings.Count(text, "\n"))
	values, group := map[string][]string{}, ""
	for _, line := range splitLines(text) {
		switch line = strings.Trim(line, " \t"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case isGroup(line):
			group = segment(line[1 : len(line)-1])
		default:
			key, value, _ := strings.Cut(line, "=")
			// A key may be given several times, as in a systemd unit.
			name := group + segment(strings.TrimRight(key, " \t"))
			values[name] = append(values[name], strings.TrimLeft(value, " \t"))
		}
	}
	var keys []*Node
	for _, name := range slices.Sorted(maps.Keys(values)) {
		keys = append(keys, &Node{Kind: "key", Name: name, Value: strings.Join(values[name], "\n")})
	}
	return append(keys, facts...)
}

func (r *reading) json(data []byte) []*Node {
	text, facts := r.text(data)
	r.spend(strings.Count(text, ","))
	if !json.Valid([]byte(text)) {
		if text = lenient.JSON(text); !json.Valid([]byte(text)) {
			fail("it is not JSON")
		}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value)
	top := jsonNode("value", "value", value, 0)
	if top.Type != Object && top.Type != Array {
		return append([]*Node{top}, facts...)
	}
	return slices.Concat(top.Children, []*Node{fact("type", top.Type)}, facts)
}

func jsonNode(kind, name string, value any, depth int) *Node {
	checkDepth(depth)
	n := &Node{Kind: kind, Name: name, Type: Literal}
	switch value := value.(type) {
	case map[string]any:
		n.Type = Object
		for _, key := range slices.Sorted(maps.Keys(value)) {
			n.Children = append(n.Children, jsonNode("member", segment(key), value[key], depth+1))
		}
	case []any:
		n.Type = Array
		for _, item := range value {
			n.Children = append(n.Children, jsonNode(Item, "", item, depth+1))
		}
	case string:
		n.Type, n.Value = "", value
	case json.Number:
		n.Type, n.Value = Number, string(value)
	case bool:
		n.Value = strconv.FormatBool(value)
	default:
		n.Value = "null"
	}
	return n
}

func checkDepth(depth int) {
	if depth > MaxDepth {
		fail("it is nested deeper than the limit of %d levels", MaxDepth)
	}
}
