package lock

import (
	"context"
	"os"
	"os/exec"
	"time"
)

// AskInstaller returns what an installer on PATH prints about its own settings, or nothing.
// Some locks name no registry, and the installer is then the only one who knows its default.
func AskInstaller(program string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	// In the project's folder, an installer might load the project's own code.
	empty, err := os.MkdirTemp("", "agentpack-ask-")
	if err != nil {
		return ""
	}
	defer os.RemoveAll(empty)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = empty, append(os.Environ(), "COLUMNS=1000", "npm_config_update_notifier=false")
	printed, _ := cmd.Output() // A program that is absent or fails has no default to give.
	return string(printed)
}
