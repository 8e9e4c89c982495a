package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
)

const (
	nearPrefix = "near-"
	// unnamedTask is the task of a recording in which nobody named a checkpoint.
	unnamedTask = "change"
)

// recordedTask is a task by the indexes of its checkpoints.
type recordedTask struct {
	name string
	end  int
	near []int
}

// findTasks makes a task of each checkpoint that was asked for after the seed,
// except that "near-NAME" and "near-NAME-anything" are near misses of NAME.
func (m *importing) findTasks() []*recordedTask {
	checkpoints := m.capture.State.Checkpoints
	var tasks []*recordedTask
	var near []int
	for index := m.seed + 1; index < len(checkpoints); index++ {
		switch checkpoint := checkpoints[index]; {
		case checkpoint.Trigger != "request":
		case strings.HasPrefix(slug(checkpoint.Name), nearPrefix):
			near = append(near, index)
		default:
			tasks = append(tasks, &recordedTask{name: freeName(slug(checkpoint.Name), tasks), end: index})
		}
	}
	if last := len(checkpoints) - 1; len(tasks) == 0 && last > m.seed {
		tasks = []*recordedTask{{name: unnamedTask, end: last}}
	}
	for _, index := range near {
		var owner *recordedTask
		for _, task := range tasks {
			if strings.HasPrefix(slug(checkpoints[index].Name)+"-", nearPrefix+task.name+"-") && (owner == nil || len(task.name) > len(owner.name)) {
				owner = task
			}
		}
		if owner == nil {
			m.warn("the checkpoint %q is left out: it reads as a near miss, but no task has the rest of its name", checkpoints[index].Name)
		} else {
			owner.near = append(owner.near, index)
		}
	}
	return tasks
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
	for n := 2; name == "smoke" || slices.ContainsFunc(tasks, func(task *recordedTask) bool { return task.name == name }); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}

// earlierWork finds another task whose edit was still in place at this one's end.
func (m *importing) earlierWork(task *recordedTask, tasks []*recordedTask) *recordedTask {
	for index := m.capture.Parent(task.end); index > m.seed; index = m.capture.Parent(index) {
		if at := slices.IndexFunc(tasks, func(other *recordedTask) bool { return other.end == index }); at >= 0 {
			return tasks[at]
		}
	}
	return nil
}
