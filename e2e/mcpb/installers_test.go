package mcpb_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// installer is a real program that writes a lock for Node, and installs from it.
type installer struct {
	name, program, lock string
	install             []string
}

var (
	pnpm       = installer{"pnpm", "pnpm", "pnpm-lock.yaml", []string{"install", "--ignore-scripts"}}
	pnpm8      = installer{"pnpm8", "node_modules/pnpm8/bin/pnpm.cjs", "pnpm-lock.yaml", []string{"install", "--ignore-scripts"}}
	yarn       = installer{"yarn", "node_modules/yarn/bin/yarn.js", "yarn.lock", []string{"install", "--ignore-scripts", "--non-interactive"}}
	bun        = installer{"bun", "bun", "bun.lock", []string{"install", "--ignore-scripts"}}
	yarn4      = installer{"yarn4", "node_modules/berry/bin/yarn.js", "yarn.lock", []string{"install", "--no-immutable"}}
	installers = []installer{pnpm, pnpm8, yarn, yarn4, bun}
)

// install locks a project and installs it, with this registry alone.
func (l *loopback) install(t *testing.T, with installer, dir string) {
	t.Helper()
	home := t.TempDir()
	testkit.WriteFiles(t, home, files{".npmrc": "registry=" + l.URL + "\nupdate-notifier=false\n", ".yarnrc": "disable-self-update-check true\n"})
	cmd := in(dir, exec.Command(testkit.Peer(t, "installers/"+with.program), with.install...))
	if strings.HasSuffix(with.program, "js") {
		cmd = in(dir, exec.Command(testkit.Program(t, "node"), cmd.Args...))
	}
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "pnpm_config_update_notifier=false", "pnpm_config_minimum_release_age=0",
	}
	if with.name == yarn4.name {
		// Without a lock of its own, Yarn 4 would take the folder for a part of a project above it.
		testkit.WriteFiles(t, dir, files{"yarn.lock": ""})
		cmd.Env = append(cmd.Env, "YARN_NPM_REGISTRY_SERVER="+l.URL, "YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1", "YARN_NODE_LINKER=node-modules",
			"YARN_ENABLE_SCRIPTS=0", "YARN_ENABLE_TELEMETRY=0", "YARN_NPM_MINIMAL_AGE_GATE=0")
	} else {
		cmd.Env = append(cmd.Env, "YARN_REGISTRY="+l.URL)
	}
	testkit.Run(t, cmd)
}

var peerPackages = files{
	"inner@1.0.0": "", "host@1.0.0": "", "host@2.0.0": "", "patched@1.0.0": "",
	"plugin@1.0.0":     `, "peerDependencies": {"host": "*"}`,
	"old-app@1.0.0":    `, "dependencies": {"host": "1", "old-plugin": "1"}`,
	"old-plugin@1.0.0": `, "peerDependencies": {"host": "1"}`,
}

const markPatch = `diff --git a/index.js b/index.js
index 1111111..2222222 100644
--- a/index.js
+++ b/index.js
@@ -1,2 +1,3 @@
 const own = require("./package.json");
+own.version += require("./mark.js");
 module.exports = { [own.name + "@" + own.version]: Object.keys(own.dependencies ?? {}).map((name) => require(name)) };
diff --git a/mark.js b/mark.js
new file mode 100644
index 0000000..3333333
--- /dev/null
+++ b/mark.js
@@ -0,0 +1 @@
+module.exports = "-mended";
`

var markPatchForPatchPackage = strings.NewReplacer(" a/", " a/node_modules/patched/", " b/", " b/node_modules/patched/").Replace(markPatch)

