package build_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// Each target but "public" is made from the capture, most of them through another.
const privateBuild = `load("@rules_agentpack//rules:defs.bzl", "agent_marketplace", "agent_plugin", "check", "desktop_capture", "desktop_env",
     "desktop_task", "harbor_dataset", "mcpb_bundle", "skill_bundle", "skill_set")

desktop_capture(name = "capture", srcs = glob(["capture/**"]), shareable = False)
desktop_task(name = "task", prompt = "Add it.", checks = [check.file_present("Documents/new.txt")], solution = ["Documents/new.txt"])
desktop_env(name = "env", capture = ":capture")
desktop_env(name = "graded", capture = ":capture", tasks = [":task"])
harbor_dataset(name = "dataset", envs = [":graded"])

filegroup(name = "report", srcs = [":env"], output_group = "report")
alias(name = "other_name", actual = ":report")
mcpb_bundle(name = "server", srcs = ["i.js"], files = {":env": "env"}, entry_point = "i.js", author = "A", description = "D", version = "1.0.0")
skill_bundle(name = "skill", srcs = ["s/skill/SKILL.md"], strip_prefix = "s/skill", files = {":other_name": "report.json"})
skill_set(name = "set", srcs = ["s/skill/SKILL.md"], strip_prefix = "s", files = {":server": "skill/server.zip"})
skill_bundle(name = "public", srcs = ["s/public/SKILL.md"], strip_prefix = "s/public")

agent_plugin(name = "with-server", servers = [":server"], author = "A", description = "D", version = "1.0.0")
agent_plugin(name = "with-skills", skills = [":public", ":set"], author = "A", description = "D", version = "1.0.0")
agent_marketplace(name = "market", plugins = [":with-skills"], owner = "A")
`

func TestPrivacyFollowsThroughEveryRule(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{
		"BUILD": privateBuild, "Documents/new.txt": "new\n", "i.js": "",
		"s/skill/SKILL.md": skillText("skill", "Go.\n"), "s/public/SKILL.md": skillText("public", "Go.\n"),
	})
	require.NoError(t, os.CopyFS(w.Path("capture"), os.DirFS(testkit.Path("engine/internal/desktop/capture/testdata/mousepad-capture"))))
	report := buildAll(t, w)
	assert.Len(t, report.Targets, 10)
	for _, target := range report.Targets {
		assert.Equal(t, target.Label != "//:public", target.Private, target.Label)
	}

	refused := testkit.Try(t, w.Agentpack("build", "//:market", "--out", "dist", "--fail-on-warning"))
	assert.Equal(t, 1, refused.Status)
	assert.Contains(t, refused.Stderr, "[private-output]")
	assert.NoDirExists(t, w.Path("dist"))
}
