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

func TestThePageListsEveryFinding(t *testing.T) {
	const header = "| Name | Is | Meaning |\n| --- | --- | --- |\n"
	path := testkit.Path("docs", "findings.md")
	page, _, _ := strings.Cut(testkit.ReadFile(t, path), header)
	page += header
	for _, kind := range Kinds() {
		assert.Regexp(t, `^[a-z0-9]+(-[a-z0-9]+)*$`, kind.Name)
		severity := map[bool]string{false: "Warning", true: "Error"}[kind.Refuses]
		page += fmt.Sprintf("| `%s` | %s | %s |\n", kind.Name, severity, kind.Meaning)
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o644))
	}
	assert.Equal(t, page, testkit.ReadFile(t, path), "run: go test ./engine/internal/action/finding -update")
}
