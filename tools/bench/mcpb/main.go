//go:build linux

// Command mcpb packs a real Node server with agentpack, the official packer and
// zip, side by side, and prints the tables of docs/benchmarks.md. After
// tools/install-peers, run it from the checkout's root:
//
//	go run ./tools/bench/mcpb
package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	runs     = flag.Int("runs", 5, "rounds on the server; the larger tree gets half as many")
	copies   = flag.Int("copies", 10, "copies of the server in the larger tree; 0 for none")
	largeMiB = flag.Int64("large", 2048, "size of the large member in MiB; 0 for none")
	generate = flag.String("generate", "", "only write the larger tree to this `folder`")
)

func check(err error) {
	if err != nil {
		log.Panic(err) // not Fatal: a deferred call removes the scratch folder
	}
}

// sample is one run of a command.
type sample struct {
	wall, cpu time.Duration
	peakMiB   int64
	output    string
}

func run(dir string, argv ...string) sample {
	cmd := exec.Command(argv[0], argv[1:]...)
	var output bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	syscall.Sync() // or this run pays for what the last one wrote
	began := time.Now()
	if err := cmd.Run(); err != nil {
		check(fmt.Errorf("%s: %w\n%s", cmd, err, &output))
	}
	state := cmd.ProcessState
	return sample{time.Since(began), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss >> 10, output.String()}
}

// contender is one way to get the archive.
type contender struct {
	name    string
	archive string
	run     func() sample
	samples []sample
}

// typical is the run of median length, with the highest peak of any run.
func (c *contender) typical() sample {
	slices.SortFunc(c.samples, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	median := c.samples[len(c.samples)/2]
	median.peakMiB = slices.MaxFunc(c.samples, func(a, b sample) int { return cmp.Compare(a.peakMiB, b.peakMiB) }).peakMiB
	return median
}

func (c *contender) size() float64 {
	info, err := os.Stat(c.archive)
	check(err)
	return float64(info.Size())
}

func members(archive string) []string {
	names := strings.Split(strings.TrimSpace(run("", "unzip", "-Z1", archive).output), "\n")
	slices.Sort(names)
	return names
}

func compare(engine, official, workspace string, copies, rounds int) {
	newWorkspace(workspace, copies)
	in := func(name string) string { return filepath.Join(workspace, name) }
	fresh := func(paths ...string) {
		for _, path := range paths {
			check(os.RemoveAll(in(path)))
		}
	}
	build := func() sample {
		built := run(workspace, engine, "--cache-dir", in("cache"), "build", "//:bundle")
		if !strings.Contains(built.output, "1 built") {
			check(fmt.Errorf("nothing was built:\n%s", built.output))
		}
		return built
	}
	// zip gets the list of files ready-made, and checks nothing.
	run(workspace, engine, "mcpb", "pack", "server", "ours.mcpb")
	packed := members(in("ours.mcpb"))
	check(os.WriteFile(in("list"), []byte(strings.Join(packed, "\n")), 0o644))

	const built = "agentpack-bin/bundle.mcpb"
	contenders := []*contender{
		{name: "`mcpb pack`", archive: in("official.mcpb"), run: func() sample {
			fresh("official.mcpb")
			return run(workspace, official, "pack", "server", "official.mcpb")
		}},
		{name: "`zip -6`", archive: in("plain.zip"), run: func() sample {
			fresh("plain.zip")
			return run(in("server"), "sh", "-c", "exec zip -6 -q -X ../plain.zip -@ <../list")
		}},
		{name: "`agentpack mcpb pack`", archive: in("ours.mcpb"), run: func() sample {
			fresh("ours.mcpb")
			return run(workspace, engine, "mcpb", "pack", "server", "ours.mcpb")
		}},
		{name: "`agentpack build`, nothing cached", archive: in(built), run: func() sample {
			fresh("cache", "agentpack-bin")
			return build()
		}},
		{name: "`agentpack build`, one file edited", archive: in(built), run: func() sample {
			// The first build adds agentpack-bin to the workspace, which the second notices.
			edit(workspace)
			build()
			edit(workspace)
			return build()
		}},
	}
	// Taking turns spreads the machine's moods over all of them.
	for range rounds {
		for _, c := range contenders {
			c.samples = append(c.samples, c.run())
		}
	}
	if !slices.Equal(packed, members(in("official.mcpb"))) {
		log.Panic("the two packers chose different files")
	}
	run(workspace, engine, "mcpb", "pack", "server", "ours.mcpb")
	run(workspace, "cmp", "ours.mcpb", built)
	printTable(len(packed), contenders)
}

func printTable(files int, contenders []*contender) {
	fmt.Printf("\n| %d files | Time | CPU time | Speed against `mcpb pack` | Against `zip -6` | Size against `mcpb pack` | Peak memory |\n", files)
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- |")
	official, zip := contenders[0], contenders[1]
	for _, c := range contenders {
		typical := c.typical()
		seconds := typical.wall.Seconds()
		fmt.Printf("| %s | %.3f s | %.3f s | %.1fx | %.1fx | %.3fx | %d MiB |\n", c.name, seconds, typical.cpu.Seconds(),
			official.typical().wall.Seconds()/seconds, zip.typical().wall.Seconds()/seconds, c.size()/official.size(), typical.peakMiB)
	}
}

func largeMember(engine, workspace string) {
	newWorkspace(workspace, 1)
	writeLargeMember(filepath.Join(workspace, "server", "large.bin"), *largeMiB<<20)
	fmt.Printf("\n| With one member of %d MiB | Time | CPU time | Peak memory |\n| --- | --- | --- | --- |\n", *largeMiB)
	row := func(name string, args ...string) {
		s := run(workspace, append([]string{engine, "--cache-dir", "cache"}, args...)...)
		fmt.Printf("| %s | %.1f s | %.1f s | %d MiB |\n", name, s.wall.Seconds(), s.cpu.Seconds(), s.peakMiB)
	}
	row("`agentpack mcpb pack`", "mcpb", "pack", "server", "ours.mcpb")
	row("`agentpack build`, nothing cached", "build", "//:bundle")
	edit(workspace)
	row("`agentpack build`, another file edited", "build", "//:bundle")
	check(os.Setenv("XDG_CONFIG_HOME", filepath.Join(workspace, "settings")))
	row("`agentpack mcpb sign`", "mcpb", "sign", "--self-signed", "ours.mcpb")
	row("`agentpack mcpb unpack`", "mcpb", "unpack", "ours.mcpb", "unpacked")
	run(workspace, "cmp", "server/large.bin", "unpacked/large.bin")
}

func main() {
	flag.Parse()
	if *generate != "" {
		newWorkspace(*generate, *copies)
		return
	}
	official, err := filepath.Abs(".peers/npm/node_modules/.bin/mcpb")
	check(err)
	scratch, err := os.MkdirTemp("", "agentpack-mcpb-bench-")
	check(err)
	defer os.RemoveAll(scratch)
	engine := filepath.Join(scratch, "agentpack")
	run("", "env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-o", engine, "./cmd/agentpack")

	compare(engine, official, filepath.Join(scratch, "server"), 1, max(*runs, 1))
	if *copies > 0 {
		compare(engine, official, filepath.Join(scratch, "larger"), *copies, max(*runs+1, 2)/2)
	}
	if *largeMiB > 0 {
		largeMember(engine, filepath.Join(scratch, "member"))
	}
}
