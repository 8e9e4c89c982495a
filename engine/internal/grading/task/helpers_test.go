package task

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// files maps paths below the home to content.
type files map[string]string

func (f files) plan() *tree.Plan {
	plan := new(tree.Plan)
	for path, content := range f {
		if err := plan.Add(path, tree.Text(content), "src/"+path); err != nil {
			panic(err)
		}
	}
	return plan
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func envOf(seed files) snapshot.Env {
	return snapshot.Env{Name: "notes", Title: "Notes", Owned: []string{"D", ".config/notes"}, Seed: seed.plan(), Identity: []string{"/home/ada"}}
}

// newTask reads checks, which are the members of a JSON array.
func newTask(t testing.TB, name, checks string, solution files) *Task {
	t.Helper()
	var fields []map[string]any
	require.NoError(t, text.ParseJSON([]byte("["+checks+"]"), &fields))
	task := &Task{Label: "//:" + name}
	if solution != nil {
		task.Solution = solution.plan()
	}
	require.NoError(t, task.define(name, "Do it in Notes.", fields))
	return task
}

// drafted is the strict task that a draft of this change makes.
func drafted(t require.TestingT, seed, solution files) (*Task, *Draft) {
	task := &Task{Name: "change", Prompt: "Do it in Notes.", Solution: solution.plan(), Strict: true}
	draft, err := DraftTask(envOf(seed), task, nil)
	require.NoError(t, err)
	task.Checks = draft.All()
	return task, draft
}

func (t *Task) scoreOn(home files) int { return (&Built{Checks: t.Checks}).Grade(home.plan()).Score }
