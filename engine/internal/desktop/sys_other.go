//go:build !linux

package desktop

import "syscall"

func detached() *syscall.SysProcAttr { return nil }

func signalName(signal syscall.Signal) string { return signal.String() }