// monorepo has one of each kind of dependency that the installer knows. The server's x is 2, and that of the others 1.
func monorepo(with installer, folder string) files {
	optional, x, sibling, settings, attributes := `"mac": "1"`, "2", "workspace:*", `"workspaces": ["packages/*"]`, `patches = ["mark.patch"]`
	project := files{"mark.patch": markPatch}
	switch with.name {
	case "pnpm":
		x = "catalog:"
		project["pnpm-workspace.yaml"] = "packages: [packages/*]\ncatalog: {x: '2'}\npatchedDependencies: {patched@1.0.0: mark.patch}\noverrides: {y: 1.0.0}\n"
	case "pnpm8":
		settings = `"pnpm": {"patchedDependencies": {"patched@1.0.0": "mark.patch"}, "overrides": {"y": "1.0.0"}}`
		project["pnpm-workspace.yaml"] = "packages: [packages/*]\n"
	case "bun":
		x, settings = "catalog:", `"workspaces": {"packages": ["packages/*"], "catalog": {"x": "2"}}, "patchedDependencies": {"patched@1.0.0": "mark.patch"}`
	case "yarn4":
		optional, x, attributes = "", "catalog:", attributes+`, package_json = "package.json"`
		settings += `, "resolutions": {"patched@npm:1": "patch:patched@npm%3A1.0.0#~/mark.patch", "w/x": "1.0.0"}`
		project[".yarnrc.yml"] = "catalog: {x: '2'}"
	case "yarn":
		sibling, settings = "1.0.0", settings+`, "scripts": {"postinstall": "patch-package"}`
		project, attributes = files{"patches/patched+1.0.0.patch": markPatchForPatchPackage}, `patches = glob(["patches/*"]), package_json = "package.json"`
	}
	maps.Copy(project, files{
		"package.json": `{"name": "root", "private": true, "dependencies": {"x": "1"}, ` + settings + `}`,
		"packages/server/package.json": `{"name": "server", "version": "1.0.0", "optionalDependencies": {` + optional + `}, "devDependencies": {"tool": "1"},
			"dependencies": {"x": "` + x + `", "y": "1", "w": "1", "old": "npm:x@1", "bundler": "1", "scripted": "1", "@s/z": "1",
				"patched": "1", "host": "2", "plugin": "1", "old-app": "1", "@own/shared": "` + sibling + `"}}`,
		"packages/server/index.js": treeScript, "packages/server/manifest.json": nodeManifest("index.js", ""),
		"packages/shared/package.json": `{"name": "@own/shared", "version": "1.0.0", "dependencies": {"x": "1"}}`, "packages/shared/index.js": treeScript,
		"packages/other/package.json": `{"name": "other", "version": "1.0.0", "dependencies": {"only-other": "1"}}`,
		"BUILD": loadPackages + `npm_packages(name = "deps", lock = "` + with.lock + `", workspace = "server", ` + attributes + `,
    workspace_srcs = glob(["packages/*/*.js", "packages/*/*.json", ".yarnrc*"], allow_empty = True))
mcpb_bundle(name = "b", srcs = glob(["packages/server/*.js", "packages/server/*.json"]), strip_prefix = "packages/server", packages = ":deps", default_excludes = True)`,
	})
	placed := files{}
	for name, content := range project {
		placed[folder+"/"+name] = content
	}
	return placed
}

// peersScript says which host each plugin finds, and whether that is the very one that its user has.
const peersScript = `const from = (user, name) => require.resolve(name, { paths: [require("path").dirname(user)] });
JSON.stringify([[require.resolve("./index.js"), "plugin"], [require.resolve("old-app"), "old-plugin"]].map(([user, plugin]) =>
  [require(from(from(user, plugin), "host")), from(from(user, plugin), "host") === from(user, "host")]))`

func evaluate(t *testing.T, folder, script string) string {
	return testkit.Run(t, in(folder, exec.Command(testkit.Program(t, "node"), "-p", script))).Stdout
}

func runPatchPackage(t *testing.T, dir string) {
	testkit.Run(t, in(dir, exec.Command(testkit.Program(t, "node"), testkit.Peer(t, "installers/node_modules/patch-package/index.js"), "--error-on-fail")))
}

