package task

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Start is how a task begins otherwise than its environment does.
type Start struct {
	Files   []tree.Entry // The files are laid over the seed, by their paths below the home.
	Deleted []string     // Deleted holds files and folders of the seed that the task starts without.
	Folders []string     // These folders exist even if they hold no file.
	Command []string     // Command is nil for the application's own.
	// AgentTimeout is in seconds, and is 0 for the environment's.
	AgentTimeout int
}

// IsOwn reports whether the task needs another home or command than the application's.
func (s Start) IsOwn() bool {
	return len(s.Files)+len(s.Deleted)+len(s.Folders)+len(s.Command) > 0
}

// layStart makes the task's own start the seed of this proof.
func (p *proof) layStart() error {
	if p.task.Home == nil || p.end != nil {
		return nil
	}
	change := overlay{name: "the task's start", layout: "`home_strip_prefix` should end at the folder that stands for the home, and the app's `paths` must cover it", files: p.task.Home.Entries()}
	if file, has := p.task.Home.Get(snapshot.DconfDatabase); has {
		return errors.New(file.Origin + " is the desktop's dconf database, and a task cannot start with keys of its own; leave it out of `home`")
	}
	if err := change.takeMarks(p.seed); err != nil {
		return err
	}
	start, err := change.layOver(p.seed, p.env)
	if err != nil {
		return err
	}
	if len(p.task.Modes) > 0 {
		start.seedNewFiles()
	}
	line := *p.timeline
	line.seed = start
	p.seed, p.timeline = start, &line
	return nil
}

// checkRecordedStart refuses a recording that would undo the task's own start, which it never saw.
func (p *proof) checkRecordedStart() error {
	if p.task.Home == nil || p.task.Family != "" || p.report.EndCheckpoint == nil {
		return nil
	}
	for _, file := range p.task.Home.Entries() {
		if slices.Contains(p.end.changed, file.Path) {
			return fmt.Errorf("%s changes ~/%s, and the recording did not start from %s; give the solution as files", p.end.name, file.Path, file.Origin)
		}
	}
	return nil
}

func (p *proof) start() Start {
	start := Start{Command: p.task.Command, AgentTimeout: p.task.AgentTimeout}
	appSeed := p.seed.seed
	if appSeed == nil {
		return start
	}
	change := p.seed.solution(nil)
	start.Files, start.Deleted, start.Folders = change.Files, change.Deleted, change.Folders
	// A folder that has lost its files would be one that the agent seems to have made.
	for _, folder := range slices.Concat(appSeed.Files.Folders(), appSeed.Folders) {
		if !p.seed.holds(folder) && tree.WithinAny(tree.Parent(folder), p.env.Owned) && !slices.Contains(start.Deleted, folder) {
			start.Deleted = append(start.Deleted, folder)
		}
	}
	return start
}

// Over is the home with which the task begins, given the application's.
func (s Start) Over(seed snapshot.Home) (snapshot.Home, error) {
	isDeleted := func(path string) bool { return tree.WithinAny(path, s.Deleted) }
	kept := slices.DeleteFunc(seed.Files.Entries(), func(file tree.Entry) bool { return isDeleted(file.Path) })
	seed.Folders = append(slices.DeleteFunc(slices.Clone(seed.Folders), isDeleted), s.Folders...)
	seed.Links = maps.Clone(seed.Links)
	maps.DeleteFunc(seed.Links, func(name string, _ snapshot.Target) bool { return isDeleted(name) })
	seed.Files = new(tree.Plan)
	for _, file := range slices.Concat(s.Files, kept) {
		if _, isReplaced := seed.Files.Get(file.Path); isReplaced {
			continue
		}
		if err := seed.Files.Add(file.Path, file.Source, file.Origin); err != nil {
			return seed, err
		}
	}
	return seed, nil
}
