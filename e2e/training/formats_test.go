// Package training_test builds families and task sets, and holds the variants' files to other programs' readers and writers.
package training_test

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const application = `load("@rules_agentpack//rules:defs.bzl", "check", "desktop_app", "desktop_env", "desktop_task", "desktop_task_set", "harbor_dataset")
desktop_app(name = "app", package = "office", command = ["office"], window_class = "Office", home = glob(["seed/**"]), strip_prefix = "seed")
`

const family = application + `
desktop_task(name = "add", prompt = "In office, write {word} and {number}.", solution = glob(["saved/**"]), strip_prefix = "saved",
    parameters = {"word": "milk", "number": "36"}, variants = "rows.csv")
desktop_env(name = "office", capture = ":app", tasks = [":add"])
harbor_dataset(name = "dataset", envs = [":office"], images = "registry.example.com/team")
`

var awkward = [][]string{{`R&D <"crème">,  it's \n 日本`, "-7.25"}, {"=1+1 ]]> $1 _x", "1200"}}

func familyWorkspace(t *testing.T) *testkit.Workspace {
	var rows strings.Builder
	require.NoError(t, csv.NewWriter(&rows).WriteAll(append([][]string{{"word", "number"}}, awkward...)))
	return testkit.NewWorkspace(t, map[string]string{"BUILD": family, "rows.csv": rows.String(), "seed/Documents/keep.txt": "mine\n"})
}

func documents(t *testing.T, arguments ...string) string {
	t.Helper()
	script := testkit.Path("e2e/training/testdata/documents.py")
	return testkit.Run(t, exec.Command(testkit.Peer(t, "documents/bin/python"), append([]string{"-X", "utf8", script}, arguments...)...)).Stdout
}

// solutionOf writes out the files that Harbor's oracle would lay over the home.
func solutionOf(t *testing.T, task string) (home string) {
	t.Helper()
	var change struct{ Files map[string]string }
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, task, "solution/change.json")), &change))
	home = t.TempDir()
	for path, file := range change.Files {
		testkit.WriteFiles(t, home, map[string]string{path: testkit.ReadFile(t, task, "solution", file)})
	}
	return home
}

func requireScore(t *testing.T, w *testkit.Workspace, task, home string, score int) {
	t.Helper()
	testkit.WriteFiles(t, home, map[string]string{"Documents/keep.txt": "mine\n"})
	graded := testkit.Try(t, w.Agentpack("task", "grade", "agentpack-bin/dataset", "--task", task, "--home", home))
	require.Contains(t, graded.Stdout, fmt.Sprintf("%s scores %d", task, score), graded.Stderr)
}

func TestValuesStayWhatTheyAreInEveryFormat(t *testing.T) {
	t.Parallel()
	w := familyWorkspace(t)
	documents(t, "write", w.Path("saved"), "milk", "36")
	testkit.Run(t, w.Agentpack("build", "//:dataset"))
	for i, row := range awkward {
		name := fmt.Sprintf("add-%d", i+1)
		var found map[string][]any
		require.NoError(t, json.Unmarshal([]byte(documents(t, "read", solutionOf(t, w.Path("agentpack-bin/dataset/office--"+name)))), &found))
		var number float64
		require.NoError(t, json.Unmarshal([]byte(row[1]), &number))
		assert.Len(t, found, 11)
		for format, values := range found {
			assert.Equal(t, []any{row[0], number}, values, format)
		}
		documents(t, "write", w.Path(name), row[0], row[1])
		requireScore(t, w, name, w.Path(name), 1)
	}
	requireScore(t, w, "add-1", w.Path("add-2"), 0)
	requireScore(t, w, "add-1", w.Path("saved"), 0)
}

// convert has LibreOffice save files in another format, beside them.
func convert(t *testing.T, profile, format string, files ...string) {
	t.Helper()
	cmd := exec.Command(testkit.Program(t, "soffice"), append([]string{"--headless", "--convert-to", format, "--outdir", filepath.Dir(files[0])}, files...)...)
	cmd.Env = testkit.ScratchEnviron(profile)
	testkit.Run(t, cmd)
}

