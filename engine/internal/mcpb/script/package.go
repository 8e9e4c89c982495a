package script

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// ModuleType is the "type" of a package.json, or empty.
func ModuleType(packageJSON []byte) string {
	var file struct{ Type string }
	packageJSON, _ = text.Decode(packageJSON)
	_ = json.Unmarshal(packageJSON, &file) // What does not parse has no type.
	return file.Type
}

// ExportTargets lists the files that the "exports" of a package.json gives for a subpath, under any condition.
func ExportTargets(exports any, subpath string) []string { return exportTargets(exports, subpath, "") }

// exportTargets puts star, which is what a pattern's * has matched, into the targets.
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

// MainFiles lists the files that an import of a package may lead to.
func MainFiles(packageJSON []byte) []string {
	var file struct {
		Main    string
		Exports any
	}
	packageJSON, _ = text.Decode(packageJSON)
	_ = json.Unmarshal(packageJSON, &file) // What does not parse has the default.
	files := ExportTargets(file.Exports, ".")
	slices.Sort(files)
	files = append(files, cmp.Or(file.Main, "index.js"))
	for i, name := range files {
		files[i] = path.Clean(name)
	}
	return files
}
