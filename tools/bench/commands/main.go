//go:build linux

// Command commands times each command and rule, at a size and at ten times that, and prints the table of
// docs/benchmarks.md. It needs what tools/install-peers installs. Run it from the checkout's root:
//
//	go run ./tools/bench/commands [-runs N] [WORKLOAD...]
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

var runs = flag.Int("runs", 3, "runs of each workload, of which the median counts")

// engine is the path of the program that is timed.
var engine string

// workload is a workspace that can be written at any size, and what a user does in it.
type workload struct {
	name string
	size int
	// write puts the files into the workspace, and returns its targets.
	write func(w workspace, size int) string
	// steps are the arguments of agentpack, as a shell takes them. They run in order.
	steps []string
}

var ruleCall = regexp.MustCompile(`(?m)^(\w+)\(`)

// withLoad puts the load statement for its rules before the text of a BUILD file.
func withLoad(targets string) string {
	var rules []string
	for _, call := range ruleCall.FindAllStringSubmatch(targets, -1) {
		rules = append(rules, call[1])
	}
	slices.Sort(rules)
	return `load("@rules_agentpack//rules:defs.bzl", "` + strings.Join(slices.Compact(rules), `", "`) + "\")\n" + targets
}

func (l workload) runOnce(size int) (samples []measure.Sample) {
	scratch, err := os.MkdirTemp(filepath.Dir(engine), "")
	measure.Check(err)
	defer os.RemoveAll(scratch)
	w, home := workspace(filepath.Join(scratch, "workspace")), filepath.Join(scratch, "home")
	measure.Check(os.Mkdir(home, 0o700))
	w.file("MODULE.bazel", `bazel_dep(name = "rules_agentpack")`)
	w.file("BUILD.bazel", withLoad(l.write(w, size)))
	for _, step := range l.steps {
		path := "PATH=" + filepath.Dir(engine) + ":/usr/bin:/bin"
		samples = append(samples, measure.Run(string(w), "env", "-i", "HOME="+home, path, "sh", "-c", "agentpack "+step))
	}
	return samples
}

// run gives all the samples of each step.
func (l workload) run(size int) [][]measure.Sample {
	bySteps := make([][]measure.Sample, len(l.steps))
	for range max(*runs, 1) {
		for i, sample := range l.runOnce(size) {
			bySteps[i] = append(bySteps[i], sample)
		}
	}
	return bySteps
}

// title is the command without its paths and targets, and then the step's comment.
func title(step string) string {
	command, comment, _ := strings.Cut(step, " # ")
	words := strings.Fields(command)
	if end := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word, "/.~$") || word[0] == '-' }); end >= 0 {
		words = words[:end]
	}
	return strings.TrimSpace("`" + strings.Join(words, " ") + "` " + comment)
}

func main() {
	flag.Parse()
	scratch, err := os.MkdirTemp("", "agentpack-commands-")
	measure.Check(err)
	defer os.RemoveAll(scratch)
	engine = measure.Engine(scratch)
	fmt.Printf("| Input | Command | Time | Peak memory | At ten times the size | Peak memory | Cost |\n%s|\n", strings.Repeat("| --- ", 7))
	for _, l := range slices.Concat(desktopWorkloads, skillWorkloads, serverWorkloads) {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), l.name) {
			continue
		}
		smallRuns, largeRuns := l.run(l.size), l.run(10*l.size)
		for i, step := range l.steps {
			small, large := measure.Typical(smallRuns[i]), measure.Typical(largeRuns[i])
			fmt.Printf("| %d %s | %s | %s | %d MiB | %s | %d MiB | %.1fx |\n", l.size, l.name, title(step),
				small.Time(), small.PeakMiB, large.Time(), large.PeakMiB, large.Wall.Seconds()/small.Wall.Seconds())
		}
	}
}
