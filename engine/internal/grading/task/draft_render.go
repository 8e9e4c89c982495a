package task

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/grading/check"
)

// TaskFile is the draft as the JSON value of a task file, guards included.
func (d *Draft) TaskFile() any {
	return struct {
		Name   string        `json:"name"`
		Prompt string        `json:"prompt"`
		Checks []check.Check `json:"checks"`
	}{d.Name, d.Prompt, d.All()}
}

// ChecksList is the Starlark list for `checks`, guards included, before formatting.
func (d *Draft) ChecksList() string {
	list := "[\n"
	for _, c := range d.All() {
		list += c.Starlark() + ",\n"
	}
	return list + "]"
}

// Starlark is the draft as a strict desktop_task, formatted as buildifier would.
// attributes maps further attributes to their Starlark expressions.
func (d *Draft) Starlark(attributes map[string]string) (string, error) {
	all := map[string]string{"checks": d.ChecksList(), "prompt": check.StarlarkValue(d.Prompt), "strict": check.StarlarkValue(d.Strict)}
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
