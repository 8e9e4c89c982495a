//go:build linux

// Command families builds and proves a family of tasks on a sheet of 1,000 rows, beside openpyxl
// loading, editing and saving as many files, and prints the table of docs/benchmarks.md. It
// needs LibreOffice, and installs openpyxl into .peers. Run it from the checkout's root:
//
//	go run ./tools/bench/families
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

var (
	variants = flag.Int("variants", 5000, "variants of the larger family; the smaller has a tenth")
	sample   = flag.Int("sample", 30, "files on which openpyxl is timed")
	keep     = flag.String("keep", "", "work in this `folder`, and leave it")
)

// Only the solution has the units. The customer is in the seed too, so it gives each variant a start of its own.
const buildFile = `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "desktop_task", "harbor_dataset")
desktop_app(name = "calc", command = ["localc"], home = glob(["seed/**"]), package = "libreoffice-calc", strip_prefix = "seed", window_class = "libreoffice-calc")
[desktop_task(
    name = name, prompt = "In Calc, set the units of Zenith to {units}.", solution = glob(["solution/**"]), strip_prefix = "solution",
    parameters = parameters, variants = name + ".csv",
) for name, parameters in {"shared": {"units": "4242"}, "own": {"customer": "Zenith", "units": "4242"}}.items()]
desktop_env(name = "bundle", capture = ":calc", tasks = [":shared"])
desktop_env(name = "own_env", capture = ":calc", tasks = [":own"])
harbor_dataset(name = "dataset", envs = [":bundle"], images = "registry.example.com/team")
harbor_dataset(name = "own_dataset", envs = [":own_env"], images = "registry.example.com/team")
`

var targets = []struct{ label, title string }{
	{"//:bundle", "A bundle"}, {"//:dataset", "A dataset"}, {"//:own_dataset", "A dataset, each variant with its own start"},
}

func main() {
	flag.Parse()
	root, err := os.Getwd()
	measure.Check(err)
	measure.Run(root, "bash", "-c", ". tools/peers/install.sh && once workbook-readers workbook-readers.txt from_pypi")
	scratch := *keep
	if scratch == "" {
		scratch, err = os.MkdirTemp("", "agentpack-families-bench-")
		measure.Check(err)
		defer os.RemoveAll(scratch)
	}
	engine := measure.Engine(scratch)
	// The engine is measured with its own settings of the collector.
	measure.Check(os.Unsetenv("GOGC"))
	sheets := func(verb string, number int) string {
		return measure.Run(scratch, filepath.Join(root, ".peers/workbook-readers/bin/python"), filepath.Join(root, "tools/bench/families/sheets.py"), verb, strconv.Itoa(number)).Output
	}
	sheets("write", 1000)
	write(scratch, "MODULE.bazel", `bazel_dep(name = "rules_agentpack")`)
	write(scratch, "BUILD.bazel", buildFile)
	forOne, err := strconv.ParseFloat(strings.TrimSpace(sheets("time", *sample)), 64)
	measure.Check(err)
	peer := forOne * float64(*variants)
	fmt.Printf("openpyxl takes %.0f ms for one file, and so %.0f s for %d.\n\n", 1000*forOne, peer, *variants)
	fmt.Println("| Built and proved | Wall | CPU | Peak | Of openpyxl's time, by wall and CPU | CPU against a tenth of the variants |\n| --- | --- | --- | --- | --- | --- |")
	for _, target := range targets {
		tenth, whole := build(engine, scratch, target.label, *variants/10), build(engine, scratch, target.label, *variants)
		fmt.Printf("| %s | %.1f s | %.1f s | %d MiB | %.2f, %.2f | %.1fx |\n", target.title, whole.Wall.Seconds(), whole.CPU.Seconds(), whole.PeakMiB,
			whole.Wall.Seconds()/peer, whole.CPU.Seconds()/peer, whole.CPU.Seconds()/tenth.CPU.Seconds())
	}
}

func write(folder, name, content string) {
	measure.Check(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
}

// build starts with no cache and no outputs.
func build(engine, folder, label string, count int) measure.Sample {
	var shared, own strings.Builder
	for i := range count {
		fmt.Fprintf(&shared, "%d\n", 100+i)
		fmt.Fprintf(&own, "Buyer %d,%d\n", i, 100+i)
	}
	write(folder, "shared.csv", "units\n"+shared.String())
	write(folder, "own.csv", "customer,units\n"+own.String())
	for _, path := range []string{"cache", "agentpack-bin"} {
		measure.Check(os.RemoveAll(filepath.Join(folder, path)))
	}
	return measure.Run(folder, engine, "--cache-dir=cache", "build", label)
}
