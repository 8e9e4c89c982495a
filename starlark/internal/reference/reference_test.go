package reference

import (
	"flag"
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
	"github.com/agentpack/rules_agentpack/rules"
	"github.com/agentpack/rules_agentpack/starlark/internal/folder"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func generate(t *testing.T, files fs.FS) (string, error) {
	t.Helper()
	loader, err := loading.New(folder.Root(t.TempDir()), files)
	require.NoError(t, err)
	return Generate(t.Context(), loader)
}

func TestTheReferenceIsUpToDate(t *testing.T) {
	page, err := generate(t, rules.Files)
	require.NoError(t, err)
	assert.NotRegexp(t, "\\| `\\*\\*\\w+` \\| The rule's", page, "a macro hides its rule's attributes")
	assert.Regexp(t, "(?s)## desktop_task\n.*\\| `solution` \\|.*## desktop_task_set\n", page)
	path := testkit.Path("docs", "rules.md")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o644))
	}
	assert.Equal(t, page, testkit.ReadFile(t, path), "run: go test ./starlark/internal/reference -update")
}

func TestGapsInDocStringsAreErrors(t *testing.T) {
	page, err := generate(t, fstest.MapFS{"toolchain.bzl": {}, "repositories.bzl": {}, "defs.bzl": {Data: []byte(`
def _impl(ctx):
    pass

bare = rule(_impl, attrs = {"a": attr.string(default = "x|y")})
stale = rule(_impl, doc = "Old.\n\n` + "```starlark\\nstale(gone = 1)\\n```" + `")
Info = provider(doc = "Facts.", fields = ["fact"])

def macro(first, *, second = 2, **kwargs):
    """Does it.

    Args:
      first: One
        and more.
      **kwargs: The rest.
    """
`)}})
	assert.EqualError(t, err, `Info.fact has no doc string
the doc string of bare has no example
bare has no doc string
bare.a has no doc string
macro(second) has no doc string
the example of stale sets "gone", which is no attribute of it
the example of stale lacks "name"`)
	assert.Contains(t, page, "macro(first, *, second = 2, **kwargs)\n")
	assert.Contains(t, page, "| `first` | One and more. |\n")
	assert.Contains(t, page, "string; default `\"x\\|y\"`")
}
