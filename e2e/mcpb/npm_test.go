package mcpb_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// filesystemProject is the reference server, with a package for development that must not ship.
func filesystemProject(t *testing.T, folder string) files {
	peers := decode[struct{ Dependencies files }](t, testkit.ReadFile(t, testkit.Path("tools", "peers", "tarballs.json"))).Dependencies
	const server = "@modelcontextprotocol/server-filesystem"
	return files{
		folder + "/package.json":  encode(t, map[string]files{"dependencies": {server: peers[server]}, "devDependencies": {"semver": "*"}}),
		folder + "/manifest.json": testkit.ReadFile(t, testkit.Path("tools", "bench", "mcpb", "manifest.json")),
		folder + "/BUILD": loadPackages + `npm_packages(name = "deps", lock = "package-lock.json")
mcpb_bundle(name = "b", srcs = ["package.json"], manifest = "manifest.json", packages = ":deps", fail_on_warning = True)`,
	}
}

func TestARealNodeServerBuildsFromItsLock(t *testing.T) {
	t.Parallel()
	registry, w := serve(t, testkit.Peer(t, "tarballs")), testkit.NewWorkspace(t, filesystemProject(t, "fs"))
	registry.npm(w.Path("fs"), "install", "--package-lock-only")

	assert.Regexp(t, `downloading \d+ files`, testkit.Run(t, bare(w.Agentpack("build", "//fs:b"), w.CacheDir)).Stderr)
	installed := unpacked(t, w.Path("agentpack-bin", "fs", "b.mcpb"))
	assert.Contains(t, callTool(t, installed, map[string][]string{"folders": {w.Dir}}, "read_text_file", files{"path": w.Path("fs", "BUILD")}), "npm_packages")

	registry.npm(w.Path("fs"), "ci", "--omit=dev")
	requireSameFiles(t, contents(t, w.Path("fs", "node_modules"), "/.package-lock.json"), contents(t, filepath.Join(installed, "node_modules")))

	registry.Close()
	fromLock := report(t, bare(ours(t, "pack", w.Path("fs"), "--from-lock", "--offline", "--dry-run"), w.CacheDir))
	assert.Equal(t, pack(t, w.Path("fs")).Digest, fromLock.Digest)
	assert.Empty(t, fromLock.Warnings)
}

const imageServer = `const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const server = new McpServer({ name: "s", version: "1.0.0" });
server.registerTool("answer", {}, async () => ({ content: [{ type: "text", text: await require("./answer.js")() }] }));
server.connect(new StdioServerTransport());
`

func TestSharpCarriesTheAddonsOfAllThreeSystems(t *testing.T) {
	t.Parallel()
	registry, dir, cache := serve(t, testkit.Peer(t, "tarballs")), t.TempDir(), t.TempDir()
	testkit.WriteFiles(t, dir, files{
		"package.json": `{"dependencies": {"sharp": "*", "@modelcontextprotocol/sdk": "*"}}`, "manifest.json": nodeManifest("index.js", ""), "index.js": imageServer,
		"answer.js": `module.exports = async () => (await require("sharp")({ create: { width: 2, height: 2, channels: 3, background: "red" } }).raw().toBuffer()).toString("hex", 0, 3);`,
	})
	registry.npm(dir, "install", "--package-lock-only")
	bundle := filepath.Join(t.TempDir(), "a.mcpb")
	result := decode[struct {
		Binaries []struct{ Path, Platform, Architecture string }
		Warnings []string
	}](t, testkit.Run(t, bare(ours(t, "pack", dir, bundle, "--from-lock", "--json"), cache)).Stdout)
	var addons []string
	for _, binary := range result.Binaries {
		if strings.HasSuffix(binary.Path, ".node") {
			addons = append(addons, binary.Platform+"-"+binary.Architecture)
		}
	}
	assert.ElementsMatch(t, []string{"darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-arm64", "win32-x64"}, addons)
	assert.NotContains(t, strings.Join(result.Warnings, "\n"), "missing")
	assert.Equal(t, "ff0000", callTool(t, unpacked(t, bundle), files{}, "answer", files{}))

	// For one platform, the packages are those that npm takes when it is told to install for that.
	testkit.WriteFiles(t, dir, files{"manifest.json": nodeManifest("index.js", `"compatibility": {"platforms": ["win32"]}, `)})
	registry.npm(dir, "ci", "--omit=dev", "--os=win32", "--cpu=x64")
	fromLock := report(t, bare(ours(t, "pack", dir, "--from-lock", "--platform=win32-x64", "--dry-run", "--no-compress"), cache))
	assert.Equal(t, pack(t, dir, "--no-compress").Digest, fromLock.Digest)
}

