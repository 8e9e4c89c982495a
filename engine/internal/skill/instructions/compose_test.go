package instructions

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestCompose(t *testing.T) {
	library := &Library{Domains: []string{"go", "web"}, DefaultDomains: []string{"go"}, Items: []Item{
		{Path: "a.md", Text: "web\n", Scope: Scope{Domains: []string{"web"}}},
		{Path: "b.md", Text: "core\n", Scope: Scope{Core: true}},
		{Path: "c.md", Text: "both\n", Scope: Scope{Domains: []string{"go", "web"}}},
		{Path: "d.md", Text: "codex\n", Scope: Scope{Domains: []string{"go"}, Hosts: []agent.Host{agent.Codex}}},
	}}
	compose := func(h agent.Host, domains ...string) *Snapshot {
		snapshot, err := library.Compose(domains, h, t.TempDir())
		require.NoError(t, err)
		return snapshot
	}
	assert.Equal(t, "core\n\nboth\n\ncodex\n", compose(agent.Codex).Text)
	assert.Equal(t, &Snapshot{Text: "web\n\ncore\n\nboth\n", Selection: []string{"web"}, Unavailable: []Unavailable{}},
		compose(agent.ClaudeCode, "web"))
	assert.Equal(t, []Unavailable{{Ref: "d.md", Reason: "it is only for codex"}}, compose(agent.ClaudeCode).Unavailable)
	assert.Equal(t, compose(agent.Codex, "all"), compose(agent.Codex, "web", "go", "web"))

	_, err := library.Compose([]string{"all", "rust"}, agent.Codex, t.TempDir())
	assert.EqualError(t, err, `there is no domain "rust"; choose from go, web, all`)
}

func TestProjectIsFoundInAnyCheckout(t *testing.T) {
	top := t.TempDir()
	testkit.WriteFiles(t, top, map[string]string{
		"one/MODULE.bazel": "", "one/tools/ours": "", "one/services/api/vendored/MODULE.bazel": "", "two/WORKSPACE": "",
		"plain/WORKSPACE/a-folder-is-no-marker": "",
	})
	for _, c := range []struct {
		cwd, project, marker string
		want                 bool
	}{
		{"one/services/api", "services/api", "", true},
		{"two/services/api/deep/er", "services/api", "", true},
		{"one/services/api/vendored", "services/api", "", true},
		{"one", "services/api", "", false},
		{"one/services/api2", "services/api", "", false},
		{"one/copy/services/api", "services/api", "", false},
		{"plain/services/api", "services/api", "", false},
		{"one/services/api", "services/api", "tools/ours", true},
		{"two/services/api", "services/api", "tools/ours", false},
		{"one", ".", "", true},
		{"plain", ".", "", false},
	} {
		cwd := filepath.Join(top, c.cwd)
		require.NoError(t, os.MkdirAll(cwd, 0o755))
		library := &Library{Items: []Item{{Text: "x\n", Scope: Scope{Core: true, Project: c.project, ProjectMarker: c.marker}}}}
		for h, want := range map[agent.Host]bool{agent.Codex: c.want, agent.ClaudeDesktop: false} {
			snapshot, err := library.Compose(nil, h, cwd)
			require.NoError(t, err)
			assert.Equal(t, want, snapshot.Text != "", "%s %+v", h, c)
			assert.Equal(t, want, len(snapshot.Unavailable) == 0, "%s %+v", h, c)
		}
	}
}

func TestBlankLinesAreTrimmedAndIndentIsKept(t *testing.T) {
	assert.Equal(t, "    code\n\ntext\n", trimBlankLines("\n \t\n    code\n\ntext  \n\n"))
	assert.Equal(t, "text\n", trimBlankLines("text"))
}

func TestNewerLibraryIsRefused(t *testing.T) {
	_, err := ParseLibrary(tree.Text(`{"schema_version": 2, "items": "elsewhere"}`))
	assert.EqualError(t, err, "a newer agentpack wrote it (format 2, where this one reads 1); upgrade agentpack")
}
