package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/files/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/grading/task"
	"github.com/agentpack/rules_agentpack/engine/internal/text"
)

// draftMark is the comment above a task that has not joined its environment
// yet. Without it, a task that is not listed was taken out on purpose.
const draftMark = "# Draft: write the prompt, then list this task in the environment or import again."

func (m *importing) planTasks(ctx context.Context, env *build.Rule) error {
	tasks := m.findTasks()
	names := make([]string, len(tasks))
	for i, recorded := range tasks {
		names[i] = recorded.name
	}
	if len(tasks) == 0 {
		m.warn("the recording has no checkpoint after the seed, and so no task")
	}
	for _, name := range slices.Sorted(maps.Keys(m.Prompts)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("--prompt names the task %q, and the recording has the tasks %q; tasks are named after the checkpoints that follow the seed", name, names)
		}
	}
	for _, recorded := range tasks {
		rule, err := m.planTask(ctx, recorded, env)
		if err != nil {
			return fmt.Errorf("task %s: %w", recorded.name, err)
		}
		if rule == nil {
			continue
		}
		if earlier := m.earlierWork(recorded, tasks); earlier != nil && isMarked(rule) {
			m.warn("the task %s was recorded on top of %s, so its checks ask for both edits; say so in its prompt, or record with `rewind` between them",
				recorded.name, earlier.name)
		}
		if prompt, given := m.Prompts[recorded.name]; given {
			update(rule, attributes{"prompt": literal(prompt)})
		}
		if isMarked(rule) && !strings.HasPrefix(strings.TrimSpace(rule.AttrString("prompt")), task.Placeholder) {
			m.enlist(env, rule)
		}
		m.result.Tasks = append(m.result.Tasks, Task{Name: recorded.name, Label: m.place.label(rule.Name()), Draft: isMarked(rule)})
	}
	return nil
}

func isDraftMark(comment build.Comment) bool { return comment.Token == draftMark }

func isMarked(rule *build.Rule) bool { return slices.ContainsFunc(rule.Call.Before, isDraftMark) }

// enlist adds a task to the environment's.
func (m *importing) enlist(env, rule *build.Rule) {
	rule.Call.Before = slices.DeleteFunc(rule.Call.Before, isDraftMark)
	if env.Attr("tasks") == nil {
		env.SetAttr("tasks", &build.ListExpr{})
	}
	listed, isList := env.Attr("tasks").(*build.ListExpr)
	switch {
	case !isList:
		m.warn("`tasks` of %s is not a plain list; see that it has \":%s\"", m.result.Label, rule.Name())
	case !m.lists(env, rule):
		listed.List = append(listed.List, parse(literal(":"+rule.Name())))
	}
}

func (m *importing) lists(env, rule *build.Rule) bool {
	return slices.ContainsFunc(env.AttrStrings("tasks"), func(label string) bool {
		name, local := m.inPackage(label)
		return local && name == rule.Name()
	})
}

// findTask returns the task's target, or else a free name for it: another
// environment of the package may have a task of the same name.
func (m *importing) findTask(env *build.Rule, name, folder string) (*build.Rule, string) {
	for _, rule := range m.build.rules("desktop_task") {
		if rule.AttrString("strip_prefix") == folder || m.lists(env, rule) && (rule.Name() == name || rule.AttrString("task_name") == name) {
			return rule, rule.Name()
		}
	}
	for m.build.RuleNamed(name) != nil {
		name = m.place.name + "_" + name
	}
	return nil, name
}