var smallPackages = files{
	"x@1.0.0": "", "x@2.0.0": "", "@s/z@1.0.0": "", "tool@1.0.0": "", "only-other@1.0.0": "", "helper@1.0.0": "",
	"y@1.0.0":        `, "dependencies": {"x": "1"}`,
	"w@1.0.0":        `, "dependencies": {"y": "1", "x": "2"}`,
	"bundler@1.0.0":  `, "dependencies": {"inner": "1"}, "bundleDependencies": ["inner"]`,
	"scripted@1.0.0": `, "scripts": {"postinstall": "exit 1"}, "peerDependencies": {"@s/z": "1", "tool": "1"}, "peerDependenciesMeta": {"tool": {"optional": true}}`,
	"mac@1.0.0":      `, "os": ["darwin"], "dependencies": {"helper": "1"}`,
}

func TestEveryKindOfEntryIsInstalledAsByNpm(t *testing.T) {
	t.Parallel()
	registry := serve(t, publish(t, smallPackages))
	for _, version := range []string{"2", "3"} {
		dir, cache, bundle := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "a.mcpb")
		testkit.WriteFiles(t, dir, files{
			"package.json": `{"name": "s", "version": "1.0.0", "bundleDependencies": ["y"], "optionalDependencies": {"mac": "1"}, "devDependencies": {"only-other": "1"},
				"dependencies": {"x": "2", "y": "1", "w": "1", "old": "npm:x@1", "bundler": "1", "scripted": "1", "kept": "file:kept.tgz"}}`,
			"kept.tgz": tarball(t, files{"package.json": `{"name": "kept", "version": "1.0.0"}`, "index.js": treeScript}),
			"index.js": treeScript, "manifest.json": nodeManifest("index.js", ""),
		})
		registry.npm(dir, "install", "--package-lock-only", "--lockfile-version="+version)
		packed := report(t, bare(ours(t, "pack", dir, bundle, "--from-lock"), cache))
		require.Len(t, packed.Warnings, 1)
		assert.Regexp(t, `"scripted" would have had one.*\[install-script-not-run\]`, packed.Warnings[0])

		registry.npm(dir, "ci", "--omit=dev", "--os=darwin")
		assert.Equal(t, members(t, pack(t, dir).Path), members(t, bundle))
		assert.Equal(t, pack(t, dir).Digest, packed.Digest)
		assert.Equal(t, resolvedTree(t, dir), resolvedTree(t, unpacked(t, bundle)))

		testkit.WriteFiles(t, dir, files{"manifest.json": nodeManifest("index.js", `"compatibility": {"platforms": ["`+runtime.GOOS+`"]}, `)})
		registry.npm(dir, "ci", "--omit=dev")
		assert.Equal(t, pack(t, dir).Digest, report(t, bare(ours(t, "pack", dir, "--from-lock", "--dry-run"), cache)).Digest)
	}
}

// workspaceProject has a member whose x is 2, while the root's node_modules has the 1 that y needs.
func workspaceProject(folder string) files {
	return files{
		folder + "/package.json": `{"workspaces": ["packages/*"], "dependencies": {"x": "1"}}`,
		folder + "/packages/server/package.json": `{"name": "server", "version": "1.2.3",
			"dependencies": {"x": "2", "y": "1", "w": "1", "@own/shared": "*"}, "peerDependencies": {"@modelcontextprotocol/sdk": "*"}}`,
		folder + "/packages/server/index.js": treeScript, folder + "/packages/server/main.js": imageServer,
		folder + "/packages/server/answer.js":     `module.exports = () => JSON.stringify(require("./index.js"));`,
		folder + "/packages/server/manifest.json": nodeManifest("main.js", ""),
		folder + "/packages/shared/package.json":  `{"name": "@own/shared", "version": "1.0.0", "dependencies": {"x": "1", "@s/z": "1"}}`,
		folder + "/packages/shared/index.js":      treeScript,
		folder + "/packages/other/package.json":   `{"name": "other", "version": "1.0.0", "dependencies": {"only-other": "1"}}`,
		folder + "/BUILD": loadPackages + `npm_packages(name = "deps", lock = "package-lock.json", workspace = "server", workspace_srcs = glob(["packages/**"]))
mcpb_bundle(name = "b", srcs = glob(["packages/server/**"]), strip_prefix = "packages/server", packages = ":deps",
    version_from = "packages/server/package.json", default_excludes = True)`,
	}
}

