package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// learnFrom frees what differs in the same work done again, such as an id or a time, at that place alone.
func (p *place) learnFrom(repeat *document.Node) {
	if document.Identical(p.Node, repeat) {
		return
	}
	if !sameContent(p.Node, repeat) && p.Formula+repeat.Formula == "" && p.Type == repeat.Type {
		p.learnValue(repeat.Value)
	}
	own, again := document.Unpack(p.Format), document.Unpack(repeat.Format)
	for _, name := range propertyNames(own, again) {
		if !sameSetting(own[name], again[name]) && !slices.Contains(p.marked().VaryingProperties, name) {
			p.mark().VaryingProperties = append(p.marked().VaryingProperties, name)
		}
	}
	partners := pairChildren(repeat, p.Node)
	strangers := slices.DeleteFunc(unpaired(repeat, partners), func(i int) bool { return repeat.Children[i].Name == "" })
	for i, partner := range partners {
		child := p.children[i]
		if partner < 0 && child.Name != "" && child.marked().New {
			// A new member whose name was made up is the first stranger of its kind.
			if at := slices.IndexFunc(strangers, func(j int) bool { return repeat.Children[j].Kind == child.Kind && child.Kind != document.Cell }); at >= 0 {
				partner = strangers[at]
				strangers = slices.Delete(strangers, at, at+1)
				child.mark().AnyName = true
			}
		}
		if partner >= 0 {
			child.learnFrom(repeat.Children[partner])
		} else if child.marked().New {
			child.mark().Presence = Optional
		}
	}
	for _, i := range strangers {
		if !slices.ContainsFunc(p.children, func(child *place) bool { return child.Name == repeat.Children[i].Name }) {
			stranger := unmarked(repeat.Children[i])
			stranger.mark().Presence = Optional
			p.children = append(p.children, stranger)
		}
	}
}

// word is what is free as a whole if any of it differs. The digits of a time that happened to agree may not the next time.
var word = pattern(`[^\s"'<>()\[\]{},;=]+`)

// learnValue frees the words of a value that differ in the other, and keeps the rest.
func (p *place) learnValue(other string) {
	own, others := word().FindAllStringIndex(p.Value, -1), word().FindAllString(other, -1)
	varying := p.marked().VaryingWords
	for i, at := range own {
		if i >= len(others) || p.Value[at[0]:at[1]] != others[i] {
			varying = append(varying, i)
		}
	}
	slices.Sort(varying)
	p.mark().VaryingWords = slices.Compact(varying)
	// Values of different shapes can only be held to how they start.
	if !slices.Equal(word().Split(p.Value, -1), word().Split(other, -1)) {
		p.marks.VariesToEnd = true
	}
}

// variation matches the values that a place may hold, or is nil if repeats showed no other.
func (p *place) variation() *regexp.Regexp {
	marks := p.marked()
	if marks.VaryingWords == nil && !marks.VariesToEnd {
		return nil
	}
	var source strings.Builder
	rest := 0
	for i, at := range word().FindAllStringIndex(p.Value, -1) {
		if !slices.Contains(marks.VaryingWords, i) {
			continue
		}
		source.WriteString(regexp.QuoteMeta(p.Value[rest:at[0]]))
		if marks.VariesToEnd {
			return compiled(`\A` + source.String())
		}
		source.WriteString(word().String())
		rest = at[1]
	}
	source.WriteString(regexp.QuoteMeta(p.Value[rest:]))
	if !marks.VariesToEnd {
		source.WriteString(`\z`)
	}
	return compiled(`\A` + source.String())
}

func (m *marks) varies() bool { return m.VaryingWords != nil || m.VariesToEnd }

// varying lists the addresses that repeats have freed.
func (p *place) varying() (addresses []string) {
	p.walkTouched(nil, false, func(child *place, at *address, _ bool) {
		if child.marked().varies() || child.marked().AnyName {
			addresses = append(addresses, at.String())
		}
		for _, name := range child.marked().VaryingProperties {
			addresses = append(addresses, document.Below(at.String(), name))
		}
	})
	return addresses
}
