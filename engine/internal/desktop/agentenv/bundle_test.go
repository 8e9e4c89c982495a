package agentenv

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/evidence"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/environment"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const sampleCapture = "../capture/testdata/mousepad-capture"

func exported(t *testing.T, captureFolder string, export Export) (string, *action.Result) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "bundle")
	result, _, err := export.Run(t.Context(), captureFolder, folder)
	require.NoError(t, err)
	return folder, result
}

func summary(result *action.Result) Summary { return result.Report().(*Report).Result }

func TestSampleBundle(t *testing.T) {
	t.Parallel()
	folder, result := exported(t, sampleCapture, Export{})
	encoded, err := text.JSON(result.Report())
	require.NoError(t, err)
	report, err := evidence.Parse[Summary](encoded, "export_desktop_application")
	require.NoError(t, err)
	require.Equal(t, "rea.desktop-application-export", report.PredicateType)
	require.Equal(t, []string{".config/Mousepad/settings.conf", "Documents/todo.txt"}, report.Result.ScrubbedFiles)
	require.Equal(t, []string{
		"README.md", "envs/mousepad/SKILL.md", "envs/mousepad/agentpack_files.py", "envs/mousepad/agentpack_runtime.py", "envs/mousepad/agentpack_views.py",
		"envs/mousepad/app.json", "envs/mousepad/env.toml", "envs/mousepad/mousepad_app.py",
		"envs/mousepad/seed/.config/Mousepad/accels.scm", "envs/mousepad/seed/.config/Mousepad/settings.conf",
		"envs/mousepad/seed/Documents/todo.txt", "tasks/smoke.json",
	}, report.Result.WrittenFiles)
	for _, file := range report.Result.WrittenFiles {
		require.NotRegexp(t, `\bada\b|adas-laptop`, testkit.ReadFile(t, folder, file)+string(encoded))
	}
	readme := testkit.ReadFile(t, folder, "README.md")
	require.Contains(t, readme, report.Links[0])
	require.Contains(t, readme, privateNotice)
	info, err := os.Stat(folder)
	require.NoError(t, err)
	require.Equal(t, fs.FileMode(0o700), info.Mode().Perm())

	declared := testkit.Declare(t, folder)
	require.Equal(t, []string{"amd64", "arm64"}, declared.Supports[0].Arch)
	require.Equal(t, []string{"mousepad"}, declared.OS.Linux.Install.Packages.Apt)
	require.Equal(t, []string{".config/Mousepad", "Documents"}, declared.OS.Linux.Paths)
	require.Equal(t, map[string]string{"class": "Mousepad"}, declared.OS.Linux.Launch.Window)
	require.Equal(t, []string{"data/add", "data/get", "data/reset"}, declared.Data)

	loaded, err := app.LoadBundle(folder)
	require.NoError(t, err)
	require.Equal(t, report.Result.SeedFiles, loaded.Seed.Paths())
	require.Equal(t, []string{"mousepad", "/H/Documents/todo.txt"}, loaded.Argv("/H"))
}

func TestAnApplicationWithoutState(t *testing.T) {
	t.Parallel()
	r := capturetest.New()
	r.Application.Executable.ElectronMarkers = []string{"fuse-sentinel"}
	folder, result := exported(t, r.Save(t), Export{Name: "calendar"})
	declared := testkit.Declare(t, folder)
	require.Empty(t, declared.OS.Linux.Paths)
	require.Empty(t, declared.Data)
	require.NotContains(t, summary(result).WrittenFiles, "envs/calendar/agentpack_views.py")
	require.Contains(t, strings.Join(summary(result).Limitations, "\n"), "sandbox is off")
	require.Contains(t, testkit.ReadFile(t, folder, "README.md"), "sandbox is off")
}

func TestTheBundleSaysWhatTheRecordingLimitsItTo(t *testing.T) {
	r := capturetest.New().Select("Art").Omit("Art/film.mp4", "too_large").Write("Art/a.bin", "\x00adas-laptop")
	r.Write("Art/a.gz", "\x1f\x8b\x08\x00time"+testkit.Gzip(t, "a")[8:])
	r.DebFile().Architecture = "arm64"
	folder, result := exported(t, r.Save(t), Export{PackageURL: &apt.URLSpec{URL: "https://files.example.com/a.deb"}})
	report := summary(result)
	require.Equal(t, [][]string{{"Art/film.mp4"}, {"Art/a.bin"}, {"Art/a.gz"}},
		[][]string{report.UnseededFiles, report.UnscrubbedFiles, report.RecompressedFiles})
	require.Contains(t, testkit.ReadFile(t, folder, "README.md"), "- `~/Art/film.mp4`: content not recorded: too large\n")
	class := testkit.ReadFile(t, folder, "envs/sketch/sketch_app.py")
	require.Contains(t, class, `"arch": ["arm64"]`)
	require.Contains(t, class, `to="vendor/sketch_1.0_amd64.deb", arch="arm64")`)
}

