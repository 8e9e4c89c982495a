package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func TestAPasswordInAnInstallersAddressIsFound(t *testing.T) {
	const address = "https://sam:" + "password@packages.example/simple"
	for _, c := range []struct {
		path, content string
		line          int
	}{
		{"requirements.txt", "a==1\r\n--extra-index-url " + address, 2},
		{"requirements/base.in", "-f " + address, 1},
		{"pins.txt", "a @ git+" + address, 1},
		{"uv.toml", "[[index]]\nurl = '" + address + "'", 2},
		{"server/pyproject.toml", `url = "http://sam:p%40ss@[::1]/"`, 1},
		{"uv.lock", `source = { registry = "` + address + `" }`, 1},
		{"pnpm-lock.yaml", "tarball: https://:" + "pw@packages.example/a.tgz", 1},
		{"package.json", `{"dependencies": {"a": "git+https://` + token("", 24) + `@git.example/a"}}`, 1},
		{"requirements.txt", "-i https://sam:${PASSWORD}@packages.example https://sam:****@packages.example https://sam@packages.example", 0},
		{"package-lock.json", `"git+ssh://git@git.example/a" "https://packages.example:8443/@scope/a"`, 0},
		{"README.md", address, 0},
		{"llms.txt", "Set the proxy to " + address, 0},
		{"node_modules/a/package.json", address, 0},
	} {
		plan := new(tree.Plan)
		require.NoError(t, plan.Add(c.path, tree.Text(c.content), c.path))
		found, _, err := Search(t.Context(), plan, nil)
		require.NoError(t, err)
		if c.line == 0 {
			assert.Empty(t, found, c.content)
		} else {
			assert.Equal(t, []Finding{{c.path, Match{"an address with a password", c.line}}}, found)
		}
	}
}
