package env_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const control = "Package: sketch\nVersion: %s\nArchitecture: all\nMaintainer: Vendor <vendor@example.com>\nDescription: draws\n"

// makeDeb builds a package with dpkg-deb and returns its content.
func makeDeb(t *testing.T, compression, fields string) string {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"p/DEBIAN/control": fmt.Sprintf(control, "1.0") + fields, "p/opt/sketch/hello": "installed"})
	require.NoError(t, os.Chmod(filepath.Join(dir, "p/DEBIAN"), 0o755)) // whatever the umask
	testkit.Run(t, exec.Command(testkit.Program(t, "dpkg-deb"), "--root-owner-group", "-Z"+compression, "--build", dir+"/p", dir+"/p.deb"))
	return testkit.ReadFile(t, dir, "p.deb")
}

const debTargets = `
package_url(name = "deb", url = "https://files.example.com/sketch%201.0.deb", deb = "sketch.deb")
desktop_app(name = "downloaded_app", package = "sketch", command = ["sketch"], window_class = "Sketch", extra_packages = ["libnss3"])
desktop_env(name = "downloaded", capture = ":downloaded_app", package_url = ":deb")
`

func TestADebFileIsDeclaredAndInstalled(t *testing.T) {
	t.Parallel()
	for _, compression := range []string{"gzip", "xz", "zstd"} {
		deb := makeDeb(t, compression, "Depends: libc6 (>= 2.34), libgtk-3-0t64 | libgtk-3-0,\n python3:any\nPre-Depends: dpkg\n")
		w := testkit.NewWorkspace(t, map[string]string{"BUILD": loadRules + debTargets, "sketch.deb": deb})
		testkit.Run(t, w.Agentpack("build", "//:downloaded"))
		bundle := w.Path("agentpack-bin", "downloaded")
		declared := testkit.Declare(t, bundle).OS.Linux.Install
		require.Equal(t, []string{"libc6", "libgtk-3-0t64", "python3", "dpkg", "libnss3"}, declared.Packages.Apt)
		require.Equal(t, []map[string]string{{
			"url": "https://files.example.com/sketch%201.0.deb", "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(deb))), "to": "vendor/sketch 1.0.deb",
		}}, declared.Downloads)
		require.Contains(t, testkit.ReadFile(t, bundle, "README.md"), "licence")

		// As agentenv does: the download is in place, and so is each package that the class asked for.
		folder, _, _ := testkit.BundleClass(t, bundle)
		download := declared.Downloads[0]["to"]
		require.NoFileExists(t, filepath.Join(folder, download))
		testkit.WriteFiles(t, folder, map[string]string{download: deb})
		root := scratchRoot(t, declared.Packages.Apt)
		script := exec.Command("./" + declared.Run[0].Script)
		script.Dir, script.Env = folder, []string{"PATH=" + filepath.Join(root, "tools") + ":" + os.Getenv("PATH")}
		testkit.Run(t, script)
		require.Equal(t, "installed", testkit.ReadFile(t, root, "opt/sketch/hello"))
		require.NoFileExists(t, filepath.Join(folder, download))
	}
}

func TestADebFileInstallsWithReplacedDependencies(t *testing.T) {
	t.Parallel()
	deb := makeDeb(t, "gzip", "Depends: gconf2,\n libold1 (>= 2)\nPre-Depends: dpkg\n")
	targets := strings.Replace(debTargets, `deb = "sketch.deb"`, `deb = "sketch.deb", replace_depends = {"gconf2": "", "libold1": "libnew1"}`, 1)
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": loadRules + targets, "sketch.deb": deb})
	testkit.Run(t, w.Agentpack("build", "//:downloaded"))
	bundle := w.Path("agentpack-bin", "downloaded")
	declared := testkit.Declare(t, bundle).OS.Linux.Install
	require.Equal(t, []string{"libnew1", "dpkg", "libnss3"}, declared.Packages.Apt)

	folder, _, _ := testkit.BundleClass(t, bundle)
	testkit.WriteFiles(t, folder, map[string]string{declared.Downloads[0]["to"]: deb})
	root := scratchRoot(t, declared.Packages.Apt)
	script := exec.Command("./" + declared.Run[0].Script)
	script.Dir, script.Env = folder, []string{"PATH=" + filepath.Join(root, "tools") + ":" + os.Getenv("PATH")}
	testkit.Run(t, script)
	require.Equal(t, "installed", testkit.ReadFile(t, root, "opt/sketch/hello"))
}

// scratchRoot is a system that has these packages. Its tools/dpkg is the real dpkg, held to that root.
func scratchRoot(t *testing.T, installed []string) string {
	t.Helper()
	root := t.TempDir()
	files := map[string]string{"var/lib/dpkg/updates/.keep": "", "tools/dpkg": fmt.Sprintf(
		"#!/bin/sh\nexec '%s' --root='%s' --log=/dev/null --force-not-root --force-bad-path --force-unsafe-io \"$@\"\n", testkit.Program(t, "dpkg"), root)}
	for _, name := range installed {
		files["var/lib/dpkg/status"] += strings.Replace(fmt.Sprintf(control, "9"), "sketch", name, 1) + "Status: install ok installed\nMulti-Arch: allowed\n\n"
		files["var/lib/dpkg/info/"+name+".list"] = ""
	}
	testkit.WriteFiles(t, root, files)
	require.NoError(t, os.Chmod(filepath.Join(root, "tools/dpkg"), 0o700))
	return root
}

