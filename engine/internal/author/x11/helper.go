package x11

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"
)

// helperUsage lists the commands that a script finds on its PATH.
var helperUsage = map[string]string{
	"checkpoint":      "[NAME]",
	"rewind":          "[NAME]",
	"await-window":    "[TITLE]",
	"await-no-window": "[TITLE]",
	"await-idle":      "",
	"await-change":    "FILE COMMAND...",
}

// Helper runs one of a script's commands, in the script's process tree.
func Helper(ctx context.Context, verb string, args []string, stdout, stderr io.Writer) error {
	usage := fmt.Errorf("usage: %s %s", verb, helperUsage[verb])
	if verb == "await-change" {
		if len(args) < 2 {
			return usage
		}
		cmd := exec.CommandContext(ctx, args[1], args[2:]...)
		cmd.Stdout, cmd.Stderr = stdout, stderr
		return awaitChange(ctx, args[0], cmd)
	}
	if len(args) > len(strings.Fields(helperUsage[verb])) {
		return usage
	}
	return ask(ctx, request{Verb: verb, Argument: strings.Join(args, "")})
}

func ask(ctx context.Context, r request) error {
	conn, err := net.Dial("unix", os.Getenv(socketVariable))
	if err != nil {
		return fmt.Errorf("%s works only in a --script, while agentpack runs it", r.Verb)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var refusal string
	if json.NewEncoder(conn).Encode(r) != nil || json.NewDecoder(conn).Decode(&refusal) != nil {
		return fmt.Errorf("%s: agentpack has stopped running the script", r.Verb)
	}
	if refusal != "" {
		return fmt.Errorf("%s: %s", r.Verb, refusal)
	}
	return nil
}

// awaitChange runs cmd, and returns when the file has changed and its writer is done.
func awaitChange(ctx context.Context, path string, cmd *exec.Cmd) error {
	before := fileVersion(path)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("await-change: %s: %w", cmd.Args[0], err)
	}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		seen := fileVersion(path)
		if err := ask(ctx, request{Verb: "await-idle"}); err != nil {
			return err
		}
		if seen != before && seen == fileVersion(path) {
			return nil
		}
	}
	return errors.New("await-change: " + path + " did not change in " + patience.String())
}

// fileVersion changes with the file, or with its write-ahead log if it is a database.
func fileVersion(path string) (version string) {
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(path + suffix); err == nil {
			version += fmt.Sprintln(suffix, info.Size(), info.ModTime().UnixNano())
		}
	}
	return version
}
