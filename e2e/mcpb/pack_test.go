package mcpb_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestEveryReaderAcceptsOurArchives(t *testing.T) {
	t.Parallel()
	dir := notes(t, variedFiles())
	for _, flags := range [][]string{nil, {"--no-compress"}} {
		bundle := pack(t, dir, flags...).Path
		assert.True(t, slices.IsSorted(members(t, bundle)))
		unpacked := requireEveryReaderAccepts(t, bundle)
		assert.Equal(t, digest(t, dir), digest(t, unpacked))
		testkit.Run(t, exec.Command(filepath.Join(unpacked, "run")))
	}
}

func TestThePackedFilesystemServerAnswersAToolCall(t *testing.T) {
	t.Parallel()
	dir, data := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(testkit.Peer(t, "filesystem-server/node_modules"), filepath.Join(dir, "node_modules")))
	testkit.WriteFiles(t, dir, files{"manifest.json": testkit.ReadFile(t, testkit.Path("tools", "bench", "mcpb", "manifest.json"))})
	testkit.WriteFiles(t, data, files{"hello.txt": "hello from the bundle"})
	bundle := pack(t, dir)
	assert.Empty(t, bundle.Warnings)
	assert.Greater(t, bundle.Files, 2000)

	unpacked := t.TempDir()
	testkit.Run(t, official(t, "unpack", bundle.Path, unpacked))
	assert.Equal(t, "hello from the bundle",
		callTool(t, unpacked, map[string][]string{"folders": {data}}, "read_text_file", files{"path": filepath.Join(data, "hello.txt")}))
	assert.Contains(t, testkit.Run(t, ours(t, "check", bundle.Path, "--user-config", "folders="+data)).Stdout, "offers 14 tools")

	narrow := ours(t, "pack", dir, "--dry-run")
	narrow.Env = append(os.Environ(), "GOMAXPROCS=1", "GODEBUG=cpu.all=off", "TZ=Asia/Tokyo")
	assert.Equal(t, bundle.Digest, report(t, narrow).Digest)
}

func TestRealTreesAndCertificateStoresRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	stores, err := filepath.Glob(filepath.Join(testkit.Peer(t, "venv/lib"), "*", "site-packages", "certifi", "cacert.pem"))
	require.NoError(t, err)
	require.NotEmpty(t, stores)
	// These packages include node-forge, whose code and manual spell every PEM header.
	dir := notes(t, files{"cacert.pem": testkit.ReadFile(t, stores[0]), ".mcpbignore": "!*.d.ts\n!*.map\n!.env*"})
	require.NoError(t, os.Symlink(testkit.Peer(t, "npm/node_modules"), filepath.Join(dir, "node_modules")))
	assert.Empty(t, pack(t, dir, "--dry-run", "--no-compress").Warnings)
}

func TestDeflateWithoutAssemblyGivesThePinnedBytes(t *testing.T) {
	t.Parallel()
	cmd := exec.Command("go", "test", "-v", "-vet=off", "-count=1", "-tags=noasm", "-run=TestBytesDoNotDependOnWorkers", "./engine/internal/files/zipwrite")
	assert.Contains(t, testkit.Run(t, in(testkit.Path(), cmd)).Stdout, "--- PASS: TestBytesDoNotDependOnWorkers")
}

func TestWeLeaveOutWhatTheOfficialPackerDoes(t *testing.T) {
	t.Parallel()
	content := files{".mcpbignore": "# c\r\n src/ \r\n/top\r\n!keep.log\r\n!.yarn/kept\r\ndocs/**\r\n!docs/a.md\r\n**/x/*.TXT\r\nb?[0-9]\r\nlib/**/t\r\n{p,q}\r\n\\#h\r\n*.tmp*"}
	for _, name := range strings.Fields(`.git/HEAD .gitignore .DS_Store thumbs.DB .env .envrc .environment/a a.log keep.log npm-debug.log.1
		yarn-debug.log2 yarn-error.log3 .npm/a .npmrc .yarn/kept .yarnrc .pnp.cjs package-lock.json yarn.lock node_modules/.bin/a
		node_modules/.cache/a .babelrc .editorconfig .eslintignore .eslintrc .eslintrc.json .nycrc .prettierignore .prettierrc
		tsconfig.json a.js.map a.d.ts a.d.mts a.tsbuildinfo old.mcpb src/a top docs/a.md docs/b.md docs/c/a.md x/a.txt x/y/a.txt
		bb1 bbb lib/t lib/u/v/t/w lib/tt p {p,q} #h a.tmp1`) {
		content[name], content["sub/"+name] = "", ""
	}
	content["file/src"] = ""
	dir := notes(t, content)
	theirs := filepath.Join(t.TempDir(), "a.mcpb")
	testkit.Run(t, official(t, "pack", dir, theirs))
	assert.ElementsMatch(t, members(t, theirs), members(t, pack(t, dir).Path))
	assert.Contains(t, testkit.Run(t, ours(t, "validate", theirs)).Stdout, "is valid")
}