func TestEachLockGivesWhatItsInstallerGivesInBothDrivers(t *testing.T) {
	t.Parallel()
	registry, w := serve(t, publish(t, smallPackages), publish(t, peerPackages), publishWheels(t, poetryWheels)), testkit.NewWorkspace(t, nil)
	mirror, digests := "NPM_CONFIG_REGISTRY="+registry.URL, files{}
	for _, with := range installers {
		t.Run(with.name, func(t *testing.T) {
			w.Write(monorepo(with, with.name))
			member, label := w.Path(with.name, "packages", "server"), "//"+with.name+":b"
			registry.install(t, with, w.Path(with.name))
			if with.name == "yarn" {
				runPatchPackage(t, w.Path(with.name))
			}
			digests[with.name] = testkit.RunBuild(t, bare(w.Agentpack("build", label), w.CacheDir, mirror)).Digests()[label]
			bundle := unpacked(t, w.Path("agentpack-bin", with.name, "b.mcpb"))

			assert.Contains(t, resolvedTree(t, bundle), "patched@1.0.0-mended")
			assert.Equal(t, resolvedTree(t, member), resolvedTree(t, bundle))
			assert.Equal(t, evaluate(t, member, peersScript), evaluate(t, bundle, peersScript))
			if with.name != yarn4.name {
				assert.DirExists(t, filepath.Join(bundle, "node_modules", "mac"))
			}
			assert.NoDirExists(t, filepath.Join(bundle, "node_modules", "tool"))
			assert.NoDirExists(t, filepath.Join(bundle, "node_modules", "only-other"))

			// The rule's output serves as the vendored archives.
			packing := []string{"pack", member, "--from-lock", "--offline", "--archives", w.Path("agentpack-bin", with.name, "deps")}
			fromLock := report(t, bare(ours(t, append(packing, "--dry-run")...), t.TempDir()))
			assert.Equal(t, digests[with.name], fromLock.Digest)
			require.Len(t, fromLock.Warnings, 1)
			assert.Regexp(t, `"scripted" would have had one.*\[install-script-not-run\]`, fromLock.Warnings[0])

			testkit.WriteFiles(t, member, files{"manifest.json": nodeManifest("index.js", `"compatibility": {"platforms": ["linux"]}, `)})
			forLinux := report(t, bare(ours(t, append(packing, filepath.Join(t.TempDir(), "a.mcpb"))...), w.CacheDir))
			assert.NotRegexp(t, "/mac/|/helper/", strings.Join(members(t, forLinux.Path), " "))

			for _, edit := range [][]string{{"server", `"w": "1"`, `"w": "2"`}, {"shared", `"dependencies"`, `"optionalDependencies": {"tool": "2"}, "dependencies"`}} {
				name := with.name + "/packages/" + edit[0] + "/package.json"
				locked := testkit.ReadFile(t, w.Path(name))
				w.Write(files{name: strings.Replace(locked, edit[1], edit[2], 1)})
				refused(t, bare(ours(t, append(packing, "--dry-run")...), w.CacheDir), "run `"+strings.TrimRight(with.name, "48")+" install`")
				w.Write(files{name: locked})
			}
			testkit.WriteFiles(t, member, files{"manifest.json": nodeManifest("index.js", "")})
		})
	}
	w.Write(poetryProject(registry.URL, peerPython(t), "poetry"))
	registry.poetry(w.Path("poetry"), "lock")
	digests["poetry"] = testkit.RunBuild(t, bare(w.Agentpack("build", "//poetry:b"), w.CacheDir)).Digests()["//poetry:b"]

	var targets []string
	for name := range digests {
		targets = append(targets, "//"+name+":b")
	}
	testkit.Run(t, w.StartBazel("9").Command(append([]string{"build", "--action_env=PATH=/nowhere", "--action_env=" + mirror}, targets...)...))
	for name, built := range digests {
		assert.Equal(t, built, digest(t, w.Path("bazel-bin", name, "b.mcpb")), name)
	}
}

func TestAProjectOfItsOwnTakesItsFilesFromEachLock(t *testing.T) {
	t.Parallel()
	registry := serve(t, publish(t, smallPackages))
	for _, with := range installers {
		dir, bundle := t.TempDir(), filepath.Join(t.TempDir(), "a.mcpb")
		testkit.WriteFiles(t, dir, files{
			"package.json":      `{"name": "s", "version": "1.0.0", "dependencies": {"x": "2", "kept": "file:./kept.tgz", "near": "file:./near"}}`,
			"kept.tgz":          tarball(t, files{"package.json": `{"name": "kept", "version": "1.0.0", "dependencies": {"y": "1"}}`, "index.js": treeScript}),
			"near/package.json": `{"name": "near", "version": "1.0.0", "dependencies": {"x": "1"}}`, "near/index.js": treeScript,
			"index.js": treeScript, "manifest.json": nodeManifest("index.js", ""), ".mcpbignore": "/near",
		})
		registry.install(t, with, dir)
		// As after a checkout on Windows.
		testkit.WriteFiles(t, dir, files{with.lock: strings.ReplaceAll(testkit.ReadFile(t, dir, with.lock), "\n", "\r\n")})
		testkit.Run(t, bare(ours(t, "pack", dir, bundle, "--from-lock", "--registry", registry.URL), t.TempDir()))
		assert.Equal(t, resolvedTree(t, dir), resolvedTree(t, unpacked(t, bundle)), with.name)
	}
}

