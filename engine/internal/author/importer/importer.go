// Package importer turns a capture into source that a person can review: plain
// files, and targets in a BUILD file.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/dconf"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
)

// Options is what `capture import` was asked.
type Options struct {
	Capture string // the folder
	Label   string // of the desktop_env
	Dir     string // where the command was typed

	app.CaptureSpec
	PackageURL string
	Prompts    map[string]string // by task
	Dconf      map[string]string // settings that are laid over the recorded ones
	// Overwrite replaces the files and recorded attributes of targets that exist.
	Overwrite bool
	// RulesFrom is a checkout's path or "URL#COMMIT", for a new MODULE.bazel.
	RulesFrom string
}

// Result says what an import did. Paths are from the workspace's top folder.
type Result struct {
	Label     string   `json:"label"`
	Workspace string   `json:"workspace"`
	BuildFile string   `json:"build_file"`
	Written   []string `json:"written"`
	Tasks     []Task   `json:"tasks"`
	Warnings  []string `json:"warnings"`
}

// Task is one imported task.
type Task struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	// Draft is set while the task waits for its prompt, outside the environment.
	Draft bool `json:"draft"`
	// Ignored has a sentence for each thing that the recorded task leaves free.
	Ignored []string `json:"ignored"`
}

// importing is one import. Nothing is written until all of it is planned.
type importing struct {
	Options
	place   place
	capture *capture.Capture
	seed    int // the checkpoint's index
	app     *app.App
	build   *buildfile.File
	writes  []write
	result  Result
}

// Import writes the capture into the workspace at or above Dir, or makes one there.
func Import(ctx context.Context, options Options) (*Result, error) {
	m := &importing{Options: options, result: Result{Written: []string{}, Tasks: []Task{}}}
	m.Findings = cmp.Or(m.Findings, new(finding.List))
	var err error
	if m.place, err = locate(m.Dir, m.Label); err != nil {
		return nil, err
	}
	if m.build, err = buildfile.Read(m.place.root, m.place.pkg); err != nil {
		return nil, err
	}
	m.result.Label, m.result.Workspace, m.result.BuildFile = m.place.label(m.place.name), m.place.root, m.build.Path
	for _, step := range []func(context.Context) error{m.readCapture, m.planWorkspace, m.planTargets, m.heedFindings, m.write} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return &m.result, nil
}

func (m *importing) heedFindings(context.Context) error {
	m.result.Warnings = m.Findings.Warnings()
	return m.Findings.Err()
}

func (m *importing) warn(format string, args ...any) {
	m.Findings.Add(finding.ImportIncomplete, format, args...)
}

func (m *importing) readCapture(ctx context.Context) (err error) {
	if m.capture, err = capture.Open(m.Capture); err != nil {
		return err
	}
	if !m.capture.ScratchHome() && !m.Shareable {
		return errors.New(m.Capture + " was recorded in a real home, and what is imported gets committed and cached; " +
			"see what it holds with `agentpack capture inspect`, then pass --shareable (--exclude leaves files out)")
	}
	m.Shareable, m.Style = true, hint.Flags
	if m.app, err = app.FromCapture(ctx, m.capture, m.CaptureSpec); err != nil {
		return err
	}
	if err := m.setDconf(); err != nil {
		return fmt.Errorf("--dconf: %w", err)
	}
	m.seed = len(m.capture.State.Checkpoints) - len(m.app.Checkpoints)
	var download *apt.URLSpec
	if m.PackageURL != "" {
		download = &apt.URLSpec{URL: m.PackageURL}
	}
	return m.app.Install.Locate(download, hint.Flags)
}

func (m *importing) setDconf() error {
	if m.app.Dconf == nil {
		m.app.Dconf = map[string]string{}
	}
	for _, key := range slices.Sorted(maps.Keys(m.Dconf)) {
		if err := dconf.CheckKey(key); err != nil {
			return err
		}
		if err := dconf.CheckValue(m.Dconf[key]); err != nil {
			return fmt.Errorf(`the value of %q: %w; the shell removes a string's quotes unless you write "KEY='text'"`, key, err)
		}
		m.app.Dconf[key] = m.Dconf[key]
	}
	return nil
}