// planTask returns nil when there is nothing to check.
func (m *importing) planTask(ctx context.Context, recorded *recordedTask, env *build.Rule) (*build.Rule, error) {
	var homes []snapshot.Home // the end, then the near misses
	for _, index := range append([]int{recorded.end}, recorded.near...) {
		home, err := m.app.Checkpoints[index-m.seed].Home()
		if err != nil {
			return nil, err
		}
		homes = append(homes, home)
	}
	draft, err := task.DraftChange(snapshot.Home{Files: m.app.Seed}, homes[0], task.DraftOptions{
		IsDocument: func(file string) bool { return slices.Contains(m.app.Documents, file) },
		Identity:   m.app.Identity.Strings(), NearMisses: homes[1:],
	})
	if err != nil {
		return nil, err
	}
	if len(draft.Checks) == 0 {
		problem := fmt.Sprintf("no task is drafted for the checkpoint %q. %s", m.capture.State.Checkpoints[recorded.end].Name, strings.Join(draft.Notes, " "))
		if _, asked := m.Prompts[recorded.name]; asked {
			return nil, fmt.Errorf("%s Record again and save before the checkpoint, or leave out its --prompt", problem)
		}
		m.warn("%s", problem)
		return nil, nil
	}
	// What the application rewrites besides, such as its settings, would only clutter a review.
	var checked []string
	for _, c := range draft.All() {
		for _, suffix := range append([]string{""}, snapshot.SidecarSuffixes...) {
			checked = append(checked, c.File+suffix)
		}
	}
	t, err := m.taskFiles(ctx, recorded, homes, checked)
	if err != nil {
		return nil, err
	}
	t.rule, t.name = m.findTask(env, recorded.name, m.place.folder("solutions", recorded.name))
	if t.rule != nil {
		return m.merge(t, env)
	}
	maps.Copy(t.recorded, attributes{
		"prompt": literal(draft.Prompt), "checks": draft.ChecksList(), "strict": check.StarlarkValue(draft.Strict), "task_name": optional(recorded.name, t.name),
	})
	m.build.use("check")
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

// taskFiles is the task's target with its solution and near misses.
func (m *importing) taskFiles(ctx context.Context, recorded *recordedTask, homes []snapshot.Home, checked []string) (t target, err error) {
	changed, deleted, err := m.overlay(ctx, homes[0], checked)
	if err != nil {
		return t, err
	}
	solution, err := store(m.place.folder("solutions", recorded.name), changed)
	if err != nil {
		return t, err
	}
	misses, err := m.nearMisses(ctx, recorded.near, homes[1:], checked)
	if err != nil {
		return t, err
	}
	near, err := store(m.place.folder("near-misses", recorded.name), misses)
	t = target{kind: "desktop_task", content: solution.content(), recorded: attributes{
		"solution": solution.glob(), "strip_prefix": literal(solution.folder), "files": dict(solution.paths), "deletes": list(deleted),
		"near_misses": near.glob(), "near_strip_prefix": "", "near_files": dict(near.paths),
	}}
	if near.glob() != "" {
		t.recorded["near_strip_prefix"] = literal(near.folder)
	}
	maps.Copy(t.content, near.content())
	return t, err
}

// nearMisses has each one's files in a folder named after its checkpoint.
func (m *importing) nearMisses(ctx context.Context, indexes []int, homes []snapshot.Home, checked []string) (*tree.Plan, error) {
	misses := new(tree.Plan)
	for i, home := range homes {
		checkpoint := m.capture.State.Checkpoints[indexes[i]]
		changed, deleted, err := m.overlay(ctx, home, checked)
		if err != nil {
			return nil, err
		}
		if len(deleted) > 0 {
			m.warn("the near miss %q is left out: it deletes %s, which files laid over the seed cannot show", checkpoint.Name, text.List(deleted))
			continue
		}
		if changed.Len() == 0 {
			m.warn("the near miss %q is left out: the checked files are as in the seed", checkpoint.Name)
		}
		folder := slug(checkpoint.Name)
		for misses.HasFolder(folder) {
			folder += "-again"
		}
		for _, file := range changed.Entries() {
			if err := misses.Add(folder+"/"+file.Path, file.Source, file.Origin); err != nil {
				return nil, err
			}
		}
	}
	return misses, nil
}

// overlay is how the checked files of a home differ from the seed's.
func (m *importing) overlay(ctx context.Context, home snapshot.Home, checked []string) (changed *tree.Plan, deleted []string, err error) {
	changed = new(tree.Plan)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(checked))) {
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
			if same, err = sameContent(before.Source, after.Source); err != nil {
				return nil, nil, err
			}
		}
		if !same {
			if err := changed.Add(name, after.Source, after.Origin); err != nil {
				return nil, nil, err
			}
		}
	}
	// A solution never ships, but it is committed.
	findings, _, err := secret.Search(ctx, changed, m.AllowSecrets)
	if err == nil {
		err = secret.Refusal(findings, m.Style.Option("allow_secrets"))
	}
	return changed, deleted, err
}

func sameContent(a, b tree.Source) (bool, error) {
	first, err := a.Sum()
	if err != nil {
		return false, err
	}
	second, err := b.Sum()
	return first == second, err
}
