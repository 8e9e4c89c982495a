//go:build linux

package hosts_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const (
	codex      = "codex"
	claudeCode = "claude-code"
	gemini     = "gemini-cli"

	// hostPatience only ends a host that hangs.
	hostPatience = 5 * time.Minute
)

// invoke is what a user types before a skill's name.
var invoke = map[string]string{codex: "$", claudeCode: "/"}

// These settings only point Codex at the mock. Without the last one, a home below /tmp would be
// writable in the sandbox, which no real home is.
const codexSettings = `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.mock = { name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses" }
[sandbox_workspace_write]
exclude_slash_tmp = true
`

const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "model": {"name": "gemini-2.5-pro"}
}`

// user has one host, a scratch home and a model.
type user struct {
	t          *testing.T
	host, home string
	url        string
	model      *model

	environment []string // more variables
}

func newUser(t *testing.T, host string) *user {
	t.Helper()
	if !isolated {
		testkit.Missing(t, "a network namespace")
	}
	// Many real homes have a space, which every command and permission must survive.
	u := &user{t: t, host: host, home: filepath.Join(t.TempDir(), "Ann Lee"), model: new(model)}
	server := httptest.NewServer(u.model)
	t.Cleanup(server.Close)
	u.url = server.URL
	testkit.WriteFiles(t, u.home, map[string]string{
		".codex/config.toml": fmt.Sprintf(codexSettings, u.url), "work/MODULE.bazel": "", "tmp/.keep": "",
	})
	if host == gemini {
		testkit.WriteFiles(t, u.home, map[string]string{".gemini/settings.json": geminiSettings})
	}
	return u
}

// onBothHosts runs a test for Codex and for Claude Code.
func onBothHosts(t *testing.T, test func(*testing.T, *user)) {
	for _, host := range []string{codex, claudeCode} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			test(t, newUser(t, host))
		})
	}
}

func (u *user) path(parts ...string) string { return filepath.Join(u.home, filepath.Join(parts...)) }

// command has no agentpack on its PATH.
func (u *user) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), hostPatience)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = u.path("work"), time.Second
	cmd.Env = []string{
		"HOME=" + u.home, "TMPDIR=" + u.path("tmp"), "LANG=C.UTF-8",
		"PATH=" + filepath.Dir(testkit.Program(u.t, "node")) + ":/usr/bin:/bin",
		"MOCK_KEY=dummy", "ANTHROPIC_API_KEY=dummy", "GEMINI_API_KEY=dummy",
		"ANTHROPIC_BASE_URL=" + u.url, "GOOGLE_GEMINI_BASE_URL=" + u.url, "GEMINI_CLI_NO_RELAUNCH=true",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1",
	}
	cmd.Env = append(cmd.Env, u.environment...)
	return cmd
}

func (u *user) hostCommand(args ...string) *exec.Cmd {
	node, rust := "x64", "x86_64"
	if runtime.GOARCH == "arm64" {
		node, rust = "arm64", "aarch64"
	}
	program := map[string]string{
		codex:      "@openai/codex-linux-" + node + "/vendor/" + rust + "-unknown-linux-musl/bin/codex",
		claudeCode: "@anthropic-ai/claude-code-linux-" + node + "/claude",
		gemini:     ".bin/gemini",
	}[u.host]
	return u.command(testkit.Peer(u.t, "hosts/node_modules/"+program), args...)
}

// run runs one of the host's own commands, which must succeed, and returns all that it printed.
func (u *user) run(args ...string) string {
	u.t.Helper()
	result := testkit.Run(u.t, u.hostCommand(args...))
	return result.Stdout + result.Stderr
}

// say starts a conversation in which nobody is there to approve anything.
func (u *user) say(prompt string, script script, flags ...string) *conversation {
	u.t.Helper()
	u.expect(script)
	args := []string{"-p", prompt}
	if u.host == codex {
		args = []string{"exec", "--skip-git-repo-check", prompt}
	}
	output := u.run(append(args, flags...)...)
	seen := u.seen()
	seen.output = output
	return seen
}

// expect readies the model for a new conversation.
func (u *user) expect(script script) {
	u.model.mutex.Lock()
	defer u.model.mutex.Unlock()
	u.model.script, u.model.seen = script, conversation{}
}

func (u *user) seen() *conversation {
	u.model.mutex.Lock()
	defer u.model.mutex.Unlock()
	return new(u.model.seen)
}

// agentpack runs the engine, which must succeed, and returns its result.
func (u *user) agentpack(args ...string) (result object) {
	u.t.Helper()
	require.NoError(u.t, json.Unmarshal([]byte(testkit.Run(u.t, u.command(testkit.Engine(u.t), args...)).Stdout), &result))
	return result
}

// skillsFolder is where the host looks for the user's skills.
func (u *user) skillsFolder() string {
	if u.host == claudeCode {
		return u.path(".claude/skills")
	}
	return u.path(".agents/skills")
}

func (u *user) appendTo(file, text string) {
	u.t.Helper()
	before, _ := os.ReadFile(u.path(file))
	testkit.WriteFiles(u.t, u.home, map[string]string{file: string(before) + text})
}
