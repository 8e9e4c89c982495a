package register

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

// The scripts in instructions/skill/ and the MCP server depend on this layout, and
// skills and bundles that were built earlier keep their copies of those.
const (
	generationsFolder = "generations"
	enginesFolder     = "engines"
	entryFile         = "registration.json"
	enginePointer     = "engine.sha256"

	entryVersion = 1
)

// entry is the content of a generation's entryFile: what was registered, and where.
type entry struct {
	SchemaVersion int    `json:"schema_version"`
	Name          string `json:"name"`
	SkillDigest   string `json:"skill_digest"`
	SkillsFolder  string `json:"skills_folder"`
	StateRoot     string `json:"state_root"`
	Engine        string `json:"engine,omitempty"`     // SHA-256, for a skill that calls the engine
	Repository    string `json:"repository,omitempty"` // see repositoryOf
}

// Generation is a registered copy that has been found unchanged. The skill is
// one level down, so that its folder has its name however a host reaches it.
type Generation struct {
	dir   string
	entry entry
}

// SkillDir is the folder that holds SKILL.md.
func (g *Generation) SkillDir() string { return filepath.Join(g.dir, g.entry.Name) }

// State is the state folder that holds the generation.
func (g *Generation) State() statedir.Dir { return statedir.Dir(filepath.Dir(filepath.Dir(g.dir))) }

func enginePath(dir statedir.Dir, sum string) string { return dir.Path(enginesFolder, sum, engineName) }

// OpenGeneration checks that dir is as it was written, and where it was written.
func OpenGeneration(dir string) (*Generation, error) {
	generation := &Generation{dir: dir}
	if err := generation.verify(); errors.Is(err, statedir.ErrNewer) {
		return nil, fmt.Errorf("the generation %s cannot be read: %w", dir, err)
	} else if err != nil {
		return nil, fmt.Errorf("the generation %s has been changed: %w; save your edits in the skill's source, then move that folder away",
			dir, err)
	}
	return generation, nil
}

func (g *Generation) verify() error {
	files, err := readWithoutLinks(g.dir)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(filepath.Join(g.dir, entryFile))
	if err == nil {
		err = statedir.ParseVersioned(data, entryVersion, &g.entry)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", entryFile, err)
	}
	listing, err := tree.Artifact{Folder: files}.List()
	switch {
	case err != nil:
		return err
	case listing.Digest().Hex() != filepath.Base(g.dir):
		return errors.New("its files no longer have the digest that names it")
	case disk.FollowLinks(g.entry.StateRoot) != disk.FollowLinks(string(g.State())):
		return fmt.Errorf("it was written for the state folder %s", g.entry.StateRoot)
	}
	return skill.CheckFolderName(g.entry.Name)
}

// readWithoutLinks lists a generation. Droppings do not count as an edit: running
// a skill's Python scripts, or looking at it in the Finder, leaves some.
func readWithoutLinks(dir string) (*tree.Plan, error) {
	files := new(tree.Plan)
	return files, filepath.WalkDir(dir, func(onDisk string, found fs.DirEntry, err error) error {
		if err != nil || found.IsDir() {
			return err
		}
		path, err := filepath.Rel(dir, onDisk)
		if path = filepath.ToSlash(path); err != nil || skill.IsDropping(path) {
			return err
		}
		if !found.Type().IsRegular() {
			return fmt.Errorf("%s is a link or a special file", onDisk)
		}
		return files.Add(path, tree.File(onDisk), onDisk)
	})
}

// checkEngine returns fs.ErrNotExist for a missing copy of the engine.
func checkEngine(dir statedir.Dir, sum string) error {
	path := enginePath(dir, sum)
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		if actual, err := tree.File(path).Sum(); err != nil || actual.Hex() == sum {
			return err
		}
	}
	return fmt.Errorf("the engine %s has been changed; remove it and register the skill again", path)
}
