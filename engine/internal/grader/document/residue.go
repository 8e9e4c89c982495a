package document

// Residue is what a file holds and no reader has understood. It is compared as it stands,
// so that a feature which we never heard of fails safe.
//
// An XML element remembers which of its attributes, text and children a reader has asked for
// (see markup/consumed.go). When a reader has finished with a thing, such as a cell, a paragraph,
// a style or a shape, it calls residue on that thing's elements and adds the result to the thing's Format:
//
//	format := Properties{"align": pPr.At("jc").Get("val")}
//	format = format.with(r.residue(docxNoise(), related, pPr))   // adds such as "<pPr/framePr w>": "2880"
//
// The residue then moves with its holder, and is inherited with a style like any other property.
// Each call takes its elements, so that a later call on an ancestor leaves them out. The order is
// therefore from the inside out: runs, then their paragraph, then the part (partResidue), and last the
// whole package (rest), which sweeps up whatever nobody has claimed.
//
// Three things need a reader's care:
//   - Asking for a value consumes it. A reader that keeps less than the value says, such as "cropped"
//     for a crop, must use Peek, so that the value is residue as well.
//   - Going through Children or "*" consumes nothing. A child that says all by its name, such as <tab/>, needs Know.
//   - Take drops an element unseen. It is for what counts in another way, such as the styles that nothing uses.
//
// What differs between two right saves is listed in a table of noise, with a reason for each row. See noise.go.

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

const (
	// maxResidueValue is the length past which a digest stands for a value.
	maxResidueValue = 200
	// maxDescribedBytes is the size past which an unread part counts by its bytes, even if it is XML.
	maxDescribedBytes = 2 << 20
	// nothing describes a part that is noise or has nothing in it, and so equals no part at all.
	nothing = "nothing"
)

// residue gives what is left of the elements, and takes them. It may be asked again for the same element.
// related resolves the attributes that refer to other parts, and may be nil. The result is nil if nothing is left.
func (r *reading) residue(table *noise, related relations, elements ...*markup.Element) Properties {
	w := residueWalk{reading: r, noise: table, related: related}
	for _, e := range elements {
		if e != nil && !e.Take().IsConsumed() {
			w.element(e, "", table.nameOf(e), table.nameOf(e))
		}
	}
	return w.found
}

type residueWalk struct {
	*reading
	noise   *noise
	related relations
	found   Properties
	count   int
}

func (w *residueWalk) add(path, attribute, value string) {
	w.spend(1)
	w.count++
	if w.found == nil {
		w.found = Properties{}
	}
	name := "<" + words(path, attribute) + ">"
	w.spendBytes(uint64(len(name)))
	w.found[name] = shortened(words(w.found[name], value))
}

// shortened makes a value fit on a line of a Format, where an empty one would be left out.
func shortened(value string) string {
	if len(value) > maxResidueValue {
		return strings.ToValidUTF8(oneLine(value[:maxResidueValue/4]), "") + "… " + digest([]byte(value))
	} else if value == "" || strings.Contains(value, "\n") {
		return strconv.Quote(value)
	}
	return value
}

// element adds what is left at or below an element. It reports whether the element's presence is accounted for.
func (w *residueWalk) element(e *markup.Element, parent, name, path string) (isAccounted bool) {
	w.spendBytes(uint64(len(path)))
	before := w.count
	isAccounted = e.IsTouched()
	for attribute, value := range e.UnreadAttributes() {
		if name != e.Name() && attribute == w.noise.keys[e.Name()] {
			continue
		} else if value = plainValue(value); w.noise.covers(parent, name, attribute, value) {
			// A switch such as <b val="0"/> that is at its default says nothing by being there.
			isAccounted = isAccounted || attribute == "val"
		} else {
			w.add(path, attribute, w.resolved(attribute, value))
		}
	}
	if text := e.UnreadText(); text != "" && w.noise.covers(parent, name, textOfElement, plainValue(text)) {
		isAccounted = true
	} else if text != "" {
		w.add(path, "", text)
	}
	// Children are numbered only among those that leave something, so that it does not matter what lies between them.
	var numbers map[string]int
	for _, child := range e.Children() {
		childName := w.noise.nameOf(child)
		if child.IsTaken() {
			isAccounted = true
			continue
		} else if w.noise.coversElement(name, childName) {
			continue
		}
		childPath, count := path+"/"+childName, w.count
		if number := numbers[childName]; number > 0 {
			childPath += "[" + strconv.Itoa(number+1) + "]"
		}
		if w.element(child, name, childName, childPath) {
			isAccounted = isAccounted || isTouchedWithin(child)
		} else if !w.noise.isNothingIfEmpty(name, childName) {
			w.add(childPath, "", "present")
		}
		if w.count > count {
			if numbers == nil {
				numbers = map[string]int{}
			}
			numbers[childName]++
		}
	}
	return isAccounted || w.count > before
}

func isTouchedWithin(e *markup.Element) bool {
	return e.IsTouched() || slices.ContainsFunc(e.Children(), isTouchedWithin)
}

// resolved puts what an attribute refers to in the place of the id or the name, which applications make up.
func (w *residueWalk) resolved(attribute, value string) string {
	if strings.HasPrefix(attribute, "r:") || attribute == "relid" {
		if found := w.related.find(value); found.archive != nil {
			return found.archive.describeTarget(w.noise, found)
		}
	} else if name := strings.TrimPrefix(value, "./"); attribute == "href" && w.archive != nil && w.archive.members[name] != nil {
		return w.archive.describe(w.noise, name)
	}
	return value
}

