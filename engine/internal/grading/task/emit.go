package task

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/verifier"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// step is one step of an agentenv task.
type step struct {
	ID             string   `json:"id"`
	Type           string   `json:"type"`
	EnvID          string   `json:"env_id,omitempty"`
	EnvIDs         []string `json:"env_ids,omitempty"`
	Name           string   `json:"name,omitempty"`
	Prompt         string   `json:"prompt,omitempty"`
	FileArtifactID string   `json:"file_artifact_id,omitempty"`
	VerifierID     string   `json:"verifier_id,omitempty"`
	DependsOn      []string `json:"depends_on,omitempty"`
}

const (
	promptStep     = "prompt_agent"
	artifactSuffix = "-check"
)

func stepsPath(task string) string    { return "tasks/" + task + ".json" }
func verifierPath(task string) string { return "artifacts/" + task + artifactSuffix + "/verify.py" }

func steps(env string, t *Task) []step {
	return []step{
		{ID: "env", Type: "deploy_env", EnvID: env},
		{ID: "agent", Type: "deploy_agent", EnvIDs: []string{env}},
		{ID: "skills", Type: "add_skills", EnvIDs: []string{env}},
		{ID: "record", Type: "start_computer_recording", EnvID: env, Name: "agent", DependsOn: []string{"env"}},
		{ID: "task", Type: promptStep, Prompt: t.Prompt, DependsOn: []string{"skills", "record"}},
		{ID: "check", Type: "env_outcome_verifier", EnvID: env, FileArtifactID: t.Name + artifactSuffix, VerifierID: t.Name, DependsOn: []string{"task"}},
		{ID: "end", Type: "end_computer_recording", Name: "agent", DependsOn: []string{"task"}},
	}
}

func (o *Output) add(path string, source tree.Source) {
	o.Files = append(o.Files, tree.Entry{Path: path, Source: source, Origin: "the tasks"})
}

func (o *Output) addTask(env Env, t *Task, report Report) error {
	encoded, err := text.JSON(steps(env.Name, t))
	if err != nil {
		return err
	}
	if len(encoded) > maxFileSize {
		return fmt.Errorf("the prompt makes the task file larger than agentenv's limit of %d MiB; shorten it", maxFileSize>>20)
	}
	script, err := verifier.Script(env.Name, t.Checks)
	if err != nil {
		return err
	}
	o.add(stepsPath(t.Name), tree.Bytes(encoded))
	o.add(verifierPath(t.Name), tree.Bytes(script))
	o.Reports = append(o.Reports, report)
	if o.README != "" {
		o.README += "\n"
	}
	o.README += readmeSection(t, report)
	return nil
}

func (o *Output) addEval(env Env, tasks []*Task) {
	var names []string
	for _, task := range tasks {
		names = append(names, strconv.Quote(task.Name))
	}
	if names != nil {
		o.add("evals/"+env.Name+".toml", tree.Text("tasks = ["+strings.Join(names, ", ")+"]\n"))
	}
}

// readmeSection keeps all of the user's text inside code blocks, where it stays text.
func readmeSection(t *Task, report Report) string {
	var checks strings.Builder
	for _, c := range t.Checks {
		checks.WriteString(c.JSON() + "\n")
	}
	proof := "fails on the seed: " + strings.Join(report.FailingOnSeed, ", ") + "\n"
	for _, near := range report.NearMisses {
		proof += "fails on the near miss " + near.Name + ": " + strings.Join(near.Failing, ", ") + "\n"
	}
	proof += fmt.Sprintf("cheats caught: %d of %d\n", report.CheatsCaught, report.CheatsTried)
	return "## Task " + t.Name + "\n\n" + codeBlock("text", t.Prompt+"\n") +
		"\nIt scores 1 when all of these checks pass, as they do on its solution:\n\n" + codeBlock("json", checks.String()) +
		"\nWhat the build found:\n\n" + codeBlock("text", proof) +
		"\nTo run it from this folder:\n\n" + codeBlock("sh", "agent-env run . --task "+t.Name+"\n")
}

func codeBlock(language, content string) string {
	fence := "```"
	for strings.Contains(content, fence) {
		fence += "`"
	}
	return fence + language + "\n" + content + fence + "\n"
}
