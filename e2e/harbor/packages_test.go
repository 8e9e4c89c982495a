package harbor_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// site serves signed apt repositories of tiny packages on loopback.
type site struct {
	t         *testing.T
	dir, url  string
	keyring   string
	publicKey string // publicKey is the path of the key's file.
}

func newSite(t *testing.T) *site {
	t.Helper()
	keyring, err := os.MkdirTemp("", "gpg") // The agent's socket needs a short path.
	require.NoError(t, err)
	s := &site{t: t, dir: t.TempDir(), keyring: keyring, publicKey: keyring + "/public.asc"}
	server := httptest.NewServer(http.FileServer(http.Dir(s.dir)))
	s.url = server.URL
	t.Cleanup(func() {
		server.Close()
		_ = exec.Command("gpgconf", "--homedir", keyring, "--kill", "all").Run()
		_ = os.RemoveAll(keyring)
	})
	s.gpg("--quick-generate-key", "Vendor <vendor@example.com>", "ed25519", "sign")
	s.gpg("--armor", "--output", s.publicKey, "--export")
	return s
}

func (s *site) gpg(args ...string) {
	options := []string{"--homedir", s.keyring, "--batch", "--yes", "--pinentry-mode=loopback", "--passphrase="}
	testkit.Run(s.t, exec.Command(testkit.Program(s.t, "gpg"), append(options, args...)...))
}

// add builds a package into a repository's pool, and returns its path on the site.
func (s *site) add(repository, name, version, fields string) string {
	source := s.t.TempDir()
	testkit.WriteFiles(s.t, source, map[string]string{
		"DEBIAN/control": fmt.Sprintf("Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: Vendor <vendor@example.com>\nDescription: stub\n%s", name, version, fields),
		"usr/share/locale/de/LC_MESSAGES/" + name + ".mo": name + "\n",
		"opt/" + name: name + " " + version + "\n",
	})
	path := fmt.Sprintf("%s/pool/%s_%s_all.deb", repository, name, strings.ReplaceAll(version, ":", "_"))
	require.NoError(s.t, os.MkdirAll(filepath.Join(s.dir, repository, "pool"), 0o755))
	testkit.Run(s.t, exec.Command(testkit.Program(s.t, "dpkg-deb"), "--nocheck", "-Zgzip", "--root-owner-group", "--build", source, filepath.Join(s.dir, path)))
	return path
}

func (s *site) publish(repository, origin, suite string) {
	cmd := exec.Command("sh", "-ec", `mkdir -p dists/$2/main/binary-all; "$0" packages pool >dists/$2/main/binary-all/Packages; rm -f dists/$2/*Release
"$0" release dists/$2 -o APT::FTPArchive::Release::Origin=$1 -o APT::FTPArchive::Release::Suite=$2 -o APT::FTPArchive::Release::Codename=$2 \
  -o APT::FTPArchive::Release::Architectures=all -o APT::FTPArchive::Release::Components=main >release`, testkit.Program(s.t, "apt-ftparchive"), origin, suite)
	cmd.Dir = filepath.Join(s.dir, repository)
	testkit.Run(s.t, cmd)
	s.gpg("--output", filepath.Join(cmd.Dir, "dists", suite, "InRelease"), "--clearsign", filepath.Join(cmd.Dir, "release"))
}

const stubBase = "localhost/stub-base"

// stubArchive stands in for Debian at /archive, with an empty package for each that a
// dataset's images ask for. The image stubBase knows no other repository.
func (s *site) stubArchive(dataset string) {
	packages := glob(s.t, dataset, "*/environment/packages")[0]
	for name := range strings.FieldsSeq(testkit.ReadFile(s.t, packages, "desktop/names")) {
		s.add("archive", name, "1", "")
	}
	context := s.t.TempDir()
	// The copy of useradd outlives the empty package that replaces passwd. These images grade nothing, so their `go` compiles nothing.
	testkit.WriteFiles(s.t, context, map[string]string{"Dockerfile": fmt.Sprintf(`FROM %s
RUN cp /usr/sbin/useradd /usr/local/sbin/ && echo 'deb [trusted=yes] %s/archive %s main' >/etc/apt/sources.list \
 && echo 'Acquire::http::Proxy "DIRECT";' >/etc/apt/apt.conf.d/zz-direct && echo 'touch /agentpack-grader' >/usr/bin/go && chmod +x /usr/bin/go
`, baseImage, s.url, baseRelease)})
	buildImage(s.t, context, "--tag", stubBase)
}

const sketchTask = `
desktop_task(name = "draw", prompt = "In sketch, draw.", solution = ["drawn/Documents/a.txt"], strip_prefix = "drawn")
`

// sketchFiles is a workspace with one dataset. The arguments are more attributes of its targets.
func sketchFiles(app, env, dataset string) map[string]string {
	return map[string]string{
		"home/Documents/a.txt": "empty\n", "drawn/Documents/a.txt": "drawn\n",
		"BUILD": loadRules + sketchTask + fmt.Sprintf(`
desktop_app(name = "app", command = ["sketch"], window_class = "Sketch", home = glob(["home/**"]), strip_prefix = "home", %s)
desktop_env(name = "sketch", capture = ":app", tasks = [":draw"], %s)
harbor_dataset(name = "dataset", envs = [":sketch"], %s)
`, app, env, dataset),
	}
}

