package internal_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// A group may import those after it. CONTRIBUTING.md says what each one holds.
var groups = []string{"author", "review", "skill", "desktop", "mcpb", "task", "runner", "action", "files", "grader", "format"}

func TestImportsRunDownTheGroups(t *testing.T) {
	const prefix = "github.com/agentpack/rules_agentpack/engine/internal/"
	rank := func(path string) int {
		group, _, _ := strings.Cut(strings.TrimPrefix(path, prefix), "/")
		return slices.Index(groups, group)
	}
	listing := testkit.Run(t, exec.Command("go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...")).Stdout
	assert.Contains(t, listing, prefix+"task ")
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		if paths[0]+"/" == prefix {
			continue // The package at the top only embeds the grader's source.
		}
		assert.NotEqual(t, -1, rank(paths[0]), "%s is in no group", paths[0])
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, prefix) {
				assert.LessOrEqual(t, rank(paths[0]), rank(imported), "%s imports %s", paths[0], imported)
			}
		}
	}
}
