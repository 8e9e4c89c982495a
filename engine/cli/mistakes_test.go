package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestUsualMistakesGetTheWayOut(t *testing.T) {
	w, home := testkit.NewWorkspace(t, nil).CopyExamples("mcp", "skills"), t.TempDir()
	run := func(line string) testkit.Result {
		cmd := w.Agentpack(strings.Fields(line)...)
		cmd.Env = testkit.ScratchEnviron(home)
		return testkit.Try(t, cmd)
	}
	recording := capturetest.New().Opened("/srv/shared.db").Checkpoint("exit").Write("/srv/shared.db", "x").Save(t)
	assert.Zero(t, run("skill register skills/release-notes --host claude-code").Status)
	for _, c := range []struct {
		line   string
		status int
		words  string
	}{
		{"capture inspect " + recording, 0, `not seeded: "/srv/shared.db". [capture-incomplete]`},
		{"--json --fail-on-warning capture inspect " + recording, 1, "capture-incomplete"},
		{"mcpb pak", 2, "pack"},
		{"capture import recording", 2, "an argument is missing; write agentpack capture import CAPTURE LABEL"},
		{"session use --domains a b", 2, `the argument "b" is one too many`},
		{"mcpb pack a b c d", 2, `the argument "c" is one too many`},
		{"mcpb check //mcp:notes", 1, "the path that `agentpack build //mcp:notes` prints"},
		{"skill register //skills:release_notes", 2, "is a label"},
		{"mcpb pack mcp/notes dist/", 1, "dist/ names a folder"},
		{"skill unregister release-notes", 0, "pass --host claude-code"},
		{"skill register --refresh skills/release-notes", 0, "pass --host claude-code"},
		{"skill status release-notes", 0, "pass --host claude-code [skill-on-other-host]"},
		{"mcpb sign a.mcpb --self-signed --cert c.pem --fail-on-warning", 1, "not those named [certificate-ignored]"},
	} {
		result := run(c.line)
		assert.Equal(t, c.status, result.Status, c.line)
		assert.Contains(t, result.Stderr, c.words, c.line)
	}
	assert.NoFileExists(t, w.Path("dist"))
	assert.NotContains(t, run("build //mcp:absent").Stderr, "is a label")
	assert.Empty(t, run("skill status release-notes --host codex").Stderr)
}

func TestInitSaysWhyItWritesNoExample(t *testing.T) {
	w := testkit.NewWorkspace(t, map[string]string{"example/notes.txt": "mine"})
	assert.Regexp(t, `example is there already.*\[no-target\]`, testkit.Try(t, w.Agentpack("init", "--example")).Stderr)
}
