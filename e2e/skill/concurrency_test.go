//go:build unix

package skill_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const rivals = 20

// race runs the commands at once, and says which of them succeeded. Whenever it
// sees a new half-written file, it kills the next odd-numbered one.
func race(t *testing.T, commands []*exec.Cmd, stageGlob string) (succeeded []bool) {
	t.Helper()
	succeeded = make([]bool, len(commands))
	var running sync.WaitGroup
	for i, cmd := range commands {
		var stderr strings.Builder
		cmd.Stderr = &stderr
		require.NoError(t, cmd.Start())
		running.Go(func() {
			succeeded[i] = cmd.Wait() == nil
			assert.False(t, cmd.ProcessState.Exited() && !succeeded[i], stderr.String())
		})
	}
	done := make(chan struct{})
	go func() { running.Wait(); close(done) }()
	seen := map[string]bool{}
	for victim := 1; ; {
		select {
		case <-done:
			return succeeded
		case <-time.After(100 * time.Microsecond):
		}
		stages, _ := filepath.Glob(stageGlob)
		for _, stage := range stages {
			if !seen[stage] && victim < len(commands) {
				_ = commands[victim].Process.Kill()
				seen[stage], victim = true, victim+2
			}
		}
	}
}

// killWhileWriting ends a command while it holds the lock and has a file half
// written. A command that finishes too quickly is tried again.
func killWhileWriting(t *testing.T, command func(attempt int) *exec.Cmd, stageGlob string) {
	t.Helper()
	for attempt := range 500 {
		race(t, []*exec.Cmd{exec.Command("true"), command(attempt)}, stageGlob)
		if left, _ := filepath.Glob(stageGlob); len(left) > 0 {
			return
		}
	}
	t.Fatal("no command could be killed while it was writing")
}

func TestConcurrentRegistrations(t *testing.T) {
	t.Parallel()
	u, sources := newUser(t), t.TempDir()
	register := func(version int) *exec.Cmd {
		files := map[string]string{"SKILL.md": fmt.Sprintf("---\nname: demo\ndescription: version %d\n---\n", version)}
		for part := range 8 {
			files[fmt.Sprintf("parts/%d", part)] = fmt.Sprint(version)
		}
		source := filepath.Join(sources, fmt.Sprint(version))
		testkit.WriteFiles(t, source, files)
		return u.agentpack("skill", "register", source)
	}
	stages := filepath.Join(u.state, "generations", ".agentpack-stage-*")
	link := filepath.Join(u.home, ".agents/skills/demo")
	testkit.Run(t, register(100))
	killWhileWriting(t, func(attempt int) *exec.Cmd { return register(101 + attempt) }, stages)

	commands := make([]*exec.Cmd, rivals)
	for i := range commands {
		commands[i] = register(i % 15)
	}
	finished := make(chan struct{})
	var host sync.WaitGroup
	host.Go(func() {
		for {
			select {
			case <-finished:
				return
			case <-time.After(time.Millisecond):
			}
			parts, err := os.ReadDir(filepath.Join(link, "parts"))
			assert.NoError(t, err, "a host always finds the skill")
			assert.Len(t, parts, 8, "a host never sees half a skill")
		}
	})
	race(t, commands, stages)
	close(finished)
	host.Wait()

	status := u.json("skill", "status", "demo")
	assert.Equal(t, true, status["registered"], status)
	testkit.Run(t, register(99))
	generations, _ := filepath.Glob(filepath.Join(u.state, "generations", "*"))
	for _, generation := range generations {
		digest := testkit.Run(t, u.command(testkit.Engine(t), "digest", generation)).Stdout
		assert.Equal(t, "sha256:"+filepath.Base(generation)+"\n", digest)
	}
	links, _ := filepath.Glob(filepath.Join(filepath.Dir(link), "*"))
	assert.Equal(t, []string{link}, links)
}

