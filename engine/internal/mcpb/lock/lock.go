// Package lock has what reading any lock file gives: a Set of packages, each with
// the platforms that need it. The packages npm and python make one, and the
// package packages downloads it and lays it out in a bundle.
package lock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
)

// Set is the packages that a server needs at run time. As JSON, it holds no address.
type Set struct {
	Python    string     `json:"python,omitempty"` // The version that the wheels are for. It is empty for npm.
	Platforms []Platform `json:"platforms"`
	Packages  []Package  `json:"packages"`
	Gaps      []Gap      `json:"gaps,omitempty"`

	PythonRelease string      `json:"python_release,omitempty"` // The version with its third number, as markers saw it.
	Serves        PythonRange `json:"serves,omitzero"`          // The versions for which the lock gives these packages.

	// Relock is the command that brings the lock up to date. Declared is the project's own
	// dependencies when it was locked, as NAME@RANGE or a python.Declaration, and is nil if the
	// lock does not record them. Project is the project's name, if the lock has it.
	Relock   string   `json:"relock,omitempty"`
	Project  string   `json:"project,omitempty"`
	Declared []string `json:"declared"`

	UsesPatchPackage bool `json:"uses_patch_package,omitempty"`
	PatchesUnknown   bool `json:"patches_unknown,omitempty"` // The lock was read by a rule that names no patch.
}

// PythonRange is the versions from one, such as 3.12, and below another, which is empty if there is no end.
type PythonRange struct {
	From  string `json:"from"`
	Below string `json:"below,omitempty"`
}

// Package is one tarball at one place, one wheel, or a folder of the workspace.
type Package struct {
	Name      string     `json:"name"`
	Version   string     `json:"version"`
	Platforms []Platform `json:"platforms"`
	Archive   string     `json:"archive,omitempty"` // A file name.

	Folder        string `json:"folder,omitempty"` // Where a Node package lies in the bundle.
	Local         string `json:"local,omitempty"`  // The folder that it comes from, relative to the lock file.
	InstallScript bool   `json:"install_script,omitempty"`

	Patches []Patch `json:"patches,omitempty"` // The patches are applied in this order.

	File download.File `json:"-"`
	Path string        `json:"-"` // Where the lock says that the archive lies, relative to itself.
}

// Patch is a diff of a package's files.
type Patch struct {
	Name    string `json:"name"`             // The patch's path relative to the lock.
	Archive string `json:"archive"`          // The patch's file name among the archives.
	Prefix  string `json:"prefix,omitempty"` // What stands before the package's own paths in it.
	Path    string `json:"-"`                // The patch's path on disk.
}

// AnyVersion follows the name of a declared dependency for which a lock does not
// record the versions that the project allows.
const AnyVersion = " @"

// Gap is a package that the server needs and that a platform cannot have. It matters
// only to a bundle that promises the platform.
type Gap struct {
	Platform Platform `json:"platform"`
	Problem  string   `json:"problem"`
}

// Platform is a system and a CPU as Node names them, such as darwin-arm64.
type Platform string

// All lists every platform.
var All = []Platform{"darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-arm64", "win32-x64"}

// System is the platform as a manifest names it.
func (p Platform) System() string {
	system, _, _ := strings.Cut(string(p), "-")
	return system
}

// CPU is arm64 or x64.
func (p Platform) CPU() string {
	_, cpu, _ := strings.Cut(string(p), "-")
	return cpu
}

// ParsePlatforms reads platforms and systems. A system stands for its platforms among
// usual, and no name at all for every one of those.
func ParsePlatforms(names []string, usual []Platform) ([]Platform, error) {
	if len(names) == 0 {
		return usual, nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(All, func(p Platform) bool { return name == string(p) || name == p.System() }) {
			return nil, fmt.Errorf("%q is not a platform; write darwin, linux or win32, alone or followed by -arm64 or -x64", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(All), func(p Platform) bool {
		named := slices.Contains(names, string(p)) || slices.Contains(usual, p) && slices.Contains(names, p.System())
		return !named
	}), nil
}

// Among returns the platforms that are in both lists.
func Among(some, others []Platform) []Platform {
	return slices.DeleteFunc(slices.Clone(some), func(p Platform) bool { return !slices.Contains(others, p) })
}

// Join lists platforms for a message.
func Join(platforms []Platform) string {
	names := make([]string, len(platforms))
	for i, platform := range platforms {
		names[i] = string(platform)
	}
	return strings.Join(names, ", ")
}
