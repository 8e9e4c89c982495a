package harbor

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/collected"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// A task's own start is one archive, which reaches the container's working directory. image/desktop.py
// lays it over the seeded home and removes it.
const (
	startArchive  = "agentpack-start.tar"
	startInImage  = "/home/user/" + startArchive
	startSettings = "start.json"
	startHome     = "home/"

	maxStartSettingsBytes = 64 << 20
)

// startChange is the archive's start.json.
type startChange struct {
	Deleted []string `json:"deleted"`
	Folders []string `json:"folders"`
	Launch  string   `json:"launch"` // Launch is a script for sh.
}

// contextOf is a task's environment/.
func (m *member) contextOf(t *task.Proved) (folder, error) {
	if !t.Start.IsOwn() {
		return m.image.taskContext(), nil
	}
	archive, err := m.startOf(t)
	if err != nil {
		return nil, err
	}
	// Harbor uploads environment/ into a prebuilt image's container only if there is no Dockerfile.
	if m.image.reference != "" {
		return folder{startArchive: archive}, nil
	}
	// As the last step, the copy leaves every other layer to be shared among the tasks.
	context := maps.Clone(m.image.context)
	dockerfile, _ := context["Dockerfile"].Memory()
	context["Dockerfile"] = tree.Text(string(dockerfile) + "COPY " + startArchive + " " + startInImage + "\n")
	context[startArchive] = archive
	return context, nil
}

func (m *member) startOf(t *task.Proved) (tree.Source, error) {
	launch := m.App.Launch
	if len(t.Start.Command) > 0 {
		launch.Command = t.Start.Command
	}
	settings, err := text.JSON(startChange{
		Deleted: append([]string{}, t.Start.Deleted...), Folders: append([]string{}, t.Start.Folders...), Launch: withoutSharedMemory(launch).Script(),
	})
	files := new(tree.Plan)
	err = errors.Join(err, files.Add(startSettings, tree.Bytes(settings), startSettings))
	for _, file := range t.Start.Files {
		err = errors.Join(err, files.Add(startHome+file.Path, file.Source, file.Origin))
	}
	return tarOf(files), err
}

// withStart calls use with the home that the task in a folder starts from.
func withStart(taskFolder string, seed snapshot.Home, use func(snapshot.Home) error) error {
	path := filepath.Join(taskFolder, "environment", startArchive)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return use(seed)
	}
	archive, err := collected.Open(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	var change startChange
	settings, _ := archive.Home.Files.Get(startSettings)
	data, err := settings.Source.Read(maxStartSettingsBytes)
	if err := errors.Join(err, json.Unmarshal(data, &change)); err != nil {
		return &fs.PathError{Op: "read", Path: path, Err: err}
	}
	start := task.Start{Deleted: change.Deleted, Folders: change.Folders}
	for _, file := range archive.Home.Files.Entries() {
		if below, isInHome := strings.CutPrefix(file.Path, startHome); isInHome {
			file.Path = below
			start.Files = append(start.Files, file)
		}
	}
	if seed, err = start.Over(seed); err != nil {
		return err
	}
	return use(seed)
}
