package mcpb

import (
	"regexp"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/npm"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/python"
)

// checkLockIsCurrent finds a dependency that was edited after the lock was made, at
// which `npm ci` and `uv sync --locked` would stop.
func (b *bundle) checkLockIsCurrent(declaredIn string, described *project.Project) {
	locked := b.Packages.Set
	isAnother := locked.Project != "" && described.Name != "" && python.NormalName(described.Name) != python.NormalName(locked.Project)
	if locked.Declared == nil || isAnother {
		return
	}
	isLocked := func(name, declaration string) bool {
		return slices.Contains(locked.Declared, declaration) || slices.Contains(locked.Declared, name+lock.AnyVersion)
	}
	changed := slices.DeleteFunc(described.Dependencies, func(dependency string) bool {
		name, _ := npm.SplitSpec(dependency)
		return isLocked(name, dependency)
	})
	if locked.Python != "" {
		changed = slices.DeleteFunc(described.Requirements, func(requirement string) bool {
			return isLocked(python.RequiredName(requirement), python.Declaration(requirement))
		})
	}
	if len(changed) > 0 {
		b.Findings.Notef(finding.LockOutOfDate, "%s depends on %s, which is not what the lock was made for, and the lock decides what is packed; run `%s`",
			declaredIn, text.List(changed), locked.Relock)
	}
}

var runsPatchPackage = regexp.MustCompile(`"(install|postinstall|prepare)"\s*:\s*"[^"]*` + npm.PatchPackage)

// checkPatchesAreKnown is for a rule, which cannot look for the patches of patch-package by itself.
func (b *bundle) checkPatchesAreKnown(files *tree.Plan) {
	entry, _ := files.Get("package.json")
	content, _ := entry.Source.Read(manifest.MaxSize) // Without the file, the lock's word counts.
	if b.Packages.PatchesUnknown && (b.Packages.UsesPatchPackage || runsPatchPackage.Match(content)) {
		b.Findings.Notef(finding.PatchesNotApplied, `the project uses %s, but npm_packages has no patches; add patches = glob(["patches/**"]) to it`, npm.PatchPackage)
	}
}
