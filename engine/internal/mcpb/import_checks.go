package mcpb

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/script"
)

// importsPackage reports whether the server imports a package that is not in the bundle.
func (w *importWalk) importsPackage(name string) bool {
	return slices.ContainsFunc(w.notFound, func(broken brokenImport) bool { return script.PackageName(broken.Specifier) == name })
}

// checkImports holds the server's own scripts to what ships. Other programs than Node have other rules.
func (w *importWalk) checkImports() {
	launch := w.manifest.Server.Config.Launch
	if strings.TrimSuffix(path.Base(launch.Command), ".exe") != "node" || launch.Env["NODE_PATH"] != "" {
		return
	}
	loaded := w.loadedAtStart()
	for _, broken := range w.notFound {
		kind, problem := w.judgeImport(broken)
		if kind == nil || broken.Handled {
			continue
		}
		if broken.Certain && loaded[broken.file] {
			kind = finding.ImportMissing
		}
		w.Findings.Notef(kind, "%s:%d imports %s, which %s", broken.file, broken.Line, broken.Specifier, problem)
	}
	w.checkModuleKind()
}

// judgeImport returns no kind for an import that works after all, or that the check of dependencies reports.
func (w *importWalk) judgeImport(broken brokenImport) (*finding.Kind, string) {
	name := script.PackageName(broken.Specifier)
	if name == "" {
		return finding.ImportNotShipped, w.absence(path.Join(tree.Parent(broken.file), broken.Specifier))
	}
	kind, problem := finding.ImportNotShipped, "is neither in the dependencies of a package.json nor in the bundle; add it to them"
	for folder := tree.Parent(broken.file); ; folder = tree.Parent(folder) {
		declared := cmp.Or(w.packages[folder], new(packageFile))
		bare := path.Join(folder, modules, name)
		switch {
		case declared.Dependencies[name] != "", declared.Name == name, w.hasFolder(bare), w.hasFile(bare + ".js"):
			return nil, ""
		case declared.OptionalDependencies[name]+declared.PeerDependencies[name] != "" && !broken.Certain:
			return nil, ""
		case declared.DevDependencies[name]+declared.OptionalDependencies[name]+declared.PeerDependencies[name] != "":
			kind, problem = finding.DevDependencyImported, "is not in the bundle, as it is only a development, peer or optional dependency; move it to dependencies"
		}
		if folder == "" {
			return kind, problem
		}
	}
}

// checkModuleKind finds an ES module that Node would take for CommonJS.
func (w *importWalk) checkModuleKind() {
	if slices.ContainsFunc(w.manifest.Server.Config.Args, func(argument string) bool { return strings.HasPrefix(argument, "--experimental-de") }) {
		return // The flags for a default type and for detection both start so.
	}
	for _, file := range w.modules {
		if path.Ext(file) != ".js" && path.Ext(file) != "" {
			continue
		}
		const wayOut = `ship a package.json with "type": "module", or name the file .mjs`
		promised := w.manifest.Compatibility.Runtimes["node"]
		switch declared := w.moduleType(file); {
		case declared == "commonjs":
			w.Findings.Notef(finding.ModuleTypeWrong, `%s uses import, but its package.json has "type": "commonjs"; %s`, file, wayOut)
			return
		case declared != "module" && !detectsModules(promised):
			w.Findings.Notef(finding.ModuleTypeMissing, `%s uses import with no "type": "module", on which Node fails before 20.19 and 22.7, `+
				"and the manifest promises Node %s; %s", file, cmp.Or(promised, "of any version"), wayOut)
			return
		}
	}
}

// moduleType is the "type" of the package.json that is nearest to a file.
func (b *bundle) moduleType(file string) string {
	for folder := file; folder != ""; {
		folder = tree.Parent(folder)
		if source, present := b.file(path.Join(folder, "package.json")); present {
			content, _ := source.Read(manifest.MaxSize) // Packing reports a file that cannot be read.
			return script.ModuleType(content)
		}
	}
	return ""
}

var lowestVersion = regexp.MustCompile(`^[\s>=^~v]*(\d+)(?:\.(\d+))?`)

// detectsModules reports whether a range starts at a Node that tells an ES module by its syntax.
func detectsModules(versions string) bool {
	for choice := range strings.SplitSeq(versions, "||") {
		match := lowestVersion.FindStringSubmatch(choice)
		if match == nil {
			return false
		}
		major, _ := strconv.Atoi(match[1])
		minor, _ := strconv.Atoi(match[2])
		// Node 21 lacks detection, so a range from 20.19 must end before it.
		detects := major > 22 || major == 22 && minor >= 7 || major == 20 && minor >= 19 && !strings.Contains(choice, ">")
		if !detects {
			return false
		}
	}
	return true
}
