package apps_test

import (
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

type example struct {
	folder, name, program string
	// inCI is set for those that fit in CI's time. A long run adds the others.
	inCI bool
}

var examples = []example{
	{"apps/calc", "calc", "localc", true},
	{"apps/writer", "writer", "lowriter", false},
	{"apps/impress", "impress", "loimpress", false},
	{"apps/inkscape", "inkscape", "inkscape", false},
	{"apps/geany", "geany", "geany", false},
	{"apps/thunar", "thunar", "thunar", false},
	{"apps/text-editor", "text-editor", "gnome-text-editor", false},
	{"apps/gnumeric", "gnumeric", "gnumeric", false},
	{"apps/abiword", "abiword", "abiword", false},
	{"apps/cherrytree", "cherrytree", "cherrytree", false},
	{"apps/gimp", "gimp", "gimp", false},
	{"apps/firefox", "firefox", "firefox-esr", false},
	{"apps/terminal", "terminal", "xterm", true},
	{"envs", "mousepad", "mousepad", true},
	{"training", "lists", "mousepad", true},
	{"training", "quiz", "mousepad", true},
	{"training/office", "office", "lowriter", false},
	{"training/site", "site", "firefox-esr", false},
}

func TestExamplesPassInTheirApplications(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil).CopyExamples("envs", "apps", "training")
	// Only a long run has a browser, which must be kept off the network.
	run := runTests
	if testkit.IsLongRun() {
		run = runIsolatedTests
	}
	var labels []string
	for _, e := range examples {
		if e.inCI || testkit.IsLongRun() {
			needDesktop(t, e.program)
			labels = append(labels, "//"+e.folder+":"+e.name+"_test")
		}
	}
	outcomes, result := run(t, w, append([]string{"--fail-on-warning"}, labels...)...)
	assert.Zero(t, result.Status, result.Stderr)
	for _, label := range labels {
		assert.Equal(t, "passed", outcomes[label].Status, label)
		assert.Regexp(t, `ok  after the reset, \S+ scores 1`, outcomes[label].Log, label)
	}
}

// The build proves each task on its cases, which the applications saved. They need not be installed for that.
func TestEveryApplicationIsListedAndBuildsWithoutAWarning(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil).CopyExamples("apps")
	built := testkit.RunBuild(t, w.Agentpack("build", "--fail-on-warning", "//apps/...")).Digests()
	folders, err := filepath.Glob(w.Path("apps", "*"))
	require.NoError(t, err)
	var listed []string
	for _, e := range examples {
		if path.Dir(e.folder) == "apps" {
			listed = append(listed, w.Path(e.folder))
			assert.Contains(t, built, "//"+e.folder+":"+e.name)
		}
	}
	assert.ElementsMatch(t, folders, listed)
}
