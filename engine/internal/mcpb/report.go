package mcpb

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/zipwrite"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

// Summary describes a bundle, whether it is being packed or read.
type Summary struct {
	Name            string   `json:"name"`
	Version         string   `json:"version"`
	ManifestVersion string   `json:"manifest_version"`
	ServerType      string   `json:"server_type"`
	Platforms       []string `json:"platforms"`
	Tools           []string `json:"tools"`
	Sizes
	Packages []PackageSize `json:"packages"` // the largest first
}

// Sizes adds up some members.
type Sizes struct {
	Files      int   `json:"files"`
	Size       int64 `json:"unpacked_size"`
	PackedSize int64 `json:"packed_size"` // without the zip's headers
}

func (s *Sizes) add(size, packedSize int64) {
	s.Files, s.Size, s.PackedSize = s.Files+1, s.Size+size, s.PackedSize+packedSize
}

// PackageSize is the share of one installed Node or Python package.
type PackageSize struct {
	Path string `json:"path"`
	Sizes
}

// LeftOut is what one rule kept out of a bundle. A folder ends in a slash.
type LeftOut struct {
	Rule  string   `json:"rule"`
	Paths []string `json:"paths"`
}

// Report is the content of <name>.report.json.
type Report struct {
	Format int `json:"format"`
	Summary
	Binaries []BinaryFile `json:"binaries"`
	LeftOut  []LeftOut    `json:"left_out"`
	Warnings []string     `json:"warnings"`
}

func summarize(m *manifest.Manifest, count int, member func(int) (path string, size, packedSize int64)) Summary {
	summary := Summary{
		Name: m.Name, Version: m.Version, ManifestVersion: m.Format, ServerType: m.Server.Type,
		Platforms: m.Platforms(), Tools: m.ToolNames(), Packages: []PackageSize{},
	}
	places := map[string]int{}
	for i := range count {
		path, size, packedSize := member(i)
		summary.add(size, packedSize)
		folder, installed := packageOf(path)
		if !installed && m.Server.Type == "python" {
			folder, installed = pythonPackageOf(path)
		}
		if !installed {
			continue
		}
		place, known := places[folder]
		if !known {
			place = len(summary.Packages)
			places[folder], summary.Packages = place, append(summary.Packages, PackageSize{Path: folder})
		}
		summary.Packages[place].add(size, packedSize)
	}
	slices.SortFunc(summary.Packages, func(a, b PackageSize) int {
		return cmp.Or(cmp.Compare(b.PackedSize, a.PackedSize), strings.Compare(a.Path, b.Path))
	})
	return summary
}

func pythonPackageOf(file string) (string, bool) {
	for _, library := range []string{"/site-packages/", "/lib/"} {
		if before, rest, found := strings.Cut("/"+file, library); found {
			name, _, _ := strings.Cut(rest, "/")
			return (before + library + name)[1:], true
		}
	}
	return "", false
}

func (b *bundle) report(records []zipwrite.Record) *Report {
	report := &Report{Format: 1, Binaries: binariesOf(records), LeftOut: []LeftOut{}, Warnings: b.Findings.Warnings()}
	report.Summary = summarize(b.manifest, len(records), func(i int) (string, int64, int64) {
		return records[i].Path, records[i].Size, records[i].PackedSize
	})
	byRule := map[string][]string{}
	for _, omitted := range b.leftOut {
		byRule[omitted.reason] = append(byRule[omitted.reason], omitted.path)
	}
	for _, rule := range slices.Sorted(maps.Keys(byRule)) {
		slices.Sort(byRule[rule])
		report.LeftOut = append(report.LeftOut, LeftOut{rule, byRule[rule]})
	}
	return report
}
