// Package finding names the warnings of a build, and the refusals that a user may
// overrule.
//
// A Kind is one such problem. Its name is printed with it, never changes, and is
// what `allow` and --allow take. The kinds are defined in this package, in one
// file for each product, and docs/findings.md is generated from them.
//
// A List collects what one target or command finds, under the user's Policy. Code
// that finds a problem adds it and goes on. Whoever made the list then shows its
// Warnings, also after a failure, and fails with its Err.
package finding

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Kind is a problem that has a name.
type Kind struct {
	Name    string
	Meaning string // One or two sentences of Markdown, for the manual.
	Refuses bool   // The finding is an error unless it is allowed.
}

var kinds = map[string]*Kind{}

func warning(name, meaning string) *Kind { return define(&Kind{Name: name, Meaning: meaning}) }

func refusal(name, meaning string) *Kind {
	return define(&Kind{Name: name, Meaning: meaning, Refuses: true})
}

func define(kind *Kind) *Kind {
	if kinds[kind.Name] != nil {
		panic("two findings are named " + kind.Name)
	}
	kinds[kind.Name] = kind
	return kind
}

// Kinds lists every kind, by name.
func Kinds() []*Kind {
	return slices.SortedFunc(maps.Values(kinds), func(a, b *Kind) int { return strings.Compare(a.Name, b.Name) })
}

// Policy is what a user has said about findings, in attributes or flags.
type Policy struct {
	Allow         []string `json:"allow"`
	FailOnWarning bool     `json:"fail_on_warning"`
}

func (p Policy) check() error {
	for _, name := range p.Allow {
		if kinds[name] == nil {
			return fmt.Errorf("cannot allow %q, as no finding has that name; use the name in brackets at the end of a message (docs/findings.md lists them)", name)
		}
	}
	return nil
}
