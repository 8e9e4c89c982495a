// Package apt decides how the computer gets an application: from the Ubuntu
// archive, from a vendor's apt repository, or from a .deb file.
package apt

import (
	"fmt"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
)

// Architectures are those that the computer comes in.
var Architectures = []string{"amd64", "arm64"}

// Install is an application's packages. Without Sources and File, the package
// comes from the archive.
type Install struct {
	Package       string
	Extra         []string // the program's package, libraries, and what the user added
	Sources       []Source // the first names the release to take Package from
	File          *File
	Architectures []string

	warnings []warning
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

// Apt lists the arguments of `apt-get install`, in order.
func (in *Install) Apt() []string {
	names := []string{in.Package}
	if in.File != nil {
		names = slices.Clone(in.File.Depends)
	}
	names = unique(append(names, in.Extra...))
	switch {
	case in.File != nil:
		return slices.DeleteFunc(names, func(name string) bool { return name == in.Package })
	case len(in.Sources) > 0 && in.Sources[0].Release != "":
		// Without the release, a higher version in the archive would win, such as that of
		// a transitional package that installs a snap.
		names[0] += "/" + in.Sources[0].Release
	}
	return names
}

// Add asks for more packages. option names where they come from.
func (in *Install) Add(option string, names ...string) error {
	for _, name := range names {
		if err := checkName(option, name); err != nil {
			return err
		}
	}
	in.Extra = unique(append(in.Extra, names...))
	return nil
}

func checkName(option, name string) error {
	if err := deb.CheckName(name); err != nil {
		return fmt.Errorf("%s: %w", option, err)
	}
	return nil
}

func unique(names []string) []string {
	var kept []string
	for _, name := range names {
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}
