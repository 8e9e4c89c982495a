package typescript

import (
	"path"
	"slices"
	"strings"
)

// sourceExtensions maps the extension of JavaScript to those that tsc makes it from.
var sourceExtensions = map[string][]string{".js": {".ts", ".tsx", ".jsx"}, ".mjs": {".mts"}, ".cjs": {".cts"}}

func isTypeScript(name string) bool {
	return slices.Contains([]string{".ts", ".tsx", ".mts", ".cts"}, path.Ext(name))
}

func isJavaScript(name string) bool {
	return slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs"}, path.Ext(name))
}

func isScript(name string) bool { return isTypeScript(name) || isJavaScript(name) }

func isDeclaration(name string) bool { return isTypeScript(name) && path.Ext(stem(name)) == ".d" }

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// sourcesOf lists the files from which tsc would make a JavaScript file in the same place.
func sourcesOf(name string) (sources []string) {
	for _, extension := range sourceExtensions[path.Ext(name)] {
		sources = append(sources, stem(name)+extension)
	}
	return sources
}

// compiledName gives a source the extension of its JavaScript, and leaves any other name as it is.
func compiledName(name string) string {
	for compiled, sources := range sourceExtensions {
		if slices.Contains(sources, path.Ext(name)) {
			return stem(name) + compiled
		}
	}
	return name
}
