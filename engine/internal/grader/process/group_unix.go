//go:build unix

// Package process ends a program together with those that it has started.
package process

import (
	"os/exec"
	"syscall"
)

// Isolate gives the program a process group of its own, and returns what ends
// that, since a launcher such as uv, or a script, leaves its children behind otherwise.
func Isolate(cmd *exec.Cmd) func() {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func() {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
	}
}
