package packages

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/files/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/python"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

//go:embed sitecustomize.py
var siteCustomize []byte

// layOutWheels puts what every platform shares in any/site-packages, and the rest in
// a folder for each platform, since compiled modules of two may have the same name.
// A manifest cannot choose by CPU, so sitecustomize.py chooses when Python starts.
func (f *Fetched) layOutWheels(contents []content, platforms []lock.Platform, target Target) (*Installed, error) {
	installed := new(Installed)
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
	taken := map[string]File{}
	for _, c := range contents {
		if python.IsForOneVersion(c.Archive) {
			installed.OnlyPython = f.Python
		}
		for _, member := range c.members {
			folders := c.Platforms
			if top, _, _ := strings.Cut(member.Path, "/"); isShared(c) && (!perPlatform[top] || !regular[top]) {
				folders = []lock.Platform{"any"}
			}
			for _, folder := range folders {
				file := File{member, c.origin()}
				file.Path = path.Join(target.WheelFolder, string(folder), "site-packages", member.Path)
				if first, clash := taken[file.Path]; !clash {
					taken[file.Path], installed.Files = file, append(installed.Files, file)
				} else if !sameContent(first.Source, file.Source) {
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
	facts, err := text.JSON(map[string]any{"platforms": platforms, "only_python": installed.OnlyPython})
	for name, data := range map[string][]byte{"sitecustomize.py": siteCustomize, "wheels.json": facts} {
		member := unpack.Member{Path: path.Join(target.WheelFolder, name), Source: tree.Bytes(data)}
		installed.Files = append(installed.Files, File{member, "the loader of the wheels"})
	}
	return installed, err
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

func sameContent(a, b tree.Source) bool {
	first, err := a.Sum()
	second, otherErr := b.Sum()
	return err == nil && otherErr == nil && first == second
}
