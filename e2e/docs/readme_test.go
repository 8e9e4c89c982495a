package docs_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// sourcesFor maps a rule to the folder of examples/ that has the files which its snippet names.
var sourcesFor = map[string]string{"desktop_app(": "envs", "mcpb_bundle(": "mcp/units", "skill_set(": "plugins"}

func TestTheReadmesSnippetsBuildAsPasted(t *testing.T) {
	t.Parallel()
	readme := testkit.ReadFile(t, testkit.Path("README.md"))
	snippets := regexp.MustCompile("(?s)```starlark\n(.*?)```").FindAllStringSubmatch(readme, -1)
	require.NotEmpty(t, snippets)
	for _, snippet := range snippets {
		folder := ""
		for rule, sources := range sourcesFor {
			if strings.Contains(snippet[1], rule) {
				folder = sources
			}
		}
		require.NotEmpty(t, folder, "add to sourcesFor the files for:\n%s", snippet[1])
		w := testkit.NewWorkspace(t, nil)
		require.NoError(t, os.CopyFS(w.Path("pasted"), os.DirFS(testkit.Path("examples", folder))))
		w.Write(map[string]string{"pasted/BUILD.bazel": snippet[1]})
		assert.NotEmpty(t, testkit.RunBuild(t, w.Agentpack("build", "//pasted:all")).Digests(), snippet[1])
	}
}

func TestTheReadmesBuildCommandsRun(t *testing.T) {
	t.Parallel()
	readme := testkit.ReadFile(t, testkit.Path("README.md"))
	commands := regexp.MustCompile(`agentpack -C examples (build [^#\n]*)`).FindAllStringSubmatch(readme, -1)
	require.NotEmpty(t, commands)
	w := testkit.NewWorkspace(t, nil).CopyExamples()
	for _, command := range commands {
		testkit.Run(t, w.Agentpack(strings.Fields(strings.ReplaceAll(command[1], "~", t.TempDir()))...))
	}
}
