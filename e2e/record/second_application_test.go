package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestARecordingNoticesASecondApplication(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	testkit.Program(t, "xterm")
	// Mousepad's own dialog is no second application.
	a.write(map[string]string{"two.sh": "set -e\nawait-window\nxdotool key ctrl+o\nawait-window Open\nxterm &\nxdotool search --sync --onlyvisible --class XTerm\nawait-idle\n"})
	recorded := a.run(recordMousepad("--home", "start", "--headless", "--script", "two.sh", "--no-repeat")...)
	assert.Regexp(t, `Besides "Mousepad", the recording saw windows of "XTerm", and.*other_apps.*\[second-application\]`, recorded.Stderr)
}