// newSigner makes a key, and returns a way to run gpg with it.
func newSigner(t *testing.T) func(stdin string, args ...string) string {
	t.Helper()
	home, err := os.MkdirTemp("", "gpg") // short, for the agent's socket
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = exec.Command("gpgconf", "--homedir", home, "--kill", "all").Run()
		_ = os.RemoveAll(home)
	})
	gpg := func(stdin string, args ...string) string {
		cmd := exec.Command(testkit.Program(t, "gpg"), append([]string{"--homedir", home, "--batch", "--pinentry-mode=loopback", "--passphrase="}, args...)...)
		cmd.Stdin = strings.NewReader(stdin)
		return testkit.Run(t, cmd).Stdout
	}
	gpg("", "--quick-generate-key", "Vendor <vendor@example.com>", "ed25519", "sign")
	return gpg
}

const vendorTargets = `
apt_source(name = "vendor", uri = "%s", suite = "noble", components = ["main"], release = "stable", key = "vendor.key")
desktop_app(name = "vendored_app", package = "sketch", command = ["sketch"], window_class = "Sketch", sources = [":vendor"])
desktop_env(name = "vendored", capture = ":vendored_app")
`

func TestAptTakesTheVendorsPackageWithTheBundlesKey(t *testing.T) {
	t.Parallel()
	gpg, deb := newSigner(t), makeDeb(t, "gzip", "")
	site := t.TempDir()
	index := func(version string) string {
		return fmt.Sprintf(control+"Filename: sketch.deb\nSize: %d\nSHA256: %x\n", version, len(deb), sha256.Sum256([]byte(deb)))
	}
	release := fmt.Sprintf("Suite: stable\nCodename: noble\nDate: Mon, 01 Jan 2024 00:00:00 UTC\nArchitectures: all\nComponents: main\nSHA256:\n %x %d main/binary-all/Packages\n",
		sha256.Sum256([]byte(index("1.0"))), len(index("1.0")))
	testkit.WriteFiles(t, site, map[string]string{
		"vendor/sketch.deb": deb, "vendor/dists/noble/main/binary-all/Packages": index("1.0"), "vendor/dists/noble/InRelease": gpg(release, "--clearsign"),
		"archive/Packages": index("1:9"), // a transitional package with an epoch
	})
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	defer server.Close()

	w := testkit.NewWorkspace(t, map[string]string{"BUILD": loadRules + fmt.Sprintf(vendorTargets, server.URL+"/vendor")})
	for extension, export := range map[string][]string{".gpg": {"--export"}, ".asc": {"--armor", "--export"}} {
		w.Write(map[string]string{"vendor.key": gpg("", export...)})
		testkit.Run(t, w.Agentpack("build", "//:vendored"))
		bundle := w.Path("agentpack-bin", "vendored")
		declared := testkit.Declare(t, bundle).OS.Linux.Install
		source := declared.Sources[0]
		require.Equal(t, "apt-keys/sketch"+extension, source.Key)

		apt := scratchApt(t, fmt.Sprintf("deb [signed-by=%s] %s %s %s\ndeb [trusted=yes] %s/archive ./\n",
			filepath.Join(bundle, "envs/sketch", source.Key), source.Apt, source.Suite, source.Components[0], server.URL))
		apt("update", "--error-on=any")
		require.Contains(t, apt("install", "--simulate", "sketch"), "Inst sketch (1:9")
		require.Contains(t, apt(append([]string{"install", "--simulate"}, declared.Packages.Apt...)...), "Inst sketch (1.0")
	}

	for _, export := range [][]string{{"--export-secret-keys"}, {"--armor", "--export-secret-keys"}} {
		w.Write(map[string]string{"vendor.key": gpg("", export...)})
		require.Contains(t, testkit.Try(t, w.Agentpack("build", "//:vendored")).Stderr, "//:vendor: `key` is not an OpenPGP public key")
	}
}

// scratchApt runs the real apt-get with these sources and nothing of this machine's set-up.
func scratchApt(t *testing.T, sources string) func(args ...string) string {
	t.Helper()
	root := t.TempDir()
	testkit.WriteFiles(t, root, map[string]string{
		"apt.conf":             fmt.Sprintf("Dir %q;\nDir::State::status %q;\nAPT::Sandbox::User \"root\";\n", root, root+"/status"),
		"etc/apt/sources.list": sources, "status": "",
	})
	for _, folder := range []string{"etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt/lists/partial", "var/cache/apt/archives/partial"} {
		require.NoError(t, os.MkdirAll(filepath.Join(root, folder), 0o755))
	}
	return func(args ...string) string {
		cmd := exec.Command(testkit.Program(t, "apt-get"), args...)
		cmd.Env = append(testkit.ScratchEnviron(root), "APT_CONFIG="+filepath.Join(root, "apt.conf"))
		return testkit.Run(t, cmd).Stdout
	}
}
