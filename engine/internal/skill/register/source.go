package register

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill"
)

// Source is a folder to register: one skill, or a set of them side by side.
type Source struct {
	IsSet bool

	skills     *skill.Set
	repository string
}

// Load reads and checks a folder.
func Load(ctx context.Context, folder string, findings *finding.List) (*Source, error) {
	children, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("%s is not a folder; build the skill, and name the folder that holds its %s", folder, skill.MainFile)
	}
	hasMain := func(parts ...string) bool {
		_, err := os.Lstat(filepath.Join(folder, filepath.Join(parts...), skill.MainFile))
		return err == nil
	}
	// This comes before the walk, which could take long in a folder that was named by mistake.
	source := &Source{IsSet: !hasMain(), skills: new(skill.Set)}
	if source.IsSet && !slices.ContainsFunc(children, func(child os.DirEntry) bool { return hasMain(child.Name()) }) {
		return nil, fmt.Errorf("there is no %s in %s, nor in a folder directly below; name the folder of a skill or of a set", skill.MainFile, folder)
	}
	if source.IsSet {
		source.skills, err = loadSet(folder, hasMain, findings)
	} else {
		var loaded *skill.Skill
		if loaded, err = loadSkill(folder, findings); err == nil {
			err = source.skills.Add(loaded, folder)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	source.repository = repositoryOf(ctx, folder)
	return source, nil
}

func loadSet(folder string, hasMain func(...string) bool, findings *finding.List) (*skill.Set, error) {
	var strays []string
	files, err := tree.ReadFolderExcept(folder, func(path string, _ bool) bool {
		stray := filepath.Dir(path) == "." && !hasMain(path) && !skill.IsLitter(path)
		if stray {
			strays = append(strays, path)
		}
		return stray || skill.IsLitter(path)
	})
	if err != nil {
		return nil, err
	}
	if slices.Sort(strays); len(strays) > 0 {
		findings.Add(finding.SkillSetStrayFile, "these are no skills, and are left out: %s; a skill_set also finds skills that lie deeper", text.List(strays))
	}
	set, err := skill.LoadSet(files, nil, findings)
	if err == nil {
		set.CheckListing(findings)
	}
	return set, err
}

// loadSkill gives a skill the folder of the name in its front matter, so that all hosts call
// it the same. It keeps its own folder's name only if there is no such name that can serve.
func loadSkill(folder string, findings *finding.List) (*skill.Skill, error) {
	files, err := tree.ReadFolderExcept(folder, func(path string, _ bool) bool { return skill.IsLitter(path) })
	if err != nil {
		return nil, err
	}
	var options skill.Options
	if draft, err := skill.Load(files, options, new(finding.List)); err != nil {
		return nil, err
	} else if skill.CheckFolderName(draft.Name) != nil {
		absolute, _ := filepath.Abs(folder)
		options.Folder = filepath.Base(absolute)
		if err := skill.CheckFolderName(options.Folder); err != nil {
			return nil, err
		}
	}
	return skill.Load(files, options, findings)
}