func TestNoPatchIsDroppedInSilence(t *testing.T) {
	t.Parallel()
	registry, w := serve(t, publish(t, smallPackages), publish(t, peerPackages)), testkit.NewWorkspace(t, monorepo(pnpm, "pnpm"))
	w.Write(files{
		"npm/package.json": `{"name": "s", "version": "1.0.0", "dependencies": {"patched": "1"}, "scripts": {"postinstall": "npx patch-package --patch-dir fixes"}}`,
		"npm/index.js":     treeScript, "npm/manifest.json": nodeManifest("index.js", ""),
		// The hunk has moved by a line, and the file has Windows' line ends.
		"npm/fixes/patched+1.0.0.patch": strings.ReplaceAll(strings.Replace(markPatchForPatchPackage, "-1,2 +1,3", "-2,2 +2,3", 1), "\n", "\r\n"),
		"npm/BUILD": loadPackages + `npm_packages(name = "deps", lock = "package-lock.json")
mcpb_bundle(name = "b", srcs = ["package.json", "index.js"], manifest = "manifest.json", packages = ":deps")`,
		"pnpm/BUILD": strings.Replace(monorepo(pnpm, "pnpm")["pnpm/BUILD"], `["mark.patch"]`, "[]", 1),
	})
	registry.npm(w.Path("npm"), "install", "--package-lock-only")
	registry.install(t, pnpm, w.Path("pnpm"))
	mirror, bundle := "NPM_CONFIG_REGISTRY="+registry.URL, filepath.Join(t.TempDir(), "a.mcpb")
	packing := func(folder string) *exec.Cmd {
		return bare(ours(t, "pack", w.Path(folder), bundle, "--from-lock"), w.CacheDir, mirror)
	}
	testkit.Run(t, packing("npm"))
	assert.Contains(t, resolvedTree(t, unpacked(t, bundle)), "patched@1.0.0-mended")
	refused(t, bare(w.Agentpack("build", "//npm:b"), w.CacheDir, mirror), "[patches-not-applied]")
	refused(t, bare(w.Agentpack("build", "//pnpm:b"), w.CacheDir, mirror), "name it in `patches`")

	w.Write(files{"npm/fixes/patched+1.0.0.patch": strings.Replace(markPatchForPatchPackage, "const own", "let own", 1)})
	refused(t, packing("npm"), "fixes/patched+1.0.0.patch does not apply: in index.js, the lines that it expects at line 1 are not there")
	w.Write(files{"npm/fixes/absent+1.0.0.patch": markPatch})
	refused(t, packing("npm"), "is for absent@1.0.0, which the lock lacks")

	w.Write(files{"pnpm/pnpm-workspace.yaml": strings.Replace(testkit.ReadFile(t, w.Path("pnpm", "pnpm-workspace.yaml")), "patchedDependencies: {", "patchedDependencies: {w: w.patch, ", 1)})
	refused(t, packing("pnpm/packages/server"), "has a patch for w, which is not what the lock was made for")
	w.Write(files{"pnpm/mark.patch": strings.Replace(markPatch, "mended", "changed", 1)})
	refused(t, packing("pnpm/packages/server"), "mark.patch has changed since the lock was made")
	w.Write(files{"pnpm/pnpm-lock.yaml": "lockfileVersion: 5.4"})
	refused(t, packing("pnpm/packages/server"), "only 6 and 9 are read")
}

func TestYarn4sChecksumsPinTheTarballs(t *testing.T) {
	t.Parallel()
	folder, dir := publish(t, smallPackages), t.TempDir()
	own := files{"package.json": `{"name": "odd", "version": "1.0.0"}`, "empty": "", "naïve/日本語.txt": "text", "./twice": "first", "twice": "second"}
	testkit.WriteFiles(t, folder, files{"odd.tgz": tarball(t, own)})
	registry := serve(t, folder)
	testkit.WriteFiles(t, dir, files{"package.json": `{"dependencies": {"odd": "1"}}`, "index.js": "", "manifest.json": nodeManifest("index.js", "")})
	registry.install(t, yarn4, dir)
	bundle := filepath.Join(t.TempDir(), "a.mcpb")
	packing := func() *exec.Cmd {
		return bare(ours(t, "pack", dir, bundle, "--from-lock", "--registry", registry.URL), t.TempDir())
	}
	testkit.Run(t, packing())
	requireSameFiles(t, contents(t, filepath.Join(dir, "node_modules", "odd")), contents(t, filepath.Join(unpacked(t, bundle), "node_modules", "odd")))

	testkit.WriteFiles(t, dir, files{".yarnrc.yml": "npmRegistryServer: " + registry.URL})
	testkit.Run(t, bare(ours(t, "pack", dir, "--from-lock", "--dry-run"), t.TempDir()))

	own["twice"] = "changed"
	testkit.WriteFiles(t, folder, files{"odd.tgz": tarball(t, own)})
	refused(t, packing(), "has the digest yarn4-")
	testkit.WriteFiles(t, dir, files{"yarn.lock": strings.ReplaceAll(testkit.ReadFile(t, dir, "yarn.lock"), "cacheKey: 10c0", "cacheKey: 8")})
	refused(t, packing(), "are of zips that Yarn compressed itself")

	testkit.WriteFiles(t, dir, files{"package.json": `{"optionalDependencies": {"mac": "1"}}`})
	registry.install(t, yarn4, dir)
	refused(t, packing(), "mac@1.0.0 has no checksum")
}

