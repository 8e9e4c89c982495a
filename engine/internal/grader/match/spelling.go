package match

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// respelled gives a home's files and folders the names that the plan has for them, where the two differ only in
// whether a letter and its accent are one character. Nobody can see that difference, nor type it on purpose.
func (p *plan) respelled(home *Home) *Home {
	if p.requires("encoding") {
		return home
	}
	spellings, isExpected := map[string]string{}, map[string]bool{}
	note := func(name string) {
		for ; hasAccents(name); name = tree.Parent(name) {
			spellings[norm.NFC.String(name)], isExpected[name] = name, true
		}
	}
	for _, outcome := range p.outcomes {
		for _, file := range outcome.files {
			note(file.name)
		}
		for _, folder := range outcome.folders {
			note(folder.name)
		}
		for _, d := range outcome.demands {
			note(d.name)
		}
	}
	if len(spellings) == 0 {
		return home
	}
	// A name that is there in both spellings stays as it is, so that the second is seen as a stray.
	isTaken := home.folders()
	for _, name := range slices.Concat(home.Files.Paths(), home.Others) {
		isTaken[name] = true
	}
	renames := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(isTaken)) {
		if wanted := spellings[norm.NFC.String(name)]; wanted != "" && !isExpected[name] && !isTaken[wanted] {
			renames[name], isTaken[wanted] = wanted, true
		}
	}
	if len(renames) == 0 {
		return home
	}
	return home.renamed(func(name string) string {
		for start := name; start != ""; start = tree.Parent(start) {
			if wanted, isRenamed := renames[start]; isRenamed {
				return wanted + name[len(start):]
			}
		}
		return name
	})
}

func hasAccents(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool { return r > 127 })
}

func (h *Home) renamed(rename func(string) string) *Home {
	other := &Home{Home: h.Home, Seed: h.Seed, Earlier: h.Earlier}
	other.Files, other.Folders, other.Unknown = new(tree.Plan), nil, map[string]string{}
	for _, entry := range h.Files.Entries() {
		if other.Files.Add(rename(entry.Path), entry.Source, entry.Path) != nil {
			other.Others = append(other.Others, entry.Path)
		}
	}
	for _, name := range h.Folders {
		other.Folders = append(other.Folders, rename(name))
	}
	for _, name := range h.Others {
		other.Others = append(other.Others, rename(name))
	}
	for name, reason := range h.Unknown {
		other.Unknown[rename(name)] = reason
	}
	h.renameModesAndLinks(other, rename)
	return other
}
