//go:build unix

package skill_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// sessionCase is an entry of testdata/sessions.json.
type sessionCase struct {
	Name, ID   string
	Before     []string // The engine makes these calls before the folder gets its mode.
	FolderMode string   `json:"folder_mode"`
	ClaimLost  bool     `json:"claim_lost"` // A rival takes the writer's claim for abandoned.
	Calls      []string

	Refused    string // what the last call fails with
	Unkept     bool   // The last call says that it kept no receipt.
	Deliveries int
	Enabled    bool
}

// sessionCall is one call of the engine or of the server.
type sessionCall func(verb, id string) (output string, failed bool)

func TestEngineAndServerKeepSessionsAlike(t *testing.T) {
	t.Parallel()
	var cases []sessionCase
	require.NoError(t, json.Unmarshal([]byte(testkit.ReadFile(t, "testdata/sessions.json")), &cases))
	w := examples(t)
	_, command := unpack(t, w.Path(teamBundle))
	engine := func(u *user) sessionCall {
		return func(verb, id string) (string, bool) {
			args := []string{"session", verb, "--session=" + id}
			if verb == "use" {
				args = append(args, "--json", "--library", w.Path(teamSkill))
			}
			result := testkit.Try(u.t, u.agentpack(args...))
			return strings.ReplaceAll(result.Stdout, `":`, ":") + result.Stderr, result.Status != 0
		}
	}
	server := func(u *user) sessionCall {
		codex := u.startServer(command).as("codex-mcp-client")
		return func(verb, id string) (string, bool) {
			text, failed, err := codex.try(verb, object{"session_id": id})
			require.NoError(u.t, err)
			return string(text), failed
		}
	}
	for _, c := range cases {
		for name, start := range map[string]func(*user) sessionCall{"engine": engine, "server": server} {
			t.Run(c.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				u := newUser(t)
				for _, verb := range c.Before {
					_, failed := engine(u)(verb, c.ID)
					require.False(t, failed)
				}
				c.run(u, start)
			})
		}
	}
}

func (c sessionCase) run(u *user, start func(*user) sessionCall) {
	t, folder := u.t, filepath.Join(u.state, "sessions/codex")
	require.NoError(t, os.MkdirAll(folder, 0o700))
	if c.FolderMode != "" {
		mode, err := strconv.ParseUint(c.FolderMode, 8, 32)
		require.NoError(t, err)
		require.NoError(t, os.Chmod(folder, os.FileMode(mode)))
		if os.Geteuid() == 0 {
			// Root may write anywhere, unless it runs as a plain user of a namespace of its own.
			u.launcher = []string{testkit.Program(t, "unshare"), "--map-user=1000", "--map-group=1000"}
		}
	}
	call := start(u)
	if c.ClaimLost {
		call = losingItsClaim(u, call)
	}
	var output string
	var failed bool
	for _, verb := range c.Calls {
		output, failed = call(verb, c.ID)
	}
	require.NoError(t, os.Chmod(folder, 0o700))
	require.Equal(t, c.Refused != "", failed, output)
	assert.Contains(t, output, c.Refused)
	assert.Equal(t, c.Unkept, strings.Contains(output, "receipt_kept: false"), output)
	if !failed {
		view := u.json("session", "status", "--session", c.ID)
		assert.Len(t, view["deliveries"], c.Deliveries)
		assert.Equal(t, c.Enabled, view["enabled"])
	}
}

// losingItsClaim repeats a call on a new receipt, until a rival has been quick enough to remove its claim.
func losingItsClaim(u *user, call sessionCall) sessionCall {
	return func(verb, id string) (output string, failed bool) {
		testkit.WaitFor(u.t, "a claim to remove", func() bool {
			require.NoError(u.t, os.RemoveAll(u.receipt("codex", id)))
			returned, removed := make(chan struct{}), make(chan bool)
			go func() { removed <- removeClaim(filepath.Join(u.state, "sessions/codex/claims"), id, returned) }()
			output, failed = call(verb, id)
			close(returned)
			return <-removed
		})
		return output, failed
	}
}

func removeClaim(claims, id string, stop <-chan struct{}) bool {
	for {
		entries, _ := os.ReadDir(claims)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), id+".json+") && os.Remove(filepath.Join(claims, entry.Name())) == nil {
				return true
			}
		}
		select {
		case <-stop:
			return false
		default:
		}
	}
}
