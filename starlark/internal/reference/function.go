package reference

import (
	"strings"

	"go.starlark.net/starlark"
)

func (w *writer) function(name string, function *starlark.Function) string {
	description, arguments := splitDoc(function.Doc())
	description = w.needed(name, description)
	var signature, rows []string
	positional := function.NumParams() - function.NumKwonlyParams()
	if function.HasKwargs() {
		positional--
	}
	if function.HasVarargs() {
		positional--
	}
	for i := range function.NumParams() {
		parameter, _ := function.Param(i)
		// The catch-all parameters come last, after those that must be named.
		if function.HasKwargs() && i == function.NumParams()-1 {
			parameter = "**" + parameter
		} else if i == positional+function.NumKwonlyParams() {
			parameter = "*" + parameter
		} else if i == positional {
			signature = append(signature, "*")
		}
		rows = append(rows, "| `"+parameter+"` | "+cell(w.needed(name+"("+parameter+")", arguments[parameter]))+" |\n")
		if fallback := function.ParamDefault(i); fallback != nil {
			parameter += " = " + fallback.String()
		}
		signature = append(signature, parameter)
	}
	w.printf("\n```starlark\n%s(%s)\n```\n\n%s\n", name, strings.Join(signature, ", "), description)
	if rows != nil {
		w.printf("\n| Argument | Description |\n| --- | --- |\n%s", strings.Join(rows, ""))
	}
	return description
}

// splitDoc takes apart a function's doc string, in the layout that buildifier checks.
func splitDoc(doc string) (description string, arguments map[string]string) {
	const bodyIndent, entryIndent = "    ", "  "
	arguments = map[string]string{}
	section, current := "", ""
	for line := range strings.Lines(doc) {
		line = strings.TrimPrefix(line, bodyIndent)
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "Args:" || trimmed == "Returns:":
			section = trimmed
		case section == "":
			description += line
		case section != "Args:":
		case strings.HasPrefix(line, entryIndent+" ") || trimmed == "":
			arguments[current] += line
		default:
			var text string
			current, text, _ = strings.Cut(strings.TrimLeft(line, " "), ":")
			arguments[current] = text
		}
	}
	return description, arguments
}
