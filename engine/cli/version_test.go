package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/internal/testkit"
	"github.com/agentpack/rules_agentpack/starlark"
)

func TestAWorkspaceThatAsksForOtherRulesIsWarnedOf(t *testing.T) {
	defer func(r, c string) { release, archivedCommit = r, c }(release, archivedCommit)
	ours, other := strings.Repeat("ab", 20), strings.Repeat("cd", 20)
	release, archivedCommit = "1.2.0", ours+"\n"
	const dependency, module = `bazel_dep(name = "rules_agentpack", version = "1.1.0")` + "\n", `(module_name = "rules_agentpack", `
	for _, c := range []struct{ file, text, warning string }{
		{"MODULE.bazel", "", ""},
		{"MODULE.bazel", `bazel_dep(name = "rules_agentpack", version = "1.2.0")`, ""},
		{"MODULE.bazel", `bazel_dep(name = "rules_go", version = "1.1.0")`, ""},
		{"MODULE.bazel", dependency, "asks for rules_agentpack 1.1.0, but this agentpack is from commit " + ours},
		{"MODULE.bazel", "git_override" + module + `commit = "` + ours[:10] + `")` + "\n" + dependency, ""},
		{"MODULE.bazel", dependency + "git_override" + module + `tag = "v1.2.0")`, ""},
		{"MODULE.bazel", `C = "` + other + `"` + "\ngit_override" + module + "commit = C)", "asks for rules_agentpack " + other},
		{"MODULE.bazel", dependency + "archive_override" + module + `strip_prefix = "rules_agentpack-1.2.0")`, ""},
		{"MODULE.bazel", "archive_override" + module + `strip_prefix = "rules_agentpack-` + other + `")`, other},
		{"MODULE.bazel", dependency + "local_path_override" + module + `path = "` + testkit.Path() + `")`, ""},
		{"MODULE.bazel", "local_path_override" + module + `path = "fork")`, "takes the rules from fork, whose rules/defs.bzl"},
		{"WORKSPACE", `git_repository(name = "rules_agentpack", commit = "` + other + `")`, "WORKSPACE asks for"},
	} {
		dir := t.TempDir()
		testkit.WriteFiles(t, dir, map[string]string{c.file: c.text, "fork/rules/defs.bzl": "# older"})
		workspace, err := starlark.Open(dir)
		require.NoError(t, err)
		var findings finding.List
		warnOfOtherRules(&findings, workspace)
		if c.warning == "" {
			assert.Empty(t, findings.Warnings(), c.text)
		} else {
			assert.Contains(t, strings.Join(findings.Warnings(), "\n"), c.warning, c.text)
			assert.Equal(t, []string{"rules-differ"}, findings.Names(), c.text)
		}
	}
}
