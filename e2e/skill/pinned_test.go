//go:build unix

package skill_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const loadPinned = load + `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env", "pinned_archive")` + "\n"

// pinnedUsers are the targets of every kind that take in the pinned_archive "vendor".
const pinnedUsers = `skill_set(name = "set", srcs = [":vendor"], strip_prefix = "vendor/plugin/skills")
skill_bundle(name = "one", skill_name = "a", srcs = [":vendor"], strip_prefix = "vendor/plugin/skills/a")
agent_plugin(name = "plugin", srcs = [":vendor"], strip_prefix = "vendor/plugin")
mcpb_bundle(name = "server", srcs = [":vendor"], strip_prefix = "vendor/server", entry_point = "s.js", author = "A", description = "d", version = "1.0.0")
desktop_app(name = "app", command = ["mousepad"], package = "mousepad", title = "Mousepad", window_class = "mousepad", home = [":vendor"], strip_prefix = "vendor/home")
desktop_env(name = "env", capture = ":app")
`

// publisher serves archives, which Python has packed, of one folder.
type publisher struct {
	t      *testing.T
	dir    string
	server *httptest.Server
}

func newPublisher(t *testing.T, links map[string]string) *publisher {
	p := &publisher{t: t, dir: t.TempDir()}
	testkit.WriteFiles(t, filepath.Join(p.dir, "tools-1.0"), map[string]string{
		"LICENSE": "Free.\n", "shared/voilà.md": "Shared.\n", "server/s.js": "", "home/Documents/todo.txt": "milk\n",
		"plugin/.claude-plugin/plugin.json": `{"name": "theirs"}`, "plugin/skills/a/SKILL.md": skillText("a", ""), "plugin/skills/a/run": "#!/bin/sh\n",
	})
	for link, target := range links {
		require.NoError(t, os.Symlink(target, filepath.Join(p.dir, "tools-1.0", link)))
	}
	require.NoError(t, os.Link(filepath.Join(p.dir, "tools-1.0/LICENSE"), filepath.Join(p.dir, "tools-1.0/server/COPYING")))
	pack := exec.Command(testkit.Program(t, "python3"), "-c",
		"import shutil\nfor kind in 'tar', 'gztar', 'bztar', 'xztar'"+map[bool]string{true: ", 'zip'"}[links == nil]+": shutil.make_archive('t', kind, '.', 'tools-1.0')")
	pack.Dir = p.dir
	testkit.Run(t, pack)
	p.server = httptest.NewServer(http.FileServer(http.Dir(p.dir)))
	t.Cleanup(p.server.Close)
	return p
}

func (p *publisher) target(name, archive, more string) string {
	return fmt.Sprintf("pinned_archive(name = %q, urls = [%q, %q], sha256 = %q, %s)\n",
		name, p.server.URL+"/gone/"+archive, p.server.URL+"/"+archive, sum(testkit.ReadFile(p.t, p.dir, archive)), more)
}

var linksWithin = map[string]string{"plugin/skills/a/LICENSE": "../../../LICENSE", "plugin/skills/a/references": "../../../shared"}

func TestPinnedArchiveFeedsEveryRuleAndWorksOffline(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, linksWithin)
	w := testkit.NewWorkspace(t, map[string]string{"third/BUILD": loadPinned + p.target("vendor", "t.tar.gz", `strip_prefix = "tools-1.0"`) + pinnedUsers})
	cache := t.TempDir()
	build := func() testkit.Result {
		return testkit.Try(t, w.Agentpack("build", "//...", "--offline", "--cache-dir", cache))
	}
	assert.Contains(t, build().Stderr, "--offline forbids")
	testkit.Run(t, w.Agentpack("build", "//...", "--cache-dir", cache))
	out := w.Path("agentpack-bin/third")
	assert.Equal(t, "Free.\n", testkit.ReadFile(t, out, "set/a/LICENSE"))
	assert.Equal(t, "Shared.\n", testkit.ReadFile(t, out, "a/references/voilà.md"))
	assert.Equal(t, "Free.\n", testkit.ReadFile(t, out, "plugin/skills/a/LICENSE"))
	bundle, err := zip.OpenReader(filepath.Join(out, "server.mcpb"))
	require.NoError(t, err)
	defer bundle.Close()
	hardLinked, _ := fs.ReadFile(bundle, "COPYING")
	assert.Equal(t, "Free.\n", string(hardLinked))
	assert.Contains(t, testkit.Run(t, exec.Command("grep", "-rla", "Documents/todo.txt", filepath.Join(out, "env"), filepath.Join(out, "env.report.json"))).Stdout, "env")

	// Another strip_prefix is another action, which only the cache of downloads can serve.
	w.Write(map[string]string{"BUILD": loadPinned + p.target("again", "t.tar.gz", `strip_prefix = "tools-1.0/home/"`)})
	p.server.Close()
	offline := build()
	require.Zero(t, offline.Status, offline.Stderr)
	assert.Equal(t, "milk\n", testkit.ReadFile(t, w.Path("agentpack-bin/again/Documents/todo.txt")))
}

