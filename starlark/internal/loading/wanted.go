package loading

import (
	"cmp"
	"strings"
)

// WantedRules is the release of our rules that a workspace asks Bazel for.
type WantedRules struct {
	File    string // The file that asks, such as MODULE.bazel. It is empty if none does.
	Version string // A version or a commit, if the file gives one.
	Path    string // The checkout that a local override names, from the root unless it is absolute.
}

// want takes note of a call that declares or overrides our repository. argument
// gives the text of one of its arguments.
func (r *repository) want(file, function string, argument func(name string) string) {
	if function == "module" || function == "workspace" || cmp.Or(argument("module_name"), argument("name")) != rulesModule {
		return
	}
	// Our releases, and the archives that forges make of a commit, have one such folder at the top.
	archived, named := strings.CutPrefix(argument("strip_prefix"), rulesModule+"-")
	if !named {
		archived = ""
	}
	version := cmp.Or(argument("commit"), argument("tag"), argument("version"), archived)
	isOverride := strings.HasSuffix(function, "_override")
	if isOverride || !r.overridden {
		r.Wanted, r.overridden = WantedRules{File: file, Version: strings.TrimPrefix(version, "v"), Path: argument("path")}, isOverride
	}
}
