//go:build !unix

package probe

import "os/exec"

// isolate leaves the server's children to end when their input closes.
func isolate(*exec.Cmd) func() { return func() {} }
