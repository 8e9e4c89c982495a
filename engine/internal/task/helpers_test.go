package task

import (
	"context"
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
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
	return snapshot.Env{Name: "notes", Title: "Notes", Owned: []string{"D", ".config/notes"}, Seed: snapshot.Home{Files: seed.plan()}, Identity: []string{"/home/ada"}}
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

// prove also returns the warnings, one to a line. A refusal among the findings is an error, as in a build.
func prove(t testing.TB, env snapshot.Env, tasks ...*Task) (*Proofs, string, error) {
	findings := new(finding.List)
	out, err := Prove(t.Context(), env, tasks, findings)
	return out, strings.Join(findings.Warnings(), "\n"), errors.Join(err, findings.Err())
}

// mustProve proves one task, and returns its warnings too.
func mustProve(t testing.TB, env snapshot.Env, task *Task) (*Proved, string) {
	t.Helper()
	out, warnings, err := prove(t, env, task)
	require.NoError(t, err)
	return out.Tasks[0], warnings
}

// scoreOn grades a whole home.
func (p *Proved) scoreOn(home files, folders ...string) int {
	attempt := grader.Attempt{Home: &match.Home{Home: snapshot.Home{Files: home.plan(), Folders: folders}}}
	grade, _ := (&grader.Task{Rubric: p.Rubric}).Grade(context.Background(), attempt)
	return grade.Score
}
