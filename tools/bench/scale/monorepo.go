//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

const moduleFile = `bazel_dep(name = "rules_agentpack")
local_path_override(module_name = "rules_agentpack", path = %q)
`

const buildFile = `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "desktop_task")

desktop_app(
    name = "app",
    command = ["mousepad", "~/Documents/todo.txt"],
    home = glob(["home/**"]),
    package = "mousepad",
    strip_prefix = "home",
    window_class = "Mousepad",
)

desktop_task(
    name = "add-item",
    prompt = "In Mousepad, add the line 'item %[1]d' to my list and save it.",
    solution = glob(["add-item/**"]),
    strip_prefix = "add-item",
)

desktop_env(
    name = "env%[1]d",
    capture = ":app",
    tasks = [":add-item"],
)
`

const settingsFile = "home/.config/Mousepad/settings.conf"

func packageDir(i int) string { return fmt.Sprintf("team%d/env%d", i/100, i) }

func settings(i, edit int) []byte {
	return fmt.Appendf(nil, "[org/xfce/mousepad/state/window]\nwidth=%d\nheight=%d\n", 640+i, 480+edit)
}

// generate writes a module of environments that all differ, each in its own package and with one task.
func generate(dir, rules string, environments int) {
	write := func(path string, content []byte) {
		path = filepath.Join(dir, path)
		measure.Check(os.MkdirAll(filepath.Dir(path), 0o755))
		measure.Check(os.WriteFile(path, content, 0o644))
	}
	write("MODULE.bazel", fmt.Appendf(nil, moduleFile, rules))
	write(".bazelignore", []byte("agentpack-bin\nbazel-workspace\n"))
	for i := range environments {
		pkg, list := packageDir(i)+"/", fmt.Sprintf("list %d\neggs\nbread\n", i)
		write(pkg+"BUILD.bazel", fmt.Appendf(nil, buildFile, i))
		write(pkg+settingsFile, settings(i, 0))
		write(pkg+"home/Documents/todo.txt", []byte(list))
		write(pkg+"add-item/Documents/todo.txt", fmt.Appendf(nil, "%sitem %d\n", list, i))
	}
}
