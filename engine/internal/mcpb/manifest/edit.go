package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// Edit gives a value to the field that a path of keys leads to.
type Edit struct {
	Path  []string
	Value any
}

// Apply edits a JSON object, keeping the order of its fields. A file in which only
// strings are replaced keeps its layout too.
func Apply(document []byte, edits ...Edit) ([]byte, error) {
	needsLayout := false
	for _, edit := range edits {
		value, err := text.JSON(edit.Value)
		if err != nil {
			return nil, err
		}
		var added bool
		if document, added, err = splice(document, edit.Path, bytes.TrimSpace(value)); err != nil {
			return nil, err
		}
		needsLayout = needsLayout || added || value[0] != '"'
	}
	if !needsLayout {
		return document, nil
	}
	var laidOut bytes.Buffer
	err := json.Indent(&laidOut, bytes.TrimSpace(document), "", "  ")
	return append(laidOut.Bytes(), '\n'), err
}

// splice also reports whether it had to add a field.
func splice(object []byte, path []string, value []byte) (edited []byte, added bool, err error) {
	if len(path) == 0 {
		return value, false, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(object))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, false, fmt.Errorf("%q must be in a JSON object", path[0])
	}
	separator, start, end := "", -1, -1
	for ; decoder.More(); separator = "," {
		var member json.RawMessage
		key, err := decoder.Token()
		if err == nil {
			err = decoder.Decode(&member)
		}
		if err != nil {
			return nil, false, err
		}
		// Of two fields with one name, readers take the last.
		if key == path[0] {
			end = int(decoder.InputOffset())
			start = end - len(member)
		}
	}
	if start >= 0 {
		inner, added, err := splice(object[start:end], path[1:], value)
		return slices.Concat(object[:start], inner, object[end:]), added, err
	}
	inner, _, err := splice([]byte("{}"), path[1:], value)
	key, _ := json.Marshal(path[0]) // A string always encodes.
	closing := int(decoder.InputOffset())
	return slices.Concat(object[:closing], []byte(separator), key, []byte(":"), inner, object[closing:]), true, err
}
