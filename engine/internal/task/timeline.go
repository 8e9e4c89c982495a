package task

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// timeline is the seed and the checkpoints after it, which all tasks share.
type timeline struct {
	checkpoints []snapshot.Checkpoint
	seed        *state
	homes       map[int]*state
	taskNames   []string
	ends        []int    // of all tasks that end at a checkpoint
	unplaced    []string // These tasks compare with the last checkpoint, as nothing names another.
}

func newTimeline(env snapshot.Env, tasks []*Task) *timeline {
	line := &timeline{checkpoints: env.Checkpoints, seed: stateOf("the seed", env.Seed), homes: map[int]*state{}}
	for _, task := range tasks {
		line.taskNames = append(line.taskNames, task.Name)
		if end, err := line.end(task); err == nil && !task.hasSolution() {
			line.ends = append(line.ends, end)
			if line.endName(task) == "" && task.has(check.MatchesSolution) {
				line.unplaced = append(line.unplaced, task.Name)
			}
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

// endName is empty for a task that ends at the last checkpoint. A task that compares
// with its solution ends at the checkpoint of its own name, since its cases may follow that.
func (l *timeline) endName(task *Task) string {
	if task.EndCheckpoint == "" && task.has(check.MatchesSolution) && slices.Contains(l.names(), task.Name) {
		return task.Name
	}
	return task.EndCheckpoint
}

func (l *timeline) end(task *Task) (int, error) {
	switch name := l.endName(task); {
	case name != "":
		return l.find(name)
	case len(l.checkpoints) == 0:
		return 0, fmt.Errorf("the task %s has no end state to grade by; give the changed files as `solution`", task.Name)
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

// caseStart is where the change begins that leads to a case of a task.
func (l *timeline) caseStart(task *Task, near int) int {
	start, end, err := l.span(task)
	ancestors := l.ancestors(near)
	// A near miss that spoils the finished task includes that task's edit.
	if err == nil && !task.hasSolution() && slices.Contains(ancestors, start) && (task.StartCheckpoint != "" || slices.Contains(ancestors, end)) {
		return start
	}
	return l.lastEndBefore(near)
}

func (l *timeline) home(index int) (*state, error) {
	if l.homes[index] == nil {
		home, err := l.checkpoints[index].Home()
		if err != nil {
			return nil, err
		}
		l.homes[index] = stateOf("", home)
	}
	return l.homes[index], nil
}

// between is the seed plus what changed from one checkpoint to a later one.
func (l *timeline) between(start, end int) (*state, error) {
	from, err := l.home(start)
	if err != nil {
		return nil, err
	}
	to, err := l.home(end)
	if err != nil {
		return nil, err
	}
	changed, err := to.changedSince(from)
	if err != nil {
		return nil, err
	}
	s, err := l.seed.with(fmt.Sprintf("checkpoint %q", l.checkpoints[end].Name), changed, to.Files, l.seed.Folders, to.changedKeys(from))
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(from.Dconf)) {
		if _, isSet := to.Dconf[key]; !isSet {
			s.resetKeys = append(s.resetKeys, key)
		}
	}
	s.addRecorded(from, to)
	s.Unknown = maps.Clone(to.Unknown)
	maps.DeleteFunc(s.Unknown, func(path, _ string) bool { return !slices.Contains(changed, path) })
	if start > 0 {
		s.name = fmt.Sprintf("the seed plus the change from checkpoint %q to %q (to include earlier edits, set the start checkpoint)",
			l.checkpoints[start].Name, l.checkpoints[end].Name)
		s.earlier, s.Earlier = from, from.Home
	}
	return s, nil
}
