//go:build linux

// Package measure times commands for the benchmarks.
package measure

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"
	"time"
)

// Check ends the benchmark on an error. It panics, so that deferred clean-ups run.
func Check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// Sample is one run of a command.
type Sample struct {
	Wall, CPU time.Duration
	PeakMiB   int64
	Output    string
	// Shortest and Longest are set by Typical.
	Shortest, Longest time.Duration
}

// Time gives the seconds of a typical run, and then those of the shortest and the longest if they differ.
func (s Sample) Time() string {
	seconds := func(d time.Duration) string {
		if d < time.Second {
			return fmt.Sprintf("%.3f", d.Seconds())
		}
		return fmt.Sprintf("%.2f", d.Seconds())
	}
	if s.Shortest == s.Longest {
		return seconds(s.Wall) + " s"
	}
	return fmt.Sprintf("%s s (%s–%s)", seconds(s.Wall), seconds(s.Shortest), seconds(s.Longest))
}

// Run runs a command in dir, which must succeed.
func Run(dir string, argv ...string) Sample {
	cmd := exec.Command(argv[0], argv[1:]...)
	var output bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	// Linux starts a child's peak of memory at its parent's, so ours is lowered first.
	debug.FreeOSMemory()
	Check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	syscall.Sync() // or this run pays for what the last one wrote
	began := time.Now()
	if err := cmd.Run(); err != nil {
		Check(fmt.Errorf("%s: %w\n%s", cmd, err, &output))
	}
	state := cmd.ProcessState
	return Sample{Wall: time.Since(began), CPU: state.UserTime() + state.SystemTime(), PeakMiB: state.SysUsage().(*syscall.Rusage).Maxrss >> 10, Output: output.String()}
}

// Typical is the run of median length, with the highest peak of any run.
func Typical(samples []Sample) Sample {
	slices.SortFunc(samples, func(a, b Sample) int { return cmp.Compare(a.Wall, b.Wall) })
	median := samples[len(samples)/2]
	median.PeakMiB = slices.MaxFunc(samples, func(a, b Sample) int { return cmp.Compare(a.PeakMiB, b.PeakMiB) }).PeakMiB
	median.Shortest, median.Longest = samples[0].Wall, samples[len(samples)-1].Wall
	return median
}

// Engine builds agentpack into dir, from the checkout that is the working directory.
func Engine(dir string) string {
	engine := filepath.Join(dir, "agentpack")
	Run("", "env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-o", engine, "./cmd/agentpack")
	return engine
}
