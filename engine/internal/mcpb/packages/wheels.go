package packages

import (
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/python"
)

//go:embed sitecustomize.py
var siteCustomize []byte

// WheelsFile holds the Wheels of a bundle, beside sitecustomize.py.
const WheelsFile = "wheels.json"

// Wheels says where a bundle's wheels load.
type Wheels struct {
	OnlyPython string          `json:"only_python"`
	Platforms  []lock.Platform `json:"platforms"`
}

// layOutWheels puts what every platform shares in any/site-packages, and the rest in
// a folder for each platform, since compiled modules of two may have the same name.
// A manifest cannot choose by CPU, so sitecustomize.py chooses when Python starts.
func (f *Fetched) layOutWheels(contents []content, platforms []lock.Platform, target Target) (*Installed, error) {
	served, err := f.checkMetadata(contents, target.Findings)
	if err != nil {
		return nil, err
	}
	installed := &Installed{Serves: served}
	isShared := func(c content) bool { return python.IsPortable(c.Archive) && len(c.Platforms) == len(platforms) }
	// Python looks for the modules of a regular package in one folder only.
	perPlatform, regular := map[string]bool{}, map[string]bool{}
	for _, c := range contents {
		for i, member := range c.members {
			c.members[i].Path = sitePath(member.Path, c.Name)
			top, rest, _ := strings.Cut(c.members[i].Path, "/")
			perPlatform[top], regular[top] = perPlatform[top] || !isShared(c), regular[top] || rest == "__init__.py"
		}
	}
	taken, onlyPython := map[string]File{}, ""
	for _, c := range contents {
		if python.IsForOneVersion(c.Archive) {
			onlyPython = f.Python
		}
		for _, member := range c.members {
			folders := c.Platforms
			if top, _, _ := strings.Cut(member.Path, "/"); isShared(c) && (!perPlatform[top] || !regular[top]) {
				folders = []lock.Platform{"any"}
			}
			for _, folder := range folders {
				file := File{Member: member, Origin: c.origin()}
				file.Path = path.Join(target.WheelFolder, string(folder), "site-packages", member.Path)
				if first, clash := taken[file.Path]; !clash {
					taken[file.Path], installed.Files = file, append(installed.Files, file)
				} else if same, err := tree.SameContent(first.Source, file.Source); err != nil || !same {
					target.Findings.Add(finding.WheelsOverlap, "%s and %s both have %s, and the first one's is packed", first.Origin, file.Origin, member.Path)
				}
			}
		}
	}
	if !slices.ContainsFunc(contents, func(c content) bool { return !isShared(c) }) {
		platforms = slices.DeleteFunc(slices.Clone(lock.All), func(p lock.Platform) bool { return !slices.Contains(target.Systems, p.System()) })
	} else if slices.Contains(platforms, "darwin-arm64") != slices.Contains(platforms, "darwin-x64") {
		target.Findings.Add(finding.CPUMissing, "the wheels are for %s, but a manifest cannot say that it leaves out Macs with the other CPU", lock.Join(platforms))
	}
	facts, err := text.JSON(Wheels{onlyPython, platforms})
	for name, data := range map[string][]byte{"sitecustomize.py": siteCustomize, WheelsFile: facts} {
		member := unpack.Member{Path: path.Join(target.WheelFolder, name), Source: tree.Bytes(data)}
		installed.Files = append(installed.Files, File{Member: member, Origin: "the loader of the wheels"})
	}
	return installed, err
}

// checkMetadata holds the lock to what its wheels ask for, and returns the versions of Python that they serve.
func (f *Fetched) checkMetadata(contents []content, findings *finding.List) (served lock.PythonRange, err error) {
	version, err := python.ParseVersion(f.PythonRelease)
	if err != nil {
		return served, err
	}
	wheels := make([]python.Wheel, len(contents))
	for i, c := range contents {
		wheels[i].Package = c.Package
		for _, member := range c.members {
			if strings.HasSuffix(member.Path, ".dist-info/METADATA") && strings.Count(member.Path, "/") == 1 {
				metadata, err := member.Source.Read(lock.MaxFileSize)
				if err != nil {
					return served, fmt.Errorf("%s: %w", c.origin(), err)
				}
				wheels[i].Metadata = python.ParseMetadata(metadata)
			}
		}
	}
	f.checkRequirements(wheels, version, findings)
	return python.Served(f.Serves, version, wheels)
}

// checkRequirements finds what a lock lacks. A lock that pip resolved on a single
// system lacks what only the others need, and does not say so.
func (f *Fetched) checkRequirements(wheels []python.Wheel, version python.Version, findings *finding.List) {
	for _, w := range wheels {
		lacking := map[string][]lock.Platform{}
		for _, platform := range w.Platforms {
			for _, name := range w.Requires(version, platform) {
				// A plugin may ask for the project itself. A package with no wheel has been reported as that.
				if name != f.Project && !python.Ships(wheels, name, platform) && !slices.ContainsFunc(f.Gaps, func(gap lock.Gap) bool { return gap.Platform == platform }) {
					lacking[name] = append(lacking[name], platform)
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(lacking)) {
			findings.Add(finding.MissingDependency, "on %s, %s depends on %s, which the lock does not give there; "+
				"lock for every platform with `uv lock` or `uv pip compile --generate-hashes --universal`, or name fewer platforms",
				lock.Join(slices.Compact(lacking[name])), content{Package: w.Package}.origin(), name)
		}
	}
}

// sitePath places a wheel's file as `pip install --target` does.
func sitePath(member, name string) string {
	top, rest, _ := strings.Cut(member, "/")
	scheme, file, found := strings.Cut(rest, "/")
	if !strings.HasSuffix(top, ".data") || !found {
		return member
	}
	return path.Join(map[string]string{"scripts": "bin", "headers": "include/python/" + name}[scheme], file)
}
