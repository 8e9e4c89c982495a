package python

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// pyproject is a pyproject.toml, as Poetry sees it.
type pyproject map[string]any

func stringOf(value any) string {
	written, _ := value.(string)
	return written
}

func tableOf(value any) map[string]any {
	table, _ := value.(map[string]any)
	return table
}

// listOf also takes a single value for a list of one.
func listOf(value any) (list []any) {
	switch value := value.(type) {
	case nil:
	case []any:
		list = value
	case []map[string]any:
		for _, table := range value {
			list = append(list, table)
		}
	default:
		list = []any{value}
	}
	return list
}

func (p pyproject) poetry() map[string]any { return tableOf(tableOf(p["tool"])["poetry"]) }

// poetryDependency is one of the forms that a dependency may have.
type poetryDependency struct {
	name, versions, python, platform, marker string
	extras                                   []string
	optional                                 bool
}

func (d poetryDependency) applies(e environment) (bool, error) {
	if !allows(d.python, e.values["python_full_version"]) || d.platform != "" && d.platform != e.values["sys_platform"] {
		return false, nil
	}
	return e.holds(d.marker)
}

// poetryDependencies reads a table in which a name has a range, a table, or a list of tables.
func poetryDependencies(table map[string]any) (dependencies []poetryDependency) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		for _, form := range listOf(table[name]) {
			fields := tableOf(form)
			d := poetryDependency{
				name: NormalName(name), versions: cmp.Or(stringOf(form), stringOf(fields["version"])), optional: fields["optional"] == true,
				python: stringOf(fields["python"]), platform: stringOf(fields["platform"]), marker: stringOf(fields["markers"]),
			}
			for _, extra := range listOf(fields["extras"]) {
				d.extras = append(d.extras, NormalName(stringOf(extra)))
			}
			dependencies = append(dependencies, d)
		}
	}
	return dependencies
}

// dependencies is those of a project that Poetry 1 locked, which read no others.
func (p pyproject) dependencies() []poetryDependency {
	return slices.DeleteFunc(poetryDependencies(tableOf(p.poetry()["dependencies"])), func(d poetryDependency) bool { return d.name == "python" })
}

// contentHashes gives the digests by which a poetry.lock knows its project. Each
// version of Poetry that read more of the file has added to what is hashed.
func (p pyproject) contentHashes() []string {
	pick := func(table map[string]any, keys ...string) map[string]any {
		picked := map[string]any{}
		for _, key := range keys {
			if value := table[key]; value != nil {
				picked[key] = value
			}
		}
		return picked
	}
	own := pick(p.poetry(), "dependencies", "dev-dependencies", "extras", "group", "source")
	first := map[string]any{"dependencies": nil, "dev-dependencies": nil, "extras": nil, "source": nil}
	maps.Copy(first, own)
	withProject := map[string]any{"tool": map[string]any{"poetry": own}}
	if standard := pick(tableOf(p["project"]), "dependencies", "optional-dependencies", "requires-python"); len(standard) > 0 {
		withProject["project"] = standard
	}
	withGroups := pick(p, "dependency-groups")
	maps.Copy(withGroups, withProject)
	var hashes []string
	for _, content := range []map[string]any{first, withProject, withGroups} {
		hashes = append(hashes, tree.SumOf([]byte(pythonJSON(content))).Hex())
	}
	return hashes
}

// pythonJSON spells a value as Python's json.dumps does with sort_keys.
func pythonJSON(value any) string {
	var items []string
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		return pythonString(value)
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			items = append(items, pythonString(key)+": "+pythonJSON(value[key]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	case []any, []map[string]any:
		for _, item := range listOf(value) {
			items = append(items, pythonJSON(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return fmt.Sprint(value)
}

func pythonString(value string) string {
	var spelt strings.Builder
	for _, unit := range utf16.Encode([]rune(value)) {
		if at := strings.IndexRune("\"\\\b\f\n\r\t", rune(unit)); at >= 0 {
			spelt.WriteString(`\` + `"\bfnrt`[at:at+1])
		} else if unit < ' ' || unit > 0x7f {
			fmt.Fprintf(&spelt, `\u%04x`, unit)
		} else {
			spelt.WriteByte(byte(unit))
		}
	}
	return `"` + spelt.String() + `"`
}
