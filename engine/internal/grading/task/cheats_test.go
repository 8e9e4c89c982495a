package task

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/cheat"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// writer makes documents. Two writers with one seed make the same, except where
// their edits, which draw on another source, fall.
type writer struct{ shape, edits *rand.Rand }

func (w writer) edited() bool { return w.edits != nil && w.edits.IntN(9) == 0 }

func (w writer) word() string {
	words := []string{"rent", "tax", "oat milk", "0", "7", "2.5", "true", "a/b~", "x=y][z", `"é"`, "2026-01-02 03:04", "zzz"}
	word := words[w.shape.IntN(len(words))]
	if w.edited() {
		return words[w.edits.IntN(len(words))]
	}
	return word
}

func (w writer) key() string {
	keys := []string{"id", "name", "title", "cost", "done", "item", "p", "modified", "style"}
	return keys[w.shape.IntN(len(keys))]
}

// some makes a few members, of which an edit drops or repeats some.
func (w writer) some(member func() string) []string {
	var members []string
	for range w.shape.IntN(5) {
		if made := member(); !w.edited() {
			members = append(members, made)
		} else if w.edits.IntN(2) == 0 {
			members = append(members, made, strings.Replace(made, "rent", "gas", 1))
		}
	}
	return members
}

func (w writer) json(depth int) string {
	switch choice := w.shape.IntN(4); {
	case depth == 3 || depth > 0 && choice < 2:
		return "{" + strings.Join(w.some(func() string { return fmt.Sprintf("%q: %s", w.key(), w.json(depth-1)) }), ",") + "}"
	case depth > 0 && choice == 2:
		return "[" + strings.Join(w.some(func() string { return w.json(depth - 1) }), ",") + "]"
	}
	word := w.word()
	if json.Valid([]byte(word)) {
		return word
	}
	return fmt.Sprintf("%q", word)
}

func (w writer) xml(depth int) string {
	tag, attribute, value, content := w.key(), w.key(), w.word(), html.EscapeString(w.word())
	if depth > 0 {
		content = strings.Join(w.some(func() string { return w.xml(depth - 1) }), "") + []string{"", "", "", content}[w.shape.IntN(4)]
	}
	return fmt.Sprintf(`<%s %s="%s">%s</%[1]s>`, tag, attribute, html.EscapeString(value), content)
}

func (w writer) document(t *testing.T, format string) string {
	lines := func(line func() string) string {
		return strings.Join(append(w.some(line), w.some(line)...), "\n") + "\n"
	}
	switch format {
	case view.JSON:
		return w.json(3)
	case view.XML:
		return w.xml(2)
	case view.KeyFile:
		return "[a]\n" + lines(func() string { return "[" + w.key() + "]\n" + lines(func() string { return w.key() + "=" + w.word() }) })
	case view.Zip:
		return testkit.Zip(t, "a/content.xml", w.xml(2), "data.json", w.json(3), "notes", lines(w.word), w.word()+".png", "\x00")
	case view.SQLite:
		row := func() string {
			return fmt.Sprintf("insert into t(title, cost) values ('%s', '%s');", w.word(), w.word())
		}
		return testkit.Database(t, "create table t(id integer primary key, title, cost real);"+lines(row)+"create table u as select title, cost from t")
	}
	return lines(w.word)
}

func TestDraftsAndGuardsReachStrictOrSayWhyNot(t *testing.T) {
	for format, rounds := range map[string]uint64{view.Text: 100, view.JSON: 200, view.XML: 200, view.KeyFile: 80, view.Zip: 40, view.SQLite: 20} {
		t.Run(format, func(t *testing.T) {
			proved, unguardable := uint64(0), uint64(0)
			for round := range rounds {
				seed := files{"D/f": writer{shape: rand.New(rand.NewPCG(round, 0))}.document(t, format)}
				end := files{"D/f": writer{rand.New(rand.NewPCG(round, 0)), rand.New(rand.NewPCG(round, 1))}.document(t, format)}
				if round%10 == 0 {
					seed = files{}
				}
				about := fmt.Sprintf("round %d:\n%s\n%s", round, viewOf(seed), viewOf(end))
				requireRealCheats(t, seed, end, about)
				task, draft := drafted(t, seed, end)
				if len(task.Checks) == 0 {
					continue
				}
				proved++
				out, err := Prove(t.Context(), envOf(seed), []*Task{task})
				if !draft.Strict {
					unguardable++
					require.ErrorContains(t, err, "knows no guard", about)
					require.Contains(t, strings.Join(draft.Notes, "\n"), "cannot be strict", about)
					continue
				}
				require.NoError(t, err, about)
				require.Empty(t, out.Warnings, about)
				requireGuardsConverge(t, seed, task, about)
			}
			require.Greater(t, proved, rounds/4)
			require.LessOrEqual(t, unguardable, proved/20, "only names that no selector can spell, and their like")
		})
	}
}

func viewOf(home files) []byte {
	encoded, _ := json.Marshal(viewed(snapshot.Home{Files: home.plan()}).entry("D/f"))
	return encoded
}

