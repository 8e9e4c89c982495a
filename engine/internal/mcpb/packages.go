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
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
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
		folder := folderOf(entry.Path)
		if owner, installed := packageOf(entry.Path); installed && owner != folder || strings.Contains(folder, pnpmStore) {
			continue
		}
		graph[folder], entries = new(packageFile), append(entries, entry)
	}
	err := parallel.Try(len(entries), runtime.GOMAXPROCS(0), func(i int) error {
		content, err := read(entries[i].Path, entries[i].Source, manifest.MaxSize)
		// What does not parse as a package names no dependencies.
		if bytes.Contains(content, []byte(`ependencies"`)) {
			content, _ = text.Decode(content)
			_ = json.Unmarshal(content, graph[folderOf(entries[i].Path)])
		}
		return unlessTooLarge(err)
	})
	if err != nil {
		b.findings.Faultf("%v", err)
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
		if folders := slices.Sorted(maps.Keys(b.packages.developmentOnly(b.entryImports()))); len(folders) > 0 {
			b.findings.Notef(finding.DevDependenciesPacked, "only devDependencies lead to %d packed package%s, such as %s; %s", len(folders), text.Plural(len(folders)), folders[0],
				b.spell("set prune_dev_dependencies = True to leave them out", "`agentpack mcpb pack` leaves them out by default"))
		}
	}
	store, byPnpm := b.pnpmFolder()
	const hoist = "install with `pnpm install --prod --config.node-linker=hoisted`, or with npm"
	user, needed, count := b.firstUnresolved()
	switch {
	case byPnpm && count > 0:
		b.findings.Notef(finding.PnpmLinks, "%s shows a pnpm layout, which works through links that a bundle cannot hold: %s would not find %s; %s",
			store, user, needed, hoist)
	case byPnpm && b.hasFolder(store):
		b.findings.Notef(finding.PnpmDuplicates, "%s shows a pnpm layout, whose packages are packed more than once; %s", store, hoist)
	case count > 0:
		b.findings.Notef(finding.MissingDependency, "%s depends on %s, which is not in the bundle (%d missing in all); the server fails if it imports that",
			user, needed, count)
	}
}

func (b *bundle) pruneDevelopmentPackages() {
	b.packages = b.readPackages()
	development := b.packages.developmentOnly(b.entryImports())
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
		b.findings.Notef(finding.DevDependenciesPruned, "left out %d package%s that only devDependencies lead to, such as %s; --keep-dev-dependencies packs them",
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

// firstUnresolved counts the dependencies that Node would not find, and names the first.
func (b *bundle) firstUnresolved() (user, needed string, count int) {
	graph := b.packages
	imported := b.entryImports()
	for _, folder := range slices.Sorted(maps.Keys(graph)) {
		file := graph[folder]
		for _, name := range slices.Sorted(maps.Keys(file.Dependencies)) {
			_, optional := file.OptionalDependencies[name]
			if _, found := graph.resolve(folder, name); found || optional || strings.HasPrefix(name, "@types/") {
				continue
			}
			// A bundler may have copied a project's dependencies into its entry point.
			if !isInstalled(folder) && !imported(name) {
				continue
			}
			if count++; count == 1 {
				user, needed = path.Join(folder, "package.json"), name
			}
		}
	}
	return user, needed, count
}

// entryImports tells whether the entry point itself imports a package.
func (b *bundle) entryImports() func(name string) bool {
	script := sync.OnceValue(func() string {
		entryPoint, _ := manifest.MemberPath(b.manifest.Server.EntryPoint)
		source, _ := b.file(entryPoint)
		content, err := read(entryPoint, source, 256<<10) // anything larger is a bundler's output
		if unlessTooLarge(err) != nil {
			b.findings.Faultf("%v", err)
		}
		return strings.ReplaceAll(string(content), "'", `"`)
	})
	return func(name string) bool {
		return slices.ContainsFunc([]string{`from "`, `require("`, `import "`, `import("`}, func(form string) bool {
			return strings.Contains(script(), form+name+`"`) || strings.Contains(script(), form+name+"/")
		})
	}
}
