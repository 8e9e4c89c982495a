//go:build linux

package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

//go:embed manifest.json
var manifest []byte

const buildFile = `load("@rules_agentpack//rules:defs.bzl", "mcpb_bundle")

mcpb_bundle(
    name = "bundle",
    srcs = glob(["server/**"]),
    default_excludes = True,
    strip_prefix = "server",
)
`

const (
	installedServer = ".peers/filesystem-server"
	entryPoint      = "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"
)

// newWorkspace makes a module whose folder "server" holds copies of the installed server.
func newWorkspace(dir string, copies int) {
	for i := range copies {
		dest := filepath.Join(dir, "server")
		if i > 0 {
			dest = filepath.Join(dest, fmt.Sprintf("copy%d", i))
		}
		measure.Check(os.MkdirAll(dest, 0o755))
		measure.Run("", "cp", "-RL", installedServer+"/.", dest)
	}
	for path, content := range map[string][]byte{
		"MODULE.bazel":         []byte(`bazel_dep(name = "rules_agentpack")` + "\n"),
		"BUILD.bazel":          []byte(buildFile),
		"server/manifest.json": manifest,
	} {
		measure.Check(os.WriteFile(filepath.Join(dir, path), content, 0o644))
	}
}

// writeLargeMember fills a file with the server's own files, over and over.
// Deflate looks back 32 KiB only, so the repetition makes it no easier.
func writeLargeMember(path string, size int64) {
	file, err := os.Create(path)
	measure.Check(err)
	for written := int64(0); written < size; {
		measure.Check(fs.WalkDir(os.DirFS(installedServer), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			content, err := os.ReadFile(filepath.Join(installedServer, name))
			measure.Check(err)
			n, err := file.Write(content[:min(int64(len(content)), size-written)])
			written += int64(n)
			return err
		}))
	}
	measure.Check(file.Close())
}

// edit changes one file of the server, each time to something new.
func edit(workspace string) {
	path := filepath.Join(workspace, "server", entryPoint)
	content, err := os.ReadFile(path)
	measure.Check(err)
	measure.Check(os.WriteFile(path, fmt.Appendf(content, "// edit %d\n", bytes.Count(content, []byte("\n"))), 0o755))
}
