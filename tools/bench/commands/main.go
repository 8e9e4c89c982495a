//go:build linux

// Command commands times what users call, at a size and at ten times that, and prints the table of
// docs/benchmarks.md. Run it from the checkout's root, with the names of some workloads or with none:
//
//	go run ./tools/bench/commands [files records rows skills modules]
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

// workload is a workspace that can be written at any size, and what a user does in it.
type workload struct {
	name string
	size int
	// write puts the files into the workspace, and returns its targets.
	write func(w workspace, size int) string
	// steps are the arguments of agentpack, as a shell takes them. They run in order.
	steps []string
}

func (l workload) run(scratch string, size int) (samples []measure.Sample) {
	w := workspace(filepath.Join(scratch, "workspace"))
	home := filepath.Join(scratch, "home")
	measure.Check(os.Mkdir(home, 0o700))
	defer os.RemoveAll(home)
	defer os.RemoveAll(string(w))
	w.file("MODULE.bazel", `bazel_dep(name = "rules_agentpack")`)
	w.file("BUILD.bazel", loads+l.write(w, size))
	for _, step := range l.steps {
		samples = append(samples, measure.Run(string(w), "env", "-i", "HOME="+home, "PATH="+scratch+":/usr/bin:/bin", "sh", "-c", "agentpack "+step))
	}
	return samples
}

// title is the command without its paths and targets, or else the step's comment.
func title(step string) string {
	command, comment, _ := strings.Cut(step, " # ")
	words := strings.Fields(command)
	if end := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word, "/.~-") }); end >= 0 {
		words = words[:end]
	}
	return strings.TrimSpace("`" + strings.Join(words, " ") + "` " + comment)
}

func main() {
	scratch, err := os.MkdirTemp("", "agentpack-commands-")
	measure.Check(err)
	defer os.RemoveAll(scratch)
	measure.Engine(scratch)
	fmt.Printf("| Input | Command | Time | Peak memory | At ten times the size | Peak memory | Cost |\n%s|\n", strings.Repeat("| --- ", 7))
	for _, l := range workloads {
		if len(os.Args) > 1 && !slices.Contains(os.Args[1:], l.name) {
			continue
		}
		small, large := l.run(scratch, l.size), l.run(scratch, 10*l.size)
		for i, step := range l.steps {
			fmt.Printf("| %d %s | %s | %.2f s | %d MiB | %.2f s | %d MiB | %.1fx |\n", l.size, l.name, title(step),
				small[i].Wall.Seconds(), small[i].PeakMiB, large[i].Wall.Seconds(), large[i].PeakMiB, large[i].Wall.Seconds()/small[i].Wall.Seconds())
		}
	}
}
