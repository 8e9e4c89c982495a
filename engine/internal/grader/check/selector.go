package check

import (
	"slices"
	"strings"
)

const maxSteps = 3

// selector picks the members of an array that meet all its conditions.
type selector []condition

type condition struct {
	mark       byte // 0, '@' or '>'
	key, value string
	steps      []string // of a '>' key
}

func bracketed(s string) bool { return len(s) >= 2 && s[0] == '[' && s[len(s)-1] == ']' }

func parseSelector(s string) (selector, bool) {
	if !bracketed(s) {
		return nil, false
	}
	var conditions selector
	for written := range strings.SplitSeq(s[1:len(s)-1], "][") {
		var c condition
		if written != "" && (written[0] == '@' || written[0] == '>') {
			c.mark, written = written[0], written[1:]
		}
		var found bool
		if c.key, c.value, found = strings.Cut(written, "="); !found || c.key == "" {
			return nil, false
		}
		if c.mark == '>' {
			if c.steps = strings.Split(c.key, "/"); len(c.steps) > maxSteps || slices.Contains(c.steps, "") {
				return nil, false
			}
		}
		conditions = append(conditions, c)
	}
	return conditions, true
}

// pick returns the positions of the members that meet the conditions. xml says
// that they are the children of an element.
func (s selector) pick(members []any, xml bool) []int {
	var picked []int
	for i, member := range members {
		if !slices.ContainsFunc(s, func(c condition) bool { return !c.holds(member, xml) }) {
			picked = append(picked, i)
		}
	}
	return picked
}

func (c condition) holds(member any, xml bool) bool {
	return c.offers(member, xml, func(value any) bool { return value == c.value })
}

// offers reports whether accept takes some value that the condition's key reaches in member.
func (c condition) offers(member any, xml bool, accept func(any) bool) bool {
	if _, isObject := member.(map[string]any); !isObject {
		return false
	}
	switch {
	case c.mark == 0:
		return accept(Member[any](member, c.key))
	case c.mark == '@':
		return accept(Member[any](Member[any](member, "attributes"), c.key))
	case !xml:
		for _, step := range c.steps {
			member = Member[any](member, step)
		}
		return accept(member)
	case c.key == "text()":
		return accept(Collapse(WholeText(member)))
	}
	return chainOffers(member, c.steps, accept)
}

func chainOffers(element any, steps []string, accept func(any) bool) bool {
	tag, attribute, byAttribute := steps[0], "", false
	if len(steps) == 1 {
		tag, attribute, byAttribute = strings.Cut(tag, "@")
	}
	return slices.ContainsFunc(Member[[]any](element, "children"), func(child any) bool {
		switch {
		case Member[any](child, "name") != tag:
			return false
		case len(steps) > 1:
			return chainOffers(child, steps[1:], accept)
		case byAttribute:
			return accept(Member[any](Member[any](child, "attributes"), attribute))
		}
		return accept(Collapse(WholeText(child)))
	})
}
