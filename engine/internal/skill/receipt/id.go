package receipt

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
)

const (
	maxIDLength   = 128
	desktopPrefix = "desktop-"
	mintedDigits  = 32
)

// ChooseID returns the id of a conversation for which none was given. Only a
// command that can start a session may mint one.
func ChooseID(h agent.Host, mayMint bool) (string, error) {
	if h == agent.Codex {
		if id := os.Getenv("CODEX_THREAD_ID"); id != "" {
			return id, nil
		}
		return "", errors.New("CODEX_THREAD_ID is not set; pass --session, or --host claude-code if that is the host")
	}
	if !mayMint {
		return "", errors.New("pass --session with the session_id that preview or use returned in this conversation")
	}
	random := make([]byte, mintedDigits/2)
	_, _ = rand.Read(random) // It never fails.
	if h == agent.ClaudeDesktop {
		return desktopPrefix + hex.EncodeToString(random), nil
	}
	return string(h) + "-" + hex.EncodeToString(random), nil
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
	// IsLocal keeps out the names of Windows devices, such as NUL.
	if !wellFormed || !filepath.IsLocal(id) {
		return fmt.Errorf("%q is not a session id; use 1 to %d ASCII letters, digits, _ and -, starting with a letter or digit", id, maxIDLength)
	}
	return nil
}

func isPrefixedHex(s, prefix string, digits int) bool {
	rest, ok := strings.CutPrefix(s, prefix)
	return ok && len(rest) == digits && strings.Trim(rest, "0123456789abcdef") == ""
}
