package agentenv

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/environment"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

func TestTheFilesOfSeveralTasks(t *testing.T) {
	milk, err := check.Parse(map[string]any{"id": "milk", "kind": "file_present", "file": "milk"})
	require.NoError(t, err)
	add := &task.Proved{Name: "add", Prompt: "Add\n```\n# milk", Rubric: grader.Rubric{Checks: []check.Check{milk}}}
	remove := &task.Proved{Name: "remove", Prompt: "Do it in Notes.", Rubric: add.Rubric}
	env := &environment.Environment{App: new(app.App), Name: "notes", Timeouts: app.Timeouts{Agent: 900}}
	b := &bundle{App: new(app.App), name: "notes", env: env, proofs: &task.Proofs{Tasks: []*task.Proved{add, remove}}}
	files := map[string]tree.Source{}
	keep := func(path string, source tree.Source) { files[path] = source }
	require.NoError(t, b.addTasks(keep))
	content := func(path string) string {
		data, _ := files[path].Memory()
		return string(data)
	}
	assert.Len(t, files, 5)
	assert.Equal(t, "tasks = [\"add\", \"remove\"]\n", content("evals/notes.toml"))
	assert.JSONEq(t, `[
		{"id": "env", "type": "deploy_env", "env_id": "notes"},
		{"id": "agent", "type": "deploy_agent", "env_ids": ["notes"]},
		{"id": "skills", "type": "add_skills", "env_ids": ["notes"]},
		{"id": "record", "type": "start_computer_recording", "env_id": "notes", "name": "agent", "depends_on": ["env"]},
		{"id": "task", "type": "prompt_agent", "prompt": "Do it in Notes.", "timeout_seconds": 900, "fail_task_on_error": false, "depends_on": ["skills", "record"]},
		{"id": "check", "type": "env_outcome_verifier", "env_id": "notes", "file_artifact_id": "remove-check", "verifier_id": "remove", "depends_on": ["task"]},
		{"id": "end", "type": "end_computer_recording", "name": "agent", "depends_on": ["task"]}
	]`, content("tasks/remove.json"))
	assert.Contains(t, content("artifacts/add-check/verify.py"), `"id": "milk"`)
	assert.Contains(t, readmeSection(add, true), "````text\nAdd\n```\n# milk\n````\n")

	require.ErrorContains(t, b.addTask(keep, &task.Proved{Name: "smoke"}), `every bundle has a task named "smoke"`)
}
