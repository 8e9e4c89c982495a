package pages

import (
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/review/changes"
)

// The most that a page shows of a home. It says how many more there are.
const (
	maxTreeEntries = 300
	maxShownFiles  = 20
	maxChanges     = 200
)

// comparison is two homes side by side.
type comparison struct {
	Sides       [2]string
	Tree        []treeEntry
	MoreEntries int
	Files       []fileView
	MoreFiles   int
}

type treeEntry struct {
	Name, Mark string
	Depth      int
}

// fileView is one file of both homes. It has whichever of the forms suit its content.
type fileView struct {
	Name, Format, Note string
	Sides              [2]string

	Grids       []grid
	Passages    []passage
	Pictures    []picturePair
	Changes     []changes.Change
	MoreChanges int
}

func (s *site) compare(first, second *match.Home, names []string, sides [2]string) (*comparison, error) {
	c := &comparison{Sides: sides, MoreFiles: max(len(names)-maxShownFiles, 0)}
	c.Tree = treeOf(first, second, names)
	c.MoreEntries = max(len(c.Tree)-maxTreeEntries, 0)
	c.Tree = c.Tree[:len(c.Tree)-c.MoreEntries]
	for _, name := range names[:len(names)-c.MoreFiles] {
		if !first.Has(name) && !second.Has(name) {
			continue
		}
		view := fileView{Name: name, Sides: sides}
		if err := s.fill(&view, first, second); err != nil {
			return nil, err
		}
		c.Files = append(c.Files, view)
	}
	return c, nil
}

// treeOf lists the user's files, and those of the application's own that differ. In a large home it keeps only what differs.
func treeOf(first, second *match.Home, differing []string) (entries []treeEntry) {
	marks := map[string]string{}
	for _, folder := range slices.Concat(first.Folders, second.Folders) {
		holds := func(home *match.Home) bool {
			return slices.Contains(home.Folders, folder) || home.Files.HasFolder(folder)
		}
		if len(first.Folders)+len(second.Folders) <= maxTreeEntries && isDocument(folder) {
			marks[folder+"/"] = markOf(holds(first), holds(second), false)
		}
	}
	if unchanged := slices.DeleteFunc(second.Files.Paths(), match.IsHidden); len(unchanged) <= maxTreeEntries/2 {
		for _, name := range unchanged {
			marks[name] = ""
		}
	}
	for _, name := range differing {
		if _, isFolder := marks[name+"/"]; !isFolder {
			marks[name] = markOf(first.Has(name), second.Has(name), true)
		}
	}
	var names []string
	for name := range marks {
		for folder := path.Dir(strings.TrimSuffix(name, "/")); folder != "." && folder != "/"; folder = path.Dir(folder) {
			names = append(names, folder+"/")
		}
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		parent := strings.LastIndexByte(strings.TrimSuffix(name, "/"), '/') + 1
		entries = append(entries, treeEntry{Name: name[parent:], Mark: marks[name], Depth: strings.Count(name[:parent], "/")})
	}
	return entries
}

func markOf(isInFirst, isInSecond, differs bool) string {
	switch {
	case !isInFirst:
		return "added"
	case !isInSecond:
		return "removed"
	case differs:
		return "changed"
	}
	return ""
}

func (s *site) fill(view *fileView, first, second *match.Home) (err error) {
	var roots [2]*document.Node
	for i, home := range []*match.Home{first, second} {
		if !home.Has(view.Name) {
			view.Note += view.Sides[i] + " does not have it. "
			continue
		}
		format, root, err := home.Document(view.Name, roots[0])
		if roots[i] = root; root != nil {
			view.Format = format
		} else if err != nil {
			view.Note += view.Sides[i] + " is not shown, as " + err.Error() + ". "
		} else {
			view.Note += view.Sides[i] + " has no format that can be read, so only its bytes count. "
		}
	}
	if roots[0] == nil && roots[1] == nil {
		return nil
	}
	pair := changes.Of(roots[0], roots[1])
	view.Grids, view.Passages = gridsOf(pair), passagesOf(pair)
	if view.Pictures, err = s.picturesOf(view.Name, first, second); err != nil {
		return err
	}
	all := pair.List()
	if view.Changes = all[:min(len(all), maxChanges)]; len(all) == 0 {
		view.Note += "It is the same in meaning."
	}
	view.MoreChanges = len(all) - len(view.Changes)
	view.Note = text.Mend(strings.TrimSpace(view.Note))
	return nil
}
