package task

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
)

// Built is a task as a bundle holds it.
type Built struct {
	Name, Prompt string
	Checks       []check.Check
}

// Grade is the outcome of a task on one home.
type Grade struct {
	Task   string       `json:"task"`
	Score  int          `json:"score"` // 1 if every check passes, else 0
	Checks []CheckGrade `json:"checks"`
}

// CheckGrade is the outcome of one check.
type CheckGrade struct {
	ID       string        `json:"id"`
	File     string        `json:"file"`
	Verdict  check.Verdict `json:"verdict"`
	Expected string        `json:"expected"`
	Saw      string        `json:"saw"`
}

// Grade decides the checks on the files of a home.
func (b *Built) Grade(files *tree.Plan) Grade {
	home := viewed(snapshot.Home{Files: files})
	grade := Grade{Task: b.Name, Score: 1}
	for _, c := range b.Checks {
		result := c.Decide(home.entry(c.File))
		if result.Verdict != check.Pass {
			grade.Score = 0
		}
		grade.Checks = append(grade.Checks, CheckGrade{c.ID, c.File, result.Verdict, c.Expected(), result.Saw()})
	}
	return grade
}

// Files finds in a home folder what the checks read. As on the computer, a link
// or a folder is no file, and a link at or below an owned path is not entered.
func (b *Built) Files(home string, owned []string) (*tree.Plan, error) {
	if info, err := os.Stat(home); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name the one that stands for the home", home)
	}
	files := new(tree.Plan)
	for _, checked := range filesOf(b.Checks) {
		if !slices.ContainsFunc(owned, func(root string) bool { return reaches(home, root, checked) }) {
			continue
		}
		for _, suffix := range append([]string{""}, snapshot.SidecarSuffixes...) {
			onDisk := filepath.Join(home, filepath.FromSlash(checked+suffix))
			info, err := os.Lstat(onDisk)
			if errors.Is(err, fs.ErrPermission) {
				return nil, err
			}
			if err == nil && info.Mode().IsRegular() {
				if err := files.Add(checked+suffix, tree.File(onDisk), onDisk); err != nil {
					return nil, err
				}
			}
		}
	}
	return files, nil
}

// reaches reports whether a walk from root that enters no link comes to the file's place.
func reaches(home, root, file string) bool {
	for folder := path.Dir(file); folder != "." && tree.Within(folder, root); folder = path.Dir(folder) {
		if info, err := os.Lstat(filepath.Join(home, filepath.FromSlash(folder))); err == nil && !info.IsDir() {
			return false
		}
	}
	return tree.Within(file, root)
}
