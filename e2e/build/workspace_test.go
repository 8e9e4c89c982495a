// Package build_test runs `agentpack build` and `agentpack cache` as users do.
package build_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const envBuild = `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env")

desktop_app(
    name = "app",
    command = ["mousepad", "~/Documents/todo.txt"],
    home = glob(["home/**"]),
    package = "mousepad",
    strip_prefix = "home",
    window_class = "Mousepad",
)

desktop_env(
    name = "env",
    capture = ":app",
)
`

// newMonorepo has the environments //p0:env, //p1:env and so on. Each has a
// file large enough to be a blob of its own in the store.
func newMonorepo(t *testing.T, packages int) *testkit.Workspace {
	files := map[string]string{}
	for i := range packages {
		files[fmt.Sprintf("p%d/BUILD", i)] = envBuild
		files[fmt.Sprintf("p%d/home/Documents/todo.txt", i)] = "eggs\n"
		files[fmt.Sprintf("p%d/home/Documents/photo.raw", i)] = noise(i, 64<<10)
	}
	return testkit.NewWorkspace(t, files)
}

func noise(seed, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
	return string(data)
}

func buildAll(t *testing.T, w *testkit.Workspace, flags ...string) testkit.BuildReport {
	t.Helper()
	return testkit.RunBuild(t, w.Agentpack(append([]string{"build", "//..."}, flags...)...))
}

func digestOf(t *testing.T, path string) string {
	t.Helper()
	return strings.TrimSpace(testkit.Run(t, testkit.Agentpack(t, "digest", path)).Stdout)
}

// requireBuilds checks that a build reports these digests, and that the outputs really have them.
func requireBuilds(t *testing.T, w *testkit.Workspace, want map[string]string) testkit.BuildReport {
	t.Helper()
	report := buildAll(t, w)
	require.Equal(t, want, report.Digests())
	for _, target := range report.Targets {
		require.Equal(t, target.Digest, digestOf(t, w.Path(target.Path)))
		require.Equal(t, target.Digest+"\n", testkit.ReadFile(t, w.Path(target.Path+".digest")))
	}
	return report
}