func TestFilesThatLibreOfficeSaved(t *testing.T) {
	if !testkit.IsLongRun() {
		t.Skip("it starts LibreOffice many times; set AGENTPACK_LONG_TESTS=1")
	}
	t.Parallel()
	w, profile := familyWorkspace(t), t.TempDir()
	for home, row := range map[string][]string{"saved": {"milk", "36"}, "right": awkward[0]} {
		made := t.TempDir()
		documents(t, "write", made, row[0], row[1])
		for from, to := range map[string]string{"xlsx": "ods", "docx": "odt", "pptx": "odp"} {
			convert(t, profile, to, made+"/Documents/a."+from)
			w.Write(map[string]string{home + "/Documents/a." + to: testkit.ReadFile(t, made, "Documents/a."+to)})
		}
	}
	testkit.Run(t, w.Agentpack("build", "//:dataset"))
	requireScore(t, w, "add-1", w.Path("right"), 1)
	requireScore(t, w, "add-2", w.Path("right"), 0)
	filled := solutionOf(t, w.Path("agentpack-bin/dataset/office--add-1")) + "/Documents/"
	archive, err := zip.OpenReader(filled + "a.ods")
	require.NoError(t, err)
	defer archive.Close()
	content, err := fs.ReadFile(archive, "content.xml")
	require.NoError(t, err)
	// C1 multiplies the cell that has the number by the number.
	assert.Contains(t, string(content), `office:value="52.5625"`)
	convert(t, profile, "txt:Text (encoded):UTF8", filled+"a.odt")
	assert.Contains(t, testkit.ReadFile(t, filled, "a.txt"), "Buy "+awkward[0][0]+" now.")
}

// LibreOffice saved the example's workbooks, whose totals are formulas on the quantities.
func TestAStaleResultIsRefusedWithItsCell(t *testing.T) {
	t.Parallel()
	calc := testkit.Path("examples/apps/calc")
	w := testkit.NewWorkspace(t, map[string]string{
		"seed/Documents/orders.xlsx":  testkit.ReadFile(t, calc, "solutions/fix-quantity/Documents/orders.xlsx"),
		"saved/Documents/orders.xlsx": testkit.ReadFile(t, calc, "solutions/fix-quantity/Documents/orders.xlsx"),
		"saved/Documents/note.txt":    "milk\n", "rows.csv": "word,number\ntea,41\n", "BUILD": family,
	})
	failed := testkit.Try(t, w.Agentpack("build", "//:office"))
	assert.NotZero(t, failed.Status)
	assert.Regexp(t, `//:add: .*Documents/orders.xlsx: "Orders!H(\d+) reads number from Orders!F\d+.*\[stale-result\]`, failed.Stderr)

	require.NoError(t, os.Remove(w.Path("saved/Documents/orders.xlsx")))
	w.Write(map[string]string{"BUILD": strings.Replace(family, `"36"`, `"SO-2417"`, 1)})
	built := testkit.Run(t, w.Agentpack("build", "//:office"))
	assert.Contains(t, built.Stderr, "[not-for-agentenv]")
	assert.NoFileExists(t, w.Path("agentpack-bin/office/tasks/add-1.json"))
	assert.FileExists(t, w.Path("agentpack-bin/office/training/add-1/home/Documents/orders.xlsx"))
}

// Two counts of the example's summary are 36 too, and have nothing to do with the quantity.
func TestAResultThatHappensToBeTheValueStays(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{"apps/calc/rows.csv": "quantity\n41\n58\n"}).CopyExamples("apps/calc")
	build := testkit.ReadFile(t, w.Path("apps/calc/BUILD.bazel"))
	const name = `name = "fix-quantity",`
	w.Write(map[string]string{"apps/calc/BUILD.bazel": strings.Replace(build, name, name+` parameters = {"quantity": "36"}, variants = "rows.csv",`, 1)})
	testkit.Run(t, w.Agentpack("build", "--fail-on-warning", "//apps/calc:calc"))
	assert.Contains(t, testkit.ReadFile(t, w.Path("agentpack-bin/apps/calc/calc/tasks/fix-quantity-2.json")), "SO-2417 to 58")
	// The case right-formula-retyped passes only if the total of the order was computed again.
	assert.NotContains(t, testkit.ReadFile(t, w.Path("agentpack-bin/apps/calc/calc.report.json")), "keeps the results")
}
