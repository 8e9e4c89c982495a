package bazel_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {
    listen %s;
    root cache;
    dav_methods PUT;
    create_full_put_path on;
    client_max_body_size 0;
  }
}
`

// startHTTPCache runs nginx as a Bazel cache on loopback, and returns its URL and its folder.
func startHTTPCache(t *testing.T) (url, dir string) {
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		nginx = testkit.Program(t, "/usr/sbin/nginx")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := free.Addr().String()
	require.NoError(t, free.Close())

	dir = t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"nginx.conf": fmt.Sprintf(nginxConfig, address)})
	server := exec.Command(nginx, "-p", dir, "-c", "nginx.conf", "-e", "error.log")
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	})
	require.Eventually(t, func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	}, time.Minute, 20*time.Millisecond)
	return "http://" + address, filepath.Join(dir, "cache")
}

func holds(t *testing.T, dir, marker string) bool {
	found := false
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		found = found || bytes.Contains(content, []byte(marker))
		return err
	}))
	return found
}

func recordedBuild(shareable string) map[string]string {
	return map[string]string{"recorded/BUILD": `load("@rules_agentpack//rules:defs.bzl", "desktop_capture", "desktop_env")
desktop_capture(name = "capture", srcs = glob(["capture/**"]), shareable = ` + shareable + `)
desktop_env(name = "env", capture = ":capture", env_name = "confidential-env")
`}
}

func TestARemoteCacheSharesAllButPrivateCaptures(t *testing.T) {
	url, served := startHTTPCache(t)
	checkout := func() (*testkit.Workspace, *testkit.Bazel) {
		w := newExamples(t)
		w.Write(recordedBuild("False"))
		require.NoError(t, os.CopyFS(w.Path("recorded/capture"), os.DirFS(testkit.Path("engine/internal/desktop/capture/testdata/mousepad-capture"))))
		return w, w.StartBazel("9")
	}
	first, bazel := checkout()
	want := testkit.RunBuild(t, first.Agentpack("build", "//..."))
	disk := t.TempDir()
	caches := []string{"//...", "--remote_cache=" + url, "--disk_cache=" + disk, "--remote_cache_async=false"}
	bazelBuild(t, bazel, caches...)

	second, otherBazel := checkout()
	said := bazelBuild(t, otherBazel, "//...", "--remote_cache="+url, "--remote_download_all")
	// Only the private capture runs again and, on Bazel 9.0, the folder with non-ASCII names.
	rerun := 1
	if strings.Contains(testkit.Run(t, bazel.Command("info", "release")).Stdout, " 9.0.") {
		rerun++
	}
	assert.Regexp(t, fmt.Sprintf(`processes: %d remote cache hit, \d+ internal, %d worker\.`, len(want.Targets)-rerun, rerun), said)
	requireSameOutputs(t, want, first, second.Path("bazel-bin"))

	// The document is in the seed, the evidence id in the report, and the name in nearly every other file.
	markers := []string{
		testkit.ReadFile(t, first.Path("bazel-bin/recorded/env/envs/confidential-env/seed/Documents/todo.txt")),
		"ev_e640bc614b75813a81feb3a8beafcd5a24f7edc7211969cde876bb22a87974f7",
		"confidential-env",
	}
	expectMarkers := func(expected bool) {
		for _, marker := range markers {
			assert.Equal(t, expected, holds(t, served, marker), "%q on the server", marker)
			assert.Equal(t, expected, holds(t, disk, marker), "%q in the disk cache", marker)
		}
	}
	expectMarkers(false)
	first.Write(recordedBuild("True"))
	bazelBuild(t, bazel, caches...)
	expectMarkers(true)
}
