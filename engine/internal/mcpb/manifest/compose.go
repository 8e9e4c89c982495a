package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// Compose writes a manifest from its fields, as decoded JSON. It fills in what
// follows from the rest: manifest_version, server.type and the command. Hosts
// show options in the order written, which is that of optionOrder.
func Compose(document map[string]any, optionOrder []string) ([]byte, error) {
	if server, ok := document["server"].(map[string]any); ok {
		completeServer(server)
	}
	if document["manifest_version"] == nil && document["dxt_version"] == nil {
		document["manifest_version"], _ = lowestFormat(document)
	}
	if options, ok := document["user_config"].(map[string]any); ok {
		document["user_config"] = arrange(options, optionOrder, schema().member("user_config"))
	}
	return text.JSON(canonical(document, schema()))
}

func completeServer(server map[string]any) {
	entryPoint, _ := server["entry_point"].(string)
	if server["type"] == nil {
		byExtension := map[string]string{".js": "node", ".mjs": "node", ".cjs": "node", ".py": "python"}
		server["type"] = cmp.Or(byExtension[path.Ext(entryPoint)], "binary")
	}
	if server["mcp_config"] == nil {
		server["mcp_config"] = map[string]any{}
	}
	config, ok := server["mcp_config"].(map[string]any)
	if !ok || config["command"] != nil {
		return
	}
	program := Dirname + "/" + entryPoint
	words := []any{program}
	switch server["type"] {
	case "node":
		words = []any{"node", program}
	case "uv":
		words = []any{"uv", "run", "--directory", Dirname, program}
	case "python":
		words = []any{"python3", program}
		// On Windows, python3 is a stub that opens the app store.
		Merge(config, map[string]any{"platform_overrides": map[string]any{Windows: map[string]any{"command": "python"}}})
	}
	config["command"] = words[0]
	if more, ok := config["args"].([]any); len(words) > 1 && (ok || config["args"] == nil) {
		config["args"] = append(words[1:], more...)
	}
}

// SetField gives a value to the field with a dotted name, unless it has one.
func SetField(document map[string]any, name string, value any) {
	for _, key := range slices.Backward(strings.Split(name, ".")) {
		value = map[string]any{key: value}
	}
	Merge(document, value.(map[string]any))
}

// Merge adds the fields of from to into, object by object. It returns the dotted
// names that both give a value, for which into keeps its own.
func Merge(into, from map[string]any) []string {
	var clashes []string
	for _, key := range slices.Sorted(maps.Keys(from)) {
		own, taken := into[key]
		inner, isObject := own.(map[string]any)
		other, bothObjects := from[key].(map[string]any)
		switch {
		case !taken:
			into[key] = from[key]
		case isObject && bothObjects:
			for _, clash := range Merge(inner, other) {
				clashes = append(clashes, key+"."+clash)
			}
		default:
			clashes = append(clashes, key)
		}
	}
	return clashes
}

// member is the shape of the value under key, or nil where the schema has none.
func (s *shape) member(key string) *shape {
	if s == nil {
		return nil
	}
	if at := slices.Index(s.names(), key); at >= 0 {
		return s.fields[at].shape
	}
	return s.element
}

// canonical puts fields in the schema's order and spells numbers one way, since
// the two Starlark interpreters spell them differently.
func canonical(value any, of *shape) any {
	switch value := value.(type) {
	case map[string]any:
		if of == nil {
			return arrange(value, nil, nil)
		}
		return arrange(value, of.names(), of)
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = canonical(element, of.member(""))
		}
		return list
	case json.Number:
		if number, err := strconv.ParseFloat(string(value), 64); err == nil && strings.ContainsAny(string(value), ".eE") {
			return number
		}
	}
	return value
}

// ordered is a JSON object whose keys keep their order.
type ordered struct {
	keys   []string
	values []any
}

// arrange puts the keys of first before the others, which are sorted.
func arrange(members map[string]any, first []string, of *shape) ordered {
	var object ordered
	for _, key := range slices.Concat(first, slices.Sorted(maps.Keys(members))) {
		if value, present := members[key]; present && !slices.Contains(object.keys, key) {
			object.keys, object.values = append(object.keys, key), append(object.values, canonical(value, of.member(key)))
		}
	}
	return object
}

func (o ordered) MarshalJSON() ([]byte, error) {
	pairs := make([][]byte, len(o.keys))
	for i, key := range o.keys {
		name, _ := text.JSON(key) // a string always encodes
		value, err := text.JSON(o.values[i])
		if err != nil {
			return nil, err
		}
		pairs[i] = fmt.Appendf(nil, "%s:%s", name, value)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(pairs, []byte(","))), nil
}