func TestPinnedArchiveIsTheSameInEveryFormat(t *testing.T) {
	t.Parallel()
	p, w := newPublisher(t, nil), testkit.NewWorkspace(t, nil)
	want := testkit.Run(t, w.Agentpack("digest", filepath.Join(p.dir, "tools-1.0"))).Stdout
	for _, archive := range []string{"t.tar", "t.tar.gz", "t.tar.bz2", "t.tar.xz", "t.zip"} {
		w.Write(map[string]string{"BUILD": loadPinned + p.target("v", archive, `strip_prefix = "tools-1.0"`)})
		assert.Contains(t, want, testkit.ReadFile(t, build(t, w).Path("agentpack-bin/v.digest"))[:71], archive)
	}
	w.Write(map[string]string{
		"BUILD":    loadPinned + fmt.Sprintf(`pinned_archive(name = "v", archives = ["kept.zip"], sha256 = %q)`, sum(testkit.Zip(t, "a", "kept"))),
		"kept.zip": testkit.Zip(t, "a", "kept"),
	})
	assert.Equal(t, "kept", testkit.ReadFile(t, build(t, w).Path("agentpack-bin/v/a")))
}

func TestMistakesInPinnedArchivesAreRefused(t *testing.T) {
	t.Parallel()
	p := newPublisher(t, map[string]string{"shared/out": "../../../elsewhere", "server/loop": ".", "home/self": "self"})
	testkit.WriteFiles(t, p.dir, map[string]string{
		"up.zip": testkit.Zip(t, "../x", ""), "notes.txt": "No archive.", "cut.tar.gz": testkit.ReadFile(t, p.dir, "t.tar.gz")[:300],
	})
	w := testkit.NewWorkspace(t, nil)
	for declaration, want := range map[string]string{
		p.target("v", "t.tar", `strip_prefix = "tools"`):            `at its top are "tools-1.0"`,
		p.target("v", "t.tar", `strip_prefix = "tools-1.0/shared"`): `leads to no file of the archive; list "out" in exclude`,
		p.target("v", "t.tar", `strip_prefix = "tools-1.0/server"`): "a folder that holds it",
		p.target("v", "t.tar", `strip_prefix = "tools-1.0/home"`):   `list "self" in exclude`,
		p.target("v", "up.zip", ""):                                 "would land outside",
		p.target("v", "notes.txt", ""):                              "neither a zip nor a whole tarball",
		p.target("v", "cut.tar.gz", ""):                             "unexpected EOF",

		`pinned_archive(name = "v", sha256 = "abc")`:                                                    "is not 64 hex digits",
		`pinned_archive(name = "v", sha256 = "` + sum("") + `")`:                                        "list an address in urls",
		`pinned_archive(name = "v", sha256 = "` + sum("") + `", urls = ["t.tar"])`:                      "is no https://",
		`pinned_archive(name = "v", sha256 = "` + sum("") + `", urls = ["` + p.server.URL + `/t.tar"])`: sum(testkit.ReadFile(t, p.dir, "t.tar")),
	} {
		w.Write(map[string]string{"BUILD": loadPinned + declaration})
		result := testkit.Try(t, w.Agentpack("build", "//:v"))
		assert.Equal(t, 1, result.Status, declaration)
		assert.Contains(t, result.Stderr, want)
		assert.NoDirExists(t, w.Path("agentpack-bin/v"))
	}
	w.Write(map[string]string{"BUILD": loadPinned + p.target("v", "t.tar", `strip_prefix = "tools-1.0/shared", exclude = ["out"]`)})
	assert.FileExists(t, build(t, w).Path("agentpack-bin/v/voilà.md"))
}
