//go:build !unix

package process

import "os/exec"

// Isolate leaves the program's children to end when their input closes.
func Isolate(*exec.Cmd) func() { return func() {} }
