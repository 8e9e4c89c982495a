// Package inspect describes a capture: whose files it holds, and how they changed.
package inspect

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/dconf"
	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
	"github.com/agentpack/rules_agentpack/engine/internal/review/diff"
)

// Report is what `capture inspect --json` prints.
type Report struct {
	ID          string       `json:"evidence_id"`
	Package     *string      `json:"package"`
	Command     []string     `json:"command"`
	WindowClass *string      `json:"window_class"`
	Home        string       `json:"home"`
	OwnedPaths  []string     `json:"owned_paths"`
	Checkpoints []Checkpoint `json:"checkpoints"`
	Files       []File       `json:"files"`
	Limitations []string     `json:"limitations"` // of a bundle made with default options
}

// Checkpoint is one moment of the recording.
type Checkpoint struct {
	Name    string `json:"name"`
	Trigger string `json:"trigger"`
	AtMS    int64  `json:"at_ms"`
	// From indexes the checkpoint that changes are measured from: the one
	// before, unless the recording was rewound. It is -1 for the baseline.
	From int  `json:"from"`
	Seed bool `json:"seed"`
}

// File is one recorded file.
type File struct {
	Path     string           `json:"path"`
	HomePath *string          `json:"home_path"` // null outside the home
	Role     capture.Role     `json:"role"`
	Reasons  []capture.Reason `json:"reasons"`
	Seeded   bool             `json:"seeded"`
	Versions []Version        `json:"versions"`
}

// Version is a file at the baseline, or at a checkpoint that changed it.
type Version struct {
	Index       int     `json:"checkpoint_index"`
	Checkpoint  string  `json:"checkpoint"`
	Present     bool    `json:"present"`
	SHA256      *string `json:"sha256"`
	Format      *string `json:"format"`
	Compression string  `json:"compression,omitempty"`
	View        any     `json:"view"`
	ViewError   *string `json:"view_error"`
	// Change is created, deleted, modified or, for the same content, touched. The baseline has none.
	Change  string        `json:"change,omitempty"`
	Changes []diff.Change `json:"changes,omitempty"`
}

// Options chooses what a report holds.
type Options struct {
	Spec  app.CaptureSpec
	Files tree.Patterns // home-relative; none means all
	// AllViews also reads the files that are neither documents nor the application's state.
	AllViews bool
}

// Capture describes a capture.
func Capture(ctx context.Context, c *capture.Capture, options Options) (*Report, error) {
	report := &Report{
		ID: c.ID, Package: c.Application.Package.Name, Command: c.Application.Argv, Home: c.Host.Home,
		OwnedPaths: []string{}, Files: []File{}, Limitations: []string{},
	}
	if match := c.Session.WindowMatch; match != nil {
		report.WindowClass = &match.Class
	}
	if name := options.Spec.SeedCheckpoint; name != "" {
		if _, err := c.CheckpointIndex(name); err != nil {
			return nil, err
		}
	}
	// A capture that cannot be exported is the one most in need of a look.
	state, err := app.StateOf(ctx, c, options.Spec)
	if err != nil {
		state = &app.State{Seed: new(tree.Plan), Limitations: []string{"No bundle can be made: " + err.Error()}}
	}
	report.OwnedPaths = append(report.OwnedPaths, state.Paths...)
	report.Limitations = append(report.Limitations, state.Limitations...)
	seed := len(c.State.Checkpoints) - len(state.Checkpoints)
	for i, checkpoint := range c.State.Checkpoints {
		report.Checkpoints = append(report.Checkpoints, Checkpoint{
			Name: checkpoint.Name, Trigger: checkpoint.Trigger, AtMS: checkpoint.AtMS, From: c.Parent(i), Seed: i == seed,
		})
	}
	for _, recorded := range c.Files() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		_, chosen := options.Files.Match(recorded.HomePath)
		if len(options.Files) > 0 && !chosen {
			continue
		}
		_, seeded := state.Seed.Get(recorded.HomePath)
		h := history{capture: c, path: recorded.Path, entries: map[int]view.Entry{}}
		h.withViews = chosen || options.AllViews || seeded || recorded.Role == capture.Document || recorded.Role == capture.ApplicationState
		report.Files = append(report.Files, File{
			Path: recorded.Path, HomePath: capture.OrNull(recorded.HomePath), Role: recorded.Role,
			Reasons: append([]capture.Reason{}, recorded.Reasons...), Seeded: seeded, Versions: h.versions(),
		})
	}
	if len(options.Files) > 0 && len(report.Files) == 0 {
		return nil, fmt.Errorf("no recorded file matches %q; write a path relative to the home", strings.Join(options.Files, ", "))
	}
	return report, nil
}

