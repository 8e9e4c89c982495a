package probe

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/typescript"
)

// starter is how a project's server starts.
type starter struct {
	file string
	// A module of a Python package cannot be run as a file, since its imports would fail.
	// code starts it instead, once root is on Python's path.
	root, code string
}

var scriptPattern = regexp.MustCompile(`^\s*([\pL\d_.]+)\s*:\s*(([\pL\d_]+)[\pL\d_.]*)`)

// findStarter takes the entry point, or if that is empty the likeliest one that is there.
func findStarter(folder, entryPoint string, p *project.Project) (starter, error) {
	var candidates []starter
	for _, script := range p.Scripts {
		match := scriptPattern.FindStringSubmatch(script)
		if match == nil {
			continue
		}
		module, code := strings.ReplaceAll(match[1], ".", "/"), fmt.Sprintf("from %s import %s; sys.exit(%s())", match[1], match[3], match[2])
		for _, root := range []string{"src", "."} {
			candidates = append(candidates, starter{path.Join(root, module, "__init__.py"), root, code}, starter{path.Join(root, module+".py"), root, code})
		}
	}
	for _, file := range slices.Concat(p.Named, p.Starters) {
		candidates = append(candidates, starter{file: path.Clean(file)})
	}
	if path.Ext(entryPoint) == ".ts" {
		return starter{}, fmt.Errorf("%s is TypeScript; give --entry-point the file that it is compiled to, such as dist/index.js", entryPoint)
	} else if entryPoint != "" {
		entryPoint = path.Clean(filepath.ToSlash(entryPoint))
		candidates = append(slices.DeleteFunc(candidates, func(s starter) bool { return s.file != entryPoint }), starterOf(folder, entryPoint))
	}
	isTypeScript := disk.IsFile(filepath.Join(folder, "tsconfig.json"))
	for i, candidate := range candidates {
		// The first file that the project names is meant even if it is not there. Packing compiles it, or says why not.
		isNamed := i == 0 && isTypeScript && (entryPoint != "" || len(p.Named) > 0)
		emitter, _, _ := typescript.Find(typescript.Folder{Path: folder}, []string{candidate.file}) // Packing reports a failure.
		if isNamed || emitter != nil || disk.IsFile(filepath.Join(folder, candidate.file)) {
			return candidate, nil
		}
	}
	return starter{}, fmt.Errorf("the file that starts the server is not found in %s; build the project first, or name the file with --entry-point", folder)
}

// starterOf runs a package's __main__.py as `python -m` does, and any other file as a file.
func starterOf(folder, file string) starter {
	root := path.Dir(file)
	for path.Base(file) == "__main__.py" && filepath.IsLocal(root) && root != "." && disk.IsFile(filepath.Join(folder, root, "__init__.py")) {
		root = path.Dir(root)
	}
	if root == path.Dir(file) {
		return starter{file: file}
	}
	module := strings.ReplaceAll(strings.TrimPrefix(path.Dir(file), root+"/"), "/", ".")
	return starter{file, root, fmt.Sprintf("import runpy; runpy.run_module(%q, run_name='__main__')", module)}
}

// apply puts the code in the place of the file, among the arguments of a manifest that was composed for that.
func (s starter) apply(composed []byte) ([]byte, error) {
	m, err := manifest.Parse(composed)
	if err != nil {
		return nil, err
	}
	arguments := m.Server.Config.Args
	at := slices.Index(arguments, manifest.Dirname+"/"+s.file)
	if s.code == "" || at < 0 {
		return composed, nil
	}
	// The folder is an argument, so that no character of its path is read as code.
	words := []string{"-c", "import sys; sys.path[0] = sys.argv.pop(1); " + s.code, path.Join(manifest.Dirname, s.root)}
	if m.Server.Type == "uv" {
		words = slices.Insert(words, 0, "python")
	}
	return manifest.Apply(composed, manifest.Edit{Path: []string{"server", "mcp_config", "args"}, Value: slices.Concat(arguments[:at], words, arguments[at+1:])})
}
