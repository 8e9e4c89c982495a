package build_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// folderDigest recomputes a digest apart from the engine. It is empty for a missing folder.
func folderDigest(t *testing.T, dir string) string {
	if _, err := os.Stat(dir); os.IsNotExist(err) {
		return ""
	}
	var paths []string
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	slices.Sort(paths)
	lines := sha256.New()
	for _, path := range paths {
		fmt.Fprintf(lines, "%x  %s\n", sha256.Sum256([]byte(testkit.ReadFile(t, dir, path))), path)
	}
	return fmt.Sprintf("sha256:%x", lines.Sum(nil))
}

func TestKilledAtSeededMoments(t *testing.T) {
	const packages, kills = 4, 200
	w := newMonorepo(t, packages)
	writeVersion := func(version int) {
		for i := range packages {
			w.Write(map[string]string{fmt.Sprintf("p%d/home/Documents/todo.txt", i): fmt.Sprintln(version)})
		}
	}
	var want [2]map[string]string
	var buildTime time.Duration
	for version := range want {
		writeVersion(version)
		began := time.Now()
		want[version] = buildAll(t, w).Digests()
		buildTime = time.Since(began)
	}

	random := rand.New(rand.NewPCG(1, 2))
	for round, killed := 0, 0; killed < kills; round++ {
		version := round % 2
		writeVersion(version)
		if random.IntN(3) > 0 {
			require.NoError(t, os.RemoveAll(w.CacheDir))
		}
		victim := w.Agentpack("build", "//...")
		require.NoError(t, victim.Start())
		moment := time.Duration(random.Float64() * float64(buildTime))
		time.Sleep(moment)
		_ = victim.Process.Kill()
		// The moments follow the machine's load, so that they keep covering a whole build.
		if victim.Wait() == nil {
			buildTime = buildTime * 9 / 10
		} else {
			buildTime = buildTime * 101 / 100
			killed++
		}

		for i := range packages {
			label, output := fmt.Sprintf("//p%d:env", i), w.Path(fmt.Sprintf("agentpack-bin/p%d/env", i))
			visible := folderDigest(t, output)
			require.Contains(t, []string{want[0][label], want[1][label]}, visible, "killed after %v", moment)
			if digest, err := os.ReadFile(output + ".digest"); err == nil {
				require.Equal(t, visible+"\n", string(digest), "killed after %v", moment)
			}
		}
		for _, target := range buildAll(t, w).Targets {
			require.Equal(t, want[version][target.Label], target.Digest)
			require.Equal(t, target.Digest, folderDigest(t, w.Path(target.Path)))
			require.Equal(t, target.Digest+"\n", testkit.ReadFile(t, w.Path(target.Path+".digest")))
		}
		require.NoDirExists(t, w.Path("agentpack-bin/.agentpack/stage"))
	}
}

func TestAnInterruptExitsWith130AndLeavesNothing(t *testing.T) {
	w := newMonorepo(t, 1)
	require.NoError(t, os.Truncate(w.Path("p0/home/Documents/photo.raw"), 256<<20))
	build := w.Agentpack("build", "//...")
	require.NoError(t, build.Start())
	require.Eventually(t, func() bool {
		_, err := os.Stat(w.Path("agentpack-bin/.agentpack/stage"))
		return err == nil
	}, time.Minute, time.Millisecond)
	require.NoError(t, build.Process.Signal(os.Interrupt))
	require.Error(t, build.Wait())
	assert.Equal(t, 130, build.ProcessState.ExitCode())
	assert.NoDirExists(t, w.Path("agentpack-bin/p0"))
	assert.NoDirExists(t, w.Path("agentpack-bin/.agentpack/stage"))
}

// onSmallDisk runs a shell script in the workspace with a 2 MiB file system, private to it, at dir.
func onSmallDisk(t *testing.T, w *testkit.Workspace, dir, script string) testkit.Result {
	require.NoError(t, os.MkdirAll(dir, 0o755))
	unshare := testkit.Program(t, "unshare")
	if exec.Command(unshare, "-rm", "mount", "-t", "tmpfs", "none", dir).Run() != nil {
		testkit.Missing(t, "user namespaces")
	}
	const prelude = `set -e; mount -t tmpfs -o size=2m none "$DISK"
leave() { rm -f "$DISK/filler"; cat /dev/zero >"$DISK/filler" 2>/dev/null || truncate -s "-$1" "$DISK/filler"; }
`
	cmd := exec.Command(unshare, "-rm", "sh", "-c", prelude+script)
	cmd.Dir, cmd.Env = w.Dir, append(w.Agentpack().Env, "DISK="+dir, "ENGINE="+testkit.Engine(t))
	return testkit.Run(t, cmd)
}

func TestAFullDisk(t *testing.T) {
	reference := newMonorepo(t, 1)
	old := buildAll(t, reference).Targets[0].Digest
	reference.Write(map[string]string{"p0/home/Documents/todo.txt": "milk\n"})
	edited := buildAll(t, reference).Targets[0].Digest

	t.Run("under the outputs", func(t *testing.T) {
		w := newMonorepo(t, 1)
		result := onSmallDisk(t, w, w.Path("agentpack-bin"), `
"$ENGINE" build //... >&2
echo milk >p0/home/Documents/todo.txt
for room in 0 8K 40K 80K; do
  leave $room
  if "$ENGINE" build //... >&2; then exit 9; fi
  "$ENGINE" digest agentpack-bin/p0/env
done
rm "$DISK/filler"
"$ENGINE" build //... >&2
"$ENGINE" digest agentpack-bin/p0/env`)
		assert.Equal(t, []string{old, old, old, old, edited}, strings.Fields(result.Stdout))
		assert.Contains(t, result.Stderr, "no space left on device")
	})
	t.Run("under the cache", func(t *testing.T) {
		w := newMonorepo(t, 1)
		result := onSmallDisk(t, w, w.CacheDir, `
for room in 0 40K 1M 1M; do
  leave $room
  rm -rf agentpack-bin
  "$ENGINE" build //... >&2
  "$ENGINE" digest agentpack-bin/p0/env
done
"$ENGINE" cache verify >&2`)
		assert.Equal(t, []string{old, old, old, old}, strings.Fields(result.Stdout))
		assert.Contains(t, result.Stderr, "warning: the cache could not be written")
		assert.Contains(t, result.Stderr, "1 restored")
	})
}

