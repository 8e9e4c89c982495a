package mcpb

import (
	"encoding/json"
	"path"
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

	seen     map[string]bool
	reached  map[string]bool   // The folders of the packages that are imported.
	notFound map[string]string // From a package's name to the first file that imports it.
}

func (b *bundle) followImports(generous bool) *importWalk {
	w := &importWalk{bundle: b, generous: generous, seen: map[string]bool{}, reached: map[string]bool{}, notFound: map[string]string{}}
	starts := []string{b.manifest.Server.EntryPoint}
	for _, platform := range b.manifest.Platforms() {
		launch := b.manifest.LaunchOn(platform)
		starts = append(append(starts, launch.Command), launch.Args...)
	}
	for _, start := range starts {
		if member, _ := manifest.MemberPath(strings.Replace(start, manifest.Dirname, ".", 1)); b.hasFile(member) {
			w.visit(member)
		}
	}
	return w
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
		w.findings.Faultf("%v", err)
	}
	references := script.Scan(content)
	for _, specifier := range references.Imports {
		if name, found := w.follow(file, specifier); !found && w.notFound[name] == "" {
			w.notFound[name] = file
		}
		// What a name with # stands for is up to package.json.
		references.Computed = references.Computed || strings.HasPrefix(specifier, "#")
	}
	if !w.generous || installed {
		return
	}
	for _, text := range references.Strings {
		if w.follow(file, text); path.Ext(text) != "" {
			w.visitModule(path.Join(tree.Parent(file), text))
		}
	}
	if prefix := strings.TrimPrefix(tree.Parent(file)+"/", "/"); references.Computed {
		for at, _ := w.search(prefix); at < len(w.entries) && strings.HasPrefix(w.entries[at].Path, prefix); at++ {
			if neighbour := w.entries[at].Path; !isInstalled(neighbour) && path.Ext(neighbour) != "" {
				w.visit(neighbour)
			}
		}
	}
}

// follow visits what a file imports. It returns false with the name of a package that is not there.
func (w *importWalk) follow(file, specifier string) (name string, found bool) {
	if strings.HasPrefix(specifier, ".") {
		w.visitModule(path.Join(tree.Parent(file), specifier))
		return "", true
	}
	parts := strings.Split(specifier, "/")
	if name = parts[0]; strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	folder, found := w.packages.resolve(tree.Parent(file), name)
	if found && w.generous {
		w.reached[folder] = true
		w.visitPackage(folder, "."+specifier[len(name):])
	}
	return name, found
}

func (w *importWalk) visitModule(module string) {
	// TypeScript writes .js for a file that is .ts.
	for _, candidate := range []string{module, module + ".js", module + ".ts", strings.TrimSuffix(module, ".js") + ".ts", path.Join(module, "index.js")} {
		if w.hasFile(candidate) {
			w.visit(candidate)
			return
		}
	}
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
	targets := append(exportTargets(file.Exports, subpath, ""), subpath)
	if main, isText := file.Main.(string); isText && subpath == "." {
		targets = append(targets, main)
	}
	for _, target := range targets {
		w.visitModule(path.Join(folder, target))
	}
}

// exportTargets lists the files that "exports" gives for a subpath. star is what a pattern's * has matched.
func exportTargets(exports any, subpath, star string) (targets []string) {
	switch exports := exports.(type) {
	case string:
		return []string{strings.ReplaceAll(exports, "*", star)}
	case []any:
		for _, choice := range exports {
			targets = append(targets, exportTargets(choice, subpath, star)...)
		}
	case map[string]any:
		for key, value := range exports {
			before, after, isPattern := strings.Cut(key, "*")
			middle, starts := strings.CutPrefix(subpath, before)
			middle, ends := strings.CutSuffix(middle, after)
			if isPattern && starts && ends {
				targets = append(targets, exportTargets(value, subpath, middle)...)
			} else if key == subpath || !strings.HasPrefix(key, ".") && key != "types" {
				targets = append(targets, exportTargets(value, subpath, star)...)
			}
		}
	}
	return targets
}
