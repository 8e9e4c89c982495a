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

// median runs a build n times, each after prepare, and checks by its output that it did the expected work.
func median(n int, prepare func(), dir, expected string, argv ...string) measure.Sample {
	samples := make([]measure.Sample, n)
	for i := range samples {
		prepare()
		if samples[i] = measure.Run(dir, argv...); !strings.Contains(samples[i].Output, expected) {
			measure.Check(fmt.Errorf("%q did not say %q:\n%s", argv, expected, samples[i].Output))
		}
		if *byCPU {
			samples[i].Wall = samples[i].CPU
		}
	}
	return measure.Typical(samples)
}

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

var scenarios = [...]string{"Nothing cached", "Nothing changed", "One file edited in place", "One file replaced", "One file added", "One BUILD file edited"}

// timings has a sample for each scenario.
type timings [len(scenarios)]measure.Sample

// timeChanges fills in the scenarios after the first. They take turns, so that a slow moment
// of the machine falls on them all. idle and busy are what a build says of no action and of one.
func (m *monorepo) timeChanges(times *timings, idle, busy string, build []string) {
	changes := []func(){func() {}, m.edit, m.saveAnew, m.addFile, m.editBuildFile}
	samples := make([][]measure.Sample, len(changes))
	for range 3 * *runs {
		for i, change := range changes {
			expected := busy
			if i == 0 {
				expected = idle
			}
			samples[i] = append(samples[i], median(1, change, m.dir, expected, build...))
		}
	}
	for i := range samples {
		times[i+1] = measure.Typical(samples[i])
	}
}

func (m *monorepo) timeAgentpack(engine string) (times timings) {
	cache := filepath.Join(m.scratch, "cache")
	build := []string{engine, "--cache-dir", cache, "build", "//..."}
	empty := func() { m.setAside(cache); m.setAside(filepath.Join(m.dir, "agentpack-bin")) }
	times[0] = median(*runs, empty, m.dir, fmt.Sprintf("\n%d built", m.size), build...)
	m.timeChanges(&times, "\n0 built, 0 restored", "\n1 built, 0 restored", build)
	// What the file system alone asks for these outputs.
	copied := measure.Run(m.dir, "cp", "-r", "agentpack-bin", filepath.Join(m.scratch, "copy")).Wall
	fmt.Printf("\n`cp -r` of the outputs of %d environments: %.2f s\n", m.size, copied.Seconds())
	return times
}

// timeBazel leaves out the building of the engine. Its server is running but for
// newServer, which is nothing cached as a CI job has it.
func (m *monorepo) timeBazel(launcher, strategy string, coldRuns int) (times timings, newServer measure.Sample) {
	base := filepath.Join(m.scratch, "bazel-"+strategy)
	bazel := func(args ...string) []string { return append([]string{launcher, "--output_base=" + base}, args...) }
	defer measure.Run(m.dir, bazel("shutdown")...)
	build := bazel("build", "//...", "--spawn_strategy="+strategy, "--output_groups=+digest,+report")
	measure.Run(m.dir, build...)
	empty := func() {
		m.setAside(filepath.Join(base, "execroot"))
		measure.Run(m.dir, bazel("clean")...)
	}
	times[0] = median(coldRuns, empty, m.dir, fmt.Sprintf("internal, %d ", m.size), build...)
	m.timeChanges(&times, "1 internal.", "internal, 1 ", build)
	stop := func() { empty(); measure.Run(m.dir, bazel("shutdown")...) }
	return times, median(coldRuns, stop, m.dir, fmt.Sprintf("internal, %d ", m.size), build...)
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

func (m *monorepo) compareWithBazel(engine string, ours timings) {
	launcher := os.Getenv("BAZEL")
	if launcher == "" {
		path, err := exec.Command("tools/offline-bazel", "9").Output()
		measure.Check(err)
		launcher = strings.TrimSpace(string(path))
	}
	sandboxed, sandboxedAnew := m.timeBazel(launcher, "sandboxed", 1)
	worker, workerAnew := m.timeBazel(launcher, "worker", *runs)
	m.requireSameDigests(engine)
	fmt.Printf("\n| %d environments | agentpack | Bazel, worker | Ratio | Bazel, sandboxed | Ratio |\n| --- | --- | --- | --- | --- | --- |\n", m.size)
	row := func(scenario string, ours, worker, sandboxed measure.Sample) {
		a, w, s := ours.Wall.Seconds(), worker.Wall.Seconds(), sandboxed.Wall.Seconds()
		fmt.Printf("| %s | %.2f s | %.2f s | %.1fx | %.2f s | %.1fx |\n", scenario, a, w, w/a, s, s/a)
	}
	row(scenarios[0]+", no Bazel server yet", ours[0], workerAnew, sandboxedAnew)
	for i, scenario := range scenarios {
		row(scenario, ours[i], worker[i], sandboxed[i])
	}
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

	measure := func(size int, bazel bool) timings {
		m := &monorepo{scratch: filepath.Join(scratch, fmt.Sprint(size)), size: size}
		m.dir = filepath.Join(m.scratch, "workspace")
		generate(m.dir, rules, size)
		ours := m.timeAgentpack(engine)
		if bazel {
			m.compareWithBazel(engine, ours)
		}
		return ours
	}
	few := measure(*small, *withBazel)
	if *large == 0 {
		return
	}
	many := measure(*large, *bazelOnLarge)
	fmt.Printf("\n| agentpack | %d | Against no change | %d | Against no change | Against %[1]d | Peak memory |\n%[3]s|\n", *small, *large, strings.Repeat("| --- ", 7))
	for i, scenario := range scenarios {
		a, b := few[i].Wall.Seconds(), many[i].Wall.Seconds()
		fmt.Printf("| %s | %.2f s | %.2fx | %.2f s | %.2fx | %.1fx | %d MiB |\n",
			scenario, a, a/few[1].Wall.Seconds(), b, b/many[1].Wall.Seconds(), b/a, many[i].PeakMiB)
	}
}
