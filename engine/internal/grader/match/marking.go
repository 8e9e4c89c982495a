package match

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// mark works out what the task did to a place. idle is the place after a save with
// no edit, and is seed itself if nobody has shown that. Either may be nil.
func mark(end, idle, seed *document.Node) *place {
	if end.Kind == document.Extent {
		return markExtent(end, idle, seed)
	} else if idle == nil && seed == nil {
		added := unmarked(end)
		// A background on an empty cell is formatting and no content.
		if document.IsBand(end) {
			// Where the solution formats a whole row, it is enough to format the cells that hold something.
			added.mark().Presence = Optional
		} else if end.Kind == document.Blank {
			added.mark().Changed = true
		} else {
			added.mark().New = true
		}
		return added
	} else if document.Identical(end, idle) && (idle == seed || document.Identical(end, seed)) {
		return unmarked(end)
	} else if idle == nil || seed == nil {
		return markOneSided(end, idle, seed)
	}
	p := &place{Node: end}
	p.markContent(idle, seed)
	p.markFormat(idle, seed)
	inIdle := pairChildren(idle, end)
	inSeed := inIdle
	if seed != idle {
		inSeed = pairChildren(seed, end)
	}
	for i, child := range end.Children {
		p.children = append(p.children, mark(child, childAt(idle, inIdle[i]), childAt(seed, inSeed[i])))
	}
	for _, i := range unpaired(idle, inIdle) {
		if gone := idle.Children[i]; gone.Kind == document.Blank {
			p.children = append(p.children, &place{Node: gone, marks: &marks{Presence: Absent}})
		} else if gone.Kind != document.Extent {
			p.mark().Removed = append(p.marked().Removed, fingerprint(gone))
		}
	}
	if isReordered(end, inIdle) {
		p.mark().Reordered = true
	}
	p.allowUnsaved(idle, seed, inSeed)
	return p
}

func isReordered(end *document.Node, partners []int) bool {
	latest := -1
	for i, partner := range partners {
		if end.Children[i].Name == "" && partner >= 0 {
			if partner < latest {
				return true
			}
			latest = partner
		}
	}
	return false
}

// markOneSided marks a place that a mere save adds or removes.
func markOneSided(end, idle, seed *document.Node) *place {
	if idle == nil {
		idle = seed
	}
	p := mark(end, idle, idle)
	if new(comparison).matches(p, idle, nil, false) {
		p.mark().Presence = Optional
	}
	return p
}

// allowUnsaved admits the named parts of the seed that a mere save drops.
func (p *place) allowUnsaved(idle, seed *document.Node, inSeed []int) {
	if idle == seed {
		return
	}
	saved := map[string]bool{"": true}
	for _, child := range idle.Children {
		saved[child.Name] = true
	}
	for _, i := range unpaired(seed, inSeed) {
		if dropped := unmarked(seed.Children[i]); !saved[dropped.Name] {
			dropped.mark().Presence = Optional
			p.children = append(p.children, dropped)
		}
	}
}

func (p *place) allow(key, value string) {
	if p.mark().Also == nil {
		p.marks.Also = map[string][]string{}
	}
	p.marks.Also[key] = append(p.marks.Also[key], value)
}

func sameContent(a, b *document.Node) bool {
	return a.Formula == b.Formula && (a.Formula != "" || sameValue(a, b))
}

func (p *place) markContent(idle, seed *document.Node) {
	switch asIdle, asSeed := sameContent(p.Node, idle), sameContent(p.Node, seed); {
	case asIdle && asSeed:
	case asIdle || asSeed:
		for _, other := range []*document.Node{idle, seed} {
			if other.Formula != p.Formula {
				p.allow(formulaKey, other.Formula)
			}
			if other.Formula == "" && other.Value != p.Value {
				p.allow(valueKey, other.Value)
			}
		}
	default:
		p.mark().Changed = true
		p.marks.restless = !sameContent(idle, seed)
		// If the old formula gives the same value, the new spelling is the task.
		p.marks.Exact = idle.Formula != "" && (p.Formula == "" || sameValue(p.Node, idle))
		start, end := sharedEnds(idle.Value, p.Value)
		if last := utf8.RuneCountInString(p.Value) - end; p.Kind == document.Paragraph && start < last {
			p.marks.Fresh = []int{start + 1, last}
		}
	}
}

