package plugin

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

// folder is a plugin's files. A plan takes no path twice, so edits are kept beside it.
type folder struct {
	files    *tree.Plan
	replaced map[string]tree.Source
}

func (f *folder) hasFile(file string) bool {
	_, found := f.files.Get(file)
	return found
}

func (f *folder) has(name string) bool {
	name = path.Clean(name)
	return name == "." || f.hasFile(name) || f.files.HasFolder(name)
}

// below lists the files within a folder, or the one file of that name.
func (f *folder) below(name string) (files []string) {
	for _, file := range f.files.Paths() {
		if name == "." || tree.Within(file, name) {
			files = append(files, file)
		}
	}
	return files
}

func (f *folder) isExecutable(file string) bool {
	entry, _ := f.files.Get(file)
	head, _ := unpack.Head(entry.Source, 4) // Writing the plugin reports a file that cannot be read.
	return disk.LooksExecutable(head)
}

// readObject returns nil for a file that is absent. The file ships as it was read, without the
// byte order mark that a host would trip over.
func (f *folder) readObject(file string) (object, error) {
	entry, found := f.files.Get(file)
	if !found {
		return nil, nil
	}
	var value any
	content, err := skill.ReadText(entry.Source)
	if err == nil {
		err = text.ParseJSON([]byte(content), &value)
	}
	if err == nil && objectOf(value) == nil {
		err = errors.New("it must be one JSON object")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; no host can load it until that is mended", file, err)
	}
	if _, edited := f.replaced[file]; !edited {
		f.replaced[file] = tree.Text(content)
	}
	return objectOf(value), nil
}

// remove takes out files that turn out not to ship.
func (f *folder) remove(unwanted []string) error {
	kept := new(tree.Plan)
	for _, entry := range f.files.Entries() {
		if slices.Contains(unwanted, entry.Path) {
			continue
		}
		if err := kept.Add(entry.Path, entry.Source, entry.Origin); err != nil {
			return err
		}
	}
	f.files = kept
	return nil
}

// overlaid is the files with their edits, with those of top laid over them.
func (f *folder) overlaid(top *tree.Plan) (*tree.Plan, error) {
	sources := map[string]tree.Source{}
	for _, entry := range f.files.Entries() {
		sources[entry.Path] = entry.Source
	}
	maps.Copy(sources, f.replaced)
	for _, entry := range top.Entries() {
		sources[entry.Path] = entry.Source
	}
	files := tree.NewPlan(len(sources))
	for file, source := range inOrder(sources) {
		if err := files.Add(file, source, file); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func jsonFiles(documents map[string]object) (*tree.Plan, error) {
	files := new(tree.Plan)
	for file, document := range documents {
		encoded, err := text.JSON(document)
		if err == nil {
			err = files.Add(file, tree.Bytes(encoded), "the engine")
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