func TestTheLockIsThatOfTheProjectsInstaller(t *testing.T) {
	t.Parallel()
	registry := serve(t, publish(t, smallPackages))
	dir := smallProject(t, registry)
	registry.install(t, pnpm, dir)
	packing := []string{"pack", dir, "--from-lock", "--dry-run"}
	// Neither lock has an address, so the registry is the one that npm itself would use.
	machine, cache := t.TempDir(), t.TempDir()
	testkit.WriteFiles(t, machine, files{"npmrc": "registry=" + registry.URL})
	withNpm := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + machine, "npm_config_globalconfig=" + filepath.Join(machine, "npmrc")}
	assert.Contains(t, report(t, bare(ours(t, packing...), cache, withNpm...)).Warnings[0], "[several-locks]")

	testkit.WriteFiles(t, dir, files{"package.json": `{"dependencies": {"y": "1"}, "packageManager": "pnpm@12.0.0"}`, "package-lock.json": "{}"})
	assert.Empty(t, report(t, bare(ours(t, packing...), cache)).Warnings)
	testkit.WriteFiles(t, dir, files{"pnpm-workspace.yaml": "registries: {default: '" + registry.URL + "'}"})
	testkit.Run(t, bare(ours(t, packing...), t.TempDir()))
	for content, fault := range (files{
		"#!/usr/bin/env bun\nbun-lockfile-format-v0\n\xff":  "--save-text-lockfile",
		"lockfileVersion: 5.4\ndependencies:\n  y: 1.0.0\n": "only 6 and 9 are read",
		"<<<<<<< ours\n=======\n>>>>>>> theirs\n":           "merge conflict",
		"# yarn lockfile v1\ny@1:\n version\n":              "line 3 is not one of a yarn.lock",
	}) {
		testkit.WriteFiles(t, dir, files{"pnpm-lock.yaml": content})
		refused(t, bare(ours(t, packing...), cache), fault)
	}
}

func TestAnAddonThatWasNeverBuiltIsAnError(t *testing.T) {
	t.Parallel()
	folder := publish(t, files{
		"downloads@1.0.0": `, "scripts": {"install": "prebuild-install || node-gyp rebuild --release"}`,
		"tolerant@1.0.0":  `, "scripts": {"install": "node-gyp rebuild || exit 0"}`,
		"greets@1.0.0":    `, "scripts": {"postinstall": "node greet.js"}, "optionalDependencies": {"downloads": "1"}`,
		"split@1.0.0":     `, "scripts": {"install": "node-gyp-build-optional-packages"}, "optionalDependencies": {"prebuilt": "1"}`,
	})
	testkit.WriteFiles(t, folder, files{
		"compiles.tgz": tarball(t, files{"package.json": `{"name": "compiles", "version": "1.0.0"}`, "binding.gyp": "{}"}),
		"prebuilt.tgz": tarball(t, files{"package.json": `{"name": "prebuilt", "version": "1.0.0"}`, "binding.gyp": "{}", "prebuilds/a.node": ""}),
	})
	registry, cache := serve(t, folder), t.TempDir()
	for name, isBroken := range map[string]bool{"downloads": true, "compiles": true, "tolerant": false, "greets": false, "split": false} {
		dir := t.TempDir()
		testkit.WriteFiles(t, dir, files{"package.json": `{"dependencies": {"` + name + `": "1"}}`, "index.js": "", "manifest.json": nodeManifest("index.js", "")})
		registry.install(t, bun, dir)
		packing := []string{"pack", dir, "--from-lock", "--dry-run", "--registry", registry.URL}
		if isBroken {
			refused(t, bare(ours(t, packing...), cache), `no .node file ships for "node_modules/`+name+`"`)
			refused(t, ours(t, "pack", dir, "--dry-run"), "[addon-not-built]")
		} else {
			assert.Contains(t, strings.Join(report(t, bare(ours(t, packing...), cache)).Warnings, "\n"), "[install-script-not-run]", name)
		}
	}
}
