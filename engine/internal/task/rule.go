package task

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/dconf"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Spec is DesktopTaskInfo.spec of rules/private/desktop_task.bzl.
type Spec struct {
	Label           string            `json:"label"`
	Name            string            `json:"name"`
	Prompt          string            `json:"prompt"`
	Checks          []string          `json:"checks"`
	Deletes         []string          `json:"deletes"`
	EndCheckpoint   string            `json:"end_checkpoint"`
	StartCheckpoint string            `json:"start_checkpoint"`
	NearCheckpoints []string          `json:"near_checkpoints"`
	Infeasible      bool              `json:"infeasible"`
	Strict          bool              `json:"strict"`
	Volatile        []string          `json:"volatile"`
	Folders         []string          `json:"folders"`
	Dconf           map[string]string `json:"dconf"`
	Modes           map[string]string `json:"modes"`
	Links           map[string]string `json:"links"`
	Metadata        map[string]string `json:"metadata"`
	Parameters      map[string]string `json:"parameters"`
	Command         []string          `json:"command"`
	AgentTimeout    int               `json:"agent_timeout"`
	IsSet           bool              `json:"is_set"` // A desktop_task_set has only this, the label, the name and the policy.
	Scripts         []string          `json:"scripts"`
	Policy          finding.Policy    `json:"policy"`
}

// FromRules reads desktop_task and desktop_task_set targets, whose file sets are in request.
func FromRules(specs []Spec, request *action.Request) []*Task {
	var tasks []*Task
	for _, spec := range specs {
		if spec.IsSet {
			tasks = append(tasks, fromSet(spec, request)...)
			continue
		}
		t := &Task{
			Label: spec.Label, Policy: spec.Policy, Deletes: spec.Deletes, Folders: spec.Folders, Dconf: spec.Dconf, Infeasible: spec.Infeasible, Strict: spec.Strict, Volatile: spec.Volatile,
			EndCheckpoint: spec.EndCheckpoint, StartCheckpoint: spec.StartCheckpoint, NearCheckpoints: spec.NearCheckpoints, Metadata: spec.Metadata,
			Command: spec.Command, AgentTimeout: spec.AgentTimeout,
		}
		t.fault = t.fill(spec, request)
		tasks = append(tasks, t)
	}
	return tasks
}

func (t *Task) fill(spec Spec, request *action.Request) (err error) {
	set := func(role string) *action.FileSet { return request.Set(role + " of " + spec.Label) }
	if t.Solution, err = planOrNil(set("solution")); err != nil {
		return err
	}
	if t.NearMisses, err = planOrNil(set("near")); err != nil {
		return err
	}
	if t.Cases, err = planOrNil(set("cases")); err != nil {
		return err
	}
	if t.Home, err = planOrNil(set("home")); err != nil {
		return err
	}
	if t.ModesAndLinks, err = parseModesAndLinks(spec.Modes, spec.Links); err != nil {
		return err
	}
	var table *tree.Entry
	for _, input := range set("variants").Inputs {
		table = &tree.Entry{Source: input.Source(), Origin: input.Name}
	}
	if err := cmp.Or(t.checkDconf(), t.makeFamily(spec.Parameters, table)); err != nil {
		return err
	}
	t.Scripts = map[string]string{}
	for i, label := range spec.Scripts {
		if t.Scripts[label], err = readScript(set(fmt.Sprintf("script %d", i))); err != nil {
			return fmt.Errorf("check.python(%q): %w", label, err)
		}
	}
	if src := set("src").Inputs; len(src) > 0 {
		t.File = src[0].Name
		return t.read(src[0].Source())
	}
	checks := make([]map[string]any, len(spec.Checks))
	for i, encoded := range spec.Checks {
		// Unlike a prompt, a check keeps the line ends in its values.
		if err := text.ParseJSON([]byte(encoded), &checks[i]); err != nil {
			return fmt.Errorf("member %d of `checks` is %q; make it with one of the `check.*` functions", i+1, encoded)
		}
	}
	return t.define(spec.Name, spec.Prompt, checks)
}

func (t *Task) checkDconf() error {
	for _, key := range slices.Sorted(maps.Keys(t.Dconf)) {
		if err := cmp.Or(dconf.CheckKey(key), dconf.CheckValue(t.Dconf[key])); err != nil {
			return fmt.Errorf("`dconf`, at %q: %w", key, err)
		}
	}
	return nil
}

func readScript(set *action.FileSet) (string, error) {
	if len(set.Inputs) != 1 {
		return "", fmt.Errorf("it names %d files; name one", len(set.Inputs))
	}
	return readScriptFile(set.Inputs[0].Source())
}

func readText(file tree.Source) (string, error) {
	data, err := file.Read(maxFileSize)
	if err == nil {
		data, err = text.Decode(data)
	}
	return text.Newlines(string(data)), err
}

func readScriptFile(file tree.Source) (string, error) {
	source, err := readText(file)
	if err == nil && !strings.Contains("\n"+source, "\ndef check(") {
		err = errors.New("the file has no function `check`; write `def check(home):`, and return a verdict and a reason")
	}
	return source, err
}

func planOrNil(set *action.FileSet) (*tree.Plan, error) {
	if len(set.Inputs) == 0 {
		return nil, nil
	}
	return set.PlanHome()
}

// blame names the task's target and file in an error.
func (t *Task) blame(err error) error {
	if err != nil && t.part != "" {
		err = fmt.Errorf("%s: %w", t.part, err)
	}
	if err != nil && t.File != "" {
		err = fmt.Errorf("%s: %w", t.File, err)
	}
	return action.Blame(t.Label, err)
}