func TestPackagesOfAnImage(t *testing.T) {
	t.Parallel()
	needBase(t)
	s := newSite(t)
	s.stubArchive(buildDataset(t, testkit.NewWorkspace(t, sketchFiles(`package = "sketch"`, "", ""))))
	s.add("archive", "sketch", "1:1.0+b1~rc", "Depends: libdraw1\n")
	s.add("archive", "libdraw1", "1.0", "")
	// As on Ubuntu 24.04, two packages provide libasound2. Left to itself, apt takes the wrong one.
	s.add("archive", "libasound2t64", "1.2", "Provides: libasound2 (= 1.2)\n")
	s.add("archive", "liboss4-salsa-asound2", "4", "Provides: libasound2 (= 1.2)\nPriority: important\n")
	s.add("archive", "snapd", "2.66", "")
	s.add("archive", "browser", "1:1snap1-0ubuntu5", "Pre-Depends: snapd\n")
	s.publish("archive", "Debian", baseRelease)
	s.add("vendor", "sketch", "0.5", "")
	s.publish("vendor", "Vendor", "stable")
	download := s.add("files", "sketch", "3.0", "Depends: libasound2 (>= 1.0), gconf2,\n libdraw0 (>= 2)\n")

	onStubs := fmt.Sprintf("base_image = %[1]q, go_image = %[1]q, ", stubBase)
	withLock := onStubs + `package_lock = "packages.lock.json", `
	archive := fmt.Sprintf("deb [signed-by=%s] %s/archive %s main", s.publicKey, s.url, baseRelease)
	contextOf := func(t *testing.T, w *testkit.Workspace) string {
		return filepath.Join(buildDataset(t, w), "sketch--draw/environment")
	}
	// Without layers no earlier build can answer for this one, and it is quicker.
	installed := func(t *testing.T, w *testkit.Workspace) string {
		return inImage(t, buildImage(t, contextOf(t, w), "--layers=false"), "apt-get check -qq; cat /opt/lib* /opt/sketch 2>/dev/null || true")
	}
	refusal := func(t *testing.T, w *testkit.Workspace) string {
		result := testkit.Try(t, buildCommand(contextOf(t, w), "--layers=false", "--quiet=false"))
		require.NotZero(t, result.Status)
		return result.Stderr
	}

	t.Run("a vendor's repository wins over a higher version", func(t *testing.T) {
		files := sketchFiles(`package = "sketch", sources = [":vendor"]`, "", onStubs)
		files["BUILD"] += fmt.Sprintf(`apt_source(name = "vendor", uri = "%s/vendor", suite = "stable", components = ["main"], release = "stable", key = "key.asc")`, s.url)
		files["key.asc"] = testkit.ReadFile(t, s.publicKey)
		w := testkit.NewWorkspace(t, files)
		// These are the modes of a private dataset, and apt reads the key as a user of its own.
		context := contextOf(t, w)
		testkit.Run(t, exec.Command("chmod", "-R", "go=", context))
		assert.Equal(t, "sketch 0.5\n", inImage(t, buildImage(t, context, "--layers=false"), "cat /opt/sketch"))

		testkit.Run(t, w.Agentpack("packages", "lock", "//:sketch", "--source", archive, "--out", "packages.lock.json"))
		assert.Regexp(t, `"sketch=0.5": \{\s+"repository": "`+s.url+`/vendor"`, testkit.ReadFile(t, w.Path("packages.lock.json")))
	})

	t.Run("a stub for a snap fails the image, and with a lock the build", func(t *testing.T) {
		w := testkit.NewWorkspace(t, sketchFiles(`package = "browser"`, "", onStubs))
		assert.Regexp(t, "apt would install snapd browser.*apt_source", refusal(t, w))

		testkit.Run(t, w.Agentpack("packages", "lock", "//:dataset", "--source", archive, "--out", "packages.lock.json"))
		w.Write(sketchFiles(`package = "browser"`, "", withLock))
		refused := testkit.Try(t, w.Agentpack("build", "//:dataset"))
		assert.Equal(t, 1, refused.Status)
		assert.Contains(t, refused.Stderr, "[package-is-snap]")
	})

	t.Run("translations are installed although the base leaves them out", func(t *testing.T) {
		image := buildImage(t, contextOf(t, testkit.NewWorkspace(t, sketchFiles(`package = "sketch"`, "", onStubs))), "--layers=false")
		assert.Equal(t, "sketch\n", inImage(t, image, "grep -rq 'exclude=/usr/share/locale' /etc/dpkg; cat /usr/share/locale/de/LC_MESSAGES/sketch.mo"))
	})

	t.Run("a .deb file gets renamed and replaced dependencies", func(t *testing.T) {
		targets := func(dataset string) map[string]string {
			files := sketchFiles(`package = "sketch", electron = True`, `package_url = ":deb"`, dataset)
			files["BUILD"] += fmt.Sprintf(`package_url(name = "deb", url = "%s/%s", deb = "sketch.deb", replace_depends = {"gconf2": "", "libdraw0": "libdraw1"})`, s.url, download)
			files["sketch.deb"] = testkit.ReadFile(t, s.dir, download)
			return files
		}
		const want = "libasound2t64 1.2\nlibdraw1 1.0\nsketch 3.0\n"
		w := testkit.NewWorkspace(t, targets(onStubs))
		assert.Equal(t, want, installed(t, w))
		assert.Contains(t, testkit.ReadFile(t, contextOf(t, w), "app/launch.sh"), "sketch --no-sandbox --disable-dev-shm-usage")

		testkit.Run(t, w.Agentpack("packages", "lock", "//:dataset", "--source", archive, "--out", "packages.lock.json"))
		w.Write(targets(withLock))
		assert.Equal(t, want, installed(t, w))
	})

	w := testkit.NewWorkspace(t, sketchFiles(`package = "sketch"`, "", withLock))
	w.Write(map[string]string{"archive.list": "\ufeff" + archive + "\r\n"})
	require.Contains(t, testkit.Try(t, w.Agentpack("packages", "lock", "//:dataset", "--sources", "archive.list")).Stderr, "create that file empty")
	w.Write(map[string]string{"packages.lock.json": ""})
	testkit.Run(t, w.Agentpack("packages", "lock", "//:dataset", "--sources", "archive.list"))
	locked := testkit.ReadFile(t, w.Path("packages.lock.json"))
	require.Contains(t, locked, fmt.Sprintf("%x", sha256.Sum256([]byte(testkit.ReadFile(t, s.dir, "archive/pool/libdraw1_1.0_all.deb")))))
	require.NoError(t, os.CopyFS(filepath.Join(s.dir, "snapshot"), os.DirFS(filepath.Join(s.dir, "archive"))))
	s.add("archive", "sketch", "1:2.0", "Depends: libdraw1\n")
	s.add("archive", "libdraw1", "2.0", "")
	s.publish("archive", "Debian", baseRelease)

	t.Run("name=version pins one package", func(t *testing.T) {
		assert.Equal(t, "libdraw1 2.0\nsketch 1:1.0+b1~rc\n", installed(t, testkit.NewWorkspace(t, sketchFiles(`package = "sketch=1:1.0+b1~rc"`, "", onStubs))))
	})

	t.Run("a lock pins them all although newer ones are offered", func(t *testing.T) {
		assert.Equal(t, "libdraw1 1.0\nsketch 1:1.0+b1~rc\n", installed(t, w))
		var report struct{ Environments []struct{ Version string } }
		require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, w.Path("agentpack-bin/dataset.report.json"))), &report))
		assert.Equal(t, "1:1.0+b1~rc", report.Environments[0].Version)
	})

	t.Run("a changed file fails the image, and a snapshot mends it", func(t *testing.T) {
		const file = "archive/pool/libdraw1_1.0_all.deb"
		s.add("archive", "libdraw1", "1.0", "Section: x\n")
		assert.Contains(t, refusal(t, w), "/"+file+" is missing, or its SHA-256 is not")

		w.Write(sketchFiles(`package = "sketch"`, "", withLock+fmt.Sprintf(`package_mirrors = {"%[1]s/archive/": "%[1]s/snapshot"}`, s.url)))
		assert.Equal(t, "libdraw1 1.0\nsketch 1:1.0+b1~rc\n", installed(t, w))
	})

	t.Run("a lock of another release fails the image", func(t *testing.T) {
		w.Write(map[string]string{"packages.lock.json": strings.Replace(locked, `"release": "bookworm"`, `"release": "noble"`, 1)})
		assert.Contains(t, refusal(t, w), "the lock is for noble, and the base image is bookworm")
	})

	t.Run("a lock that no longer covers the environment fails the build", func(t *testing.T) {
		w.Write(sketchFiles(`package = "sketch", extra_packages = ["libasound2t64"]`, "", withLock))
		assert.Regexp(t, "does not cover //:sketch: it now asks for .*libasound2t64.*agentpack packages lock //:dataset", testkit.Try(t, w.Agentpack("build", "//:dataset")).Stderr)
	})

	t.Run("a failed lock says why and leaves the old one", func(t *testing.T) {
		w.Write(sketchFiles(`package = "sketch=9"`, "", withLock))
		before := testkit.ReadFile(t, w.Path("packages.lock.json"))
		for source, want := range map[string]string{
			archive: "Version '9' for 'sketch' was not found",
			fmt.Sprintf("deb %s/archive %s main", s.url, baseRelease): "is not signed",
			strings.Replace(archive, "://", "://ada:hunter2@", 1):     "holds a user name or password",
		} {
			result := testkit.Try(t, w.Agentpack("packages", "lock", "//:dataset", "--source", source))
			assert.Equal(t, 1, result.Status)
			assert.Contains(t, result.Stderr, want)
			assert.NotContains(t, result.Stderr, "hunter2")
		}
		assert.Equal(t, before, testkit.ReadFile(t, w.Path("packages.lock.json")))
	})
}
