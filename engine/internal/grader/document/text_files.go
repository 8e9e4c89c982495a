package document

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/ini"
	"github.com/agentpack/rules_agentpack/engine/internal/format/jsonfile"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// text decodes a file, and gives the facts about it that are required.
func (r *reading) text(data []byte) (string, []*Node) {
	file := text.Read(data)
	encoding := "UTF-8"
	switch {
	case file.Encoding == "":
		fail("it is not text")
	case file.Encoding != text.UTF8:
		encoding = "UTF-16"
	case file.IsMended:
		encoding = "Windows-1252"
		r.Remarks = append(r.Remarks, "its bytes that are not UTF-8 are read as Windows-1252")
	case file.HasMark:
		encoding = "UTF-8 with a byte order mark"
	}
	var facts []*Node
	if r.requires("encoding") {
		facts = append(facts, fact("encoding", encoding))
	}
	if r.requires("line_ends") {
		facts = append(facts, fact("line ends", lineEnds(file.Text)))
	}
	return withLF(file.Text), facts
}

func lineEnds(text string) string {
	pairs := strings.Count(text, "\r\n")
	return words(when(pairs > 0, "CRLF"), when(strings.Count(text, "\n") > pairs, "LF"), when(strings.Count(text, "\r") > pairs, "CR"),
		when(!strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\r"), "none at the end"))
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
		lines = append(lines, r.shared(&Node{Kind: Line, Value: line}))
	}
	return append(r.withoutBlankEnd(lines), facts...)
}

// typeOf takes for a number what JSON does, but for such as 12e4. That leaves out 007 and +49, which are not just numbers either.
func typeOf(text string) string {
	if text == "" || !isDigit(text[len(text)-1]) || text[0] != '-' && !isDigit(text[0]) {
		return ""
	}
	exponent := strings.IndexAny(text, "eE")
	return when((exponent < 0 || !isDigit(text[exponent+1])) && json.Valid([]byte(text)), Number)
}

func separatedBy(separator byte) func(*reading, []byte) []*Node {
	return func(r *reading, data []byte) []*Node {
		text, facts := r.text(data)
		r.spend(strings.Count(text, "\n") + strings.Count(text, string(separator)))
		var rows []*Node
		var cells []Node
		for text != "" {
			cells = cells[:0]
			for column, more := 1, true; more; column++ {
				var field string
				if field, text = nextField(text, separator); field != "" {
					cells = append(cells, Node{Kind: Cell, Name: ColumnName(column), Type: typeOf(field), Value: field})
				}
				more = text != "" && text[0] == separator
				text = text[min(1, len(text)):]
			}
			rows = append(rows, r.sharedRow(cells))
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

func (r *reading) ini(data []byte) []*Node {
	text, facts := r.text(data)
	r.spend(strings.Count(text, "\n"))
	values := map[string][]string{}
	for line := range ini.Lines(text) {
		if line.Kind != ini.Heading {
			// A key may be given several times, as in a systemd unit.
			name := when(line.Group != "", segment(line.Group)) + segment(line.Key)
			values[name] = append(values[name], strings.TrimRight(line.Value, " \t"))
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
	measures := jsonfile.Survey(text, MaxDepth)
	if !measures.IsJSON {
		text = jsonfile.WithoutComments(text)
		measures = jsonfile.Survey(text, MaxDepth)
	}
	if !measures.IsJSON {
		fail("it is not JSON")
	}
	checkDepth(measures.Depth)
	r.spend(measures.Commas)
	value := jsonfile.Decode(text, jsonfile.Conversions{
		Number: func(literal string) any { return json.Number(literal) },
		Record: func(item any) any { return r.shared(jsonNode(Item, "", item)) },
	})
	return append(topLevel(jsonNode("value", "value", value)), facts...)
}

func jsonNode(kind, name string, value any) *Node {
	if n, isMade := value.(*Node); isMade {
		return n
	}
	n := &Node{Kind: kind, Name: name, Type: Literal}
	switch value := value.(type) {
	case map[string]any:
		n.Type = Object
		keys := slices.AppendSeq(make([]string, 0, len(value)), maps.Keys(value))
		slices.Sort(keys)
		n.Children = slices.Grow(n.Children, len(keys))
		for _, key := range keys {
			n.Children = append(n.Children, jsonNode("member", segment(key), value[key]))
		}
	case []any:
		n.Type = Array
		n.Children = slices.Grow(n.Children, len(value))
		for _, item := range value {
			n.Children = append(n.Children, jsonNode(Item, "", item))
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
		fail("it is nested deeper than %w of %d levels", errLimit, MaxDepth)
	}
}
