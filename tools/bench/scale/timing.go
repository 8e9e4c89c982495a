//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

var scenarios = [...]string{"Nothing cached", "Nothing changed", "One file edited in place", "One file replaced", "One file added", "One BUILD file edited"}

// timings has a sample for each scenario.
type timings [len(scenarios)]measure.Sample

// driver is one way to build the monorepo.
type driver struct {
	build []string
	empty func() // empty takes away the outputs and the cache.

	// These are what a build prints when it has run every action, none, or one.
	ranAll, ranNone, ranOne string
}

func (m *monorepo) agentpack(engine string) driver {
	cache := filepath.Join(m.scratch, "cache")
	return driver{
		build:  []string{engine, "--cache-dir", cache, "build", "//..."},
		empty:  func() { m.setAside(cache); m.setAside(filepath.Join(m.dir, "agentpack-bin")) },
		ranAll: fmt.Sprintf("\n%d built", m.size), ranNone: "\n0 built, 0 restored", ranOne: "\n1 built, 0 restored",
	}
}

// timeBuild runs a build, and checks by its output that it did the expected work.
func (m *monorepo) timeBuild(d driver, expected string) measure.Sample {
	sample := measure.Run(m.dir, d.build...)
	if !strings.Contains(sample.Output, expected) {
		measure.Check(fmt.Errorf("%q did not say %q:\n%s", d.build, expected, sample.Output))
	}
	if *byCPU {
		sample.Wall = sample.CPU
	}
	return sample
}

// timeColdBuild first waits, since Bazel's server stays busy for a moment after its last command.
func (m *monorepo) timeColdBuild(d driver) measure.Sample {
	d.empty()
	time.Sleep(2 * time.Second)
	return m.timeBuild(d, d.ranAll)
}

// timeScenarios gives the timings of each driver. The drivers take turns, and so do
// the changes, so that a slow moment of the machine falls on them all.
func (m *monorepo) timeScenarios(coldRuns int, drivers ...driver) []timings {
	samples := make([][len(scenarios)][]measure.Sample, len(drivers))
	for range coldRuns {
		for i, d := range drivers {
			samples[i][0] = append(samples[i][0], m.timeColdBuild(d))
		}
	}
	for range 3 * *runs {
		for i, d := range drivers {
			samples[i][1] = append(samples[i][1], m.timeBuild(d, d.ranNone))
		}
		for k, change := range []func(){m.edit, m.saveAnew, m.addFile, m.editBuildFile} {
			change()
			for i, d := range drivers {
				samples[i][2+k] = append(samples[i][2+k], m.timeBuild(d, d.ranOne))
			}
		}
	}
	times := make([]timings, len(drivers))
	for i := range drivers {
		for scenario := range scenarios {
			times[i][scenario] = measure.Typical(samples[i][scenario])
		}
	}
	return times
}

// timeBazel gives the timings of Bazel and then of its rivals. It leaves out the building of the
// engine. The server is running but for newServer, which is nothing cached as a CI job has it.
func (m *monorepo) timeBazel(launcher, strategy string, coldRuns int, rivals ...driver) (times []timings, newServer measure.Sample) {
	base := filepath.Join(m.scratch, "bazel-"+strategy)
	command := func(args ...string) []string { return append([]string{launcher, "--output_base=" + base}, args...) }
	shutDown := func() { measure.Run(m.dir, command("shutdown")...) }
	defer shutDown()
	clean := func() {
		m.setAside(filepath.Join(base, "execroot"))
		measure.Run(m.dir, command("clean")...)
	}
	bazel := driver{
		build:  command("build", "//...", "--spawn_strategy="+strategy, "--output_groups=+digest,+report"),
		empty:  clean,
		ranAll: fmt.Sprintf("internal, %d ", m.size), ranNone: "1 internal.", ranOne: "internal, 1 ",
	}
	measure.Run(m.dir, bazel.build...)
	times = m.timeScenarios(coldRuns, append([]driver{bazel}, rivals...)...)

	bazel.empty = func() { clean(); shutDown() }
	samples := make([]measure.Sample, coldRuns)
	for i := range samples {
		samples[i] = m.timeColdBuild(bazel)
	}
	return times, measure.Typical(samples)
}