func TestPackReportsAndIsReproducible(t *testing.T) {
	t.Parallel()
	dir := notes(t, nil)
	dry := report(t, in(dir, ours(t, "pack", "--dry-run")))
	assert.NoFileExists(t, filepath.Join(dir, "notes.mcpb"))
	first := report(t, in(dir, ours(t, "pack")))
	assert.Equal(t, dry, first)
	assert.Equal(t, "notes.mcpb", first.Path)
	assert.Equal(t, digest(t, filepath.Join(dir, first.Path)), first.Digest)
	assert.True(t, first.Changed)
	assert.Contains(t, first.NextStep, "Installing is your step")

	manifest := testkit.ReadFile(t, dir, "manifest.json")
	testkit.WriteFiles(t, dir, files{"manifest.json": "\ufeff" + strings.ReplaceAll(manifest, "\n", "\r\n")})
	server := filepath.Join(dir, "server", "index.mjs")
	require.NoError(t, os.Chmod(server, 0o700))
	require.NoError(t, os.Chtimes(server, time.Time{}, time.Unix(1e9, 0)))
	assert.Contains(t, testkit.Run(t, in(dir, ours(t, "pack"))).Stdout, "unchanged)\ndigest     "+first.Digest)

	for range 2 {
		assert.Equal(t, first.Digest, report(t, in(dir, ours(t, "pack", ".", "out/bundle.zip"))).Digest, "the output was packed into itself")
	}
	refused(t, in(dir, ours(t, "pack", ".", "manifest.json")), "manifest.json exists and is not a bundle")

	testkit.WriteFiles(t, dir, files{".netrc": ""})
	refused(t, in(dir, ours(t, "pack")), ".netrc looks like a credentials file; leave the file out, or list it in --allow-secrets")
	assert.Equal(t, first.Digest, digest(t, filepath.Join(dir, first.Path)))
	assert.True(t, report(t, in(dir, ours(t, "pack", "--allow-secrets", ".netrc"))).Changed)
}

func TestAPnpmLayoutIsRefused(t *testing.T) {
	t.Parallel()
	dir := notes(t, files{
		"node_modules/.pnpm/a@1/node_modules/a/package.json": `{"dependencies": {"b": "1"}}`,
		"node_modules/.pnpm/b@1/node_modules/b/package.json": "{}",
	})
	for link, target := range map[string]string{
		"a": ".pnpm/a@1/node_modules/a", ".pnpm/a@1/node_modules/b": "../../b@1/node_modules/b", ".bin": "nothing",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, "node_modules", link)))
	}
	refused(t, ours(t, "pack", dir, "--dry-run"), "node_modules/a/package.json would not find b")
}

func TestAnOrdinaryZipUnpacksAndANonZipIsRefused(t *testing.T) {
	t.Parallel()
	dir, unpacked, bundle := notes(t, nil), t.TempDir(), filepath.Join(t.TempDir(), "a.mcpb")
	testkit.Run(t, in(dir, exec.Command(testkit.Program(t, "zip"), "-qr", bundle, ".")))
	require.Contains(t, members(t, bundle), "server/")
	refused(t, in(unpacked, ours(t, "unpack", bundle, "--max-size", "1KB")), "raise --max-size")
	testkit.Run(t, in(unpacked, ours(t, "unpack", bundle)))
	assert.Equal(t, digest(t, dir), digest(t, unpacked))

	testkit.WriteFiles(t, dir, files{"empty.mcpb": "", "cut.mcpb": testkit.ReadFile(t, bundle)[:500]})
	for _, command := range []string{"unpack", "validate", "info", "check", "sign", "unsign", "verify"} {
		for _, name := range []string{"empty.mcpb", "cut.mcpb"} {
			refused(t, in(dir, ours(t, command, name)), name+": it is not a zip file")
		}
	}
}

// fastScratch is in memory where the system offers that: creating and removing
// many files takes a disk ten times as long.
func fastScratch(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "agentpack-test-")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func TestSeventyThousandFilesPackAndUnpack(t *testing.T) {
	t.Parallel()
	// Links to one folder make the files, which halves what the test has to create.
	dir, shared, content := notes(t, nil), t.TempDir(), files{}
	for i := range 700 {
		content[fmt.Sprint(i)] = ""
	}
	content["699"] = "the one file that takes room, of which a container's /dev/shm has little"
	testkit.WriteFiles(t, shared, content)
	for i := range 100 {
		require.NoError(t, os.Symlink(shared, filepath.Join(dir, fmt.Sprint("copy", i))))
	}
	refused(t, ours(t, "pack", dir, "--dry-run"), "needs zip64")
	bundle := pack(t, dir, "--allow=too-many-members")
	assert.Equal(t, "70003\n", pythonReads(t, bundle.Path))
	assert.Equal(t, "70003\n", testkit.Run(t, script(t, "strict_read.cjs", bundle.Path, "--list")).Stdout)
	unpacked := filepath.Join(fastScratch(t), "unpacked")
	assert.Equal(t, 70003, report(t, ours(t, "unpack", bundle.Path, unpacked)).Files)
	assert.Equal(t, digest(t, dir), digest(t, unpacked))
}

func TestFindingsAreNamedAndShownWhenPackingFails(t *testing.T) {
	t.Parallel()
	dir, bundle := notes(t, files{"__pycache__/a.pyc": "", "nul": ""}), filepath.Join(t.TempDir(), "a.mcpb")
	failed := testkit.Try(t, ours(t, "pack", dir, bundle))
	assert.Equal(t, 1, failed.Status)
	assert.Regexp(t, `(?s)warning: bytecode .*\[bytecode\].*\[name-not-portable\]`, failed.Stderr)
	refused(t, ours(t, "pack", dir, bundle, "--allow=name-not-portable", "--fail-on-warning"), "[bytecode]")
	assert.NoFileExists(t, bundle)
	assert.Empty(t, pack(t, dir, "--allow=name-not-portable", "--allow=bytecode", "--fail-on-warning").Warnings)
}
