package evidence

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func canonical(t *testing.T, document string) string {
	t.Helper()
	parsed, err := parseObject([]byte(document))
	require.NoError(t, err)
	return string(appendCanonical(nil, parsed))
}

func TestCanonicalForm(t *testing.T) {
	for document, want := range map[string]string{
		`{"b": [1, true, null], "a": {"d": {}, "c": []}}`:     `{"a":{"c":[],"d":{}},"b":[1,true,null]}`,
		`{"s": "<>&\u2028\u007f\/\u00e9"}`:                    "{\"s\":\"<>&\u2028\x7f/é\"}",
		`{"s": "\u0008\u000c\n\r\t\u001F\"\\"}`:               `{"s":"\b\f\n\r\t\u001f\"\\"}`,
		`{"s": "\uD83D\uDE00 \uD83D \uDE00\uD83D\u0041 한"}`:   `{"s":"😀 \ud83d \ude00\ud83dA 한"}`,
		`{"\uffff": 1, "😀": 2, "z": 3}`:                       "{\"z\":3,\"😀\":2,\"\uffff\":1}",
		`{"n": [-0, 1.0, 1e3, 9007199254740991, 1e21, 1e-7]}`: `{"n":[0,1,1000,9007199254740991,1e+21,1e-7]}`,
	} {
		require.Equal(t, want, canonical(t, document))
	}
}

type sample struct {
	Name  string   `json:"name"`
	Count int      `json:"count"`
	Note  *string  `json:"note"`
	Tags  []string `json:"tags"`
	Later bool     `json:"later,omitzero"`
}

// edited seals a record, edits its tree, and gives it the id that it then deserves.
func edited(t *testing.T, edit func(envelope, result object)) object {
	t.Helper()
	record := Record[sample]{Operation: "test", Result: sample{Name: "n"}}
	require.NoError(t, record.Seal())
	encoded, err := json.Marshal(record)
	require.NoError(t, err)
	document, err := parseObject(encoded)
	require.NoError(t, err)
	edit(document, document["normalized_result"].(object))
	document["evidence_id"] = idOf(document)
	return document
}

func parse(document object) error {
	_, err := Parse[sample](appendCanonical(nil, document), "test")
	return err
}

func TestBothEnvelopesAreRead(t *testing.T) {
	old := func(envelope, _ object) {
		delete(envelope, "evidence_format")
		envelope["subject"] = nil
	}
	require.NoError(t, parse(edited(t, func(_, _ object) {})))
	require.NoError(t, parse(edited(t, old)))

	earliest := edited(t, func(envelope, result object) {
		old(envelope, result)
		delete(envelope, "analysis_profile")
		delete(envelope, "relationship_coverage")
	})
	require.NoError(t, parse(earliest))
	earliest["relationship_coverage"] = nil
	require.NoError(t, parse(earliest), "written but not hashed")
}

func TestWhatTheIDCovers(t *testing.T) {
	document := edited(t, func(_, _ object) {})
	document["caller_input_path"] = "/elsewhere"
	document["subject"].(object)["local_path"] = "/elsewhere"
	require.NoError(t, parse(document))

	document["normalized_result"].(object)["count"] = 1.0
	require.ErrorContains(t, parse(document), "edited or damaged")
}

func TestRefusals(t *testing.T) {
	for want, edit := range map[string]func(envelope, result object){
		"evidence_format is 3":                        func(e, _ object) { e["evidence_format"] = 3.0 },
		`evidence_format is "2"`:                      func(e, _ object) { e["evidence_format"] = "2" },
		`its operation is "other"`:                    func(e, _ object) { e["operation"] = "other" },
		"extra is not a known member":                 func(e, _ object) { e["extra"] = nil },
		"normalized_result.Later is not a known":      func(_, r object) { r["Later"] = true },
		"normalized_result.note is missing":           func(_, r object) { delete(r, "note") },
		"normalized_result.tags must not be null":     func(_, r object) { r["tags"] = nil },
		"normalized_result.tags[1] must be a string":  func(_, r object) { r["tags"] = []any{"a", 1.0} },
		"normalized_result.count must be an integer":  func(_, r object) { r["count"] = 1.5 },
		"normalized_result.later must be true or fal": func(_, r object) { r["later"] = "yes" },
	} {
		require.ErrorContains(t, parse(edited(t, edit)), want)
	}
	for document, want := range map[string]string{
		``:                  "empty",
		`{"a": `:            "truncated",
		"{\n\"a\": 1,\n}":   "line 3",
		`[]`:                "not a JSON object",
		`{"a": 1, "a": 1}`:  "twice",
		`{"a": 1e999}`:      "out of range",
		"{\"a\": \"\xff\"}": "not UTF-8",
		strings.Repeat("[", 100) + strings.Repeat("]", 100): "limit of 64 levels",
		strings.Repeat("[", 1_000_000):                      "depth",
	} {
		_, err := Parse[sample]([]byte(document), "test")
		require.ErrorContains(t, err, want)
	}
}

// The canonical form must mean what the document means to encoding/json, and be its own canonical form.
func FuzzParse(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, "\ud83d\ude00\ud83d", {"b": null}], "\n": false}`)
	f.Fuzz(func(t *testing.T, document string) {
		parsed, err := parseObject([]byte(document))
		if err != nil || !utf8.ValidString(document) {
			return
		}
		once := string(appendCanonical(nil, parsed))
		require.Equal(t, once, canonical(t, once))
		if !strings.Contains(once, `\ud`) { // encoding/json loses lone surrogates
			require.JSONEq(t, document, once)
		}
	})
}
