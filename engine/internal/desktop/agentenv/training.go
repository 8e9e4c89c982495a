package agentenv

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// agentenv passes over this folder of a bundle. It has what `task try`, `task grade` and
// desktop_test need to know of families, sets and the tasks' own starts.
const (
	trainingFolder = "training/"
	entriesFile    = trainingFolder + "tasks.json"
)

func startFolder(name string) string { return trainingFolder + name + "/home" }

// Entry is what a bundle says of a task besides its steps and its verifier. A plain task has none.
type Entry struct {
	Name   string            `json:"name"`
	Family string            `json:"family,omitempty"`
	Set    string            `json:"set,omitempty"`
	Values map[string]string `json:"values,omitempty"`

	Prompt       string    `json:"prompt,omitempty"` // Prompt is set for a task that has no steps to hold it.
	AgentTimeout int       `json:"agent_timeout,omitempty"`
	Start        *OwnStart `json:"start,omitempty"`
}

// OwnStart is the start of a task that agentenv cannot run. Its files are in a folder of the task's name.
type OwnStart struct {
	Command []string `json:"command,omitempty"`
	Deleted []string `json:"deleted,omitempty"`
	Folders []string `json:"folders,omitempty"`
}

func (b *bundle) addTraining(add func(string, tree.Source)) error {
	var entries []Entry
	for _, t := range b.proofs.Tasks {
		entry := Entry{Name: t.Name, Family: t.Family, Set: t.Set, Values: t.Report.Values, AgentTimeout: t.Start.AgentTimeout}
		if t.Start.IsOwn() {
			entry.Start = &OwnStart{t.Start.Command, t.Start.Deleted, t.Start.Folders}
		}
		if !b.runs(t) {
			entry.Prompt = t.Prompt
		}
		for _, file := range t.Start.Files {
			add(startFolder(t.Name)+"/"+file.Path, file.Source)
		}
		if entry.Family != "" || entry.Set != "" || entry.AgentTimeout != 0 || !b.runs(t) {
			entries = append(entries, entry)
		}
	}
	if entries == nil {
		return nil
	}
	encoded, err := text.JSON(entries)
	add(entriesFile, tree.Bytes(encoded))
	return err
}

// uncarried says, once for each target, what agentenv has no place for.
func (b *bundle) uncarried() (limitations []string) {
	var groups []string
	leftOut := map[string][]*task.Proved{}
	for _, t := range b.proofs.Tasks {
		if group := cmp.Or(t.Set, t.Family, t.Name); t.Start.IsOwn() {
			if leftOut[group] == nil {
				groups = append(groups, group)
			}
			leftOut[group] = append(leftOut[group], t)
		}
	}
	for _, group := range groups {
		var names []string
		for _, t := range leftOut[group] {
			names = append(names, t.Name)
		}
		first, cause := leftOut[group][0], "a `command`"
		if len(first.Start.Files) > 0 {
			cause = "~/" + first.Start.Files[0].Path
		} else if len(first.Start.Command) == 0 {
			cause = "other files or folders"
		}
		sentence := fmt.Sprintf("agentenv starts every task from the application's seed, so tasks/ and evals/ leave out those with a start of their own (such as %s): %s. "+
			"A harbor_dataset runs them.", cause, text.List(names))
		first.TargetFindings().Add(finding.NotForAgentenv, "%s", sentence)
		limitations = append(limitations, sentence)
	}
	if slices.ContainsFunc(b.proofs.Tasks, func(t *task.Proved) bool { return len(t.Metadata) > 0 }) {
		limitations = append(limitations, "An agentenv task has no metadata, so that is only in the build's report.")
	}
	return limitations
}

// ReadEntries lists the entries of the bundle in a folder, in the order of its tasks.
func ReadEntries(bundle string) (entries []Entry, err error) {
	file := filepath.Join(bundle, entriesFile)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil {
		err = text.ParseJSON(data, &entries)
	}
	for _, entry := range entries {
		for _, path := range entry.paths() {
			err = cmp.Or(err, tree.CheckPath(path))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; build the bundle again", file, err)
	}
	return entries, nil
}

func (e Entry) paths() []string {
	if e.Start == nil {
		return nil
	}
	return append([]string{e.Name}, e.Start.Folders...)
}

// EntryOf is the entry of a task, or that of the first variant of a family. A plain task's has only the name.
func EntryOf(bundle, name string) (Entry, error) {
	entries, err := ReadEntries(bundle)
	at := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name || e.Family == name && name != "" })
	if at < 0 {
		return Entry{Name: name}, err
	}
	return entries[at], nil
}

// Application is that of the bundle in a folder, as this task starts it.
func (e Entry) Application(bundle string) (*app.Bundle, error) {
	application, err := app.LoadBundle(bundle)
	if err != nil || e.Start == nil {
		return application, err
	}
	start := task.Start{Deleted: e.Start.Deleted, Folders: e.Start.Folders}
	folder := filepath.Join(bundle, startFolder(e.Name))
	if _, err := os.Stat(folder); err == nil {
		files, err := tree.ReadFolder(folder)
		if err != nil {
			return nil, err
		}
		start.Files = files.Entries()
	}
	home, err := start.Over(application.Home(application.Seed))
	application.Seed, application.Folders, application.Links = home.Files, home.Folders, home.Links
	maps.DeleteFunc(application.Modes, func(path, _ string) bool { return tree.WithinAny(path, start.Deleted) })
	if e.Start.Command != nil {
		application.Command = e.Start.Command
	}
	return application, err
}
