package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

func (m *importing) homeAt(index int) (snapshot.Home, error) {
	return m.app.Checkpoints[index-m.seed].Home()
}

func (m *importing) isDocument(file string) bool {
	return !match.IsHidden(file) || slices.Contains(m.app.Documents, file)
}

// draft compares a task's end with the seed, and tries its cases.
func (m *importing) draft(recorded *recordedTask) (*task.Draft, error) {
	env := m.app.TaskEnv()
	env.Checkpoints = []snapshot.Checkpoint{{Home: m.app.Checkpoints[0].Home}}
	// Each added checkpoint starts from the seed, as the imported files will.
	add := func(name string, index int) {
		env.Checkpoints = append(env.Checkpoints, snapshot.Checkpoint{Name: name, Rewind: len(env.Checkpoints) - 1, Home: m.app.Checkpoints[index-m.seed].Home})
	}
	add(recorded.name, recorded.end)
	for _, c := range recorded.cases {
		name := slug(m.capture.State.Checkpoints[c.index].Name)
		for slices.ContainsFunc(env.Checkpoints, func(other snapshot.Checkpoint) bool { return other.Name == name }) {
			name += "-again"
		}
		add(name, c.index)
	}
	// A date in the prompt is not the time of recording.
	return task.DraftTask(env, &task.Task{Name: recorded.name, Prompt: m.Prompts[recorded.name]}, m.isDocument)
}

// planTask returns nil when there is nothing to grade.
func (m *importing) planTask(ctx context.Context, recorded *recordedTask, env *build.Rule) (*build.Rule, error) {
	draft, err := m.draft(recorded)
	if err != nil {
		return nil, err
	}
	if len(draft.Checks) == 0 {
		problem := fmt.Sprintf("no task is drafted for the checkpoint %q: %s", m.capture.State.Checkpoints[recorded.end].Name, strings.Join(draft.Notes, " "))
		if _, asked := m.Prompts[recorded.name]; asked {
			return nil, fmt.Errorf("%s\nRecord again, or leave out its --prompt", problem)
		}
		m.warn("%s", problem)
		return nil, nil
	}
	recorded.ignored = draft.Ignored
	if err := m.dropVaryingKeys(recorded, draft); err != nil {
		return nil, err
	}
	t, err := m.taskFiles(ctx, recorded, draft)
	if err != nil {
		return nil, err
	}
	t.rule, t.name = m.findTask(env, recorded.name, m.place.folder("solutions", recorded.name))
	if t.rule != nil {
		return m.merge(t, env)
	}
	maps.Copy(t.recorded, buildfile.Attributes{"prompt": buildfile.Literal(draft.Prompt), "task_name": buildfile.Optional(recorded.name, t.name)})
	rule, err := m.merge(t, env)
	if err != nil {
		return nil, err
	}
	rule.Call.Before = []build.Comment{{Token: draftMark}}
	for _, note := range draft.Notes {
		m.warn("task %s: %s", recorded.name, note)
	}
	return rule, nil
}

// dropVaryingKeys takes the dconf keys that differ in a repeat out of the task. An imported case holds only files, and could not show that.
func (m *importing) dropVaryingKeys(recorded *recordedTask, draft *task.Draft) error {
	for _, c := range recorded.cases {
		if c.role != task.Repeat {
			continue
		}
		repeat, err := m.homeAt(c.index)
		if err != nil {
			return err
		}
		maps.DeleteFunc(draft.Dconf, func(key, value string) bool { return repeat.Dconf[key] != value })
	}
	return nil
}

// withSidecars lists the files among a draft's changes, and what SQLite keeps beside each.
func withSidecars(changed []string) []string {
	files := slices.Clone(changed)
	for _, name := range changed {
		files = append(files, app.SidecarsOf(name)...)
	}
	return files
}

