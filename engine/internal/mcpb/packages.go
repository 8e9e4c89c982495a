package mcpb

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

const (
	modules   = "node_modules"
	pnpmStore = modules + "/.pnpm/"
)

func (b *bundle) readPackages() packageGraph {
	graph := packageGraph{}
	var entries []tree.Entry
	for _, entry := range b.entries {
		if entry.Path != "package.json" && !strings.HasSuffix(entry.Path, "/package.json") {
			continue
		}
		folder := tree.Parent(entry.Path)
		if owner, installed := packageOf(entry.Path); installed && owner != folder || strings.Contains(folder, pnpmStore) {
			continue
		}
		graph[folder], entries = new(packageFile), append(entries, entry)
	}
	err := parallel.Try(len(entries), runtime.GOMAXPROCS(0), func(i int) error {
		content, err := read(entries[i].Path, entries[i].Source, manifest.MaxSize)
		// What does not parse as a package names no dependencies.
		if bytes.Contains(content, []byte(`ependencies"`)) || !isInstalled(entries[i].Path) {
			content, _ = text.Decode(content)
			_ = json.Unmarshal(content, graph[tree.Parent(entries[i].Path)])
		}
		return unlessTooLarge(err)
	})
	if err != nil {
		b.Findings.Faultf("%v", err)
	}
	return graph
}

func unlessTooLarge(err error) error {
	if errors.Is(err, tree.ErrTooLarge) {
		return nil
	}
	return err
}

// checkPackages follows the dependencies of Node packages through what ships.
func (b *bundle) checkPackages() {
	if b.packages == nil {
		b.packages = b.readPackages()
		if folders := slices.Sorted(maps.Keys(b.packages.developmentOnly(b.importedPackages))); len(folders) > 0 {
			b.Findings.Notef(finding.DevDependenciesPacked, "only devDependencies lead to %d packed package%s, such as %s; %s", len(folders), text.Plural(len(folders)), folders[0],
				b.spell("set prune_dev_dependencies = True to leave them out", "`agentpack mcpb pack` leaves them out by default"))
		}
	}
	b.checkAddonsAreBuilt()
	store, byPnpm := b.pnpmFolder()
	const hoist = "take the packages from the lock file, or install with `pnpm install --prod --config.node-linker=hoisted`"
	imports := b.followImports(false)
	imports.checkImports()
	missing := b.missingDependencies(imports)
	switch {
	case byPnpm && missing != nil:
		b.Findings.Notef(finding.PnpmLinks, "%s shows a pnpm layout, which works through links that a bundle cannot hold: %s would not find %s; %s",
			store, missing[0].user, missing[0].name, hoist)
	case byPnpm && b.hasFolder(store):
		b.Findings.Notef(finding.PnpmDuplicates, "%s shows a pnpm layout, whose packages are packed more than once; %s", store, hoist)
	default:
		for _, dependency := range missing {
			b.Findings.Notef(finding.MissingDependency, "%s depends on %s, which %s", dependency.user, dependency.name, b.packageAbsence(dependency))
		}
	}
}

func (b *bundle) packageAbsence(dependency missingPackage) string {
	for folder := tree.Parent(dependency.user); ; folder = tree.Parent(folder) {
		if absence := b.absence(path.Join(folder, modules, dependency.name, "package.json")); strings.HasPrefix(absence, leftOutBy) {
			return absence
		} else if folder == "" && b.Packages != nil {
			return "is not among the lock's packages; run `" + b.Packages.Relock + "` to bring the lock up to date"
		} else if folder == "" {
			return "is not in the bundle; install it, or take the packages from the lock file with " + b.spell("npm_packages", "--from-lock")
		}
	}
}

func (b *bundle) importedPackages() map[string]bool { return b.followImports(true).reached }

func (b *bundle) pruneDevelopmentPackages() {
	b.packages = b.readPackages()
	development := b.packages.developmentOnly(b.importedPackages)
	if len(development) == 0 {
		return
	}
	folders := slices.Sorted(maps.Keys(development))
	for _, folder := range folders {
		b.omit(folder+"/", "the pruning of devDependencies")
	}
	b.entries = slices.DeleteFunc(b.entries, func(entry tree.Entry) bool { return within(development, entry.Path) })
	maps.DeleteFunc(b.packages, func(folder string, _ *packageFile) bool { return development[folder] || within(development, folder) })
	// The official packer keeps them, so a script that switches should hear of it.
	if b.commandLine {
		b.Findings.Notef(finding.DevDependenciesPruned, "left out %d package%s that only devDependencies lead to, such as %s; --keep-dev-dependencies packs them",
			len(folders), text.Plural(len(folders)), folders[0])
	}
}

// pnpmFolder finds pnpm's store by its path, since in a sandbox every file is a
// link. A hoisted install has the folder too, but no packages in it.
func (b *bundle) pnpmFolder() (string, bool) {
	found := ""
	consider := func(path string) {
		before, rest, ok := strings.Cut(path, pnpmStore)
		if !ok || rest != "" && !strings.Contains(rest, "/") {
			return
		}
		if store := path[:len(before)+len(pnpmStore)-1]; found == "" || store < found {
			found = store
		}
	}
	for _, entry := range b.entries {
		consider(entry.Path)
	}
	for _, omitted := range b.leftOut {
		consider(omitted.path)
	}
	return found, found != ""
}

// missingPackage is a dependency that Node would not find, and the package.json that declares it.
type missingPackage struct{ user, name string }

func (b *bundle) missingDependencies(imports *importWalk) (missing []missingPackage) {
	for _, folder := range slices.Sorted(maps.Keys(b.packages)) {
		file := b.packages[folder]
		for _, name := range slices.Sorted(maps.Keys(file.Dependencies)) {
			_, optional := file.OptionalDependencies[name]
			_, found := b.packages.resolve(folder, name)
			// A bundler may have copied a project's dependencies into its own files.
			if !found && !optional && !strings.HasPrefix(name, "@types/") && (isInstalled(folder) || imports.importsPackage(name)) {
				missing = append(missing, missingPackage{path.Join(folder, "package.json"), name})
			}
		}
	}
	return missing
}
