//go:build linux

// Command grading proves and grades a task on a large workbook, beside openpyxl
// loading it, and prints the table of docs/benchmarks.md. After tools/install-peers,
// run it from the checkout's root:
//
//	go run ./tools/bench/grading
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

var (
	runs  = flag.Int("runs", 5, "rounds on the workbook; the larger one gets half as many")
	cells = flag.Int("cells", 100_000, "cells of the workbook; the larger one has ten times as many")
	keep  = flag.String("keep", "", "work in this new `folder`, and leave it")
)

//go:embed workbooks.py
var workbooks string

const buildFile = `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "desktop_task")

desktop_app(
    name = "calc",
    command = ["localc", "~/Documents/orders.xlsx"],
    home = glob(["seed/**"]),
    package = "libreoffice-calc",
    strip_prefix = "seed",
    window_class = "libreoffice-calc",
)

desktop_task(name = "edit", prompt = "In Calc, set the last order's units to 42.", solution = glob(["solution/**"]), strip_prefix = "solution")

desktop_env(name = "env", capture = ":calc", tasks = [":edit"])
`

var names = []string{"openpyxl loads it", "`verify.py` grades a right home", "`verify.py` grades a wrong home", "`agentpack build` proves the task"}

// timings gives the typical run of each of names.
func timings(engine, python, workspace string, cells, rounds int) []measure.Sample {
	measure.Check(os.MkdirAll(workspace, 0o755))
	measure.Check(os.WriteFile(filepath.Join(workspace, "MODULE.bazel"), []byte(`bazel_dep(name = "rules_agentpack")`), 0o644))
	measure.Check(os.WriteFile(filepath.Join(workspace, "BUILD.bazel"), []byte(buildFile), 0o644))
	measure.Run(workspace, python, "-c", workbooks, strconv.Itoa(cells))
	// The status is 1 for a score of 0, which the shell hides.
	grade := func(home, wanted string) measure.Sample {
		sample := measure.Run(workspace, "sh", "-c", `"$0" agentpack-bin/env/artifacts/edit-check/verify.py --home "$1" || true`, python, home)
		if !strings.Contains(sample.Output, wanted) {
			log.Panicf("%s was misjudged:\n%s", home, sample.Output)
		}
		return sample
	}
	samples := make([][]measure.Sample, len(names))
	for range rounds {
		for _, path := range []string{"cache", "agentpack-bin"} {
			measure.Check(os.RemoveAll(filepath.Join(workspace, path)))
		}
		built := measure.Run(workspace, engine, "--cache-dir", filepath.Join(workspace, "cache"), "build", "//:env")
		loaded := measure.Run(workspace, python, "-c", "import openpyxl; openpyxl.load_workbook('right/Documents/orders.xlsx')")
		for i, sample := range []measure.Sample{loaded, grade("right", "score 1"), grade("wrong", "expected 42, saw 24"), built} {
			samples[i] = append(samples[i], sample)
		}
	}
	typical := make([]measure.Sample, len(names))
	for i := range samples {
		typical[i] = measure.Typical(samples[i])
	}
	return typical
}

func main() {
	flag.Parse()
	python, err := filepath.Abs(".peers/documents/bin/python")
	measure.Check(err)
	scratch := *keep
	if scratch == "" {
		scratch, err = os.MkdirTemp("", "agentpack-grading-bench-")
		measure.Check(err)
		defer os.RemoveAll(scratch)
	}
	engine := measure.Engine(scratch)
	small := timings(engine, python, filepath.Join(scratch, "small"), *cells, max(*runs, 1))
	large := timings(engine, python, filepath.Join(scratch, "large"), 10**cells, max(*runs+1, 2)/2)
	fmt.Printf("| %d cells | Time | Speed against openpyxl | Peak memory | Ten times the cells | Cost | Peak memory |\n%s|\n", *cells, strings.Repeat("| --- ", 7))
	for i, name := range names {
		fmt.Printf("| %s | %.2f s | %.1fx | %d MiB | %.2f s | %.1fx | %d MiB |\n", name, small[i].Wall.Seconds(),
			small[0].Wall.Seconds()/small[i].Wall.Seconds(), small[i].PeakMiB, large[i].Wall.Seconds(), large[i].Wall.Seconds()/small[i].Wall.Seconds(), large[i].PeakMiB)
	}
}