func (p *place) markFormat(idle, seed *document.Node) {
	if p.Format == idle.Format && p.Format == seed.Format {
		return
	}
	own, saved, unsaved := document.Unpack(p.Format), document.Unpack(idle.Format), document.Unpack(seed.Format)
	for _, name := range propertyNames(own, saved, unsaved) {
		switch asIdle, asSeed := sameSetting(own[name], saved[name]), sameSetting(own[name], unsaved[name]); {
		case asIdle && !asSeed:
			p.allow(name, unsaved[name])
		case asSeed && !asIdle:
			p.allow(name, saved[name])
		case !asIdle && name == "number format" && p.marked().Changed:
			// Typing a value may set a number format, depending on how it is typed.
			p.allow(name, saved[name])
		case !asIdle && !strings.Contains(own[name]+saved[name], " at ") || !asIdle && p.Value == idle.Value:
			p.mark().Set = append(p.marked().Set, name)
		}
	}
}

// identityNames are the children by which one entry of a settings file is told from its siblings.
var identityNames = []string{"/@name", "/@id", "/@key", "/@path", "/@href", "/name", "/id", "/key", "<name>", "<id>", "<key>"}

// opened keeps only what the task changed in one of an application's own files. It is nil if that is nothing.
func opened(p *place, before *document.Node) *place {
	if p.isAllNoise() || p.marked().New && p.marked().Presence == Optional || before != nil && new(comparison).matches(p, before, nil, false) {
		return nil
	}
	isList := p.Type == document.Array && !slices.ContainsFunc(p.children, func(child *place) bool { return len(child.children) > 0 })
	if isList || len(p.children) == 0 && (before == nil || len(before.Children) == 0) {
		p.mark().Changed = true
		return p
	}
	kept := &place{Node: p.Node, marks: &marks{Open: true, New: p.marked().New, Changed: p.marked().Changed, AnyName: p.marked().AnyName, Set: p.marked().Set}}
	partners, numbers := pairChildren(before, p.Node), positions(p.Children)
	for i, partner := range partners {
		child, was := p.children[i], childAt(before, partner)
		if changed := opened(child, was); changed != nil {
			changed.mark().Position = numbers[i]
			kept.children = append(kept.children, changed)
			if was != nil && len(was.Children) == 0 && was.Name == "" {
				kept.forbid(was, numbers[i])
			}
		} else if child.marks == nil && (slices.Contains(identityNames, child.Name) || slices.Contains(identityNames, child.Kind)) {
			kept.children = append(kept.children, child)
		}
	}
	if before == nil {
		return kept
	}
	numbers = positions(before.Children)
	for _, i := range unpaired(before, partners) {
		kept.forbid(before.Children[i], numbers[i])
	}
	// Entries that were only moved or repeated can be told from the seed's only as a whole.
	if new(comparison).matches(kept, before, nil, false) {
		p.mark().Changed = true
		return p
	}
	return kept
}

// dropRestless takes the values that each save changes out of the task. That is only for an
// application's own files, in which all that is not the task may hold anything.
func (p *place) dropRestless() {
	p.walkTouched(nil, false, func(child *place, _ *address, _ bool) {
		if child.marked().restless && child.Formula == "" {
			child.learnValue("")
		}
	})
}

// isAllNoise reports whether a value in one of an application's own files is no part of the task,
// as nothing of it stays the same from one run to the next.
func (p *place) isAllNoise() bool {
	marks := p.marked()
	return len(p.children) == 0 && marks.varies() && len(marks.VaryingWords) >= len(word().FindAllString(p.Value, -1))
}

// forbid notes a child that the task removes, unless the solution has another like it.
func (p *place) forbid(gone *document.Node, position int) {
	if gone.Name != "" || !slices.ContainsFunc(p.Children, func(n *document.Node) bool { return document.Identical(n, gone) }) {
		forbidden := unmarked(gone)
		forbidden.marks = &marks{Presence: Absent, Position: position}
		p.children = append(p.children, forbidden)
	}
}
