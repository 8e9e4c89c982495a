package register

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

// owned returns the generation that a skill's link leads to, or nil when there
// is nothing at its path. An error means that what is there must not be touched.
func (r *Registry) owned(name string) (*Generation, error) {
	link := r.link(name)
	target, err := os.Readlink(link)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, explainNonLink(link)
	}
	dir, ok := generationOf(target, name)
	if !ok {
		return nil, fmt.Errorf("%s is a link to %s that agentpack did not make, so it is left alone; remove it, or give the skill another name",
			link, target)
	}
	if root := filepath.Dir(filepath.Dir(dir)); disk.FollowLinks(root) != string(r.state) {
		return nil, fmt.Errorf("%s belongs to the state folder %s, so it is left alone; pass that as --state-dir, or remove the link",
			link, root)
	}
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s leads to the generation %s, which is gone; remove the link and register the skill again", link, dir)
	}
	generation, err := OpenGeneration(dir)
	switch {
	case errors.Is(err, statedir.ErrNewer):
		return nil, fmt.Errorf("%s is left alone: %w", link, err)
	case err != nil:
		return nil, fmt.Errorf("%s is left alone: %w, remove the link and register the skill again", link, err)
	case generation.entry.Name != name || disk.FollowLinks(generation.entry.SkillsFolder) != disk.FollowLinks(r.folder):
		return nil, fmt.Errorf("%s leads to a generation that was registered as %s, so it is left alone; remove the link and register the skill again",
			link, filepath.Join(generation.entry.SkillsFolder, generation.entry.Name))
	}
	return generation, nil
}

func explainNonLink(link string) error {
	info, err := os.Lstat(link)
	if err != nil {
		return fmt.Errorf("%w; make %s a folder that you can read", err, filepath.Dir(link))
	}
	kind := "file"
	if info.IsDir() {
		kind = "folder"
	}
	return fmt.Errorf("%s is a %s that agentpack did not make, so it is left alone; move it away, or give the skill another name", link, kind)
}

// generationOf returns the generation in a target of the form that links get.
func generationOf(target, name string) (string, bool) {
	dir := filepath.Dir(target)
	sum, err := tree.ParseSum(filepath.Base(dir))
	root := filepath.Dir(filepath.Dir(dir))
	return dir, err == nil && filepath.IsAbs(target) && target == filepath.Join(root, generationsFolder, sum.Hex(), name)
}
