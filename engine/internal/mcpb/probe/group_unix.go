//go:build unix

package probe

import (
	"os/exec"
	"syscall"
)

// isolate gives the server a process group of its own, and returns what ends
// that, since launchers such as uv leave the real server behind otherwise.
func isolate(cmd *exec.Cmd) func() {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func() {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
	}
}
