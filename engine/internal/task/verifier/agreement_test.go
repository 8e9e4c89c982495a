package verifier_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const generatedCases = 5000

func TestGoAndTheShippedVerifierAgreeOnGeneratedCases(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 3))}
	files := fixedFiles(t)
	for i := range 12 {
		encoded, _ := json.Marshal(map[string]any{"a": g.json(3), "id": []any{g.json(2), g.json(2), g.json(2)}})
		files[fmt.Sprint(i, ".json")] = string(encoded)
		files[fmt.Sprint(i, ".xml")] = g.xml(3)
		files[fmt.Sprint(i, ".txt")] = g.word() + "\n" + g.word() + "\r\n" + g.word()
		files[fmt.Sprint(i, ".zip")] = testkit.Zip(t, "a", g.xml(3), "b/c", string(encoded), "id", g.word())
	}
	for i := range 6 {
		files[fmt.Sprint(i, ".db")] = files["a.db"]
	}
	h := newHome(t, files)
	paths := append(slices.Sorted(maps.Keys(h.views)), "files/gone")
	kinds := slices.DeleteFunc(check.Kinds(), func(kind check.Kind) bool { return !check.Check{Kind: kind}.IsListed() })
	var checks []check.Check
	for len(checks) < generatedCases {
		kind, path := pick(g, kinds...), pick(g, paths...)
		if g.IntN(20) == 0 {
			path = "files/gone"
		}
		// Mostly ask of a format what it can answer.
		for tries := 0; tries < 25 && path != "files/gone" && !suits(kind, h.views[path]); tries++ {
			path = pick(g, paths...)
		}
		if c := g.check(kind, path, h.views[path]); json.Unmarshal([]byte(c.JSON()), new(check.Check)) == nil {
			checks = append(checks, c)
		}
	}

	seen := map[check.Kind]map[check.Verdict]int{}
	for i, shipped := range h.shippedVerdicts(t, checks) {
		c := checks[i]
		result := c.Decide(h.views[c.File])
		assert.Equal(t, result.Verdict, shipped, "%s: Go saw %s", c.JSON(), result.Saw())
		if seen[c.Kind] == nil {
			seen[c.Kind] = map[check.Verdict]int{}
		}
		seen[c.Kind][shipped]++
	}
	for _, kind := range kinds {
		t.Log(kind, seen[kind])
		for _, verdict := range []check.Verdict{check.Pass, check.Fail, check.Undecided} {
			if verdict != check.Undecided || (check.Check{Kind: kind}).ReadsContent() {
				assert.GreaterOrEqual(t, seen[kind][verdict], 5, "too few cases of %s are %s", kind, verdict)
			}
		}
	}
}

func suits(kind check.Kind, entry *view.Entry) bool {
	family, _, _ := strings.Cut(string(kind), "_")
	formats := map[string]string{"line": "text", "lines": "text", "row": "sqlite", "text": "xml zip"}[family]
	return formats == "" || entry != nil && strings.Contains(formats, entry.Format)
}

type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) sometimes() bool { return g.IntN(4) == 0 }

func (g generator) name() string { return pick(g, "a", "b", "id", "name") }

// word favours texts on which two languages' defaults differ.
func (g generator) word() string {
	return pick(g, "a", "b", "a b", " a\t b ", "", "7", " 7.0 ", "+.7e1", "7.", "1e999", "0x7", "1_0", "nan", "٧", "7\u00a0", "é/~", "a=b", "a]", "true")
}

func (g generator) json(depth int) any {
	switch choice := g.IntN(4); {
	case depth > 0 && choice < 2:
		return map[string]any{g.name(): g.json(depth - 1), g.name(): g.word(), pick(g, "@a", "0", "", "attributes", "a/b"): g.json(depth - 1)}
	case depth > 0 && choice == 2:
		return []any{g.json(depth - 1), g.json(depth - 1)}
	}
	return pick[any](g, g.word(), g.word(), 7.0, 1.0, 0.0, 6.999, 1e21, true, false, nil)
}

