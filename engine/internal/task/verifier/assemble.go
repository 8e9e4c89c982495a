package verifier

import (
	"embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"

	"github.com/agentpack/rules_agentpack/engine/internal/format/lenient"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

//go:embed python/*.py
var ownModules embed.FS

// FilesModuleName is the name under which FilesModule ships.
const FilesModuleName = "agentpack_files.py"

// FilesModule is the Python with which an application's server answers a verifier.
func FilesModule() string { return ownModule("agentpack_files") }

func ownModule(name string) string {
	source, _ := ownModules.ReadFile("python/" + name + ".py")
	return string(source)
}

// module is one of the Python files that a script is put together from.
type module struct {
	body    string   // The source without its imports of other modules.
	imports []string // The names of those.
}

var modules = sync.OnceValue(func() map[string]module {
	sources := map[string]string{"lenient": lenient.Python, "agentpack_views": view.Python, "whole_views": view.WholePython}
	for _, folder := range []embed.FS{ownModules, document.Python, match.Python} {
		files, _ := folder.ReadDir("python")
		for _, file := range files {
			source, _ := folder.ReadFile("python/" + file.Name())
			sources[strings.TrimSuffix(file.Name(), ".py")] = string(source)
		}
	}
	statement := regexp.MustCompile(`(?m)^from (\w+) import (?:\([^)]*\)|.*)\n`)
	all := map[string]module{}
	for name, source := range sources {
		var m module
		m.body = statement.ReplaceAllStringFunc(text.Newlines(source), func(written string) string {
			imported := strings.Fields(written)[1]
			if _, isOurs := sources[imported]; !isOurs {
				return written
			}
			// The table of readers names them all, and a script takes only those that its task needs.
			if name != "readers" || imported == "documents" {
				m.imports = append(m.imports, imported)
			}
			return ""
		})
		all[name] = m
	}
	return all
})

// assemble joins the wanted modules and all that they import, each after its own
// imports, because agentenv takes a verifier only as one file. The modules then
// share their top-level names, which a test holds to be distinct.
func assemble(wanted []string) string {
	var out strings.Builder
	var added []string
	var add func(name string)
	add = func(name string) {
		if slices.Contains(added, name) {
			return
		}
		added = append(added, name)
		for _, imported := range modules()[name].imports {
			add(imported)
		}
		out.WriteString("# ===== " + name + ".py\n" + modules()[name].body + "\n\n")
	}
	for _, name := range wanted {
		add(name)
	}
	return out.String()
}
