package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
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
	var faults []error
	for _, recorded := range tasks {
		rule, err := m.planTask(ctx, recorded, env)
		if err != nil {
			faults = append(faults, fmt.Errorf("task %s: %w", recorded.name, err))
		}
		if rule == nil {
			continue
		}
		if earlier := m.earlierWork(recorded, tasks); earlier != nil && isMarked(rule) {
			m.warn("the task %s was recorded on top of %s, so it asks for both edits; say so in its prompt, or record with `rewind` between them",
				recorded.name, earlier.name)
		}
		if prompt, given := m.Prompts[recorded.name]; given {
			buildfile.Update(rule, buildfile.Attributes{"prompt": buildfile.Literal(prompt)})
		}
		if isMarked(rule) && !strings.HasPrefix(strings.TrimSpace(rule.AttrString("prompt")), task.Placeholder) {
			m.enlist(env, rule)
		}
		m.result.Tasks = append(m.result.Tasks, Task{Name: recorded.name, Label: m.place.label(rule.Name()), Draft: isMarked(rule), Ignored: recorded.ignored})
	}
	return errors.Join(faults...)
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
		listed.List = append(listed.List, buildfile.Parse(buildfile.Literal(":"+rule.Name())))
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
	for _, rule := range m.build.RulesOf("desktop_task") {
		if rule.AttrString("strip_prefix") == folder || m.lists(env, rule) && (rule.Name() == name || rule.AttrString("task_name") == name) {
			return rule, rule.Name()
		}
	}
	for m.build.RuleNamed(name) != nil {
		name = m.place.name + "_" + name
	}
	return nil, name
}
