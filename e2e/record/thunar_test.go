package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestAChangedFolderThatIsNotOwnedIsNamedWithItsCure(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	testkit.Program(t, "thunar")
	const settings = ".config/xfce4/xfconf/xfce-perchannel-xml"
	// xfconf saves a few seconds after a change.
	a.write(map[string]string{"hidden.sh": "set -e\nawait-window\nawait-change ~/" + settings + "/thunar.xml xdotool key ctrl+h\ncheckpoint show-hidden\n"})
	recording := []string{"capture", "record", "--executable", "thunar", "--home", "start", "--headless", "--script", "hidden.sh", "--no-repeat"}

	recorded := a.run(append(recording, "--output", "plain")...)
	imported := a.run("capture", "import", "plain", "//plain", "--package", "thunar")
	for _, said := range []string{recorded.Stderr, imported.Stderr} {
		assert.Regexp(t, `not owned.*"~/`+settings+`".*--state-path.*\[change-not-owned\]`, said)
	}

	cured := a.run(append(recording, "--output", "cured", "--state-path", "~/.config/xfce4/xfconf")...)
	assert.NotContains(t, cured.Stderr, "change-not-owned")
	a.run("capture", "import", "cured", "//cured", "--package", "thunar", "--seed-checkpoint", "show-hidden")
	assert.Contains(t, testkit.ReadFile(t, a.path("cured/home/"+settings+"/thunar.xml")), `name="last-show-hidden" type="bool" value="true"`)
}
