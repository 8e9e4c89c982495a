package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Missing ends a test whose peer is not there: a named skip, or a failure in CI.
func Missing(t testing.TB, peer string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("MISSING PEER %s: tools/install-peers could not provide it", peer)
	}
	// `go test` shows no skips, so tools/test lists them from this file.
	if log, err := os.OpenFile(os.Getenv("AGENTPACK_SKIP_LOG"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644); err == nil {
		fmt.Fprintf(log, "  MISSING PEER %s: %s\n", peer, t.Name())
		_ = log.Close()
	}
	t.Skipf("MISSING PEER %s: run tools/install-peers", peer)
}

// Program finds a peer on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Peer finds something that tools/install-peers put in .peers, such as
// "venv/bin/python" or "npm/node_modules/.bin/mcpb".
func Peer(t testing.TB, path string) string {
	t.Helper()
	full := Path(".peers", path)
	if _, err := os.Stat(full); err != nil {
		Missing(t, ".peers/"+path)
	}
	return full
}
