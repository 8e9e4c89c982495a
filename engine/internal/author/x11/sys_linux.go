package x11

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// detached keeps a child from the terminal's Ctrl-C, so that Close can end
// the processes in order. It also ends the child if this process is killed outright.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}

func signalName(signal syscall.Signal) string { return unix.SignalName(signal) }
