package typescript

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/script"
)

// tsc drops the name of a type from `export { A, B } from "./a.js"`. esbuild sees one file at a
// time and keeps it, and Node then refuses the module. The patterns here read the statements as
// esbuild prints them: a re-export is an import, and one list at the end has all the exports.
// They start with the line break before the statement, since a pattern that starts with plain text is found many times faster.
var (
	importStatement = regexp.MustCompile(`(?m)\nimport (?:[\w$]+, )?\{([^}]*)\} from "([^"]+)";$`)
	starStatement   = regexp.MustCompile(`(?m)\nexport \* from "([^"]+)";$`)
	exportStatement = regexp.MustCompile(`\nexport \{([^}]*)\};\n(?:/[/*][^\x00]*)?\z`)
)

// binding is `before as after` in a list of imports or exports.
type binding struct{ before, after string }

func parseBindings(list string) (bindings []binding) {
	for item := range strings.SplitSeq(list, ",") {
		if words := strings.Fields(item); len(words) > 0 {
			bindings = append(bindings, binding{words[0], words[len(words)-1]})
		}
	}
	return bindings
}

func printBindings(bindings []binding) string {
	items := make([]string, len(bindings))
	for i, b := range bindings {
		if items[i] = b.before; b.after != b.before {
			items[i] += " as " + b.after
		}
	}
	return " " + strings.Join(items, ", ") + " "
}

// origin is the name in another module that an imported name stands for.
type origin struct{ specifier, name string }

// linkage is what one ES module exports, and from where.
type linkage struct {
	folder  string
	exports []binding
	imports map[string]origin // By the name within the module.
	stars   []string
}

// linkages has the ES modules that were TypeScript, by their compiled paths.
type linkages map[string]*linkage

func readLinkage(compiled, code string) *linkage {
	l := &linkage{folder: path.Dir(compiled), imports: map[string]origin{}}
	if match := exportStatement.FindStringSubmatch(code); match != nil {
		l.exports = parseBindings(match[1])
	}
	for _, match := range importStatement.FindAllStringSubmatch(code, -1) {
		for _, imported := range parseBindings(match[1]) {
			if _, known := l.imports[imported.after]; !known {
				l.imports[imported.after] = origin{match[2], imported.before}
			}
		}
	}
	for _, match := range starStatement.FindAllStringSubmatch(code, -1) {
		l.stars = append(l.stars, match[1])
	}
	return l
}

// mayBeValue is false for a name that is known not to exist at run time. asked breaks circles.
func (all linkages) mayBeValue(from *linkage, wanted origin, asked map[origin]bool) bool {
	file := path.Join(from.folder, wanted.specifier)
	l := all[file]
	if l == nil || !script.IsRelative(wanted.specifier) {
		return true
	} else if asked[origin{file, wanted.name}] {
		return false
	}
	asked[origin{file, wanted.name}] = true
	if at := slices.IndexFunc(l.exports, func(exported binding) bool { return exported.after == wanted.name }); at >= 0 {
		further, isImported := l.imports[l.exports[at].before]
		return !isImported || all.mayBeValue(l, further, asked)
	}
	return slices.ContainsFunc(l.stars, func(specifier string) bool { return all.mayBeValue(l, origin{specifier, wanted.name}, asked) })
}

func (c *compilation) dropTypeExports(units []*unit) {
	all := linkages{}
	for _, u := range units {
		if u.isModule && isTypeScript(u.name) {
			all[c.destination(u.name)] = readLinkage(c.destination(u.name), "\n"+u.code)
		}
	}
	for _, u := range units {
		if l := all[c.destination(u.name)]; l != nil {
			u.code = all.withoutTypes(l, "\n"+u.code)[1:]
		}
	}
}

func (all linkages) withoutTypes(l *linkage, code string) string {
	var values []binding
	unlinked := map[string]string{} // From a name that must not be imported to what declares it instead.
	for _, exported := range l.exports {
		from, isImported := l.imports[exported.before]
		switch {
		case isImported && !all.mayBeValue(l, from, map[origin]bool{}):
			unlinked[exported.before] = ""
			continue
		case isImported && !script.IsRelative(from.specifier):
			// What a package exports is not known here, and a name that its namespace lacks is merely undefined.
			unlinked[exported.before] = fmt.Sprintf("\nimport * as __from_%s from %q;\nvar %[1]s = __from_%[1]s.%[3]s;", exported.before, from.specifier, from.name)
		}
		values = append(values, exported)
	}
	if len(unlinked) == 0 {
		return code
	}
	list := exportStatement.FindStringSubmatchIndex(code)
	code = code[:list[2]] + printBindings(values) + code[list[3]:]
	return importStatement.ReplaceAllStringFunc(code, func(statement string) string {
		match := importStatement.FindStringSubmatch(statement)
		imported, declarations := parseBindings(match[1]), ""
		kept := slices.DeleteFunc(slices.Clone(imported), func(b binding) bool {
			declaration, isUnlinked := unlinked[b.after]
			delete(unlinked, b.after)
			declarations += declaration
			return isUnlinked
		})
		if len(kept) == len(imported) {
			return statement
		}
		return strings.Replace(statement, "{"+match[1]+"}", "{"+printBindings(kept)+"}", 1) + declarations
	})
}
