package disk_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func folderOf(t *testing.T, files map[string]string) tree.Artifact {
	plan := new(tree.Plan)
	for path, content := range files {
		require.NoError(t, plan.Add(path, tree.Text(content), "the test"))
	}
	return tree.Artifact{Folder: plan}
}

func TestCoreutilsRecomputesAFolderDigest(t *testing.T) {
	// "a.b" sorts before "a/b" by bytes, but after it in a folder walk.
	artifact := folderOf(t, map[string]string{"a/b": "1", "a.b": "2", "-x": "", "é =@": "3", "Z/.hidden": "4"})
	dest := filepath.Join(t.TempDir(), "out")
	listing, err := disk.Publish(t.Context(), artifact, dest, disk.Options{Sync: true})
	require.NoError(t, err)

	testkit.Program(t, "sha256sum")
	recompute := exec.Command("sh", "-c", `find . -type f | cut -c3- | LC_ALL=C sort | tr '\n' '\0' | xargs -0 sha256sum -- | sha256sum`)
	recompute.Dir = dest
	assert.Equal(t, listing.Digest().Hex()+"  -\n", testkit.Run(t, recompute).Stdout)
	onDisk, err := tree.DigestOf(dest)
	require.NoError(t, err)
	assert.Equal(t, listing.Digest(), onDisk)
}

func TestPlanRefusesPathsThatEscapeOrClash(t *testing.T) {
	plan := folderOf(t, map[string]string{"a/b": ""}).Folder
	for path, message := range map[string]string{
		"": "must be relative", ".": "must be relative", "/x": "must be relative", "../x": "must be relative",
		"x/../../y": "must be relative", "x//y": "must be relative", "x/": "must be relative",
		`x\y`: "backslash", "x\ny": "line break", "x\x00": "NUL", "\xff": "not UTF-8",
		"a/b": "comes from both the test and other", "a": "both a file", "a/b/c/d": "both a file",
	} {
		assert.ErrorContains(t, plan.Add(path, tree.Source{}, "other"), message, "%q", path)
	}
	assert.Equal(t, []string{"a/b"}, plan.Paths())
	assert.Equal(t, []string{"a"}, plan.Folders())
}

func TestReadFolderFollowsLinksAndRefusesBrokenOnes(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"real/f": "x"})
	require.NoError(t, os.Symlink("real", filepath.Join(dir, "link")))
	plan, err := tree.ReadFolder(dir)
	require.NoError(t, err)
	assert.Equal(t, []string{"link/f", "real/f"}, plan.Paths())

	for target, message := range map[string]string{"absent": "link to nothing", "..": "link to a folder that holds it"} {
		link := filepath.Join(dir, "real", "bad")
		require.NoError(t, os.Symlink(target, link))
		_, err = tree.ReadFolder(dir)
		assert.ErrorContains(t, err, message)
		require.NoError(t, os.Remove(link))
	}
}

func TestModesComeFromContent(t *testing.T) {
	dest := filepath.Join(t.TempDir(), "out")
	artifact := folderOf(t, map[string]string{"script": "#!/bin/sh\n", "elf": "\x7fELF...", "text": "MZ is a text", "hash": "#"})
	_, err := disk.Publish(t.Context(), artifact, dest, disk.Options{Private: true})
	require.NoError(t, err)
	for name, mode := range map[string]os.FileMode{"script": 0o700, "elf": 0o700, "text": 0o600, "hash": 0o600, ".": 0o700} {
		info, err := os.Stat(filepath.Join(dest, name))
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm(), name)
	}
}

func TestPublishLeavesTheOldOutputOrNone(t *testing.T) {
	parent := t.TempDir()
	dest := filepath.Join(parent, "out")
	require.NoError(t, os.Mkdir(dest, 0o755))
	_, err := disk.Publish(t.Context(), folderOf(t, map[string]string{"old": "1"}), dest, disk.Options{})
	require.NoError(t, err, "an empty folder is a vacancy")

	fresh := folderOf(t, map[string]string{"new": "2"})
	_, err = disk.Publish(t.Context(), fresh, dest, disk.Options{})
	require.ErrorContains(t, err, "not an empty folder")
	_, err = disk.Publish(t.Context(), tree.Artifact{File: tree.Text("x")}, dest, disk.Options{Replace: true})
	require.ErrorContains(t, err, "is a folder")

	broken := folderOf(t, map[string]string{"a": "1"})
	require.NoError(t, broken.Folder.Add("b", tree.Stream(func(io.Writer) error { return errors.New("torn") }), ""))
	_, err = disk.Publish(t.Context(), broken, dest, disk.Options{Replace: true})
	require.ErrorContains(t, err, "torn")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = disk.Publish(cancelled, fresh, dest, disk.Options{Replace: true})
	require.ErrorIs(t, err, context.Canceled)

	everything := func() []string {
		plan, err := tree.ReadFolder(parent)
		require.NoError(t, err)
		return plan.Paths()
	}
	assert.Equal(t, []string{"out/old"}, everything())
	_, err = disk.Publish(t.Context(), fresh, dest, disk.Options{Replace: true})
	require.NoError(t, err)
	assert.Equal(t, []string{"out/new"}, everything())
}

func TestEverySourceReadsAlikeAndKeepsToALimit(t *testing.T) {
	content := strings.Repeat("abc", 100_000)
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"f": content})
	file := tree.File(filepath.Join(dir, "f"))
	for _, source := range []tree.Source{tree.Text(content), file, tree.Stream(file.Copy)} {
		whole, err := source.Read(int64(len(content)))
		require.NoError(t, err)
		assert.Equal(t, content, string(whole))
		_, err = source.Read(int64(len(content)) - 1)
		assert.ErrorIs(t, err, tree.ErrTooLarge)

		reader, err := source.Open()
		require.NoError(t, err)
		streamed, err := io.ReadAll(reader)
		require.NoError(t, errors.Join(err, reader.Close()))
		assert.Equal(t, content, string(streamed))
	}
}

func TestPatterns(t *testing.T) {
	patterns := tree.Patterns{"cache/", "**/*.log", "notes [old].txt"}
	require.NoError(t, patterns.Check("exclude"))
	for path, want := range map[string]bool{
		"cache/a/b": true, "cache": true, "cached": false, "x/cache": false,
		"a.log": true, "x/y.log/z": true, "notes [old].txt": true, "notes.txt": false,
	} {
		_, got := patterns.Match(path)
		assert.Equal(t, want, got, path)
	}
	assert.ErrorContains(t, tree.Patterns{"/etc"}.Check("exclude"), `exclude: the path "/etc"`)
}

func TestAPanicInAStreamReachesItsReader(t *testing.T) {
	reader, err := tree.Stream(func(io.Writer) error { panic("oops") }).Open()
	require.NoError(t, err)
	_, err = io.ReadAll(reader)
	assert.ErrorContains(t, err, "oops")
}