// taskFiles is the task's target with its solution and cases. What the application
// rewrites besides, such as its window's size, is left out.
func (m *importing) taskFiles(ctx context.Context, recorded *recordedTask, draft *task.Draft) (t target, err error) {
	end, err := m.homeAt(recorded.end)
	if err != nil {
		return t, err
	}
	changed, deleted, err := m.overlay(ctx, end, withSidecars(draft.Changed))
	if err != nil {
		return t, err
	}
	solution, err := store(m.place.folder("solutions", recorded.name), changed)
	if err != nil {
		return t, err
	}
	files, err := m.caseFiles(ctx, recorded, draft)
	if err != nil {
		return t, err
	}
	cases, err := store(m.place.folder("cases", recorded.name), files)
	deleted = append(deleted, draft.RemovedLinks...)
	t = target{kind: "desktop_task", content: solution.content(), recorded: buildfile.Attributes{
		"solution": solution.glob(), "strip_prefix": buildfile.Literal(solution.folder), "files": buildfile.Dict(solution.paths), "deletes": buildfile.List(deleted), "dconf": buildfile.Dict(draft.Dconf),
		"cases": cases.glob(), "cases_strip_prefix": "", "cases_files": buildfile.Dict(cases.paths), "modes": buildfile.Dict(draft.Modes), "links": buildfile.Dict(draft.Links),
	}}
	if cases.glob() != "" {
		t.recorded["cases_strip_prefix"] = buildfile.Literal(cases.folder)
	}
	maps.Copy(t.content, cases.content())
	return t, err
}

// caseFiles has each case's files in a folder named after its role and its checkpoint.
func (m *importing) caseFiles(ctx context.Context, recorded *recordedTask, draft *task.Draft) (*tree.Plan, error) {
	files := new(tree.Plan)
	for _, c := range recorded.cases {
		name := m.capture.State.Checkpoints[c.index].Name
		home, err := m.homeAt(c.index)
		if err != nil {
			return nil, err
		}
		documents := slices.DeleteFunc(slices.Concat(home.Files.Paths(), m.app.Seed.Paths()), func(file string) bool { return !m.isDocument(file) })
		changed, deleted, err := m.overlay(ctx, home, append(withSidecars(draft.Changed), documents...))
		if err != nil {
			return nil, err
		}
		switch isEmpty := changed.Len()+len(deleted) == 0; {
		// A repeat has its task's dconf keys, modes and links, so it needs no file.
		case c.role == task.Repeat && (!isEmpty || len(draft.Dconf)+len(draft.Modes)+len(draft.Links)+len(draft.RemovedLinks) > 0):
		case c.role != task.Idle && len(draft.Dconf) > 0:
			m.warn("the case %q is left out: its task sets dconf keys, and an imported case holds only files; to prove it, build from the capture with desktop_capture", name)
			continue
		case c.role != task.Idle && isEmpty:
			m.warn("the case %q is left out: its files do not differ from the seed's; save before the checkpoint", name)
			continue
		}
		folder := slug(name)
		if rest, isNear := strings.CutPrefix(folder, "near-"); isNear {
			folder = string(task.Wrong) + "-" + rest
		}
		for files.HasFolder(folder) {
			folder += "-again"
		}
		entries := changed.Entries()
		for _, file := range deleted {
			entries = append(entries, tree.Entry{Path: file + task.DeletedMark, Source: tree.Text(""), Origin: file})
		}
		for _, file := range entries {
			if err := files.Add(folder+"/"+file.Path, file.Source, file.Origin); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// overlay is how the graded files of a home differ from the seed's.
func (m *importing) overlay(ctx context.Context, home snapshot.Home, graded []string) (changed *tree.Plan, deleted []string, err error) {
	changed = new(tree.Plan)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(graded))) {
		before, seeded := m.app.Seed.Get(name)
		after, present := home.Files.Get(name)
		if reason, unknown := home.Unknown[name]; unknown {
			return nil, nil, fmt.Errorf("the recording cannot vouch for %s (%s); record again, or --exclude it", name, reason)
		}
		if seeded && !present {
			deleted = append(deleted, name)
		}
		if !present {
			continue
		}
		same := false
		if seeded {
			if same, err = tree.SameContent(before.Source, after.Source); err != nil {
				return nil, nil, err
			}
		}
		if !same {
			if err := changed.Add(name, after.Source, after.Origin); err != nil {
				return nil, nil, err
			}
		}
	}
	findings, unsearched, err := secret.Search(ctx, changed, m.AllowSecrets)
	if len(unsearched) > 0 {
		m.warn("these files could not be searched for secrets: %v", unsearched)
	}
	if err == nil {
		err = secret.Refusal(findings, m.Style.Option("allow_secrets"))
	}
	return changed, deleted, err
}
