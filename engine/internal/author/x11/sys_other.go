//go:build !linux

package x11

import "syscall"

func detached() *syscall.SysProcAttr { return nil }

func signalName(signal syscall.Signal) string { return signal.String() }
