// Package apt decides how the computer gets an application: from the Ubuntu
// archive, from a vendor's apt repository, or from a .deb file.
package apt

import (
	"fmt"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// Architectures are those that the computer comes in.
var Architectures = []string{"amd64", "arm64"}

// Install is an application's packages. Without Sources and File, the package
// comes from the archive.
type Install struct {
	Package         string
	Version         string   // The version that the user asks for, if any.
	RecordedVersion string   // The version that a capture was made with. It pins nothing.
	Extra           []string // the program's package, libraries, and what the user added; each may end in =version
	Sources         []Source // the first names the release to take Package from
	File            *File
	Architectures   []string

	onlyOthersHaveSources bool // Sources serve other applications, and Package comes from the archive.
	warnings              []warning
}

type warning struct {
	kind    *finding.Kind
	message string
}

// Warn adds what the installation is known to lack to findings.
func (in *Install) Warn(findings *finding.List) {
	for _, w := range in.warnings {
		findings.Add(w.kind, "%s", w.message)
	}
}

// Apt lists the arguments of `apt-get install` on Ubuntu 24.04, in order. A .deb
// file is to be installed afterwards, by dpkg.
func (in *Install) Apt() []string {
	if in.File == nil {
		return in.withExtra(in.fromRepository())
	}
	return in.withExtra(in.File.namesOnNoble()...)
}

// AptWithFile is like Apt for a command that is given the .deb file as well, if
// there is one. apt then reads its dependencies, so the list suits any release.
func (in *Install) AptWithFile() []string {
	if in.File == nil {
		return in.Apt()
	}
	return in.withExtra(in.File.t64Patterns()...)
}

func (in *Install) fromRepository() string {
	if in.Version == "" && in.IsFromVendor() && in.Sources[0].Release != "" {
		// Without the release, a higher version in the archive would win, such as that of
		// a transitional package that installs a snap.
		return in.Package + "/" + in.Sources[0].Release
	}
	return in.Request()
}

// withExtra names each package once, and with its version if it has one.
func (in *Install) withExtra(first ...string) []string {
	requests := text.Unique(first)
	for _, extra := range in.Extra {
		if nameOf(extra) == in.Package {
			continue
		} else if at := slices.Index(requests, nameOf(extra)); at >= 0 {
			requests[at] = extra
		} else {
			requests = append(requests, extra)
		}
	}
	if in.File != nil {
		return slices.DeleteFunc(requests, func(request string) bool { return request == in.Package })
	}
	return requests
}

// Add asks for more packages, each as "name" or "name=version". option names where they come from.
func (in *Install) Add(option string, requests ...string) error {
	for _, request := range requests {
		name, version, err := parseRequest(option, request)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(in.Extra, func(other string) bool { return nameOf(other) == name })
		earlier := name
		if name == in.Package {
			earlier = in.Request()
		} else if at >= 0 {
			earlier = in.Extra[at]
		}
		switch {
		case version != "" && earlier != name && earlier != request:
			return fmt.Errorf("%s: %s contradicts %s; keep one", option, request, earlier)
		case version != "" && name == in.Package:
			in.Version = version
		case at < 0:
			in.Extra = append(in.Extra, request)
		case version != "":
			in.Extra[at] = request
		}
	}
	return nil
}
