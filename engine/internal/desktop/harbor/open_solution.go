package harbor

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// WithSolution calls use with the seed of a dataset's task, and with the home that its oracle makes of that.
func WithSolution(graded *grader.Task, use func(seed, solution *match.Home) error) error {
	folder := filepath.Join(filepath.Dir(filepath.Dir(graded.Script)), "solution")
	var stored change
	data, err := os.ReadFile(filepath.Join(folder, "change.json"))
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		return fmt.Errorf("the solution in %s cannot be read: %w; build the dataset again", folder, err)
	}
	solution := task.Solution{Deleted: stored.Deleted, Folders: stored.Folders, Dconf: stored.Dconf}
	for path, name := range stored.Files {
		solution.Files = append(solution.Files, tree.Entry{Path: path, Source: tree.File(filepath.Join(folder, name)), Origin: name})
	}
	made := task.ModesAndLinks{Modes: map[string]fs.FileMode{}, Links: stored.Links}
	for path, mode := range stored.Modes {
		if made.Modes[path], err = snapshot.ParseMode(path, mode); err != nil {
			return err
		}
	}
	return WithSeed(graded.Script, graded.Env, func(start snapshot.Home) error {
		seed := &match.Home{Home: start}
		end, err := oracleHome(seed, solution, made)
		if err != nil {
			return err
		}
		return use(seed, end)
	})
}
