package match

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// AddLink notes a symbolic link that was seen in a real home.
func (h *Home) AddLink(name string, target snapshot.Target) {
	if h.Links == nil {
		h.Links = map[string]snapshot.Target{}
	}
	h.Links[name] = target
}

// SetMode notes the permissions that were seen in a real home.
func (h *Home) SetMode(name string, mode fs.FileMode) {
	if h.Modes == nil {
		h.Modes = map[string]fs.FileMode{}
	}
	h.Modes[name] = mode.Perm()
}

// Mode gives the permissions of a file or folder of the home. Where none were seen
// or declared, they are those that seeding the home, or saving a new file, gives.
func (h *Home) Mode(name string) fs.FileMode {
	if h.seeMode != nil {
		return h.seeMode(name)
	} else if mode, isKnown := h.Modes[name]; isKnown {
		return mode
	} else if h.Seed != nil && h.Seed.has(name) {
		return h.Seed.Mode(name)
	}
	file, isFile := h.Files.Get(name)
	if !isFile {
		return 0o755
	}
	head := make([]byte, len("\x7fELF"))
	if h.Seed == nil {
		// What cannot be read is reported by whoever needs its content.
		if content, err := file.Source.Open(); err == nil {
			_, _ = io.ReadFull(content, head)
			_ = content.Close()
		}
	}
	return snapshot.SeededMode(head)
}

// demand is what an outcome asks of a path besides its content: a link, no link, or a mode.
type demand struct {
	name   string
	target snapshot.Target // target is empty unless there must be a link.
	mode   fs.FileMode     // mode is 0 unless the task names one.

	isChanged bool
}

// namedModes is the modes that a solution asks for. A seed's modes are not demanded.
func (p *planner) namedModes(end *Home) map[string]fs.FileMode {
	if end == p.Seed {
		return nil
	}
	return end.Modes
}

// addDemands adds the links and the modes.
func (p *planner) addDemands(outcome *outcome, end *Home) (changed []string) {
	links := slices.Concat(slices.Collect(maps.Keys(p.Seed.Links)), slices.Collect(maps.Keys(end.Links)))
	modes := p.namedModes(end)
	if len(links)+len(modes) == 0 {
		return nil
	}
	slices.Sort(links)
	before, after := listingOf(p.Seed), listingOf(end)
	outcome.links = map[string]bool{}
	for _, name := range slices.Compact(links) {
		d := demand{name: name, target: end.Links[name], isChanged: p.Seed.Links[name] != end.Links[name]}
		isGraded := p.grades(name) && (d.isChanged || p.isClosed(name))
		if p.OnlyModesAndLinks {
			isGraded = d.isChanged
		}
		// A file or folder that replaces a link is graded as any new one is.
		if isGraded && (d.target != "" || after.kind(name) == "nothing") {
			outcome.links[name] = true
			outcome.demands = append(outcome.demands, d)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(modes)) {
		if p.inScope(name) {
			isChanged := before.kind(name) != after.kind(name) || p.Seed.Mode(name) != modes[name]
			outcome.demands = append(outcome.demands, demand{name: name, mode: modes[name], isChanged: isChanged})
		}
	}
	for _, d := range outcome.demands {
		if d.isChanged {
			changed = append(changed, d.name)
		}
	}
	return changed
}

// yieldToLinks drops what else the outcome says of a link's path, such as that the file which was there must go.
func (o *outcome) yieldToLinks() {
	o.files = slices.DeleteFunc(o.files, func(file *expectedFile) bool { return o.links[file.name] })
	o.folders = slices.DeleteFunc(o.folders, func(folder expectedFolder) bool { return o.links[folder.name] })
}

func (d demand) differences(home listing) []Difference {
	there := home.kind(d.name)
	found := Difference{File: d.name, Expected: "nothing", Saw: there}
	target, isLink := home.Links[d.name]
	if isLink {
		found.Saw = describeLink(target)
	}
	isRight := there == "nothing"
	if d.target != "" {
		found.Expected, isRight = describeLink(d.target), isLink && d.target.LeadsAs(target, d.name)
	} else if d.mode != 0 {
		found.Expected, isRight = describeMode(d.mode), false
		if home.has(d.name) || home.folders[d.name] {
			mode := home.Mode(d.name)
			found.Saw, isRight = describeMode(mode), mode == d.mode
		}
	}
	if isRight {
		return nil
	}
	return []Difference{found}
}

func describeLink(target snapshot.Target) string {
	return fmt.Sprintf("a link to %.200q", string(target))
}

func describeMode(mode fs.FileMode) string { return fmt.Sprintf("the mode %04o", uint32(mode)) }

// keepModes stores the modes that the solutions name, and what those paths have in the seed.
func (p *planner) keepModes(x *Expectation) {
	for i, end := range p.Solutions {
		x.Ends[i].Modes = p.namedModes(end)
		for name := range x.Ends[i].Modes {
			if x.Seed.Modes == nil {
				x.Seed.Modes = map[string]fs.FileMode{}
			}
			x.Seed.Modes[name] = p.Seed.Mode(name)
		}
	}
}

// LinkFolders lists the folders that hold the home's links.
func (h *Home) LinkFolders() (folders []string) {
	for name := range h.Links {
		for folder := tree.Parent(name); folder != ""; folder = tree.Parent(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// renameModesAndLinks gives other, which is this home with other names, the modes and links.
func (h *Home) renameModesAndLinks(other *Home, rename func(string) string) {
	other.Links = nil
	for name, target := range h.Links {
		other.AddLink(rename(name), target)
	}
	oldNames := map[string]string{}
	for _, name := range slices.Concat(h.Files.Paths(), h.Folders) {
		oldNames[rename(name)] = name
	}
	other.seeMode = func(name string) fs.FileMode { return h.Mode(oldNames[name]) }
}
