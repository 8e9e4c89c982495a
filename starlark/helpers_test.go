package starlark

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

type files = map[string]string

// loadRules starts a BUILD file whose text starts with "+".
const loadRules = `load("@rules_agentpack//rules:defs.bzl", "digest_test", "skill_bundle")` + "\n"

// writeWorkspace makes a workspace, with an empty MODULE.bazel unless one is given.
func writeWorkspace(t testing.TB, contents files) string {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, files{"MODULE.bazel": ""})
	for name, content := range contents {
		if rest, ok := strings.CutPrefix(content, "+"); ok {
			content = loadRules + rest
		}
		testkit.WriteFiles(t, dir, files{name: content})
	}
	return dir
}

func openAt(t testing.TB, parts ...string) *Workspace {
	t.Helper()
	w, err := Open(filepath.Join(parts...))
	require.NoError(t, err)
	return w
}

func analyze(t testing.TB, contents files, patterns ...string) (*Graph, error) {
	t.Helper()
	return openAt(t, writeWorkspace(t, contents)).Analyze(t.Context(), patterns, Options{})
}

func actionLabels(graph *Graph) (labels []string) {
	for _, action := range graph.Actions {
		labels = append(labels, action.Label)
	}
	return labels
}
