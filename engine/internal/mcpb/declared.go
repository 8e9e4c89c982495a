package mcpb

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/python"
)

// checkProject holds the bundle to the package.json or pyproject.toml at the top of its files.
func (b *bundle) checkProject() {
	for _, name := range project.FileNames {
		source, present := b.file(name)
		if !present {
			continue
		}
		content, _ := source.Read(manifest.MaxSize)
		described, err := project.Parse(name, content)
		if err != nil {
			continue // The file describes no project, and so disagrees with nothing.
		}
		if described.Version != "" && described.Version != strings.TrimPrefix(b.manifest.Version, "v") {
			b.Findings.Notef(finding.VersionDrift, "the manifest has the version %s, but %s has %s; make them agree, or take it from there with %s",
				b.manifest.Version, name, described.Version, b.spell("version_from", "--version-from"))
		}
		b.checkPythonDependencies(name, described.Requirements)
		b.checkUVProject(described)
		if b.Packages != nil {
			b.checkLockIsCurrent(name, described)
		}
	}
	if source, present := b.file("requirements.txt"); present {
		content, _ := source.Read(manifest.MaxSize)
		b.checkPythonDependencies("requirements.txt", strings.Split(string(content), "\n"))
	}
}

// checkPythonDependencies finds a requirement that the server imports under its own
// name and that does not ship. Any other is left to `mcpb check`.
func (b *bundle) checkPythonDependencies(declaredIn string, requirements []string) {
	if b.manifest.Server.Type != "python" || !manifest.IsPython(b.manifest.Server.Config.Command) {
		return
	}
	for _, requirement := range requirements {
		module := strings.ReplaceAll(python.RequiredName(requirement), "-", "_")
		if module == "" || strings.Contains(requirement, ";") || b.hasPythonModule(module) {
			continue
		}
		// An import that is indented may be optional.
		statement := regexp.MustCompile(`(?m)^(import|from) +` + module + `\b`)
		entryPoint, _ := manifest.MemberPath(b.manifest.Server.EntryPoint)
		for _, entry := range b.entries {
			if path.Ext(entry.Path) != ".py" || entry.Path != entryPoint && !b.isBesideEntryPoint(entry.Path, entryPoint) {
				continue
			}
			if content, _ := entry.Source.Read(maxScriptSize); statement.Match(content) {
				b.Findings.Notef(finding.MissingDependency, "%s depends on %s and %s imports it, but it is not in the bundle; "+
					`pack from a lock file, or use the server type "uv"`, declaredIn, module, entry.Path)
				break
			}
		}
	}
}

func (b *bundle) isBesideEntryPoint(file, entryPoint string) bool {
	_, installed := pythonPackageOf(file)
	return !installed && strings.HasPrefix(file, tree.Parent(entryPoint)) && !strings.Contains(file, "test")
}

func (b *bundle) hasPythonModule(module string) bool {
	for _, entry := range b.entries {
		if slices.ContainsFunc(strings.Split(entry.Path, "/"), func(name string) bool {
			stem, _, _ := strings.Cut(strings.ReplaceAll(name, "-", "."), ".")
			return strings.EqualFold(stem, module)
		}) {
			return true
		}
	}
	return false
}
