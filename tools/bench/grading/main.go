//go:build linux

// Command grading proves and grades tasks through each door, beside openpyxl and python-calamine
// reading the same workbook, and prints the tables of docs/benchmarks.md. It needs LibreOffice, and
// installs the two libraries into .peers. Run it from the checkout's root:
//
//	go run ./tools/bench/grading
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

var (
	runs  = flag.Int("runs", 5, "rounds of each measurement")
	cells = flag.Int("cells", 100_000, "cells of the workbook")
	only  = flag.String("only", "workbook,small,order,large,pictures", "the `tables` to measure")
	keep  = flag.String("keep", "", "work in this new `folder`, and leave it")
)

// bench has the absolute paths of what is run.
type bench struct{ engine, python, scripts, scratch string }

func main() {
	flag.Parse()
	root, err := os.Getwd()
	measure.Check(err)
	b := bench{python: filepath.Join(root, ".peers/workbook-readers/bin/python"), scripts: filepath.Join(root, "tools/bench/grading"), scratch: *keep}
	measure.Run(root, "bash", "-c", ". tools/peers/install.sh && once workbook-readers workbook-readers.txt from_pypi")
	if b.scratch == "" {
		b.scratch, err = os.MkdirTemp("", "agentpack-grading-bench-")
		measure.Check(err)
		defer os.RemoveAll(b.scratch)
	}
	b.engine = measure.Engine(b.scratch)
	measure.Check(os.Setenv("AGENTPACK", b.engine))
	measure.Check(os.Setenv("PYTHONPATH", filepath.Join(root, "python")))
	// The engine is measured with its own settings of the collector.
	measure.Check(os.Unsetenv("GOGC"))
	tables := map[string]func(){"workbook": b.workbook, "small": b.smallFile, "order": b.freeOrder, "large": b.largeFiles, "pictures": b.pictures}
	for name := range strings.SplitSeq(*only, ",") {
		if tables[name] == nil {
			log.Panicf("there is no table %q", name)
		}
		tables[name]()
	}
}

const buildFile = `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task", "free")
desktop_app(name = "calc", command = ["localc"], home = glob(["seed/**"]), package = "libreoffice-calc", strip_prefix = "seed", window_class = "libreoffice-calc")
desktop_task(name = "edit", prompt = "In Calc, make the edit.", solution = glob(["solution/**"]), strip_prefix = "solution", checks = [check.matches_solution(free = [%s])])
desktop_env(name = "env", capture = ":calc", tasks = [":edit"])
`

// workspace has one task. Its homes are the folders seed, solution, and those to grade.
type workspace struct {
	bench
	folder string
}

func (b bench) workspace(name, freedoms string, files map[string]string) workspace {
	w := workspace{b, filepath.Join(b.scratch, name)}
	w.write("MODULE.bazel", `bazel_dep(name = "rules_agentpack")`)
	w.write("BUILD.bazel", fmt.Sprintf(buildFile, freedoms))
	for path, content := range files {
		w.write(path, content)
	}
	return w
}

func (w workspace) write(path, content string) {
	path = filepath.Join(w.folder, path)
	measure.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	measure.Check(os.WriteFile(path, []byte(content), 0o644))
}

func (w workspace) prove() measure.Sample {
	for _, path := range []string{"cache", "agentpack-bin"} {
		measure.Check(os.RemoveAll(filepath.Join(w.folder, path)))
	}
	return measure.Run(w.folder, w.engine, "--cache-dir=cache", "build", "//:env")
}

// grade runs `task grade`, whose output must hold wanted. The shell hides the status of a score of 0.
func (w workspace) grade(home, wanted string) measure.Sample {
	sample := measure.Run(w.folder, "sh", "-c", `"$0" task grade agentpack-bin/env --home "$1" || true`, w.engine, home)
	if !strings.Contains(sample.Output, wanted) {
		log.Panicf("%s was misjudged:\n%.2000s", home, sample.Output)
	}
	return sample
}

// resident gives the time that resident.py reports, which leaves out the start of a process.
func (w workspace) resident(arguments ...string) measure.Sample {
	sample := measure.Run(w.folder, append([]string{w.python, "-B", filepath.Join(w.scripts, "resident.py")}, arguments...)...)
	seconds, err := strconv.ParseFloat(strings.TrimSpace(sample.Output), 64)
	measure.Check(err)
	sample.Wall = time.Duration(seconds * float64(time.Second))
	return sample
}

// row is one thing to time.
type row struct {
	name string
	run  func() measure.Sample
}

// inTurns gives the typical run of each row. The rows take turns, so that a busy moment slows them alike.
func inTurns(rows []row) []measure.Sample {
	samples := make([][]measure.Sample, len(rows))
	for range max(*runs, 1) {
		for i, r := range rows {
			samples[i] = append(samples[i], r.run())
		}
	}
	var typical []measure.Sample
	for _, all := range samples {
		typical = append(typical, measure.Typical(all))
	}
	return typical
}

func heading(columns ...string) {
	fmt.Printf("\n| %s |\n| %s |\n", strings.Join(columns, " | "), strings.Join(slices.Repeat([]string{"---"}, len(columns)), " | "))
}
