package apt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// SourceSpec is the attributes of apt_source.
type SourceSpec struct {
	Label      string   `json:"label"`
	URI        string   `json:"uri"`
	Suite      string   `json:"suite"`
	Components []string `json:"components"`
	Release    string   `json:"release"`

	Key tree.Source `json:"-"`
}

// Spec is the attributes of desktop_app that concern packages.
type Spec struct {
	Package       string       `json:"package"`
	ExtraPackages []string     `json:"extra_packages"`
	Sources       []SourceSpec `json:"sources"`
	Architectures []string     `json:"architectures"`
}

// Declare checks a written-out installation. download may be nil.
func Declare(spec Spec, download *URLSpec) (Install, error) {
	name, version, err := parseRequest("`package`", spec.Package)
	in := Install{Package: name, Version: version}
	if err := cmp.Or(err, in.Add("`extra_packages`", spec.ExtraPackages...)); err != nil {
		return in, err
	}
	for _, source := range spec.Sources {
		if err := in.declareSource(source); err != nil {
			return in, action.Blame(source.Label, err)
		}
	}
	if download != nil {
		if err := cmp.Or(in.Describe(download, true), in.Locate(download, hint.Attributes)); err != nil {
			return in, action.Blame(download.Label, err)
		}
	}
	return in, in.declareArchitectures(spec.Architectures)
}

func (in *Install) declareSource(spec SourceSpec) error {
	source := Source{URI: spec.URI, Suite: spec.Suite, Components: spec.Components, Release: spec.Release}
	if err := source.check(); err != nil {
		return fmt.Errorf("%w; correct the apt_source", err)
	}
	if source.Release != "" && !isRelease(source.Release) {
		return fmt.Errorf("apt cannot read the `release` %q after a package's name; give the Suite or Codename of the repository, or none", source.Release)
	}
	var err error
	if source.Key, err = readKey(spec.Key); err != nil {
		return fmt.Errorf("`key`: %w", err)
	}
	if err := source.Key.check(); err != nil {
		return fmt.Errorf("`key` %w", err)
	}
	if err := in.addSource(source); err != nil {
		return fmt.Errorf("%w; use one key for both", err)
	}
	return nil
}

func (in *Install) declareArchitectures(named []string) error {
	possible := Architectures
	if in.File != nil {
		possible = in.File.architectures()
	}
	for _, architecture := range named {
		if !slices.Contains(possible, architecture) {
			return fmt.Errorf("`architectures` has %q, and this package can run only on %q; remove it", architecture, possible)
		}
	}
	switch {
	case len(named) > 0:
		in.Architectures = slices.Compact(slices.Sorted(slices.Values(named)))
	case len(in.Sources) > 0:
		in.Architectures = []string{"amd64"} // a vendor may serve no other
	default:
		in.Architectures = possible
	}
	return nil
}
