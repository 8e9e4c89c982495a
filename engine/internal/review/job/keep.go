package job

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// CaseOf gives the folder that, laid over the seed, makes a home. Of the application's own files it has only
// those that the task grades, so no cache is kept. left lists what a case cannot hold, such as links.
func CaseOf(graded *grader.Task, seed, home *match.Home) (files *tree.Plan, left []string, err error) {
	var own []string
	for _, expectation := range graded.Expectations {
		layout, err := expectation.Layout()
		if err != nil {
			return nil, nil, err
		}
		own = slices.Concat(own, layout.Graded, layout.Deleted)
	}
	isKept := func(name string) bool {
		isChecked := slices.ContainsFunc(graded.Checks, func(c check.Check) bool { return c.Kind == check.Python || c.File != "" && tree.Within(name, c.File) })
		isLog := slices.ContainsFunc(own, func(database string) bool { return name == database+"-wal" })
		return !match.IsHidden(name) || isChecked || isLog || slices.Contains(own, name)
	}
	files = new(tree.Plan)
	for _, name := range slices.DeleteFunc(match.Differing(seed, home), func(name string) bool { return !isKept(name) }) {
		if file, has := home.Files.Get(name); has {
			err = files.Add(name, file.Source, name)
		} else if _, isSeeded := seed.Files.Get(name); isSeeded {
			err = files.Add(name+task.DeletedMark, tree.Text(""), name)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	for _, folder := range home.Folders {
		isNew := !slices.Contains(seed.Folders, folder) && !seed.Files.HasFolder(folder) && !slices.Contains(graded.Owned, folder)
		if isNew && !home.Files.HasFolder(folder) && !match.IsHidden(folder) {
			if err := files.Add(folder+task.FolderMark, tree.Text(""), folder); err != nil {
				return nil, nil, err
			}
		}
	}
	return files, slices.DeleteFunc(slices.Clone(home.Others), match.IsHidden), nil
}
