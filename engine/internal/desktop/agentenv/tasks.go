package agentenv

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/environment"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// step is one step of an agentenv task.
type step struct {
	ID              string   `json:"id"`
	Type            string   `json:"type"`
	EnvID           string   `json:"env_id,omitempty"`
	EnvIDs          []string `json:"env_ids,omitempty"`
	Name            string   `json:"name,omitempty"`
	Prompt          string   `json:"prompt,omitempty"`
	FileArtifactID  string   `json:"file_artifact_id,omitempty"`
	VerifierID      string   `json:"verifier_id,omitempty"`
	TimeoutSeconds  int      `json:"timeout_seconds,omitempty"`
	FailTaskOnError *bool    `json:"fail_task_on_error,omitempty"`
	DependsOn       []string `json:"depends_on,omitempty"`
}

const (
	promptStep      = "prompt_agent"
	artifactSuffix  = "-check"
	smokeTaskName   = "smoke"
	maxTaskFileSize = 8 << 20 // agentenv refuses a larger task file.
)

func stepsPath(name string) string    { return "tasks/" + name + ".json" }
func verifierPath(name string) string { return "artifacts/" + name + artifactSuffix + "/verify.py" }

func steps(env string, t *task.Proved, agentSeconds int) []step {
	return []step{
		{ID: "env", Type: "deploy_env", EnvID: env},
		{ID: "agent", Type: "deploy_agent", EnvIDs: []string{env}},
		{ID: "skills", Type: "add_skills", EnvIDs: []string{env}},
		{ID: "record", Type: "start_computer_recording", EnvID: env, Name: "agent", DependsOn: []string{"env"}},
		// An agent that runs out of time makes this step raise, and what it has done by then is still graded.
		{ID: "task", Type: promptStep, Prompt: t.Prompt, TimeoutSeconds: agentSeconds, FailTaskOnError: new(false), DependsOn: []string{"skills", "record"}},
		{ID: "check", Type: "env_outcome_verifier", EnvID: env, FileArtifactID: t.Name + artifactSuffix, VerifierID: t.Name, DependsOn: []string{"task"}},
		{ID: "end", Type: "end_computer_recording", Name: "agent", DependsOn: []string{"task"}},
	}
}

// addTasks gives add the files of the tasks, with their paths in the bundle.
func (b *bundle) addTasks(add func(string, tree.Source)) error {
	var names []string
	for _, t := range b.proofs.Tasks {
		if err := b.addTask(add, t); err != nil {
			return t.Blame(err)
		}
		if b.runs(t) {
			names = append(names, strconv.Quote(t.Name))
		}
	}
	if names != nil {
		add("evals/"+b.name+".toml", tree.Text("tasks = ["+strings.Join(names, ", ")+"]\n"))
	}
	return nil
}

func (b *bundle) addTask(add func(string, tree.Source), t *task.Proved) error {
	if t.Name == smokeTaskName {
		return fmt.Errorf("every bundle has a task named %q; choose another name", t.Name)
	}
	encoded, err := text.JSON(steps(b.name, t, b.env.AgentSeconds(t)))
	if err != nil {
		return err
	}
	if len(encoded) > maxTaskFileSize {
		return fmt.Errorf("the prompt makes the task file larger than agentenv's limit of %d MiB; shorten it", maxTaskFileSize>>20)
	}
	script, err := b.env.Verifier(t, environment.Shipping{})
	// agentenv would run it from the wrong home or without its services, and so give a wrong reward.
	if b.runs(t) {
		add(stepsPath(t.Name), tree.Bytes(encoded))
	}
	add(verifierPath(t.Name), script)
	return err
}

// readmeSection keeps all of the user's text inside code blocks, where it stays text.
func readmeSection(t *task.Proved, agentenvRuns bool) string {
	report := t.Report
	var checks strings.Builder
	for _, c := range t.Checks {
		checks.WriteString(c.JSON() + "\n")
	}
	proof := "fails on the seed: " + strings.Join(report.FailingOnSeed, ", ") + "\n"
	for _, near := range report.NearMisses {
		proof += "fails on " + near.Name + ": " + strings.Join(near.Failing, ", ") + "\n"
	}
	for _, name := range report.RightCases {
		proof += "passes on " + name + "\n"
	}
	for _, sentence := range report.Ignored {
		proof += sentence + "\n"
	}
	heading, command := "## Task "+t.Name+"\n\n", "agent-env run . --task "
	if t.Family != "" {
		heading += "It is the first variant of the family " + t.Family + ", and stands here for all.\n\n"
	}
	if !agentenvRuns {
		command = "agentpack task try . --task "
	}
	return heading + codeBlock("text", t.Prompt+"\n") +
		"\nIt scores 1 when all of these checks pass, as they do on its solution:\n\n" + codeBlock("json", checks.String()) +
		"\nWhat the build found:\n\n" + codeBlock("text", proof) +
		"\nTo run it from this folder:\n\n" + codeBlock("sh", command+t.Name+"\n")
}

func codeBlock(language, content string) string {
	fence := "```"
	for strings.Contains(content, fence) {
		fence += "`"
	}
	return fence + language + "\n" + content + fence + "\n"
}
