package documents_test

import (
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// generate runs a script with the libraries that write documents. Its first argument is the folder to fill.
func generate(t *testing.T, name, folder string, args ...string) {
	t.Helper()
	for _, program := range []string{"soffice", "lowriter", "loimpress", "ssconvert", "pdfunite", "pdftoppm", "dconf"} {
		testkit.Program(t, program)
	}
	if exec.Command(debianPython, "-c", "import uno").Run() != nil {
		testkit.Missing(t, "python3-uno")
	}
	runScript(t, testkit.Peer(t, "documents/bin/python"), name, append([]string{folder}, args...))
}

// debianPython is the one that has LibreOffice's bindings.
const debianPython = "/usr/bin/python3"

func runScript(t *testing.T, python, name string, args []string) {
	t.Helper()
	cmd := exec.Command(python, append([]string{"-B", script(name)}, args...)...)
	cmd.Env = testkit.ScratchEnviron(t.TempDir())
	testkit.Run(t, cmd)
}

var families = []string{"sheets", "texts", "slides"}

func TestEditsInLibreOfficeAreToldFromNearMisses(t *testing.T) {
	if !testkit.IsLongRun() {
		t.Skip("it takes ten minutes; set AGENTPACK_LONG_TESTS=1")
	}
	t.Parallel()
	for _, family := range families {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			w := testkit.NewWorkspace(t, nil)
			seed := t.TempDir()
			generate(t, "originals.py", seed, family)
			runScript(t, debianPython, "edits.py", []string{w.Path("tasks"), family, seed})
			judgeAll(t, w)
		})
	}
}

func TestNoDamageScoresAndSavingAgainNeverFails(t *testing.T) {
	t.Parallel()
	seeds := 1
	if testkit.IsLongRun() {
		seeds = 8
	}
	for seed := range seeds {
		for _, family := range append([]string{"data"}, families...) {
			t.Run(family+"-"+strconv.Itoa(seed), func(t *testing.T) {
				t.Parallel()
				w := testkit.NewWorkspace(t, nil)
				generate(t, "mutate.py", w.Path("tasks"), family, strconv.Itoa(seed))
				judgeAll(t, w)
			})
		}
	}
}

func TestDocumentsOfRealSize(t *testing.T) {
	t.Parallel()
	names := []string{"cells.xlsx", "lines.txt", "paragraphs.docx"}
	if testkit.IsLongRun() {
		names = append(names, "cells.ods", "cells.gnumeric", "paragraphs.odt", "rows.csv", "rows.sqlite", "data.json")
	}
	w := testkit.NewWorkspace(t, nil)
	generate(t, "large.py", w.Path("tasks"), names...)
	judgeAll(t, w)
}

func TestEndStatesFromRealApplications(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	require.NoError(t, os.CopyFS(w.Path("tasks"), os.DirFS(script("samples"))))
	judgeAll(t, w, everyDoorAgrees)
}