// requireGuardsConverge cuts a task down to one check, and pastes the guards that the build prints.
func requireGuardsConverge(t *testing.T, seed files, task *Task, about string) {
	before := viewed(snapshot.Home{Files: seed.plan()})
	first := slices.IndexFunc(task.Checks, func(c check.Check) bool { return c.Decide(before.entry(c.File)).Verdict == check.Fail })
	task.Checks, task.File = []check.Check{task.Checks[first]}, "task.json"
	for pastes := 0; ; pastes++ {
		_, err := Prove(t.Context(), envOf(seed), []*Task{task})
		if err == nil {
			return
		}
		require.ErrorContains(t, err, "too loose", about)
		require.Less(t, pastes, 3, "%s\n%v", about, err)
		for line := range strings.Lines(err.Error()) {
			var guard check.Check
			if guard.UnmarshalJSON([]byte(strings.TrimRight(line, ",\n"))) == nil {
				task.Checks = append(task.Checks, guard)
			}
		}
		require.LessOrEqual(t, len(task.Checks), check.MaxPerTask, about)
	}
}

// requireRealCheats writes each cheat out as a file, whose view must be the cheat's.
func requireRealCheats(t *testing.T, seed, end files, about string) {
	before, after := viewed(snapshot.Home{Files: seed.plan()}).entry("D/f"), viewed(snapshot.Home{Files: end.plan()}).entry("D/f")
	untouched := viewOf(end)
	for _, c := range cheat.Derive([]*change.File{change.Compare("D/f", before, after, change.Filter{})}, cheat.Usual, nil).Cheats {
		if c.Entry == nil {
			continue
		}
		require.False(t, check.Equal(c.Entry.View, after.View), "%s is the solution: %s", c, about)
		if content, ok := fileOf(c.Entry); ok {
			reread := view.Of("f", []byte(content))
			require.Equal(t, c.Entry.Record(), reread.Record(), "%s: %s", c, about)
		}
	}
	encoded, _ := json.Marshal(after)
	require.Equal(t, untouched, encoded, "cheating changed the solution's view")
}

func fileOf(entry *view.Entry) (string, bool) {
	var out strings.Builder
	switch entry.Format {
	case view.Text:
		for _, line := range check.Member[[]any](entry.View, "lines") {
			fmt.Fprintln(&out, line)
		}
	case view.JSON:
		_ = json.NewEncoder(&out).Encode(entry.View)
	case view.KeyFile:
		for group, keys := range check.Member[map[string]any](entry.View, "groups") {
			fmt.Fprintf(&out, "[%s]\n", group)
			for key, value := range keys.(map[string]any) {
				fmt.Fprintf(&out, "%s=%s\n", key, value)
			}
		}
	case view.XML:
		writeXML(&out, check.Member[any](entry.View, "root"))
	default:
		return "", false
	}
	return out.String(), true
}

func writeXML(out *strings.Builder, node any) {
	if text, ok := node.(string); ok {
		out.WriteString(html.EscapeString(text) + "<!---->")
		return
	}
	name, attributes := check.Member[string](node, "name"), check.Member[map[string]any](node, "attributes")
	out.WriteString("<" + name)
	for _, key := range slices.Sorted(maps.Keys(attributes)) {
		fmt.Fprintf(out, ` %s="%s"`, key, html.EscapeString(attributes[key].(string)))
	}
	out.WriteString(">")
	for _, child := range check.Member[[]any](node, "children") {
		writeXML(out, child)
	}
	out.WriteString("</" + name + ">")
}

// Any two files can be compared, cheated and merged, whatever their formats.
func FuzzDraft(f *testing.F) {
	f.Add("a\nb", "a\nc", "[g]\nk=v")
	f.Add(`{"a": [{"id": "x", "n": 1}]}`, `{"a": [{"id": "x", "n": 2}, 3]}`, `{"a": 1}`)
	f.Add(`<r a="1"><p>x<b>y</b></p></r>`, `<r><p>x</p><p/>z</r>`, `<s><p>x</p></s>`)
	f.Add(testkit.Zip(f, "a", "<r>1</r>"), testkit.Zip(f, "a", "\x00"), testkit.Zip(f, "a", "[1]", "b", "c"))
	f.Fuzz(requireComparable)
}

func TestUnrelatedFilesCanBeComparedAndMerged(t *testing.T) {
	formats := []string{view.Text, view.JSON, view.XML, view.KeyFile, view.Zip}
	for round := range uint64(70) {
		document := func(shape, edits, format uint64) string {
			return writer{rand.New(rand.NewPCG(round, shape)), rand.New(rand.NewPCG(round, edits))}.document(t, formats[format%5])
		}
		requireComparable(t, document(round%2, 1, round), document(0, 2, round), document(round%3, 3, round+round%7/6))
	}
}

func requireComparable(t *testing.T, a, b, c string) {
	for _, pair := range [][2]string{{a, b}, {b, c}, {c, a}} {
		seed := files{"D/f": pair[0]}
		if task, draft := drafted(t, seed, files{"D/f": pair[1]}); len(task.Checks) > 0 {
			task.Strict = draft.Strict
			_, err := Prove(t.Context(), envOf(seed), []*Task{task})
			require.NoError(t, err)
		}
	}
	seed, start, end := view.Of("f", []byte(a)), view.Of("f", []byte(b)), view.Of("f", []byte(c))
	change.Compare("f", &seed, change.Rebase(&seed, &start, &end), change.Filter{})
	require.Equal(t, end.View, change.Rebase(&start, &start, &end).View)
}
