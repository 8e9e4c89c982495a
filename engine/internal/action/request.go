package action

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// Request is one action as a rule describes it.
type Request struct {
	Kind    string
	Label   string // for messages; it must reach no output
	Outputs Outputs
	Sets    []*FileSet

	// Findings takes the builder's warnings, and the refusals that a user may overrule.
	Findings *finding.List

	// Previous returns the target's last build, or nil. It is nil under Bazel.
	Previous func() *Previous

	spec             string
	private          bool // An input is private, so the outputs are.
	expectASCIINames bool // The caches of this Bazel would garble any other name.
}

// Outputs is where the three results of every action go.
type Outputs struct{ Artifact, Digest, Report string }

// List is the paths in the order of their declaration.
func (o Outputs) List() [3]string { return [3]string{o.Artifact, o.Digest, o.Report} }

// Parse reads the lines that rules/private/action.bzl writes, each "key=value".
// Paths are taken from root, which may be empty.
func Parse(lines []string, root string) (*Request, error) {
	request := new(Request)
	set := new(FileSet)
	var mappedTo *mapping
	var name string
	var policy finding.Policy
	for _, line := range lines {
		key, value, _ := strings.Cut(line, "=")
		var err error
		switch key {
		case "kind":
			request.Kind = value
		case "label":
			request.Label = value
		case "spec":
			request.spec = value
		case "artifact":
			request.Outputs.Artifact = filepath.Join(root, value)
		case "digest":
			request.Outputs.Digest = filepath.Join(root, value)
		case "report":
			request.Outputs.Report = filepath.Join(root, value)
		case "allow":
			var allowed []string
			err = json.Unmarshal([]byte(value), &allowed)
			policy.Allow = append(policy.Allow, allowed...)
		case "fail_on_warning":
			policy.FailOnWarning = true
		case "private":
			request.private = true
		case "expect_ascii_names":
			request.expectASCIINames = true
		case "set":
			set, mappedTo = &FileSet{ID: value}, nil
			request.Sets = append(request.Sets, set)
		case "owner":
			set.Owner = value
		case "owner_policy":
			err = json.Unmarshal([]byte(value), &set.policy)
		case "lost_runfile":
			var lost lostRunfile
			err = json.Unmarshal([]byte(value), &[]*string{&lost.program, &lost.file})
			set.lostRunfiles = append(set.lostRunfiles, lost)
		case "package":
			set.pkg = value
		case "strip_prefix":
			err = json.Unmarshal([]byte(value), &set.stripPrefix)
		case "as":
			mappedTo = new(mapping)
			err = json.Unmarshal([]byte(value), &[]*string{&mappedTo.path, &mappedTo.pkg})
		case "name":
			name = value
		case "file", "folder":
			set.Inputs = append(set.Inputs, Input{
				Name: name, Path: filepath.Join(root, value), IsFolder: key == "folder", mappedTo: mappedTo,
			})
		default:
			err = fmt.Errorf("unknown key %q", key)
		}
		if err != nil {
			return nil, fmt.Errorf("action argument %q: %w; use the engine of the same release as the rules", line, err)
		}
	}
	return request, request.openFindings(policy)
}

// openFindings gives the request its list, and each file set one that also follows its owner's policy.
func (r *Request) openFindings(policy finding.Policy) (err error) {
	if r.Findings, err = finding.NewList(policy); err != nil {
		return Blame(r.Label, err)
	}
	for _, set := range r.Sets {
		if set.findings = r.Findings; set.Owner != r.Label {
			if set.findings, err = r.Findings.For(set.Owner, set.policy); err != nil {
				return Blame(set.Owner, err)
			}
		}
	}
	return nil
}

// PolicyLines are the lines that add a policy to that of an action's rule.
func PolicyLines(policy finding.Policy) []string {
	var lines []string
	if len(policy.Allow) > 0 {
		names, _ := json.Marshal(policy.Allow) // Strings always encode.
		lines = append(lines, "allow="+string(names))
	}
	if policy.FailOnWarning {
		lines = append(lines, "fail_on_warning=")
	}
	return lines
}

// Spec decodes the rule's attributes, as DecodeAttribute does.
func (r *Request) Spec(into any) error { return DecodeAttribute(r.spec, into) }

// DecodeAttribute strictly decodes JSON made by json.encode in Starlark. CRLF in
// its strings becomes LF: Bazel keeps it inside """ strings, our driver does not.
// Never copy the JSON itself to an output, since the two escape it differently.
func DecodeAttribute(encoded string, into any) error {
	if strings.Contains(encoded, `\r\n`) {
		encoded = escapedCRLF.Replace(encoded)
	}
	return text.ParseJSON([]byte(encoded), into)
}

// The first pair steps over an escaped backslash, so that `\\r\n` is left alone.
var escapedCRLF = strings.NewReplacer(`\\`, `\\`, `\r\n`, `\n`)

// Set returns the file set with this id; an absent one is empty.
func (r *Request) Set(id string) *FileSet {
	for _, set := range r.Sets {
		if set.ID == id {
			return set
		}
	}
	return &FileSet{ID: id, Owner: r.Label}
}
