package capture

import (
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/evidence"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// The entries of a capture folder.
const (
	RecordFile    = "capture.json"
	ContentFolder = "content"
)

// ScratchHomeParameter is true in the parameters of a recording that was made
// in a home folder of its own.
const ScratchHomeParameter = "scratch_home"

// ClockParameter is the time at which the application's clock started, if that was not the real one.
const ClockParameter = "clock"

const (
	operation       = "capture_desktop_application"
	predicateType   = "rea.desktop-application-capture"
	ownProvider     = "agentpack-desktop"
	reaProvider     = "rea-desktop"
	providerVersion = "1"
)

// Envelope is the content of capture.json.
type Envelope = evidence.Record[Result]

// Seal wraps a result that we recorded, and returns the bytes of capture.json.
// Required lists may be nil. What Parse would refuse is refused here.
func Seal(result Result, parameters map[string]any) ([]byte, error) {
	architecture := result.Host.Architecture
	envelope := Envelope{
		Provider:      evidence.Provider{ID: ownProvider, Name: "agentpack desktop application capture", Version: providerVersion},
		PredicateType: predicateType,
		Operation:     operation,
		Parameters:    parameters,
		Result:        result,
		Confidence:    "observed",
		Authority:     "controlled-replay",
		Environment:   &evidence.Environment{ID: "linux-" + architecture, Platform: "linux", Architecture: architecture, Isolation: "none"},
		Limitations:   result.Limitations,
	}
	if err := validate(&envelope.Result); err != nil {
		return nil, err
	}
	if err := envelope.Seal(); err != nil {
		return nil, err
	}
	return text.JSON(envelope)
}

// Parse reads and verifies the bytes of capture.json.
func Parse(data []byte) (*Envelope, error) {
	envelope, err := evidence.Parse[Result](data, operation)
	if err != nil {
		return nil, err
	}
	provider := envelope.Provider
	switch {
	case envelope.PredicateType != predicateType:
		return nil, fmt.Errorf("its predicate_type is %q, where %q is expected", envelope.PredicateType, predicateType)
	case provider.ID != ownProvider && provider.ID != reaProvider || provider.Version != providerVersion:
		return nil, fmt.Errorf("it was written by %q version %q, and only version %s of %s and %s is supported",
			provider.ID, provider.Version, providerVersion, ownProvider, reaProvider)
	}
	return envelope, validate(&envelope.Result)
}
