package harbor

import (
	"context"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/collected"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// refuseFailingOracles finds the tasks for which Harbor's oracle would earn 0.
func (m *member) refuseFailingOracles(ctx context.Context) error {
	seed := &match.Home{Home: m.App.TaskEnv().Seed}
	isTooLong := func(path string) bool { return len(path) > collected.MaxPathBytes }
	if names := slices.Concat(seed.Files.Paths(), seed.Files.Folders()); len(names) > collected.MaxEntries || slices.ContainsFunc(names, isTooLong) {
		m.findings.Add(finding.OracleFails, "The seed of %s cannot be collected for grading, which takes up to %d files and folders, with paths of up to %d bytes. Leave some out.",
			m.label, collected.MaxEntries, collected.MaxPathBytes)
	}
	for _, t := range m.Proofs.Tasks {
		// A solution that is given as files was proved just as the oracle applies it. A recorded
		// one was proved without the edits of earlier tasks, which its files may still hold.
		if t.Report.EndCheckpoint == nil {
			continue
		}
		home, err := oracleHome(seed, t.Solution, t.ModesAndLinks())
		if err != nil {
			return t.Blame(err)
		}
		graded := &grader.Task{Version: grader.Format, Rubric: t.Rubric}
		graded.Checks = slices.DeleteFunc(slices.Clone(t.Checks), func(c check.Check) bool { return c.Kind == check.Python })
		grade, err := graded.Grade(ctx, grader.Attempt{Home: home, Reply: t.RightReply()})
		if err != nil {
			return t.Blame(err)
		}
		if at := slices.IndexFunc(grade.Checks, func(c grader.CheckGrade) bool { return c.Verdict != check.Pass }); at >= 0 {
			m.findings.Add(finding.OracleFails, "The oracle would earn 0 for %s/%s with the recorded files, which may hold an earlier task's work (%s). "+
				"Record with `rewind` between tasks, or give the task a `solution`.", m.Name, t.Name, grade.Checks[at].Sentence())
		}
	}
	return nil
}

// oracleHome is the home as `desktop.py apply` leaves it.
func oracleHome(seed *match.Home, solution task.Solution, made task.ModesAndLinks) (*match.Home, error) {
	isDeleted := func(path string) bool { return tree.WithinAny(path, solution.Deleted) }
	home := snapshot.Home{Files: new(tree.Plan), Dconf: seed.Dconf}
	home.Folders = append(slices.DeleteFunc(slices.Clone(seed.Folders), isDeleted), solution.Folders...)
	if len(solution.Dconf) > 0 {
		home.Dconf = map[string]string{}
		maps.Copy(home.Dconf, seed.Dconf)
		maps.Copy(home.Dconf, solution.Dconf)
	}
	kept := slices.DeleteFunc(seed.Files.Entries(), func(file tree.Entry) bool { return isDeleted(file.Path) })
	for _, file := range slices.Concat(solution.Files, kept) {
		if _, isReplaced := home.Files.Get(file.Path); isReplaced {
			continue
		}
		if err := home.Files.Add(file.Path, file.Source, file.Origin); err != nil {
			return nil, err
		}
	}
	applied := &match.Home{Home: home, Seed: seed}
	applied.Modes, applied.Links = made.Modes, maps.Clone(made.Links)
	for name, target := range seed.Links {
		if !isDeleted(name) {
			applied.AddLink(name, target)
		}
	}
	return applied, nil
}
