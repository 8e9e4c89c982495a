package task

import (
	"fmt"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/change"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/view"
)

// timeline is the seed and the checkpoints after it, which all tasks share.
type timeline struct {
	checkpoints []snapshot.Checkpoint
	seed        *viewedHome
	homes       map[int]*viewedHome
	ends        []int // of all tasks that end at a checkpoint
}

func newTimeline(env snapshot.Env, tasks []*Task) *timeline {
	line := &timeline{checkpoints: env.Checkpoints, seed: viewed(snapshot.Home{Files: env.Seed}), homes: map[int]*viewedHome{}}
	for _, task := range tasks {
		if end, err := line.end(task); err == nil && !task.hasSolution() {
			line.ends = append(line.ends, end)
		}
	}
	return line
}

func (l *timeline) names() []string {
	names := make([]string, len(l.checkpoints))
	for i, checkpoint := range l.checkpoints {
		names[i] = checkpoint.Name
	}
	return names
}

func (l *timeline) find(name string) (int, error) {
	names := l.names()
	index := slices.Index(names, name)
	switch {
	case len(names) == 0:
		return 0, fmt.Errorf("there is no checkpoint %q, since the app is declared and not recorded; give files as `solution` and `near_misses`", name)
	case index < 0:
		return 0, fmt.Errorf("there is no checkpoint %q from the seed on; use one of %q", name, names)
	case slices.Contains(names[index+1:], name):
		return 0, fmt.Errorf("several checkpoints are named %q; use a name that occurs once in %q", name, names)
	}
	return index, nil
}

func (l *timeline) end(task *Task) (int, error) {
	switch {
	case task.EndCheckpoint != "":
		return l.find(task.EndCheckpoint)
	case len(l.checkpoints) == 0:
		return 0, fmt.Errorf("the task %s has no end state to prove its checks on; give the changed files as `solution`", task.Name)
	}
	return len(l.checkpoints) - 1, nil
}

// ancestors lists the checkpoints whose work leads to this one, the latest first.
func (l *timeline) ancestors(index int) []int {
	var line []int
	for index > 0 {
		index = max(index-1-l.checkpoints[index].Rewind, 0)
		line = append(line, index)
	}
	return line
}

// lastEndBefore is where the change that leads to a checkpoint begins. One
// recording may hold several tasks in a row, yet each agent starts from the seed.
func (l *timeline) lastEndBefore(index int) int {
	for _, ancestor := range l.ancestors(index) {
		if slices.Contains(l.ends, ancestor) {
			return ancestor
		}
	}
	return 0
}

// span is where a task's own change starts and ends.
func (l *timeline) span(task *Task) (start, end int, err error) {
	if end, err = l.end(task); err != nil || task.StartCheckpoint == "" {
		return l.lastEndBefore(end), end, err
	}
	if start, err = l.find(task.StartCheckpoint); err == nil && start >= end {
		err = fmt.Errorf("the start checkpoint %q is not before the end, %q; name an earlier one", task.StartCheckpoint, l.checkpoints[end].Name)
	}
	return start, end, err
}

// nearStart is where the change begins that leads to a near miss of a task.
func (l *timeline) nearStart(task *Task, near int) int {
	start, end, err := l.span(task)
	ancestors := l.ancestors(near)
	// A near miss that spoils the finished task includes that task's edit.
	if err == nil && !task.hasSolution() && slices.Contains(ancestors, start) && (task.StartCheckpoint != "" || slices.Contains(ancestors, end)) {
		return start
	}
	return l.lastEndBefore(near)
}

func (l *timeline) home(index int) (*viewedHome, error) {
	if l.homes[index] == nil {
		home, err := l.checkpoints[index].Home()
		if err != nil {
			return nil, err
		}
		l.homes[index] = viewed(home)
	}
	return l.homes[index], nil
}

// between is the seed plus what changed from one checkpoint to a later one.
func (l *timeline) between(start, end int) (state, error) {
	s := state{name: fmt.Sprintf("checkpoint %q", l.checkpoints[end].Name), seed: l.seed}
	from, err := l.home(start)
	if err != nil {
		return s, err
	}
	to, err := l.home(end)
	if err != nil {
		return s, err
	}
	if s.changed, err = to.changedSince(from); err != nil {
		return s, err
	}
	s.files, s.after = to.Files, to.entry
	if start > 0 {
		s.name = fmt.Sprintf("the seed plus the change from checkpoint %q to %q (to include earlier edits, set the start checkpoint)",
			l.checkpoints[start].Name, l.checkpoints[end].Name)
		rebased := map[string]*view.Entry{}
		s.after = func(path string) *view.Entry {
			if _, done := rebased[path]; !done {
				rebased[path] = change.Rebase(l.seed.entry(path), from.entry(path), to.entry(path))
			}
			return rebased[path]
		}
	}
	return s, nil
}
