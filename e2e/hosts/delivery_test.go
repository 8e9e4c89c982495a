//go:build linux

package hosts_test

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// find returns the first group of a pattern, or "".
func find(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// skillFolder is where the host has told the model that the invoked skill is.
func (u *user) skillFolder(c *conversation) string {
	if u.host == codex {
		return filepath.Dir(find(`(?m)^<path>(.*)</path>$`, c.context))
	}
	return find(`Base directory for this skill: (.*)`, c.context)
}

// brief is the line of JSON after a page.
func brief(result string) (fields object) {
	_ = json.Unmarshal([]byte(find(`(?m)^(\{"session_id".*)$`, result)), &fields)
	return fields
}

// followSkill does what the instructions skill and its results say. It takes every command from their text.
func (u *user) followSkill(c *conversation) *call {
	session := strings.ReplaceAll(find("In a POSIX shell: `(.*)`", c.context), "${CLAUDE_SKILL_DIR}", u.skillFolder(c))
	use := session + strings.ReplaceAll(find("Run `SESSION( use [^`]*)`", c.context), "HOST", u.host)
	if len(c.results) == 0 {
		return &call{command: use}
	}
	message, _ := brief(c.lastResult())["message"].(string)
	if page := find(`same command with (--page \S+)`, message); page != "" {
		return &call{command: strings.Replace(use, "--page 1", page, 1)}
	}
	if confirm := find(`Confirm it with: (.*)`, message); confirm != "" {
		return &call{command: session + " " + confirm}
	}
	return nil
}

// receiptOf is the view of a conversation's receipt.
func (u *user) receiptOf(id string) object {
	return u.agentpack("session", "status", "--host", u.host, "--session", id)
}

func (u *user) registerText(w *testkit.Workspace, text string) {
	w.Write(map[string]string{"rules.md": text, "BUILD": load + `instructions(name = "rules", srcs = ["rules.md"], core = True)
instructions_skill(name = "team", instructions = [":rules"])`})
	u.agentpack("skill", "register", build(u.t, w).Path("agentpack-bin/team"), "--host", u.host)
}

func TestInstructionsArriveWithDefaultSettings(t *testing.T) {
	t.Parallel()
	skill := examples(t, "skills").Path("agentpack-bin/skills/team-instructions")
	onBothHosts(t, func(t *testing.T, u *user) {
		u.agentpack("skill", "register", skill, "--host", u.host)
		c := u.say(invoke[u.host]+"team-instructions", u.followSkill)
		for _, item := range []string{"conduct", "review", "terminal"} {
			assert.Zero(t, c.missingLines(testkit.ReadFile(t, testkit.Path("examples/skills/team", item+".md"))), "%s: %q", item, c.results)
		}
		fields := brief(c.results[0])
		assert.Equal(t, u.host == claudeCode, fields["receipt_kept"], "only Codex has a sandbox by default")
		assert.Regexp(t, `^[0-9a-f-]{36}$`, fields["session_id"], "the id is the host's own")
		assert.Equal(t, u.host == claudeCode, u.receiptOf(fields["session_id"].(string))["latest_end_confirmed"])
	})
}

func TestLongInstructionsArriveWhole(t *testing.T) {
	t.Parallel()
	onBothHosts(t, func(t *testing.T, u *user) {
		u.registerText(testkit.NewWorkspace(t, nil), longText())
		c := u.say(invoke[u.host]+"team", u.followSkill)
		assert.Zero(t, c.missingLines(longText()))
		assert.Less(t, len(strings.Join(c.results, ""))-len(longText()), 3000, "little is added to the text")
		assert.Equal(t, u.host == claudeCode, u.receiptOf(brief(c.results[0])["session_id"].(string))["latest_end_confirmed"])
	})
}

func TestThePrintedSettingKeepsReceiptsAfterAnEdit(t *testing.T) {
	t.Parallel()
	u, w := newUser(t, codex), testkit.NewWorkspace(t, nil)
	u.registerText(w, "The first text.")
	first := u.say("$team", u.followSkill, "--sandbox", "workspace-write")
	assert.Contains(t, first.results[0], "The first text.")
	fields := brief(first.results[0])
	require.Equal(t, false, fields["receipt_kept"])
	assert.Contains(t, fields["receipt_advice"], "No receipt was kept")

	// The settings already end within the table that the setting opens.
	setting, found := strings.CutPrefix(fields["receipt_setting"].(string), "[sandbox_workspace_write]\n")
	require.True(t, found)
	u.appendTo(".codex/config.toml", setting+"\n")
	u.registerText(w, longText())
	second := u.say("$team", u.followSkill, "--sandbox", "workspace-write")
	assert.Zero(t, second.missingLines(longText()))
	assert.Subset(t, u.receiptOf(brief(second.results[0])["session_id"].(string)), object{"enabled": true, "latest_end_confirmed": true})
}

func TestClaudeCodesSandboxGetsASettingToo(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "bwrap")
	testkit.Program(t, "socat")
	u := newUser(t, claudeCode)
	u.registerText(testkit.NewWorkspace(t, nil), "The text.")
	const sandbox = `{"sandbox": {"enabled": true}}`
	first := u.say("/team", u.followSkill, "--settings", sandbox)
	assert.Contains(t, first.results[0], "The text.")
	fields := brief(first.results[0])
	require.Equal(t, false, fields["receipt_kept"], first.results)

	u.appendTo(".claude/settings.json", fields["receipt_setting"].(string))
	second := u.say("/team", u.followSkill, "--settings", sandbox)
	assert.Equal(t, true, u.receiptOf(brief(second.results[0])["session_id"].(string))["latest_end_confirmed"])
}
