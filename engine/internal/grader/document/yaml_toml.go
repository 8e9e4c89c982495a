package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"
)

// spendEntries counts the values of a text before a library parses all of it.
func (r *reading) spendEntries(text string) {
	r.spend(strings.Count(text, "\n") + strings.Count(text, ",") + strings.Count(text, "- "))
}

// topLevel gives the children of a document that is one value, as for JSON.
func topLevel(top *Node) []*Node {
	if top.Type != Object && top.Type != Array {
		return []*Node{top}
	}
	return append(top.Children, fact("type", top.Type))
}

func (r *reading) yaml(data []byte) []*Node {
	text, required := r.text(data)
	r.spendEntries(text)
	var documents []*Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			fail("it is not YAML (%s)", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		documents = append(documents, &Node{Kind: "document", Children: topLevel(r.yamlNode("value", "value", root.Content[0], 0))})
	}
	if len(documents) == 1 {
		documents = documents[0].Children
	}
	return append(documents, required...)
}

// yamlNode reads an alias as what it stands for.
func (r *reading) yamlNode(kind, name string, source *yaml.Node, depth int) *Node {
	checkDepth(depth)
	if source.Kind == yaml.AliasNode {
		source = source.Alias
		r.spendBytes(uint64(len(source.Value)))
	}
	r.spend(1)
	n := &Node{Kind: kind, Name: name}
	switch source.Kind {
	case yaml.MappingNode:
		n.Type, n.Children = Object, r.yamlMembers(source, depth)
	case yaml.SequenceNode:
		n.Type = Array
		for _, item := range source.Content {
			n.Children = append(n.Children, r.yamlNode(Item, "", item, depth+1))
		}
	default:
		n.Type, n.Value = yamlScalar(source)
	}
	if tag := source.ShortTag(); !isAmong(tag, "!!map !!seq !!str !!int !!float !!bool !!null !!timestamp") {
		n.Children = append(n.Children, fact("tag", tag))
	}
	return n
}

func (r *reading) yamlMembers(mapping *yaml.Node, depth int) []*Node {
	members, merged := map[string]*Node{}, map[string]*Node{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].ShortTag() == "!!merge" {
			sources := []*Node{r.yamlNode("", "", pair[1], depth+1)}
			if sources[0].Type == Array {
				sources = sources[0].Children
			}
			// Of several merged mappings, the first counts most.
			for _, source := range slices.Backward(sources) {
				if source.Type != Object {
					fail("it is not YAML (line %d merges what is not a mapping)", pair[0].Line)
				}
				for _, member := range source.Children {
					merged[member.Name] = member
				}
			}
			continue
		}
		key := r.yamlNode("", "", pair[0], depth+1)
		name := segment(key.Value)
		if key.Children != nil {
			written, _ := json.Marshal(key) // A tree of texts cannot fail.
			name = segment(digest(written))
		} else if key.Type == Literal && !isWordOfOldYAML(key.Value) || key.Type == "" && typeOf(key.Value) == Number {
			// The key true is not the key "true", nor 1 the key "1".
			name += when(key.Type == "", " (text)") + when(key.Type != "", " (literal)")
		}
		if members[name] != nil {
			fail("it is not YAML (line %d repeats the key %s)", pair[0].Line, key.Value)
		}
		members[name] = r.yamlNode("member", name, pair[1], depth+1)
	}
	maps.Copy(merged, members)
	return named(merged)
}

var sexagesimal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[1-9][0-9]*(:[0-5]?[0-9])+$`) })

// isWordOfOldYAML recognises such as no and 22:22, which are not text to the many programs that read YAML 1.1.
func isWordOfOldYAML(plain string) bool {
	return len(plain) <= 3 && isAmong(strings.ToLower(plain), "yes no on off") || strings.Contains(plain, ":") && sexagesimal().MatchString(plain)
}

func yamlScalar(source *yaml.Node) (valueType, value string) {
	switch source.ShortTag() {
	case "!!null":
		return Literal, "null"
	case "!!bool":
		return Literal, strings.ToLower(source.Value)
	case "!!timestamp":
		return Literal, source.Value
	case "!!int", "!!float":
		// A number in another spelling, such as 0644 or .inf, means different things to different programs.
		if typeOf(source.Value) == Number {
			return Number, source.Value
		}
		return Literal, source.Value
	}
	if source.Style == 0 && isWordOfOldYAML(source.Value) {
		return Literal, strings.ToLower(source.Value)
	}
	return "", source.Value
}

var tomlText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*`)
})

// checkTOMLDepth comes before the library, which has no limit of its own and would overflow the stack.
func checkTOMLDepth(text string) {
	brackets, dots := 0, 0
	for _, c := range []byte(tomlText().ReplaceAllLiteralString(text, "")) {
		switch c {
		case '[', '{':
			brackets++
		case ']', '}':
			brackets--
		case '.':
			dots++
		case ',', '\n':
			dots = 0
		}
		checkDepth(brackets + dots)
	}
}

func (r *reading) toml(data []byte) []*Node {
	text, required := r.text(data)
	r.spendEntries(text)
	checkTOMLDepth(text)
	var table map[string]any
	if _, err := toml.Decode(text, &table); err != nil {
		fail("it is not TOML (%s)", strings.TrimPrefix(err.Error(), "toml: "))
	}
	return append(tomlNode("", "", table).Children, required...)
}

func tomlNode(kind, name string, value any) *Node {
	n := &Node{Kind: kind, Name: name, Type: Literal}
	switch value := value.(type) {
	case map[string]any:
		n.Type = Object
		for _, key := range slices.Sorted(maps.Keys(value)) {
			n.Children = append(n.Children, tomlNode("member", segment(key), value[key]))
		}
	case []map[string]any:
		n.Type = Array
		for _, item := range value {
			n.Children = append(n.Children, tomlNode(Item, "", item))
		}
	case []any:
		n.Type = Array
		for _, item := range value {
			n.Children = append(n.Children, tomlNode(Item, "", item))
		}
	case string:
		n.Type, n.Value = "", value
	case int64:
		n.Type, n.Value = Number, strconv.FormatInt(value, 10)
	case float64:
		n.Type, n.Value = Number, strconv.FormatFloat(value, 'g', -1, 64)
		if math.IsNaN(value) || math.IsInf(value, 0) {
			n.Type = Literal
		}
	case time.Time:
		// The library gives a value without an offset the machine's own, in a zone whose name says what was written.
		layouts := map[string]string{"date-local": time.DateOnly, "time-local": "15:04:05.999999999", "datetime-local": "2006-01-02T15:04:05.999999999"}
		if layout, isLocal := layouts[value.Location().String()]; isLocal {
			n.Value = value.Format(layout)
		} else {
			n.Value = value.Format(time.RFC3339Nano)
		}
	default:
		n.Value = fmt.Sprint(value)
	}
	return n
}
