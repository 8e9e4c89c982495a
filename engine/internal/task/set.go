package task

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// The files of a task's folder.
const (
	promptFile   = "prompt.md"
	settingsFile = "task.json"
	variantsFile = "variants.csv"
)

const setLayout = "each folder directly below `strip_prefix` is a task, with prompt.md and solution/, and perhaps home/, cases/ and task.json"

// settings is task.json. Its keys are the attributes of desktop_task that are no files.
type settings struct {
	Checks       []map[string]any  `json:"checks"`
	Volatile     []string          `json:"volatile"`
	Strict       bool              `json:"strict"`
	Infeasible   bool              `json:"infeasible"`
	Deletes      []string          `json:"deletes"`
	Folders      []string          `json:"folders"`
	Dconf        map[string]string `json:"dconf"`
	Modes        map[string]string `json:"modes"`
	Links        map[string]string `json:"links"`
	Command      []string          `json:"command"`
	AgentTimeout int               `json:"agent_timeout"`
	Metadata     map[string]any    `json:"metadata"`
	Parameters   map[string]any    `json:"parameters"`
}

// fromSet reads a desktop_task_set. A fault of one task waits in it for the proof, so that all are reported together.
func fromSet(spec Spec, request *action.Request) []*Task {
	files, err := request.Set("tasks of " + spec.Label).PlanHome()
	findings, policyErr := request.Findings.For(spec.Label, spec.Policy)
	if err := cmp.Or(err, policyErr); err != nil {
		return []*Task{{Label: spec.Label, fault: err}}
	}
	folders := map[string]*tree.Plan{}
	var strays []string
	for _, file := range files.Entries() {
		name, below, isInFolder := strings.Cut(file.Path, "/")
		if !isInFolder {
			strays = append(strays, file.Origin)
			continue
		}
		folders[name] = cmp.Or(folders[name], new(tree.Plan))
		_ = folders[name].Add(below, file.Source, file.Origin) // These come from one plan, so they cannot clash.
	}
	if len(folders) == 0 {
		return []*Task{{Label: spec.Label, fault: errors.New("`srcs` has no task; " + setLayout)}}
	}
	var tasks []*Task
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		t := &Task{Label: spec.Label, Policy: spec.Policy, Name: name, part: name, set: spec.Name}
		unread, err := t.readFolder(folders[name])
		if t.fault = err; err == nil {
			strays = append(strays, unread...)
		}
		tasks = append(tasks, t)
	}
	// The Finder leaves these in every folder that it shows.
	if strays = slices.DeleteFunc(strays, func(file string) bool { return path.Base(file) == ".DS_Store" }); len(strays) > 0 {
		findings.Add(finding.StrayInTaskSet, "No task reads %s: %s.", text.List(strays), setLayout)
	}
	return tasks
}

// readFolder also lists the files that mean nothing there.
func (t *Task) readFolder(files *tree.Plan) (unread []string, err error) {
	if err := portable.CheckName(t.Name); err != nil {
		return nil, fmt.Errorf("%w; rename the folder", err)
	}
	written, hasPrompt := files.Get(promptFile)
	if !hasPrompt {
		return nil, fmt.Errorf("it has no %s, but %s; %s", promptFile, text.List(files.Paths()), setLayout)
	}
	prompt, err := readText(written.Source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", written.Origin, err)
	}
	checks, err := t.readSettings(files)
	if err != nil {
		return nil, err
	}
	plans := map[string]**tree.Plan{"solution": &t.Solution, "home": &t.Home, "cases": &t.Cases}
	for _, file := range files.Entries() {
		top, below, _ := strings.Cut(file.Path, "/")
		_, isScript := t.Scripts[file.Path]
		if plan := plans[top]; plan != nil && below != "" {
			*plan = cmp.Or(*plan, new(tree.Plan))
			_ = (*plan).Add(below, file.Source, file.Origin) // These come from one plan, so they cannot clash.
		} else if !isScript && !slices.Contains([]string{promptFile, settingsFile, variantsFile}, file.Path) {
			unread = append(unread, file.Origin)
		}
	}
	if err := t.define(t.Name, prompt, checks); err != nil {
		return nil, err
	}
	if !t.hasSolution() && !t.isQuestion() && !t.has(check.Python) {
		return nil, fmt.Errorf("it has no file in solution/, but %s; %s", text.List(files.Paths()), setLayout)
	}
	return unread, nil
}

func (t *Task) readSettings(files *tree.Plan) (checks []map[string]any, err error) {
	var s settings
	if file, has := files.Get(settingsFile); has {
		data, err := file.Source.Read(maxFileSize)
		if err == nil {
			err = text.ParseJSON(data, &s)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w; it is an object with attributes of desktop_task, such as `checks`, `deletes` and `metadata`", file.Origin, err)
		}
	}
	t.Volatile, t.Strict, t.Infeasible = s.Volatile, s.Strict, s.Infeasible
	t.Deletes, t.Folders, t.Dconf = s.Deletes, s.Folders, s.Dconf
	t.Command, t.AgentTimeout = s.Command, s.AgentTimeout
	if t.ModesAndLinks, err = parseModesAndLinks(s.Modes, s.Links); err != nil {
		return nil, err
	}
	if t.Metadata, err = asTexts("metadata", s.Metadata); err != nil {
		return nil, err
	}
	saved, err := asTexts("parameters", s.Parameters)
	if err != nil {
		return nil, err
	}
	var table *tree.Entry
	if file, has := files.Get(variantsFile); has {
		table = &file
	}
	return s.Checks, cmp.Or(t.checkDconf(), t.makeFamily(saved, table), t.readScripts(files, s.Checks))
}

// readScripts takes the script of a Python check for a path within the task's folder.
func (t *Task) readScripts(files *tree.Plan, checks []map[string]any) (err error) {
	t.Scripts = map[string]string{}
	for _, fields := range checks {
		if name, isNamed := fields["script"].(string); isNamed {
			file, has := files.Get(name)
			if !has {
				return fmt.Errorf("a check has the script %q, which is no file of the task's folder; add it", name)
			} else if t.Scripts[name], err = readScriptFile(file.Source); err != nil {
				return fmt.Errorf("%s: %w", file.Origin, err)
			}
		}
	}
	return nil
}

// asTexts spells out the numbers and truth values that a generator writes, and joins the members of a list by commas.
func asTexts(key string, values map[string]any) (map[string]string, error) {
	texts := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		members, isList := values[name].([]any)
		if !isList {
			members = []any{values[name]}
		}
		var words []string
		for _, member := range members {
			switch member.(type) {
			case nil, []any, map[string]any:
				return nil, fmt.Errorf("%s: %q of `%s` is %s; make it a text, a number or a list of those", settingsFile, name, key, check.Quote(values[name]))
			}
			words = append(words, fmt.Sprint(member))
		}
		texts[name] = strings.Join(words, ", ")
	}
	return texts, nil
}
