package finding

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the table in docs/findings.md")

// products has the page's sections, each with the files that define its findings.
var products = []struct{ heading, files string }{
	{"Any target", "build.go workspace.go"},
	{"Environments and datasets", "desktop.go packages.go"},
	{"Recording and testing", "recording.go"},
	{"Tasks", "grading.go training.go"},
	{"MCP bundles", "mcpb.go"},
	{"Skills, plugins and instructions", "skill.go"},
}

func TestThePageListsEveryFinding(t *testing.T) {
	path := testkit.Path("docs", "findings.md")
	page, _, _ := strings.Cut(testkit.ReadFile(t, path), "\n## ")
	listed := 0
	for _, product := range products {
		source := ""
		for _, file := range strings.Fields(product.files) {
			source += testkit.ReadFile(t, file)
		}
		page += "\n## " + product.heading + "\n\n| Name | Is | Meaning |\n| --- | --- | --- |\n"
		for _, kind := range Kinds() {
			if !strings.Contains(source, `("`+kind.Name+`",`) {
				continue
			}
			assert.Regexp(t, `^[a-z0-9]+(-[a-z0-9]+)*$`, kind.Name)
			severity := map[bool]string{false: "Warning", true: "Error"}[kind.Refuses]
			page += fmt.Sprintf("| `%s` | %s | %s |\n", kind.Name, severity, kind.Meaning)
			listed++
		}
	}
	require.Len(t, Kinds(), listed, "add the file that defines the new findings to products")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o644))
	}
	assert.Equal(t, page, testkit.ReadFile(t, path), "run: go test ./engine/internal/action/finding -update")
}
