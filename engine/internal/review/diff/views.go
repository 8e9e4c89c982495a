package diff

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/align"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// Change is one place where two views differ.
type Change struct {
	Kind Kind `json:"kind"` // Added, Removed or Changed
	// Pointer leads into the later view, except that the last step to a removed
	// array member is its index in the earlier one.
	Pointer string `json:"pointer"`
	// Address is set for a document. Pointer is then empty, and both sides are as a verdict words them.
	Address string `json:"address,omitempty"`
	Before  any    `json:"before"` // nil when added
	After   any    `json:"after"`  // nil when removed
}

// Views lists the differences between the views of two entries of one format.
// Unlike the comparison behind a task's draft, it ignores nothing but the
// counts and digests that follow from other changes.
func Views(before, after view.Entry) []Change {
	c := comparison{changes: []Change{}}
	c.view(after.Format, "", before.View, after.View)
	return c.changes
}

type comparison struct{ changes []Change }

func (c *comparison) add(kind Kind, pointer string, before, after any) {
	c.changes = append(c.changes, Change{Kind: kind, Pointer: pointer, Before: before, After: after})
}

func (c *comparison) view(format, pointer string, before, after any) {
	a, _ := before.(map[string]any)
	b, _ := after.(map[string]any)
	found := len(c.changes)
	switch {
	case a == nil || b == nil:
	case format == view.Text:
		c.value(pointer+"/lines", a["lines"], b["lines"])
	case format == view.Zip:
		name := func(member any) string { return member.(map[string]any)["name"].(string) }
		c.array(pointer+"/entries", a["entries"].([]any), b["entries"].([]any), name, c.zipMember)
	}
	if len(c.changes) == found {
		c.value(pointer, before, after)
	}
}

func (c *comparison) zipMember(pointer string, before, after any) {
	a, b := before.(map[string]any), after.(map[string]any)
	found := len(c.changes)
	if format, _ := a["format"].(string); a["name"] == b["name"] && format == b["format"] {
		c.view(format, pointer+"/view", a["view"], b["view"])
	}
	if len(c.changes) == found {
		c.value(pointer, before, after)
	}
}

func (c *comparison) value(pointer string, before, after any) {
	switch a := before.(type) {
	case map[string]any:
		if b, ok := after.(map[string]any); ok {
			c.object(pointer, a, b)
			return
		}
	case []any:
		if b, ok := after.([]any); ok {
			c.array(pointer, a, b, view.Compact, c.value)
			return
		}
	default:
		if before == after {
			return
		}
	}
	c.add(Changed, pointer, before, after)
}

func (c *comparison) object(pointer string, before, after map[string]any) {
	for _, key := range union(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		at := pointer + "/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
		a, had := before[key]
		b, has := after[key]
		switch {
		case !had:
			c.add(Added, at, nil, b)
		case !has:
			c.add(Removed, at, a, nil)
		default:
			c.value(at, a, b)
		}
	}
}

// array pairs the members that have one identity, and those left over in order.
func (c *comparison) array(pointer string, before, after []any, identity func(any) string, compare func(string, any, any)) {
	identities := func(members []any) []string {
		keys := make([]string, len(members))
		for i, member := range members {
			keys[i] = identity(member)
		}
		return keys
	}
	at := func(index int) string { return pointer + "/" + strconv.Itoa(index) }
	i, j := 0, 0
	for _, next := range append(align.Equal(identities(before), identities(after)), align.Pair{Before: len(before), After: len(after)}) {
		for ; i < next.Before && j < next.After; i, j = i+1, j+1 {
			compare(at(j), before[i], after[j])
		}
		for ; i < next.Before; i++ {
			c.add(Removed, at(i), before[i], nil)
		}
		for ; j < next.After; j++ {
			c.add(Added, at(j), nil, after[j])
		}
		if i < len(before) {
			compare(at(j), before[i], after[j])
		}
		i, j = i+1, j+1
	}
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// String is the change on one line, with long values clipped around the place where they part.
func (c Change) String() string {
	before, after := []rune(view.Compact(c.Before)), []rune(view.Compact(c.After))
	if c.Address != "" {
		before, after = []rune(Printable(fmt.Sprint(c.Before))), []rune(Printable(fmt.Sprint(c.After)))
	}
	where := Printable(c.Pointer + c.Address)
	switch c.Kind {
	case Added:
		return fmt.Sprintf("+ %s: %s", where, clip(after, 0))
	case Removed:
		return fmt.Sprintf("- %s: %s", where, clip(before, 0))
	}
	shared := 0
	for shared < min(len(before), len(after)) && before[shared] == after[shared] {
		shared++
	}
	return fmt.Sprintf("~ %s: %s -> %s", where, clip(before, shared), clip(after, shared))
}

func clip(text []rune, focus int) string {
	const width, lead = 100, 30
	if len(text) > width && focus > lead {
		text = append([]rune("..."), text[focus-lead:]...)
	}
	if len(text) > width {
		text = append(text[:width:width], []rune("...")...)
	}
	return string(text)
}

// Printable quotes a name that is empty, or that a terminal would act on or hide.
func Printable(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}
