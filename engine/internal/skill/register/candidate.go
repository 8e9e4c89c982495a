package register

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

// candidate is a generation that is planned, and may or may not be on disk.
type candidate struct {
	Generation
	files  *tree.Plan
	engine tree.Source
}

// plan puts the skills that a skill links to beside it, because a host follows the skill's
// link before it follows "../other".
func (r *Registry) plan(source *Source, loaded *skill.Skill, engine string) (*candidate, error) {
	c := &candidate{files: new(tree.Plan)}
	var listing tree.Listing
	for _, entry := range loaded.Files.Entries() {
		sum, err := c.add(loaded.Folder+"/"+entry.Path, entry)
		if err != nil {
			return nil, err
		}
		listing = append(listing, tree.Item{Path: entry.Path, Sum: sum})
	}
	for _, entry := range source.skills.Needs(loaded) {
		if _, err := c.add(entry.Path, entry); err != nil {
			return nil, err
		}
	}
	c.entry = entry{
		SchemaVersion: entryVersion, Name: loaded.Folder, SkillDigest: listing.Digest().String(),
		SkillsFolder: disk.FollowLinks(r.folder), StateRoot: string(r.state), Repository: source.repository,
	}
	if library, callsEngine := loaded.Files.Get(instructions.LibraryFile); callsEngine {
		if err := c.addEngine(engine, library.Source); err != nil {
			return nil, err
		}
	} else if r.host == agent.ClaudeDesktop {
		return nil, fmt.Errorf("claude-desktop has no skills folder, and %s is not an instructions_skill, whose text its bundle could follow; choose another --host",
			loaded.Folder)
	}
	encoded, err := text.JSON(c.entry)
	if err := errors.Join(err, c.files.Add(entryFile, tree.Bytes(encoded), entryFile)); err != nil {
		return nil, err
	}
	listing, err = tree.Artifact{Folder: c.files}.List()
	c.dir = r.state.Path(generationsFolder, listing.Digest().Hex())
	return c, err
}

func (c *candidate) add(path string, entry tree.Entry) (tree.Sum, error) {
	source, sum, err := freeze(entry.Source, entry.Origin)
	return sum, errors.Join(err, c.files.Add(path, source, entry.Origin))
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

// writeAll stores the generations that are not there yet.
func writeAll(ctx context.Context, candidates []*candidate) error {
	all := map[string]tree.Artifact{}
	for _, c := range candidates {
		missing, err := c.missing()
		if err != nil {
			return err
		}
		maps.Copy(all, missing)
		// A sandbox can be opened only to a folder that exists.
		if c.entry.Engine != "" {
			if err := os.MkdirAll(c.State().Sessions(), 0o700); err != nil {
				return err
			}
		}
	}
	return statedir.Publish(ctx, all)
}
