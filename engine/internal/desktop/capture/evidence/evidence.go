// Package evidence reads and writes Evidence envelopes: JSON documents that carry
// a hash of their own content. Captures and export reports are such envelopes.
package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// currentFormat is the envelope that Seal writes. Its predecessor has no number.
const currentFormat = 2

// Record is the envelope around a result of type T.
//
// In this type and in T, a member tagged omitzero may be missing, one that is a
// pointer or an interface may be null, and all others are required.
type Record[T any] struct {
	ID                   string         `json:"evidence_id"`
	Format               int            `json:"evidence_format,omitzero"`
	Subject              any            `json:"subject"`
	Provider             Provider       `json:"provider"`
	AnalysisProfile      any            `json:"analysis_profile" evidence:"old"`
	PredicateType        string         `json:"predicate_type"`
	Operation            string         `json:"operation"`
	Parameters           map[string]any `json:"parameters"`
	RawResult            any            `json:"raw_result"`
	Result               T              `json:"normalized_result"`
	Confidence           string         `json:"confidence"`
	Authority            string         `json:"authority"`
	Environment          *Environment   `json:"environment"`
	Limitations          []string       `json:"limitations"`
	RelationshipCoverage any            `json:"relationship_coverage" evidence:"old"`
	Locations            []any          `json:"locations"`
	Links                []string       `json:"evidence_links"`
}

// Provider names the program that wrote an envelope.
type Provider struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Environment is the machine on which something was observed.
type Environment struct {
	ID           string `json:"id"`
	Platform     string `json:"platform"`
	Architecture string `json:"architecture"`
	Isolation    string `json:"isolation"`
}

// callerMembers are legal in any envelope, and mean nothing to us.
var callerMembers = []string{"caller_input_path", "caller_input_paths", "provider_selection"}

// Seal completes the envelope: the format, an unknown subject, empty lists in
// place of nil ones that are required, and the id.
func (r *Record[T]) Seal() error {
	r.Format = currentFormat
	r.Subject = map[string]any{
		"identity": map[string]any{"kind": "unknown", "reason": "not-observed"}, "name": nil, "local_path": nil,
	}
	fillRequired(reflect.ValueOf(r).Elem())
	encoded, err := json.Marshal(r)
	if err != nil {
		return err
	}
	document, err := parseValid(encoded)
	if err == nil {
		r.ID = idOf(document)
	}
	return err
}

// Parse reads the envelope of one operation, in either format, and verifies its id.
func Parse[T any](data []byte, operation string) (*Record[T], error) {
	document, err := parseSaved(data)
	if err != nil {
		return nil, err
	}
	if format, numbered := document["evidence_format"]; numbered && format != float64(currentFormat) {
		return nil, fmt.Errorf("its evidence_format is %.40s, and only format %d and its predecessor are supported; use a newer agentpack",
			appendCanonical(nil, format), currentFormat)
	}
	if found, _ := document["operation"].(string); found != operation {
		return nil, fmt.Errorf("its operation is %q, where %q is expected", found, operation)
	}
	if err := verifyID(document); err != nil {
		return nil, err
	}
	for _, name := range callerMembers {
		delete(document, name)
	}
	envelope := new(Record[T])
	if err := bind(document, reflect.ValueOf(envelope).Elem()); err != nil {
		return nil, err
	}
	return envelope, nil
}

func parseSaved(data []byte) (object, error) {
	data, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	return parseObject(data)
}

func verifyID(document object) error {
	claimed, ok := document["evidence_id"].(string)
	if !ok {
		return errors.New("it has no evidence_id")
	}
	if idOf(document) == claimed {
		return nil
	}
	// One release of REA wrote this null member without hashing it.
	if coverage, present := document["relationship_coverage"]; present && coverage == nil {
		without := maps.Clone(document)
		delete(without, "relationship_coverage")
		if idOf(without) == claimed {
			return nil
		}
	}
	return fmt.Errorf("its content does not match its evidence_id %.80s, so it was edited or damaged; restore the original", claimed)
}

func idOf(document object) string {
	hashed := maps.Clone(document)
	for _, name := range append([]string{"evidence_id", "evidence_format"}, callerMembers...) {
		delete(hashed, name)
	}
	if subject, ok := hashed["subject"].(object); ok && document["evidence_format"] != nil {
		hashed["subject"] = subject["identity"]
	}
	return "ev_" + tree.SumOf(appendCanonical(make([]byte, 0, 2<<10), hashed)).Hex()
}
