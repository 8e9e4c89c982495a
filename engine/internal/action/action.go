// Package action is the contract between a rule and the engine: the request
// that rules/private/action.bzl writes, and the result that a subject returns.
package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// Builder plans one kind of artifact. It writes nothing, prints nothing, reads
// only the request's files, and may run beside other builders in one process.
type Builder func(context.Context, *Request) (*Result, error)

// Result is a planned artifact.
type Result struct {
	Artifact tree.Artifact
	Private  bool     // it holds somebody's private data
	Warnings []string // read once the artifact is written; cached, and shown on every build
	NextStep string   // what is left for the user to do with it, if anything

	// ChecksSums says that the builder fails on any file it reads that differs
	// from its known sum, which spares the driver a second look at every input.
	ChecksSums bool

	// Report gives the value of <name>.report.json. It is called once the
	// artifact has been written, so it may use what streaming found out.
	// A json.RawMessage is written as it is.
	Report func() any
	// Notes, if set, is called after Report, and comes back as Previous.Notes.
	Notes func() []byte
}

// Previous is what this engine last built for the same target. A builder may
// reuse parts of it, but must give the bytes that it would give without.
type Previous struct {
	Artifact string // a verified copy of a single-file artifact
	Notes    []byte
}

var builders = map[string]Builder{}

// Register names the builder of a kind. Subjects call it from init.
func Register(kind string, builder Builder) { builders[kind] = builder }

// Plan runs the request's builder. Its error is always a *TargetError.
func Plan(ctx context.Context, request *Request) (*Result, error) {
	builder, ok := builders[request.Kind]
	if !ok {
		return nil, Blame(request.Label, fmt.Errorf(
			"this engine has no action %q; use the engine of the same release as the rules", request.Kind))
	}
	result, err := builder(ctx, request)
	return result, Blame(request.Label, err)
}

// ReportJSON is the content of <name>.report.json.
func (r *Result) ReportJSON() ([]byte, error) {
	report := r.Report()
	if encoded, ok := report.(json.RawMessage); ok {
		return encoded, nil
	}
	return text.JSON(report)
}

// TargetError is a refusal that belongs to one target. The command line adds
// the target's BUILD line.
type TargetError struct {
	Label string
	Err   error
}

func (e *TargetError) Error() string { return e.Label + ": " + e.Err.Error() }
func (e *TargetError) Unwrap() error { return e.Err }

// Blame attributes err to the target with this label, unless err is nil or is
// already attributed, or there is no label.
func Blame(label string, err error) error {
	var attributed *TargetError
	if err == nil || label == "" || errors.As(err, &attributed) {
		return err
	}
	return &TargetError{Label: label, Err: err}
}
