package apps_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const loadTests = `load("@rules_agentpack//rules:defs.bzl", "digest_test")` + "\n"

func TestTestRunsDigestTestsAndReportsEach(t *testing.T) {
	t.Parallel()
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("content")))
	w := testkit.NewWorkspace(t, map[string]string{"pins/same.zip": "content", "pins/other.zip": "changed", "pins/BUILD.bazel": loadTests + fmt.Sprintf(`
digest_test(name = "same", target = "same.zip", digest = %[1]q, tags = ["exclusive"])
digest_test(name = "other", target = "other.zip", digest = %[1]q, flaky = True)
digest_test(name = "manual", target = "other.zip", digest = %[1]q, tags = ["manual"], args = ["--label '//a b:c'"])
digest_test(name = "variable", target = "same.zip", digest = %[1]q, tags = ["manual"], args = ["$(location same.zip)"])
filegroup(name = "files", srcs = ["same.zip"])
`, digest)})

	outcomes, result := runTests(t, w, "//...")
	assert.Equal(t, 1, result.Status)
	assert.Len(t, outcomes, 2)
	assert.Equal(t, outcome{"//pins:same", "passed", digest + "\n"}, outcomes["//pins:same"])
	assert.Equal(t, "failed", outcomes["//pins:other"].Status)
	assert.Contains(t, outcomes["//pins:other"].Log, "Attempt 3")
	assert.Contains(t, result.Stderr, "if the change is meant")

	fromPackage := testkit.Run(t, w.Agentpack("-C", "pins", "test", ":same"))
	assert.Regexp(t, `^//pins:same  passed  [\d.]+s  \.\./agentpack-bin/pins/same\.log\n$`, fromPackage.Stdout)

	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"//pins:manual"}, 1, "//a b:c: the digest is"},
		{[]string{"//pins:same", "--test-arg=--no-such-flag"}, 1, "unknown flag: --no-such-flag"},
		{[]string{"//pins:same", "--test-output=all"}, 0, digest},
		{[]string{"//pins:same", "--test-timeout=1ns"}, 1, "The test was stopped after 1ns"},
		{[]string{"//pins:variable"}, 1, "Bazel"},
		{[]string{"//pins:files"}, 2, "matches no test"},
		{[]string{"//pins:sane"}, 1, "sane"},
		{nil, 2, "name what to test"},
	} {
		result := testkit.Try(t, w.Agentpack(append([]string{"test"}, c.args...)...))
		assert.Equal(t, c.status, result.Status, c.args)
		assert.Contains(t, result.Stderr, c.says, c.args)
	}
}

func TestTestBuildsABundleAndStartsItsServer(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "python3")
	w := testkit.NewWorkspace(t, nil).CopyExamples("mcp")
	outcomes, result := runTests(t, w, "//mcp:word_count_test")
	assert.Zero(t, result.Status, result.Stderr)
	assert.Contains(t, outcomes["//mcp:word_count_test"].Log, "count_words")

	w.Write(map[string]string{"mcp/word-count/server.py": "raise SystemExit('no licence key')\n"})
	outcomes, _ = runTests(t, w, "//mcp:word_count_test")
	assert.Equal(t, "failed", outcomes["//mcp:word_count_test"].Status)
	assert.Contains(t, outcomes["//mcp:word_count_test"].Log, "no licence key")
}
