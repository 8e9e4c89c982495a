package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// JSON encodes value with two-space indent, a final newline and no HTML escapes.
func JSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return indent(out.Bytes()), nil
}

// ParseJSON decodes one JSON document as Decode accepts it. Unknown fields are
// errors, untyped numbers are json.Number, and errors give the line.
func ParseJSON(data []byte, into any) error {
	data, err := Decode(data)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return explainJSON(data, err)
	}
	end := decoder.InputOffset()
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("line %d: more text follows the JSON value; remove it", LineAt(data, end))
	}
	return nil
}

func explainJSON(data []byte, err error) error {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty, where JSON is expected")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON ends early; it may be truncated")
	case errors.As(err, &syntax):
		return fmt.Errorf("line %d: invalid JSON: %w", LineAt(data, syntax.Offset), err)
	case errors.As(err, &mismatch) && mismatch.Field == "":
		return fmt.Errorf("the document cannot be a JSON %s", mismatch.Value)
	case errors.As(err, &mismatch):
		return fmt.Errorf("line %d: %q cannot be a JSON %s", LineAt(data, mismatch.Offset), mismatch.Field, mismatch.Value)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}
