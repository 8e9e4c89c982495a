package receipt

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
)

const (
	maxIDLength   = 128
	desktopPrefix = "desktop-"
	mintedDigits  = 32
)

// idVariables has the variable in which a host tells commands its conversation's id.
var idVariables = map[agent.Host]string{agent.Codex: "CODEX_THREAD_ID", agent.ClaudeCode: "CLAUDE_CODE_SESSION_ID"}

// RunningHost is the host in whose conversation this process runs, or "" if none is known.
func RunningHost() agent.Host {
	for _, h := range []agent.Host{agent.Codex, agent.ClaudeCode} {
		if os.Getenv(idVariables[h]) != "" {
			return h
		}
	}
	return ""
}

// ChooseID returns the id of a conversation for which none was given. Only a
// command that can start a session may mint one.
func ChooseID(h agent.Host, mayMint bool) (string, error) {
	switch id := os.Getenv(idVariables[h]); {
	case id != "":
		return id, nil
	case h == agent.Codex:
		return "", errors.New("CODEX_THREAD_ID is not set; pass --session, or --host if Codex is not the host")
	case !mayMint:
		return "", errors.New("pass --session with the session_id that preview or use returned in this conversation")
	case h == agent.ClaudeDesktop:
		return desktopPrefix + randomHex(mintedDigits), nil
	}
	return string(h) + "-" + randomHex(mintedDigits), nil
}

func randomHex(digits int) string {
	random := make([]byte, digits/2)
	_, _ = rand.Read(random) // Read never fails.
	return hex.EncodeToString(random)
}

func checkID(h agent.Host, id string) error {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	if h == agent.ClaudeDesktop {
		if !isPrefixedHex(id, desktopPrefix, mintedDigits) {
			return fmt.Errorf("%q is not a Claude Desktop session id, which is %q and %d lowercase hex digits", id, desktopPrefix, mintedDigits)
		}
		return nil
	}
	wellFormed := strings.IndexAny(id, alphanumeric) == 0 && strings.Trim(id, alphanumeric+"_-") == "" && len(id) <= maxIDLength
	if !wellFormed {
		return fmt.Errorf("%q is not a session id; use 1 to %d ASCII letters, digits, _ and -, starting with a letter or digit", id, maxIDLength)
	}
	// Every system refuses the name of a Windows device, so that an id means the same everywhere.
	if fault := portable.WindowsFault(id); fault != "" {
		return fmt.Errorf("%q is not a session id, since %s on Windows; use another", id, fault)
	}
	return nil
}

func isPrefixedHex(s, prefix string, digits int) bool {
	rest, ok := strings.CutPrefix(s, prefix)
	return ok && len(rest) == digits && strings.Trim(rest, "0123456789abcdef") == ""
}
