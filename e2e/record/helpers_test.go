// Package record_test records, imports and tries the real Mousepad.
package record_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const (
	todo   = "Documents/todo.txt"
	prompt = "In Mousepad, add milk to my shopping list and save it."
)

// author is somebody with a home, a temporary folder and an empty folder to work in.
type author struct {
	t               *testing.T
	home, temp, dir string
	env             []string
}

func newAuthor(t *testing.T) *author {
	for _, program := range []string{"mousepad", "xdotool", "Xvfb", "openbox", "dbus-daemon", "dconf"} {
		testkit.Program(t, program)
	}
	// The engine would not use a folder whose path is too long for a socket.
	temp, err := os.MkdirTemp("/tmp", "author")
	require.NoError(t, err)
	a := &author{t: t, home: t.TempDir(), temp: temp, dir: t.TempDir()}
	// Reading a whole distribution's package lists would take longer than a recording.
	testkit.WriteFiles(t, temp, map[string]string{"apt.conf": fmt.Sprintf("Dir::State::Lists %[1]q; Dir::Cache %[1]q;", t.TempDir())})
	a.env = append(testkit.ScratchEnviron(a.home), "TMPDIR="+temp, "APT_CONFIG="+temp+"/apt.conf", "AGENTPACK_CACHE_DIR="+t.TempDir())
	t.Cleanup(func() {
		a.assertNothingIsLeft()
		os.RemoveAll(temp)
	})
	a.write(map[string]string{"start/" + todo: "eggs\nbread\n"})
	return a
}

// in is the same author in a subtest.
func (a author) in(t *testing.T, moreEnv ...string) *author {
	a.t, a.env = t, slices.Concat(a.env, moreEnv)
	return &a
}

// assertNothingIsLeft finds every process of this author by the temporary folder in its environment.
func (a *author) assertNothingIsLeft() {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range environments {
		if environment, _ := os.ReadFile(file); bytes.Contains(environment, []byte("TMPDIR="+a.temp+"\x00")) {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "cmdline"))
			a.t.Errorf("%q is still running", command)
		}
	}
	for _, pattern := range []string{filepath.Join(a.temp, "agentpack-*"), a.path(".agentpack-*")} {
		left, _ := filepath.Glob(pattern)
		assert.Empty(a.t, left)
	}
}

func (a *author) path(name string) string { return filepath.Join(a.dir, name) }

func (a *author) write(files map[string]string) { testkit.WriteFiles(a.t, a.dir, files) }

func (a *author) command(args ...string) *exec.Cmd {
	cmd := testkit.Agentpack(a.t, args...)
	cmd.Dir, cmd.Env = a.dir, slices.Clone(a.env)
	return cmd
}

func (a *author) run(args ...string) testkit.Result {
	a.t.Helper()
	return testkit.Run(a.t, a.command(args...))
}

func (a *author) try(args ...string) testkit.Result {
	a.t.Helper()
	return testkit.Try(a.t, a.command(args...))
}

func recordMousepad(more ...string) []string {
	return append([]string{"capture", "record", "--desktop-entry", "org.xfce.mousepad", "--argument", "~/" + todo, "--output", "recording"}, more...)
}

// recording is the part of capture.json that these tests look at.
type recording struct {
	Provider struct{ ID string }
	Result   struct {
		Application struct {
			Package struct{ Kind, Name string }
		}
		Session struct {
			EndReason   string                 `json:"end_reason"`
			WindowMatch struct{ Class string } `json:"window_match"`
			Windows     []struct{ Class string }
			Cleanup     struct{ Verified bool }
		}
		State struct{ Checkpoints []struct{ Name string } }
	} `json:"normalized_result"`
}

func (a *author) recording() (r recording, checkpoints []string) {
	require.NoError(a.t, json.Unmarshal([]byte(testkit.ReadFile(a.t, a.path("recording/capture.json"))), &r))
	for _, checkpoint := range r.Result.State.Checkpoints {
		checkpoints = append(checkpoints, checkpoint.Name)
	}
	return r, checkpoints
}

// running is a command that a test talks to.
type running struct {
	*exec.Cmd
	t      *testing.T
	stdin  io.WriteCloser
	stdout bytes.Buffer
	stderr *bufio.Scanner
}

func (a *author) start(args ...string) *running { return a.startCommand(a.command(args...)) }

func (a *author) startCommand(cmd *exec.Cmd) *running {
	r := &running{Cmd: cmd, t: a.t}
	r.Stdout = &r.stdout
	stderr, err := r.StderrPipe()
	require.NoError(a.t, err)
	r.stdin, err = r.StdinPipe()
	require.NoError(a.t, err)
	r.stderr = bufio.NewScanner(stderr)
	testkit.Start(a.t, r.Cmd)
	return r
}

// awaitLine reads stderr up to a line that holds the text.
func (r *running) awaitLine(text string) string {
	r.t.Helper()
	said := ""
	for r.stderr.Scan() {
		if said += r.stderr.Text() + "\n"; bytes.Contains(r.stderr.Bytes(), []byte(text)) {
			return r.stderr.Text()
		}
	}
	require.FailNow(r.t, "the command ended", "before it said %q:\n%s", text, said)
	return ""
}

func (r *running) send(line string) {
	_, err := io.WriteString(r.stdin, line+"\n")
	require.NoError(r.t, err)
}

func (r *running) status() int {
	_ = r.Wait()
	return r.ProcessState.ExitCode()
}
