package match

import (
	"io/fs"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Layout is what the task's own solution does besides writing files. Its lists are in no order.
type Layout struct {
	Deleted []string // Deleted holds files and folders.
	Folders []string // These must exist, even if they are empty.
	Graded  []string // Graded holds the files that must be there or may be.

	Modes map[string]fs.FileMode
	Links map[string]snapshot.Target // Links holds the links that the solution makes.
}

// storedOutcome is what checks of format 2 say of one correct home's paths.
type storedOutcome struct {
	Files   map[string]struct{ Presence Presence } `json:"files"`
	Folders map[string]Presence                    `json:"folders"`
}

// Layout says which paths the task's own solution removes and which it has.
func (x *Expectation) Layout() (Layout, error) {
	var layout Layout
	if len(x.Outcomes) > 0 {
		for name, file := range x.Outcomes[0].Files {
			layout.addFile(name, file.Presence)
		}
		for name, presence := range x.Outcomes[0].Folders {
			layout.addFolder(name, presence)
		}
		return layout, nil
	}
	plan, err := x.planned()
	if err != nil {
		return layout, err
	}
	for _, file := range plan.outcomes[0].files {
		layout.addFile(file.name, file.presence)
	}
	for _, folder := range plan.outcomes[0].folders {
		layout.addFolder(folder.name, folder.presence)
	}
	layout.Modes, layout.Links = map[string]fs.FileMode{}, map[string]snapshot.Target{}
	for _, d := range plan.outcomes[0].demands {
		if d.mode != 0 {
			layout.Modes[d.name] = d.mode
		} else if d.target == "" {
			layout.Deleted = append(layout.Deleted, d.name)
		} else if d.isChanged {
			layout.Links[d.name] = d.target
		}
	}
	return layout, nil
}

func (l *Layout) addFile(name string, presence Presence) {
	if presence == Absent {
		l.Deleted = append(l.Deleted, name)
	} else {
		l.Graded = append(l.Graded, name)
	}
}

func (l *Layout) addFolder(name string, presence Presence) {
	switch presence {
	case Required:
		l.Folders = append(l.Folders, name)
	case Absent:
		l.Deleted = append(l.Deleted, name)
	}
}

// SomeUntouchedFile names a file that the task's own solution leaves alone and that must stay, or is empty if there is none.
func (x *Expectation) SomeUntouchedFile() string {
	plan, err := x.planned()
	if err != nil {
		return ""
	}
	for _, file := range plan.outcomes[0].files {
		if !file.isChanged && file.presence == Required && !IsHidden(file.name) {
			return file.name
		}
	}
	return ""
}
