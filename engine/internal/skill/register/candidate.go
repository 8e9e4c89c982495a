package register

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// candidate is a generation that is planned, and may or may not be on disk.
type candidate struct {
	Generation
	files  *tree.Plan
	engine tree.Source
}

func loadSkill(folder string, findings *finding.List) (*skill.Skill, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; build the skill, and name the folder that holds its %s", folder, skill.MainFile)
	}
	// This comes before the walk, which could take long in a folder that was named by mistake.
	if _, err := os.Lstat(filepath.Join(folder, skill.MainFile)); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s in %s; name the folder that holds it", skill.MainFile, folder)
	}
	files, err := tree.ReadFolderExcept(folder, func(path string, _ bool) bool { return skill.IsLitter(path) })
	if err != nil {
		return nil, err
	}
	loaded, err := skill.Load(files, false, findings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	return loaded, nil
}

func (r *Registry) plan(loaded *skill.Skill, engine string) (*candidate, error) {
	c := &candidate{files: new(tree.Plan)}
	var listing tree.Listing
	for _, entry := range loaded.Files.Entries() {
		source, sum, err := freeze(entry.Source, entry.Origin)
		if err == nil {
			err = c.files.Add(loaded.Name+"/"+entry.Path, source, entry.Origin)
		}
		if err != nil {
			return nil, err
		}
		listing = append(listing, tree.Item{Path: entry.Path, Sum: sum})
	}
	c.entry = entry{
		SchemaVersion: entryVersion, Name: loaded.Name, SkillDigest: listing.Digest().String(),
		SkillsFolder: resolve(r.folder), StateRoot: string(r.state),
	}
	if library, callsEngine := loaded.Files.Get(instructions.LibraryFile); callsEngine {
		if err := c.addEngine(engine, library.Source); err != nil {
			return nil, err
		}
	}
	encoded, err := text.JSON(c.entry)
	if err := errors.Join(err, c.files.Add(entryFile, tree.Bytes(encoded), entryFile)); err != nil {
		return nil, err
	}
	listing, err = tree.Artifact{Folder: c.files}.List()
	c.dir = r.state.Path(generationsFolder, listing.Digest().Hex())
	return c, err
}

// addEngine names the engine by its digest. The copy is kept outside the
// generation, so that an edit of the instructions costs no second one.
func (c *candidate) addEngine(engine string, library tree.Source) error {
	if _, err := instructions.ParseLibrary(library); err != nil {
		return fmt.Errorf("%s: %w", instructions.LibraryFile, err)
	}
	source, sum, err := freeze(tree.File(engine), engine)
	if err != nil {
		return err
	}
	c.engine, c.entry.Engine = source, sum.Hex()
	return c.files.Add(enginePointer, tree.Text(sum.Hex()+"\n"), enginePointer)
}

// freeze hashes a source, and makes later reads fail unless they give those bytes.
// A rebuild during registration could otherwise leave a misnamed generation.
func freeze(source tree.Source, origin string) (tree.Source, tree.Sum, error) {
	sum, err := source.Sum()
	changed := fmt.Errorf("%s changed while it was read; register the skill again", origin)
	return source.Verified(sum, changed).WithSum(sum), sum, err
}

// missing lists by destination what has to be written. Something else in the
// place of the engine or the generation is an error.
func (c *candidate) missing() (map[string]tree.Artifact, error) {
	missing := map[string]tree.Artifact{}
	if sum := c.entry.Engine; sum != "" {
		if err := checkEngine(c.State(), sum); errors.Is(err, fs.ErrNotExist) {
			missing[enginePath(c.State(), sum)] = tree.Artifact{File: c.engine}
		} else if err != nil {
			return nil, err
		}
	}
	if _, err := os.Lstat(c.dir); errors.Is(err, fs.ErrNotExist) {
		missing[c.dir] = tree.Artifact{Folder: c.files}
	} else if _, err := OpenGeneration(c.dir); err != nil {
		return nil, fmt.Errorf("%w and register the skill again", err)
	}
	return missing, nil
}

func (c *candidate) write(ctx context.Context) error {
	missing, err := c.missing()
	if err != nil {
		return err
	}
	for dest, artifact := range missing {
		if err := statedir.Publish(ctx, artifact, dest, false); err != nil {
			return err
		}
	}
	return nil
}