func TestAWorkspaceMemberGetsItsOwnClosure(t *testing.T) {
	t.Parallel()
	registry, w := serve(t, publish(t, smallPackages), testkit.Peer(t, "tarballs")), testkit.NewWorkspace(t, workspaceProject("mono"))
	member, bundle := w.Path("mono", "packages", "server"), w.Path("agentpack-bin", "mono", "b.mcpb")
	registry.npm(w.Path("mono"), "install", "--package-lock-only")
	built := testkit.RunBuild(t, bare(w.Agentpack("build", "//mono:b"), w.CacheDir)).Digests()["//mono:b"]
	assert.NotContains(t, strings.Join(members(t, bundle), " "), "other/package.json")
	assert.Contains(t, testkit.Run(t, ours(t, "info", bundle)).Stdout, "s 1.2.3")
	assert.Equal(t, built, report(t, in(member, bare(ours(t, "pack", "--from-lock", "--version-from=package.json", "--dry-run"), w.CacheDir))).Digest)

	w.Write(files{"mono/packages/shared/model.bin": lfsPointer})
	refused(t, w.Agentpack("build", "//mono:b", "--dry-run"), "packages/shared/model.bin is a Git LFS pointer")
	w.Write(files{"mono/BUILD": strings.Replace(testkit.ReadFile(t, w.Path("mono", "BUILD")), `glob(["packages/**"])`, "[]", 1)})
	answer := callTool(t, unpacked(t, bundle), files{}, "answer", files{})
	refused(t, w.Agentpack("build", "//mono:b"), "mono/packages/shared/package.json is not among the `workspace_srcs`")
	registry.npm(w.Path("mono"), "ci")
	assert.Equal(t, resolvedTree(t, member), answer+"\n")
}

// smallProject is locked with no addresses, as under npm's omit-lockfile-registry-resolved.
func smallProject(t *testing.T, registry *loopback) string {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, files{"package.json": `{"dependencies": {"y": "1"}}`, "index.js": "", "manifest.json": nodeManifest("index.js", "")})
	registry.npm(dir, "install", "--package-lock-only", "--omit-lockfile-registry-resolved")
	return dir
}

func TestATamperedTarballIsRefusedAndNeverCached(t *testing.T) {
	t.Parallel()
	folder := publish(t, smallPackages)
	registry, cache := serve(t, folder), t.TempDir()
	dir := smallProject(t, registry)
	packing := func(flags ...string) []string {
		return append([]string{"pack", dir, filepath.Join(dir, "a.mcpb"), "--from-lock"}, flags...)
	}
	mirror := "NPM_CONFIG_REGISTRY=" + registry.URL

	genuine, tampered := testkit.ReadFile(t, folder, "x@1.0.0.tgz"), tarball(t, files{"package.json": "{}", "index.js": "changed"})
	testkit.WriteFiles(t, folder, files{"x@1.0.0.tgz": tampered})
	refused(t, bare(ours(t, packing()...), cache, mirror), "x@1.0.0 from "+registry.URL+"/x/-/x-1.0.0.tgz has the digest")
	assert.NoFileExists(t, filepath.Join(dir, "a.mcpb"))
	for name, content := range contents(t, cache) {
		assert.NotEqual(t, tampered, content, name)
	}
	refused(t, bare(ours(t, packing("--offline", "--archives", folder)...), cache), `--offline forbids downloading "x@1.0.0"`)

	testkit.WriteFiles(t, folder, files{"x@1.0.0.tgz": genuine})
	good := report(t, bare(ours(t, packing()...), cache, mirror)).Digest
	for name := range contents(t, cache) {
		testkit.WriteFiles(t, cache, files{name: tampered})
	}
	refused(t, bare(ours(t, packing("--offline")...), cache), "--offline forbids")
	assert.Equal(t, good, report(t, bare(ours(t, packing()...), cache, mirror)).Digest)
	registry.Close()
	assert.Equal(t, good, report(t, bare(ours(t, packing("--archives", folder)...), t.TempDir())).Digest)
}

var lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("ab", 32) + "\nsize 12345\n"

func TestALockThatIsBehindItsProjectOrItsArchivesIsNamed(t *testing.T) {
	t.Parallel()
	registry := serve(t, publish(t, smallPackages))
	dir := smallProject(t, registry)
	packing := []string{"pack", dir, "--from-lock", "--dry-run", "--registry", registry.URL}
	assert.Empty(t, report(t, bare(ours(t, packing...), t.TempDir())).Warnings)
	testkit.WriteFiles(t, dir, files{"package.json": `{"dependencies": {"y": "2"}}`})
	refused(t, bare(ours(t, packing...), t.TempDir()), `package.json depends on "y@2", which is not what the lock was made for`)

	testkit.WriteFiles(t, dir, files{"vendor/y.tgz": lfsPointer, "old.mcpb": lfsPointer})
	refused(t, bare(ours(t, append(packing, "--archives", filepath.Join(dir, "vendor"))...), t.TempDir()), "y.tgz is a Git LFS pointer")
	refused(t, ours(t, "check", filepath.Join(dir, "old.mcpb")), "it is a Git LFS pointer")
}

func TestTheUsersNpmSettingsAreHonoured(t *testing.T) {
	t.Parallel()
	registry := serve(t, publish(t, smallPackages))
	dir, home := smallProject(t, registry), t.TempDir()
	const token = "a-token-of-the-test"
	registry.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
			return true
		}
		return false
	}))
	try := func(variables ...string) testkit.Result {
		result := testkit.Try(t, bare(ours(t, "pack", dir, "--from-lock", "--dry-run"), t.TempDir(), append(variables, "HOME="+home)...))
		assert.NotContains(t, result.Stdout+result.Stderr, token)
		return result
	}
	assert.Contains(t, try().Stderr, "has no address, and no archive has its digest; set the registry")

	testkit.WriteFiles(t, home, files{".npmrc": fmt.Sprintf("\ufeffregistry = %s/ ; ours\r\n%s/:_authToken=${NPM_TOKEN}\r\n", registry.URL, strings.TrimPrefix(registry.URL, "http:"))})
	assert.Zero(t, try("NPM_TOKEN="+token).Status)
	assert.Contains(t, try("NPM_TOKEN="+token+"-expired").Stderr, "401 Unauthorized; check your credentials")

	// The registry stands in as the proxy too, so the name is never looked up.
	testkit.WriteFiles(t, dir, files{".npmrc": "registry=http://packages.test\n//packages.test/:_authToken=" + token})
	assert.Zero(t, try("HTTP_PROXY="+registry.URL).Status)
	assert.Zero(t, try("npm_config_proxy="+registry.URL).Status)
}

func TestWhatALockDoesNotPinIsRefusedWithTheWayOut(t *testing.T) {
	t.Parallel()
	registry := serve(t, publish(t, smallPackages))
	dir := smallProject(t, registry)
	lock := testkit.ReadFile(t, dir, "package-lock.json")
	integrity := regexp.MustCompile(`"integrity": "[^"]*"`)
	for edited, fault := range map[string]string{
		integrity.ReplaceAllString(lock, `"resolved": "git+ssh://git@example.com/x.git#0"`): "x@1.0.0 comes from git, so no hash pins its files; publish it",
		integrity.ReplaceAllString(lock, `"license": "MIT"`):                                `y@1.0.0 has no valid "integrity"`,
		strings.Replace(lock, `"node_modules/x"`, `"node_modules/other"`, 1):                "y@1.0.0 depends on x, which the lock lacks",
		strings.Replace(lock, `"version": "1.0.0"`, `"version": "1.0.0", "os": "linux"`, 1): "on darwin-arm64, darwin-x64, win32-arm64, win32-x64, x@1.0.0 is only for linux",
		`{"lockfileVersion": 1, "dependencies": {}}`:                                        "--lockfile-version 3",
		"a list of packages": "it is not a lock of npm, pnpm, Yarn or Bun",
	} {
		testkit.WriteFiles(t, dir, files{"package-lock.json": edited})
		refused(t, bare(ours(t, "pack", dir, "--from-lock", "--dry-run", "--offline"), t.TempDir()), fault)
	}
	require.NoError(t, os.Remove(filepath.Join(dir, "package-lock.json")))
	refused(t, ours(t, "pack", dir, "--from-lock", "--dry-run"), "make one, or name it with --lock")
}
