package mcpb

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
)

var (
	// addonBuilder matches the tools with which an install script compiles or downloads an add-on.
	addonBuilder = regexp.MustCompile(`\b(node-gyp|node-pre-gyp|prebuild-install|pkg-prebuilds-verify|cmake-js|neon build|napi build|cargo build)\b`)
	// toleratedFailure matches the script of a package that has a way to do without its add-on.
	toleratedFailure = regexp.MustCompile(`\|\|[\s(]*(exit 0|true|echo)\b`)
	gypTurnedOff     = regexp.MustCompile(`"gypfile"\s*:\s*false`)
)

// checkAddonsAreBuilt finds a package that gets its add-on when it is installed, and that has
// none. That is so in any bundle from a lock, and after an installation with --ignore-scripts.
func (b *bundle) checkAddonsAreBuilt() {
	hasAddon := map[string]bool{}
	for _, entry := range b.entries {
		if strings.HasSuffix(entry.Path, ".node") {
			folder, _ := packageOf(entry.Path)
			hasAddon[folder] = true
		}
	}
	var unbuilt []string
	for folder, file := range b.packages {
		// Many packages keep their builds in an optional package for each platform.
		builds := map[string]bool{}
		b.packages.reach(builds, folder, file.OptionalDependencies)
		isServed := hasAddon[folder] || slices.ContainsFunc(slices.Collect(maps.Keys(builds)), func(build string) bool { return hasAddon[build] })
		if isInstalled(folder) && !isServed && b.buildsAddon(folder) {
			unbuilt = append(unbuilt, folder)
		}
	}
	if unbuilt == nil {
		return
	}
	dispensable := b.packages.dispensable()
	if unbuilt = slices.DeleteFunc(unbuilt, func(folder string) bool { return dispensable[folder] }); len(unbuilt) > 0 {
		slices.Sort(unbuilt)
		b.Findings.Notef(finding.AddonNotBuilt, "no .node file ships for %s, whose install script would have compiled or downloaded one; depend on a package that "+
			"carries its builds, or install with scripts and pack that folder for this platform alone", text.List(unbuilt))
	}
}

// buildsAddon knows that installers run node-gyp for a binding.gyp even if there is no script.
func (b *bundle) buildsAddon(folder string) bool {
	source, _ := b.file(folder + "/package.json")
	content, _ := source.Read(manifest.MaxSize) // What cannot be read has been reported.
	script := packages.InstallScript(content)
	if toleratedFailure.MatchString(script) {
		return false
	}
	return addonBuilder.MatchString(script) || b.hasFile(folder+"/binding.gyp") && !gypTurnedOff.Match(content)
}