func TestEightBuildsAtOnceOnOneCache(t *testing.T) {
	want := buildAll(t, newMonorepo(t, 12)).Digests()
	cache := t.TempDir()
	var workspaces []*testkit.Workspace
	var builds []*exec.Cmd
	for range 4 {
		w := newMonorepo(t, 12)
		w.CacheDir = cache
		workspaces, builds = append(workspaces, w), append(builds, w.Agentpack("build", "//..."), w.Agentpack("build", "//..."))
	}
	for _, build := range builds {
		require.NoError(t, build.Start())
	}
	for _, build := range builds {
		assert.NoError(t, build.Wait())
	}
	for _, w := range workspaces {
		assert.Equal(t, 12, requireBuilds(t, w, want).UpToDate)
	}
	testkit.Run(t, workspaces[0].Agentpack("cache", "verify"))
}

func TestCollectingDuringBuilds(t *testing.T) {
	w := newMonorepo(t, 12)
	want := buildAll(t, w).Digests()
	var stop atomic.Bool
	var collector sync.WaitGroup
	defer collector.Wait()
	defer stop.Store(true)
	collector.Go(func() {
		for round := 0; !stop.Load(); round++ {
			output, err := w.Agentpack("cache", "gc", "--max-size", []string{"0", "400KB"}[round%2]).CombinedOutput()
			assert.NoError(t, err, "%s", output)
		}
	})
	for range 15 {
		require.NoError(t, os.RemoveAll(w.Path("agentpack-bin")))
		for _, target := range buildAll(t, w).Targets {
			require.Equal(t, want[target.Label], folderDigest(t, w.Path(target.Path)))
		}
	}
}

func flipByte(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	data[len(data)/2] ^= 1
	return os.WriteFile(path, data, 0o600)
}

func damageStore(t *testing.T, w *testkit.Workspace, area string, damage func(string) error) {
	files, err := filepath.Glob(filepath.Join(w.CacheDir, "store-v1", area, "*", "*"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		require.NoError(t, damage(file))
	}
}

func TestADamagedStoreHeals(t *testing.T) {
	w := newMonorepo(t, 2)
	want := buildAll(t, w).Digests()
	damages := map[string]func(string) error{
		"flipped":   flipByte,
		"missing":   os.Remove,
		"truncated": func(path string) error { return os.Truncate(path, 40) },
		"a folder":  func(path string) error { _ = os.Remove(path); return os.MkdirAll(filepath.Join(path, "x"), 0o700) },
	}
	for _, area := range []string{"blobs", "actions", "stamps"} {
		for name, damage := range damages {
			t.Run(area+" "+name, func(t *testing.T) {
				damageStore(t, w, area, damage)
				requireBuilds(t, w, want)
				require.NoError(t, os.RemoveAll(w.Path("agentpack-bin")))
				assert.Equal(t, area == "stamps", requireBuilds(t, w, want).Built == 0)
				require.NoError(t, os.RemoveAll(w.Path("agentpack-bin")))
				assert.Equal(t, 2, requireBuilds(t, w, want).Restored)
			})
		}
	}
}

func TestANewerStoreIsLeftAlone(t *testing.T) {
	w := newMonorepo(t, 1)
	want := buildAll(t, w).Digests()
	newer := filepath.Join(w.CacheDir, "store-v2")
	require.NoError(t, os.Rename(filepath.Join(w.CacheDir, "store-v1"), newer))
	before := folderDigest(t, newer)
	assert.Equal(t, 1, requireBuilds(t, w, want).Built)
	testkit.Run(t, w.Agentpack("cache", "gc", "--max-size=0"))
	assert.Equal(t, before, folderDigest(t, newer))
}

func TestAnEditedOutputIsPutBack(t *testing.T) {
	w := newMonorepo(t, 2)
	want := buildAll(t, w).Digests()
	for name, edit := range map[string]string{
		"same size and time": `cp -p env/README.md ../kept && printf X | dd of=env/README.md conv=notrunc && touch -r ../kept env/README.md`,
		"file added":         `touch env/envs/mousepad/seed/extra`,
		"file removed":       `rm env/tasks/smoke.json`,
		"mode changed":       `chmod +x env/README.md`,
		"file for folder":    `rm -r env && touch env`,
		"link for folder":    `mv env ../moved && ln -s ../moved env`,
		"digest edited":      `echo sha256:0 >env.digest`,
		"report removed":     `rm env.report.json`,
	} {
		cmd := exec.Command("sh", "-c", edit)
		cmd.Dir = w.Path("agentpack-bin/p0")
		testkit.Run(t, cmd)
		report := requireBuilds(t, w, want)
		assert.Equal(t, [2]int{1, 1}, [2]int{report.Restored, report.UpToDate}, name)
		assert.Equal(t, "an output was edited or removed", report.Targets[0].Reason, name)
	}
	assert.Equal(t, want["//p0:env"], folderDigest(t, w.Path("agentpack-bin/moved")), "what a link led to is not ours to remove")
}
