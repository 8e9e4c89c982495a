package build_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// lfsPointer is the example of Git LFS's specification.
const lfsPointer = `version https://git-lfs.github.com/spec/v1
oid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393
size 12345
`

const shippingBuild = `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task", "mcpb_bundle", "skill_bundle")
desktop_app(name = "app", command = ["mousepad"], home = glob(["home/**"]), package = "mousepad", strip_prefix = "home", window_class = "Mousepad", allow = [])
desktop_task(name = "task", prompt = "Add it.", checks = [check.file_present("Documents/new.bin")], solution = glob(["solution/**"]), strip_prefix = "solution")
desktop_env(name = "env", capture = ":app", tasks = [":task"])
skill_bundle(name = "skill", srcs = ["s"], strip_prefix = "s", allow = [])
mcpb_bundle(name = "server", srcs = glob(["server/**"]), strip_prefix = "server", entry_point = "i.js", author = "A", description = "D", version = "1.0.0", allow = [])
`

func TestAGitLFSPointerShipsNowhere(t *testing.T) {
	t.Parallel()
	for path, owner := range map[string]string{
		"home/Documents/a.bin": "//:app", "solution/Documents/new.bin": "//:task", "s/template.bin": "//:skill", "server/model.bin": "//:server",
	} {
		w := testkit.NewWorkspace(t, map[string]string{
			"BUILD": shippingBuild, "home/Documents/todo.txt": "eggs\n", "solution/Documents/new.bin": "new\n",
			"s/SKILL.md": skillText("skill", "Go.\n"), "s/about-lfs.txt": lfsPointer + "is what a pointer looks like\n", "server/i.js": "",
		})
		for _, content := range []string{lfsPointer, strings.ReplaceAll(lfsPointer, "\n", "\r\n")} {
			w.Write(map[string]string{path: content})
			refused := testkit.Try(t, w.Agentpack("build", "//..."))
			assert.Equal(t, 1, refused.Status, path)
			assert.Regexp(t, owner+`: .*`+strings.TrimPrefix(path, "server/")+` is a Git LFS pointer.*git lfs pull.*\[lfs-pointer\]`, refused.Stderr)
		}
		buildAll(t, w, "--allow", "lfs-pointer")
		if owner != "//:task" {
			w.Write(map[string]string{"BUILD": strings.ReplaceAll(shippingBuild, "allow = []", `allow = ["lfs-pointer"]`)})
			buildAll(t, w)
		}
	}
}

func TestAGzippedKeyShipsNowhereUnlessItIsAllowed(t *testing.T) {
	t.Parallel()
	key := testkit.Gzip(t, testkit.Run(t, exec.Command(testkit.Program(t, "openssl"), "genpkey", "-algorithm", "ed25519")).Stdout)
	for _, path := range []string{"home/Documents/backup.gz", "s/backup.gz", "server/backup.gz"} {
		w := testkit.NewWorkspace(t, map[string]string{
			"BUILD": shippingBuild, "home/Documents/todo.txt": "eggs\n", "solution/Documents/new.bin": "new\n",
			"s/SKILL.md": skillText("skill", "Go.\n"), "server/i.js": "", path: key,
		})
		refused := testkit.Try(t, w.Agentpack("build", "//..."))
		assert.Equal(t, 1, refused.Status, path)
		assert.Regexp(t, `backup.gz\S* holds a private key.*allow_secrets`, refused.Stderr)
		w.Write(map[string]string{"BUILD": strings.ReplaceAll(shippingBuild, "allow = []", `allow_secrets = ["**/backup.gz"]`)})
		buildAll(t, w)
	}
}

func TestAHomeTakesInVersionControlOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	for folder, owner := range map[string]string{"home/Documents/.git": "//:app", "solution/Documents/.hg": "//:task"} {
		w := testkit.NewWorkspace(t, map[string]string{
			"BUILD": shippingBuild, "home/Documents/todo.txt": "eggs\n", "solution/Documents/new.bin": "new\n", folder + "/config": "[core]\n",
			"server/i.js": "",
		})
		refused := testkit.Try(t, w.Agentpack("build", "//:env"))
		assert.Equal(t, 1, refused.Status)
		assert.Regexp(t, owner+": "+folder+` belongs to version control.*\[version-control-folder\]`, refused.Stderr)
		testkit.Run(t, w.Agentpack("build", "//:env", "--allow", "version-control-folder"))
	}
	w := testkit.NewWorkspace(t, map[string]string{
		"BUILD": strings.Replace(envBuild, "strip_prefix", `files = {"dot-git": "Documents/.git"}, strip_prefix`, 1), "home/Documents/todo.txt": "eggs\n", "dot-git/config": "[core]\n",
	})
	buildAll(t, w)
}

func TestEveryCommandThatSearchesForSecretsTakesAllowSecrets(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"capture export", "capture import", "mcpb pack", "mcpb validate"} {
		testkit.Run(t, testkit.Agentpack(t, append(strings.Fields(command), "--allow-secrets=a", "--help")...))
	}
	assert.Equal(t, 2, testkit.Try(t, testkit.Agentpack(t, "digest", "--allow-secrets=a", "--help")).Status, "--help hides an unknown flag")
}

func TestOurOwnOutputsAreNamedWhenAGlobTakesThemIn(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{
		"BUILD": `load("@rules_agentpack//rules:defs.bzl", "mcpb_bundle")
mcpb_bundle(name = "server", srcs = glob(["**"]), entry_point = "i.js", author = "A", description = "D", version = "1.0.0")`,
		"i.js": "", "yarn.lock": "{}", "vendor/SHA256SUMS": strings.Repeat("0", 64) + "  a.tar\n",
	})
	build := []string{"build", "//...", "--out", "release", "--check", "pins.lock", "--update"}
	assert.NotContains(t, testkit.Run(t, w.Agentpack(build...)).Stderr, "output-as-input")
	refused := testkit.Try(t, w.Agentpack(build...))
	assert.Equal(t, 1, refused.Status)
	again := refused.Stderr
	assert.Regexp(t, `release/ is a folder that .*\[output-as-input\]`, again)
	assert.Regexp(t, `//:server: pins.lock is a lock file .*\[output-as-input\]`, again)
}
