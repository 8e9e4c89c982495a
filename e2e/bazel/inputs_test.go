package bazel_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const usersRules = `load("@rules_agentpack//rules:defs.bzl", "AgentpackInfo")

def _program_impl(ctx):
    out = ctx.actions.declare_file(ctx.label.name)
    notes = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.write(out, "#!/bin/sh\n", is_executable = True)
    ctx.actions.write(notes, "")
    return [DefaultInfo(executable = out, files = depset([out, notes]), runfiles = ctx.runfiles(ctx.files.data))]

program = rule(_program_impl, attrs = {"data": attr.label_list(allow_files = True)}, executable = True)

def _describe_impl(ctx):
    info = ctx.attr.src[AgentpackInfo]
    out = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.write(out, " ".join([info.artifact.basename, info.digest.basename, info.report.basename, str(info.private)]))
    return [DefaultInfo(files = depset([out])), AgentpackInfo(artifact = out, private = ctx.attr.private)]

describe = rule(_describe_impl, attrs = {"private": attr.bool(), "src": attr.label(providers = [AgentpackInfo])})
`

const inputsBuild = `load("@rules_agentpack//rules:defs.bzl", "desktop_capture", "desktop_env", "digest_test", "skill_bundle")
load(":rules.bzl", "describe", "program")

desktop_capture(name = "capture", srcs = glob(["capture/**"]))
desktop_env(name = "env", capture = ":capture", env_name = "confidential-env")
filegroup(name = "env_group", srcs = [":env"])
genrule(name = "env_copy", srcs = [":env"], outs = ["copy.md"], cmd = "cat $</README.md >$@", tags = ["no-cache"])
describe(name = "says_private", src = ":env")
describe(name = "says_public", src = ":whole")
describe(name = "is_private", src = ":whole", private = True)
digest_test(name = "private_test", target = ":grouped", digest = "0")

program(name = "run", data = ["data.txt"])
filegroup(name = "run_group", srcs = [":run"])
filegroup(name = "pages", srcs = glob(["pages/**"]))

[skill_bundle(name = name, srcs = [name + "/SKILL.md"], strip_prefix = name, files = files) for name, files in {
    "direct": {":env": "env"},
    "grouped": {":env_group": "env"},
    "copied": {":env_copy": "copy.md"},
    "marked": {":is_private": "a.txt"},
    "whole": {":run_group": "bin/", "data.txt": "bin/", ":pages": "docs/**"},
    "lossy": {":run": "bin/"},
    "lossy-group": {":run_group": "bin/"},
}.items()]
`

// checkInputs covers what passes from one target to the next: privacy, the public provider and runfiles.
func checkInputs(t *testing.T, w *testkit.Workspace, bazel *testkit.Bazel) {
	files := map[string]string{"inputs/BUILD": inputsBuild, "inputs/rules.bzl": usersRules, "inputs/data.txt": "", "inputs/pages/a/b.md": ""}
	for _, name := range []string{"direct", "grouped", "copied", "marked", "whole", "lossy", "lossy-group"} {
		files["inputs/"+name+"/SKILL.md"] = "---\nname: " + name + "\ndescription: Use it to test.\n---\nThe text of " + name + ".\n"
	}
	w.Write(files)
	defer os.RemoveAll(w.Path("inputs"))
	require.NoError(t, os.CopyFS(w.Path("inputs/capture"), os.DirFS(testkit.Path("engine/internal/desktop/capture/testdata/mousepad-capture"))))

	disk := t.TempDir()
	bazelBuild(t, bazel, "--disk_cache="+disk, "//inputs:direct", "//inputs:grouped", "//inputs:copied", "//inputs:marked",
		"//inputs:whole", "//inputs:says_private", "//inputs:says_public")
	assert.True(t, holds(t, disk, "The text of whole."))
	for _, private := range []string{"confidential-env", "The text of direct.", "The text of grouped.", "The text of copied.", "The text of marked."} {
		assert.False(t, holds(t, disk, private), "%q is in the disk cache", private)
	}
	assert.Equal(t, "env env.digest env.report.json True", testkit.ReadFile(t, w.Path("bazel-bin/inputs/says_private.txt")))
	assert.Equal(t, "whole whole.digest whole.report.json False", testkit.ReadFile(t, w.Path("bazel-bin/inputs/says_public.txt")))
	assert.FileExists(t, w.Path("bazel-bin/inputs/whole/docs/pages/a/b.md"))
	assert.Regexp(t, `ExecutionInfo: .*no-remote`, testkit.Run(t, bazel.Command("aquery", "mnemonic(TestRunner, //inputs:private_test)")).Stdout)

	ours := testkit.RunBuild(t, w.Agentpack("build", "//inputs:direct", "//inputs:grouped"))
	requireSameOutputs(t, ours, w, w.Path("bazel-bin"))
	for _, target := range ours.Targets {
		assert.True(t, target.Private, target.Label)
	}

	lossy := testkit.Try(t, bazel.Command("build", "--keep_going", "//inputs:lossy", "//inputs:lossy-group"))
	assert.NotZero(t, lossy.Status)
	for _, want := range []string{"//inputs:lossy: the executable //inputs:run has", "//inputs:lossy-group: the executable //inputs:run_group has"} {
		assert.Contains(t, lossy.Stderr, want+" runfiles that would not be packed, such as inputs/data.txt")
	}
}

// checkSourceFolder holds the manual to what each Bazel does after an edit inside such a folder.
func checkSourceFolder(t *testing.T, w *testkit.Workspace, bazel *testkit.Bazel, flavor string) {
	defer os.RemoveAll(w.Path("folder"))
	w.Write(map[string]string{"folder/src/SKILL.md": "---\nname: skill\ndescription: Use it to test.\n---\nGo.\n", "folder/BUILD": `load("@rules_agentpack//rules:defs.bzl", "skill_bundle")
skill_bundle(name = "skill", srcs = ["src"], strip_prefix = "src")`})
	builtAfterWriting := func(content string) string {
		w.Write(map[string]string{"folder/src/notes/a.txt": content})
		bazelBuild(t, bazel, "//folder:skill")
		return testkit.ReadFile(t, w.Path("bazel-bin/folder/skill/notes/a.txt"))
	}
	require.Equal(t, "first", builtAfterWriting("first"))
	if flavor == "7" {
		assert.Equal(t, "first", builtAfterWriting("unseen"), "Bazel 7 no longer needs the setting")
		w.Write(map[string]string{".bazelrc": manualBlock(t, "building.md", "# .bazelrc")})
		require.Equal(t, "seen", builtAfterWriting("seen"))
	}
	assert.Equal(t, "the last", builtAfterWriting("the last"))
}
