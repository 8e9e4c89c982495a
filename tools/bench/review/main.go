//go:build linux

// Command review times `agentpack review` and `task grade --job` on the Calc example, at a size and at
// ten times that, and prints the table of docs/benchmarks.md. Run it from the checkout's root:
//
//	go run ./tools/bench/review
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

var size = flag.Int("size", 500, "tasks and rollouts of the smaller case")

const buildFile = `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "desktop_task", "harbor_dataset")
desktop_app(name = "app", command = ["localc"], home = glob(["home/**"]), package = "libreoffice-calc", strip_prefix = "home", window_class = "libreoffice-calc")
NAMES = ["task-%%d" %% i for i in range(%d)]
[desktop_task(name = name, prompt = "In Calc, change the order.", solution = glob(["solutions/fix-quantity/**"]), strip_prefix = "solutions/fix-quantity") for name in NAMES]
desktop_env(name = "calc", env_name = "calc", capture = ":app", tasks = NAMES)
harbor_dataset(name = "dataset", envs = [":calc"], images = "registry.example.com/team")
`

func write(path string, content []byte) {
	measure.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	measure.Check(os.WriteFile(path, content, 0o644))
}

// writeJob gives each task one rollout. They take turns at the right workbook and at those of the example's other tasks.
func writeJob(engine, workspace string, count int) {
	write(filepath.Join(workspace, "app.json"), []byte(`{"paths": ["Documents"]}`))
	for turn, home := range []string{"fix-quantity", "bold-header", "add-total"} {
		measure.Run(workspace, engine, "grader", "collect", "app.json", "solutions/"+home, "home.tar")
		archive, err := os.ReadFile(filepath.Join(workspace, "home.tar"))
		measure.Check(err)
		for i := turn; i < count; i += 3 {
			trial := filepath.Join(workspace, "job", fmt.Sprint("trial-", i))
			write(filepath.Join(trial, "trial.log"), nil)
			write(filepath.Join(trial, "artifacts/var/lib/agentpack/home.tar"), archive)
			write(filepath.Join(trial, "result.json"), fmt.Appendf(nil, `{"task_name": "local/calc--task-%d", "verifier_result": {"rewards": {"reward": %d}}}`, i, 1-min(turn, 1)))
		}
	}
}

var names = []string{"`review` of the tasks", "`task grade --job`"}

func timings(engine, workspace string, count int) []measure.Sample {
	measure.Check(os.CopyFS(workspace, os.DirFS("examples/apps/calc")))
	write(filepath.Join(workspace, "MODULE.bazel"), []byte(`bazel_dep(name = "rules_agentpack")`))
	write(filepath.Join(workspace, "BUILD.bazel"), fmt.Appendf(nil, buildFile, count))
	measure.Run(workspace, engine, "--cache-dir", filepath.Join(workspace, "cache"), "build", "//:dataset")
	writeJob(engine, workspace, count)
	reviewed := measure.Run(workspace, engine, "review", "agentpack-bin/dataset", "--out", "pages")
	graded := measure.Run(workspace, engine, "task", "grade", "agentpack-bin/dataset", "--job", "job")
	if !strings.Contains(graded.Output, fmt.Sprintf("%d trials: 0 changed", count)) {
		log.Panicf("the job was misjudged:\n%s", graded.Output)
	}
	return []measure.Sample{reviewed, graded}
}

func main() {
	flag.Parse()
	scratch, err := os.MkdirTemp("", "agentpack-review-bench-")
	measure.Check(err)
	defer os.RemoveAll(scratch)
	engine := measure.Engine(scratch)
	small, large := timings(engine, filepath.Join(scratch, "small"), *size), timings(engine, filepath.Join(scratch, "large"), 10**size)
	fmt.Printf("| Work | %d | Peak memory | %d | Peak memory | Cost |\n%s|\n", *size, 10**size, strings.Repeat("| --- ", 6))
	for i, name := range names {
		fmt.Printf("| %s | %.1f s | %d MiB | %.1f s | %d MiB | %.1fx |\n", name, small[i].Wall.Seconds(), small[i].PeakMiB,
			large[i].Wall.Seconds(), large[i].PeakMiB, large[i].Wall.Seconds()/small[i].Wall.Seconds())
	}
}