func TestConcurrentDeliveries(t *testing.T) {
	t.Parallel()
	u, skill := newUser(t), examples(t).Path(teamSkill)
	// Each call has a working directory of its own, which marks its delivery.
	use := func(mark int) *exec.Cmd {
		cmd := u.agentpack("session", "use", "--session", "shared", "--library", skill)
		cmd.Dir = filepath.Join(u.home, fmt.Sprint(mark))
		require.NoError(t, os.Mkdir(cmd.Dir, 0o755))
		return cmd
	}
	stages := filepath.Join(u.state, "sessions/codex/claims/*")
	killWhileWriting(t, func(attempt int) *exec.Cmd { return use(100 + attempt) }, stages)

	commands := make([]*exec.Cmd, rivals)
	for i := range commands {
		commands[i] = use(i)
	}
	succeeded := race(t, commands, stages)
	recorded := deliveries(u.json("session", "off", "--session", "shared"), "cwd")
	for i, cmd := range commands {
		assert.True(t, succeeded[i] || i%2 == 1)
		if succeeded[i] {
			assert.Contains(t, recorded, cmd.Dir)
		}
	}
	left, _ := filepath.Glob(stages)
	assert.Empty(t, left)
}

func TestEngineAndServerExcludeEachOther(t *testing.T) {
	t.Parallel()
	u, w := newUser(t), examples(t)
	_, command := unpack(t, w.Path(teamBundle))
	const writers, calls = 3, 8
	var running sync.WaitGroup
	for range writers {
		codex := u.startServer(command).as("codex-mcp-client")
		running.Go(func() {
			for range calls {
				text, failed, err := codex.try("use", object{"session_id": "shared"})
				assert.True(t, err == nil && !failed, text)
			}
		})
		running.Go(func() {
			for range calls {
				assert.NoError(t, u.agentpack("session", "use", "--session", "shared", "--library", w.Path(teamSkill)).Run())
			}
		})
	}
	running.Wait()
	assert.Len(t, u.json("session", "status", "--session", "shared")["deliveries"], 2*writers*calls)
}

func TestConcurrentDesktopServers(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	_, command := unpack(t, examples(t).Path(teamBundle))
	servers := make([]*server, rivals)
	for i := range servers {
		servers[i] = u.startServer(command)
	}
	for _, desktop := range servers {
		desktop.ask(`{"id": 1, "method": "ping"}`)
	}
	markers := make([][]any, rivals)
	var running sync.WaitGroup
	for i, desktop := range servers {
		running.Go(func() {
			random := rand.New(rand.NewPCG(6, uint64(i)))
			for call := range 6 {
				if i%2 == 1 && call == 2 {
					time.AfterFunc(time.Duration(random.IntN(4000))*time.Microsecond, func() { _ = desktop.cmd.Process.Kill() })
				}
				domain := []string{"review", "writing", "all"}[random.IntN(3)]
				text, failed, err := desktop.try("use", object{"session_id": desktopID, "domains": []string{domain}})
				if err != nil {
					assert.Equal(t, 1, i%2, err)
					break
				}
				assert.False(t, failed, text)
				markers[i] = append(markers[i], text.marker())
			}
			if i%2 == 1 {
				// Until it is reaped, a dead process looks alive to the others.
				_ = desktop.cmd.Wait()
			}
		})
	}
	running.Wait()

	// Claims that a dead server left, and an old one whose pid is now the test's.
	claims := filepath.Join(u.state, "sessions/claude-desktop/claims")
	old := fmt.Sprintf("%s.json+%d+old", desktopID, os.Getpid())
	testkit.WriteFiles(t, claims, map[string]string{fmt.Sprintf("%s.json+%d+dead", desktopID, servers[1].cmd.Process.Pid): "{", old: ""})
	require.NoError(t, os.Chtimes(filepath.Join(claims, old), time.Time{}, time.Now().Add(-time.Minute)))
	servers[0].call("off", object{"session_id": desktopID})
	left, err := os.ReadDir(claims)
	require.NoError(t, err)
	assert.Empty(t, left)

	recorded := deliveries(u.json("session", "status", "--host", "claude-desktop", "--session", desktopID), "end_marker")
	assert.Greater(t, len(recorded), rivals)
	for _, acknowledged := range markers {
		assert.Subset(t, recorded, acknowledged)
	}
}
