// Package harbor_test builds the images of datasets with buildah, and runs them under the real Harbor.
package harbor_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const (
	baseImage = "localhost/debian-base"
	// goImage stands in for the official one. It is the base, with this machine's Go and its caches mounted.
	goImage     = "localhost/golang:1.26"
	baseRelease = "bookworm"

	loadRules = `load("@rules_agentpack//rules:defs.bzl", "apt_source", "check", "desktop_app", "desktop_capture", "desktop_env",
    "desktop_task", "harbor_dataset", "package_url")
`
)

// storage is the folder of all images that the tests make.
var storage string

func TestMain(m *testing.M) {
	var err error
	if storage, err = os.MkdirTemp("", "images"); err != nil {
		panic(err)
	}
	status := m.Run()
	if err := os.RemoveAll(storage); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

func storageEnviron() []string {
	return []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=" + storage, "CONTAINERS_STORAGE_CONF=" + storage + "/storage.conf"}
}

// isolated runs a command in a mount namespace of its own, so that no mount of an image outlives it.
func isolated(args ...string) *exec.Cmd {
	cmd := exec.Command("unshare", append([]string{"--mount"}, args...)...)
	cmd.Env = storageEnviron()
	return cmd
}

var makeBase = sync.OnceValue(func() error {
	config := fmt.Sprintf("[storage]\ndriver = \"overlay\"\ngraphroot = %q\nrunroot = %q\n", storage+"/graph", storage+"/run")
	// The image reaches Debian as this machine does.
	network, err := exec.Command("sh", "-c", "apt-config dump --no-empty | grep -i '^Acquire::\\(http\\|Check-\\)' || true").Output()
	if err := errors.Join(err, os.WriteFile(storage+"/storage.conf", []byte(config), 0o644), os.WriteFile(storage+"/apt.conf", network, 0o644)); err != nil {
		return err
	}
	output, err := isolated("sh", "-ec", `
mmdebstrap --quiet --variant=apt --include=passwd,sudo --mode=root --aptopt="$HOME/apt.conf" --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' "$1" "$HOME/base.tar"
container=$(buildah from scratch)
tar -xf "$HOME/base.tar" -C "$(buildah mount "$container")"
buildah commit --quiet --rm "$container" "$2"
container=$(buildah from --pull-never "$2")
buildah config --env PATH=/host/GOROOT/bin:/usr/bin:/bin --env GOCACHE=/host/GOCACHE --env GOMODCACHE=/host/GOMODCACHE --env GOPROXY=off "$container"
buildah commit --quiet --rm "$container" "$3"`, "sh", baseRelease, baseImage, goImage).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
})

// needBase makes a minimal Debian image, since the tests may have no registry.
func needBase(t *testing.T) {
	t.Helper()
	for _, program := range []string{"buildah", "mmdebstrap", "unshare"} {
		testkit.Program(t, program)
	}
	if os.Getuid() != 0 {
		testkit.Missing(t, "root, to build and run containers")
	}
	require.NoError(t, makeBase())
}

var goFolders = sync.OnceValue(func() map[string]string {
	folders := map[string]string{}
	output, err := exec.Command("go", "env", "-json", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	if err := errors.Join(err, json.Unmarshal(output, &folders)); err != nil {
		panic(err)
	}
	return folders
})

// buildWords is the command that builds an image. With Go's build cache, little is left to do but link the grader.
func buildWords() []string {
	words := []string{"buildah", "bud", "--quiet", "--layers", "--isolation=chroot", "--pull-never"}
	for name, folder := range goFolders() {
		words = append(words, "--volume="+folder+":/host/"+name)
	}
	return words
}

func buildCommand(context string, options ...string) *exec.Cmd {
	return isolated(slices.Concat(buildWords(), options, []string{context})...)
}

// buildImage returns the image's id.
func buildImage(t *testing.T, context string, options ...string) string {
	t.Helper()
	words := strings.Fields(testkit.Run(t, buildCommand(context, options...)).Stdout)
	return words[len(words)-1]
}

// inImage runs a script as root in a new container, and returns what it printed. What it starts ends with it.
func inImage(t *testing.T, image, script string) string {
	t.Helper()
	return testkit.Run(t, isolated("--net", "--pid", "--fork", "--mount-proc", "sh", "-ec", `container=$(buildah from --pull-never "$1"); trap 'buildah rm "$container" >/dev/null' EXIT
buildah run --isolation=chroot "$container" sh -ec "$2"`, "sh", image, script)).Stdout
}

// buildDataset builds //:dataset and returns its folder.
func buildDataset(t *testing.T, w *testkit.Workspace) string {
	t.Helper()
	testkit.Run(t, w.Agentpack("build", "//:dataset"))
	return w.Path("agentpack-bin", "dataset")
}

func glob(t *testing.T, parts ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(parts...))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "%s", parts)
	return paths
}

// makePublic lets the test's targets use those of a copied example.
func makePublic(t *testing.T, w *testkit.Workspace, pkg string) {
	t.Helper()
	build := testkit.ReadFile(t, w.Path(pkg, "BUILD.bazel"))
	if !strings.Contains(build, "default_visibility") {
		w.Write(map[string]string{pkg + "/BUILD.bazel": strings.Replace(build, "\n\n", "\n\npackage(default_visibility = [\"//visibility:public\"])\n\n", 1)})
	}
}
