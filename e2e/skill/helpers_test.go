//go:build unix

// Package skill_test drives skills and instructions through the real engine, Node and Bazel.
package skill_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const load = `load("@rules_agentpack//rules:defs.bzl", "agent_marketplace", "agent_plugin", "external_plugin", "instructions", "instructions_mcpb", ` +
	`"instructions_skill", "mcpb_bundle", "skill_bundle", "skill_set")` + "\n"

type object = map[string]any

// user is somebody with a scratch home. No command here sees the real one.
type user struct {
	t           *testing.T
	home, state string
	launcher    []string // launcher starts each of the user's commands.
}

func newUser(t *testing.T) *user {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	// Shell scripts must survive such a name.
	home = filepath.Join(home, "Zoë's $home")
	require.NoError(t, os.Mkdir(home, 0o755))
	return &user{t: t, home: home, state: filepath.Join(home, "xdg-state", "agentpack")}
}

func (u *user) environment() []string {
	return []string{"PATH=/usr/bin:/bin", "HOME=" + u.home, "XDG_STATE_HOME=" + filepath.Dir(u.state), "XDG_CACHE_HOME=" + filepath.Join(u.home, "xdg-cache")}
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	words := slices.Concat(u.launcher, []string{program}, args)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = u.home, u.environment()
	return cmd
}

func (u *user) agentpack(args ...string) *exec.Cmd {
	return u.command(testkit.Engine(u.t), append(args, "--state-dir", u.state)...)
}

// json runs the engine, which must succeed, and returns its result.
func (u *user) json(args ...string) object {
	u.t.Helper()
	return parse(u.t, testkit.Run(u.t, u.agentpack(args...)).Stdout)
}

// refusal runs the engine, which must fail as skill and session commands do.
func (u *user) refusal(args ...string) string {
	u.t.Helper()
	result := testkit.Try(u.t, u.agentpack(args...))
	require.Equal(u.t, 2, result.Status, "%v: %+v", args, result)
	require.Empty(u.t, result.Stdout)
	return result.Stderr
}

func (u *user) receipt(host, id string) string {
	return filepath.Join(u.state, "sessions", host, id+".json")
}

func parse(t testing.TB, encoded string) (value object) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(encoded), &value), encoded)
	return value
}

// deliveries lists one field of every delivery in a view.
func deliveries(view object, field string) (values []any) {
	for _, delivery := range view["deliveries"].([]any) {
		values = append(values, delivery.(object)[field])
	}
	return values
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func build(t *testing.T, w *testkit.Workspace) *testkit.Workspace {
	t.Helper()
	testkit.Run(t, w.Agentpack("build", "//..."))
	return w
}

// examples is a built copy of examples/skills.
func examples(t *testing.T) *testkit.Workspace {
	t.Helper()
	return build(t, testkit.NewWorkspace(t, nil).CopyExamples("skills"))
}

const (
	teamSkill  = "agentpack-bin/skills/team-instructions"
	teamBundle = "agentpack-bin/skills/team_desktop.mcpb"
)

// teamText is what the named files of the example should compose to.
func teamText(t *testing.T, names ...string) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = testkit.ReadFile(t, testkit.Path("examples/skills/team", name+".md"))
	}
	return strings.Join(texts, "\n")
}
