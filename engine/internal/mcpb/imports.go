package mcpb

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/script"
)

const maxScriptSize = 128 << 20

var scriptExtensions = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}

// importWalk follows imports from the scripts that a host starts.
type importWalk struct {
	*bundle
	// generous also goes into packages, and follows what may be an import: a string
	// that names a file or a package, and the files around a computed import.
	generous bool

	seen    map[string]bool
	waiting []script.File   // The files that were seen, and are still to be parsed.
	reached map[string]bool // The folders of the packages that are imported.

	started   []string
	certainly map[string][]string // From a file to the files that it loads with no condition.
	modules   []string            // The files that have an import statement.
	notFound  []brokenImport
}

// brokenImport is an import of a file or a package that is not in the bundle.
type brokenImport struct {
	file string
	script.Import
}

func (b *bundle) followImports(generous bool) *importWalk {
	w := &importWalk{bundle: b, generous: generous, seen: map[string]bool{}, reached: map[string]bool{}, certainly: map[string][]string{}}
	starts := []string{b.manifest.Server.EntryPoint}
	for _, platform := range b.manifest.Platforms() {
		launch := b.manifest.LaunchOn(platform)
		starts = append(append(starts, launch.Command), launch.Args...)
	}
	for _, start := range starts {
		if member, _ := manifest.MemberPath(strings.Replace(start, manifest.Dirname, ".", 1)); b.hasFile(member) {
			w.started = append(w.started, member)
			w.visit(member)
		}
	}
	for len(w.waiting) > 0 {
		files := w.waiting
		w.waiting = nil
		for i, references := range script.Survey(files) {
			w.followAll(files[i], references)
		}
	}
	return w
}

// loadedAtStart returns the files that every start of the server loads.
func (w *importWalk) loadedAtStart() map[string]bool {
	loaded := map[string]bool{}
	for files := slices.Clone(w.started); len(files) > 0; files = files[1:] {
		if !loaded[files[0]] {
			loaded[files[0]] = true
			files = append(files, w.certainly[files[0]]...)
		}
	}
	return loaded
}

func (w *importWalk) visit(file string) {
	isScript := slices.Contains(scriptExtensions, path.Ext(file)) || path.Ext(file) == "" && w.manifest.Server.Type == "node"
	if w.seen[file] || !isScript {
		return
	}
	w.seen[file] = true
	owner, installed := packageOf(file)
	w.reached[owner] = installed
	source, _ := w.file(file)
	content, err := read(file, source, maxScriptSize)
	if unlessTooLarge(err) != nil {
		w.Findings.Faultf("%v", err)
	}
	w.waiting = append(w.waiting, script.File{Path: file, Content: content})
}

// possibleName matches a string that may name a worker or a plugin. A key, as in a copy of package.json, loads nothing.
var possibleName = regexp.MustCompile("[\"'`]([\\w@./-]+)[\"'`](:?)")

func (w *importWalk) followAll(file script.File, references script.References) {
	if references.IsModule {
		w.modules = append(w.modules, file.Path)
	}
	isBroken := map[string]bool{}
	for _, imported := range references.Imports {
		target, found := w.follow(file.Path, imported.Specifier)
		if !found {
			isBroken[imported.Specifier] = true
		} else if imported.Certain {
			w.certainly[file.Path] = append(w.certainly[file.Path], target)
		}
		// What a name with # stands for is up to package.json.
		references.Computed = references.Computed || strings.HasPrefix(imported.Specifier, "#")
	}
	w.noteBroken(file, references.Imports, isBroken)
	if !w.generous || isInstalled(file.Path) {
		return
	}
	folder := tree.Parent(file.Path)
	for _, match := range possibleName.FindAllSubmatch(file.Content, -1) {
		if name := string(match[1]); len(match[2]) == 0 {
			if w.follow(file.Path, name); path.Ext(name) != "" {
				w.visitModule(path.Join(folder, name))
			}
		}
	}
	if prefix := strings.TrimPrefix(folder+"/", "/"); references.Computed {
		for at, _ := w.search(prefix); at < len(w.entries) && strings.HasPrefix(w.entries[at].Path, prefix); at++ {
			if neighbour := w.entries[at].Path; !isInstalled(neighbour) && path.Ext(neighbour) != "" {
				w.visit(neighbour)
			}
		}
	}
}

// noteBroken keeps the imports that lead nowhere. A report needs their places, which a survey may have left out.
func (w *importWalk) noteBroken(file script.File, imports []script.Import, isBroken map[string]bool) {
	if slices.ContainsFunc(imports, func(imported script.Import) bool { return isBroken[imported.Specifier] && imported.Line == 0 }) {
		imports = script.Scan([]script.File{file}, "")[0].Imports
	}
	for _, imported := range imports {
		if isBroken[imported.Specifier] {
			w.notFound = append(w.notFound, brokenImport{file.Path, imported})
		}
	}
}

// follow visits what a file imports. target is the file that a relative specifier leads to.
func (w *importWalk) follow(file, specifier string) (target string, found bool) {
	name := script.PackageName(specifier)
	if script.IsRelative(specifier) {
		module, _, _ := strings.Cut(specifier, "?")
		return w.visitModule(path.Join(tree.Parent(file), module))
	} else if name == "" {
		return "", true
	}
	folder, found := w.packages.resolve(tree.Parent(file), name)
	if found && w.generous {
		w.reached[folder] = true
		w.visitPackage(folder, "."+specifier[len(name):])
	}
	return "", found
}

func (w *importWalk) visitModule(module string) (file string, found bool) {
	// TypeScript writes .js for a file that is .ts.
	for _, file := range []string{
		module, module + ".js", module + ".json", module + ".node", module + ".ts", strings.TrimSuffix(module, ".js") + ".ts",
		path.Join(module, "index.js"), path.Join(module, "index.json"), path.Join(module, "index.ts"), path.Join(module, "package.json"),
	} {
		if w.hasFile(file) {
			w.visit(file)
			return file, true
		}
	}
	return "", false
}

// visitPackage visits the files that a path in a package may stand for, under any condition of its exports.
func (w *importWalk) visitPackage(folder, subpath string) {
	key := folder + "\x00" + subpath
	if w.seen[key] {
		return
	}
	w.seen[key] = true
	var file struct{ Main, Exports any }
	source, _ := w.file(folder + "/package.json")
	content, _ := source.Read(manifest.MaxSize) // readPackages has reported a failure.
	_ = json.Unmarshal(content, &file)
	targets := append(script.ExportTargets(file.Exports, subpath), subpath)
	if main, isText := file.Main.(string); isText && subpath == "." {
		targets = append(targets, main)
	}
	for _, target := range targets {
		w.visitModule(path.Join(folder, target))
	}
}
