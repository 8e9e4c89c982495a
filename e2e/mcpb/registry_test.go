package mcpb_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
	"github.com/agentpack/rules_agentpack/internal/testkit/registry"
)

const loadPackages = `load("@rules_agentpack//rules:defs.bzl", "mcpb_bundle", "mcpb_test", "npm_packages", "python_packages")` + "\n"

// loopback is a registry, and the real installers set up to use it alone.
type loopback struct {
	*httptest.Server
	t    *testing.T
	home string
	// intercept, if it is set, may answer a request in the registry's place.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func serve(t *testing.T, folders ...string) *loopback {
	handler, err := registry.New(folders...)
	require.NoError(t, err)
	l := &loopback{t: t, home: t.TempDir()}
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := l.intercept.Load(); intercept == nil || !(*intercept)(w, r) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(l.Close)
	return l
}

func (l *loopback) run(dir, program string, args ...string) string {
	l.t.Helper()
	cmd := in(dir, exec.Command(program, args...))
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + l.home, "UV_DEFAULT_INDEX=" + l.URL + "/simple", "UV_PYTHON_DOWNLOADS=never"}
	return testkit.Run(l.t, cmd).Stdout
}

func (l *loopback) npm(dir string, args ...string) {
	l.t.Helper()
	l.run(dir, testkit.Program(l.t, "npm"), append([]string{"--registry=" + l.URL, "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"}, args...)...)
}

func (l *loopback) uv(dir string, args ...string) string {
	l.t.Helper()
	return l.run(dir, testkit.Peer(l.t, "wheels/venv/bin/uv"), append(args, "--python", testkit.Peer(l.t, "wheels/venv/bin/python"))...)
}

// bare runs the engine as in a fresh clone: with no program on PATH, no settings, and this cache.
func bare(cmd *exec.Cmd, cache string, variables ...string) *exec.Cmd {
	cmd.Env = append([]string{"PATH=", "AGENTPACK_CACHE_DIR=" + cache}, variables...)
	return cmd
}

func tarball(t *testing.T, content files) string {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(content[name]))}))
		_, err := archive.Write([]byte(content[name]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, compressor.Close())
	return packed.String()
}

// publish makes a folder of small packages, from NAME@VERSION to more fields of
// package.json. Each exports its version, and what its dependencies export.
func publish(t *testing.T, packages files) string {
	folder := t.TempDir()
	for spec, fields := range packages {
		at := strings.LastIndex(spec, "@")
		content := files{
			"package.json": `{"name": "` + spec[:at] + `", "version": "` + spec[at+1:] + `"` + fields + `}`,
			"index.js":     treeScript, ".gitignore": "",
		}
		if strings.Contains(fields, "bundleDependencies") {
			content["node_modules/inner/package.json"], content["node_modules/inner/index.js"] = `{"name": "inner", "version": "1.0.0"}`, treeScript
		}
		testkit.WriteFiles(t, folder, files{strings.ReplaceAll(spec, "/", "-") + ".tgz": tarball(t, content)})
	}
	return folder
}

const treeScript = `const own = require("./package.json");
module.exports = { [own.name + "@" + own.version]: Object.keys(own.dependencies ?? {}).map((name) => require(name)) };
`

func resolvedTree(t *testing.T, folder string) string {
	return testkit.Run(t, in(folder, exec.Command(testkit.Program(t, "node"), "-p", `JSON.stringify(require("./index.js"))`))).Stdout
}

func nodeManifest(entryPoint, more string) string {
	return `{"manifest_version": "0.3", "name": "s", "version": "1.0.0", "description": "d", "author": {"name": "a"}, ` + more +
		`"server": {"type": "node", "entry_point": "` + entryPoint + `", "mcp_config": {"command": "node", "args": ["${__dirname}/` + entryPoint + `"]}}}`
}

func unpacked(t *testing.T, bundle string) string {
	folder := filepath.Join(fastScratch(t), "unpacked")
	testkit.Run(t, ours(t, "unpack", bundle, folder))
	return folder
}

// contents maps each regular file below a folder to its content, but for those with one of the strings in their path.
func contents(t *testing.T, folder string, except ...string) files {
	found := files{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !slices.ContainsFunc(except, func(part string) bool { return strings.Contains("/"+name, part) }) {
			found[name] = testkit.ReadFile(t, folder, name)
		}
		return err
	}))
	return found
}

func requireSameFiles(t *testing.T, expected, actual files) {
	t.Helper()
	require.NotEmpty(t, expected)
	require.Equal(t, slices.Sorted(maps.Keys(expected)), slices.Sorted(maps.Keys(actual)))
	for name, content := range expected {
		require.True(t, content == actual[name], "%s differs", name)
	}
}
