//go:build linux

package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/internal/testkit/registry"
	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

const lockBuildFile = `load("@rules_agentpack//rules:defs.bzl", "mcpb_bundle", "npm_packages")

npm_packages(
    name = "deps",
    lock = "server/package-lock.json",
)

mcpb_bundle(
    name = "bundle",
    srcs = ["server/manifest.json", "server/package.json"],
    default_excludes = True,
    packages = ":deps",
    strip_prefix = "server",
)
`

// compareFromLock times the way from the server's lock to its archive, with nothing but the downloads cached.
func compareFromLock(engine, official, workspace string, rounds int) {
	in := func(name string) string { return filepath.Join(workspace, name) }
	project, err := os.ReadFile("tools/peers/filesystem-server.json")
	measure.Check(err)
	measure.Check(os.MkdirAll(in("server"), 0o755))
	for path, content := range map[string][]byte{
		"MODULE.bazel": []byte(`bazel_dep(name = "rules_agentpack")` + "\n"), "BUILD.bazel": []byte(lockBuildFile),
		"server/manifest.json": manifest, "server/package.json": project,
	} {
		measure.Check(os.WriteFile(in(path), content, 0o644))
	}
	handler, err := registry.New(".peers/tarballs")
	measure.Check(err)
	server := httptest.NewServer(handler)
	npm, ours := npmWith(workspace, server.URL), engineWith(engine, workspace)
	npm("install", "--omit-lockfile-registry-resolved=false")
	ours("mcpb", "pack", "server", "ours.mcpb", "--from-lock", "--registry", server.URL)
	server.Close()

	contenders := append([]*contender{{name: "`npm ci --offline`, then `mcpb pack`", run: func() measure.Sample {
		return total(npm("ci", "--offline", "--omit=dev"), measure.Run(workspace, official, "pack", "server", "official.mcpb"))
	}}}, oursFromLock(engine, workspace, "//:bundle")...)
	for range rounds {
		for _, c := range contenders {
			measure.Check(os.RemoveAll(in("server/node_modules")))
			c.samples = append(c.samples, c.run())
		}
	}
	requireSameMembers(in("ours.mcpb"), in("official.mcpb"))
	measure.Run(workspace, "cmp", "ours.mcpb", "agentpack-bin/bundle.mcpb")
	printFromLock(fmt.Sprintf("From the lock to %d files", len(members(in("ours.mcpb")))), contenders)
}

// npmWith runs npm in the workspace's server, with a cache of its own.
func npmWith(workspace, registry string) func(args ...string) measure.Sample {
	return func(args ...string) measure.Sample {
		return measure.Run(filepath.Join(workspace, "server"), append([]string{"npm", "--registry", registry, "--cache", filepath.Join(workspace, "npm-cache"),
			"--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"}, args...)...)
	}
}

func engineWith(engine, workspace string) func(args ...string) measure.Sample {
	return func(args ...string) measure.Sample {
		return measure.Run(workspace, append([]string{engine, "--cache-dir", filepath.Join(workspace, "cache")}, args...)...)
	}
}

// total is the cost of steps that run one after another.
func total(steps ...measure.Sample) (sum measure.Sample) {
	for _, step := range steps {
		sum.Wall += step.Wall
		sum.CPU += step.CPU
		sum.PeakMiB = max(sum.PeakMiB, step.PeakMiB)
	}
	return sum
}

// oursFromLock gives both of our ways from a lock to the archive.
func oursFromLock(engine, workspace, label string) []*contender {
	ours := engineWith(engine, workspace)
	return []*contender{
		{name: "`agentpack mcpb pack --from-lock`", run: func() measure.Sample {
			measure.Check(os.Remove(filepath.Join(workspace, "ours.mcpb")))
			return ours("mcpb", "pack", "server", "ours.mcpb", "--from-lock", "--offline")
		}},
		{name: "`agentpack build`", run: func() measure.Sample {
			stores, err := filepath.Glob(filepath.Join(workspace, "cache", "store-*"))
			measure.Check(err)
			for _, path := range append(stores, filepath.Join(workspace, "agentpack-bin")) {
				measure.Check(os.RemoveAll(path))
			}
			return ours("build", label, "--offline")
		}},
	}
}

func printFromLock(title string, contenders []*contender) {
	fmt.Printf("\n| %s | Time | Speed | Peak memory |\n| --- | --- | --- | --- |\n", title)
	for _, c := range contenders {
		typical := measure.Typical(c.samples)
		fmt.Printf("| %s | %s | %.1fx | %d MiB |\n", c.name, typical.Time(),
			measure.Typical(contenders[0].samples).Wall.Seconds()/typical.Wall.Seconds(), typical.PeakMiB)
	}
}