func (g generator) xml(depth int) string {
	tag, content := g.name(), g.word()
	for range depth {
		content += g.xml(depth-1) + pick(g, "", g.word())
	}
	return fmt.Sprintf(`<%s %s="%s">%s</%[1]s>`, tag, g.name(), g.word(), content)
}

func (g generator) selector(member any) string {
	selector := ""
	for range 1 + g.IntN(2) {
		key := pick(g, "", "", "@", ">", ">"+g.name()+"/", ">"+g.name()+"@") + g.name()
		value := pick(g, g.word(), check.Member[string](member, key))
		if g.sometimes() {
			key, value = ">text()", check.Collapse(check.WholeText(member))
		} else if name := check.Member[string](member, "name"); name != "" && g.IntN(2) == 0 {
			key, value = "name", name
		}
		selector += "[" + key + "=" + value + "]"
	}
	return selector
}

// pointer mostly follows what is there, and returns what it was aimed at.
func (g generator) pointer(value any) (string, any) {
	pointer := ""
	for pointer == "" || g.IntN(7) > 0 && !check.IsScalar(value) {
		segment := ""
		object, _ := value.(map[string]any)
		members, _ := value.([]any)
		switch {
		case len(object)+len(members) == 0 || g.IntN(20) == 0:
			segment, value = pick(g, "-", "01", "99", "+0", "٠", "view", "[]", "[", "[a]", "[=a]", "[@=a]", "[>/=a]", "[a=a][", "~", strings.Repeat("9", 30)), nil
		case len(object) > 0:
			segment = pick(g, slices.Sorted(maps.Keys(object))...)
			for _, main := range []string{"root", "entries", "view", "children"} {
				if _, present := object[main]; present && !g.sometimes() {
					segment = main
				}
			}
			value = object[segment]
		default:
			index := g.IntN(min(len(members), 6))
			value = members[index]
			segment = pick(g, strconv.Itoa(index), strconv.Itoa(index), g.selector(value))
		}
		pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(segment)
	}
	return pointer, value
}

func (g generator) check(kind check.Kind, path string, entry *view.Entry) check.Check {
	var content any
	if entry != nil {
		content = entry.View
	}
	c := check.Check{Kind: kind, File: path, Bound: check.Bound{Comparison: pick(g, check.Equals, check.AtLeast, check.AtMost), N: g.IntN(4)}}
	line := func() string { return pick(g, append(check.Member[[]any](content, "lines"), g.word())...).(string) }
	var target any
	if c.HasPointer() {
		c.Pointer, target = g.pointer(content)
	}
	switch kind {
	case check.LinesPresent, check.LinesAbsent:
		c.Lines = slices.Compact([]string{line(), pick(g, line(), g.word())})
	case check.LineCount:
		c.Line, c.Substring = line(), g.IntN(2) == 0
	case check.ValueEquals:
		if c.Value = pick(g, target, g.json(1)); len(c.JSON()) > 2000 || g.sometimes() {
			c.Value, c.Tolerance = pick(g, 7.0, 1.0), new(pick(g, 0, 0.001, 0.5, 10))
		}
	case check.TextEquals, check.TextContains:
		c.Value, c.NormalizeWhitespace = pick(g, check.WholeText(target), g.word()), g.IntN(2) == 0
		if g.sometimes() {
			c.TextAttribute = g.name()
		}
	case check.MemberCount:
		if members, _ := target.([]any); len(members) > 0 && g.IntN(2) == 0 {
			c.Matching = g.selector(members[0])
		}
	case check.RowPresent, check.RowAbsent, check.RowCount:
		c.Table = pick(g, "todo", "todo", "long", "short", "t0", "missing")
		c.Where = map[string]any{pick(g, "id", "title", "done", "data", "n"): pick[any](g, 1.0, 1.0, 0.0, 501.0, true, "1", "tax", nil, map[string]any{"blob_hex": "01"})}
		if kind == check.RowCount && g.sometimes() {
			c.Where = nil
		}
	}
	return c
}
