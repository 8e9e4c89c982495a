package instructions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
)

// allDomains selects every domain of the library.
const allDomains = "all"

// Snapshot is the text of one selection. server/compose.mjs composes the same.
type Snapshot struct {
	Text        string
	Selection   []string // the domains, sorted
	Unavailable []Unavailable
}

// Unavailable is a selected item that this host or folder does not get.
type Unavailable struct {
	Ref    string `json:"ref"` // the item's path
	Reason string `json:"reason"`
}

// Ref is the content ref: the SHA-256 of the text, in hex.
func (s *Snapshot) Ref() string { return tree.SumOf([]byte(s.Text)).Hex() }

// Compose joins the core items and those of the domains, or of the default
// domains for nil. cwd is absolute and holds no links.
func (l *Library) Compose(domains []string, h agent.Host, cwd string) (*Snapshot, error) {
	if domains == nil {
		domains = l.DefaultDomains
	}
	selection, err := l.selection(domains)
	if err != nil {
		return nil, err
	}
	snapshot := &Snapshot{Selection: selection, Unavailable: []Unavailable{}}
	isSelected := func(domain string) bool { _, found := slices.BinarySearch(selection, domain); return found }
	var texts []string
	for _, item := range l.Items {
		if !item.Core && !slices.ContainsFunc(item.Domains, isSelected) {
			continue
		}
		if reason := item.withheld(h, cwd); reason != "" {
			snapshot.Unavailable = append(snapshot.Unavailable, Unavailable{Ref: item.Path, Reason: reason})
		} else {
			texts = append(texts, item.Text)
		}
	}
	snapshot.Text = strings.Join(texts, "\n")
	return snapshot, nil
}

func (l *Library) selection(domains []string) ([]string, error) {
	for _, domain := range domains {
		if domain != allDomains && !slices.Contains(l.Domains, domain) {
			return nil, fmt.Errorf("there is no domain %q; choose from %s",
				domain, strings.Join(append(slices.Clone(l.Domains), allDomains), ", "))
		}
	}
	if slices.Contains(domains, allDomains) {
		domains = l.Domains
	}
	return sortedSet(domains), nil
}

// sortedSet never returns nil, so that JSON has a list.
func sortedSet[T ~string](values []T) []T {
	set := append([]T{}, values...)
	slices.Sort(set)
	return slices.Compact(set)
}

// withheld says why the item is not delivered here, or "" when it is.
func (s Scope) withheld(h agent.Host, cwd string) string {
	switch {
	case len(s.Hosts) > 0 && !slices.Contains(s.Hosts, h):
		names := make([]string, len(s.Hosts))
		for i, name := range s.Hosts {
			names[i] = string(name)
		}
		return "it is only for " + strings.Join(names, " and ")
	case s.Project == "":
		return ""
	case h == agent.ClaudeDesktop:
		return fmt.Sprintf("it is for the project %q, and Claude Desktop has no working directory", s.Project)
	case !isInProject(cwd, s.Project, s.ProjectMarker):
		return fmt.Sprintf("it is for the project %q, and the working directory is not inside that", s.Project)
	}
	return ""
}
