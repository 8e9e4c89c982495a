package mcpb_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const (
	load   = `load("@rules_agentpack//rules:defs.bzl", "mcpb_bundle", "mcpb_test")` + "\n"
	fields = `author = "a", description = "d", version = "1.0.0", `
)

func TestTheExamplesAnswerToolCalls(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, files{"data/a.md": "first note"}).CopyExamples("mcp")
	built := testkit.RunBuild(t, w.Agentpack("build", "//mcp:all")).Digests()
	assert.Equal(t, pack(t, w.Path("mcp", "notes")).Digest, built["//mcp:notes"])
	words := requireEveryReaderAccepts(t, w.Path("agentpack-bin", "mcp", "word_count.mcpb"))
	assert.Equal(t, "3 words\nto: 2", callTool(t, words, map[string]int{"top": 1}, "count_words", files{"text": "To and to"}))
	assert.Equal(t, "first note", callTool(t, w.Path("mcp", "notes"), files{"folder": w.Path("data")}, "read_note", files{"name": "a.md"}))
}

func TestARebuildEqualsACleanBuild(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, files{"BUILD": load + `mcpb_bundle(name = "b", srcs = glob(["s/**"]), strip_prefix = "s")`})
	testkit.WriteFiles(t, w.Path("s"), variedFiles())
	testkit.Run(t, ours(t, "unpack", pack(t, notes(t, nil)).Path, w.Path("s")))
	for _, edit := range []files{nil, {"s/empty": "no longer"}, {"s/added": "#!/bin/sh\n"}} {
		w.Write(edit)
		dry := testkit.RunBuild(t, w.Agentpack("build", "//:b", "--dry-run"))
		written := testkit.RunBuild(t, w.Agentpack("build", "//:b"))
		assert.True(t, dry.Targets[0].Changed && written.Targets[0].Changed)
		assert.Equal(t, pack(t, w.Path("s")).Digest, written.Targets[0].Digest)
	}
	w.Write(files{"s/added": ""})
	assert.Contains(t, testkit.Run(t, w.Agentpack("build", "//:b")).Stderr, "Installing is your step")
}

func TestAttributesThatMakeNoManifestAreRefused(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, files{"i.js": "", "manifest.json": "{}", "other.json": "{}"})
	const whole = fields + `entry_point = "i.js", srcs = ["i.js"], `
	for attributes, fault := range map[string]string{
		`files = {"i.js": "a/manifest.json"}`:                "but is at a/manifest.json; set strip_prefix",
		`srcs = ["i.js"]`:                                    "there is no manifest",
		`version = "1.0.0"`:                                  "also needs `author`, `description`, `entry_point`",
		whole + `manifest = "other.json"`:                    "keep one or the other",
		`manifest = "other.json", srcs = ["manifest.json"]`:  "would be replaced",
		whole + `user_config = {"k": "text"}`:                `user_config["k"] must be a JSON object`,
		whole + `extra_fields = '{"author": {"name": "b"}}'`: "extra_fields repeats the field author.name",
		whole + `platforms = ["windows"]`:                    "must be one of darwin, linux, win32",
	} {
		w.Write(files{"BUILD": load + `mcpb_bundle(name = "b", ` + attributes + ")"})
		result := testkit.Try(t, w.Agentpack("build", "//:b"))
		assert.Equal(t, 1, result.Status)
		assert.Contains(t, result.Stderr, "//:b")
		assert.Contains(t, result.Stderr, fault)
	}
}

const generators = `
def _tree_impl(ctx):
    out = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run_shell(outputs = [out], command = "mkdir -p {0}/sub && echo 1 >{0}/sub/a".format(out.path))
    return [DefaultInfo(files = depset([out]))]

tree = rule(_tree_impl)

def _program_impl(ctx):
    out = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(out, "#!/bin/sh\n", is_executable = True)
    return [DefaultInfo(executable = out, runfiles = ctx.runfiles(ctx.files.data))]

program = rule(_program_impl, attrs = {"data": attr.label_list(allow_files = True)}, executable = True)
`

func TestBazel(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "node")
	w := testkit.NewWorkspace(t, files{
		"both/BUILD": load + `mcpb_bundle(name = "b", srcs = glob(["s/**"]), strip_prefix = "s", files = {"extra.bin": "inner/"},
			entry_point = "i.js", default_excludes = True, exclude = ["*.txt"], executables = ["i.js"], author = "Zoë <&>", version = "1.0.0",
			description = """two` + "\r\n" + `lines""", tools = {"z": "last", "a": ""}, extra_fields = json.encode({"_meta": {"com.example": {"n": 1e6}}}))`,
		"both/extra.bin": "", "both/s/i.js": "", "both/s/a.txt": "", "both/s/a.map": "", "both/s/é.md": strings.Repeat("text ", 99),
		"made/rules.bzl": generators, "made/data.txt": "",
		"made/BUILD": load + `load(":rules.bzl", "program", "tree")
tree(name = "tree")
genrule(name = "text", outs = ["text.txt"], cmd = "echo 2 >$@")
program(name = "run", data = ["data.txt"])
[mcpb_bundle(name = name, srcs = [":run"] + more, ` + fields + `entry_point = "run", platforms = ["linux"])
 for name, more in {"whole": [":tree", ":text", "data.txt"], "lossy": []}.items()]
mcpb_test(name = "mute_test", bundle = ":whole")`,
	}).CopyExamples("mcp")
	bazel := w.StartBazel("9")
	testkit.Run(t, bazel.Command("test", "--output_groups=+report", "//mcp/...", "//both:b", "//made:whole"))

	built := testkit.RunBuild(t, w.Agentpack("build", "//mcp:all", "//mcp/units", "//both:b"))
	require.Len(t, built.Targets, 4)
	for _, target := range built.Targets {
		fromBazel := w.Path(strings.Replace(target.Path, "agentpack-bin", "bazel-bin", 1))
		assert.Equal(t, target.Digest, digest(t, fromBazel), target.Label)
		report := func(bundle string) string {
			return testkit.ReadFile(t, strings.TrimSuffix(bundle, ".mcpb")+".report.json")
		}
		assert.Equal(t, report(w.Path(target.Path)), report(fromBazel))
	}
	assert.Equal(t, []string{"data.txt", "manifest.json", "run", "text.txt", "tree/sub/a"}, members(t, w.Path("bazel-bin", "made", "whole.mcpb")))
	refused(t, bazel.Command("build", "//made:lossy"), "the executable //made:run has runfiles that would not be packed, such as made/data.txt")
	failed := testkit.Try(t, bazel.Command("test", "--test_output=errors", "//made:mute_test"))
	assert.NotZero(t, failed.Status)
	assert.Contains(t, failed.Stdout+failed.Stderr, "the server did not list its tools")
}