func TestFileAndClassNames(t *testing.T) {
	require.Equal(t, "text_editor_app.py", classFile("text-editor"))
	for name, want := range map[string]string{"text-editor": "TextEditor", "app-2048": "App2048", "0ad": "App0ad", "path": "PathApp", "none": "NoneApp"} {
		assert.Equal(t, want, className(name))
	}
	imports, _, _ := strings.Cut(classTemplate[strings.Index(classTemplate, "\nfrom "):], "# begin")
	for _, imported := range regexp.MustCompile(`\b[A-Z]\w*`).FindAllString(imports, -1) {
		assert.Contains(t, takenNames, imported)
	}
	_, _, err := Export{Name: "My App"}.Run(t.Context(), sampleCapture, t.TempDir())
	require.ErrorContains(t, err, `--name: the name "My App"`)
}

func TestEachDistinctKeyShipsOnce(t *testing.T) {
	t.Parallel()
	const armored = "-----BEGIN PGP PUBLIC KEY BLOCK-----\n"
	r := capturetest.New()
	r.Vendor("https://a.example.com", "\x99key")
	r.Vendor("https://b.example.com", armored)
	r.Vendor("https://c.example.com", "\x99key")
	folder, _ := exported(t, r.Save(t), Export{})
	var keys []string
	for _, source := range testkit.Declare(t, folder).OS.Linux.Install.Sources {
		keys = append(keys, source.Key)
	}
	require.Equal(t, []string{"apt-keys/sketch.gpg", "apt-keys/sketch-2.asc", "apt-keys/sketch.gpg"}, keys)
	require.Equal(t, armored, testkit.ReadFile(t, folder, "envs/sketch", keys[1]))
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	const oneLine = `""" ''' $(touch pwned) ` + "`touch pwned`" + ` <script> [x](y) %s *b* é`
	const hostile = oneLine + "\n---\n# heading\r\n\\"
	r := capturetest.New().Select(oneLine).Write(oneLine+"/"+oneLine, "x").Write(oneLine+"/"+hostile, "x")
	r.Application.DesktopEntry.Name, r.Session.WindowMatch.Class, r.Limitations = new(hostile), hostile, []string{hostile}
	r.Application.Argv = []string{"printf", `%s\0`, hostile, capturetest.Abs(oneLine)}
	file := r.DebFile()
	file.Name, file.Architecture = "-"+oneLine, "all"
	const address = `https://files.example.com/"$(x)'.deb`
	folder, _ := exported(t, r.Save(t), Export{PackageURL: &apt.URLSpec{URL: address}})

	linux := testkit.Declare(t, folder).OS.Linux
	require.Empty(t, linux.Launch.Window, "agentenv cannot match a class that xprop escapes, so the runtime waits for it")
	bundle, err := app.LoadBundle(folder)
	require.NoError(t, err)
	require.Equal(t, hostile, bundle.WindowClass)
	require.Equal(t, []string{oneLine}, linux.Paths)
	require.Equal(t, []map[string]string{{"url": address, "sha256": file.SHA256, "to": "vendor/-" + oneLine}}, linux.Install.Downloads)

	home := t.TempDir()
	run := func(argv ...string) string {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = home, append(testkit.ScratchEnviron(home), "PATH="+home+":"+os.Getenv("PATH"))
		return testkit.Run(t, cmd).Stdout
	}
	require.Equal(t, hostile+"\x00"+home+"/"+oneLine+"\x00", run(linux.Launch.Command...))
	require.NoError(t, os.WriteFile(filepath.Join(home, "dpkg"), []byte("#!/bin/sh\nprintf '%s|' \"$@\"\n"), 0o700))
	require.Equal(t, "-i|vendor/-"+oneLine+"|", run("sh", filepath.Join(folder, "envs/sketch", installScript)))
	require.NoFileExists(t, filepath.Join(home, "pwned"))

	header, skill, _ := strings.Cut(strings.TrimPrefix(testkit.ReadFile(t, folder, "envs/sketch/SKILL.md"), "---\n"), "\n---\n")
	var frontMatter map[string]string
	require.NoError(t, yaml.Unmarshal([]byte(header), &frontMatter))
	require.Len(t, frontMatter, 2)
	require.Contains(t, frontMatter["description"], "# heading")
	for _, markdown := range []string{skill, testkit.ReadFile(t, folder, "README.md")} {
		var html bytes.Buffer
		require.NoError(t, goldmark.Convert([]byte(markdown), &html))
		require.NotRegexp(t, `<(a |em>|hr|!--)|<code>touch`, html.String())
		require.Equal(t, 1, strings.Count(html.String(), "<h1>"))
	}
}

func TestACancelledExportLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	parent := t.TempDir()
	_, _, err := Export{}.Run(ctx, capturetest.New().Save(t), filepath.Join(parent, "bundle"))
	require.ErrorIs(t, err, context.Canceled)
	left, err := os.ReadDir(parent)
	require.NoError(t, err)
	require.Empty(t, left)
}

func BenchmarkPlanSmallEnvironment(b *testing.B) {
	home, err := tree.ReadFolder(testkit.Path("examples/envs/mousepad/home"))
	require.NoError(b, err)
	spec := app.Spec{Spec: apt.Spec{Package: "mousepad"}, Launch: app.Launch{Command: []string{"mousepad"}, WindowClass: "Mousepad"}}
	for b.Loop() {
		application, err := app.Declare(b.Context(), spec, home, nil)
		require.NoError(b, err)
		env, err := environment.New(b.Context(), application, environment.Options{})
		require.NoError(b, err)
		result, err := Plan(env)
		require.NoError(b, err)
		_, err = text.JSON(result.Report())
		require.NoError(b, err)
	}
}
