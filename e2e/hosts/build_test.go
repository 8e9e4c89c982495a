//go:build linux

package hosts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const load = `load("@rules_agentpack//rules:defs.bzl", "agent_marketplace", "agent_plugin", "external_plugin", "instructions", "instructions_skill", ` +
	`"mcpb_bundle", "skill_bundle", "skill_set")` + "\n"

func build(t *testing.T, w *testkit.Workspace) *testkit.Workspace {
	t.Helper()
	testkit.Run(t, w.Agentpack("build", "//..."))
	return w
}

// examples is a built copy of one folder of examples/.
func examples(t *testing.T, folder string) *testkit.Workspace {
	t.Helper()
	return build(t, testkit.NewWorkspace(t, nil).CopyExamples(folder))
}

// longText is over 120 KB of lines that all differ: very short ones, then long ones, then some outside ASCII.
func longText() string {
	var text strings.Builder
	for i := 0; text.Len() < 120<<10; i++ {
		filler := []string{"", strings.Repeat("keep it simple ", 20), strings.Repeat("簡潔に書く", 9)}[text.Len()/(41<<10)]
		fmt.Fprintf(&text, "<rule %d%s>\n", i, filler)
	}
	return text.String()
}

// missingLines counts the lines of a text that have not reached the model.
func (c *conversation) missingLines(text string) (missing int) {
	arrived := map[string]bool{}
	for line := range strings.SplitSeq(c.context, "\n") {
		arrived[line] = true
	}
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		if !arrived[line] {
			missing++
		}
	}
	return missing
}

// skillText is a SKILL.md whose description and body can be told from any other's.
func skillText(name, moreKeys, body string) string {
	return fmt.Sprintf("---\nname: %[1]s\ndescription: DESC-%[1]s-END\n%s---\nBODY-%[1]s\n%[3]s\n", name, moreKeys, body)
}

// lists reports whether the host has offered the model the skill in this folder.
func (u *user) lists(c *conversation, folder string) bool {
	if u.host == codex {
		return strings.Contains(c.context, "/"+folder+"/SKILL.md)")
	}
	return strings.Contains(c.context, "- "+folder+":") || strings.Contains(c.context, "- "+folder+" (")
}
