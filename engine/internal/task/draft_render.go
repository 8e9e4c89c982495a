package task

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
)

// TaskFile is the draft as the JSON value of a task file.
func (d *Draft) TaskFile() any {
	return struct {
		Name   string        `json:"name"`
		Prompt string        `json:"prompt"`
		Checks []check.Check `json:"checks"`
	}{d.Name, d.Prompt, d.Checks}
}

// Starlark is the draft as a desktop_task, formatted as buildifier would.
// attributes maps further attributes to their Starlark expressions.
func (d *Draft) Starlark(attributes map[string]string) (string, error) {
	all := map[string]string{"prompt": check.StarlarkValue(d.Prompt)}
	if free := d.Checks[0].Free; len(free) > 0 {
		all["checks"] = "[check.matches_solution(free = [\n" + check.FreedomLines(free) + "\n])]"
	}
	maps.Copy(all, attributes)
	var source strings.Builder
	fmt.Fprintf(&source, "desktop_task(\nname = %s,\n", check.StarlarkValue(d.Name))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(&source, "%s = %s,\n", name, all[name])
	}
	file, err := build.ParseBuild("BUILD.bazel", []byte(source.String()+")\n"))
	if err != nil {
		return "", err
	}
	return string(build.Format(file)), nil
}
