// Package bazel_test holds real Bazel against `agentpack build`.
package bazel_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// awkwardNames is a package whose file names could be taken for flags, param files or other text.
var awkwardNames = map[string]string{
	"awkward/BUILD": `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task")

desktop_app(
    name = "app",
    command = ["mousepad", "~/Documents/voilà 日本.txt"],
    home = glob(["**"], exclude = ["BUILD", "solution/**"]),
    package = "mousepad",
    title = "Éditeur <\"à\"> & 🙂",
    window_class = "Mousepad",
)

desktop_task(
    name = "edit",
    checks = [check.lines_present("Documents/voilà 日本.txt", lines = ["à <b>", "déjà"])],
    prompt = """In Mousepad, add "déjà" — voilà""",
    solution = glob(["solution/**"]),
    strip_prefix = "solution",
)

desktop_env(name = "env", capture = ":app", tasks = [":edit"])
`,
	"awkward/Documents/voilà 日本.txt":          "à <b>\n",
	"awkward/solution/Documents/voilà 日本.txt": "à <b>\ndéjà\n",
	"awkward/Documents/two words=1.txt":       "1",
	"awkward/Documents/@nested":               "2",
	"awkward/@top":                            "3",
	"awkward/-n":                              "4",
	"awkward/--persistent_worker":             "5",
}

// newExamples is a copy of examples/, with the awkward package.
func newExamples(t *testing.T) *testkit.Workspace {
	return testkit.NewWorkspace(t, awkwardNames).CopyExamples()
}

// elsewhere runs cmd as on a machine with another umask, time zone, locale and user.
func elsewhere(cmd *exec.Cmd) *exec.Cmd {
	shell := exec.Command("sh", append([]string{"-c", `umask 077; exec "$@"`, "sh"}, cmd.Args...)...)
	shell.Dir = cmd.Dir
	shell.Env = append(cmd.Environ(), "TZ=Pacific/Kiritimati", "LANG=tr_TR.UTF-8", "LC_ALL=POSIX", "USER=other")
	return shell
}

// bazelBuild builds with all three outputs, and returns what Bazel said.
func bazelBuild(t *testing.T, bazel *testkit.Bazel, args ...string) string {
	t.Helper()
	return testkit.Run(t, bazel.Command(append([]string{"build", "--output_groups=+digest,+report"}, args...)...)).Stderr
}

// requireSameOutputs compares what `agentpack build` left in from with Bazel's outputs in bin.
func requireSameOutputs(t *testing.T, report testkit.BuildReport, from *testkit.Workspace, bin string) {
	t.Helper()
	require.NotEmpty(t, report.Targets)
	for _, target := range report.Targets {
		artifact := filepath.Join(bin, strings.TrimPrefix(target.Path, "agentpack-bin/"))
		if testkit.Run(t, testkit.Agentpack(t, "digest", artifact)).Stdout != target.Digest+"\n" {
			t.Errorf("%s differs:\n%s", target.Label, testkit.Try(t, testkit.Agentpack(t, "diff", from.Path(target.Path), artifact)).Stdout)
		}
		stem := strings.Replace(strings.TrimPrefix(target.Label, "//"), ":", "/", 1)
		for _, extra := range []string{stem + ".digest", stem + ".report.json"} {
			assert.Equal(t, testkit.ReadFile(t, from.Path("agentpack-bin", extra)), testkit.ReadFile(t, bin, extra), extra)
		}
	}
}

// snapshot commits the checkout, as it is now, to a new git repository.
func snapshot(t *testing.T) (dir, commit string) {
	dir = t.TempDir()
	git := func(args ...string) string {
		where := []string{"--git-dir", filepath.Join(dir, ".git"), "--work-tree", testkit.Path(), "-c", "user.name=test", "-c", "user.email=test@example.com"}
		cmd := exec.Command(testkit.Program(t, "git"), append(where, args...)...)
		cmd.Dir = testkit.Path()
		return strings.TrimSpace(testkit.Run(t, cmd).Stdout)
	}
	testkit.Run(t, exec.Command(testkit.Program(t, "git"), "init", "-q", dir))
	git("add", "--all")
	git("commit", "-q", "--no-gpg-sign", "-m", "Snapshot")
	testkit.Run(t, exec.Command("git", "-C", dir, "reset", "-q", "--hard"))
	return dir, git("rev-parse", "HEAD")
}

func gitModule(dir, commit string) string {
	return fmt.Sprintf(`bazel_dep(name = "rules_agentpack")
git_override(module_name = "rules_agentpack", remote = %q, commit = %q)
`, "file://"+dir, commit)
}

// manualBlock is the block of code in a page of docs/ that starts with this line.
func manualBlock(t *testing.T, page, firstLine string) string {
	_, rest, found := strings.Cut(testkit.ReadFile(t, testkit.Path("docs", page)), "\n"+firstLine+"\n")
	require.True(t, found, "docs/%s has no line %q", page, firstLine)
	block, _, _ := strings.Cut(rest, "```")
	return block
}
