package register

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
)

// Collection is the result of Collect.
type Collection struct {
	DryRun      bool     `json:"dry_run"`
	Generations []string `json:"removed_generations"`
	Engines     []string `json:"removed_engines"`
	FreedBytes  int64    `json:"freed_bytes"`
	NeedsAction []string `json:"needs_action,omitempty"`
}

// Collect removes the generations that no link leads to, and then the engines that no generation
// names. It keeps a generation that was edited, or that it cannot read. Receipts stay.
func Collect(ctx context.Context, dir statedir.Dir, dryRun bool) (*Collection, error) {
	result := &Collection{DryRun: dryRun, Generations: []string{}, Engines: []string{}}
	dir = statedir.Dir(disk.FollowLinks(string(dir)))
	if _, err := os.Stat(dir.Path(generationsFolder)); dryRun || errors.Is(err, fs.ErrNotExist) {
		return result, result.collect(dir)
	}
	return result, dir.Locked(ctx, func() error { return result.collect(dir) })
}

func (c *Collection) collect(dir statedir.Dir) error {
	generations, err := digestNamed(dir.Path(generationsFolder))
	if err != nil {
		return err
	}
	neededEngines := map[string]bool{}
	for _, folder := range generations {
		used, err := isLinked(dir, folder)
		if err != nil {
			c.NeedsAction = append(c.NeedsAction, fmt.Sprintf("a generation is kept: %v", err))
		}
		if used || err != nil {
			pointer, _ := os.ReadFile(filepath.Join(folder, enginePointer))
			neededEngines[strings.TrimSpace(string(pointer))] = true
		} else if err := c.remove(folder, &c.Generations); err != nil {
			return err
		}
	}
	engines, err := digestNamed(dir.Path(enginesFolder))
	for _, folder := range engines {
		if !neededEngines[filepath.Base(folder)] {
			err = errors.Join(err, c.remove(folder, &c.Engines))
		}
	}
	return err
}

// digestNamed lists what is in a folder under a name that we would give it.
func digestNamed(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if _, err := tree.ParseSum(entry.Name()); err == nil {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}

// isLinked looks in the skills folder that a generation was registered in, which a variable
// may have chosen at the time, and in those that the hosts read now.
func isLinked(dir statedir.Dir, folder string) (bool, error) {
	generation, err := OpenGeneration(folder)
	if err != nil {
		return false, err
	}
	folders := []string{generation.entry.SkillsFolder}
	for _, h := range Hosts {
		if current, err := skillsFolder(dir, h); err == nil {
			folders = append(folders, current)
		}
	}
	for _, skills := range folders {
		target, err := os.Readlink(filepath.Join(skills, generation.entry.Name))
		if errors.Is(err, fs.ErrPermission) {
			return false, fmt.Errorf("%s may be in use: %w", folder, err)
		}
		if err == nil && disk.FollowLinks(target) == generation.SkillDir() {
			return true, nil
		}
	}
	return false, nil
}

func (c *Collection) remove(folder string, removed *[]string) error {
	*removed = append(*removed, folder)
	_ = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			c.FreedBytes += info.Size()
		}
		return nil
	})
	if c.DryRun {
		return nil
	}
	// Under this name, what an interruption leaves is cleared by the next registration.
	doomed := filepath.Join(filepath.Dir(folder), disk.StagePrefix+filepath.Base(folder))
	if err := errors.Join(os.RemoveAll(doomed), os.Rename(folder, doomed)); err != nil {
		return err
	}
	return os.RemoveAll(doomed)
}
