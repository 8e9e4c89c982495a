package mcpb

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

// expectedCPUs is what the users of each system commonly have.
var expectedCPUs = map[string][]string{manifest.Darwin: {"arm64", "x64"}, manifest.Linux: {"x64"}, manifest.Windows: {"x64"}}

// unserved lists the bundle's platforms for which none of the binaries is built.
func (b *bundle) unserved(binaries []BinaryFile) []string {
	return slices.DeleteFunc(slices.Clone(b.manifest.Platforms()), func(platform string) bool {
		return slices.ContainsFunc(binaries, func(binary BinaryFile) bool { return binary.Platform == platform })
	})
}

// checkCPUs warns of a system for which there are binaries, but not for every common CPU.
func (b *bundle) checkCPUs(subject string, binaries []BinaryFile) {
	for _, platform := range b.manifest.Platforms() {
		var cpus []string
		for _, binary := range binaries {
			if binary.Platform == platform {
				cpus = append(cpus, strings.Split(binary.Architecture, "+")...)
			}
		}
		for _, cpu := range expectedCPUs[platform] {
			// Windows runs 32-bit programs as a matter of course.
			if cpus != nil && !slices.Contains(cpus, cpu) && (platform != manifest.Windows || !slices.Contains(cpus, "x86")) {
				b.Findings.Notef(finding.CPUMissing, "on %s, %s is built for %s but not for %s, and a manifest cannot name a CPU; add a build for it",
					platform, subject, cpus[0], cpu)
			}
		}
	}
}

// byPackage groups the binaries with these extensions, in the order of the groups' names.
func byPackage(binaries []BinaryFile, packageOf func(file string) string, extensions ...string) (names []string, groups map[string][]BinaryFile) {
	groups = map[string][]BinaryFile{}
	for _, binary := range binaries {
		if slices.Contains(extensions, path.Ext(binary.Path)) {
			name := packageOf(binary.Path)
			groups[name] = append(groups[name], binary)
		}
	}
	return slices.Sorted(maps.Keys(groups)), groups
}

var platformSuffix = regexp.MustCompile(`[-/](darwin|macos|linux|linuxmusl|win32|windows|freebsd|android)(-[\w-]+)?$`)

// addonFamily is the package of an add-on, the same for @img/sharp-linux-x64 and @img/sharp-win32-x64.
func addonFamily(file string) string {
	folder, installed := packageOf(file)
	if !installed {
		return "the server itself"
	}
	return platformSuffix.ReplaceAllString(strings.TrimPrefix(folder[strings.LastIndex(folder, modules):], modules+"/"), "")
}

func (b *bundle) checkAddons(binaries []BinaryFile) {
	var addons []string
	for _, entry := range b.entries {
		if strings.HasSuffix(entry.Path, ".node") {
			addons = append(addons, entry.Path)
		}
	}
	if addons != nil {
		b.Findings.Notef(finding.NativeAddon, "the bundle has %d native add-on%s, such as %s; a host's own Node may have another ABI version, "+
			"and on macOS may refuse libraries that others signed", len(addons), text.Plural(len(addons)), addons[0])
	}
	names, groups := byPackage(binaries, addonFamily, ".node")
	for _, name := range names {
		if unserved := b.unserved(groups[name]); len(unserved) > 0 {
			b.Findings.Notef(b.addonGapKind(groups[name]), "%s has add-ons, but none is built for %s; list only the platforms that they fit, "+
				"or pack from the lock file, which takes every platform's", name, strings.Join(unserved, " or "))
		}
		b.checkCPUs(name, groups[name])
	}
}

// addonGapKind tells the add-ons that a server cannot do without from a speed-up for one system, such as fsevents.
func (b *bundle) addonGapKind(addons []BinaryFile) *finding.Kind {
	if b.packages == nil {
		b.packages = b.readPackages()
	}
	dispensable := b.packages.dispensable()
	for _, addon := range addons {
		if folder, _ := packageOf(addon.Path); !dispensable[folder] {
			return finding.AddonMissingPlatform
		}
	}
	return finding.OptionalAddonMissingPlatform
}

// importName is the outermost Python package that holds a file, or else the file's own module.
func (b *bundle) importName(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	for folder := tree.Parent(file); folder != ""; folder = tree.Parent(folder) {
		if b.hasFile(folder + "/__init__.py") {
			name = path.Base(folder)
		}
	}
	return name
}

func (b *bundle) checkExtensionModules(binaries []BinaryFile) {
	if at := slices.IndexFunc(binaries, func(binary BinaryFile) bool {
		return strings.Contains(path.Base(binary.Path), ".cpython-3") || strings.Contains(path.Base(binary.Path), ".cp3")
	}); at >= 0 {
		b.Findings.Notef(finding.ExtensionOnePython, `%s loads in one version of Python only, which the user may not have; the server type "uv" avoids that`,
			binaries[at].Path)
	}
	// Wheels from a lock were chosen for each platform, and a wheel's copies of system libraries differ by platform.
	binaries = slices.DeleteFunc(slices.Clone(binaries), func(binary BinaryFile) bool {
		_, isLocked := b.locked[binary.Path]
		return isLocked || strings.HasSuffix(tree.Parent(binary.Path), ".libs")
	})
	names, groups := byPackage(binaries, b.importName, ".so", ".pyd", ".dylib", ".dll")
	for _, name := range names {
		group := groups[name]
		at := slices.IndexFunc(group, func(binary BinaryFile) bool { return path.Ext(binary.Path) == ".so" || path.Ext(binary.Path) == ".pyd" })
		if at < 0 {
			continue
		}
		for _, platform := range b.unserved(group) {
			b.Findings.Notef(finding.ExtensionWrongPlatform, "%s is built for %s and nothing of its package for %s, but %s; list only the platforms that "+
				`the wheels fit, pack from a lock file, or use the server type "uv", for which the host installs them`,
				group[at].Path, group[at].Binary, platform, b.claim(platform))
		}
		b.checkCPUs(name, group)
	}
}
