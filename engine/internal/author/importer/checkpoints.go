package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// recordedTask is a task by the indexes of its checkpoints.
type recordedTask struct {
	name  string
	end   int
	cases []recordedCase

	ignored []string // The task's draft lists these as ignored.
}

type recordedCase struct {
	role  task.Role
	index int
}

// findTasks makes a task of each checkpoint that was asked for after the seed,
// except for those whose names make them cases of a task.
func (m *importing) findTasks() []*recordedTask {
	checkpoints := m.capture.State.Checkpoints
	var tasks []*recordedTask
	var cases, idle []int
	for index := m.seed + 1; index < len(checkpoints); index++ {
		name := slug(checkpoints[index].Name)
		switch role, _ := task.CaseOf(name, nil); {
		case checkpoints[index].Trigger != "request":
		case name == string(task.Idle):
			idle = []int{index}
		case role == task.Wrong || role != "" && m.namesCheckpoint(name):
			cases = append(cases, index)
		default:
			tasks = append(tasks, &recordedTask{name: freeName(name, tasks), end: index})
		}
	}
	if last := len(checkpoints) - 1; len(tasks) == 0 && last > m.seed {
		tasks = []*recordedTask{{name: capture.UnnamedTask, end: last}}
	}
	var names []string
	for _, recorded := range tasks {
		names = append(names, recorded.name)
		for _, index := range idle {
			recorded.cases = append(recorded.cases, recordedCase{task.Idle, index})
		}
	}
	for _, index := range cases {
		if role, owner := task.CaseOf(slug(checkpoints[index].Name), names); owner == "" {
			// A recorder repeats every checkpoint that may be a task, also one that is then taken as the seed.
			if role != task.Repeat {
				m.warn("the checkpoint %q is left out: it reads as a near miss, but no task has the rest of its name", checkpoints[index].Name)
			}
		} else {
			recorded := tasks[slices.Index(names, owner)]
			recorded.cases = append(recorded.cases, recordedCase{role, index})
		}
	}
	return tasks
}

// namesCheckpoint tells "right-align", a task, from "right-add-milk", a case of the task add-milk.
func (m *importing) namesCheckpoint(name string) bool {
	var others []string
	checkpoints := m.capture.State.Checkpoints[m.seed+1:]
	if task.RoleOf(name) == task.Repeat {
		others, checkpoints = []string{capture.UnnamedTask}, m.capture.State.Checkpoints
	}
	for _, checkpoint := range checkpoints {
		others = append(others, slug(checkpoint.Name))
	}
	_, owner := task.CaseOf(name, others)
	return owner != ""
}

// slug turns what a person typed into a name that a task may have.
func slug(name string) string {
	if portable.CheckName(name) == nil {
		return name
	}
	// NameOf would take dots and slashes for those of a program's name.
	return app.NameOf(strings.NewReplacer(".", " ", "/", " ", "-", " ", "_", " ").Replace(name))
}

func freeName(wanted string, tasks []*recordedTask) string {
	name := wanted
	for n := 2; name == "smoke" || slices.ContainsFunc(tasks, func(other *recordedTask) bool { return other.name == name }); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}

// earlierWork finds another task whose edit was still in place at this one's end.
func (m *importing) earlierWork(recorded *recordedTask, tasks []*recordedTask) *recordedTask {
	for index := m.capture.Parent(recorded.end); index > m.seed; index = m.capture.Parent(index) {
		if at := slices.IndexFunc(tasks, func(other *recordedTask) bool { return other.end == index }); at >= 0 {
			return tasks[at]
		}
	}
	return nil
}
