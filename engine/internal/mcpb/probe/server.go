package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/process"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

// protocol is the last that opens with `initialize`, as the hosts of bundles do.
const protocol = "2025-11-25"

// ask starts the server, lists what it offers and stops it.
func ask(ctx context.Context, launch manifest.Launch, timeout time.Duration) (*Outcome, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stderr text.Tail
	cmd := exec.CommandContext(limited, launch.Command, launch.Args...)
	// Claude Desktop starts servers at the root, where relative paths lead nowhere.
	cmd.Dir = filepath.VolumeName(os.TempDir()) + string(filepath.Separator)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = environment(launch.Env), &stderr, time.Second
	defer process.Isolate(cmd)()

	outcome, err := converse(limited, cmd)
	switch {
	case err == nil:
		return outcome, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cmd.Process == nil:
		return nil, fmt.Errorf("cannot start %s: %w", launch.Command, err)
	case limited.Err() != nil:
		err = fmt.Errorf("the server did not answer within %s", timeout)
	case isStrayOutput(err):
		err = fmt.Errorf("the server writes something other than MCP messages to stdout; log to stderr instead (%w)", err)
	case cmd.ProcessState != nil && cmd.ProcessState.Exited() && !cmd.ProcessState.Success():
		err = fmt.Errorf("the server ended with %s before it listed its tools", cmd.ProcessState)
	default:
		err = fmt.Errorf("the server did not list its tools: %w", err)
	}
	if said, _ := stderr.Text(); strings.TrimSpace(said) != "" {
		err = errors.Join(err, fmt.Errorf("its stderr ends with:\n%s", strings.TrimSpace(said)))
	}
	return nil, err
}

// isStrayOutput knows the SDK's words for plain text, for other JSON, and for a logger's JSON objects.
func isStrayOutput(err error) bool {
	return slices.ContainsFunc([]string{"invalid character", "unmarshaling jsonrpc message", "invalid message version tag"},
		func(words string) bool { return strings.Contains(err.Error(), words) })
}

func converse(ctx context.Context, cmd *exec.Cmd) (*Outcome, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "agentpack", Version: "1"}, nil)
	transport := &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	greeting := session.InitializeResult()
	outcome := &Outcome{Protocol: greeting.ProtocolVersion, Tools: []string{}, Prompts: []string{}, Warnings: []string{}}
	if greeting.ServerInfo != nil {
		outcome.Server, outcome.Version = greeting.ServerInfo.Name, greeting.ServerInfo.Version
	}
	return outcome, outcome.listOffers(ctx, session, greeting.Capabilities)
}

// inherited is about what hosts pass on. Anything more, such as NODE_PATH or an
// API key, would let a server pass here and fail for its user. The last line is
// for uv, which downloads on its first start.
const inherited = `HOME LOGNAME PATH SHELL TERM TMPDIR USER
	APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE
	HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE`

func environment(own map[string]string) []string {
	names := strings.Fields(inherited)
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return !slices.Contains(names, name) && !strings.HasPrefix(name, "UV_")
	})
	for name, value := range own {
		variables = append(variables, name+"="+value)
	}
	return variables
}
