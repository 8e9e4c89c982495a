//go:build unix

package skill_test

import (
	"archive/zip"
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// unpack installs a bundle as Desktop does, and returns its folder and its server's command line.
func unpack(t *testing.T, bundle string) (dir string, command []string) {
	t.Helper()
	archive, err := zip.OpenReader(bundle)
	require.NoError(t, err)
	defer archive.Close()
	dir = filepath.Join(t.TempDir(), "Claude Extensions #1")
	require.NoError(t, os.CopyFS(dir, archive))
	config := parse(t, testkit.ReadFile(t, dir, "manifest.json"))["server"].(object)["mcp_config"].(object)
	command = []string{testkit.Program(t, config["command"].(string))}
	for _, arg := range config["args"].([]any) {
		command = append(command, strings.ReplaceAll(arg.(string), "${__dirname}", dir))
	}
	return dir, command
}

// server is a process that answers each line of JSON-RPC with one line.
type server struct {
	t      *testing.T
	cmd    *exec.Cmd
	input  io.Writer
	output *bufio.Reader
}

func (u *user) startServer(command []string, environment ...string) *server {
	u.t.Helper()
	cmd := u.command(command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = "/", append(cmd.Env, environment...), os.Stderr
	input, err := cmd.StdinPipe()
	require.NoError(u.t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(u.t, err)
	require.NoError(u.t, cmd.Start())
	u.t.Cleanup(func() {
		_ = input.Close()
		_ = cmd.Wait()
	})
	return &server{t: u.t, cmd: cmd, input: input, output: bufio.NewReader(output)}
}

// startThroughSDK puts the official client between the test and the server.
func (u *user) startThroughSDK(command []string) *server {
	u.t.Helper()
	testkit.Peer(u.t, "npm/node_modules/@modelcontextprotocol/sdk")
	relay := []string{command[0], testkit.Path("e2e/skill/testdata/sdk_client.cjs")}
	return u.startServer(append(relay, command...), "NODE_PATH="+testkit.Peer(u.t, "npm/node_modules"))
}

func (s *server) exchange(line string) (reply object, err error) {
	if _, err := fmt.Fprintln(s.input, line); err != nil {
		return nil, err
	}
	answer, err := s.output.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(answer, &reply)
	}
	return reply, err
}

func (s *server) ask(line string) object {
	s.t.Helper()
	reply, err := s.exchange(line)
	require.NoError(s.t, err)
	return reply
}

// toolText is the one text item of a tool's result.
type toolText string

func (s *server) try(tool string, arguments any) (text toolText, failed bool, err error) {
	request, _ := json.Marshal(object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{"name": tool, "arguments": arguments}})
	reply, err := s.exchange(string(request))
	if err != nil {
		return "", false, err
	}
	result := reply["result"].(object)
	return toolText(result["content"].([]any)[0].(object)["text"].(string)), result["isError"].(bool), nil
}

func (s *server) call(tool string, arguments object) toolText {
	s.t.Helper()
	text, failed, err := s.try(tool, arguments)
	require.NoError(s.t, err)
	require.False(s.t, failed, text)
	return text
}

func (s *server) refusal(tool string, arguments any) string {
	s.t.Helper()
	text, failed, err := s.try(tool, arguments)
	require.NoError(s.t, err)
	require.True(s.t, failed, text)
	return string(text)
}

func (r toolText) field(name string) string {
	_, rest, _ := strings.Cut("\n"+string(r), "\n"+name+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// instructions is what stands between the blank lines after the header and before the marker.
func (r toolText) instructions() string {
	_, rest, _ := strings.Cut(string(r), "\n\n")
	return strings.TrimSuffix(rest, "\n"+r.marker())
}

func (r toolText) marker() string { return string(r[strings.LastIndexByte(string(r), '\n')+1:]) }

// as introduces the client by the name that a host gives itself.
func (s *server) as(client string) *server {
	s.t.Helper()
	s.ask(`{"id": 0, "method": "initialize", "params": {"clientInfo": {"name": "` + client + `"}}}`)
	return s
}
