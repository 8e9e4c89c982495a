//go:build linux

// Command mcpb packs a real Node server with agentpack, the official packer and
// zip, side by side, and prints the tables of docs/benchmarks.md. After
// tools/install-peers, run it from the checkout's root:
//
//	go run ./tools/bench/mcpb
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

var (
	runs     = flag.Int("runs", 5, "rounds on the server; the larger tree gets half as many")
	copies   = flag.Int("copies", 10, "copies of the server in the larger tree; 0 for none")
	largeMiB = flag.Int64("large", 2048, "size of the large member in MiB; 0 for none")
	generate = flag.String("generate", "", "only write the larger tree to this `folder`")
)

// contender is one way to get the archive.
type contender struct {
	name    string
	archive string
	run     func() measure.Sample
	samples []measure.Sample
}

func (c *contender) size() float64 {
	info, err := os.Stat(c.archive)
	measure.Check(err)
	return float64(info.Size())
}

func members(archive string) []string {
	names := strings.Split(strings.TrimSpace(measure.Run("", "unzip", "-Z1", archive).Output), "\n")
	slices.Sort(names)
	return names
}

// requireSameMembers allows for npm's note of the installation, which only the official packer takes.
func requireSameMembers(ours, official string) {
	theirs := slices.DeleteFunc(members(official), func(name string) bool { return filepath.Base(name) == ".package-lock.json" })
	if !slices.Equal(members(ours), theirs) {
		log.Panic("the two packers chose different files")
	}
}

func compare(engine, official, workspace string, copies, rounds int) {
	newWorkspace(workspace, copies)
	in := func(name string) string { return filepath.Join(workspace, name) }
	fresh := func(paths ...string) {
		for _, path := range paths {
			measure.Check(os.RemoveAll(in(path)))
		}
	}
	build := func() measure.Sample {
		built := measure.Run(workspace, engine, "--cache-dir", in("cache"), "build", "//:bundle")
		if !strings.Contains(built.Output, "1 built") {
			measure.Check(fmt.Errorf("nothing was built:\n%s", built.Output))
		}
		return built
	}
	// zip gets the list of files ready-made, and checks nothing.
	measure.Run(workspace, engine, "mcpb", "pack", "server", "ours.mcpb")
	packed := members(in("ours.mcpb"))
	measure.Check(os.WriteFile(in("list"), []byte(strings.Join(packed, "\n")), 0o644))

	const built = "agentpack-bin/bundle.mcpb"
	contenders := []*contender{
		{name: "`mcpb pack`", archive: in("official.mcpb"), run: func() measure.Sample {
			fresh("official.mcpb")
			return measure.Run(workspace, official, "pack", "server", "official.mcpb")
		}},
		{name: "`zip -6`", archive: in("plain.zip"), run: func() measure.Sample {
			fresh("plain.zip")
			return measure.Run(in("server"), "sh", "-c", "exec zip -6 -q -X ../plain.zip -@ <../list")
		}},
		{name: "`agentpack mcpb pack`", archive: in("ours.mcpb"), run: func() measure.Sample {
			fresh("ours.mcpb")
			return measure.Run(workspace, engine, "mcpb", "pack", "server", "ours.mcpb")
		}},
		{name: "`agentpack build`, nothing cached", archive: in(built), run: func() measure.Sample {
			fresh("cache", "agentpack-bin")
			return build()
		}},
		{name: "`agentpack build`, one file edited", archive: in(built), run: func() measure.Sample {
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
	requireSameMembers(in("ours.mcpb"), in("official.mcpb"))
	measure.Run(workspace, engine, "mcpb", "pack", "server", "ours.mcpb")
	measure.Run(workspace, "cmp", "ours.mcpb", built)
	printTable(len(packed), contenders)
}

func printTable(files int, contenders []*contender) {
	fmt.Printf("\n| %d files | Time | Speed against `mcpb pack` | Against `zip -6` | Size against `mcpb pack` | Peak memory |\n", files)
	fmt.Println("| --- | --- | --- | --- | --- | --- |")
	official, zip := contenders[0], contenders[1]
	for _, c := range contenders {
		typical := measure.Typical(c.samples)
		seconds := typical.Wall.Seconds()
		fmt.Printf("| %s | %s | %.1fx | %.1fx | %.3fx | %d MiB |\n", c.name, typical.Time(),
			measure.Typical(official.samples).Wall.Seconds()/seconds, measure.Typical(zip.samples).Wall.Seconds()/seconds, c.size()/official.size(), typical.PeakMiB)
	}
}

func largeMember(engine, workspace string) {
	newWorkspace(workspace, 1)
	writeLargeMember(filepath.Join(workspace, "server", "large.bin"), *largeMiB<<20)
	fmt.Printf("\n| With one member of %d MiB | Time | CPU time | Peak memory |\n| --- | --- | --- | --- |\n", *largeMiB)
	row := func(name string, args ...string) {
		s := measure.Run(workspace, append([]string{engine, "--cache-dir", "cache"}, args...)...)
		fmt.Printf("| %s | %.1f s | %.1f s | %d MiB |\n", name, s.Wall.Seconds(), s.CPU.Seconds(), s.PeakMiB)
	}
	row("`agentpack mcpb pack`", "mcpb", "pack", "server", "ours.mcpb")
	row("`agentpack build`, nothing cached", "build", "//:bundle")
	edit(workspace)
	row("`agentpack build`, another file edited", "build", "//:bundle")
	measure.Check(os.Setenv("XDG_CONFIG_HOME", filepath.Join(workspace, "settings")))
	row("`agentpack mcpb sign`", "mcpb", "sign", "--self-signed", "ours.mcpb")
	row("`agentpack mcpb unpack`", "mcpb", "unpack", "ours.mcpb", "unpacked")
	measure.Run(workspace, "cmp", "server/large.bin", "unpacked/large.bin")
}

func main() {
	flag.Parse()
	if *generate != "" {
		newWorkspace(*generate, *copies)
		return
	}
	official, err := filepath.Abs(".peers/npm/node_modules/.bin/mcpb")
	measure.Check(err)
	scratch, err := os.MkdirTemp("", "agentpack-mcpb-bench-")
	measure.Check(err)
	defer os.RemoveAll(scratch)
	engine := measure.Engine(scratch)

	compare(engine, official, filepath.Join(scratch, "server"), 1, max(*runs, 1))
	compareFromLock(engine, official, filepath.Join(scratch, "lock"), max(*runs, 1))
	compareTypeScript(engine, official, filepath.Join(scratch, "typescript"), max(*runs, 1))
	if *copies > 0 {
		compare(engine, official, filepath.Join(scratch, "larger"), *copies, max(*runs+1, 2)/2)
	}
	if *largeMiB > 0 {
		largeMember(engine, filepath.Join(scratch, "member"))
	}
}