// plainValue spells a truth value as 1 or 0, a length in points, and a fraction without zeros at its end.
func plainValue(value string) string {
	switch value {
	case "true", "on":
		return "1"
	case "false", "off":
		return "0"
	}
	digits := strings.TrimRight(value, "cimnpt")
	if digits == "" || strings.Trim(digits, "-.0123456789") != "" {
		return value
	}
	number, err := strconv.ParseFloat(digits, 64)
	if unit := value[len(digits):]; err == nil && len(unit) == 2 && length("1"+unit) > 0 {
		return strconv.FormatFloat(number*length("1"+unit), 'f', 1, 64) + "pt"
	} else if err == nil && unit == "" && strings.Contains(digits, ".") {
		return strconv.FormatFloat(number, 'g', 12, 64)
	}
	return value
}

// partResidue gives what is left of a part that a reader has parsed, and the unread parts that it refers to.
func (a *archive) partResidue(table *noise, part string) Properties {
	related := a.relationsOf(part)
	found := gathered{}
	found.addAll(a.residue(table, related, a.opened[part]))
	for _, r := range related {
		if table.parts[r.kind] && !a.isOpened(r.target) {
			a.descriptions[r.target] = nothing
		} else if !r.element.IsTaken() && !a.isOpened(r.target) {
			r.element.Take()
			found.add(partProperty(r.kind), a.describe(table, r.target))
		}
	}
	return found.properties()
}

func partProperty(kind string) string { return "<" + withoutEquals(kind) + " part>" }

func withoutEquals(name string) string { return strings.ReplaceAll(oneLine(name), "=", " ") }

// rest is the last child of an office document. It holds all in the package that nothing else has accounted for.
func (a *archive) rest(table *noise) *Node {
	found := gathered{}
	isReached := map[string]bool{"": true}
	var reach func(part string, isNoise bool)
	reach = func(part string, isNoise bool) {
		if !isNoise && !a.opened[part].IsTaken() && a.descriptions[part] == "" {
			found.addAll(a.partResidue(table, part))
		}
		isReached[relationsPart(part)] = true
		for _, r := range a.relationsOf(part) {
			if a.members[r.target] == nil || isReached[r.target] {
				continue
			}
			isReached[r.target] = true
			isNoise := table.parts[r.kind] || !a.isOpened(r.target) && (isNoise || a.descriptions[r.target] == nothing)
			if !isNoise && !a.isOpened(r.target) {
				found.add(partProperty(r.kind), a.describe(table, r.target))
			}
			reach(r.target, isNoise)
		}
	}
	reach("", false)
	if a.hasBrokenRelations {
		found.add("<relationships>", "some are malformed, missing, or share an id")
	}
	hasRelations := a.members[relationsPart("")] != nil
	for _, name := range slices.Sorted(maps.Keys(a.members)) {
		switch {
		case isReached[name] || strings.HasSuffix(name, "/") || table.coversMember(name) || a.descriptions[name] != "":
		case !a.isOpened(name) && hasRelations:
			found.add(partProperty("unrelated"), a.describe(table, name))
		case !a.isOpened(name):
			// OpenDocument has no relationships, and finds its members by their names.
			found.add(partProperty(name), a.describe(table, name))
		case !a.opened[name].IsTaken():
			found.addAll(a.residue(table, nil, a.opened[name]))
		}
	}
	return &Node{Kind: "part", Name: "other", Format: found.properties().Pack()}
}

func (a *archive) describeTarget(table *noise, r relation) string {
	if table.parts[r.kind] {
		return r.kind
	}
	return a.describe(table, r.target)
}

// describe stands for a whole member, with all that it refers to. For what is no member, such as a link, it is the name.
func (a *archive) describe(table *noise, name string) string {
	if a.members[name] == nil {
		return shortened(name)
	} else if a.descriptions[name] != "" {
		return a.descriptions[name]
	}
	a.spend(1)
	if a.depth++; a.depth > MaxDepth {
		fail("its parts are nested deeper than %w of %d levels", errLimit, MaxDepth)
	}
	// Parts may refer to each other in a circle, which ends at this value.
	a.descriptions[name] = "itself"
	content, related := a.content(name), a.relationsOf(name)
	found := gathered{}
	if root := a.wellFormed(content); root != nil {
		found.addAll(a.residue(table, related, root))
	} else {
		found.add("bytes", digest([]byte(content)))
	}
	for _, r := range related {
		if !r.element.IsTaken() && !table.parts[r.kind] {
			found.add(partProperty(r.kind), a.describe(table, r.target))
		}
	}
	a.depth--
	a.descriptions[name] = nothing
	if len(found) > 0 {
		a.descriptions[name] = shortened(oneLine(found.properties().Pack()))
	}
	return a.descriptions[name]
}

// wellFormed is nil for what is not XML, or too large to be worth parsing.
func (a *archive) wellFormed(content string) *markup.Element {
	if len(content) > maxDescribedBytes {
		return nil
	}
	root, err := markup.Parse(content, markup.Options{MaxElements: a.limits.elements, MaxDepth: MaxDepth, Qualifier: qualifier})
	if err != nil {
		return nil
	}
	return root
}

// gathered collects residue from things that are in no order, such as parts.
type gathered map[string][]string

func (g gathered) add(name, value string) {
	if value != nothing {
		g[name] = append(g[name], value)
	}
}

func (g gathered) addAll(properties Properties) {
	for name, value := range properties {
		g.add(name, value)
	}
}

func (g gathered) properties() Properties {
	all := Properties{}
	for name, values := range g {
		slices.Sort(values)
		all[name] = shortened(strings.Join(values, ", "))
	}
	return all
}
