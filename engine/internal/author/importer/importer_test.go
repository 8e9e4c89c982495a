package importer

import (
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/app"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var addMilk = map[string]string{"add-milk": "In Mousepad, add milk."}

func TestACaptureOfREAImportsAsItExports(t *testing.T) {
	w := newWorkspace(t, nil)
	_, err := w.tryImport(sample, Options{})
	require.ErrorContains(t, err, "--shareable")

	result := w.mustImport(sample, Options{CaptureSpec: app.CaptureSpec{Shareable: true}})
	assert.Equal(t, []Task{{Name: "change", Label: "//envs:change", Draft: true, Ignored: result.Tasks[0].Ignored}}, result.Tasks)
	assert.Equal(t, testkit.ReadFile(t, "testdata/sample.BUILD"), w.buildFile())
	for name, content := range w.files("envs") {
		assert.NotRegexp(t, "/home/ada|adas-laptop", content, name)
	}
	w.requireSameAsExport(sample)
}

func TestADraftJoinsOnceItHasAPromptAndHandEditsStay(t *testing.T) {
	original := "# Our environments.\n\nload(\"@rules_agentpack//rules:defs.bzl\", app = \"desktop_app\")\n\n" +
		"filegroup(\n    name = \"notes\",\n    srcs = [],  # none yet\n)\n"
	w := newWorkspace(t, map[string]string{"envs/BUILD.bazel": "\uFEFF" + strings.ReplaceAll(original, "\n", "\r\n")})
	recorded := shopping(t).save()
	edit := func(pairs ...string) {
		edited := strings.NewReplacer(pairs...).Replace(w.buildFile())
		require.NotEqual(t, w.buildFile(), edited)
		w.Write(map[string]string{"envs/BUILD.bazel": edited})
	}

	w.mustImport(recorded, Options{})
	assert.True(t, strings.HasPrefix(w.buildFile(), "# Our environments.\r\n"))
	assert.Contains(t, w.buildFile(), "srcs = [],  # none yet\r\n")
	assert.Contains(t, w.buildFile(), "\napp(\r\n")
	assert.NotContains(t, w.buildFile(), "tasks =")

	edit("REPLACE:", "In Mousepad:", `title = "Mousepad",`, `title = "Notes",  # ours`, `"add-milk"`, `"milk"`, "mousepad_app", "editor")
	w.Write(map[string]string{"envs/mousepad/home/Documents/more.txt": "by hand"})
	result := w.mustImport(recorded, Options{})
	assert.Equal(t, []Task{{Name: "add-milk", Label: "//envs:milk", Ignored: result.Tasks[0].Ignored}}, result.Tasks)
	assert.Contains(t, w.buildFile(), `tasks = [":milk"]`)
	assert.Contains(t, w.buildFile(), `title = "Notes",  # ours`)
	assert.NotContains(t, w.buildFile(), "# Draft")
	assert.FileExists(t, w.Path("envs/mousepad/home/Documents/more.txt"))
	assert.Equal(t, []string{`//envs:editor exists and is kept, although the recording differs in "title", "envs/mousepad/home"; --overwrite takes the recording's [import-incomplete]`}, result.Warnings)
	testkit.Run(t, w.Agentpack("build", "//envs:mousepad"))

	// Taken out on purpose, and formatted as its author likes.
	edit(`tasks = [":milk"]`, `tasks=[ ]`)
	assert.Empty(t, w.mustImport(recorded, Options{}).Written)
}

func TestOverwriteTakesTheRecordingAndKeepsPromptsAndMarkedAttributes(t *testing.T) {
	w := newWorkspace(t, nil)
	w.mustImport(shopping(t).save(), Options{Prompts: addMilk})
	w.Write(map[string]string{
		"envs/BUILD.bazel":                  strings.Replace(w.buildFile(), `title = "Mousepad",`, `title = "Notes",  # keep`, 1),
		"envs/mousepad/home/Documents/gone": "",
	})
	second := newRecording(t, map[string]string{todo: "bread\neggs\n"}).checkpoint("add-milk", map[string]string{todo: "bread\neggs\nmilk\n"})
	second.Session.WindowMatch.Class = "Org.xfce.mousepad"

	w.mustImport(second.save(), Options{Overwrite: true})
	assert.Equal(t, map[string]string{"home/" + todo: "bread\neggs\n", "solutions/add-milk/" + todo: "bread\neggs\nmilk\n"}, w.files("envs/mousepad"))
	for _, kept := range []string{`"Notes",  # keep`, addMilk["add-milk"], `"Org.xfce.mousepad"`} {
		assert.Contains(t, w.buildFile(), kept)
	}
}

func TestFilesThatGlobCannotCarryStillShip(t *testing.T) {
	seed := map[string]string{todo: "eggs\n"}
	for _, name := range []string{"12:30.txt", "src/BUILD", "src/main.c", "voilà/BUILD", "voilà/main.c", ".gitignore", "r/.git/HEAD", "TODO.txt", "SRC", "aux.txt", "σ", "ς", "voilà \"ok\".txt", "日本 語.txt", "@x", "tab\t", "[a].txt"} {
		seed["Documents/"+name] = "one\n"
	}
	recorded := newRecording(t, seed).
		checkpoint("edit", map[string]string{"Documents/12:30.txt": "one\ntwo à\n", "Documents/[a].txt": gone}).
		anew("near-edit", map[string]string{"Documents/12:30.txt": "one\nthree\n", "Documents/[a].txt": "one\n"}).save()
	w := newWorkspace(t, nil)
	w.mustImport(recorded, Options{Prompts: map[string]string{"edit": "Mousepad: \"voilà\" \\ \x01\n$(x) {y}"}})
	for name := range w.files("envs/mousepad") {
		assert.NotRegexp(t, `[:"\t]|/BUILD$|/aux|/\.git`, name)
	}
	assert.FileExists(t, w.Path("envs/mousepad/home/Documents/voilà/main.c"))
	stored, err := tree.ReadFolder(w.Path("envs/mousepad"))
	require.NoError(t, err)
	assert.Empty(t, portable.Twins(stored.Entries()))
	w.requireSameAsExport(recorded)
	assert.Contains(t, w.files("agentpack-bin/envs/mousepad")["tasks/edit.json"], `Mousepad: \"voilà\" \\ \u0001\n$(x) {y}`)
}

func TestVendorPackagesImportAsTheyExport(t *testing.T) {
	vendor := func() *recording {
		r := shopping(t)
		r.Application.Argv = []string{"env", "A=1", "/opt/pad/pad", "~", "--open=" + home + "/" + todo}
		r.Application.WorkingDirectory = "/opt/pad"
		r.Application.Executable.ElectronMarkers = []string{"app-asar"}
		r.Application.Package = capture.Package{Kind: "deb", Name: new("pad"), LibraryPackages: []string{"libnss3"}}
		return r
	}
	t.Run("repository", func(t *testing.T) {
		r := vendor()
		source := "https://apt.example.com stable/main arm64 Packages"
		r.Host.Architecture, r.Application.Package.Sources = "arm64", []string{source}
		r.Application.Package.AptRepositories = []capture.AptRepository{{
			Source: source, URI: new("https://apt.example.com"), Suite: new("stable"), Components: []string{"main"}, Release: new("stable"),
			SigningKey: &capture.SigningKey{Path: "/etc/key.gpg", SHA256: r.keep("\x99a key"), Format: "binary"},
		}}
		w, recorded := newWorkspace(t, nil), r.save()
		w.mustImport(recorded, Options{})
		w.requireSameAsExport(recorded)
	})
	t.Run("file", func(t *testing.T) {
		r := vendor()
		r.Application.Package.PackageFile = &capture.PackageFile{
			Name: "pad.deb", SHA256: tree.SumOf(nil).Hex(), Package: "pad", Architecture: "amd64", Depends: []string{"libgtk-3-0 (>= 3) | other"},
		}
		w, recorded, url := newWorkspace(t, nil), r.save(), "https://files.example.com/pad.deb"
		_, err := w.tryImport(recorded, Options{})
		require.ErrorContains(t, err, "--package-url")
		w.mustImport(recorded, Options{PackageURL: url})
		w.requireSameAsExport(recorded, "--package-url", url)
	})
}

func TestCheckpointsBecomeTasksAndNearMisses(t *testing.T) {
	list := func(lines string) map[string]string { return map[string]string{todo: "eggs\n" + lines} }
	recorded := newRecording(t, nil).checkpoint("before", list("x\n")).checkpoint("seed", list("")).
		checkpoint("Add Milk!", list("milk\n")).checkpoint("add-milk-2", list("milk\njam\n")).
		anew("near-add-milk-typo", list("mlik\n")).anew("near-add-milk-2", list("jma\n")).anew("near-nothing", list("y\n")).
		anew("smoke", list("tea\n")).anew("unsaved", list("")).save()
	w := newWorkspace(t, nil)
	result := w.mustImport(recorded, Options{})
	assert.Equal(t, map[string]string{
		"home/" + todo: "eggs\n", "solutions/add-milk/" + todo: "eggs\nmilk\n", "solutions/add-milk-2/" + todo: "eggs\nmilk\njam\n",
		"solutions/smoke-2/" + todo:                  "eggs\ntea\n",
		"cases/add-milk/wrong-add-milk-typo/" + todo: "eggs\nmlik\n", "cases/add-milk-2/wrong-add-milk-2/" + todo: "eggs\njma\n",
	}, w.files("envs/mousepad"))
	require.Len(t, result.Warnings, 3)
	for i, words := range []string{`"near-nothing" is left out`, "add-milk-2 was recorded on top of add-milk,", `no task is drafted for the checkpoint "unsaved"`} {
		assert.Contains(t, result.Warnings[i], words)
	}
}

func TestAnImportedTaskRejectsANearMissFarFromItsEdit(t *testing.T) {
	lines := ""
	for i := range 500 {
		lines += fmt.Sprintf("item %d\n", i)
	}
	recorded := newRecording(t, map[string]string{todo: lines}).checkpoint("add-milk", map[string]string{todo: lines + "milk\n"}).
		anew("near-add-milk", map[string]string{todo: strings.Replace(lines, "item 317\n", "oops\n", 1) + "milk\n"}).save()
	w := newWorkspace(t, nil)
	w.mustImport(recorded, Options{Prompts: addMilk})
	assert.Contains(t, w.buildFile(), `cases = glob(["mousepad/cases/add-milk/**"])`)
	testkit.Run(t, w.Agentpack("build", "//envs:mousepad"))
}

func TestTwoEnvironmentsShareAPackage(t *testing.T) {
	w, recorded := newWorkspace(t, nil), shopping(t).save()
	w.mustImport(recorded, Options{Prompts: addMilk})
	result := w.mustImport(recorded, Options{Prompts: addMilk, Label: "envs:second"})
	assert.Equal(t, "//envs:second_add-milk", result.Tasks[0].Label)
	testkit.Run(t, w.Agentpack("build", "//envs:all"))
	assert.FileExists(t, w.Path("agentpack-bin/envs/second/tasks/add-milk.json"))
	assert.DirExists(t, w.Path("agentpack-bin/envs/second/envs/second"))
}

func TestTheRulesAreLoadedUnderTheNameThatTheModuleGivesThem(t *testing.T) {
	w := newWorkspace(t, map[string]string{"MODULE.bazel": "\uFEFFbazel_dep(name = \"rules_agentpack\", repo_name = \"pack\")\r\n"})
	w.mustImport(shopping(t).save(), Options{})
	assert.Contains(t, w.buildFile(), `load("@pack//rules:defs.bzl"`)
}

func TestARefusedImportWritesNothing(t *testing.T) {
	good := shopping(t).save()
	damaged := shopping(t).checkpoint("near-add-milk", map[string]string{todo: "silk\n"}).save()
	require.NoError(t, os.Remove(filepath.Join(damaged, capture.ContentFolder, tree.SumOf([]byte("silk\n")).Hex())))
	token := "gh" + "p_" + "k7Qm2Xw9Lr4Tz8Bn1Vc6" + "Hd3Jf5Gs0Py2Ua7E"
	leaking := shopping(t).checkpoint("sign-in", map[string]string{todo: token + "\n"}).save()
	var zipped strings.Builder
	compressor := gzip.NewWriter(&zipped)
	fmt.Fprint(compressor, strings.Repeat("a line that compresses\n", 9)+token+"\n")
	require.NoError(t, compressor.Close())
	require.NotContains(t, zipped.String(), token)
	for words, c := range map[string]struct {
		capture string
		files   map[string]string
		options Options
	}{
		"is missing":                   {capture: damaged},
		"save the edit before":         {newRecording(t, map[string]string{todo: "eggs\n"}).checkpoint("add-milk", nil).save(), nil, Options{Prompts: addMilk}},
		"holds a GitHub token":         {capture: shopping(t).checkpoint("zip-it", map[string]string{"Documents/a.gz": zipped.String()}).save()},
		"--allow-secrets":              {capture: leaking},
		"mend that":                    {good, map[string]string{"envs/BUILD": "oops("}, Options{}},
		`"mousepad" is a genrule`:      {good, map[string]string{"envs/BUILD": `genrule(name = "mousepad")`}, Options{}},
		"a package of its own":         {good, map[string]string{"envs/mousepad/BUILD": ""}, Options{}},
		"pass --overwrite":             {good, map[string]string{"envs/mousepad/home/mine.txt": "mine"}, Options{}},
		`has the tasks ["add-milk"]`:   {good, nil, Options{Prompts: map[string]string{"add-silk": "x"}}},
		`"//../out:x" is no label`:     {good, nil, Options{Label: "//../out:x"}},
		`"@other//envs:x" is no label`: {good, nil, Options{Label: "@other//envs:x"}},
		`write "KEY='text'"`:           {good, nil, Options{Dconf: map[string]string{"/a/b": "never"}}},
		"--dconf: the dconf key":       {good, nil, Options{Dconf: map[string]string{"a.b": "true"}}},
		"cannot be an environment":     {good, nil, Options{Label: "//envs:Mouse_Pad"}},
	} {
		w := newWorkspace(t, c.files)
		before := w.files("")
		_, err := w.tryImport(c.capture, c.options)
		assert.ErrorContains(t, err, words)
		assert.Equal(t, before, w.files(""), words)
	}
}

func TestAnEmptyFolderBecomesAWorkspace(t *testing.T) {
	recorded, commit := shopping(t).save(), strings.Repeat("a", 40)
	for from, want := range map[string]string{
		"":             buildfile.UnknownCheckout,
		testkit.Path(): `path = "` + filepath.ToSlash(testkit.Path()) + `"`,
		"https://git.example.com/rules.git#" + commit: "git_override(\n    module_name = \"rules_agentpack\",\n    commit = \"" + commit,
	} {
		w := workspace{&testkit.Workspace{Dir: t.TempDir()}, t}
		result, err := w.tryImport(recorded, Options{RulesFrom: from, Label: "//mousepad"})
		require.NoError(t, err)
		assert.Equal(t, []string{".bazelignore", "MODULE.bazel", "mousepad/home", "mousepad/solutions/add-milk", "mousepad/BUILD.bazel"}, result.Written)
		assert.Contains(t, w.files("")["MODULE.bazel"], want)
	}
	for _, from := range []string{"https://git.example.com/rules.git", "nowhere"} {
		_, err := Import(t.Context(), Options{Capture: recorded, Dir: t.TempDir(), Label: ":pad", RulesFrom: from})
		assert.ErrorContains(t, err, "--rules-from")
	}
}

func TestEveryRoleOfCheckpointBecomesACase(t *testing.T) {
	const settings, old = ".config/Mousepad/rc", "Documents/old.txt"
	save := func(run, list string) map[string]string {
		return map[string]string{todo: "saved " + run + "\n" + list, settings: "[w]\nwidth=" + run + "\n", old: "old\n"}
	}
	lost := save("6", "eggs\nmilk\n")
	lost[old] = gone
	recorded := newRecording(t, save("1", "eggs\n")).checkpoint("idle", save("2", "eggs\n")).anew("add-milk", save("3", "eggs\nmilk\n")).
		anew("right-add-milk", save("4", "eggs\nmilk")).anew("alternative-add-milk", save("5", "milk\neggs\n")).anew("near-add-milk", lost).
		anew("right-align", save("7", "  eggs\n")).anew("repeat-add-milk", save("8", "eggs\nmilk\n")).anew("repeat-right-align", save("9", "  eggs\n")).save()
	w := newWorkspace(t, nil)
	imported := testkit.Run(t, w.Agentpack("capture", "import", recorded, "//envs:mousepad", "--fail-on-warning", "--prompt", "add-milk="+addMilk["add-milk"]))
	assert.Contains(t, imported.Stderr, `In Documents/todo.txt, these differ from one run to the next, and are free as far as they do: line 1.`)
	assert.Regexp(t, `ignored in add-milk, right-align: .*"\.config/Mousepad/rc"`, imported.Stderr)
	assert.Contains(t, w.buildFile(), `desktop_task(
    name = "add-milk",
    cases = glob(["mousepad/cases/add-milk/**"]),
    cases_strip_prefix = "mousepad/cases/add-milk",
    prompt = "In Mousepad, add milk.",
    solution = glob(["mousepad/solutions/add-milk/**"]),
    strip_prefix = "mousepad/solutions/add-milk",
)
`)
	assert.ElementsMatch(t, []string{
		"idle/" + todo, "repeat-add-milk/" + todo, "right-add-milk/" + todo, "alternative-add-milk/" + todo, "wrong-add-milk/" + todo, "wrong-add-milk/" + old + ".deleted",
	}, slices.Collect(maps.Keys(w.files("envs/mousepad/cases/add-milk"))))
	testkit.Run(t, w.Agentpack("build", "//envs:mousepad", "--fail-on-warning"))
	assert.Contains(t, testkit.Run(t, w.Agentpack("task", "grade", "agentpack-bin/envs/mousepad", "--cases", "envs/mousepad/cases/add-milk")).Stdout, "0 of 5 cases misjudged")
}

func TestEveryTaskThatCannotBeDraftedIsNamedWithItsCause(t *testing.T) {
	const deep = "Documents/deep.xml"
	workbook := testkit.ReadFile(t, testkit.Path("engine/internal/task/testdata/saved/seed/budget.xlsx"))
	recorded := shopping(t).
		anew("unsaved", map[string]string{todo: "eggs\nbread\n"}).
		anew("line-ends", map[string]string{todo: "eggs\r\nbread\r\n"}).
		anew("damaged", map[string]string{todo: "eggs\nbread\n", "Documents/a.xlsx": workbook[:len(workbook)/2]}).
		anew("too-deep", map[string]string{"Documents/a.xlsx": gone, deep: strings.Repeat("<a>", 20_000) + strings.Repeat("</a>", 20_000)}).
		anew("too-large", map[string]string{deep: gone, todo: "x"})
	last := &recorded.State.Checkpoints[len(recorded.State.Checkpoints)-1]
	last.Retained, last.Changes[1].After.SHA256 = nil, nil
	causes := map[string]string{
		"unsaved": "does not differ from the seed in meaning", "line-ends": `would be seen by .*"line_ends"`,
		"damaged": "Documents/a.xlsx cannot be read", "too-deep": deep + " cannot be read, as .*limit", "too-large": "cannot vouch for " + todo,
	}
	w, folder := newWorkspace(t, nil), recorded.save()
	prompts := map[string]string{}
	for name := range causes {
		prompts[name] = "Do it."
	}
	_, err := w.tryImport(folder, Options{Prompts: prompts})
	require.Error(t, err)
	result := w.mustImport(folder, Options{})
	require.Len(t, result.Tasks, 1)
	for name, cause := range causes {
		for _, message := range []string{err.Error(), strings.Join(result.Warnings, "\n")} {
			assert.Regexp(t, `no task is drafted for the checkpoint "`+name+`": .*`+cause, message)
		}
	}
}

func TestAnImportWarnsOfTheTimeOfRecordingUnlessThePromptChoseIt(t *testing.T) {
	recorded := shopping(t).anew("date", map[string]string{todo: "eggs\nbread\nby 2027-04-15 09:30\n"}).save()
	assert.Regexp(t, `task date: .* looks like the time of recording.*\n +free.value\("line 3"`, newWorkspace(t, nil).mustImport(recorded, Options{}).Warnings)
	assert.Empty(t, newWorkspace(t, nil).mustImport(recorded, Options{Prompts: map[string]string{"date": "Add: by 2027-04-15 09:30"}}).Warnings)
}

func TestARecordedDconfKeyIsATask(t *testing.T) {
	const key = "/org/example/sketch/grid"
	database := func(keys string) string {
		dir := t.TempDir()
		testkit.WriteFiles(t, dir, map[string]string{"keys/a": "[org/other]\ntheme='dark'\n[org/example/sketch]\n" + keys})
		testkit.Run(t, exec.Command(testkit.Program(t, "dconf"), "compile", filepath.Join(dir, "user"), filepath.Join(dir, "keys")))
		return testkit.ReadFile(t, dir, "user")
	}
	r := capturetest.New().Write(".config/sketch/rc", "[a]\nb=1\n")
	r.State.ContentRoots = append(r.State.ContentRoots, capturetest.Abs(".config/dconf"))
	r.Write(snapshot.DconfDatabase, database("width=1\n")).
		Checkpoint("idle").Write(snapshot.DconfDatabase, database("width=2\n")).
		Checkpoint("grid").Write(snapshot.DconfDatabase, database("width=2\ngrid=true\n")).
		Checkpoint("near-grid").Write(snapshot.DconfDatabase, database("width=2\ngrid=false\n"))
	w, recorded := newWorkspace(t, nil), r.Save(t)
	result := w.mustImport(recorded, Options{CaptureSpec: app.CaptureSpec{Shareable: true}, Prompts: map[string]string{"grid": "In Sketch, show the grid."}})
	assert.Regexp(t, `the case "near-grid" is left out: its task sets dconf keys`, result.Warnings)
	assert.Contains(t, w.buildFile(), "    name = \"grid\",\n    dconf = {\n        \""+key+"\": \"true\",\n    },\n    prompt = \"In Sketch, show the grid.\",\n")
	testkit.Run(t, w.Agentpack("build", "//envs:mousepad"))
	w.Write(map[string]string{"grid.json": `{"name": "grid", "prompt": "In Sketch, show the grid."}`})
	testkit.Run(t, w.Agentpack("capture", "export", recorded, "exported", "--task", "grid.json"))

	for keys, status := range map[string]int{"grid=true\nwidth=9\n": 0, "grid=false\nwidth=2\n": 1, "width=2\n": 1} {
		w.Write(map[string]string{"graded/" + snapshot.DconfDatabase: database(keys)})
		for _, bundle := range []string{"agentpack-bin/envs/mousepad", "exported"} {
			assert.Equal(t, status, testkit.Try(t, w.Agentpack("task", "grade", bundle, "--home", "graded")).Status, "%s in %s", keys, bundle)
		}
	}
}