// history views one file over time.
type history struct {
	capture   *capture.Capture
	path      string
	withViews bool
	entries   map[int]view.Entry // by checkpoint
}

func (h *history) versions() []Version {
	c := h.capture
	indexes := map[int]bool{}
	for _, version := range c.Versions(h.path) {
		indexes[version.Checkpoint] = true
	}
	// After a rewind, a file can differ from where the work began and yet equal the checkpoint before.
	for i := 1; i < len(c.State.Checkpoints); i++ {
		if c.Parent(i) != i-1 && !sameVersion(c.At(h.path, c.Parent(i)), c.At(h.path, i)) {
			indexes[i] = true
		}
	}
	var versions []Version
	for _, index := range slices.Sorted(maps.Keys(indexes)) {
		state, entry := c.At(h.path, index), h.entry(index)
		version := Version{
			Index: index, Checkpoint: c.State.Checkpoints[index].Name, Present: state.Presence == capture.Present,
			SHA256: capture.OrNull(state.SHA256), Format: capture.OrNull(entry.Format), Compression: entry.Compression,
			View: entry.View, ViewError: capture.OrNull(entry.Error),
		}
		if index > 0 {
			version.Change, version.Changes = h.change(index)
		}
		versions = append(versions, version)
	}
	return versions
}

func sameVersion(a, b capture.Version) bool { return a.Presence == b.Presence && a.SHA256 == b.SHA256 }

func (h *history) change(index int) (string, []diff.Change) {
	from := h.capture.Parent(index)
	was, is := h.capture.At(h.path, from), h.capture.At(h.path, index)
	switch {
	case was.Presence != capture.Present && is.Presence != capture.Present:
		return "", nil
	case was.Presence != capture.Present:
		return "created", nil
	case is.Presence != capture.Present:
		return "deleted", nil
	}
	var changes []diff.Change
	if before, after := h.entry(from), h.entry(index); before.Error == "" && after.Error == "" && before.Format == after.Format {
		changes = diff.Views(before, after)
	}
	switch {
	case len(changes) > 0 || is.SHA256 == "" || !sameVersion(was, is):
		return "modified", changes
	case from != index-1: // the rewind put it back
		return "", nil
	}
	return "touched", nil
}

func (h *history) entry(index int) view.Entry {
	entry, known := h.entries[index]
	if !known {
		entry = h.read(index)
		h.entries[index] = entry
	}
	return entry
}

func (h *history) read(index int) view.Entry {
	c := h.capture
	state := c.At(h.path, index)
	switch {
	case state.Presence != capture.Present:
		return view.Entry{}
	case state.SHA256 == "":
		return view.Entry{Error: "its content was not kept: " + c.WhyUnretained(h.path)}
	case !h.withViews:
		return view.Entry{Error: "not read, since the file is not the application's"}
	}
	sources := map[string]tree.Source{}
	if sniff.Of("", c.Head(state.SHA256)).Format == view.SQLite {
		var err error
		if sources, err = c.Sidecars(h.path, index); err != nil {
			return view.Entry{Format: view.SQLite, Error: err.Error()}
		}
	}
	sources[""] = c.Content(state.SHA256)
	files, name := new(tree.Plan), path.Base(h.path)
	for suffix, source := range sources {
		if err := files.Add(name+suffix, source, h.path); err != nil {
			return view.Entry{Error: err.Error()}
		}
	}
	entry := view.Describe(files, name)
	if entry.Format == view.Dconf && entry.Error == "" {
		h.setOtherGroupsAside(entry.View.(map[string]any), state.SHA256)
	}
	return entry
}

// setOtherGroupsAside leaves only the names of other programs' dconf groups.
func (h *history) setOtherGroupsAside(database map[string]any, digest string) {
	groups, others := database["groups"].(map[string]any), []any{}
	keys, _ := h.capture.ApplicationKeys(digest) // it was read just now
	own := map[string]bool{}
	for key := range keys {
		group, _ := dconf.Split(key)
		own[group] = true
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		if !own[group] {
			delete(groups, group)
			others = append(others, group)
		}
	}
	database["other_groups"] = others
}
