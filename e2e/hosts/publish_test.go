//go:build linux

package hosts_test

import (
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// publishingScript is the last step of the CI job in the manual.
func publishingScript(t *testing.T) string {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	page := testkit.ReadFile(t, testkit.Path("docs/skills.md"))
	require.NoError(t, yaml.Unmarshal([]byte(find("(?s)```yaml\n(.*?)```", page)), &workflow))
	steps := workflow.Jobs["publish"].Steps
	require.NotEmpty(t, steps)
	return steps[len(steps)-1].Run
}

// serveRepository makes an empty Git repository, and returns its folder and an address to clone it from.
func (u *user) serveRepository() (folder, address string) {
	git, folder := testkit.Program(u.t, "git"), u.path("served/market.git")
	testkit.Run(u.t, u.command(git, "init", "--bare", "--initial-branch=main", folder))
	server := httptest.NewServer(&cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(folder), "GIT_HTTP_EXPORT_ALL=1"},
	})
	u.t.Cleanup(server.Close)
	return folder, server.URL + "/market.git"
}

func TestTheManualsJobPublishesWhatHostsInstallFromGit(t *testing.T) {
	t.Parallel()
	onBothHosts(t, func(t *testing.T, u *user) {
		w := testkit.NewWorkspace(t, nil).CopyExamples("plugins")
		repository, address := u.serveRepository()
		publish := func() (commits string) {
			job := u.command("bash", "-ec", publishingScript(t))
			job.Dir = w.Dir
			job.Env = append(job.Env, "PATH=/usr/bin:/bin:"+filepath.Dir(testkit.Engine(t)), "MARKET_URL="+repository, "RUNNER_TEMP="+t.TempDir())
			testkit.Run(t, job)
			return strings.TrimSpace(testkit.Run(t, u.command("git", "-C", repository, "rev-list", "--count", "main")).Stdout)
		}
		assert.Equal(t, "1", publish())
		assert.Equal(t, "1", publish(), "the same content makes no commit")

		// Git for Windows has this setting by default.
		u.appendTo(".gitconfig", "[core]\nautocrlf = true\n")
		update := [][]string{{"marketplace", "upgrade", "example"}, {"add", "incidents@example"}}
		install := update[1]
		if u.host == claudeCode {
			update = [][]string{{"marketplace", "update", "example"}, {"update", "incidents@example"}}
			install = []string{"install", "incidents@example"}
		}
		plugin := func(args ...string) { u.run(append([]string{"plugin"}, args...)...) }
		plugin("marketplace", "add", address)
		plugin(install...)
		folder := u.skillFolder(u.say(invoke[u.host]+"incidents:triage", calls()))
		assert.Equal(t, testkit.ReadFile(t, w.Path("plugins/skills/triage/SKILL.md")), testkit.ReadFile(t, folder, "SKILL.md"))

		w.Write(map[string]string{"plugins/conduct.md": "The second edition."})
		assert.Equal(t, "2", publish())
		for _, step := range update {
			plugin(step...)
		}
		assert.Contains(t, u.say(invoke[u.host]+"incidents:instructions", followServer).results[0], "The second edition.")
	})
}
