// Package mcpb_test holds bundles to the official tool, strict zip readers, OpenSSL and real servers.
package mcpb_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

type files = map[string]string

func ours(t *testing.T, args ...string) *exec.Cmd {
	return testkit.Agentpack(t, append([]string{"mcpb"}, args...)...)
}

func official(t *testing.T, args ...string) *exec.Cmd {
	return exec.Command(testkit.Peer(t, "npm/node_modules/.bin/mcpb"), args...)
}

func script(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(testkit.Program(t, "node"), append([]string{filepath.Join("testdata", name)}, args...)...)
	cmd.Env = append(os.Environ(), "NODE_PATH="+testkit.Peer(t, "npm/node_modules"))
	return cmd
}

func in(dir string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = dir
	return cmd
}

func decode[T any](t *testing.T, encoded string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(encoded), &value), encoded)
	return value
}

func encode(t *testing.T, value any) string {
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

// refused runs a command that must fail with status 1 and say so.
func refused(t *testing.T, cmd *exec.Cmd, message string) {
	t.Helper()
	result := testkit.Try(t, cmd)
	require.Contains(t, result.Stdout+result.Stderr, message)
	require.Equal(t, 1, result.Status)
}

type packed struct {
	Path, Digest string
	Changed      bool
	Files        int
	NextStep     string `json:"next_step"`
	Warnings     []string
}

func report(t *testing.T, cmd *exec.Cmd) packed {
	t.Helper()
	cmd.Args = append(cmd.Args, "--json")
	return decode[packed](t, testkit.Run(t, cmd).Stdout)
}

// pack packs a folder into a new scratch folder.
func pack(t *testing.T, dir string, flags ...string) packed {
	t.Helper()
	return report(t, ours(t, append([]string{"pack", dir, filepath.Join(t.TempDir(), "a.mcpb")}, flags...)...))
}

// notes is a copy of the example Node server, with more files.
func notes(t *testing.T, more files) string {
	dir := filepath.Join(t.TempDir(), "notes")
	require.NoError(t, os.CopyFS(dir, os.DirFS(testkit.Path("examples", "mcp", "notes"))))
	testkit.WriteFiles(t, dir, more)
	return dir
}

// variedFiles has one of each kind of member: empty, stored, deflated and streamed.
func variedFiles() files {
	var lines strings.Builder
	for i := range 300_000 {
		fmt.Fprintln(&lines, i*7919)
	}
	return files{
		"empty": "", "naïve/日本語.txt": "text", "run": "#!/bin/sh\n",
		"lines.txt": lines.String(), "zeros": strings.Repeat("\x00", 3<<20),
	}
}

func members(t *testing.T, bundle string) (names []string) {
	reader, err := zip.OpenReader(bundle)
	require.NoError(t, err)
	defer reader.Close()
	for _, member := range reader.File {
		names = append(names, member.Name)
	}
	return names
}

func digest(t *testing.T, path string) string {
	return strings.TrimSpace(testkit.Run(t, testkit.Agentpack(t, "digest", path)).Stdout)
}

func pythonReads(t *testing.T, bundle string) string {
	const program = "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1]); assert z.testzip() is None; print(len(z.namelist()))"
	return testkit.Run(t, exec.Command(testkit.Program(t, "python3"), "-c", program, bundle)).Stdout
}

// requireEveryReaderAccepts returns the folder that the official tool unpacked.
func requireEveryReaderAccepts(t *testing.T, bundle string) string {
	t.Helper()
	count := fmt.Sprintln(len(members(t, bundle)))
	require.Equal(t, count, pythonReads(t, bundle))
	require.Equal(t, count, testkit.Run(t, script(t, "strict_read.cjs", bundle)).Stdout)
	testkit.Run(t, exec.Command(testkit.Program(t, "unzip"), "-tq", bundle))
	unpacked := t.TempDir()
	testkit.Run(t, official(t, "unpack", bundle, unpacked))
	testkit.Run(t, official(t, "validate", unpacked))
	return unpacked
}

func callTool(t *testing.T, unpacked string, userConfig any, tool string, arguments files) string {
	return testkit.Run(t, script(t, "call_tool.mjs", unpacked, encode(t, userConfig), tool, encode(t, arguments))).Stdout
}
