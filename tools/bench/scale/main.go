//go:build linux

// Command scale builds a generated monorepo with both drivers, side by side,
// and prints the table of docs/benchmarks.md. Run it from the checkout's root:
//
//	go run ./tools/bench/scale
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

var (
	small        = flag.Int("environments", 1000, "size of the monorepo that both drivers build")
	large        = flag.Int("large", 10000, "size of the monorepo that agentpack also builds; 0 for none")
	runs         = flag.Int("runs", 3, "runs with nothing cached; three times as many of the others")
	withBazel    = flag.Bool("bazel", true, "run Bazel")
	bazelOnLarge = flag.Bool("bazel-large", false, "run Bazel on the large monorepo too")
	byCPU        = flag.Bool("cpu", false, "with -bazel=false, compare CPU time and not elapsed time, for a busy machine")
	generateOnly = flag.String("generate", "", "only write the monorepo to this `folder`")
)

// monorepo is a generated workspace, with a scratch folder beside it.
type monorepo struct {
	dir, scratch string
	size, edits  int
}

func (m *monorepo) edit() {
	m.edits++
	measure.Check(os.WriteFile(filepath.Join(m.dir, packageDir(m.size/2), settingsFile), settings(m.size/2, m.edits), 0o644))
}

// setAside moves a folder away. Deleting it would make ext4 slow to create files for some seconds.
func (m *monorepo) setAside(path string) {
	aside, err := os.MkdirTemp(m.scratch, "old")
	measure.Check(err)
	if err := os.Rename(path, filepath.Join(aside, "old")); !os.IsNotExist(err) {
		measure.Check(err)
	}
}

// saveAnew edits as an editor does that writes a new file and renames it.
func (m *monorepo) saveAnew() {
	measure.Check(os.Remove(filepath.Join(m.dir, packageDir(m.size/2), settingsFile)))
	m.edit()
}

func (m *monorepo) addFile() {
	m.edits++
	measure.Check(os.WriteFile(filepath.Join(m.dir, packageDir(m.size/3), fmt.Sprintf("home/Documents/note%d.txt", m.edits)), []byte("a note\n"), 0o644))
}

func (m *monorepo) editBuildFile() {
	m.edits++
	i := m.size / 4
	text := strings.Replace(fmt.Sprintf(buildFile, i), `package = "mousepad",`, fmt.Sprintf(`package = "mousepad", title = "Editor %d",`, m.edits), 1)
	measure.Check(os.WriteFile(filepath.Join(m.dir, packageDir(i), "BUILD.bazel"), []byte(text), 0o644))
}

// requireSameDigests makes sure that the two drivers were timed on the same work.
func (m *monorepo) requireSameDigests(engine string) {
	measure.Run(m.dir, engine, "--cache-dir", filepath.Join(m.scratch, "cache"), "build", "//...")
	for i := range m.size {
		name := fmt.Sprintf("%s/env%d.digest", packageDir(i), i)
		ours, err := os.ReadFile(filepath.Join(m.dir, "agentpack-bin", name))
		measure.Check(err)
		theirs, err := os.ReadFile(filepath.Join(m.dir, "bazel-bin", name))
		measure.Check(err)
		if !bytes.Equal(ours, theirs) {
			measure.Check(fmt.Errorf("the drivers disagree on %s", name))
		}
	}
}

// compareWithBazel prints the table of both drivers, and returns our timings.
func (m *monorepo) compareWithBazel(engine string) timings {
	launcher := os.Getenv("BAZEL")
	if launcher == "" {
		path, err := exec.Command("tools/offline-bazel", "9").Output()
		measure.Check(err)
		launcher = strings.TrimSpace(string(path))
	}
	alone, sandboxedAnew := m.timeBazel(launcher, "sandboxed", 1)
	inTurns, workerAnew := m.timeBazel(launcher, "worker", *runs, m.agentpack(engine))
	sandboxed, worker, ours := alone[0], inTurns[0], inTurns[1]
	m.requireSameDigests(engine)
	fmt.Printf("\n| %d environments | agentpack | Bazel, worker | Ratio | Bazel, sandboxed | Ratio |\n| --- | --- | --- | --- | --- | --- |\n", m.size)
	row := func(scenario string, ours, worker, sandboxed measure.Sample) {
		a, w, s := ours.Wall.Seconds(), worker.Wall.Seconds(), sandboxed.Wall.Seconds()
		fmt.Printf("| %s | %s | %s | %.1fx | %s | %.1fx |\n", scenario, ours.Time(), worker.Time(), w/a, sandboxed.Time(), s/a)
	}
	row(scenarios[0]+", no Bazel server yet", ours[0], workerAnew, sandboxedAnew)
	for i, scenario := range scenarios {
		row(scenario, ours[i], worker[i], sandboxed[i])
	}
	return ours
}

func main() {
	flag.Parse()
	if *byCPU && (*withBazel || *bazelOnLarge) {
		log.Fatal("-cpu cannot see the time of Bazel's server; add -bazel=false")
	}
	rules, err := os.Getwd()
	measure.Check(err)
	if *generateOnly != "" {
		generate(*generateOnly, rules, *small)
		return
	}
	scratch, err := os.MkdirTemp("", "agentpack-scale-")
	measure.Check(err)
	defer measure.Run("", "sh", "-c", `chmod -R u+w "$0" && rm -rf "$0"`, scratch)
	engine := measure.Engine(scratch)

	timeMonorepo := func(size int, bazel bool) (ours timings) {
		m := &monorepo{scratch: filepath.Join(scratch, fmt.Sprint(size)), size: size}
		m.dir = filepath.Join(m.scratch, "workspace")
		generate(m.dir, rules, size)
		if bazel {
			ours = m.compareWithBazel(engine)
		} else {
			ours = m.timeScenarios(*runs, m.agentpack(engine))[0]
		}
		// What the file system alone asks for these outputs.
		copied := measure.Run(m.dir, "cp", "-r", "agentpack-bin", filepath.Join(m.scratch, "copy")).Wall
		fmt.Printf("\n`cp -r` of the outputs of %d environments: %.2f s\n", m.size, copied.Seconds())
		return ours
	}
	few := timeMonorepo(*small, *withBazel)
	if *large == 0 {
		return
	}
	many := timeMonorepo(*large, *bazelOnLarge)
	fmt.Printf("\n| agentpack | %d | Against no change | %d | Against no change | Against %[1]d | Peak memory |\n%[3]s|\n", *small, *large, strings.Repeat("| --- ", 7))
	for i, scenario := range scenarios {
		a, b := few[i].Wall.Seconds(), many[i].Wall.Seconds()
		fmt.Printf("| %s | %s | %.2fx | %s | %.2fx | %.1fx | %d MiB |\n",
			scenario, few[i].Time(), a/few[1].Wall.Seconds(), many[i].Time(), b/many[1].Wall.Seconds(), b/a, many[i].PeakMiB)
	}
}
