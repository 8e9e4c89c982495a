// Package action is the contract between a rule and the engine: the request
// that rules/private/action.bzl writes, and the result that a builder returns.
package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Builder plans one kind of artifact. It writes nothing, prints nothing, reads
// only the request's files, and may run beside other builders in one process.
type Builder func(context.Context, *Request) (*Result, error)

// Result is a planned artifact.
type Result struct {
	Artifact tree.Artifact
	Private  bool   // it holds somebody's private data
	NextStep string // what is left for the user to do with it, if anything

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

// Builders maps the kind of an action to its builder.
type Builders map[string]Builder

// Built is the result of an action, once it has been written.
type Built struct {
	*Result
	Listing    tree.Listing
	ReportJSON []byte
}

// Run plans an action and writes its outputs. Its error is always a *TargetError.
// The warnings are in request.Findings, whether it fails or not.
func (b Builders) Run(ctx context.Context, request *Request, outputs Outputs) (_ *Built, err error) {
	defer func() { err = Blame(request.Label, errors.Join(err, request.Findings.Err())) }()
	builder, ok := b[request.Kind]
	if !ok {
		return nil, fmt.Errorf("this engine has no action %q; use the engine of the same release as the rules", request.Kind)
	}
	for _, set := range request.Sets {
		set.refuseLostRunfiles()
	}
	result, err := builder(ctx, request)
	if err != nil || request.Findings.Failed() {
		return nil, err
	}
	result.Private = result.Private || request.private
	listing, report, err := result.Write(ctx, outputs)
	if i := slices.IndexFunc(listing, isNotASCII); i >= 0 && request.expectASCIINames {
		request.Findings.Add(finding.CacheGarblesName,
			`a disk or remote cache of this Bazel would garble the name %q; add tags = ["no-cache"], or use Bazel 9.1 or later`, listing[i].Path)
	}
	return &Built{Result: result, Listing: listing, ReportJSON: report}, err
}

func isNotASCII(item tree.Item) bool { return utf8.RuneCountInString(item.Path) != len(item.Path) }

// encodeReport gives the content of <name>.report.json.
func (r *Result) encodeReport() ([]byte, error) {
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
