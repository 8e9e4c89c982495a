package tryout

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/agentenv"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
)

// testParts has the parts of a test, by the name that roster.startOf gives.
type testParts map[string]*envTest

// loadTests finds every mistake that can be found before the application starts.
func loadTests(options TestOptions) (testParts, error) {
	application, err := app.LoadBundle(options.Bundle)
	if err != nil {
		return nil, err
	}
	listed, err := catalog.Open(options.Bundle)
	if err != nil {
		return nil, err
	}
	entries, err := agentenv.ReadEntries(options.Bundle)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range listed.Names() {
		names = append(names, path.Base(name))
	}
	onSeed := &envTest{TestOptions: options, gallery: &gallery{folder: options.Screenshots}, roster: newRoster(names, entries), verifiers: map[string]*grader.Task{}}
	onSeed.bundle, onSeed.Scripts = application, nil
	parts, r := testParts{"": onSeed}, onSeed.roster
	for _, group := range r.groups() {
		for _, name := range r.chosen(group) {
			if _, err := parts.add(listed, name); err != nil {
				return nil, err
			}
		}
	}
	unscripted := r.groups()
	for _, script := range options.Scripts {
		chosen := r.chosen(script.Task)
		if len(chosen) == 0 {
			return nil, fmt.Errorf("%s is to solve the task %q, but the environment's tasks are %q; use one of those names", filepath.Base(script.File), script.Task, r.groups())
		} else if err := parts.addScript(listed, script.File, chosen); err != nil {
			return nil, err
		}
		unscripted = slices.DeleteFunc(unscripted, func(group string) bool { return group == r.groupOf(chosen[0]) })
	}
	if len(unscripted) > 0 {
		options.Findings.Add(finding.TaskNotScripted, "No script solves %s, so the test does not show that it can be done in the application.", text.List(unscripted))
	}
	if len(parts) > 1 && len(onSeed.verifiers) == 0 {
		delete(parts, "")
	}
	return parts, nil
}

// add puts a task into the part that has its start.
func (p testParts) add(listed *catalog.Catalog, name string) (t *envTest, err error) {
	onSeed := p[""]
	start := onSeed.roster.startOf(name)
	if p[start] == nil {
		t = &envTest{TestOptions: onSeed.TestOptions, gallery: onSeed.gallery, roster: onSeed.roster, verifiers: map[string]*grader.Task{}}
		t.Scripts, p[start] = nil, t
		if t.bundle, err = t.roster.entries[name].Application(t.Bundle); err != nil {
			return nil, err
		}
	}
	p[start].verifiers[name], err = listed.Task(name)
	return p[start], err
}

func (p testParts) addScript(listed *catalog.Catalog, file string, tasks []string) error {
	loaded, err := x11.LoadScript(file)
	if err != nil {
		return err
	}
	for _, name := range tasks {
		t, err := p.add(listed, name)
		if err != nil {
			return err
		}
		t.Scripts = append(t.Scripts, TaskScript{name, file})
		t.loaded = append(t.loaded, loaded)
	}
	return nil
}
